"""Synthetic games whose truth is known, for comparing optimisers.

Unless a shape says otherwise there are 28 genes, of which a quarter do nothing. In log space the
bounds are ±2, the start is 0, the best values are drawn from N(0, 0.5), and strength falls with
the squared distance, by weights from 10^U(-2, 0) that put the start 200 Elo below the best.
"""

from dataclasses import dataclass

import numpy as np

from tiltyard.ai.genes import Gene
from tiltyard.analytics.stats.outcomes import Outcomes
from tiltyard.evolution.run.fixtures import rotations

LOGITS_PER_ELO = np.log(10) / 400
ON_OFFER = 200


@dataclass(frozen=True)
class Shape:
    genes: int = 28
    bound: float = 2.0
    skew: float = 0.0
    coupled: bool = False
    # "middle", "start", or "edge": a third of the genes are best close to a bound or beyond it.
    optimum: str = "middle"
    # "parabola"; "cone"; "bell", which flattens far out; or "cliffs" beside plateaus.
    profile: str = "parabola"
    integers: bool = False
    choices: int = 0
    # Players whose form differs by less than this, in logits, draw.
    draw_margin: float = 0.0
    players: int = 2
    # Without luck the stronger player always wins.
    luck: bool = True
    # Luck belongs to the seat, so a swap cancels it, and pairs between near equals are drawn.
    shared_luck: bool = False
    # Two of the idle genes give a style, as in rock, paper, scissors: worth up to this many Elo.
    cycle: float = 0.0


SHAPES = {
    "plain": Shape(),
    "skewed": Shape(skew=0.8),
    "coupled": Shape(coupled=True),
    "near a bound": Shape(optimum="edge"),
    "integers": Shape(integers=True, skew=0.4),
    "choices": Shape(choices=8),
    "plateaus and cliffs": Shape(profile="cliffs"),
    "cones": Shape(profile="cone", skew=0.4),
    "bells": Shape(profile="bell", skew=0.4),
    "many draws": Shape(draw_margin=np.log(9)),  # 80% between equals
    "four players": Shape(players=4),
    "start is best": Shape(optimum="start", skew=0.4),
    "100 genes": Shape(genes=100),
    "2 genes": Shape(genes=2, skew=0.8),
    "bounds far too wide": Shape(bound=20.0, skew=0.4),
    "shared luck": Shape(shared_luck=True, skew=0.4),
    "not transitive": Shape(profile="cliffs", cycle=150),
    "no luck": Shape(luck=False, skew=0.4),
}


class SyntheticGame:
    def __init__(self, shape, seed):
        rng = np.random.default_rng([seed, 1, 1])
        self.shape, self.seats, count = shape, shape.players, shape.genes
        self.dead = np.arange(count) >= count - count // 4
        self.weights = 10 ** rng.uniform(-2, 0, count) * ~self.dead
        self.skews = rng.uniform(-shape.skew, shape.skew, count)
        self.peak = np.clip(rng.normal(0, 0.5, count), -2, 2)
        self.axes = np.linalg.qr(rng.normal(size=(count, count)))[0] if shape.coupled else None
        if shape.optimum == "edge":
            self.peak[::3] = (np.sign(self.peak) * rng.uniform(1.7, 2.3, count))[::3]
        # Every other gene may be an int, with from 2 to 41 values across the same span.
        self.steps = np.zeros(count, int)
        if shape.integers:
            self.steps[::2] = rng.choice([1, 2, 4, 8, 16, 40], len(self.steps[::2]))
        # The first genes may be choices of five or switches, whose merits have no order.
        self.merits = [rng.uniform(0, 1, 2 if i % 2 else 5) for i in range(shape.choices)]
        self.merits = [30 * (merits - merits.max()) for merits in self.merits]
        self.weights[: shape.choices] = 0
        self.genes = {f"g{i}": self._gene(i) for i in range(count)}
        self.start = np.array([g.encode(g.default, name) for name, g in self.genes.items()])
        self.floor = self._losses(self._best_places())
        on_offer = (self._losses(self._places(self.start)) - self.floor) @ self.weights
        self.weights *= ON_OFFER / on_offer
        if shape.optimum == "start":
            self.peak[:] = 0

    def elo(self, genomes):
        """Strength, with 0 for the best genome within bounds. Against a field, styles cancel."""
        elo = (self.floor - self._losses(self._places(genomes))) @ self.weights
        for gene, merits in enumerate(self.merits):
            elo = elo + merits[genomes[..., gene].astype(int)]
        return elo

    def outcomes(self, genomes, lineups, rng, seed_from=None):
        """They tell only the ranks. Pairs on one seed still have luck of their own."""
        strengths = (self.elo(genomes) * LOGITS_PER_ELO)[lineups][:, None]
        form = strengths.repeat(self.shape.players, axis=1)
        if self.shape.cycle:
            (x, other_x), (y, other_y) = np.tanh(self._places(genomes) - self.peak)[lineups, -2:].T
            lead = self.shape.cycle * LOGITS_PER_ELO * (x * other_y - y * other_x) / 2
            form[..., 0] += lead[:, None]
        if self.shape.shared_luck:
            form += rng.gumbel(size=(len(form), self.seats))[:, rotations(self.seats)]
        elif self.shape.luck:
            form += rng.gumbel(size=form.shape)
        beaten_by = form[..., None, :] > form[..., None] + self.shape.draw_margin
        ranks = (1 + beaten_by.sum(axis=-1)).astype(np.int8)
        return Outcomes.void(len(lineups), self.seats)._replace(ranks=ranks)

    def _gene(self, i):
        if i < len(self.merits):
            return Gene.model_validate(list("abcde"[: len(self.merits[i])]))
        if steps := int(self.steps[i]):
            return Gene(default=steps // 2, min=0, max=steps, type="int")
        bound = np.exp(self.shape.bound)
        return Gene(default=1.0, min=1 / bound, max=bound, scale="log")

    def _places(self, genomes):
        places = np.log(np.maximum(genomes, 1e-300))
        if self.shape.integers:
            ints = (genomes - self.steps // 2) * self._int_stride()
            places = np.where(self.steps > 0, ints, places)
        return places

    def _int_stride(self):
        return 4 / np.maximum(self.steps, 4)

    def _best_places(self):
        best = np.clip(self.peak, -self.shape.bound, self.shape.bound)
        for gene in np.flatnonzero(self.steps):
            values = np.arange(self.steps[gene] + 1) - self.steps[gene] // 2
            tried = np.tile(best, (len(values), 1))
            tried[:, gene] = values * self._int_stride()[gene]
            best = tried[self._losses(tried)[:, gene].argmin()]
        return best

    def _losses(self, places):
        away = places - self.peak
        if self.axes is not None:
            away = away @ self.axes
        match self.shape.profile:
            case "cone":
                losses = np.abs(away)
            case "bell":
                losses = 1 - np.exp(-2 * away**2)
            case "cliffs":
                # Flat near the best; a slope up to a plateau on one side, a cliff on the other.
                away = away * np.where(np.arange(self.shape.genes) % 2, 1, -1)
                losses = np.clip(away - 0.15, 0, 0.8) + (away < -0.3)
            case _:
                losses = away**2
        return losses * (1 + self.skews * np.sign(away)) if self.shape.skew else losses
