"""Plays a whole batch in one compiled call."""

import numpy as np
from numpy.typing import NDArray

from ...engine.clock import now
from ...engine.jit import Record, lean, shared
from ...engine.obelisk.loss import score
from ...engine.obelisk.rules import is_active, is_over, is_won, play_turn, set_up
from ...engine.obelisk.state import MAX_SEATS, NONE, STATE
from ...engine.records import blank, layout
from ...engine.rng import below, start_stream, uniform
from .genes import HEURISTIC, NETWORK, SEARCH, SEQUENCE
from .heuristic import heuristic_action
from .labels import SEEDS
from .model import Model
from .network import network_action
from .playout import POLICY, network_policy
from .race import RACE
from .search import search_action
from .sequence import random_action, sequence_action

# Room for the bots of one table to think in. Only `rngs` lasts from one decision to the next.
MIND = layout(
    "", ("rngs", np.uint64, (MAX_SEATS, 1)), ("state", STATE), ("race", RACE), ("policy", POLICY)
)
WIN, TURN_LIMIT = range(2)


def new_mind(model: Model) -> Record:
    mind = blank(MIND)
    mind["policy"] = network_policy(model)
    return mind


@shared
def decide(state: Record, seat: int, player: Record, mind: Record) -> int:
    """The action of an active seat."""
    rng = mind.rngs[seat]
    if player.strategy == HEURISTIC:
        return heuristic_action(state, seat, player, rng)
    if player.strategy == SEQUENCE:
        return sequence_action(state, seat, player, rng)
    if player.strategy == NETWORK:
        return network_action(state, seat, mind.policy.network, player.temperature, uniform(rng))
    if player.strategy == SEARCH:
        return search_action(state, seat, player, mind, below(rng, SEEDS))
    return random_action(state, seat, rng)


@lean
def play_batch(
    fixtures: tuple[NDArray[np.int64], NDArray[np.int32]],
    players: NDArray[np.void],
    options: Record,
    mind: Record,
    results: tuple[NDArray, NDArray, NDArray, NDArray],
) -> None:
    (seeds, seats), (scores, turns, endings, seconds) = fixtures, results
    state = mind.state
    for game in range(len(seeds)):
        started = now()
        set_up(state, seats.shape[1], options)
        for seat in range(state.seats):
            start_stream(mind.rngs[seat], seeds[game], 1 + seat)
        while not is_over(state):
            for seat in range(state.seats):
                player = players[seats[game, seat]]
                active = is_active(state, seat)
                state.actions[seat] = decide(state, seat, player, mind) if active else NONE
            play_turn(state)
        for seat in range(state.seats):
            scores[game, seat] = score(state, seat)
        turns[game] = state.turn
        endings[game] = WIN if is_won(state) else TURN_LIMIT
        seconds[game] = now() - started
