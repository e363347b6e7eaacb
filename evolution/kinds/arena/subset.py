"""The sums of those games of an arena that meet a condition."""

from typing import NamedTuple

import numpy as np

from ....analytics.gains import Gains
from ....analytics.objective import Objective
from ....analytics.stats.crosstable import Crosstable
from ....analytics.store.conditions import games_where
from ....analytics.store.interface import Store
from ....analytics.store.reader import read_commit
from ....analytics.store.sql import open_views
from ....analytics.store.stored_pairs import stored_pairs
from .records import oldest_over_newest


class Subset(NamedTuple):
    """`gains` has the rows of the table's pairings."""

    table: Crosstable
    gains: Gains
    games: int
    all_games: int


def crosstable_where(store: Store, condition: str) -> Subset:
    """Under ranks, a pair may count with only some of its games."""
    commit = read_commit(store)
    run, table = commit.manifest.run, Crosstable(commit.manifest.run.pair_games)
    table.grow(commit.manifest.rows("players"))
    with open_views([commit]) as database:
        database.register("chosen", games_where(database, condition))
        _, lineups, outcomes = stored_pairs(database, run.config["players"], "chosen")
    games, objective = int(np.count_nonzero(outcomes.ranks[..., 0])), Objective.of(run.config)
    if objective.by_score:
        is_whole = outcomes.ranks.all(axis=(1, 2))
        lineups, outcomes = lineups[is_whole], outcomes.pick(is_whole)
    table.add(lineups, outcomes.ranks, outcomes.faults, outcomes.seeds.max(axis=1))
    gains = Gains(len(table.pairings), objective)
    if objective.by_score:
        rows = table.rows(lineups.min(axis=1), lineups.max(axis=1))
        gains.add(rows, oldest_over_newest(lineups, outcomes, objective))
    return Subset(table, gains, games, commit.manifest.rows("games"))
