"""The sums of those games of an arena that meet a condition."""

import numpy as np

from ....analytics.stats.crosstable import Crosstable
from ....analytics.store.conditions import games_where
from ....analytics.store.interface import Store
from ....analytics.store.reader import read_commit
from ....analytics.store.sql import open_views
from ....analytics.store.stored_pairs import stored_pairs


def crosstable_where(store: Store, condition: str, seats: int) -> tuple[Crosstable, int, int]:
    """With the number of those games, and of all. A pair may count with only some of its games."""
    commit, table = read_commit(store), Crosstable(seats)
    table.grow(commit.manifest.rows("players"))
    with open_views([commit]) as database:
        database.register("chosen", games_where(database, condition))
        _, lineups, outcomes = stored_pairs(database, seats, "chosen")
    table.add(lineups, outcomes.ranks, outcomes.faults, outcomes.seeds.max(axis=1))
    return table, int(np.count_nonzero(outcomes.ranks[..., 0])), commit.manifest.rows("games")
