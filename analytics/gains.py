"""Mean scores, and the interval of a gain in them that holds with heavy tails and rare failures.

If the true gain were lower by d, and that were due to rare samples of the size R that have not
been seen, the variance would be larger by d R. The interval's end is the d that is z standard
errors by that variance, as in Wilson's interval. R is the furthest that a sample has been from the
mean on that side, or what a failed case would cost. R is larger for a few skewed samples, and for
heavy tails.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, stdtrit

from .objective import Objective, Values
from .samples import FEWEST_SAMPLES
from .verdict import Claim, Gain, claim_of

# The rule of three: what has a chance of 3 / n is seen in n samples 95% of the time. With z = 1.96,
# this share of z² is 3.
UNSEEN_SHARE = 0.78
FEW_SAMPLES = 30
# R grows by this many times the share of the variance that one outlier carries, up to this factor.
PER_OUTLIER_SHARE, MOST_TAIL_FACTOR = 10, 2.5
MOST_ERRORS = 6  # an anytime interval asks for more only on a few samples, which prove nothing
SAMPLES, LEADS, SQUARES, OWN, AT_STAKE, TELLING = range(6)


def claim_of_gain(gain: Gain | None, samples: float) -> Claim:
    if not gain or samples < FEWEST_SAMPLES:
        return Claim.NONE
    return claim_of(gain.gain_low, gain.gain_high)


def _stretched(above: float, below: float, samples: float) -> tuple[float, float]:
    """How far rare samples may lie. A few skewed samples show little of their longer tail."""
    if min(above, below) <= 0:
        return above, below
    stretch = (above / below) ** (min(FEW_SAMPLES / samples, 1) / 2)
    return above * max(stretch, 1), below / min(stretch, 1)


def _tail_factor(furthest: float, variance: float, samples: float) -> float:
    """Where one sample carries much of the variance, the next outlier may be far larger still."""
    if variance <= 0:
        return 1
    normal_furthest = 2 * math.log(samples)  # squared, and in variances
    share = max(furthest**2 / variance - normal_furthest, 0) / samples
    return min(1 + PER_OUTLIER_SHARE * share, MOST_TAIL_FACTOR)


class Gains:
    """A row is one series, such as the pairs of one lineup. It takes samples in their order."""

    def __init__(self, rows: int, objective: Objective) -> None:
        self.objective = objective
        self.sums, self.ends = np.zeros((6, 0)), np.zeros((2, 0))  # the highest lead, and -lowest
        self.grow(rows)

    def state(self) -> dict[str, Any]:
        return {"sums": self.sums, "ends": self.ends}

    def restore(self, state: dict[str, Any]) -> None:
        rows, self.sums, self.ends = self.sums.shape[1], state["sums"], state["ends"]
        self.grow(rows)

    def grow(self, rows: int) -> None:
        if (more := rows - self.sums.shape[1]) > 0:
            self.sums = np.pad(self.sums, ((0, 0), (0, more)))
            self.ends = np.pad(self.ends, ((0, 0), (0, more)), constant_values=-np.inf)

    def add(self, rows: NDArray, values: Values) -> None:
        """One by one, so that the sums are the same however the samples were batched."""
        leads = values.leads
        columns = 1.0, leads, leads**2, values.own, values.at_stake, 1.0 - values.are_results
        for sums, column in zip(self.sums, columns, strict=True):
            np.add.at(sums, rows, column)
        for ends, column in zip(self.ends, (leads, -leads), strict=True):
            np.maximum.at(ends, rows, column)

    def of(
        self, rows: Any, z: float, inflation: float = 1, reversed_rows: Any = slice(0)
    ) -> Gain | None:
        """Of some rows together, and of others in which the two sides have changed places.

        None without a sample or, under ranks, where scores say no more than who won.
        """
        own, other, objective = (
            self.sums[:, rows].sum(1),
            self.sums[:, reversed_rows].sum(1),
            self.objective,
        )
        other[OWN], other[LEADS] = other[OWN] - other[LEADS], -other[LEADS]
        samples, leads, squares, total, at_stake, telling = (own + other).tolist()
        if not (samples and (telling or objective.by_score)):
            return None
        ends = np.hstack([self.ends[:, rows], self.ends[::-1][:, reversed_rows]]).max(axis=1)
        gain, worth = leads / samples, max(samples / inflation, 1)
        variance = max(squares - leads * gain, 0) / max(samples - 1, 1)
        z = -float(stdtrit(max(worth - 1, 1), ndtr(-min(z, MOST_ERRORS))))
        failure = at_stake / samples * min(objective.unseen_failures * worth / 3, 1)

        def margin(size: float) -> float:
            unseen = UNSEEN_SHARE * z**2 * size / worth
            return (unseen + math.sqrt(unseen**2 + 4 * z**2 * variance / worth)) / 2

        seen = ends[0] - gain, ends[1] + gain
        tail = _tail_factor(max(seen), variance, samples)
        # What a failed case costs is known, so only the rest of an outlier may be larger.
        above, below = (size + (tail - 1) * max(size - failure, 0) for size in seen)
        above, below = _stretched(above, below, worth)
        low, high = gain - margin(max(below, failure)), gain + margin(max(above, failure))
        return Gain(
            objective=objective.objective,
            mean=objective.shown(total / samples),
            opponent_mean=objective.shown(total / samples - gain),
            gain=gain,
            gain_low=low,
            gain_high=high,
            unless_failures=low <= 0 <= high and (gain > margin(below) or -gain > margin(above)),
        )
