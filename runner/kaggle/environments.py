"""What each environment leaves unsaid in its specification."""

from collections.abc import Mapping
from typing import NamedTuple


class Environment(NamedTuple):
    """One of Kaggle's simulations."""

    name: str  # in Kaggle's package
    about: str
    seats: tuple[int, ...]
    agents: Mapping[str, str]  # its own, each with a line about it. The first is the `default`
    # The key of the configuration that takes the seed. Without one, the seed goes to `random`.
    seed_key: str | None
    # The score of an agent that has failed and so has no reward: the lowest that is usual.
    failed_score: float
    # Whether every game starts alike, so that the seed must choose an opening.
    needs_opening: bool = False


_RANDOM = {"random": "Acts at random"}

CONNECTX = Environment(
    name="connectx",
    about="Kaggle's ConnectX: drop checkers until four are in a row.",
    seats=(2,),
    agents={"negamax": "Searches four moves ahead"} | _RANDOM,
    seed_key=None,
    failed_score=-1,
    needs_opening=True,
)
HALITE = Environment(
    name="halite",
    about="Kaggle's Halite IV: ships mine a board and bring their cargo home.",
    seats=(2, 4),
    agents=_RANDOM,
    seed_key="randomSeed",
    failed_score=-401,  # elimination at the first of 400 steps gives -400
)
HUNGRY_GEESE = Environment(
    name="hungry_geese",
    about="Kaggle's Hungry Geese: snakes on a torus, where the last and longest wins.",
    seats=(2, 3, 4, 5, 6, 7, 8),
    agents={"greedy": "Heads for the nearest food"} | _RANDOM,
    seed_key=None,
    failed_score=0,
)
KAGGRICULTURE = Environment(
    name="kaggriculture",
    about="Kaggle's Kaggriculture: two farms sell into one market.",
    seats=(2,),
    agents={"starter": "Grows carrots on one tile", "pass": "Does nothing"} | _RANDOM,
    seed_key="seed",
    failed_score=0,
)
ORBIT_WARS = Environment(
    name="orbit_wars",
    about="Kaggle's Orbit Wars: fleets take planets that circle a sun.",
    seats=(2, 4),
    agents={"starter": "Attacks the nearest planet that stands still"} | _RANDOM,
    seed_key="seed",
    failed_score=-1,
)
