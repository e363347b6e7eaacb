"""The legal actions, in the rules' order.

Fortify alone can offer thousands, so a row of the menu stands for a run of them: the actions
`(first, second, third)` with every `third` from `low` to `high`.
"""

import math
from typing import Any

import numpy as np

from ..jit import Record, lean, shared
from .board import DEGREE, NEIGHBOURS, TERRITORIES
from .cards import FULL_HAND, is_set
from .dice import ATTACK_DICE
from .state import (
    ATTACK,
    FORTIFY,
    MAX_HAND,
    NONE,
    OCCUPY,
    PLACE,
    PRE_ASSIGN,
    PRE_PLACE,
    TURN_IN_CARDS,
    Action,
)

MAX_ROWS = max(int(DEGREE.sum()), math.comb(MAX_HAND, 3)) + 1
COLUMNS = ("first", "second", "low", "high")
MENU = np.dtype([("rows", np.int64), *((name, np.int64, (MAX_ROWS,)) for name in COLUMNS)])
ONE_ARMY: Any = np.int64(1)


@shared
def list_actions(state: Record, menu: Record) -> None:
    menu.rows = 0
    if state.phase == PRE_ASSIGN:
        offer_territories(state, menu, NONE)
    elif state.phase in (PRE_PLACE, PLACE):
        offer_territories(state, menu, state.mover)
    elif state.phase == TURN_IN_CARDS:
        offer_sets(state, menu)
    elif state.phase == OCCUPY:
        spare = state.armies[state.source] - 1
        offer(menu, state.source, state.target, min(ATTACK_DICE, spare), spare)
    elif state.phase in (ATTACK, FORTIFY):
        offer_borders(state, menu)


@lean
def action_in(menu: Record, row: int) -> Action:
    """The first action of a row."""
    return menu.first[row], menu.second[row], menu.low[row]


@lean
def is_offered(menu: Record, action: Action) -> bool:
    first, second, third = action
    for row in range(menu.rows):
        in_row = menu.first[row] == first and menu.second[row] == second
        if in_row and menu.low[row] <= third <= menu.high[row]:
            return True
    return False


@lean
def offer(menu: Record, first: int, second: int, low: int, high: int) -> None:
    row = menu.rows
    menu.first[row] = first
    menu.second[row] = second
    menu.low[row] = low
    menu.high[row] = high
    menu.rows = row + 1


@lean
def offer_territories(state: Record, menu: Record, owner: int) -> None:
    for territory in range(TERRITORIES):
        if state.owners[territory] == owner:
            offer(menu, territory, NONE, NONE, NONE)


@lean
def offer_sets(state: Record, menu: Record) -> None:
    hand, cards, pictures = state.hands[state.mover], state.hand_sizes[state.mover], state.pictures
    for i in range(cards):
        for j in range(i + 1, cards):
            for k in range(j + 1, cards):
                if is_set(pictures[hand[i]], pictures[hand[j]], pictures[hand[k]]):
                    offer(menu, hand[i], hand[j], hand[k], hand[k])
    if cards < FULL_HAND:
        offer(menu, NONE, NONE, NONE, NONE)


@lean
def offer_borders(state: Record, menu: Record) -> None:
    """Attacks on enemy neighbours or moves to friendly ones, then the pass."""
    for source in range(TERRITORIES):
        spare = state.armies[source] - 1
        if state.owners[source] != state.mover or spare < 1:
            continue
        for border in range(DEGREE[source]):
            target = NEIGHBOURS[source, border]
            friendly = state.owners[target] == state.mover
            if state.phase == ATTACK and not friendly:
                offer(menu, source, target, NONE, NONE)
            elif state.phase == FORTIFY and friendly:
                offer(menu, source, target, ONE_ARMY, spare)
    offer(menu, NONE, NONE, NONE, NONE)
