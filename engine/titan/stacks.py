"""A stack is the contents of a legion in one integer: five bits a piece, the weakest lowest.

Being plain numbers, stacks can be tried out and passed around without any storage.
"""

from collections.abc import Iterable

from ..bits import popcount
from ..jit import routine
from .pieces import SKILL, power_of

WIDTH = 5
KIND = (1 << WIDTH) - 1
MAX_HEIGHT = 7
# A 1 in each of the twelve places that an integer has room for, and each place's other bits.
_ONE_IN_EACH = sum(1 << WIDTH * place for place in range(12))
_LOW_BITS, _TOP_BITS = _ONE_IN_EACH * (KIND >> 1), _ONE_IN_EACH << WIDTH - 1


def stack_of(kinds: Iterable[int]) -> int:
    return sum(kind << WIDTH * place for place, kind in enumerate(sorted(kinds)))


def unstack(stack: int) -> list[int]:
    return [int(stack) >> shift & KIND for shift in range(0, int(stack).bit_length(), WIDTH)]


@routine
def _places_filled(stack: int) -> int:
    """The top bit of each place that is not 0: adding to its low bits carries into it."""
    return ((stack & _LOW_BITS) + _LOW_BITS | stack) & _TOP_BITS


@routine
def height(stack: int) -> int:
    return popcount(_places_filled(stack))


@routine
def piece_at(stack: int, place: int) -> int:
    return (stack >> WIDTH * place) & KIND


@routine
def count(stack: int, kind: int) -> int:
    return popcount(_places_filled(stack) & ~_places_filled(stack ^ kind * _ONE_IN_EACH))


@routine
def kinds_in(stack: int) -> int:
    kinds = 0
    while stack:
        kinds |= 1 << (stack & KIND)
        stack >>= WIDTH
    return kinds


@routine
def add(stack: int, kind: int) -> int:
    shift = 0
    while 0 < (stack >> shift) & KIND < kind:
        shift += WIDTH
    return stack & ((1 << shift) - 1) | kind << shift | (stack >> shift) << (shift + WIDTH)


@routine
def remove(stack: int, kind: int) -> int:
    """The stack without one piece of this kind, if it has any."""
    shift = 0
    while stack >> shift and (stack >> shift) & KIND != kind:
        shift += WIDTH
    return stack & ((1 << shift) - 1) | (stack >> (shift + WIDTH)) << shift


@routine
def join(stack: int, other: int) -> int:
    while other:
        stack = add(stack, other & KIND)
        other >>= WIDTH
    return stack


@routine
def without(stack: int, part: int) -> int:
    while part:
        stack = remove(stack, part & KIND)
        part >>= WIDTH
    return stack


@routine
def points(stack: int, score: int) -> int:
    """What the pieces are worth to whoever slays them. `score` is their owner's."""
    total = 0
    while stack:
        total += power_of(stack & KIND, score) * SKILL[stack & KIND]
        stack >>= WIDTH
    return total
