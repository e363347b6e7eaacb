"""The genes that training may change, as a unit cube."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ...ai.constraints import Constraints
from ...ai.genes import Gene

Floats = NDArray[Any]  # always float64, which type checkers lose track of in arithmetic
# An int with at most this many values is treated like a choice.
FEW_VALUES = 3


class Space:
    """Maps genomes to points with one axis from 0 to 1 per tuned gene, and back.

    An axis is even in the gene's own scale. A choice is an int over its indices, in their order.
    """

    def __init__(
        self, genes: Mapping[str, Gene], start: Sequence[float], constraints: Sequence[str] = ()
    ) -> None:
        self._constraints = Constraints(genes, constraints)
        self.start_genome = np.array(start, np.float64)
        tuned = {name: g for name, g in genes.items() if g.tune and g.min < g.max}
        self.names = list(tuned)
        self.genes = list(tuned.values())
        self.columns = np.flatnonzero([name in tuned for name in genes])
        self.whole = np.array([g.type != "float" for g in self.genes], np.bool_)
        self.choices = np.array([g.type == "choice" for g in self.genes], np.bool_)
        self.low = np.array([g.min for g in self.genes], np.float64)
        self.high = np.array([g.max for g in self.genes], np.float64)
        self.unordered = self.choices | (self.whole & (self.high - self.low < FEW_VALUES))
        # Whether every point within the cube is played as it is.
        self.smooth = not (constraints or self.whole.any())
        self._log = np.array([g.scale == "log" for g in self.genes], np.bool_)
        self._origin = self._straighten(self.low)
        self._length = self._straighten(self.high) - self._origin
        self.start = self.points(self.start_genome)

    def __len__(self) -> int:
        return len(self.genes)

    def starting_at(self, genome: Floats) -> Self:
        moved = copy.copy(self)
        moved.start_genome, moved.start = genome, self.points(genome)
        return moved

    def points(self, genomes: Floats) -> Floats:
        return (self._straighten(genomes[..., self.columns]) - self._origin) / self._length

    def values(self, points: Floats) -> Floats:
        """The tuned genes' values, within bounds but not yet rounded."""
        values = self._origin + np.clip(points, 0, 1) * self._length
        values[..., self._log] = np.exp(values[..., self._log]) * np.sign(self.low[self._log])
        return np.clip(values, self.low, self.high)

    def steps(self, gene: int, places: Floats) -> NDArray[np.intp]:
        """How far above its least value an int is, from its places on its axis."""
        values = self._origin[gene] + places * self._length[gene]
        values = np.exp(values) * np.sign(self.low[gene]) if self._log[gene] else values
        return np.rint(values - self.low[gene]).astype(np.intp)

    def int_places(self, genes: NDArray[np.intp], steps: NDArray[np.intp]) -> Floats:
        """The reverse of `steps`, for any genes."""
        values = np.minimum(self.low[genes] + steps, self.high[genes])
        np.log(np.abs(values), out=values, where=self._log[genes])
        return (values - self._origin[genes]) / self._length[genes]

    def int_widths(self, point: Floats) -> Floats:
        """How far apart each int's values are near this point, or 0 for a float."""
        around = (self.values(point) + np.array([[-0.5], [0.5]])).clip(self.low, self.high)
        apart = np.ptp((self._straighten(around) - self._origin) / self._length, axis=0)
        return self.whole * apart / np.maximum(np.ptp(around, axis=0), 0.5)

    def genomes(self, points: Floats, rng: np.random.Generator | None = None) -> Floats:
        """Whole genomes. Ints round to the nearest or, given `rng`, up or down by chance."""
        return self.fill(self.values(points), rng)

    def fill(self, values: Floats, rng: np.random.Generator | None = None) -> Floats:
        """Whole genomes from the tuned genes' values, rounded like `genomes` and put in order."""
        # Processors differ in the last bit of exp and log. Twenty-four bits hide nearly all that.
        fraction, exponent = np.frexp(values)
        floats = np.ldexp(np.round(fraction * 2**24) / 2**24, exponent)
        ints = values[..., self.whole]
        floats[..., self.whole] = np.floor(ints + (0.5 if rng is None else rng.random(ints.shape)))
        genomes = np.tile(self.start_genome, (*values.shape[:-1], 1))
        genomes[..., self.columns] = np.clip(floats, self.low, self.high)
        return self._constraints.repaired(genomes, self.start_genome)

    def _straighten(self, values: Floats) -> Floats:
        straight = values.copy()
        straight[..., self._log] = np.log(np.abs(values[..., self._log]))
        return straight
