"""A match's score and Elo, with intervals that stay honest on few or lopsided samples.

A sample is a pair of games or a rotation through all seats. `counts[k]` is the number of samples
with the score k / (len(counts) - 1).
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Z95 = 1.959963984540054
ELO_PER_LOGIT = 400 / math.log(10)
# Normalised Elo for each standard deviation by which a sample's mean score exceeds one half.
NORMALISED_ELO_PER_DEVIATION = 2 * ELO_PER_LOGIT / math.sqrt(2)
# Stands for "no bound" where JSON has no infinity.
ELO_LIMIT = 4000.0

# The share given to a score that never occurred, so that a hypothesis can put weight on it.
_UNSEEN = 1e-18
# From a tilt that moves all weight to the lowest score to one that moves none.
_LOG_GAPS = (-80.0, 30.0)
# Divided by their number, the least variance of pairs that do not all agree.
_LEAST_VARIANCE = 1 / 32
# A shift below this share of an interval's half is lost in its noise.
_NEGLIGIBLE = 0.25


class Estimate(NamedTuple):
    """The first player's strength, with 95% intervals. Every field is finite."""

    samples: int
    score: float
    score_low: float
    score_high: float
    elo: float
    elo_low: float
    elo_high: float
    normalised_elo: float
    superiority: float
    normalised_elo_low: float = -ELO_LIMIT
    normalised_elo_high: float = ELO_LIMIT


def estimate(
    counts: ArrayLike, z: float = Z95, inflation: float = 1, from_errors: float = 0
) -> Estimate:
    """Sum up the samples of one player against another.

    `inflation` samples are worth one independent one. `from_errors` is as `allowing_for` takes it.
    """
    counts = np.asarray(counts, dtype=np.float64)
    samples = int(counts.sum())
    if samples == 0:
        return Estimate(0, 0.5, 0.0, 1.0, 0.0, -ELO_LIMIT, ELO_LIMIT, 0.0, 0.5)
    steps = len(counts) - 1
    score = float(counts @ np.arange(steps + 1)) / (steps * samples)
    variance = float(counts @ (scores_of(counts) - score) ** 2) / samples
    low, high = allowing_for(from_errors, *bounds(counts / inflation, z))
    # A clean sweep has no finite Elo: rate it as if half the smallest step had been lost.
    half_step = 0.5 / (steps * samples)
    deviation = math.sqrt(max(variance, _LEAST_VARIANCE / samples))
    normalised = [(x - 0.5) / deviation * NORMALISED_ELO_PER_DEVIATION for x in (score, low, high)]
    return Estimate(
        samples=samples,
        score=score,
        score_low=low,
        score_high=high,
        elo=elo_of(min(max(score, half_step), 1 - half_step)),
        elo_low=elo_of(low),
        elo_high=elo_of(high),
        normalised_elo=normalised[0],
        normalised_elo_low=normalised[1] if low > 0 else min(normalised[1], -ELO_LIMIT),
        normalised_elo_high=normalised[2] if high < 1 else max(normalised[2], ELO_LIMIT),
        superiority=_superiority(score - 0.5, variance, samples / inflation),
    )


def score_from_errors(errors: float, opponent_errors: float, games: float, seats: int) -> float:
    """What errors have added to the first player's score. Each is worth half a game."""
    return (opponent_errors / (seats - 1) - errors) / (2 * max(games, 1))


def allowing_for(from_errors: float, low: float, high: float) -> tuple[float, float]:
    """An interval of a score, widened to hold the score without the errors as well."""
    if is_negligible(from_errors, low, high):
        return low, high
    return max(low - max(from_errors, 0), 0), min(high - min(from_errors, 0), 1)


def is_negligible(shift: float, low: float, high: float) -> bool:
    return abs(shift) <= _NEGLIGIBLE * (high - low) / 2


def scores_of(counts: NDArray) -> NDArray[np.float64]:
    """The score that each place along the last axis of `counts` stands for."""
    return np.arange(counts.shape[-1]) / (counts.shape[-1] - 1)


def elo_of(score: float) -> float:
    """The logistic Elo of a score, within ±ELO_LIMIT."""
    if not 0 < score < 1:
        return math.copysign(ELO_LIMIT, score - 0.5)
    return min(max(ELO_PER_LOGIT * math.log(score / (1 - score)), -ELO_LIMIT), ELO_LIMIT)


def score_of(elo: float) -> float:
    if abs(elo) >= ELO_LIMIT:
        return float(elo > 0)
    return 1 / (1 + math.exp(-elo / ELO_PER_LOGIT))


def bounds(counts: ArrayLike, z: float = Z95) -> tuple[float, float]:
    """The interval of the true score. Counts need not be whole."""
    counts = np.asarray(counts, dtype=np.float64)
    return lower_bound(counts, z), 1 - lower_bound(counts[::-1], z)


def lower_bound(counts: NDArray, z: float = Z95) -> float:
    """The lowest true score that lies within `z` standard errors of the samples.

    This is Wilson's interval with a continuity correction, for more than two outcomes. A true score
    is judged by the variance of the likeliest distribution that has it, not by that of the samples.
    Those distributions are share / (score + gap), for gaps from zero to infinity.
    """
    if not counts[1:].any():
        return 0.0
    samples = float(counts.sum())
    scores, shares = scores_of(counts), counts / samples
    observed = float(shares @ scores)
    shares[0] = max(shares[0], _UNSEEN)

    def likeliest(log_gap: float) -> NDArray[np.float64]:
        weights = shares / (scores + math.exp(log_gap))
        return weights / weights.sum()

    def excess(log_gap: float) -> float:
        mean, variance, jump = _shape(likeliest(log_gap), scores)
        return observed - mean - jump / (2 * samples) - z * math.sqrt(variance / samples)

    if excess(_LOG_GAPS[0]) <= 0:  # a fraction of a sample, within the continuity correction
        return 0.0
    from scipy.optimize import brentq  # late, since whatever reads a manifest imports this module

    log_gap: float = brentq(excess, *_LOG_GAPS, xtol=1e-9)  # pyright: ignore[reportAssignmentType]
    return float(likeliest(log_gap) @ scores)


def _shape(chances: NDArray, scores: NDArray) -> tuple[float, float, float]:
    """Mean, variance and jump: the distance between two outcomes with that variance and skew."""
    mean = float(chances @ scores)
    offsets = scores - mean
    squares = chances * offsets * offsets
    variance = float(squares.sum())
    skew = float(squares @ offsets) / variance
    return mean, variance, math.sqrt(4 * variance + skew * skew)


def _superiority(lead: float, variance: float, samples: float) -> float:
    if lead == 0:
        return 0.5
    # Equal players would need at least this variance to show such a lead, whatever was seen.
    variance = max(variance, abs(lead) / 2)
    return math.erfc(-lead * math.sqrt(samples / (2 * variance))) / 2


def provable_elo(games: int) -> float:
    """The lead that so many independent games without draws prove four times in five."""
    return (Z95 + 0.84) * 2 * ELO_PER_LOGIT / max(games, 1) ** 0.5
