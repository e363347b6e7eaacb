"""The genes that an experiment declares, or changes on a built-in bot."""

import itertools
import math
from dataclasses import replace
from typing import Any, TypeVar

from ...ai.arrays import (
    MAX_DIMENSIONS,
    MAX_VALUES,
    Element,
    declared_name,
    element_names,
    layout,
    unpacked,
)
from ...ai.errors import InputError, unknown
from ...ai.game import Bot
from ...ai.genes import MAX_GENES, Gene
from ...ai.openbench import is_json, parse_openbench
from .experiment import Experiment
from .reading import read_text, validated

B = TypeVar("B", bound=Bot)


def declared_genes(experiment: Experiment) -> dict[str, Gene]:
    """The genes of a user's own game or program."""
    genes = _openbench(experiment)
    for name, given in experiment.genes.items():
        is_array = isinstance(given, dict) and (
            "shape" in given or isinstance(given.get("default"), list)
        )
        new = _array(name, given) if is_array else {name: validated(Gene, given, f"gene {name}")}
        if twice := genes.keys() & {name, *new}:
            raise InputError(
                f"gene {min(twice)} is declared twice. Look in [genes], arrays and `openbench`."
            )
        genes |= new
        if len(genes) > MAX_VALUES:
            raise InputError(
                f"the genes and their arrays hold over {MAX_VALUES:,} values, the limit"
            )
    if (count := sum(1 for _ in layout(genes))) > MAX_GENES:
        raise InputError(f"there are {count:,} genes, and the limit is {MAX_GENES:,}")
    if "" in genes:
        raise InputError("a gene needs a name")
    return genes


def named_genes(experiment: Experiment) -> list[str]:
    """All that it names, whether or not it says more about them."""
    return list(
        dict.fromkeys([*_openbench(experiment), *experiment.genes, *(experiment.tune or ())])
    )


def whole_genes(experiment: Experiment) -> set[str]:
    """Those that it declares as ints."""
    types = {name: gene.type for name, gene in _openbench(experiment).items()}
    for name, given in experiment.genes.items():
        if isinstance(given, dict) and "type" in given:
            types[name] = given["type"]
    return {name for name, kind in types.items() if kind == "int"}


def adjusted(bot: B, experiment: Experiment) -> B:
    """A built-in or marked bot with the experiment's defaults and bounds, within its own."""
    genes = dict(bot.genes)
    changes: dict[str, Any] = {
        name: gene.model_dump(include={"default", "min", "max", "c_end", "r_end"})
        | ({} if gene.tune else {"tune": False})
        for name, gene in _openbench(experiment).items()
    }
    for name, given in (changes | experiment.genes).items():
        if name not in genes:
            raise unknown("gene", name, genes)
        own, given = genes[name], given if isinstance(given, dict) else {"default": given}
        new = genes[name] = validated(Gene, own.model_dump() | given, f"gene {name}")
        if (new.type, new.choices) != (own.type, own.choices):
            raise InputError(f"gene {name}: its type and choices are the bot's own, and fixed")
        if new.min < own.min or new.max > own.max:
            raise InputError(f"gene {name}: its bounds must lie within {own.allowed}")
    return replace(bot, genes=genes)


def tuned_genes(bot: Bot, experiment: Experiment) -> dict[str, Gene]:
    """A bot's genes, with `tune` set as the experiment's list of that name says."""
    if experiment.tune is None:
        return dict(bot.genes)
    known = {name: declared_name(name, gene) for name, gene in bot.genes.items()}
    for name in (listed := set(experiment.tune)) - {*known, *known.values()}:
        raise unknown("gene", name, known.values())
    return {
        name: gene.model_copy(update={"tune": name in listed or known[name] in listed})
        for name, gene in bot.genes.items()
    }


def _array(name: str, given: dict[str, Any]) -> dict[str, Gene]:
    """`default` is the array itself, or with a `shape` one number for all or a flat list."""
    given, default = dict(given), given.get("default")
    own, numbers = unpacked(name, default if isinstance(default, list) else [default])
    shape = given.pop("shape", own)
    shape = tuple(shape) if isinstance(shape, list | tuple) else (shape,)
    if not (0 < len(shape) <= MAX_DIMENSIONS and all(type(n) is int and n > 0 for n in shape)):
        raise InputError(f"gene {name}: `shape` must be 1 to {MAX_DIMENSIONS} sizes, as in [8, 8]")
    if (size := math.prod(shape)) > MAX_VALUES:
        raise InputError(f"gene {name} holds {size:,} values, and the limit is {MAX_VALUES:,}")
    if isinstance(default, list) and own not in (shape, (size,)):
        raise InputError(f"gene {name}: its `default` does not have the shape {list(shape)}")
    if "choices" in given:
        raise InputError(f"gene {name}: an array holds numbers, not `choices`")
    validated(Gene, given | {"default": numbers[0]}, f"gene {name}")  # names any unknown key
    return {
        at: validated(Element, given | {"default": x, "array": name, "shape": shape}, f"gene {at}")
        for at, x in zip(element_names(name, shape), itertools.cycle(numbers))
    }


def _openbench(experiment: Experiment) -> dict[str, Gene]:
    """The key holds the parameters themselves, or the name of a file of them."""
    if not (text := experiment.openbench):
        return {}
    path = experiment.base("openbench") / text
    inline = "\n" in text or text.count(",") >= 4 or is_json(text)
    return parse_openbench(text if inline else read_text(path))
