"""`classic`: alpha-beta to a fixed depth, with the moves in their listed order."""

import numpy as np

from ...engine.bits import lowest, popcount
from ...engine.jit import Record, lean
from ...engine.pentago.notation import read_move
from ...engine.pentago.rules import (
    BLACK_LINE,
    BOARD,
    CELLS,
    SWAPS,
    UNFINISHED,
    WHITE,
    WHITE_LINE,
    empty_cells,
    judge,
    swapped,
)
from .choice import Choice
from .streaks import PATTERN_FIELDS, weigh_patterns, worth

# Above any sum of streaks. A win scores this plus the cells left empty, so sooner is better.
WIN = 1e15
NO_MOVE = -1
WHITE_BOOK = tuple(read_move(move) for move in ("2 3 TR BL", "3 2 TR BL", "0 2 BL BR"))
BLACK_BOOK_LENGTH = 1  # Black knows only the first of White's moves

SEARCH = np.dtype(
    [*PATTERN_FIELDS, *((name, np.int64) for name in ("nodes_left", "leaves", "best_move"))]
)


@lean
def book_move(state: Record) -> int:
    cells = empty_cells(state)
    for entry in range(len(WHITE_BOOK) if state.turn % 2 == WHITE else BLACK_BOOK_LENGTH):
        if cells >> WHITE_BOOK[entry] // SWAPS & 1:
            return WHITE_BOOK[entry]
    return SWAPS * lowest(cells)


@lean
def immediate_win(mine: int, theirs: int) -> int:
    cells = BOARD & ~(mine | theirs)
    while cells:
        cell = lowest(cells)
        cells &= cells - 1
        for swap in range(SWAPS):
            # The rules treat both colours alike, so the mover can stand in for White.
            if judge(swapped(mine | 1 << cell, swap), swapped(theirs, swap)) == WHITE_LINE:
                return SWAPS * cell + swap
    return NO_MOVE


@lean
def search_depth(genes: Record, legal_moves: int) -> int:
    depth = genes.depth
    for threshold in (genes.deeper_below, genes.deeper_still_below, genes.deepest_below):
        depth += legal_moves < threshold
    return depth


@lean
def leaf_score(search: Record, mine: int, theirs: int, result: int) -> float:
    search.leaves += 1
    if result == UNFINISHED:
        return worth(search, mine) - worth(search, theirs)
    win = WIN + CELLS - popcount(mine | theirs)
    return win if result == WHITE_LINE else -win if result == BLACK_LINE else 0.0


@lean
def alpha_beta(
    search: Record, mine: int, theirs: int, depth: int, alpha: float, beta: float
) -> float:
    """The mover's score. Once the budget is spent every position is a leaf, as in the original."""
    cells = BOARD & ~(mine | theirs)
    best_move = SWAPS * lowest(cells)
    while cells:
        cell = lowest(cells)
        cells &= cells - 1
        for swap in range(SWAPS):
            mover, other = swapped(mine | 1 << cell, swap), swapped(theirs, swap)
            result = judge(mover, other)
            search.nodes_left -= 1
            if depth == 1 or result != UNFINISHED or search.nodes_left <= 0:
                score = leaf_score(search, mover, other, result)
            else:
                score = -alpha_beta(search, other, mover, depth - 1, -beta, -alpha)
            if score > alpha:
                alpha, best_move = score, SWAPS * cell + swap
                if alpha >= beta:
                    return alpha
    search.best_move = best_move  # the root, which nothing cuts off, writes last
    return alpha


@lean
def choose_classic(search: Record, state: Record, genes: Record) -> Choice:
    mine, theirs = state.stones[state.turn % 2], state.stones[1 - state.turn % 2]
    if state.turn // 2 < genes.book_moves:
        return Choice(book_move(state), 0.0, 0)
    move = immediate_win(mine, theirs)
    if move != NO_MOVE:
        return Choice(move, WIN, 0)
    search.nodes_left, search.leaves = genes.nodes, 0
    weigh_patterns(search, genes)
    depth = search_depth(genes, SWAPS * popcount(empty_cells(state)))
    score = alpha_beta(search, mine, theirs, depth, -np.inf, np.inf)
    return Choice(search.best_move, score, search.leaves)
