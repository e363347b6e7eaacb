"""Copying a whole record in compiled code."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from ..jit import Record


def overwrite(target: Record, source: Record) -> None:
    """Copy a record. An assignment to a field that is a board takes LLVM seconds to compile."""
    for name in source.dtype.names:
        target[name] = source[name]


@type_callable(overwrite)
def _type_of_overwrite(_context: Any) -> Callable[..., Any]:
    return lambda target, source: types.none if target == source else None


@lower_builtin(overwrite, types.Record, types.Record)
def _compiled_overwrite(context: Any, builder: Any, signature: Any, pointers: Any) -> Any:
    target, source = pointers
    cgutils.raw_memmove(builder, target, source, cgutils.intp_t(1), signature.args[0].size)
    return context.get_dummy_value()
