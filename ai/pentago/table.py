"""The transposition table of `default`. It lasts for one move, and its keys are whole positions."""

import numpy as np

from ...engine.jit import Record, lean
from ...engine.pentago.rules import CELLS
from ...engine.records import layout

ENTRY = np.dtype(
    [
        ("key", np.int64),
        ("empty", np.int64),
        ("score", np.int64),
        ("move", np.int16),
        ("depth", np.int16),
        ("at_least", np.bool_),
        ("at_most", np.bool_),
    ],
    align=True,
)
NODES_PER_ENTRY = 8
MAX_ENTRIES = 1 << 19  # 16 MB
TABLE = layout("slots", ("entries", ENTRY, (MAX_ENTRIES,)))
_MIXERS = (np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9))


@lean
def clear(table: Record, nodes: int) -> None:
    """Make an empty table that suits a search of so many nodes."""
    table.slots = 1
    while table.slots < min(nodes // NODES_PER_ENTRY, MAX_ENTRIES):
        table.slots *= 2
    for slot in range(table.slots):
        table.entries[slot].empty = 0  # no position that is searched is full


@lean
def key_of(node: Record, arrangement: int) -> int:
    return node.mover_stones | arrangement << CELLS


@lean
def slot_of(node: Record, key: int, entries: int) -> int:
    mixed = np.uint64(key) * _MIXERS[0] + np.uint64(node.empty) * _MIXERS[1]
    return int(np.int64(((mixed >> np.uint64(32)) * np.uint64(entries)) >> np.uint64(32)))


@lean
def settles(entry: Record, depth: int, alpha: int, beta: int) -> bool:
    """Whether what a position's entry knows makes its search needless."""
    if entry.depth != depth:  # each depth has its own weights
        return False
    if entry.score >= beta:
        return entry.at_least
    return entry.at_most and (entry.score <= alpha or entry.at_least)
