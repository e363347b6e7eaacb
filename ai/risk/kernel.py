"""Whole batches of Risk in compiled code."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...engine.clock import now
from ...engine.jit import Record, lean, shared
from ...engine.records import blank, records
from ...engine.risk.menu import MENU, list_actions
from ...engine.risk.rules import act, is_over, luck_of, score, start
from ...engine.risk.state import (
    ATTACK,
    GAME_OVER,
    MAX_SEATS,
    OCCUPY,
    PLACE,
    PRE_ASSIGN,
    PRE_PLACE,
    STATE,
    TURN_IN_CARDS,
    Action,
)
from ...engine.rng import start_stream
from ..game import Batch, Results
from .attack import attack
from .claim import claim
from .classic import classic_action
from .fortify import fortify
from .genes import ACTION_LIMIT, CLASSIC, CONQUEST, SEARCH
from .memory import take_in
from .mind import MIND, wake
from .occupy import occupy
from .place import place
from .stock import stock_action
from .trade import trade

RULES_STREAM: Any = np.int64(0)


def play_batch(batch: Batch, players: NDArray[Any], max_actions: int, results: Results) -> None:
    minds = records(np.zeros(MAX_SEATS, MIND))
    play_games(
        (blank(STATE), blank(MENU), np.zeros(1, np.uint64), minds),
        records(players),
        (batch.seeds, batch.seats, max_actions),
        (results.scores, results.turns, results.endings, results.seconds),
    )


@lean
def play_games(table: Any, players: NDArray[Any], fixtures: Any, results: Any) -> None:
    state, menu, rng, minds = table
    seeds, seats, max_actions = fixtures
    scores, turns, endings, seconds = results
    for game in range(len(seeds)):
        began = now()
        start_stream(rng, seeds[game], RULES_STREAM)
        start(state, seats.shape[1], rng)
        for seat in range(state.seats):
            wake(minds[seat], players[seats[game, seat]], seeds[game], seat)
        while not is_over(state, max_actions):
            genes = players[seats[game, state.mover]]
            if reads_menu(state, genes):
                list_actions(state, menu)
            action = choose(state, menu, genes, minds[state.mover])
            act(state, action, luck_of(state, action, rng))
        for seat in range(state.seats):
            scores[game, seat] = score(state, seat)
        turns[game] = state.actions
        endings[game] = CONQUEST if state.phase == GAME_OVER else ACTION_LIMIT
        seconds[game] = now() - began


@shared
def choose(state: Record, menu: Record, genes: Record, mind: Record) -> Action:
    """A player's action, from a menu that is up to date."""
    if genes.strategy == CLASSIC:
        return classic_action(state, menu, genes)
    if genes.strategy != SEARCH:
        return stock_action(state, menu, genes.strategy, mind)
    view = state, genes, mind
    if state.phase == PRE_PLACE or state.phase == PLACE:
        return place(view)
    mine = take_in(view)
    if state.phase == PRE_ASSIGN:
        return claim(view, mine, menu)
    if state.phase == TURN_IN_CARDS:
        return trade(view, mine, menu)
    if state.phase == ATTACK:
        return attack(view, mine)
    if state.phase == OCCUPY:
        return occupy(view, mine, menu)
    return fortify(view, mine, menu)


@lean
def reads_menu(state: Record, genes: Record) -> bool:
    """`default` places armies and attacks, which is most of a game, from the map alone."""
    by_map = state.phase == PRE_PLACE or state.phase == PLACE or state.phase == ATTACK
    return genes.strategy != SEARCH or not by_map
