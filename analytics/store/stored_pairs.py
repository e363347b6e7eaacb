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
    rows = database.sql(
        f"""SELECT game_id, seed, turns, seat, player_id, coalesce(rank, 0), coalesce(score, 0),
                   error IS NOT NULL
            FROM seats JOIN {games} USING (game_id)"""
    ).to_arrow_table()
    game_id, seed, turns, seat, player, *by_seat = (column.to_numpy() for column in rows.columns)
    is_chosen = np.bincount(game_id // seats) > 0
    pair, game = (is_chosen.cumsum() - 1)[game_id // seats], game_id % seats
    shape, place = (int(is_chosen.sum()), seats), (seat + game) % seats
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
