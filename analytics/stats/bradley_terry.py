"""A league's table, free of the order of its games, and the cycles that no table can show.

`counts[i, j, k]`, for i < j, is the number of samples (pairs or rotations) in which player i scored
k / (K - 1) against player j.
"""

import functools
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, ndtri

from .intervals import ELO_LIMIT, ELO_PER_LOGIT, Z95, lower_bound, scores_of
from .looks import Level

Floats = NDArray[np.float64]

# The standard error, in Elo, between groups of players that no games connect.
UNCONNECTED_SIGMA = 1000.0
# The chance that `cycles` reports any cycle in a league that has none.
FALSE_CYCLE_RATE = 0.05

# Samples of the greatest variance, added per fitted strength: a few that agree prove little.
_DOUBT = 3.0
# The log of the most that one side of an interval is stretched.
_MAX_SKEW = 0.8
_MAX_STEPS, _INWARD_STEPS = 200, 12
_TOLERANCE = 1e-8


class EloTable(NamedTuple):
    """Each player's Elo above the league's mean, its 95% interval and its standard error."""

    elo: Floats
    elo_low: Floats
    elo_high: Floats
    sigma: Floats

    def open_after_sweeps(self, points: Floats) -> Self:
        """Nothing bounds a player that has won no point, or has lost none."""
        return self._replace(
            elo_low=np.where(points.any(axis=1), self.elo_low, -ELO_LIMIT),
            elo_high=np.where(points.any(axis=0), self.elo_high, ELO_LIMIT),
        )


class _Results(NamedTuple):
    """For each player against each other: samples, and the sums of scores and of their squares."""

    samples: Floats
    points: Floats
    squares: Floats


class _Model(NamedTuple):
    """What a guess of the strengths says about each pairing."""

    expected: Floats
    variance: Floats
    leverage: Floats


class Fit:
    """Bradley-Terry strengths, in logits, with Firth's correction to keep clean sweeps finite.

    A *contrast* is a row of weights, one for each player, that sum to zero.
    """

    def __init__(self, samples: Floats, points: Floats) -> None:
        self._connected = reach(samples > 0)
        self.strengths = _strengths(samples, points, self._connected)
        self._model = model = _model(self.strengths, samples, self._connected)
        self.expected, self.weights = model.expected, (samples + model.leverage) * model.variance
        self.inverse = _invert(self.weights, self._connected)

    def variances(self, contrasts: Floats, scatter: Floats) -> Floats:
        """A sandwich, whose filling is each pairing's squared residuals."""
        model, influence = self._model, contrasts @ self.inverse
        # Firth's samples are half wins and half losses.
        scatter = scatter + model.leverage * (0.5 - model.variance + _DOUBT * model.variance)
        return np.maximum((influence @ laplacian(scatter) * influence).sum(axis=1), 0)

    def move(self, surprise: Floats, lost: Floats) -> Floats:
        """One of Newton's steps, without the games that had this surprise and these weights."""
        level = self._connected / self._connected.sum(axis=1)
        return -np.linalg.solve(laplacian(self.weights - lost) + level, surprise)

    def table(self, contrasts: Floats, variances: Floats, level: Level) -> EloTable:
        z = level.z_of_error(np.sqrt(variances) * ELO_PER_LOGIT)
        # Near a sweep the error grows with the strength, so the interval reaches further that way.
        losses = self.weights * (2 * self.expected - 1)
        growth = _error_growth(losses, contrasts, self.inverse) * np.sqrt(variances)
        below, above = z * np.exp(np.clip([-growth * z, growth * z], 0, _MAX_SKEW))
        if level.anytime:
            inwards = _errors_inwards(np.abs(growth), np.sqrt(variances) * ELO_PER_LOGIT, level)
            below, above = (
                np.where(growth > 0, inwards, below),
                np.where(growth < 0, inwards, above),
            )
        # The level of each group that games connect is unknown.
        unknown = np.maximum((contrasts @ self._connected * contrasts).sum(axis=1), 0)
        sigma = np.sqrt(variances * ELO_PER_LOGIT**2 + unknown * UNCONNECTED_SIGMA**2)
        elo = (contrasts @ self.strengths * ELO_PER_LOGIT).round(9)  # so that a tie is exact
        return EloTable(elo, elo - sigma * below, elo + sigma * above, sigma)


def _errors_inwards(growth: Floats, sigma: Floats, level: Level) -> Floats:
    """The standard errors from an Elo to the end of its anytime interval that is nearer to even.

    A sweep holds little information at its own Elo, however long it is, but much at that end. So
    the end is judged by its own information, as in a score interval. `growth` is that of the log
    of the standard error, over one standard error.
    """
    errors, growth = np.full_like(sigma, Z95), np.maximum(growth, 1e-9)
    for _ in range(_INWARD_STEPS):
        z = level.z_of_error(sigma * np.exp(-np.minimum(growth * errors, 20)))
        errors = (errors + np.arcsinh(growth * z) / growth) / 2
    return np.maximum(errors, Z95)


def cycles(counts: NDArray) -> list[tuple[int, int, int]]:
    """Each (a, b, c), lowest index first, where a provably beats b, b beats c and c beats a."""
    samples, points, squares = _results(counts)
    # Any cycle in a league without one needs a false proof, so the pairings share the risk.
    z = -float(ndtri(FALSE_CYCLE_RATE / max(np.count_nonzero(samples) / 2, 1)))
    spread = np.sqrt(np.maximum(squares - points**2 / np.maximum(samples, 1), 0))
    # A generous screen, which spares most pairings the exact test.
    likely = points - samples / 2 > z / 2 * spread

    @functools.cache
    def beats(a: int, b: int) -> bool:
        return lower_bound(counts[a, b] if a < b else counts[b, a, ::-1], z) > 0.5

    found = []
    for a in range(len(counts)):
        closed = likely & likely[a, :, None] & likely[None, :, a]
        for b, c in (np.argwhere(closed[a:, a:]) + a).tolist():
            if beats(a, b) and beats(b, c) and beats(c, a):
                found.append((a, b, c))
    return found


def _results(counts: NDArray) -> _Results:
    scores = scores_of(counts)

    def total(values: Floats) -> Floats:
        first, second = (np.einsum("ijk,k->ij", counts, side) for side in (values, values[::-1]))
        return np.triu(first, 1) + np.triu(second, 1).T

    return _Results(total(np.ones_like(scores)), total(scores), total(scores**2))


def reach(met: NDArray[np.bool_]) -> Floats:
    """1 where a chain of games leads from one player to another, else 0."""
    reach = met + np.eye(len(met))
    for _ in range(len(met).bit_length()):
        if (reach := np.sign(reach @ reach)).all():
            break
    return reach


def _strengths(played: Floats, scored: Floats, connected: Floats) -> Floats:
    """Newton's method. Firth's correction adds its leverage to each pairing, as even samples."""
    strengths = np.zeros(len(connected))
    for _ in range(_MAX_STEPS):
        model = _model(strengths, played, connected)
        samples, points = played + model.leverage, scored + model.leverage / 2
        surprise = (points - samples * model.expected).sum(axis=1)
        step = _invert(samples * model.variance, connected) @ surprise
        longest = np.abs(step[:, None] - step).max(where=played > 0, initial=0)
        # The curvature holds for about one logit.
        strengths += step / max(longest, 1)
        if longest < _TOLERANCE:
            break
    return strengths


def _model(strengths: Floats, samples: Floats, connected: Floats) -> _Model:
    expected = expit(strengths[:, None] - strengths)
    variance = expected * expected.T
    weights = samples * variance
    inverse = _invert(weights, connected)
    own = inverse.diagonal()
    return _Model(expected, variance, weights * (own[:, None] + own - 2 * inverse))


def _error_growth(losses: Floats, contrasts: Floats, inverse: Floats) -> Floats:
    """The slope of each contrast's log standard error along that contrast.

    `losses[a, b]` is the rate at which a pairing loses information as a's lead grows. The sum of
    losses[a, b] * (pull[i, a] - pull[i, b])**3 is expanded into products of matrices.
    """
    pull = contrasts @ inverse
    cubes = pull**3 @ losses.sum(axis=1) - 3 * (pull**2 @ losses * pull).sum(axis=1)
    return cubes / np.maximum(2 * (pull * contrasts).sum(axis=1) ** 2, np.finfo(np.float64).tiny)


def laplacian(weights: Floats) -> Floats:
    return np.diag(weights.sum(axis=1)) - weights


def _invert(weights: Floats, connected: Floats) -> Floats:
    """The pseudo-inverse of the information matrix, which is blind to each group's mean."""
    group_mean = connected / connected.sum(axis=1)
    return np.linalg.inv(laplacian(weights) + group_mean) - group_mean
