"""A race: sequential tests of several candidates against one base, with one budget for errors.

A sample is a candidate's *lead* over the base on one seed. Each test is a bet on the leads
(Waudby-Smith and Ramdas, "Estimating means of bounded random variables by betting"). If the true
lead is `low`, a stake that was chosen beforehand multiplies its capital by 1 / p with a chance of
at most p, whoever was given games and whenever one looks. The logarithm of that capital grows as
the LLR of an SPRT does.
"""

import math
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Counts = NDArray[np.int64]
Mask = NDArray[np.bool_]

# A variance begins as that of so many samples, spread as the caller expects.
PRIOR_SAMPLES = 4
# The share of its capital that a bet may lose on one sample.
MOST_STAKED = 0.75
# A candidate is behind once so many standard errors would not lift it clearly above the leader.
BEHIND_ERRORS = 1.8
# Samples in flight are expected to turn out so many standard deviations worse than the mean.
CAUTION = 1.0
MOST_SHARES = 64  # in which one round's samples are handed out


class Status(StrEnum):
    """How a candidate stands."""

    WINNER = "winner"  # the strongest of those that are proven
    PROVEN = "proven"
    REJECTED = "rejected"
    BEHIND = "behind"  # its own test is open, but it is not clearly stronger than the winner
    UNDECIDED = "undecided"


class Hypotheses(NamedTuple):
    """Is a lead `high`, or only `low`? Both may be by candidate."""

    low: Any
    high: Any
    reach: float  # no lead is further from zero
    variance: float  # what to expect of one sample, before there are any


class Race:
    """`alpha` is the chance to accept any candidate at `low`. `beta`, to reject one at `high`."""

    def __init__(self, candidates: int, alpha: float, beta: float) -> None:
        self.to_accept, self.to_reject = math.log(candidates / alpha), -math.log(beta)
        self.samples, self.sums, self.squares = np.zeros((3, candidates))
        # The logarithms of the two bets' capital, and the sum of their stakes.
        self.for_gain, self.against_gain, self.staked = np.zeros((3, candidates))
        self.accepted, self.rejected = np.zeros((2, candidates), np.bool_)

    def state(self) -> dict[str, Any]:
        return dict(vars(self))

    def restore(self, state: dict[str, Any]) -> None:
        vars(self).update(state)

    @property
    def means(self) -> Floats:
        return self.sums / np.maximum(self.samples, 1)

    @property
    def is_open(self) -> Mask:
        return ~(self.accepted | self.rejected)

    @property
    def leader(self) -> int | None:
        """The accepted candidate with the highest mean."""
        means = np.where(self.accepted, self.means, -np.inf)
        return int(means.argmax()) if self.accepted.any() else None

    def variances(self, prior: float) -> Floats:
        scatter = self.squares - self.sums * self.means + PRIOR_SAMPLES * prior
        return scatter / (self.samples + PRIOR_SAMPLES)

    def add(self, candidates: Counts, leads: Floats, test: Hypotheses) -> None:
        """One round's samples. `test` must not depend on them. A closed test stays as it ended."""

        def total(values: Any) -> Any:
            return np.bincount(candidates, values, len(self.samples))

        stakes = (self._stakes(test) * self.is_open)[candidates]
        low, high = (np.broadcast_to(x, self.samples.shape)[candidates] for x in test[:2])
        self.for_gain += total(np.log1p(stakes * (leads - low)))
        self.against_gain += total(np.log1p(stakes * (high - leads)))
        self.staked += total(stakes)
        self.samples += total(None)
        self.sums += total(leads)
        self.squares += total(leads**2)

    def decide(self, weight_for: Any = 1.0, weight_against: Any = 1.0) -> None:
        """Close the tests that have reached a bound. Evidence counts with these weights."""
        self.accepted |= self.is_open & (weight_for * self.for_gain >= self.to_accept)
        self.rejected |= self.is_open & (weight_against * self.against_gain >= self.to_reject)

    def statuses(self, test: Hypotheses) -> list[Status]:
        conditions = (self.accepted, self.rejected, self._are_behind(test))
        found = np.select(conditions, [Status.PROVEN, Status.REJECTED, Status.BEHIND], "undecided")
        return [Status.WINNER if at == self.leader else Status(s) for at, s in enumerate(found)]

    def in_doubt(self, test: Hypotheses, may_play: Mask, decides_all: bool) -> Mask:
        """Those that need more samples. The leader does while it has a rival."""
        if (leader := self.leader) is None:
            return self.is_open & may_play
        rivals = may_play & ~self.rejected & ~self._are_behind(test)
        rivals[leader] = False
        rivals[leader] = rivals.any() and may_play[leader]
        return rivals | (self.is_open & may_play & decides_all)

    def share_out(self, samples: int, among: Mask, in_flight: Counts, test: Hypotheses) -> Counts:
        """By candidate. The most promising go first or, once one is accepted, the least known."""
        shares = min(samples, MOST_SHARES)
        sizes = np.diff(np.arange(shares + 1) * samples // shares)
        coming = in_flight[:, None] + sizes.cumsum()
        if self.leader is None:
            deviations = self._stakes(test) * np.sqrt(self.variances(test.variance))
            llr = (self.for_gain - self.against_gain) / 2
            claims = llr[:, None] - CAUTION * deviations[:, None] * np.sqrt(coming)
        else:
            claims = -(self.samples[:, None] + coming)
        takers = np.argsort(-claims[among], axis=None, kind="stable")[:shares] // shares
        return np.bincount(np.flatnonzero(among)[takers], sizes, len(among)).astype(np.int64)

    def expected_samples(self, among: Mask, test: Hypotheses) -> int:
        """Roughly how many more it takes, if the leads go on as they have."""
        per_sample = self._stakes(test) * (test.high - test.low) / 2
        is_rising = self.for_gain > self.to_accept / 2
        left = np.where(
            is_rising, self.to_accept - self.for_gain, self.to_reject - self.against_gain
        )
        return int((left.clip(min=0.5) / per_sample)[among].sum())

    def _stakes(self, test: Hypotheses) -> Floats:
        gap = test.high - test.low
        worst = test.reach + np.maximum(np.abs(test.low), np.abs(test.high))
        return np.minimum(gap / (self.variances(test.variance) + gap**2), MOST_STAKED / worst)

    def _are_behind(self, test: Hypotheses) -> Mask:
        if (leader := self.leader) is None:
            return np.zeros_like(self.accepted)
        squared_errors = self.variances(test.variance) / np.maximum(self.samples, 1e-9)
        room = BEHIND_ERRORS * np.sqrt(squared_errors + squared_errors[leader])
        return self.means + room < self.means[leader] + test.high - test.low
