"""CMA-ES, through the `cmaes` package. A genome's fitness is its score within its generation."""

import copy

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from ..run.state import State
from .interface import Budget
from .pairing import deal
from .probes import Probes
from .space import Floats, Space

# Above this a full covariance matrix is too slow to update, and to learn.
MOST_GENES_WITH_COVARIANCE = 100
# The answer averages the means, weighting generation g by about g to this power.
RECENCY = 3


class CmaesSettings(BaseModel):
    """An experiment's `[cmaes]`."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    population: int = Field(default=40, ge=4, le=1000)
    # The first spread, as a share of each gene's range.
    sigma: float = Field(default=0.1, gt=0, le=1)
    # The budget is shared among this many, or fewer if it is small or much of it is in flight.
    generations: int = Field(default=40, ge=1)


class Cmaes:
    """Generations overlap: the next is drawn as soon as the last has handed out its duels."""

    def __init__(self, space: Space, budget: Budget, settings: CmaesSettings) -> None:
        from cmaes import CMA, SepCMA  # it loads scipy.stats, which other runs need not wait for

        self._space, self._population = space, settings.population
        strategy = CMA if len(space) <= MOST_GENES_WITH_COVARIANCE else SepCMA
        self._cma = strategy(space.start.copy(), settings.sigma, population_size=self._population)
        self._generation_duels = max(
            budget.pairs // settings.generations,
            budget.round_pairs * budget.lag // 2,
            settings.population // 2,
        )
        self._open: list[State] = []
        self._average = space.start

    def ask(self, duels: int, rng: np.random.Generator) -> Probes:
        genomes, pairings, parts = [], [], []
        while duels:
            if not self._open or not self._open[-1]["unasked"]:
                self._open.append(self._draw_generation(rng))
            generation = self._open[-1]
            count = min(duels, generation["unasked"])
            members = deal(self._population, count, 2, rng)
            playing, rows = np.unique(members, return_inverse=True)
            pairings.append(rows.reshape(-1, 2) + sum(map(len, genomes)))
            genomes.append(generation["genomes"][playing])
            parts.append({"generation": generation["number"], "members": members})
            generation["unasked"] -= count
            duels -= count
        pairs = np.concatenate(pairings).astype(np.int32)
        return Probes(np.concatenate(genomes), pairs, {"parts": parts})

    def tell(self, probes: Probes, scores: Floats) -> None:
        leads = np.nan_to_num(scores - 0.5)
        for part in probes.memo["parts"]:
            generation = self._open[part["generation"] - self._cma.generation]
            first, second = part["members"].T
            lead, leads = np.split(leads, [len(first)])
            won, lost = (np.bincount(side, lead, self._population) for side in (first, second))
            generation["leads"] = generation["leads"] + won - lost
            generation["untold"] -= len(lead)
        while self._open and not self._open[0]["untold"]:
            self._select(self._open.pop(0))

    def best(self) -> Floats:
        return self._space.genomes(self._average)

    def state(self) -> State:
        # The package keeps half of the covariance matrix, whose halves differ in their last bits.
        learnt = self._cma.__getstate__() | {"_C": self._cma._C}
        return copy.deepcopy({"cma": learnt, "open": self._open, "average": self._average})

    def restore(self, state: State) -> None:
        state = copy.deepcopy(state)
        self._cma.__setstate__(self._cma.__getstate__() | state["cma"])
        self._cma._C = state["cma"]["_C"]
        self._open, self._average = state["open"], state["average"]

    def _draw_generation(self, rng: np.random.Generator) -> State:
        self._cma.reseed_rng(int(rng.integers(2**32)))
        points = np.array([self._cma.ask() for _ in range(self._population)])
        return {
            "number": self._cma.generation + len(self._open),
            "mean": self._cma.mean.copy(),
            "sigma": float(self._cma._sigma),
            "points": points,
            "genomes": self._space.genomes(_reflect(points), rng),
            "leads": np.zeros(self._population),
            "unasked": self._generation_duels,
            "untold": self._generation_duels,
        }

    def _select(self, generation: State) -> None:
        # Later generations may have been drawn since. Seen from their mean, these points would
        # pass for long steps and blow up the spread, so each generation steps from its own.
        self._cma._mean, self._cma._sigma = generation["mean"].copy(), generation["sigma"]
        self._cma.tell(list(zip(generation["points"], -generation["leads"], strict=True)))
        # A spread beyond the whole range only wraps around, and would grow without end.
        self._cma._sigma = min(float(self._cma._sigma), 1.0)
        share = (RECENCY + 1) / (RECENCY + self._cma.generation)
        self._average = self._average + share * (_reflect(self._cma.mean) - self._average)


def _reflect(points: Floats) -> Floats:
    """Fold all of space into the unit cube, so that the search needs no bounds."""
    return 1 - np.abs(points % 2 - 1)
