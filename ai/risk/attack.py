"""`default` attacks with the stack that gains most by it, and stops when none gains."""

from ...engine.bits import lowest
from ...engine.jit import Record, lean
from ...engine.risk.board import TERRITORIES, front_of
from ...engine.risk.state import NONE, PASS, Action
from .memory import best_chain
from .search import View, standing


@lean
def attack(view: View, mine: int) -> Action:
    state, genes, _ = view
    best, highest = PASS, genes.attack_margin
    sources = front_of(mine) & with_spare_armies(state)
    while sources:
        source = lowest(sources)
        sources &= sources - 1
        value, target = best_chain(view, mine, source, state.armies[source])
        if target != NONE:
            gain = value - standing(view, mine, source, float(state.armies[source]))
            if gain > highest:
                best, highest = (source, target, NONE), gain
    return best


@lean
def with_spare_armies(state: Record) -> int:
    territories = 0
    for territory in range(TERRITORIES):
        territories |= int(state.armies[territory] > 1) << territory
    return territories
