"""The stored pairs of two players, and what their evidence is worth."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....analytics.objective import Objective
from ....analytics.samples import FEWEST_SAMPLES, Worth
from ....analytics.stats.looks import Level
from ....analytics.stats.outcomes import Outcomes
from ....analytics.store.manifest import RunInfo

SEEDS_LISTED = 100
Ids = NDArray[Any]
Floats = NDArray[Any]


class Pairs(NamedTuple):
    """In the order in which they were planned."""

    ids: Ids
    lineups: Ids
    outcomes: Outcomes

    @property
    def seats(self) -> int:
        return self.lineups.shape[1]

    @property
    def game_ids(self) -> Ids:
        """By pair and game."""
        return self.ids[:, None] * self.seats + np.arange(self.seats)

    def pick(self, which: NDArray[np.bool_]) -> "Pairs":
        if which.all():
            return self
        return Pairs(self.ids[which], self.lineups[which], self.outcomes.pick(which))


class Leads(NamedTuple):
    """By game: the first player's lead, as a score against the other less one half.

    Under a score, it is in that score's unit.
    """

    game_ids: Ids
    seeds: Ids
    leads: Floats
    weights: Floats
    games: Ids  # that were played for it


class Standard(NamedTuple):
    """What the run's own verdict has found of its games, which holds for any part of them."""

    level: Level
    worth: Worth
    objective: Objective

    @classmethod
    def of(cls, run: RunInfo) -> "Standard":
        """Only the run saw its games' moves, and so knows which were repeats."""
        objective, seats = Objective.of(run.config), run.pair_games
        if not (verdict := run.verdict):
            return cls(Level(anytime=True), Worth(), objective)
        inflation = verdict.games / seats / max(verdict.samples, 1) if verdict.discounts else 1
        return cls(
            Level(verdict.look, verdict.anytime),
            Worth(max(inflation, 1), verdict.discounts),
            objective,
        )

    def applied_to(self, own: Worth, samples: int) -> Worth:
        inflation = min(max(own.inflation, self.worth.inflation), max(samples, 1))
        discounts = tuple(dict.fromkeys([*self.worth.discounts, *own.discounts]))
        return Worth(inflation, discounts, bool(discounts) and samples < FEWEST_SAMPLES * inflation)
