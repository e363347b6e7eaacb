"""Numba's `njit`, with a faster compiler and a cache that notices edits to other files."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numba
import numpy as np
from numba.core import config

OLDEST_TESTED, NEWEST_TESTED = (0, 62), (0, 68)
_IS_TESTED = OLDEST_TESTED <= numba.version_info.short <= NEWEST_TESTED
# NUMBA_DISABLE_JIT=1 hands every function back as it is.
IS_PATCHED = _IS_TESTED and not vars(config)["DISABLE_JIT"]

F = TypeVar("F", bound=Callable[..., Any])

# One element of a structured array. Its fields exist only in its dtype, so no checker knows them.
Record: TypeAlias = Any

# Numba compiles a function again for each literal or narrow integer that it is passed.
# Wrapping one in this avoids that, and type checkers still take the result for an `int`.
wide: Callable[[Any], Any] = np.int64


def compiled(function: F) -> F:
    """Compile a function on first use.

    A function may call compiled code in its own folder, in the `engine` folder of the same name
    and in `engine/*.py`: the cache watches those. Fast math stays off, because results must not
    depend on the processor.
    """
    return _compile(function)


def lean(function: F) -> F:
    """Compile a function that allocates nothing, and so does without reference counts.

    Only a constant index may be negative, as in `items[-1]`. `NUMBA_BOUNDSCHECK=1` checks that.
    The function can have no comprehension and no inner function.
    """
    return _compile(function, _nrt=False)


def routine(function: F) -> F:
    """As `lean`, and every integer that it is passed is made `wide`."""
    return _compile(function, widens=True, _nrt=False)


def shared(function: F) -> F:
    """As `routine`, for a large function that both a kernel and a protocol call.

    Its machine code is made once for all its callers, and so it is never inlined.
    """
    return _compile(function, widens=True, shares=True, _nrt=False)


def _compile(function: Any, widens: bool = False, shares: bool = False, **options: Any) -> Any:
    options |= {"error_model": "numpy", "nogil": True, "no_cfunc_wrapper": True}
    if not IS_PATCHED:
        return numba.njit(**options)(function)
    from .numba_patches import Function

    return Function(function, options, widens, shares)


def called_like(*examples: Any) -> Callable[[F], F]:
    """Fix a compiled function's argument types, so that calls from Python skip Numba's dispatch.

    Between two system calls, dispatch takes several microseconds. The types are no longer checked.
    """

    def fix(function: Any) -> Any:
        if not hasattr(function, "compile"):  # NUMBA_DISABLE_JIT=1
            return function
        return function.compile(tuple(map(numba.typeof, examples)))

    return fix
