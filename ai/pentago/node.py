"""A position as `default` sees it, and its evaluation, which is kept up stone by stone.

A window counts for a player until the other puts a stone in it. All 240 count, whether they are
lines now or only after a swap, so the evaluation is the same in every arrangement. The search meets
the same stones in six arrangements in a row, so a node keeps what it has worked out about them.
"""

import numpy as np

from ...engine.bits import lowest, popcount
from ...engine.jit import Record, lean
from ...engine.pentago.rules import BOARD, CELLS, LINE
from .windows import FAMILIES, LONG_DIAGONAL, MIDDLE, SHORT_DIAGONAL, THROUGH, WHOLE_FAMILY

MOVER, WAITER = 0, 1  # a node's two sides: the player to move, and the one who just did
UNIT = 256  # scores are whole numbers: this many to a gene's 1.0
NO_CELL = -1

# A side's windows lie in one row of words, from the fives down, and each kind has a word for each
# family. Loops run on to a multiple of 8, into words of 0, so that they become vector instructions.
FIVES, FOURS, THREES, TWOS, ONES, BLANKS = range(0, (LINE + 1) * FAMILIES, FAMILIES)
WEIGHED_WORDS, PLACED_WORDS, WORDS = 24, 32, 40
_THROUGH_WORD = np.ascontiguousarray(THROUGH[:, np.arange(PLACED_WORDS) % FAMILIES])

# What one stone leads to, as sets of arrangements. `threats.py` has their meanings.
PROSPECT = np.dtype(
    [(name, np.int32) for name in ("won", "forked", "drawn", "doomed", "lost", "open", "pressing")]
)
NODE = np.dtype(
    [
        ("windows", np.int64, (2, WORDS)),  # by side: those that the other side has not blocked
        ("mover_stones", np.int64),
        ("empty", np.int64),
        ("ply", np.int64),
        ("score", np.int64),  # for the mover
        ("best_move", np.int64),  # outlives the node, as a hint to the next at its ply
        ("child_cell", np.int64),  # the next node of the path has this stone more, or NO_CELL
        # Sets of cells: those whose gains are known, those of them that make a four, and those
        # whose prospects are known.
        ("weighed", np.int64),
        ("four_makers", np.int64),
        ("surveyed", np.int64),
        ("gains", np.int64, (CELLS,)),
        ("prospects", PROSPECT, (CELLS,)),
    ]
)

# By ply parity and word: what a window is worth to the mover at that ply, from the fours down, and
# what one more stone adds, from the threes down.
WEIGHT_FIELDS = [(name, np.int32, (2, WEIGHED_WORDS)) for name in ("worth", "growth")]


@lean
def family_factor(genes: Record, family: int) -> float:
    if family == LONG_DIAGONAL:
        return genes.long_diagonal
    if family == SHORT_DIAGONAL:
        return genes.short_diagonal
    return genes.middle if family == MIDDLE else 1.0


@lean
def weigh_windows(search: Record, genes: Record, depth: int) -> None:
    """Set the weights for a search to `depth`, which says whose move it is at the leaves."""
    by_kind = (genes.four, genes.three, genes.two, genes.one)
    for parity in range(2):
        factor = UNIT * (genes.defence if parity else 1.0)
        if parity == depth % 2:
            factor *= genes.initiative
        for family in range(FAMILIES):
            before = 0
            for kind in range(len(by_kind) - 1, -1, -1):
                worth = int(factor * family_factor(genes, family) * by_kind[kind])
                search.worth[parity, kind * FAMILIES + family] = worth
                search.growth[parity, kind * FAMILIES + family] = worth - before
                before = worth


@lean
def gain(search: Record, node: Record, cell: int) -> int:
    """What a stone on `cell` adds to the mover's windows, plus what it blocks of the waiter's."""
    parity, total = node.ply & 1, 0
    for word in range(WEIGHED_WORDS):
        through = _THROUGH_WORD[cell, word]
        grown = popcount(node.windows[MOVER, THREES + word] & through)
        blocked = popcount(node.windows[WAITER, FOURS + word] & through)
        total += grown * search.growth[parity, word] + blocked * search.worth[1 - parity, word]
    return total


@lean
def weigh(search: Record, node: Record, cell: int) -> int:
    """The `gain` of a cell. This also notes whether the cell makes a four."""
    if not node.weighed >> cell & 1:
        threes = 0
        for family in range(FAMILIES):
            threes |= node.windows[MOVER, THREES + family] & _THROUGH_WORD[cell, family]
        node.four_makers |= int(threes != 0) << cell
        node.gains[cell] = gain(search, node, cell)
        node.weighed |= 1 << cell
    return node.gains[cell]


@lean
def has_four(node: Record, side: int) -> bool:
    """Whether a side has a window of four or five."""
    windows = 0
    for word in range(THREES):
        windows |= node.windows[side, word]
    return windows != 0


@lean
def place(node: Record, child: Record, cell: int) -> None:
    """Make `child` the position after a stone on a cell that has been weighed."""
    for word in range(PLACED_WORDS):
        through = _THROUGH_WORD[cell, word]
        grown = node.windows[MOVER, word + FAMILIES] & through
        mine, theirs = node.windows[MOVER, word], node.windows[WAITER, word]
        child.windows[WAITER, word] = (mine & ~through) | grown
        child.windows[MOVER, word] = theirs & ~through
    child.mover_stones = BOARD & ~(node.empty | node.mover_stones)
    child.empty = node.empty & ~(1 << cell)
    child.ply = node.ply + 1
    child.score = -(node.score + node.gains[cell])
    child.weighed = child.four_makers = child.surveyed = 0
    node.child_cell, child.child_cell = cell, NO_CELL


@lean
def set_up(search: Record, root: Record, spare: Record, state: Record) -> None:
    """Place the board's stones in turn, from one node to the other, so as to end in `root`."""
    node, other = (spare, root) if state.turn & 1 else (root, spare)
    for word in range(BLANKS + FAMILIES):
        windows = WHOLE_FAMILY if word >= BLANKS else 0
        node.windows[MOVER, word] = node.windows[WAITER, word] = windows
    node.mover_stones, node.empty, node.ply, node.score = 0, BOARD, -state.turn, 0
    node.weighed = node.four_makers = node.surveyed = 0
    node.child_cell = NO_CELL
    for turn in range(state.turn):
        cell = lowest(state.stones[turn & 1] & node.empty)
        weigh(search, node, cell)
        place(node, other, cell)
        node, other = other, node
