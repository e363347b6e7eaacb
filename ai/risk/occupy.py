"""`default` divides a victorious stack for what both parts can do next."""

import math

from ...engine.jit import Record, lean
from ...engine.risk.state import Action
from .memory import best_chain
from .search import View


@lean
def occupy(view: View, mine: int, menu: Record) -> Action:
    state, genes, _ = view
    source, target, fewest, most = state.source, state.target, menu.low[0], menu.high[0]
    steps = min(most - fewest, genes.occupy_steps)
    if steps == 0:
        return source, target, most
    best, highest = most, -math.inf
    for step in range(steps + 1):
        moved = most - (most - fewest) * step // steps
        ahead, _ = best_chain(view, mine, target, moved)
        behind, _ = best_chain(view, mine, source, state.armies[source] - moved)
        value = ahead + behind + genes.momentum * moved
        if value > highest:
            best, highest = moved, value
    return source, target, best
