"""Fixed lineups, each played a set number of times: a match, a league or a verification."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ....analytics.objective import Objective
from ....analytics.samples import Worth
from ....analytics.score_table import ScoreTable
from ....analytics.stats.looks import Level
from ....analytics.stats.outcomes import Outcomes
from ...run.fixtures import Plan
from ...run.roster import Players, Roster
from ...run.state import Stored, keys
from .scoreboard import Counts, Measure, Scoreboard

# Rounds grow with the run, so that early ratings come soon and later batches can be large.
FIRST_ROUND_PAIRS = 16
LARGEST_ROUND_PAIRS = 8192
MOST_ROUNDS = 64  # in flight, once they are as large as they get
# The games in flight are a share of those in all, within bounds.
SHARE_IN_FLIGHT, FEWEST_IN_FLIGHT, MOST_IN_FLIGHT = 0.05, 100_000, 10_000_000


class Pairings(Stored):
    """`targets` says how many pairs each lineup is to play.

    A lineup's pairs take the run's seeds in turn, from its place in `first_places`.
    """

    KEYS = keys("targets", "planned", "first_places", "in_flight", "scoreboard")
    KEYS |= keys("look", "cut_short", "decided")
    phase = "match"
    parallel_games: int | None = None
    # Short games arrive first, and would bias a test. Repeats and runs show in this order too.
    in_order = True

    def __init__(
        self,
        players: Players,
        labels: Sequence[str],
        lineups: Sequence[Sequence[int]],
        openings: int | None,
        objective: Objective,
    ) -> None:
        self.players = players
        self.scoreboard = Scoreboard(np.array(lineups, np.int32), labels, openings, objective)
        self.targets, self.planned, self.first_places = np.zeros((3, len(lineups)), np.int64)
        self.in_flight = 0
        self.look = 1  # one more for each verdict that the user has seen before
        self.cut_short = False  # whether the user, who may have watched, chose where it ends
        self.decided = self.over_budget = False
        self._pairs_each = 0  # what the budget allows

    @property
    def unplanned(self) -> int:
        return 0 if self.decided else int((self.targets - self.planned).clip(min=0).sum())

    @property
    def finished(self) -> bool:
        return self.decided or not (self.unplanned or self.in_flight)

    @property
    def level(self) -> Level:
        return Level(self.look, anytime=self.cut_short or not self.finished)

    @property
    def exhausted(self) -> bool:
        """Whether it has stopped because it had nothing new to play."""
        return self.decided and self.scoreboard.exhausted

    @property
    def _usual_parallel_games(self) -> int:
        games = int(SHARE_IN_FLIGHT * self.targets.sum() * self.scoreboard.seats)
        return min(max(games, FEWEST_IN_FLIGHT), MOST_IN_FLIGHT)

    def ask(self, round: int) -> Plan | None:
        window = max(
            1, (self.parallel_games or self._usual_parallel_games) // self.scoreboard.seats
        )
        grown = max(FIRST_ROUND_PAIRS, int(self.planned.sum()) // 4)
        size = min(grown, max(LARGEST_ROUND_PAIRS, window // MOST_ROUNDS), max(1, window // 4))
        if not self.unplanned or self.in_flight + size > window:
            return None
        lines, earlier = self._next_pairs(size)
        self.planned += np.bincount(lines, minlength=len(self.planned))
        self.in_flight += len(lines)
        return Plan(
            self.phase,
            *self.players,
            self.scoreboard.lineups[lines],
            memo={"lines": lines},
            seed_places=self.first_places[lines] + earlier,
        )

    def note(self, plan: Plan, start: int, outcomes: Outcomes) -> int:
        self.count(plan.memo["lines"][start : start + len(outcomes.ranks)], outcomes)
        return len(outcomes.ranks)

    def count(self, lines: Counts, outcomes: Outcomes) -> None:
        """Take pairs in as evidence."""
        self.scoreboard.add(lines, outcomes)

    def measure(self, lines: slice, counts: Counts, worth: Worth) -> Measure:
        return self.scoreboard.measure(lines, counts, worth, self.level, self.exhausted)

    def score_table(self) -> ScoreTable:
        board = self.scoreboard
        return ScoreTable(
            len(board.labels), board.lineups[:, :2], board.gains, board.worth(), self.level
        )

    def record_means(self, round: int, roster: Roster) -> None:
        """The ratings under a score."""
        table = self.score_table()
        roster.record_means(round, table.values, table.samples * self.scoreboard.seats)

    def seed_matters(self) -> None:
        self.scoreboard.repeats.varied = True

    def tell(self, round: int, plan: Plan, ranks: NDArray[np.int8]) -> None:
        self.in_flight -= len(plan)
        self.decided = self.decided or (not self.finished and self.scoreboard.exhausted)

    def cancel(self, plan: Plan, start: int) -> None:
        self.planned -= np.bincount(plan.memo["lines"][start:], minlength=len(self.planned))

    def set_budget(self, pairs_each: int) -> None:
        """After a restore. Playing on after the end is another look."""
        ended = not self.in_flight and (self.planned >= self.targets)[self.planned > 0].all()
        stored, self._pairs_each = int(self.targets[0]), pairs_each
        if ended and not self.decided and pairs_each > self.planned[0]:
            self.look, self.cut_short = self.look + 1, False
        self.over_budget = pairs_each < stored and not (ended or self.decided)
        if not self.over_budget:
            self.targets[:] = pairs_each

    def shrink(self) -> None:
        self.lower_targets(np.full_like(self.targets, self._pairs_each))

    def lower_targets(self, targets: Counts) -> None:
        """Unless most games are still to come, the user may have stopped at a lucky moment."""
        self.targets, self.over_budget = targets, False
        self.cut_short = self.cut_short or self.unplanned < self.planned.sum()

    def _next_pairs(self, most: int) -> tuple[Counts, Counts]:
        """The line of each, and how many pairs of that line come before it."""
        behind = np.flatnonzero(self.planned < self.targets)
        behind = behind[np.argsort(self.planned[behind], kind="stable")][:most]
        pairs = np.minimum(most // len(behind), (self.targets - self.planned)[behind])
        offsets = self.planned[behind] + pairs - pairs.cumsum()
        return behind.repeat(pairs), np.arange(pairs.sum()) + offsets.repeat(pairs)
