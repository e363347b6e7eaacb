"""The recipe of an ascent's probes: small steps around a centre, and now and then a jump."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..pairing import first_half_against_second
from ..probes import Probes, Recipe
from ..space import Floats, Space
from .levels import Indices


@dataclass(frozen=True)
class Steps(Recipe):
    """Draws duels between genomes a step to either side of a centre, in all genes at once."""

    kind = "ascent"
    centre: Floats  # by gene
    widths: Floats
    # While the width is calibrated: that width. The first side then takes a double step, and the
    # second none. Otherwise 0.
    calibrating: float
    origins: Floats  # by gene: where it began or last jumped to
    jump_genes: Indices  # by jump
    jump_targets: Floats
    jump_edges: Floats  # its gene, plus the chance of this jump or an earlier one of that gene

    def draw(self, space: Space, duels: range, rng: np.random.Generator) -> Probes:
        return Probes(self.genomes(space, duels, rng)[0], first_half_against_second(len(duels)))

    def genomes(
        self, space: Space, duels: range, rng: np.random.Generator
    ) -> tuple[Floats, NDArray[np.intp]]:
        """The first sides and then the second, and as columns each jump's side, duel and number."""
        shape = (len(duels), len(space))
        steps = (2 * rng.integers(2, size=shape, dtype=np.int8) - 1) * self.widths
        reach = np.array([2, 0] if self.calibrating else [1, -1])
        points = self.centre + reach[:, None, None] * steps
        numbers = np.searchsorted(self.jump_edges, np.arange(len(space)) + rng.random(shape))
        duel, gene = np.nonzero(np.append(self.jump_genes, -1)[numbers] == np.arange(len(space)))
        side, number = rng.integers(2, size=len(duel)), numbers[duel, gene]
        points[side, duel, gene] = self.jump_targets[number]
        genomes = space.genomes(points.reshape(-1, len(space)), rng)
        return genomes, np.stack([side, duel, number])
