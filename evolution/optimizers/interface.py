"""The optimiser interface: ask for duels, and be told their scores."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from ..run.state import State
from .probes import Probes, Recipe
from .space import Floats


class Budget(NamedTuple):
    """How a training run is paced. Only `pairs` changes, when a run is extended."""

    pairs: int  # duels in all, those already played included
    round_pairs: int  # duels in a full round
    lag: int  # rounds in flight: round r is asked for once round r - lag has been told
    games_per_pair: int
    self_play: bool = True  # if not, the sides of a duel never meet: each plays an opponent
    is_one_seat: bool = False  # whether a duel is two solvers' scores on one case


class Optimizer(Protocol):
    """Made as `Optimizer(space, budget, settings)`, where `settings` is its own pydantic model.

    It draws only from the `rng` that it is handed, so its `state` and the seed fix its future.
    """

    def ask(self, duels: int, rng: np.random.Generator) -> Probes | Recipe | None:
        """At least one duel and at most this many; or None, without any change to its state.

        With rounds in flight, None waits for the next of them. With none, it ends the search early.
        A recipe leaves the drawing to the workers, which lets one driver feed far more of them.
        """

    def tell(self, probes: Any, scores: Floats) -> None:
        """For what `ask` gave: the first side's score in each duel, from 0 to 1. NaN is void."""
        ...

    def best(self) -> Floats:
        """The genome that it would hand in now."""
        ...

    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...
