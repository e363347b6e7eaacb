"""Whole batches of Pentago-Swap in one compiled call."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...engine.clock import now
from ...engine.jit import Record, lean, shared
from ...engine.pentago.rules import STATE, UNFINISHED, play, points, random_move, start
from ...engine.records import layout, records
from ...engine.rng import Rng, start_stream
from ..game import Batch, Results
from .choice import Choice
from .classic import choose_classic
from .genes import CLASSIC, DEFAULT
from .mind import new_mind
from .search import choose_default

STREAMS = 3  # the rules', then each seat's
# By the rules' result: its index in `ENDINGS`.
ENDING_OF = (0, 0, 1, 2)
GAME = layout(
    "seed",
    ("players", np.int64, (2,)),
    ("state", STATE),
    ("scores", np.float64, (2,)),
    ("seconds", np.float64),
)


@shared
def choose(mind: Record, state: Record, player: Record, rng: Rng) -> Choice:
    """A player's move in an unfinished game."""
    if player.strategy == DEFAULT:
        return choose_default(mind, state, player)
    if player.strategy == CLASSIC:
        return choose_classic(mind.classic, state, player)
    return Choice(random_move(state, rng), 0.0, 0)


@lean
def play_games(
    mind: Record, rngs: Any, players: NDArray[Any], opening_moves: int, games: NDArray[Any]
) -> None:
    for index in range(len(games)):
        game, began = games[index], now()
        state = game.state
        for stream in range(STREAMS):
            start_stream(rngs[stream], game.seed, stream)
        start(state, rngs[0], opening_moves)
        while state.result == UNFINISHED:
            seat = state.turn % 2
            play(state, choose(mind, state, players[game.players[seat]], rngs[1 + seat]).move)
        for seat in range(2):
            game.scores[seat] = points(state.result, seat)
        game.seconds = now() - began


def play_batch(batch: Batch, players: NDArray[Any], opening_moves: int, results: Results) -> None:
    games, rngs = np.zeros(len(batch), GAME), np.zeros((STREAMS, 1), np.uint64)
    games["seed"], games["players"] = batch.seeds, batch.seats
    play_games(new_mind(), rngs, records(players), opening_moves, records(games))
    states = games["state"]
    results.scores[:], results.turns[:] = games["scores"], states["turn"]
    results.endings[:], results.seconds[:] = np.take(ENDING_OF, states["result"]), games["seconds"]
    # A short opening leaves few starts. Two games that end on one board are the same game.
    boards = states["stones"].astype(np.uint64)
    results.fingerprints = boards[:, 0] * np.uint64(0x9E3779B97F4A7C15) + boards[:, 1]
