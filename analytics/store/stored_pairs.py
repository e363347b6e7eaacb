"""A run's stored games as the arrays from which its statistics are made."""

import duckdb
import numpy as np
from numpy.typing import NDArray

from ..stats.outcomes import Outcomes


def stored_pairs(
    database: duckdb.DuckDBPyConnection, seats: int, games: str = "games"
) -> tuple[NDArray[np.int64], NDArray[np.int64], Outcomes]:
    """The ids, lineups of player ids, and outcomes of the pairs that have any of these games.

    `games` is a table with `game_id`, `seed` and `turns`. A pair's other games are ranked 0.
    """
    is_one_seat, seats = seats == 1, max(seats, 2)
    # Narrow types halve the memory that a million games take, and so the time.
    rows = database.sql(
        f"""SELECT (game_id // {seats})::INTEGER, (game_id % {seats})::TINYINT,
                   ((seat + game_id) % {seats})::TINYINT, seed, turns, player_id,
                   coalesce(rank, 0)::TINYINT, coalesce(score, 0), error IS NOT NULL
            FROM seats JOIN {games} USING (game_id)"""
    ).to_arrow_table()
    pair_id, game, place, seed, turns, player, *by_seat = (x.to_numpy() for x in rows.columns)
    is_chosen = np.bincount(pair_id) > 0
    pair, shape = (is_chosen.cumsum() - 1)[pair_id], (int(is_chosen.sum()), seats)
    lineups = np.zeros(shape, np.int64)
    outcomes = Outcomes.void(*shape)
    lineups[pair, place] = player
    outcomes.seeds[pair, game], outcomes.turns[pair, game] = seed, turns
    for column, values in zip(outcomes, by_seat, strict=False):
        column[pair, game, place] = values
    if is_one_seat:  # as a worker hands them in
        for column in outcomes.ranks, outcomes.scores:
            column[pair, 1 - game, place] = column[pair, game, place]
    return np.flatnonzero(is_chosen), lineups, outcomes
