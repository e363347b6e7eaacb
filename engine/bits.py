"""Sets of the numbers 0 to 62, such as cells or territories, held as the bits of an integer."""

from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable

from .jit import routine
from .rng import Rng, draw


def set_of(members: Iterable[int]) -> int:
    return sum(1 << int(member) for member in set(members))


def popcount(bits: int) -> int:
    """The number of members. Compiled, it is one instruction."""
    return int(bits).bit_count()


def lowest(bits: int) -> int:
    """The lowest member, or 0 of an empty set."""
    return max(0, int(bits & -bits).bit_length() - 1)


def highest(bits: int) -> int:
    """The highest member, or 0 of an empty set."""
    return max(0, int(bits).bit_length() - 1)


@routine
def has(bits: int, member: int) -> bool:
    return (bits >> member) & 1 != 0


@routine
def any_of(rng: Rng, bits: int) -> int:
    """A random member of a set that is not empty."""
    for _ in range(draw(rng, popcount(bits))):
        bits &= bits - 1
    return lowest(bits)


def _compile_as(function: Callable[[int], int], generate: Callable[[Any, Any], Any]) -> None:
    """Have compiled code use these few instructions where it calls the function."""
    signature = types.int64(types.int64)
    type_callable(function)(lambda _context: lambda bits: signature)
    lower_builtin(function, types.int64)(
        lambda _context, builder, _signature, arguments: generate(builder, arguments[0])
    )


_ONE, _LAST_BIT = (ir.Constant(ir.IntType(64), number) for number in (1, 63))
_ZERO_IS_ALLOWED = ir.Constant(ir.IntType(1), 0)
_compile_as(popcount, lambda builder, bits: builder.ctpop(bits))
_compile_as(
    lowest, lambda builder, bits: builder.and_(builder.cttz(bits, _ZERO_IS_ALLOWED), _LAST_BIT)
)
_compile_as(
    highest,
    lambda builder, bits: builder.sub(
        _LAST_BIT, builder.ctlz(builder.or_(bits, _ONE), _ZERO_IS_ALLOWED)
    ),
)
