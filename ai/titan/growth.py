"""What `default` expects a legion's pieces to earn later."""

import numpy as np
from numpy.typing import NDArray

from ...engine.bits import highest, lowest
from ...engine.jit import Record, routine
from ...engine.titan.masterboard import DIE, HEXES, NOWHERE, ROUTE_HEX, TERRAIN, TERRAINS, TOWER
from ...engine.titan.pieces import KIND_COUNT
from ...engine.titan.recruiting import EARNS, MOST_SHOWN, NEEDS, earnings, in_stock, recruits
from ...engine.titan.stacks import KIND, WIDTH, add
from .values import WORTH, kind_worth, terrain_at

# The share of a later step in a chain, and of a legion's second-best line, that counts now.
_DISCOUNT = 0.5
_SECOND_LINE = 0.3


def _steps_up(kind: int) -> list[tuple[int, int]]:
    """The creatures that several of this kind earn, each with how many it takes."""
    needs = NEEDS[:TOWER, :, kind].max(axis=0).tolist()
    return [(better, need) for better, need in enumerate(needs) if need > 1]


def _promise(kind: int) -> float:
    later = max((_promise(better) for better, _ in _steps_up(kind)), default=WORTH[kind])
    return WORTH[kind] + _DISCOUNT * (later - WORTH[kind])


def _line(kind: int, held: int) -> float:
    """The worth that so many of a kind lead to. Part of a set gets part of the credit."""
    if not NEEDS[:TOWER, :, kind].any():
        return 0.0
    gains = [
        (_promise(better) - WORTH[kind]) * (min(held, need) / need) ** 2
        for better, need in _steps_up(kind)
    ]
    return WORTH[kind] + max(gains, default=0.0)


_LINE = np.array([[_line(k, held) for held in range(MOST_SHOWN + 1)] for k in range(KIND_COUNT)])


def _earnings_by_roll() -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
    """By hex and roll, the number of the set of terrains in reach. By that, what they all earn."""
    terrains = np.bitwise_or.reduce((1 << TERRAIN[ROUTE_HEX]) * (ROUTE_HEX != NOWHERE), axis=1)
    sets, numbers = np.unique(terrains, return_inverse=True)
    members = sets[:, None] >> np.arange(len(TERRAINS)) & 1
    earns = np.bitwise_or.reduce(members[:, :, None, None] * EARNS, axis=1)
    return numbers.reshape(HEXES, DIE).astype(np.uint8), earns.astype(np.int32)


_LANDS, _EARNS_IN = _earnings_by_roll()


@routine
def prospect(stack: int) -> float:
    best = second = 0.0
    held = 0
    while stack:
        kind = stack & KIND
        stack >>= WIDTH
        held += 1
        if stack & KIND != kind:
            line = _LINE[kind, min(held, MOST_SHOWN)]
            best, second, held = max(best, line), max(second, min(best, line)), 0
    return best + _SECOND_LINE * second


@routine
def farsighted_recruit(table: Record, stack: int, spot: int, weight: float) -> tuple[int, float]:
    """The best kind, or 0, and its value, when what it earns later counts with `weight`."""
    best, best_value = 0, 0.0
    kinds = recruits(table, stack, terrain_at(spot))
    while kinds:
        kind = lowest(kinds)
        kinds &= kinds - 1
        value = kind_worth(kind) + weight * (prospect(add(stack, kind)) - prospect(stack))
        if value > best_value:
            best, best_value = kind, value
    return best, best_value


@routine
def outlook(table: Record, stack: int, start: int) -> float:
    """The mean worth of the recruit that the next roll will bring, if nothing is in the way."""
    stocked, total = in_stock(table, -1), 0.0
    for step in range(DIE):
        total += kind_worth(highest(stocked & earnings(_EARNS_IN[_LANDS[start, step]], stack)))
    return total / DIE
