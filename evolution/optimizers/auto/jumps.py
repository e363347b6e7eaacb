"""What small steps cannot find: the best value of a choice, and a gain beyond a plateau.

A *jump* is another value of a choice, or a long step down or up in an ordered gene. One side of a
duel tries it, and the centre follows once the duels favour it clearly. A long step is *onward* if
it goes the way that its gene's slope points.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from ...run.state import Stored, keys
from ..space import Floats, Space

LENGTH = 5.5  # of a long step, in widths
LONGEST, SHORTEST = 0.3, 1.5  # as a share of the range; in widths, where a bound cuts it short
# What a jump may be worth, in standard deviations of a duel's result, which are some 240 Elo.
WORTHS = np.array([-2, -1, -0.5, -0.25, -0.12, -0.06, -0.03, 0, 0.03, 0.06, 0.12, 0.25, 0.5, 1])
# Most jumps harm. This prior counts as so many jumps, beside those of the bot itself.
PRIOR = np.array([1, 1.5, 2, 2, 2, 2, 2, 4, 1, 0.8, 0.6, 0.3, 0.15, 0.05]) / 2
# The share of duels that try a long step at first, and at most. The rate follows its promise.
FIRST_RATE, MOST_RATE = 0.06, 0.5
# The same for all the other values of a choice together. They are never dropped for good.
FIRST_CHOICE_RATE, MOST_CHOICE_RATE, LEAST_CHOICE_RATE = 0.9, 0.95, 0.02
# On plateaus, so many onward steps are tried at this first rate. More would blur the slopes.
MOST_ONWARD, FIRST_ONWARD_RATE = 8, 0.7
# The centre follows when the chance of a gain is this high. On a plateau, a long step that is no
# gain seldom harms.
SURE, SURE_ON_PLATEAUS = 0.9, 0.5
# But a step that ruins a bot can win its first few duels, so that needs this many.
FEWEST_TRIES_ON_PLATEAUS = 16


class Jumps(Stored):
    """The evidence on each jump: its worth beside the centre, as a regression's two sums."""

    KEYS = keys(moments="_moments", counts="_counts")

    def __init__(self, space: Space) -> None:
        sizes = np.where(space.unordered, space.high - space.low + 1, 2).astype(np.intp)
        self.genes, self._firsts = np.arange(len(space)).repeat(sizes), sizes.cumsum() - sizes
        self._is_choice, self._sizes = space.unordered[self.genes], sizes[self.genes]
        self._numbers = np.arange(len(self.genes)) - self._firsts[self.genes]  # within its gene
        self._places = space.int_places(self.genes, self._numbers)
        self._int_steps = (space.whole / (space.high - space.low))[self.genes]
        self._moments, self._counts = np.zeros((2, len(self.genes)))

    def targets(self, centre: Floats, width: float) -> Floats:
        length = np.maximum(min(LENGTH * width, LONGEST), self._int_steps)
        ends = np.clip(centre[self.genes] + (2 * self._numbers - 1) * length, 0, 1)
        return np.where(self._is_choice, self._places, ends)

    def onward_rates(self, centre: Floats, width: float, errors: Floats) -> Floats:
        """First rates for the clearest onward steps. `errors` are the slopes in standard errors."""
        is_open = self._is_open(centre, width) & ~self._is_choice
        along = np.where(is_open, errors[self.genes] * (2 * self._numbers - 1), -np.inf)
        return FIRST_ONWARD_RATE * (along >= max(np.sort(along)[-MOST_ONWARD:][0], 0))

    def edges(self, centre: Floats, width: float, first_rates: Floats | float) -> Floats:
        """For `Steps`. A jump is tried in proportion to the gain that it may still bring.

        `first_rates` are those of the long steps.
        """
        gains = np.maximum(WORTHS, 0)
        promise = self._odds() @ gains / (PRIOR @ gains / PRIOR.sum())
        of_steps = np.minimum(first_rates * promise, MOST_RATE)
        of_choices = (FIRST_CHOICE_RATE * promise + LEAST_CHOICE_RATE) / (self._sizes - 1)
        rates = np.where(self._is_choice, of_choices, of_steps) * self._is_open(centre, width)
        totals = np.add.reduceat(rates, self._firsts)[self.genes]
        rates /= np.maximum(totals / MOST_CHOICE_RATE, 1)
        before = rates.cumsum() - rates
        return self.genes + before - before[self._firsts][self.genes] + rates

    def learn(
        self, tried: NDArray[np.intp], is_current: NDArray[np.bool_], leads: Floats
    ) -> Floats:
        """Gives what the jumps explain of each lead. `tried` is as `Steps.genomes` gives it.

        `is_current` is by gene, and false if the centre has jumped since these duels were drawn.
        """
        side, duel, number = tried[:, is_current[self.genes[tried[2]]]]
        signs, worths = 1 - 2 * side, self._odds() @ WORTHS
        sums = np.bincount(duel, signs * worths[number], len(leads))
        explained = np.tanh(sums / 2) * 2  # a result is bounded
        shown = signs * (leads - explained)[duel] + worths[number]
        self._moments = self._moments + np.bincount(number, shown, len(worths))
        self._counts = self._counts + np.bincount(number, minlength=len(worths))
        return explained

    def followed(self, centre: Floats, width: float, on_plateaus: bool) -> Floats:
        """The centre after the best jump of each gene that is clearly a gain."""
        odds, targets, moved = self._odds(), self.targets(centre, width), centre.copy()
        worths = odds @ WORTHS
        sure = np.where(self._counts < FEWEST_TRIES_ON_PLATEAUS, 1, SURE_ON_PLATEAUS)
        sure = np.where(on_plateaus & ~self._is_choice, sure, SURE)
        is_gain = (odds @ (WORTHS > 0) > sure) & (worths > 0) & self._is_open(centre, width)
        for gene in np.unique(self.genes[is_gain]):
            own = np.flatnonzero(self.genes == gene)
            taken = own[np.where(is_gain[own], worths[own], 0).argmax()]
            self._rebase(own, taken, own[np.abs(targets[own] - centre[gene]).argmin()])
            moved[gene] = targets[taken]
        return moved

    def _rebase(self, own: NDArray[np.intp], taken: int, left: int) -> None:
        """One gene's evidence, as it stands beside the jump that was taken."""
        moments, counts = self._moments.copy(), self._counts.copy()
        if self._is_choice[taken]:
            counts[left], moments[left] = counts[taken], 0
            moments[own] -= counts[own] * moments[taken] / max(counts[taken], 1)
            counts[taken] = moments[taken] = 0
        else:
            counts[own] = moments[own] = 0
        self._moments, self._counts = moments, counts

    def _is_open(self, centre: Floats, width: float) -> NDArray[np.bool_]:
        least = np.where(self._is_choice, 1e-9, SHORTEST * width)
        return np.abs(self.targets(centre, width) - centre[self.genes]) > least

    def _odds(self) -> Floats:
        """By jump and worth, with a prior that is learnt from all jumps together."""
        fits = np.outer(self._moments, WORTHS) - np.outer(self._counts, WORTHS**2) / 2
        likelihoods, prior = softmax(fits, axis=1), PRIOR
        for _ in range(4):
            prior = PRIOR + prior * ((1 / (likelihoods @ prior)) @ likelihoods)
        return likelihoods * prior / (likelihoods @ prior)[:, None]
