"""Every five cells that swaps can bring into a line.

`default` never moves a stone. It names each cell by where it stood when the search began, and
keeps track of which of the 24 *arrangements* the quadrants are in. The board's 32 lines of five,
over all arrangements, are 240 *windows*: five *families* of 48, so a set of windows is five words.
"""

from itertools import permutations
from typing import Any

import numpy as np

from ...engine.bits import set_of
from ...engine.jit import lean
from ...engine.pentago.rules import (
    ACROSS,
    CELLS,
    CORNERS,
    DOWN,
    HALF,
    LINE,
    OFFSETS,
    PAIRS,
    SIDE,
    STARTS,
)

# The first three are rows and columns, by where they cross a quadrant.
NEAR_EDGE, MIDDLE, FAR_EDGE, LONG_DIAGONAL, SHORT_DIAGONAL = range(5)
FAMILIES = 5

# Which quadrant lies in each corner. The search begins in arrangement 0, with each in its own.
_ARRANGEMENTS = list(permutations(range(len(CORNERS))))


def _after_swap(arrangement: tuple[int, ...], first: int, second: int) -> int:
    order = list(arrangement)
    order[first], order[second] = order[second], order[first]
    return _ARRANGEMENTS.index(tuple(order))


def _family(cells: range) -> int:
    if cells.step == ACROSS:
        return cells.start // SIDE % HALF
    if cells.step == DOWN:
        return cells.start % HALF
    quadrants = {(cell // SIDE // HALF, cell % SIDE // HALF) for cell in cells}
    return LONG_DIAGONAL if len(quadrants) == 2 else SHORT_DIAGONAL


def _find_windows() -> list[dict[int, list[int]]]:
    """For each family: the cells of each window, and the arrangements that make it a line."""
    families: list[dict[int, list[int]]] = [{} for _ in range(FAMILIES)]
    lines = [range(at, at + LINE * step, step) for step in STARTS for at in STARTS[step]]
    for index, arrangement in enumerate(_ARRANGEMENTS):
        name = {
            corner + offset: CORNERS[quadrant] + offset
            for corner, quadrant in zip(CORNERS, arrangement, strict=True)
            for offset in OFFSETS
        }
        for line in lines:
            cells = set_of(name[cell] for cell in line)
            families[_family(line)].setdefault(cells, []).append(index)
    return families


_WINDOWS = _find_windows()
WHOLE_FAMILY = (1 << len(_WINDOWS[0])) - 1

# By arrangement: where each swap leads, and the set of all six.
AFTER_SWAP = np.array([[_after_swap(order, *pair) for pair in PAIRS] for order in _ARRANGEMENTS])
ONE_SWAP_AWAY = np.array([set_of(row) for row in AFTER_SWAP.tolist()])

EVERY_ARRANGEMENT = (1 << len(_ARRANGEMENTS)) - 1
# By byte of a set of arrangements, and its value: the arrangements that are one swap from those.
_BITS = np.arange(256)[:, None] >> np.arange(8) & 1
_NEAR_BYTE: Any = np.bitwise_or.reduce(_BITS * ONE_SWAP_AWAY.reshape(-1, 1, 8), axis=2)

# By family and window: its cells, the arrangements that make it a line, and those a swap short.
CELLS_OF = np.array([list(family) for family in _WINDOWS])
LINED_UP = np.array([[set_of(found) for found in family.values()] for family in _WINDOWS])
IN_REACH = np.array(
    [[np.bitwise_or.reduce(ONE_SWAP_AWAY[found]) for found in f.values()] for f in _WINDOWS]
)

# By cell and family: the windows that hold the cell.
THROUGH = np.array(
    [
        [set_of(i for i, cells in enumerate(family) if cells >> cell & 1) for family in _WINDOWS]
        for cell in range(CELLS)
    ]
)


@lean
def one_swap_from(arrangements: int) -> int:
    """The arrangements from which some swap leads to one of these."""
    low, middle, high = arrangements & 255, arrangements >> 8 & 255, arrangements >> 16 & 255
    return _NEAR_BYTE[0, low] | _NEAR_BYTE[1, middle] | _NEAR_BYTE[2, high]
