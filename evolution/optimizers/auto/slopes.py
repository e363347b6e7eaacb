"""Each gene's slope, from who won and from whatever else the games tell.

A *signal* is a second measure of a duel, such as its margin. How much it says about winning is
learnt from the genes: it counts as far as the genes that raise it are those that win. Where a gene
raises it more than its wins bear out, it is ignored for that gene, so no gene can gain much by it.
"""

from collections.abc import Mapping

import numpy as np

from ...run.state import Stored, keys
from ..space import Floats
from .shrinkage import belief

OWN_SIGNALS = ("margin", "length")  # any others are notes
MOST_SIGNALS = 10
# Before any duel, results are taken to have this variance, as if from so many duels.
FIRST_VARIANCE, FIRST_DUELS = 0.4, 20
# A signal that keeps under this share of its variance beside the earlier ones only repeats them.
LEAST_NEW = 0.01
# The prior's standard deviation of a signal's slope per slope of the result, both in errors.
USUAL_LOADING = 0.6
# A note counts only if it follows the result by so many errors. So one that has nothing to do with
# winning, such as a time, does not keep a run from repeating.
NOTE_ERRORS = 3.5
# How far a gene's effect on a signal may depart from its effect on the result, in errors.
DEPARTURES = np.array([0.05, 1, 3, 8])


class Slopes(Stored):
    """Sums over all duels. The result's come first, and then those of the signals in `names`."""

    KEYS = keys("names", "squares", pulls="_pulls", products="_products", duels="_duels")

    def __init__(self, genes: int) -> None:
        self.names: list[str] = []
        self._pulls = np.zeros((1, genes))  # of each measure times each gene's step
        self.squares = np.full(genes, 1e-30)  # of each gene's steps
        self._products, self._duels = np.zeros((1, 1)), 0  # of each two measures

    @property
    def variance(self) -> float:
        """Of a duel's result."""
        first = FIRST_VARIANCE * FIRST_DUELS
        return float(first + self._products[0, 0]) / (FIRST_DUELS + self._duels)

    def learn(
        self, steps: Floats, leads: Floats, explained: Floats, signals: Mapping[str, Floats]
    ) -> None:
        """`steps` is by duel and gene. `explained` is the part of `leads` that has other causes."""
        new = [name for name in signals if name not in self.names]
        self.names = (self.names + new)[:MOST_SIGNALS]
        measures = np.stack([leads, *(signals.get(name, 0 * leads) for name in self.names)])
        added = (0, len(measures) - len(self._pulls))
        self._products = np.pad(self._products, added) + measures @ measures.T
        self._duels += len(leads)
        measures -= np.outer(self._products[0] / max(self._products[0, 0], 1e-30), explained)
        self._pulls = np.pad(self._pulls, (added, (0, 0))) + measures @ steps
        self.squares = self.squares + (steps**2).sum(axis=0)

    def fade(self, kept: float) -> None:
        """As if all earlier steps had been this share as long."""
        self._pulls, self.squares = kept * self._pulls, kept**2 * self.squares

    def estimates(self) -> tuple[Floats, Floats]:
        """Each slope in the standard errors that results alone would leave it, and its variance."""
        pulls, products = self._pulls / np.sqrt(self.squares), self._products / max(self._duels, 1)
        slopes, variances = pulls[0] / self.variance**0.5, np.ones(pulls.shape[1])
        totals = products.diagonal()
        for at, name in enumerate(["", *self.names]):
            if (left := products[at, at]) <= LEAST_NEW * totals[at]:
                continue
            if at:
                least = 0 if name in OWN_SIGNALS else NOTE_ERRORS
                sharpened = _sharpened(slopes, variances, pulls[at] / left**0.5, least)
                if sharpened is None:
                    continue
                slopes, variances = sharpened
            # Of the later signals, keep only what this one does not foretell.
            shares = products[at] / left
            pulls = pulls - np.outer(shares, pulls[at])
            products = products - np.outer(shares, products[at])
        return slopes, variances


def _sharpened(
    slopes: Floats, variances: Floats, others: Floats, least_errors: float
) -> tuple[Floats, Floats] | None:
    """With a signal's slopes, whose noise is 1 and independent of theirs. None if it is no help."""
    real, agreement = slopes @ slopes - variances.sum(), slopes @ others
    doubt = slopes @ slopes * max(np.mean(others**2), 1)  # the variance of the agreement
    if real <= 0 or agreement**2 <= least_errors**2 * doubt:
        return None
    loading = real * agreement / (real**2 + doubt / USUAL_LOADING**2)
    surprises, noise = others - loading * slopes, 1 + loading**2 * variances
    is_noise = 1 - belief(surprises / noise**0.5, np.ones(len(noise)), DEPARTURES)
    weights = loading * variances * is_noise / noise
    return slopes + weights * surprises, variances * (1 - weights * loading)
