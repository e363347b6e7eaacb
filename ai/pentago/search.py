"""`default`: principal variation search, deepened until its budget or its clock runs out.

Each position tries the move in the table first, or else the last best move at its ply, and then
the cells in order of what they gain. It stops at `breadth` cells unless all of those lose, so a
win or a loss that the search reports is proven.
"""

import numpy as np

from ...engine.bits import lowest
from ...engine.clock import now
from ...engine.jit import Record, lean, routine
from ...engine.pentago.rules import CELLS, SWAPS
from .choice import Choice
from .horizon import last_move
from .node import UNIT, WEIGHT_FIELDS, place, set_up, weigh, weigh_windows
from .table import clear, key_of, settles, slot_of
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


@routine
def negamax(mind: Record, ply: int, arrangement: int, window: tuple[int, int]) -> int:
    """The score of the mover at `mind.path[ply]`, or a bound on it if that is outside `window`."""
    search, table = mind.search, mind.table
    node, child, depth = mind.path[ply], mind.path[ply + 1], search.depth - ply
    alpha, beta = window
    if ply and must_stop(search):
        return UNDECIDED
    search.branches += 1
    key = key_of(node, arrangement)
    entry = table.entries[slot_of(node, key, table.slots)]
    if entry.key == key and entry.empty == node.empty:
        if settles(entry, depth, alpha, beta):
            return entry.score
        node.best_move = entry.move

    best, untried = UNDECIDED, node.empty
    if depth == 1:
        best, untried = last_move(search, node, arrangement, alpha, beta), 0
    hint, first_swap = node.best_move // SWAPS, node.best_move % SWAPS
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
                score = -negamax(mind, ply + 1, after, (-limit, -alpha))
                if limit <= score < beta:
                    score = -negamax(mind, ply + 1, after, (-beta, -alpha))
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
def prepare(mind: Record, genes: Record) -> None:
    search = mind.search
    search.swap_threat = int(UNIT * genes.swap_threat)
    search.root_breadth, search.breadth = genes.root_breadth, genes.breadth
    search.leaves = search.branches = search.stopped = 0
    if genes.seconds:
        search.node_limit, search.deadline = 0, now() + genes.seconds * (1 - CLOCK_MARGIN)
    else:
        search.node_limit, search.deadline = genes.nodes, 0.0
    clear(mind.table, int(genes.seconds * NODES_PER_SECOND) if genes.seconds else genes.nodes)
    for ply in range(len(mind.path)):
        mind.path[ply].best_move = 0


@lean
def choose_default(mind: Record, state: Record, genes: Record) -> Choice:
    """Depth 1 is always finished. An unfinished depth counts for the moves that it got through."""
    search, root, score = mind.search, mind.path[0], UNDECIDED
    prepare(mind, genes)
    for depth in range(1, CELLS - state.turn + 1):
        search.depth = depth
        weigh_windows(search, genes, depth)
        set_up(search, root, mind.path[1], state)
        found = negamax(mind, 0, 0, (-INFINITY, INFINITY))
        if found != UNDECIDED:
            score = found
        if abs(score) >= WIN or must_stop(search):
            break
    return Choice(root.best_move, score / UNIT, search.leaves)
