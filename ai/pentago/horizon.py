"""The last move of each line that `default` searches, where nearly all its leaves are."""

from ...engine.bits import lowest, popcount
from ...engine.jit import Record, lean
from ...engine.pentago.rules import SWAPS
from .node import MOVER, WAITER, has_four, weigh
from .threats import UNDECIDED, survey, verdict
from .windows import AFTER_SWAP, ONE_SWAP_AWAY


@lean
def best_leaf(search: Record, node: Record, cell: int, arrangements: int) -> int:
    """The mover's best score in any of these arrangements, after a stone that is surveyed."""
    prospect, score = node.prospects[cell], node.score + node.gains[cell]
    score += search.swap_threat if prospect.pressing & arrangements else 0
    score = score if prospect.open & arrangements else UNDECIDED
    return max(score, verdict(node, prospect, arrangements))


@lean
def first_swap_for(search: Record, node: Record, cell: int, arrangement: int, score: int) -> int:
    swap = 0
    while best_leaf(search, node, cell, 1 << AFTER_SWAP[arrangement, swap]) != score:
        swap += 1
    return swap


@lean
def last_move(search: Record, node: Record, arrangement: int, alpha: int, beta: int) -> int:
    """The mover's best score, one move ahead, over every empty cell."""
    cells, cell, best = node.empty, node.best_move // SWAPS, UNDECIDED
    may_end, is_pressed = has_four(node, MOVER) or popcount(cells) == 1, has_four(node, WAITER)
    while cells and best < beta:
        if not cells >> cell & 1:
            cell = lowest(cells)
        cells &= ~(1 << cell)
        score, swap = node.score + weigh(search, node, cell), 0
        # Swaps differ only by the fours that they line up, and the waiter's only lower a score.
        if may_end or node.four_makers >> cell & 1 or (is_pressed and score > alpha):
            survey(search, node, cell)
            search.leaves += SWAPS
            score = best_leaf(search, node, cell, ONE_SWAP_AWAY[arrangement])
            if score > alpha:
                swap = first_swap_for(search, node, cell, arrangement, score)
        else:
            search.leaves += 1
        best = max(best, score)
        if score > alpha:
            alpha, node.best_move = score, SWAPS * cell + swap
    return best
