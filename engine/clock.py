"""A monotonic clock that compiled code can read without calling back into Python."""

import time
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable


def now() -> float:
    """Seconds since some fixed moment, in Python and in compiled code alike."""
    return time.monotonic()


@type_callable(now)
def _type_of_now(_context: Any) -> Callable[[], Any]:
    return lambda: types.float64


@lower_builtin(now)
def _compiled_now(_context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
    word, int32, double = ir.IntType(64), ir.IntType(32), ir.DoubleType()
    timespec = cgutils.alloca_once(builder, ir.LiteralStructType([word, word]))
    signature = ir.FunctionType(int32, [int32, timespec.type])
    function = cgutils.get_or_insert_function(builder.module, signature, "clock_gettime")
    builder.call(function, [ir.Constant(int32, time.CLOCK_MONOTONIC), timespec])
    seconds, nanoseconds = (
        builder.sitofp(builder.extract_value(builder.load(timespec), field), double)
        for field in (0, 1)
    )
    return builder.fadd(seconds, builder.fmul(nanoseconds, ir.Constant(double, 1e-9)))
