"""The generalised sequential probability ratio test, as in Stockfish's fishtest.

Under each hypothesis, the likeliest distribution of scores is share / (1 + tilt * offset), where
the hypothesis says that the offsets have a mean of zero.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .intervals import NORMALISED_ELO_PER_DEVIATION, score_of, scores_of

Decision = Literal["accepted", "rejected", "undecided"]

# Beyond its limit, a normalised hypothesis may fit no distribution of scores.
ELO_LIMITS = {"logistic": 2000.0, "normalised": 400.0}

# Divided by the number of scores, the count of one that never occurred: 0.001 for pairs.
_UNSEEN = 0.005
# The most samples that are taken on one forecast.
_WINDOW = 4096
# A forecast's error is under its squared Newton decrement, as long as that is under this.
_TRUSTED_ERROR = 0.25


class _Fit(NamedTuple):
    """A hypothesis' likeliest distribution: each score's share, divided by its ratio."""

    offsets: NDArray[np.float64]
    ratios: NDArray[np.float64]


@dataclass(frozen=True)
class Sprt:
    """Is the first player `elo1` stronger (accepted), or only `elo0` (rejected)?

    `alpha` is the chance to accept at `elo0`, and `beta` the chance to reject at `elo1`.
    """

    elo0: float
    elo1: float
    model: Literal["logistic", "normalised"] = "logistic"
    alpha: float = 0.05
    beta: float = 0.05

    def __post_init__(self) -> None:
        if self.model not in ELO_LIMITS:
            raise ValueError(f"unknown SPRT model {self.model!r}. Use logistic or normalised.")
        limit, given = ELO_LIMITS[self.model], f"{self.elo0:g} and {self.elo1:g}"
        if not (abs(self.elo0) <= limit and abs(self.elo1) <= limit):
            raise ValueError(
                f"SPRT bounds must lie within ±{limit:g} {self.model} Elo, but they are {given}."
            )
        if self.elo0 >= self.elo1:
            raise ValueError(
                f"the first SPRT bound must be below the second, as in 0 5, but they are {given}."
            )
        if not (0 < self.alpha < 0.5 and 0 < self.beta < 0.5):
            raise ValueError(
                "the SPRT's alpha and beta must lie between 0 and 0.5, as in 0.05, "
                f"but they are {self.alpha:g} and {self.beta:g}."
            )

    @property
    def bounds(self) -> tuple[float, float]:
        """The LLRs at which the test rejects and accepts."""
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def llr(self, counts: ArrayLike) -> float:
        """The log of the likelihood ratio of `elo1` to `elo0`."""
        return self._look(np.asarray(counts))[0]

    def decision(self, llr: float) -> Decision:
        lower, upper = self.bounds
        return "accepted" if llr >= upper else "rejected" if llr <= lower else "undecided"

    def stopped(self, counts: ArrayLike, weight: float = 1) -> bool:
        """Whether these counts decide the test, so that `feed` takes no more."""
        return self.decision(weight * self.llr(counts)) != "undecided"

    def middle(self, counts: NDArray) -> float:
        """The score halfway between the hypotheses, near which the LLR changes its sign."""
        if self.model == "logistic":
            return (score_of(self.elo0) + score_of(self.elo1)) / 2
        deviation = math.sqrt(np.cov(scores_of(counts), aweights=counts, ddof=0))
        return 0.5 + deviation * (self.elo0 + self.elo1) / 2 / NORMALISED_ELO_PER_DEVIATION

    def feed(
        self, counts: NDArray[np.integer], samples: NDArray[np.integer], weight: float = 1
    ) -> int:
        """Add samples (indices of `counts`, in fixture order) up to the first that decides.

        The LLR counts `weight` times, from 0 to 1. Returns how many samples were added.
        """
        taken = 0
        while taken < len(samples):
            llr, fits = self._look(counts)
            if self.decision(weight * llr) != "undecided":
                break
            window = samples[taken : taken + _WINDOW]
            window = window[: self._next_look(counts, window, llr, fits, weight)]
            np.add.at(counts, window, 1)
            taken += len(window)
        return taken

    def _look(self, counts: NDArray) -> tuple[float, tuple[_Fit, _Fit]]:
        filled = np.where(counts > 0, counts, _UNSEEN / len(counts))
        fit = _fit_logistic if self.model == "logistic" else _fit_normalised
        null, alternative = fit(filled, self.elo0), fit(filled, self.elo1)
        llr = float(filled @ np.log(null.ratios / alternative.ratios)) if counts.any() else 0.0
        return llr, (null, alternative)

    def _next_look(
        self, counts: NDArray, window: NDArray, llr: float, fits: tuple[_Fit, _Fit], weight: float
    ) -> int:
        """How many samples to add before the LLR must be computed again.

        With the fits held still, the LLR is a running sum. Look again when that forecast, with its
        error, is halfway to a bound, or when a score occurs for the first time.
        """
        null, alternative = fits
        change = np.log(null.ratios / alternative.ratios)[window].cumsum()
        error = sum(_forecast_error(fit, counts, window) for fit in fits)
        lower, upper = (bound / max(weight, 1e-9) for bound in self.bounds)
        safe = (change - error > (lower - llr) / 2) & (change + error < (upper - llr) / 2)
        safe &= (error < _TRUSTED_ERROR) & (counts[window] > 0)
        return len(window) if safe.all() else int(safe.argmin()) + 1


def _forecast_error(fit: _Fit, counts: NDArray, window: NDArray) -> NDArray[np.float64]:
    """After each sample, the most log-likelihood that a new tilt could change."""
    slopes = fit.offsets / fit.ratios
    added = slopes[window]
    curvature = counts @ slopes**2 + (added**2).cumsum()
    return added.cumsum() ** 2 / np.maximum(curvature, np.finfo(np.float64).tiny)


def _fit_logistic(counts: NDArray, elo: float) -> _Fit:
    return _fit_zero_mean(counts, scores_of(counts) - score_of(elo))


def _fit_normalised(counts: NDArray, elo: float) -> _Fit:
    """Fit mean lead = t * deviation, which is mean lead = slope * root mean square of the leads.

    Around a guess of that root the constraint is linear. The right guess reproduces itself.
    """
    leads = scores_of(counts) - 0.5
    if elo == 0:
        return _fit_zero_mean(counts, leads)
    t = elo / NORMALISED_ELO_PER_DEVIATION
    slope, squares = t / math.hypot(1, t), leads**2

    def fit(root: float) -> _Fit:
        return _fit_zero_mean(counts, leads - slope / 2 * (squares / root + root))

    def mismatch(root: float) -> float:
        weights = counts / fit(root).ratios
        return math.sqrt(weights @ squares / weights.sum()) - root

    # No distribution that meets the constraint has a root outside these, even after rounding.
    least, most = 0.99 * abs(slope) * leads[leads > 0][0], 0.505
    return fit(_solve(mismatch, least, most, 1e-9 * least))


def _fit_zero_mean(counts: NDArray, offsets: NDArray[np.float64]) -> _Fit:
    highest, lowest = float(offsets.max()), float(offsets.min())
    moments = counts * offsets

    def mean(tilt: float) -> float:
        # Multiplying out the poles at both ends leaves a function that is nearly straight.
        return (
            float(moments @ (1 / (1 + tilt * offsets))) * (1 + tilt * highest) * (1 + tilt * lowest)
        )

    inside = 1 - 1e-15
    tilt = _solve(mean, -inside / highest, -inside / lowest, 1e-16)
    return _Fit(offsets, 1 + tilt * offsets)


def _solve(function: Callable[[float], float], low: float, high: float, tolerance: float) -> float:
    from scipy.optimize import brentq  # late, since it takes a sixth of a short command

    return cast("float", brentq(function, low, high, xtol=tolerance, maxiter=500))
