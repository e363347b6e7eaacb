"""A gauntlet: the first player against each of the others in turn, all on the same seeds.

A map that suits the first player helps it against everyone. So one sample of the total is one
seed, with the pairs against all opponents on it.
"""

from typing import NamedTuple

import numpy as np

from ....analytics.samples import Samples
from ....analytics.stats.intervals import estimate
from ....analytics.stats.outcomes import Outcomes, first_points, is_void, most_points
from ...results import MatchResult
from ...run.state import keys
from ...spec.setup import Setup
from .match import Match, sigma_of
from .scoreboard import Counts, Mask


class _Seeds(NamedTuple):
    """The seeds that some pairs complete, leaving out those on which every pair was void."""

    ends: Counts  # the pair that completes each
    points: Counts
    is_new: Mask  # whether any of its pairs is
    unfinished: Counts  # the pairs after the last whole seed, as `Gauntlet` keeps them


class Gauntlet(Match):
    """It goes seed by seed, so a stop or a verdict finds all opponents met equally often."""

    KEYS = keys(total="_total", unfinished_seed="_unfinished_seed", **Match.KEYS)

    def __init__(self, setup: Setup, games: int) -> None:
        super().__init__(setup, games)
        self._lines = len(self.scoreboard.lineups)
        self._total = Samples(1, self._lines * most_points(setup.seats), setup.openings)
        # For each of its pairs so far: its points, whether it counts, and whether it is new.
        self._unfinished_seed = np.zeros((0, 3), np.int64)

    def count(self, lines: Counts, outcomes: Outcomes) -> None:
        seeds = self._seeds(outcomes, self.scoreboard.add(lines, outcomes))
        self._total.add(0 * seeds.ends, seeds.points, outcomes.seeds[seeds.ends, 0], seeds.is_new)
        self._unfinished_seed = seeds.unfinished

    def result(self) -> MatchResult:
        result, board = super().result(), self.scoreboard
        worth = board.worth()
        result.opponents = [
            self.measure(slice(line, line + 1), counts, worth).score
            for line, counts in enumerate(board.samples.counts)
        ]
        return result

    @property
    def _samples(self) -> Samples:
        return self._total

    @staticmethod
    def _lineups(players: int, seats: int) -> list[list[int]]:
        return [[0, *[other] * (seats - 1)] for other in range(1, players)]

    def _next_pairs(self, most: int) -> tuple[Counts, Counts]:
        pairs = self.planned.sum() + np.arange(min(most, self.unplanned))
        return pairs % self._lines, pairs // self._lines

    def _coming_samples(self, lines: Counts, outcomes: Outcomes) -> tuple[Counts, Counts]:
        seeds = self._seeds(outcomes, self.scoreboard.are_new(lines, outcomes))
        return seeds.ends[seeds.is_new], seeds.points[seeds.is_new]

    def _seeds(self, outcomes: Outcomes, is_new: Mask) -> _Seeds:
        earlier, lines, counts = self._unfinished_seed, self._lines, ~is_void(outcomes.ranks)
        pairs = np.column_stack([first_points(outcomes.ranks) * counts, counts, is_new])
        pairs = np.concatenate([earlier, pairs], dtype=np.int64)
        whole = len(pairs) // lines * lines
        points, met, new = pairs[:whole].reshape(-1, lines, 3).sum(axis=1).T
        real = np.flatnonzero(met)
        # The mean of a seed's other pairs stands in for a void one.
        points = np.rint(points[real] * lines / met[real]).astype(np.int64)
        return _Seeds((real + 1) * lines - 1 - len(earlier), points, new[real] > 0, pairs[whole:])

    def _rate(self, round: int) -> None:
        """Each opponent stands as far below the first player as their own games say."""
        board = self.scoreboard
        rows, inflation = (self._total.counts[0], *board.samples.counts), board.worth().inflation
        leads = [estimate(counts, inflation=inflation) for counts in rows]
        elo = np.array([0, *(-lead.elo for lead in leads[1:])])
        games = np.r_[board.record.sum(), board.record.sum(axis=1)]
        self.roster.record_elo(round, elo - elo.mean(), np.array([*map(sigma_of, leads)]), games)
