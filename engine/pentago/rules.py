"""Pentago-Swap: place a stone, swap two quadrants, and make five in a line.

A bitboard has bit `6 * row + column` for each stone of one colour. A move is `6 * cell + swap`,
so counting upwards lists the moves in the order of the original engine.
"""

from itertools import combinations, product

import numpy as np

from ..bits import lowest, popcount, set_of
from ..jit import Record, lean, shared
from ..rng import Rng, below

SIDE = 6
HALF = 3
CELLS = SIDE * SIDE
BOARD = (1 << CELLS) - 1
LINE = 5

# The top left cell of each quadrant, and the distance from there to each of its cells.
CORNERS = (0, HALF, HALF * SIDE, HALF * SIDE + HALF)
OFFSETS = tuple(SIDE * row + column for row, column in product(range(HALF), repeat=2))
PAIRS = tuple(combinations(range(len(CORNERS)), 2))
SWAPS = len(PAIRS)
_FIRST_OF_PAIR = np.array([set_of(OFFSETS) << CORNERS[first] for first, _ in PAIRS])
_PAIR_DISTANCE = np.array([CORNERS[second] - CORNERS[first] for first, second in PAIRS])

# The step from cell to cell in each direction, and the cells where five in a line can start.
ACROSS, DOWN, DOWN_RIGHT, DOWN_LEFT = 1, SIDE, SIDE + 1, SIDE - 1
STARTS = {
    step: [SIDE * row + column for row, column in product(rows, columns)]
    for step, rows, columns in [
        (ACROSS, range(SIDE), (0, 1)),
        (DOWN, (0, 1), range(SIDE)),
        (DOWN_RIGHT, (0, 1), (0, 1)),
        (DOWN_LEFT, (0, 1), (4, 5)),
    ]
}
_DIRECTIONS = tuple((step, set_of(starts)) for step, starts in STARTS.items())

WHITE, BLACK = 0, 1
# How a game stands. The first two are also the winner's seat.
WHITE_LINE, BLACK_LINE, BOTH_LINES, FULL_BOARD, UNFINISHED = range(5)

STATE = np.dtype([("stones", np.int64, (2,)), ("turn", np.int64), ("result", np.int64)])


@lean
def swapped(stones: int, swap: int) -> int:
    distance = _PAIR_DISTANCE[swap]
    differing = (stones ^ (stones >> distance)) & _FIRST_OF_PAIR[swap]
    return stones ^ differing ^ (differing << distance)


@lean
def has_line(stones: int) -> bool:
    lines = 0
    for step, starts in _DIRECTIONS:
        twos = stones & (stones >> step)
        lines |= starts & twos & (twos >> 2 * step) & (stones >> 4 * step)
    return lines != 0


@lean
def judge(white: int, black: int) -> int:
    """A line wins for its colour, whoever moved. Two lines, or a full board without one, draw."""
    if has_line(white):
        return BOTH_LINES if has_line(black) else WHITE_LINE
    if has_line(black):
        return BLACK_LINE
    return FULL_BOARD if white | black == BOARD else UNFINISHED


@lean
def empty_cells(state: Record) -> int:
    return BOARD & ~(state.stones[WHITE] | state.stones[BLACK])


@shared
def play(state: Record, move: int) -> None:
    """Play a legal move. The board is judged only after the swap."""
    cell, swap = divmod(move, SWAPS)
    state.stones[state.turn % 2] |= 1 << cell
    for colour in range(2):
        state.stones[colour] = swapped(state.stones[colour], swap)
    state.turn += 1
    state.result = judge(state.stones[WHITE], state.stones[BLACK])


@lean
def random_move(state: Record, rng: Rng) -> int:
    cells = empty_cells(state)
    skipped, swap = divmod(below(rng, SWAPS * popcount(cells)), SWAPS)
    for _ in range(skipped):
        cells &= cells - 1
    return SWAPS * lowest(cells) + swap


@shared
def start(state: Record, rng: Rng, opening_moves: int) -> None:
    """Clear the board and play a random opening. Up to eight moves cannot end the game."""
    state.stones[WHITE] = state.stones[BLACK] = state.turn = 0
    state.result = UNFINISHED
    for _ in range(opening_moves):
        play(state, random_move(state, rng))


@lean
def points(result: int, seat: int) -> float:
    if result in (BOTH_LINES, FULL_BOARD):
        return 0.5
    return 1.0 if result == seat else 0.0
