"""`default` ends its turn by guarding a weak spot, or by marching idle armies to the front."""

from ...engine.jit import Record, lean
from ...engine.risk.board import ADJACENT, neighbours_of
from ...engine.risk.state import PASS, Action
from .search import View, standing


@lean
def fortify(view: View, mine: int, menu: Record) -> Action:
    state, genes, _ = view
    best, highest = PASS, 0.0
    for row in range(menu.rows - 1):  # the last is the pass
        source, target, spare = menu.first[row], menu.second[row], menu.high[row]
        here, there = float(state.armies[source]), float(state.armies[target])
        before = standing(view, mine, source, here) + standing(view, mine, target, there)
        nearer = distance_to_enemy(mine, source) - distance_to_enemy(mine, target)
        for moved in (spare, (spare + 1) // 2):
            after = standing(view, mine, source, here - moved)
            after += standing(view, mine, target, there + moved)
            gain = after - before + genes.march * nearer * moved
            if gain > highest:
                best, highest = (source, target, moved), gain
    return best


@lean
def distance_to_enemy(mine: int, start: int) -> int:
    reached, distance = ADJACENT[start], 1
    while reached & ~mine == 0:
        reached |= neighbours_of(reached)
        distance += 1
    return distance
