"""Whole batches of games in one compiled call."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...engine.clock import now
from ...engine.ghost.copying import overwrite
from ...engine.ghost.maps import FIELD, start_game
from ...engine.ghost.rules import UNFINISHED, ending, execute, hide_secrets, resolve, score
from ...engine.ghost.state import BOARD, ORDERS, SEATS, catch_up
from ...engine.jit import Record, lean
from ...engine.records import blank, layout
from ..game import Batch, Results
from .bot import think
from .mind import MIND, wake

TABLE = layout(
    "", ("board", BOARD), ("field", FIELD), ("minds", MIND, (SEATS,)), ("orders", ORDERS, (SEATS,))
)
GAME = layout(
    "seed turns ending",
    ("players", np.int64, (SEATS,)),
    ("scores", np.int64, (SEATS,)),
    ("seconds", np.float64),
)


@lean
def play_games(table: Record, players: NDArray[Any], games: NDArray[Any]) -> None:
    board = table.board
    for game in games:
        started = now()
        start_game(board, table.field, game.seed)
        for seat in range(SEATS):
            wake(table.minds[seat], game.seed, seat)
            overwrite(table.minds[seat].sight, board)
        game.ending = UNFINISHED
        while game.ending == UNFINISHED:
            for seat in range(SEATS):
                mind = table.minds[seat]
                catch_up(mind.sight, board)
                hide_secrets(mind.sight, seat)
                think(mind, players[game.players[seat]], table.orders[seat])
            for seat in range(SEATS):
                execute(board, seat, table.orders[seat])
            resolve(board)
            game.ending = ending(board)
        for seat in range(SEATS):
            game.scores[seat] = score(board, seat)
        game.turns = board.turn
        game.seconds = now() - started


def play_batch(batch: Batch, players: NDArray[Any], results: Results) -> None:
    games = np.zeros(len(batch), GAME)
    games["seed"], games["players"] = batch.seeds, batch.seats
    play_games(blank(TABLE), players.view((np.record, players.dtype)), games)
    results.scores[:], results.turns[:] = games["scores"], games["turns"]
    results.endings[:], results.seconds[:] = games["ending"], games["seconds"]
