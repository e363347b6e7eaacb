"""`default`: principal variation search, deepened until its budget or its clock runs out.

Each position tries the move in the table first, or else the last best move at its ply, and then
the cells in order of what they gain. It stops at `breadth` cells unless all of those lose, so a
win or a loss that the search reports is proven.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...engine.bits import lowest
from ...engine.clock import now
from ...engine.jit import Record, compiled, lean
from ...engine.pentago.rules import CELLS, SWAPS
from .choice import Choice
from .horizon import last_move
from .node import NODE, UNIT, WEIGHT_FIELDS, place, set_up, weigh, weigh_windows
from .table import Table, key_of, new_table, settles, slot_of
from .threats import THREAT_FIELDS, UNDECIDED, WIN, survey, verdict
from .windows import AFTER_SWAP

INFINITY = -UNDECIDED
# A search leaves this share of its clock for the answer to arrive.
CLOCK_MARGIN = 0.05
NODES_PER_CLOCK_READING = 2048
NODES_PER_SECOND = 20_000_000  # roughly: it only sizes the table under a clock

SEARCH = np.dtype(
    [
        *WEIGHT_FIELDS,
        *THREAT_FIELDS,
        *((name, np.int64) for name in ("swap_threat", "root_breadth", "breadth", "depth")),
        # Nodes are leaves and branches. At `node_limit` the search ends, or reads its clock.
        *((name, np.int64) for name in ("leaves", "branches", "node_limit", "stopped")),
        ("deadline", np.float64),
    ]
)


@lean
def must_stop(search: Record) -> bool:
    if search.leaves + search.branches >= search.node_limit:
        if search.deadline and now() < search.deadline:
            search.node_limit += NODES_PER_CLOCK_READING
        else:
            search.stopped = True
    return search.stopped != 0


@lean
def most_gainful(search: Record, node: Record, cells: int) -> int:
    best, highest = 0, UNDECIDED
    while cells:
        cell = lowest(cells)
        cells &= cells - 1
        gained = weigh(search, node, cell)
        if gained > highest:
            best, highest = cell, gained
    return best


@lean
def negamax(
    search: Record,
    path: NDArray[Any],
    table: Table,
    ply: int,
    arrangement: int,
    window: tuple[int, int],
) -> int:
    """The score of the mover at `path[ply]`, or a bound on it if that is outside `window`."""
    node, child, depth = path[ply], path[ply + 1], search.depth - ply
    alpha, beta = window
    if ply and must_stop(search):
        return UNDECIDED
    search.branches += 1
    key = key_of(node, arrangement)
    entry = table[slot_of(node, key, len(table))]
    if entry.key == key and entry.empty == node.empty:
        if settles(entry, depth, alpha, beta):
            return entry.score
        node.best_move = entry.move

    best, untried = UNDECIDED, node.empty
    if depth == 1:
        best, untried = last_move(search, node, arrangement, alpha, beta), 0
    hint, first_swap = divmod(node.best_move, SWAPS)
    breadth = search.breadth if ply else search.root_breadth
    while untried and best < beta and (breadth > 0 or best <= -WIN):
        # The hint often ends the search of a node, so the other cells are weighed only after it.
        cell = most_gainful(search, node, untried & 1 << hint or untried)
        untried &= ~(1 << cell)
        breadth -= 1
        prospect = survey(search, node, cell)
        for turn in range(SWAPS):
            swap = first_swap + turn - (SWAPS if first_swap + turn >= SWAPS else 0)
            after = AFTER_SWAP[arrangement, swap]
            if not prospect.open >> after & 1:
                score = verdict(node, prospect, 1 << after)
                search.leaves += 1
            else:
                if node.child_cell != cell:
                    place(node, child, cell)
                # A later move need only be shown no better, which a null window does cheaply.
                limit = beta if best == UNDECIDED else alpha + 1
                score = -negamax(search, path, table, ply + 1, after, (-limit, -alpha))
                if limit <= score < beta:
                    score = -negamax(search, path, table, ply + 1, after, (-beta, -alpha))
            if search.stopped:
                if best > -WIN:
                    return best
                node.best_move = SWAPS * cell + swap  # it may lose, but all before it do
                return UNDECIDED
            best = max(best, score)
            if score > alpha:
                alpha, node.best_move = score, SWAPS * cell + swap
            if score >= beta:
                break

    entry.key, entry.empty, entry.depth = key, node.empty, depth
    entry.score, entry.move = best, node.best_move
    entry.at_least, entry.at_most = best > window[0], best < beta
    return best


@lean
def prepare(search: Record, genes: Record) -> None:
    search.swap_threat = int(UNIT * genes.swap_threat)
    search.root_breadth, search.breadth = genes.root_breadth, genes.breadth
    if genes.seconds:
        search.deadline = now() + genes.seconds * (1 - CLOCK_MARGIN)
    else:
        search.node_limit = genes.nodes


@lean
def deepen(
    searches: NDArray[Any], path: NDArray[Any], table: Table, state: Record, genes: Record
) -> Choice:
    """Depth 1 is always finished. An unfinished depth counts for the moves that it got through."""
    search, root, score = searches[0], path[0], UNDECIDED
    prepare(search, genes)
    # A bare 0 would be a type of its own to Numba, which would compile the search twice.
    zero = int(np.int64(0))
    for depth in range(1, CELLS - state.turn + 1):
        search.depth = depth
        weigh_windows(search, genes, depth)
        set_up(search, root, path[1], state)
        found = negamax(search, path, table, zero, zero, (zero - INFINITY, zero + INFINITY))
        if found != UNDECIDED:
            score = found
        if abs(score) >= WIN or must_stop(search):
            break
    return Choice(root.best_move, score / UNIT, search.leaves)


@compiled
def choose_default(state: Record, genes: Record) -> Choice:
    table = new_table(int(genes.seconds * NODES_PER_SECOND) if genes.seconds else genes.nodes)
    # A compiled record does not keep its array alive, but a call that is passed the array does.
    return deepen(np.zeros(1, SEARCH), np.zeros(CELLS + 1, NODE), table, state, genes)
