"""The local search of `auto`: it fits a model to all its duels, and probes around the peak.

Ordered genes are modelled by a `Surface`, and each choice by its `Merits`. Their parts add up to
a lead in logits, which the logistic curve turns into an expected score.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from ...run.state import State, by_key
from ..interface import Budget
from ..space import Floats, Space
from . import widths
from .around import Around, values_at
from .fit import fit_surface
from .merits import Merits
from .noise import FIRST_NOISE, remeasured, variances_at
from .peak import Peak
from .surface import Surface

# Probes of an ordered int are at least this wide, so that they reach its neighbours.
NARROWEST_IN_INTS = 0.6
# Both sides of a duel are shifted alike by up to this many widths, which shows bends and products.
# It also makes duels lopsided, so it falls to the second figure by the middle of the run.
FIRST_SHIFT, LAST_SHIFT = 0.5, 0.3
# Probes overshoot the peak by up to this share of its distance from the evidence, which is quicker
# along ridges; by half as much when the duels learnt from are this many times those in flight.
OVERSHOOT, OVERSHOOT_DELAY = 0.7, 4
# Probes are centred at least this many widths inside the bounds, or they would show little.
MARGIN = 0.7
# Far from the peak a biased slope does no harm: probes narrow as the share played, to this power.
EARLY = 0.15
# Duel number t counts as t to this power, since early duels were between other bots.
RECENCY = 0.3
# The model is refitted about this often in a run, but within these numbers of duels.
REFITS = 100
FEWEST_PER_REFIT, MOST_PER_REFIT = 16, 256
# A larger round is learnt from in parts. The model is refitted between them as it grows so much.
DUELS_PER_PART, REFIT_GROWTH = 2048, 1.1
LEAST_NOISE = 1e-6
# When noise rises by more than this factor, earlier duels were trusted too much.
NOISE_JITTER = 1.25
SURFACE_KEYS = ("centre", "width", "gram", "moment", "product_gram", "product_moment")

# Genomes or points by side and duel, and scores.
Part = tuple[Floats, Floats]


class Climb:
    """The stage of `auto` that climbs the nearest hill."""

    def __init__(self, space: Space, budget: Budget) -> None:
        self._space, self._budget = space, budget
        counts = space.high - space.low + 1
        unordered = space.unordered
        start = space.start_genome[space.columns] - space.low
        self._merits = {
            int(gene): Merits(int(counts[gene]), int(start[gene]))
            for gene in np.flatnonzero(unordered)
        }
        self._ordered = np.flatnonzero(~unordered)
        self._start = self._latest = self._centre = space.start[self._ordered]
        self._width = np.maximum(widths.FIRST, self._narrowest(self._start))
        self._surface = Surface.blank(self._centre, self._width)
        self._fit = fit_surface(self._surface)
        self._noise, self._learnt, self._told = FIRST_NOISE, 0, 0
        # The genomes of duels that wait for the next refit.
        self._waiting: Part = np.empty((2, 0, len(space.start_genome))), np.empty(0)

    def ask(self, duels: int, rng: np.random.Generator) -> Around:
        shift = np.interp(2 * self._learnt, [0, self._budget.pairs], [FIRST_SHIFT, LAST_SHIFT])
        edges = [merits.edges() for merits in self._merits.values()]
        return Around.of(duels, rng, self._centre, self._width, float(shift), edges)

    def tell(self, probes: Around, scores: Floats) -> None:
        self._told += len(scores)
        due = min(max(self._budget.pairs // REFITS, FEWEST_PER_REFIT), MOST_PER_REFIT)
        waiting = len(self._waiting[1]) + np.count_nonzero(~np.isnan(scores))
        if waiting < (due if self._told < self._budget.pairs else 1):
            self._waiting = _joined([self._waiting, *self._genomes(probes, scores)])
            return
        parts, fitted = [], self._learnt
        for part in self._points(probes, scores):
            if not len(part[1]):
                continue
            if sum(len(scores) for _, scores in parts) >= DUELS_PER_PART:
                self._learn(*_joined(parts))
                parts = []
                if self._learnt > REFIT_GROWTH * fitted:
                    self._refit()
                    fitted = self._learnt
            parts.append(part)
        self._learn(*_joined(parts))
        self._refit()
        self._aim()
        self._waiting = self._waiting[0][:, :0].copy(), np.empty(0)

    def best(self) -> Floats:
        if not self._learnt:
            return self._space.start_genome.copy()
        values = values_at(self._space, self._peak().cautious())
        for gene, merits in self._merits.items():
            values[gene] = self._space.low[gene] + merits.best()
        return self._space.fill(values)

    def state(self) -> State:
        return {
            "surface": by_key(SURFACE_KEYS, self._surface),
            "merits": [[merits.gram, merits.moment] for merits in self._merits.values()],
            "aim": [self._centre, self._width, self._latest],
            "progress": [self._noise, self._learnt, self._told],
            "waiting": list(self._waiting),
        }

    def restore(self, state: State) -> None:
        self._surface = Surface(*(state["surface"][key] for key in SURFACE_KEYS))
        self._fit = fit_surface(self._surface)
        for merits, saved in zip(self._merits.values(), state["merits"], strict=True):
            merits.gram, merits.moment = saved
        self._centre, self._width, self._latest = state["aim"]
        self._noise, self._learnt, self._told = state["progress"]
        self._waiting = state["waiting"][0], state["waiting"][1]

    def _genomes(self, probes: Around, scores: Floats) -> Iterator[Part]:
        for duels, block in probes.drawn(self._space):
            yield _played(block.genomes[block.duels.T], scores[duels.start : duels.stop])

    def _points(self, probes: Around, scores: Floats) -> Iterator[Part]:
        """Those that have waited, and these. Where nothing is rounded, no genome need be made."""
        space = self._space
        yield space.points(self._waiting[0]), self._waiting[1]
        if space.smooth:
            for duels, rng in probes.blocks(space):
                points = probes.points(duels, rng)
                yield _played(points.clip(0, 1, out=points), scores[duels.start : duels.stop])
        else:
            yield from ((space.points(g), played) for g, played in self._genomes(probes, scores))

    def _learn(self, points: Floats, scores: Floats) -> None:
        """One step of logistic regression, linearised at what the model foresaw for these duels."""
        choices = [
            (merits, self._space.steps(gene, points[..., gene]))
            for gene, merits in self._merits.items()
        ]
        features = self._surface.features(points[..., self._ordered] if choices else points)
        leads = features.leads(self._fit.forecast)
        expected = expit(sum((merits.leads(values) for merits, values in choices), leads))
        variances = variances_at(expected)
        kept = self._weigh(scores - expected, variances)
        weights, surprises = variances / self._noise, (scores - expected) / self._noise

        for merits, values in choices:
            merits.learn(values, weights, surprises, kept)
        surface = self._surface.faded(kept)
        self._surface = surface.plus(features, self._fit.forecast, weights, surprises)
        self._latest = surface.centre + surface.width * features.middles.mean(axis=1)

    def _refit(self) -> None:
        self._surface = self._surface.around(self._centre, self._width)
        self._fit = fit_surface(self._surface)

    def _weigh(self, surprises: Floats, variances: Floats) -> float:
        """Count new duels and measure their noise. Returns the share of older evidence to keep."""
        duels, earlier = len(surprises), self._noise
        noise = remeasured(earlier, duels, float(surprises @ surprises), variances.sum())
        self._noise = max(noise, LEAST_NOISE)
        self._learnt += duels
        return (1 - duels / self._learnt) ** RECENCY * min(1, NOISE_JITTER * earlier / self._noise)

    def _aim(self) -> None:
        delay = OVERSHOOT_DELAY * self._budget.round_pairs * self._budget.lag
        peak = self._peak().likely(OVERSHOOT * self._learnt / (self._learnt + delay))
        duels = self._learnt**EARLY * max(self._budget.pairs, self._learnt) ** (1 - EARLY)
        error = math.sqrt(4 * self._noise / duels)
        width = widths.next_widths(self._surface, self._fit, peak, error)
        self._width = np.maximum(width, self._narrowest(peak))
        margin = np.minimum(MARGIN * self._width, 0.5)
        self._centre = np.clip(peak, margin, 1 - margin)

    def _peak(self) -> Peak:
        return Peak(self._surface, self._fit, self._start, self._latest)

    def _narrowest(self, centre: Floats) -> Floats:
        """The least width of each int. On a log scale it depends on the place."""
        point = np.zeros(len(self._space))
        point[self._ordered] = centre
        return NARROWEST_IN_INTS * self._space.int_widths(point)[self._ordered]


def _played(sides: Floats, scores: Floats) -> Part:
    void = np.isnan(scores)
    return (sides[:, ~void], scores[~void]) if void.any() else (sides, scores)


def _joined(parts: list[Part]) -> Part:
    sides, scores = zip(*parts, strict=True)
    return (np.hstack(sides), np.hstack(scores)) if len(parts) > 1 else parts[0]
