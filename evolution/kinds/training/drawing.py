"""From a recipe to pairs and to players' rows. Workers do this, and the driver need not."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ....ai.errors import InputError
from ...optimizers.probes import Recipe, block_size, random_sample, restored
from ...optimizers.space import Space
from ...run.fixtures import SampledPairs
from ...run.roster import Players, padded, player_rows
from .seating import Seating


@dataclass(frozen=True)
class Drawing:
    """Each duel has two ids set aside. A block's genomes take the first of its duels' ids."""

    recipes: tuple[type[Recipe], ...]
    space: Space
    seating: Seating
    named: Players
    bot: str
    kind: str  # of player
    sample: list[float] = field(default_factory=random_sample)  # as the driver draws it

    def check(self) -> None:
        if self.sample != random_sample():
            raise InputError(
                f"a node's numpy {np.__version__} draws other numbers than the driver's. "
                "Install one version on all machines."
            )

    def drawn(self, recipe: Recipe, first_id: int, turn: int) -> SampledPairs:
        pairs = self.seating.pairs_per_duel
        block, per_seed = pairs * block_size(self.space), pairs * recipe.duels_per_seed
        return SampledPairs(pairs * len(recipe), block, per_seed, [recipe.state(), first_id, turn])

    def pairs(
        self, drawn: SampledPairs, start: int, stop: int
    ) -> tuple[NDArray[np.int32], Players]:
        (recipe, first_id, turn), each = drawn.recipe, self.seating.pairs_per_duel
        recipe, lineups, ids, genomes = restored(recipe, self.recipes), [], [], []
        rows = len(self.named.player_ids)
        for duels, rng in recipe.blocks(self.space, start // each, -(-stop // each)):
            probes = recipe.draw(self.space, duels, rng)
            lineups.append(self.seating.lineups(rows + probes.duels, 1, turn + duels.start))
            ids.append(first_id + 2 * duels.start + np.arange(len(probes.genomes)))
            genomes.append(padded(probes.genomes, self.named.genomes.shape[1]))
            rows += len(probes.genomes)
        players = Players(
            np.concatenate([self.named.player_ids, *ids]),
            np.pad(self.named.bot_of, (0, rows - len(self.named.bot_of))),
            np.concatenate([self.named.genomes, *genomes]),
        )
        return np.concatenate(lineups)[start % drawn.block :][: stop - start], players

    def rows(self, drawn: SampledPairs, block: int, round: int) -> pa.Table:
        (recipe, first_id, _), start = drawn.recipe, block * block_size(self.space)
        recipe = restored(recipe, self.recipes)
        [(duels, rng)] = recipe.blocks(self.space, start, start + 1)
        genomes = recipe.draw(self.space, duels, rng).genomes
        ids = first_id + 2 * start + np.arange(len(genomes))
        return player_rows(ids, genomes, "probe", self.kind, self.bot, round)

    def row_bytes(self, pairs: int) -> int:
        return 2 * pairs // self.seating.pairs_per_duel * (8 * len(self.space.start_genome) + 60)
