"""Brings the settings of an arena that an earlier release stored up to today's."""

import json

from ...spec.experiment import Experiment
from ...spec.genes import declared_genes
from ...spec.reading import validated


def with_game_spec(config: bytes, name: str) -> bytes:
    """Format 2 kept only a Python game's function, a referee's arguments, or the terms."""
    if "game" in (old := json.loads(config)):
        return config
    experiment = validated(Experiment, old["experiment"])
    limits = experiment.limits.model_dump(exclude_unset=True)
    game = {"name": name, "limits": limits, "timeout": experiment.game_timeout}
    if function := old.get("function"):
        genes = {name: dict(gene) for name, gene in declared_genes(experiment).items()}
        game |= {"kind": "function", "function": function, "genes": genes}
        game |= {"batched": experiment.batch}
    elif arguments := old.get("referee"):
        game |= {"kind": "referee", "arguments": arguments, "first_file": name}
        game |= {"settings": old["experiment"]["referee"]}
    else:
        game |= {"kind": "named", "terms": old.get("terms")}
    return json.dumps(old | {"game": game}).encode()
