"""The search of `auto` for a solver with few genes: a local regression on the scores themselves.

It follows Rémi Coulom's CLOP (2011). A quadratic is fitted to all cases, and those that it
confidently puts below the mean lose weight. That is repeated until the weights settle. New probes
are drawn as the weights are, and the answer is the weighted mean of all probes.
"""

from collections.abc import Mapping

import numpy as np

from ...run.state import State
from ..pairing import first_half_against_second
from ..probes import Probes
from ..space import Floats, Space

VALUES = "values"  # the signal with both sides' own scores, by duel and side
MOST_GENES = 10  # the terms of a quadratic grow as their square
SPREAD = 0.35  # of the first probes around the start, as a share of each range
FREE_SCATTER = 0.2  # about that of the probes in a gene that does nothing
# A probe's weight falls by e for each so many standard errors that it is below the mean.
CAUTION = 1.5
# The weights have settled once a fit would leave this share of them, or too few probes.
SETTLED, FEWEST_PROBES, MOST_FITS = 0.97, 20, 30
RIDGE = 0.01
# The fit holds beyond the weights, so a seed's other probe counts as its weight to this power.
PARTNER_POWER = 0.08
# Probes are drawn by Metropolis's method, in so many steps of this share of their scatter.
STEPS, STEP_SIZE = 40, 0.7


def suits(space: Space) -> bool:
    return len(space) <= MOST_GENES and not space.unordered.any()


class Regression:
    """Its probes are stored in twos, each of which has shared a seed."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self.restore({"points": np.empty((0, len(space))), "values": np.empty(0)})

    def ask(self, duels: int, rng: np.random.Generator) -> Probes:
        points, scatter = np.tile(self._space.start, (2 * duels, 1)), SPREAD
        if len(self._fits):
            shares = self._weights / self._weights.sum()
            points = self._points[rng.choice(len(shares), 2 * duels, p=shares)]
            scatter = np.sqrt(shares @ (self._points - shares @ self._points) ** 2)
            scatter = np.maximum(scatter, self._space.int_widths(shares @ self._points) / 2)
        # The start's pull would only bias a gene that the scores have begun to pin down.
        pull = np.minimum(scatter / FREE_SCATTER, 1) ** 4 / SPREAD**2
        density = self._log_density(points, pull)
        for _ in range(STEPS):
            moved = points + STEP_SIZE * scatter * rng.normal(size=points.shape)
            moved = 1 - np.abs(1 - moved % 2)  # reflected at the bounds
            there = self._log_density(moved, pull)
            is_taken = np.log(rng.random(len(there))) < there - density
            points[is_taken], density[is_taken] = moved[is_taken], there[is_taken]
        return Probes(self._space.genomes(points, rng), first_half_against_second(duels))

    def tell(self, probes: Probes, scores: Floats, signals: Mapping[str, Floats]) -> None:
        is_played = ~np.isnan(scores)
        points = self._space.points(probes.genomes[probes.duels[is_played].ravel()])
        values = np.append(self._values, signals[VALUES][is_played])
        self.restore({"points": np.vstack([self._points, points]), "values": values})

    def best(self) -> Floats:
        if not len(self._fits):
            return self._space.start_genome.copy()
        return self._space.genomes(np.average(self._points, axis=0, weights=self._weights))

    def state(self) -> State:
        return {"points": self._points, "values": self._values}

    def restore(self, state: State) -> None:
        self._points, self._values = state["points"], state["values"]
        self._weights, fits = np.ones(len(self._values)), []
        terms = self._terms(self._points)
        while len(fits) < MOST_FITS and (fit := self._fit(terms)) is not None:
            weights = np.minimum(self._weights, np.exp(np.minimum(terms @ fit, 0)))
            if not FEWEST_PROBES <= weights.sum() <= SETTLED * self._weights.sum():
                break
            self._weights = weights
            fits.append(fit)
        self._fits = np.array(fits)

    def _fit(self, terms: Floats) -> Floats | None:
        """The logarithm of the weight, by term. None if the scores show nothing."""
        weights, total, count = self._weights, self._weights.sum(), terms.shape[1]
        if total < FEWEST_PROBES:
            return None
        values = self._values - weights @ self._values / total
        if not (scatter := np.sqrt(weights @ values**2 / total)):
            return None
        gram = (terms.T * weights) @ terms + RIDGE * np.eye(count)
        values, partner = values / scatter, np.arange(len(values)) ^ 1
        residuals = values - terms @ np.linalg.solve(gram, terms.T @ (weights * values))
        # What the other probe of a seed has scored says how kind that seed was.
        trust = weights[partner] ** PARTNER_POWER
        both = weights * trust
        alike = (
            both
            @ (residuals * residuals[partner])
            / (both @ (trust * residuals[partner] ** 2) + 1e-12)
        )
        values = values - np.clip(alike, 0, 1) * trust * residuals[partner]
        values -= weights @ values / total
        fit = np.linalg.solve(gram, terms.T @ (weights * values))
        variance = weights @ (values - terms @ fit) ** 2 / max(total - count / 2, total / 4)
        return fit / (CAUTION * np.sqrt(variance / total) + 1e-12)

    def _terms(self, points: Floats) -> Floats:
        moves = points - self._space.start
        ones, others = np.triu_indices(len(self._space))
        return np.column_stack([np.ones(len(moves)), moves, moves[:, ones] * moves[:, others]])

    def _log_density(self, points: Floats, pull: Floats) -> Floats:
        density = -(pull * (points - self._space.start) ** 2).sum(axis=1) / 2
        if len(self._fits):
            density += np.minimum((self._terms(points) @ self._fits.T).min(axis=1), 0)
        return density
