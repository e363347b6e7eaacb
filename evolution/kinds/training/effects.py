"""Which genes mattered, from the duels of any optimiser.

Scores are regressed on the difference between the two sides in a curve per gene: a cubic for a
number, and one level per value for a choice. A float may also have a step at its start, which is
often the value that switches something off.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, chdtri

from ....ai.genes import spell
from ...optimizers.space import Floats, Space
from ...run.state import State
from .result import Direction, GeneEffect

ELO_PER_SCORE = 1600 / np.log(10)
# The chance that any gene's interval misses its effect. Probes that chase noise about double it.
FALSE_ALARMS = 0.025
# The level of their joint test. Probes that chase noise feign a slight peak in every gene, as a
# random walk seems to revert to its mean, and so the true chance is some ten times as high.
JOINT_LEVEL = 0.001
DEGREE = 3
# Genes are fitted together, so that none gets another's credit. Past this many, in small groups.
MOST_GENES_TOGETHER = 128
GROUP = 8
# Later values of a longer choice share the last level.
MOST_LEVELS = 32
# The explored range is the mean ± this many standard deviations, as of an even spread.
HALF_RANGE = np.sqrt(3)
PLACES = 17
CHUNK = 1024
# A step is fitted once this many duels had one side at the start, within this share of the range.
FEWEST_AT_START, AT_START = 30, 1e-6
# Directions with less than this share of the evidence count as unexplored.
RESOLUTION = 1e-10
# A gene this close to an end of its range counts as at its bound.
BOUND_MARGIN = 0.02


class _Curve(NamedTuple):
    coefficients: Floats
    covariance: Floats


class Effects:
    """The sums from which each gene's effect is fitted."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._levels = [min(len(g.choices), MOST_LEVELS) for g in space.genes]
        self._sizes = [
            levels - 1 if levels else int(min(DEGREE, g.max - g.min if g.type == "int" else DEGREE))
            for g, levels in zip(space.genes, self._levels, strict=True)
        ]
        genes = len(space)
        together = max(genes, 1) if genes <= MOST_GENES_TOGETHER else GROUP
        self._groups = [range(at, min(at + together, genes)) for at in range(0, genes, together)]
        # The steps' terms follow those of all curves.
        self._steps = np.flatnonzero(~space.whole & (genes <= MOST_GENES_TOGETHER)).tolist()
        sizes = [sum(self._sizes[g] for g in group) + len(self._steps) for group in self._groups]
        self._sums: State = {
            "duels": 0,
            "grams": [np.zeros((size, size)) for size in sizes],
            # The same, weighted by each duel's squared lead: noise need not be even.
            "noises": [np.zeros((size, size)) for size in sizes],
            "moments": [np.zeros(size) for size in sizes],
            "places": np.zeros((2, genes)),
            "lowest": np.full(genes, 1.0),
            "highest": np.full(genes, -1.0),
        }

    @property
    def duels(self) -> int:
        return self._sums["duels"]

    def add(self, first_genomes: Floats, second_genomes: Floats, scores: Floats) -> None:
        """One row per duel, with the first genome's score. NaN is a void duel."""
        played = np.flatnonzero(~np.isnan(scores))
        for at in range(0, len(played), CHUNK):
            rows = played[at : at + CHUNK]
            points = self._space.points(np.stack([first_genomes[rows], second_genomes[rows]]))
            self._add(np.ascontiguousarray((points - self._space.start).T), scores[rows] - 0.5)

    def state(self) -> State:
        return dict(self._sums)

    def restore(self, state: State) -> None:
        self._sums = dict(state)

    def estimate(self, champion: Floats | None = None) -> list[GeneEffect]:
        """One effect per tuned gene, in their order, with intervals that hold for all at once.

        Each spans the way from the start to the champion, however few probes were played there.
        """
        space = self._space
        moves = 0 * space.start if champion is None else space.points(champion) - space.start
        curves, explained = self._fit()
        elo_per_score = _elo_per_score(explained)
        return [self._effect(at, curves[at], elo_per_score, move) for at, move in enumerate(moves)]

    def elo_per_score(self) -> float:
        return _elo_per_score(self._fit()[1])

    def any_effect(self) -> bool:
        """Whether the genes made a difference, alone or all together."""
        tests = [
            _chi_square(*sums)
            for sums in zip(self._sums["moments"], self._sums["noises"], strict=True)
        ]
        statistic, freedom = sum(t[0] for t in tests), sum(t[1] for t in tests)
        jointly = freedom > 0 and chdtrc(freedom, statistic) < JOINT_LEVEL
        return bool(jointly) or any(effect.matters for effect in self.estimate())

    def warnings(
        self,
        effects: list[GeneEffect],
        genome: Floats,
        gained: bool,
        hard_bounds: Mapping[str, tuple[float, float]],
    ) -> list[str]:
        """`effects` are from `estimate`. Nothing is said of a bound that the user cannot widen."""
        space, found = self._space, []
        for effect, gene, at in zip(effects, space.genes, space.points(genome), strict=True):
            end, bound = ("upper", gene.max) if at > 0.5 else ("lower", gene.min)
            pushes = effect.direction == ("higher" if at > 0.5 else "lower")
            can_widen = bound not in hard_bounds.get(effect.gene, ())
            if pushes and can_widen and not BOUND_MARGIN < at < 1 - BOUND_MARGIN:
                found.append(
                    f"{effect.gene} ended at its {end} bound, {bound:g}. The best may lie beyond."
                )
        if not (gained or self.any_effect()):
            found.append(
                "no gene had a measurable effect. Check that the bot reads its genes, "
                "or give it wider bounds or more games."
            )
        return found

    def _add(self, offsets: Floats, leads: Floats) -> None:
        """`offsets` is the distance from the start by gene, duel and side."""
        sums = self._sums
        flat = offsets.reshape(len(offsets), 2 * len(leads))
        added: State = {"grams": [], "noises": [], "moments": []}
        for group in self._groups:
            curves = [self._basis(gene, offsets[gene]) for gene in group]
            bases = np.concatenate([*curves, np.abs(offsets[self._steps]) < AT_START])
            gaps = bases[..., 0] - bases[..., 1]
            weighted = gaps * leads
            added["grams"].append(gaps @ gaps.T)
            added["noises"].append(weighted @ weighted.T)
            added["moments"].append(gaps @ leads)
        self._sums = {
            name: [old + new for old, new in zip(sums[name], parts, strict=True)]
            for name, parts in added.items()
        } | {
            "duels": sums["duels"] + len(leads),
            "places": sums["places"] + [flat.sum(axis=1), np.einsum("in,in->i", flat, flat)],
            "lowest": np.minimum(sums["lowest"], flat.min(axis=1)),
            "highest": np.maximum(sums["highest"], flat.max(axis=1)),
        }

    def _basis(self, gene: int, offsets: Floats) -> Floats:
        if levels := self._levels[gene]:
            values = np.rint((offsets + self._space.start[gene]) * self._space.high[gene])
            return np.equal.outer(np.arange(1, levels), np.minimum(values, levels - 1)) * 1.0
        squares = offsets * offsets
        return np.array([offsets, squares, squares * offsets][: self._sizes[gene]])

    def _fit(self) -> tuple[list[_Curve], float]:
        """Each gene's curve in units of score, and the variance of scores that they explain."""
        curves, explained = [], 0.0
        sums = (self._sums[name] for name in ("grams", "noises", "moments"))
        for group, gram, noise, moment in zip(self._groups, *sums, strict=True):
            scale = 1 / np.sqrt(gram.diagonal() + 1e-300)
            steps = slice(len(gram) - len(self._steps), None)
            scale[steps] *= gram.diagonal()[steps] >= FEWEST_AT_START
            inverse = np.linalg.pinv(gram * scale * scale[:, None], RESOLUTION, hermitian=True)
            inverse = inverse * scale * scale[:, None]
            coefficients, covariance = inverse @ moment, inverse @ noise @ inverse
            explained += coefficients @ moment - np.sum(inverse * noise)
            ends = np.cumsum([self._sizes[gene] for gene in group])
            for gene, *own in zip(group, [0, *ends[:-1]], ends, strict=True):
                step = [ends[-1] + self._steps.index(gene)] if gene in self._steps else []
                part = [*range(*own), *step]
                curves.append(_Curve(coefficients[part], covariance[np.ix_(part, part)]))
        return curves, max(explained, 0.0) / max(self._sums["duels"], 1)

    def _effect(self, gene: int, curve: _Curve, elo_per_score: float, move: float) -> GeneEffect:
        name = self._space.names[gene]
        if not (freedom := _chi_square(*curve)[1]):
            return GeneEffect(gene=name, elo=0, elo_low=0, elo_high=0, matters=False)
        offsets = self._explored(gene, move)
        step = [np.abs(offsets) < AT_START] if gene in self._steps else []
        basis = np.vstack([self._basis(gene, offsets), *step]).T
        contrasts = (basis[:, None] - basis) * elo_per_score  # of one place over another
        gaps = contrasts @ curve.coefficients
        errors = np.sqrt(np.abs(np.sum(contrasts @ curve.covariance * contrasts, axis=2)))
        # Scheffé's margins hold for all gaps at once, and so for the largest.
        margins = np.sqrt(chdtri(freedom, FALSE_ALARMS / len(self._space))) * errors
        least, high = gaps - margins, float((gaps + margins).max())
        matters = bool(least.max() > 0)
        # The largest gap is in part luck, so a proven one gives way to a surer one.
        best, worst = divmod(int((gaps - errors if matters else gaps).argmax()), len(gaps))
        elo, low = float(gaps[best, worst]), float(least.max() if matters else least[best, worst])
        ends = [offsets.argmin(), offsets.argmax()]
        is_peak = bool((least[:, ends] > 0).all(axis=1).any())
        value = self._value(gene, offsets[best])
        if self._space.genes[gene].choices:
            direction: Direction = {"true": "on", "false": "off"}.get(value, "choice")  # pyright: ignore[reportAssignmentType]
        else:
            direction = (
                "between" if is_peak else "higher" if offsets[best] > offsets[worst] else "lower"
            )
        if direction in ("lower", "off"):
            elo, low, high = -elo, -high, -low
        found = {"direction": direction, "best": value} if matters else {}
        return GeneEffect(gene=name, elo=elo, elo_low=low, elo_high=high, matters=matters, **found)  # pyright: ignore[reportArgumentType]

    def _value(self, gene: int, offset: float) -> str:
        point = self._space.start.copy()
        point[gene] += offset
        number, own = self._space.values(point)[gene], self._space.genes[gene]
        return f"{number:.3g}" if own.type == "float" else spell(own.decode(round(number)))

    def _explored(self, gene: int, move: float) -> Floats:
        """Offsets from the start that span what was tried, leaving out rare extremes."""
        if levels := self._levels[gene]:
            return np.arange(levels) / self._space.high[gene] - self._space.start[gene]
        mean, square = self._sums["places"][:, gene] / (2 * self._sums["duels"])
        half = HALF_RANGE * np.sqrt(max(square - mean**2, 0))
        low = max(min(mean - half, 0, move), self._sums["lowest"][gene])
        high = min(max(mean + half, 0, move), self._sums["highest"][gene])
        return np.append(np.linspace(low, high, PLACES), np.clip(0, low, high))


def _elo_per_score(explained: float) -> float:
    """The logistic curve flattens, so lopsided duels respond less to a gene. This undoes that."""
    return ELO_PER_SCORE / max(1 - 4 * explained, 0.25)


def _chi_square(estimate: Floats, covariance: Floats) -> tuple[float, int]:
    """The squared distance from 0 in standard errors, and its degrees of freedom."""
    scale = 1 / np.sqrt(np.abs(covariance.diagonal()) + 1e-300)
    values, vectors = np.linalg.eigh(covariance * scale * scale[:, None])
    seen = values > RESOLUTION
    distance = np.sum(((estimate * scale) @ vectors[:, seen]) ** 2 / values[seen])
    return float(distance), int(seen.sum())
