"""Simultaneous perturbation stochastic approximation, with fishtest's and OpenBench's schedule."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from ..run.state import Stored, keys
from .interface import Budget
from .pairing import first_half_against_second
from .probes import Probes, Recipe
from .space import Floats, Space

# OpenBench's usual rate, and the length of run that it suits with our default probe width.
USUAL_R_END = 0.002
USUAL_PAIRS = 5000
# The rate times the duels in flight stays under this, and lower with fewer than MANY_GENES.
SAFE_R_IN_FLIGHT = 0.8
MANY_GENES = 28
# A narrower probe would mostly round to the same int on both sides.
NARROWEST_INT_PROBE = 0.5


class SpsaSettings(BaseModel):
    """`c_end` and `r_end` are for the genes that have none of their own."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    # The last probe width, as a share of the gene's range.
    c_end: float = Field(default=0.1, gt=0, le=1)
    # The last learning rate. By default it follows from the budget.
    r_end: float | None = Field(default=None, gt=0)
    alpha: float = Field(default=0.602, ge=0, le=1)
    gamma: float = Field(default=0.101, ge=0, le=1)
    # OpenBench's A, as a share of the run.
    a_ratio: float = Field(default=0.1, ge=0)


@dataclass(frozen=True)
class Perturbations(Recipe):
    """Draws duels between θ + c·sign and θ − c·sign."""

    kind = "spsa"
    theta: Floats  # by gene
    c_end: Floats
    in_own_units: NDArray[np.bool_]
    asked: int  # the duels before these
    last: int  # the duels of the whole run
    gamma: float

    def draw(self, space: Space, duels: range, rng: np.random.Generator) -> Probes:
        signs = _signs(space, duels, rng)
        offsets = np.outer(_widening(self.asked, duels, self.last, self.gamma), self.c_end) * signs
        points = np.concatenate([self.theta + offsets, self.theta - offsets])
        values, centre = (_values(space, x, self.in_own_units) for x in (points, self.theta))
        # On a log scale, a probe that is wide enough on average is too narrow at the small end.
        narrow = space.whole & (np.abs(values - centre) < NARROWEST_INT_PROBE)
        least = centre + np.concatenate([signs, -signs]) * NARROWEST_INT_PROBE
        values = np.where(narrow, least.clip(space.low, space.high), values)
        return Probes(space.fill(values, rng), first_half_against_second(len(duels)))


class Spsa(Stored):
    """Each duel is one step: θ + c·sign plays θ − c·sign, and θ moves towards the winner.

    θ runs from 0 to 1: evenly in the gene's own units if it has a `c_end`, else in its scale.
    """

    KEYS = keys(theta="_theta", asked="_asked")

    def __init__(self, space: Space, budget: Budget, settings: SpsaSettings) -> None:
        self._space, self._budget, self._settings = space, budget, settings
        span, self._last = space.high - space.low, max(budget.pairs, 1)
        self._in_own_units = np.array([g.c_end is not None for g in space.genes], np.bool_)
        own_c_end = np.array([g.c_end or 0 for g in space.genes]) / span
        narrowest = space.whole * NARROWEST_INT_PROBE / span
        self._c_end = np.maximum(np.where(self._in_own_units, own_c_end, settings.c_end), narrowest)
        r_end = settings.r_end or _default_r_end(budget, len(space))
        self._r_end = np.array([g.r_end or r_end for g in space.genes])
        own_start = (space.start_genome[space.columns] - space.low) / span
        self._theta = np.where(self._in_own_units, own_start, space.start)
        self._asked = 0

    def ask(self, duels: int, rng: np.random.Generator) -> Perturbations:
        asked, self._asked = self._asked, self._asked + duels
        genes = self._theta, self._c_end, self._in_own_units
        return Perturbations.of(duels, rng, *genes, asked, self._last, self._settings.gamma)

    def tell(self, probes: Perturbations | Probes, scores: Floats) -> None:
        if isinstance(probes, Probes):  # a round that was in flight in a run of format 1 or 2
            asked, signs = probes.memo["asked"], probes.memo["signs"]
        else:
            blocks = (_signs(self._space, *block) for block in probes.blocks(self._space))
            asked, signs = probes.asked, np.concatenate(list(blocks))
        duels, delay = range(len(scores)), self._settings.a_ratio * self._last
        widening = _widening(asked, duels, self._last, self._settings.gamma)
        hastening = ((delay + self._last) / (delay + _steps(asked, duels))) ** self._settings.alpha
        wins_less_losses = np.nan_to_num(2 * scores - 1) * self._budget.games_per_pair
        pull = (hastening / widening * wins_less_losses) @ signs
        self._theta = np.clip(self._theta + self._r_end * self._c_end * pull, 0, 1)

    def best(self) -> Floats:
        return self._space.fill(_values(self._space, self._theta, self._in_own_units))


def _signs(space: Space, duels: range, rng: np.random.Generator) -> NDArray[np.int8]:
    """The first thing that a block draws."""
    return 2 * rng.integers(2, size=(len(duels), len(space)), dtype=np.int8) - 1


def _steps(asked: int, duels: range) -> Floats:
    """Their numbers in the run, from 1."""
    return asked + 1.0 + np.arange(duels.start, duels.stop)


def _widening(asked: int, duels: range, last: int, gamma: float) -> Floats:
    """c at each of these duels, as a multiple of its last value."""
    return (last / _steps(asked, duels)) ** gamma


def _values(space: Space, theta: Floats, in_own_units: NDArray[np.bool_]) -> Floats:
    values, low, high = space.values(theta), space.low[in_own_units], space.high[in_own_units]
    values[..., in_own_units] = low + np.clip(theta[..., in_own_units], 0, 1) * (high - low)
    return values


def _default_r_end(budget: Budget, genes: int) -> float:
    """Slower in a long run, to average more noise, and with many duels out, not to overshoot."""
    for_length = USUAL_R_END * math.sqrt(USUAL_PAIRS / max(budget.pairs, 1))
    # The fewer the genes, the more each one tends to matter, and the sooner it overshoots.
    for_lag = (
        min(genes / MANY_GENES, 1) ** 0.5 * SAFE_R_IN_FLIGHT / (budget.round_pairs * budget.lag)
    )
    return min(for_length, for_lag) * 2 / budget.games_per_pair
