"""The champion and the start against the same opponents, on the same seeds."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ....analytics.gains import Gains
from ....analytics.objective import Objective, Values
from ....analytics.samples import Samples
from ....analytics.stats.intervals import ELO_LIMIT, allowing_for, bounds, elo_of
from ....analytics.stats.outcomes import Outcomes, first_points, is_void, most_points
from ...run.roster import Players
from ...run.state import keys
from ..tournaments.pairings import Pairings
from ..tournaments.scoreboard import Counts
from .result import FieldResult


class TwinPairings(Pairings):
    """Each of `twins` is two lines that play the same seeds: the champion's, and the start's."""

    KEYS = keys(
        leads="_leads", points="_points", waiting="_waiting", gains="_gains", **Pairings.KEYS
    )
    phase = "verify"

    def __init__(
        self,
        players: Players,
        labels: Sequence[str],
        lineups: Sequence[Sequence[int]],
        openings: int | None,
        objective: Objective,
        twins: Sequence[tuple[int, int]],
    ) -> None:
        super().__init__(players, labels, lineups, openings, objective)
        self.twins, self._most = twins, most_points(self.scoreboard.seats)
        # One sample for each seed: the champion's points less the start's, counted from the least.
        self._leads = Samples(1, 2 * self._most, openings)
        self._points = np.zeros(2, np.int64)  # of each of the two, in those samples
        self._gains = Gains(1, objective)  # of their own scores
        # By line, the pairs whose twin has yet to come: their points, being real, being new, and
        # the first player's value and what it had at stake.
        self._waiting: list[NDArray] = [np.zeros((0, 5)) for _ in lineups]

    def count(self, lines: Counts, outcomes: Outcomes) -> None:
        is_new, is_real = self.scoreboard.add(lines, outcomes), ~is_void(outcomes.ranks)
        if not self.twins:
            return
        own, _, at_stake, _ = self.scoreboard.objective.values(outcomes)
        pairs = np.column_stack([first_points(outcomes.ranks), is_real, is_new, own, at_stake])
        starts = np.flatnonzero(np.diff(lines, prepend=-1)).tolist()
        for start, stop in itertools.pairwise([*starts, len(lines)]):
            line = int(lines[start])
            for twin in (twin for twin in self.twins if line in twin):
                self._waiting[line] = np.concatenate([self._waiting[line], pairs[start:stop]])
                self._compare(twin, outcomes.seeds[start:stop, 0])

    def lead(self) -> FieldResult | None:
        """Of the champion over the start."""
        board, counts = self.scoreboard, self._leads.counts[0]
        worth, seeds = board.worth(self._leads), int(counts.sum())
        if not seeds or worth.too_few:
            return None
        ours, theirs = self._points / (self._most * seeds)
        from_errors = np.mean(
            [[board.from_errors(slice(at, at + 1)) for at in t] for t in self.twins], 0
        )
        z = float(self.level.z(seeds / worth.inflation))
        ends, gain = bounds(counts / worth.inflation, z), self._gains.of([0], z, worth.inflation)
        ends = allowing_for((from_errors[0] - from_errors[1]) / 2, *ends)
        low, high = (2 * end - 1 for end in ends)
        # A clean sweep has no finite Elo: rate it as if half the smallest step had been lost.
        middle, half_step = (ours + theirs) / 2, 0.5 / (self._most * seeds)

        def in_elo(gap: float, margin: float = 0) -> float:
            above, below = np.clip([middle + gap / 2, middle - gap / 2], margin, 1 - margin)
            if min(above, below) <= 0 or max(above, below) >= 1:
                return math.copysign(ELO_LIMIT, gap)
            return elo_of(above) - elo_of(below)

        return FieldResult(
            opponents=[board.labels[int(board.lineups[line, 1])] for line, _ in self.twins],
            games=int(board.record[np.ravel(self.twins)].sum()),
            score=ours,
            start_score=theirs,
            elo=in_elo(ours - theirs, half_step),
            elo_low=in_elo(low, half_step if low > 0 else 0),
            elo_high=in_elo(high, half_step if high < 0 else 0),
            gain_proven=(gain.gain_low if gain else low) > 0,
            scores=gain,
        )

    def _compare(self, twin: tuple[int, int], seeds: Counts) -> None:
        """`seeds` are those of the pairs that have just come, of which the first may have twins."""
        met = min(len(self._waiting[line]) for line in twin)
        both = np.stack([self._waiting[line][:met] for line in twin])
        for line in twin:
            self._waiting[line] = self._waiting[line][met:]
        real = np.flatnonzero(both[..., 1].all(axis=0))
        points, is_new = both[:, real, 0].astype(np.int64), both[:, real, 2].sum(axis=0) > 0
        own, at_stake = both[:, real[is_new], 3], both[0, real[is_new], 4]
        self._gains.add(
            0 * real[is_new], Values(own[0], own[1], at_stake, np.ones(len(at_stake), np.bool_))
        )
        self._leads.add(0 * real, self._most + points[0] - points[1], seeds[real], is_new)
        self._points += points[:, is_new].sum(axis=1)
