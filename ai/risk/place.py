"""`default` places armies in lots, since one more army seldom changes what a stack can do."""

import math

from ...engine.bits import lowest
from ...engine.jit import lean
from ...engine.risk.board import front_of
from ...engine.risk.state import NONE, PRE_PLACE, Action
from .memory import best_chain, take_in
from .search import View


@lean
def place(view: View) -> Action:
    state, genes, mind = view
    if mind.due == 0 or state.owners[mind.depot] != state.mover:
        lot = genes.setup_lot if state.phase == PRE_PLACE else genes.lot
        mind.due = min(lot, state.free[state.mover])
        mind.depot = best_depot(view, take_in(view), mind.due)
    mind.due -= 1
    return mind.depot, NONE, NONE


@lean
def best_depot(view: View, mine: int, lot: int) -> int:
    """The territory on the front whose best chain gains most from `lot` more armies."""
    state, genes, _ = view
    best, highest = NONE, -math.inf
    front = front_of(mine)
    while front:
        territory = lowest(front)
        front &= front - 1
        before, _ = best_chain(view, mine, territory, state.armies[territory])
        after, _ = best_chain(view, mine, territory, state.armies[territory] + lot)
        gain = after - genes.spread * before
        if gain > highest:
            best, highest = territory, gain
    return best
