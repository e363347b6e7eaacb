"""The wide search of `auto`: it tries levels across each gene's whole range, all genes at once.

A genome's strength is taken as the sum of a `Curve` for each gene. A level is drawn as often as it
may be the best, so the levels of all genes race side by side, and each duel teaches about all.
"""

import itertools

import numpy as np
from scipy.special import expit

from ...run.state import State
from ..probes import Recipe
from ..space import Floats, Space
from .curve import Curve, odds_of
from .draws import Challenges, Duels
from .levels import Indices, Levels, genomes_at, padded
from .noise import FIRST_NOISE, remeasured, variances_at

# The model is refitted about this often in a scan, but after no fewer duels than these.
REFITS, FEWEST_PER_REFIT = 100, 16
# A sum of curves never fits exactly, even where a game has no luck.
LEAST_NOISE = 0.02
# Probes that meet a field do so in groups of this many, on one seed and against one member.
GROUP = 8


class Scan:
    """In self-play. It forgets nothing, or it would chase its own tail around a cycle."""

    # In logits: at the start, a quarter of the way, and the end. While it is high, only large gains
    # move a gene.
    TEMPERATURES = (0.3, 0.03, 0.01)
    RECENCY = 0.0  # duel number t counts as t to this power

    def __init__(self, space: Space, duels: int) -> None:
        levels, self._space, self._duels = Levels(space), space, max(duels, 1)
        self._values = levels.values
        shapes = zip(levels.places, levels.starts, ~space.unordered, strict=True)
        self._curves = [Curve(*shape) for shape in shapes]
        self._noise, self._told, self._fitted = FIRST_NOISE, 0, 0
        self._refit()

    def ask(self, duels: int, rng: np.random.Generator) -> Recipe:
        return duels_of([self], duels, rng)

    def tell(self, probes: Duels | Challenges, scores: Floats) -> None:
        tell_scans([self], probes, scores)

    def pool(self, scans: list["Scan"]) -> None:
        """Take over the evidence of scans that had the same start."""
        for scan in scans:
            for ours, theirs in zip(self._curves, scan._curves, strict=True):
                ours.gram, ours.moment = ours.gram + theirs.gram, ours.moment + theirs.moment
            self._noise, self._told = scan._noise, self._told + scan._told
        self._refit()

    def best(self) -> Floats:
        levels = np.array(list(map(Curve.best, self._curves, self._means)))
        return genomes_at(self._space, self._values, levels)

    def state(self) -> State:
        return {
            "sums": [[curve.gram, curve.moment] for curve in self._curves],
            "fit": [self._means, self._edges],
            "progress": [self._noise, self._told, self._fitted],
        }

    def restore(self, state: State) -> None:
        for curve, sums in zip(self._curves, state["sums"], strict=True):
            curve.gram, curve.moment = sums
        self._means, self._edges = state["fit"]
        self._noise, self._told, self._fitted = state["progress"]

    def _compare(self, evidence: "_Evidence", levels: Indices, scores: Floats) -> None:
        """`levels` is by place in a group, gene and group."""
        played = ~np.isnan(scores)
        levels, scores = (levels, scores) if played.all() else (levels[..., played], scores[played])
        first, second = evidence.strengths(levels)
        expected = expit(first - second)
        surprises, variances = scores - expected, variances_at(expected)
        evidence.add(levels, variances, np.stack([surprises, -surprises]))
        evidence.noise += len(scores), surprises @ surprises, variances.sum()

    def _learn(self, evidence: "_Evidence") -> None:
        """One step of regression, linearised at what the model foresaw."""
        if evidence.noise[0]:
            self._noise = max(remeasured(self._noise, *evidence.noise), LEAST_NOISE)
        age = max(self._told, self._duels / 10)
        kept = (age / (age + evidence.duels)) ** self.RECENCY
        met, surprises = (evidence.met + evidence.met.mT) / self._noise, evidence.surprises
        for gene, (curve, means) in enumerate(zip(self._curves, self._means, strict=True)):
            own = slice(len(means))
            curve.learn(met[gene, own, own], surprises[gene, own] / self._noise, means, kept)
        self._told += evidence.duels
        due = max(self._duels // REFITS, FEWEST_PER_REFIT)
        if self._told >= min(self._fitted + due, self._duels):
            self._refit()

    def _refit(self) -> None:
        beliefs = [curve.belief() for curve in self._curves]
        logs = np.log(self.TEMPERATURES)
        temperature = np.exp(np.interp(self._told / self._duels, (0, 0.25, 1), logs))
        self._means, self._edges, self._fitted = [], [], self._told
        for curve, belief, odds in zip(self._curves, beliefs, odds_of(beliefs), strict=True):
            self._means.append(belief.mean(odds))
            self._edges.append(np.cumsum(curve.chances(belief, odds, temperature))[:-1])


class Response(Scan):
    """A scan for the genome that scores most against a fixed field: its best response.

    It starts from a strong genome, so it is cooler. Its target stands still, so it may forget.
    """

    TEMPERATURES = (0.05, 0.015, 0.005)
    RECENCY = 0.5
    # Of the score by the lead in logits, as it is against the field's members in the mean.
    SLOPE = 0.22

    def __init__(self, space: Space, duels: int, field: Floats) -> None:
        super().__init__(space, duels)
        self._field = field

    def ask(self, duels: int, rng: np.random.Generator) -> Recipe:
        size, edges = min(GROUP, duels), padded(self._edges, np.inf, 1)[None]
        return Challenges.of(duels - duels % size, rng, self._values, edges, self._field, size)

    def _compare(self, evidence: "_Evidence", levels: Indices, scores: Floats) -> None:
        size = len(levels)
        scores = scores.reshape(-1, size).T
        if not (played := ~np.isnan(scores).any(axis=0) & (size > 1)).all():
            levels, scores = levels[..., played], scores[:, played]
        surprises = scores - self.SLOPE * evidence.strengths(levels)
        surprises -= surprises.mean(axis=0)
        evidence.add(levels, np.full(scores.shape[1], self.SLOPE / size), surprises)
        variances = scores.size * self.SLOPE * (1 - 1 / size)
        evidence.noise += scores.size, (surprises**2).sum(), variances


class _Evidence:
    """The sums of one round's comparisons, by gene and level."""

    def __init__(self, means: list[Floats]) -> None:
        self._means, self.duels = padded(means, 0), 0
        genes, levels = self._means.shape
        self._offsets = levels * np.arange(genes)[:, None]
        self.met, self.surprises = np.zeros((genes, levels, levels)), np.zeros((genes, levels))
        self.noise = np.zeros(3)  # as `remeasured` takes it

    def strengths(self, levels: Indices) -> Floats:
        """By place in a group, and group."""
        return self._means.take(levels + self._offsets).sum(axis=1)

    def add(self, levels: Indices, weights: Floats, surprises: Floats) -> None:
        """Each two probes of a group are compared with its weight."""
        rows, genes = levels + self._offsets, len(self._means)
        each = np.repeat(surprises, genes, axis=0).ravel()
        np.add.at(self.surprises.reshape(-1), rows.ravel(), each)
        rows *= self._means.shape[1]
        weights = np.tile(weights, genes)
        for one, other in itertools.combinations(range(len(levels)), 2):
            np.add.at(self.met.reshape(-1), (rows[one] + levels[other]).ravel(), weights)


def duels_of(scans: list[Scan], duels: int, rng: np.random.Generator, earlier: int = 0) -> Duels:
    """For scans that have one start, and take turns."""
    edges = np.stack([padded(scan._edges, np.inf, 1) for scan in scans])
    return Duels.of(duels, rng, scans[0]._values, edges, earlier)


def tell_scans(scans: list[Scan], recipe: Duels | Challenges, scores: Floats) -> None:
    evidence = [_Evidence(scan._means) for scan in scans]
    for duels, rng in recipe.blocks(scans[0]._space):
        at = duels.start
        for turn, levels in enumerate(recipe.groups(duels, rng)):
            # After a survey was cut short, one scan learns from the duels of all that it pooled.
            scan, sums = scans[turn % len(scans)], evidence[turn % len(scans)]
            count = levels.shape[2] * recipe.duels_per_seed
            scan._compare(sums, levels, scores[at : at + count])
            sums.duels, at = sums.duels + count, at + count
    for scan, sums in zip(scans, evidence, strict=True):
        scan._learn(sums)
