"""What the fours and fives on the board decide after one more stone, in all 24 arrangements.

For the player who places the stone, each arrangement is in one set of the stone's *prospect*:
`won`, `drawn` or `lost` at once, `doomed` to lose in one move, `forked` to win in two, or `open`.
An open one is also `pressing` if every swap from there leaves one of the player's fours in reach.
"""

import numpy as np

from ...engine.bits import lowest, popcount
from ...engine.jit import Record, lean
from ...engine.pentago.rules import CELLS
from .node import FIVES, FOURS, MOVER, THREES, WAITER
from .windows import (
    CELLS_OF,
    EVERY_ARRANGEMENT,
    FAMILIES,
    IN_REACH,
    LINED_UP,
    THROUGH,
    one_swap_from,
)

# Above any evaluation. A win scores this plus the cells left empty, so sooner is better.
WIN = 1 << 40
UNDECIDED = -2 * WIN

# Room for `own_lines` to note, by the cell that a four lacks, where such a four is in reach.
THREAT_FIELDS = [("reach_by_gap", np.int64, (CELLS,))]


@lean
def enemy_lines(node: Record, cell: int) -> tuple[int, int]:
    """The arrangements that line up a five of the waiter's, and a four or better."""
    fives = fours = 0
    for family in range(FAMILIES):
        complete: int = node.windows[WAITER, FIVES + family]
        windows = complete | node.windows[WAITER, FOURS + family] & ~THROUGH[cell, family]
        while windows:
            window = lowest(windows)
            windows &= windows - 1
            fours |= LINED_UP[family, window]
            if complete >> window & 1:
                fives |= LINED_UP[family, window]
    return fives, fours


@lean
def own_lines(search: Record, node: Record, cell: int) -> tuple[int, int, int]:
    """The arrangements with the mover's five, those it would win from, and those no stone saves."""
    fives = threatened = forked = gaps = 0
    empty = node.empty & ~(1 << cell)
    for family in range(FAMILIES):
        windows: int = node.windows[MOVER, THREES + family] & THROUGH[cell, family]
        windows |= node.windows[MOVER, FOURS + family] | node.windows[MOVER, FIVES + family]
        while windows:
            window = lowest(windows)
            windows &= windows - 1
            reach, gap = IN_REACH[family, window], CELLS_OF[family, window] & empty
            if gap:
                # One stone stops all the fours that lack the same cell.
                same = search.reach_by_gap[lowest(gap)] if gaps & gap else 0
                forked |= reach & threatened & ~same
                search.reach_by_gap[lowest(gap)] = same | reach
                gaps |= gap
            else:
                fives |= LINED_UP[family, window]
                forked |= reach
            threatened |= reach
    return fives, threatened, forked


@lean
def survey(search: Record, node: Record, cell: int) -> Record:
    """The prospect of a stone on `cell`."""
    prospect = node.prospects[cell]
    if node.surveyed >> cell & 1:
        return prospect
    node.surveyed |= 1 << cell
    enemy_fives, enemy_fours = enemy_lines(node, cell)
    fives, threatened, forked = own_lines(search, node, cell)
    left = popcount(node.empty) - 1
    prospect.won, prospect.lost = fives & ~enemy_fives, enemy_fives & ~fives
    going_on = EVERY_ARRANGEMENT & ~(fives | enemy_fives) if left else 0
    prospect.drawn = EVERY_ARRANGEMENT & ~(going_on | fives ^ enemy_fives)
    prospect.doomed = going_on & one_swap_from(enemy_fours & ~fives)
    # An enemy with a four of its own might still answer the fork with a draw by two lines.
    prospect.forked = going_on & ~one_swap_from(~forked) if not enemy_fours and left >= 2 else 0
    prospect.open = going_on & ~(prospect.doomed | prospect.forked)
    prospect.pressing = prospect.open & ~one_swap_from(~threatened)
    return prospect


@lean
def verdict(node: Record, prospect: Record, arrangements: int) -> int:
    """The mover's best score in those of the arrangements that are not open, or UNDECIDED."""
    win = WIN + popcount(node.empty) - 1
    score = -win if prospect.lost & arrangements else UNDECIDED
    score = 1 - win if prospect.doomed & arrangements else score
    score = 0 if prospect.drawn & arrangements else score
    score = win - 2 if prospect.forked & arrangements else score
    return win if prospect.won & arrangements else score
