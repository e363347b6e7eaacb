"""A game's options: the numbers of Kaggle's configuration, and three of Tiltyard's."""

import json
from typing import Any

from ...ai.genes import Option, gene
from . import package
from .environments import Environment

OVERAGE, OPENING, TABLES_OF_4 = "overage", "opening", "tables_of_4"
LONGEST_SECONDS = 3600.0
# Kaggle sets no upper bounds. Ours are so many times the default.
WIDEST_FACTOR = 10
# The first two are obsolete, and the last would end a slow game without a result.
_UNUSED = ("agentTimeout", "timeout", "runTimeout")


def options_of(environment: Environment) -> dict[str, Option]:
    """It imports nothing. Without Kaggle's package there are none."""
    if not (top := package.folder()):
        return {}
    name = environment.name
    own = json.loads((top / "envs" / name / f"{name}.json").read_bytes())
    schemas = json.loads((top / "schemas.json").read_bytes())["configuration"]["properties"]
    for key, given in own["configuration"].items():
        schemas[key] = given if isinstance(given, dict) else schemas[key] | {"default": given}
    options = {
        key: _option(key, schema)
        for key, schema in schemas.items()
        if schema["type"] in ("integer", "number") and key not in (*_UNUSED, environment.seed_key)
    }
    overage = float(own["observation"]["remainingOverageTime"])
    about = "The seconds by which an agent may pass actTimeout, over a whole game"
    options[OVERAGE] = gene(overage, 0, LONGEST_SECONDS, about)
    if environment.needs_opening:
        options[OPENING] = gene(4, 0, 20, "Random moves that are played before the agents begin")
    if 4 in environment.seats:
        about = "With two players: the share of seeds on which each plays two seats of four"
        options[TABLES_OF_4] = gene(0.0, 0, 1, about)
    return options


def _option(key: str, schema: dict[str, Any]) -> Option:
    default = schema["default"] if schema["type"] == "integer" else float(schema["default"])
    most = LONGEST_SECONDS if key == "actTimeout" else WIDEST_FACTOR * max(default, 1)
    about = schema.get("description", "").partition(". ")[0].removesuffix(".")
    return gene(default, schema.get("minimum", 0), most, about)
