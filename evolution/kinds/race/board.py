"""A race's results, as each candidate's leads over the base."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....analytics.gains import Gains
from ....analytics.stats.intervals import estimate, scores_of
from ....analytics.stats.leads import elo_of_lead
from ....analytics.stats.outcomes import Outcomes, first_points, is_void, most_points
from ...run.state import Stored, keys
from ...spec.setup import Setup
from ..tournaments.scoreboard import Counts, Mask, Scoreboard

BASE = 0  # its place among the players. Candidate 0 is player 1
Floats = NDArray[np.float64]


class Interval(NamedTuple):
    """A candidate's gain in Elo, and the half width of its lead's interval."""

    elo: float
    elo_low: float
    elo_high: float
    margin: float


class RaceBoard(Stored):
    """A candidate's *steps* are its pairs. Each step has its seed, and the next opponent in turn.

    Without opponents, a candidate meets the base. With them, the base plays each step too.
    """

    KEYS = keys("scoreboard", counts="_counts", base_points="_base_points")
    KEYS |= keys("gains", base_values="_base_values")

    def __init__(self, setup: Setup, labels: Sequence[str]) -> None:
        candidates, seats = setup.identity["candidates"], setup.seats
        opponents, objective = range(1 + candidates, len(labels)), setup.experiment.scoring
        self.has_opponents, self._rivals = bool(opponents), len(opponents) or 1
        self._first = BASE if opponents else BASE + 1  # the first player that has lines
        lineups = [
            [player, *[rival] * (seats - 1)]
            for player in range(self._first, 1 + candidates)
            for rival in opponents or [BASE]
        ]
        self.scoreboard = Scoreboard(np.array(lineups, np.int32), labels, setup.openings, objective)
        self.gains = Gains(candidates, objective)  # of their scores over the base's
        self._base_values = np.zeros(0)  # by step
        self._most = most_points(seats)
        self.reach = 1.0 if opponents else 0.5  # of a lead, either way
        self._counts = np.zeros((candidates, round(2 * self.reach * self._most) + 1), np.int64)
        self._base_points = np.zeros(0, np.int16)  # by step, and -1 for a void pair

    def lines(self, players: Counts, steps: Counts) -> Counts:
        return (players - self._first) * self._rivals + steps % self._rivals

    def lines_of(self, player: int) -> slice:
        first = (player - self._first) * self._rivals
        return slice(first, first + self._rivals)

    def add(self, players: Counts, steps: Counts, outcomes: Outcomes) -> Floats:
        """Count pairs, among which the base's come first. Gives NaN for any that is no sample."""
        is_sample = self.scoreboard.add(self.lines(players, steps), outcomes) & (players != BASE)
        points, values = first_points(outcomes.ranks), self.gains.objective.values(outcomes)
        if self.has_opponents:
            of_base = np.where(is_void(outcomes.ranks), -1, points)[players == BASE]
            self._base_points = np.append(self._base_points, of_base.astype(np.int16))
            is_sample &= self._base_points[steps] >= 0
            points = points + self._most - self._base_points[steps]
            self._base_values = np.append(self._base_values, values.own[players == BASE])
            values = values._replace(others=self._base_values[steps])
        self.gains.add(players[is_sample] - 1, values.pick(is_sample))
        np.add.at(self._counts, (players[is_sample] - 1, points[is_sample]), 1)
        leads = values.leads if self.gains.objective.by_score else points / self._most - self.reach
        return np.where(is_sample, leads, np.nan)

    def base_scores(self) -> Floats:
        """Against each rival. They begin at one half."""
        if not self.has_opponents:
            return np.array([0.5])
        counts = self.scoreboard.samples.counts[self.lines_of(BASE)]
        return (counts @ scores_of(counts) + 0.5) / (counts.sum(axis=1) + 1)

    def from_errors(self, candidate: int) -> float:
        """What errors have added to its lead."""
        own = self.scoreboard.from_errors(self.lines_of(1 + candidate))
        return own - self.scoreboard.from_errors(self.lines_of(BASE)) if self.has_opponents else own

    def interval(self, candidate: int, z: float, inflation: float) -> Interval:
        span, scores = 2 * self.reach, self.base_scores()
        found = estimate(self._counts[candidate], z, inflation, self.from_errors(candidate) / span)
        margin = span * (found.score_high - found.score_low) / 2
        if not self.has_opponents:
            return Interval(found.elo, found.elo_low, found.elo_high, margin)
        ends = found.score, found.score_low, found.score_high
        elo, low, high = (elo_of_lead(span * score - self.reach, scores) for score in ends)
        return Interval(elo, low, high, margin)

    def exhausted(self) -> Mask:
        """By candidate: whether it has nothing new to play."""
        lines = self.scoreboard.exhausted_lines(self._rivals).reshape(-1, self._rivals)
        return np.asarray(lines.all(axis=1))[1 - self._first :]
