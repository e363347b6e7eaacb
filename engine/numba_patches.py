"""Every change that Tiltyard makes to Numba's private parts.

`jit.py` imports this only under a release on which it was tested. Under any other, the games are
compiled anew by each process. `tests/engine/test_numba_patches.py` names each symbol.
"""

import functools
import gc
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import types
from numba.core import caching, compiler
from numba.core.registry import CPUDispatcher
from numba.core.runtime.nrt import rtsys

from .numba_linking import Part
from .numba_pipeline import Pipeline
from .sources import cache_folder, revision


class _Locator(caching.UserWideCacheLocator):
    """Keys the cache by the sources' contents, so every copy of one release shares it."""

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        super().__init__(function, file)
        folder = Path(inspect.getfile(function)).resolve().parent
        self._cache_path = str(cache_folder() / "compiled" / f"{folder.name}-{revision(folder)}")


class _CacheImpl(caching.CompileResultCacheImpl):
    _locator_classes = [_Locator]  # noqa: RUF012 - Numba's own attribute


class _Cache(caching.FunctionCache):
    _impl_class = _CacheImpl

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba would first import all that it can compile, a third of a process's start-up."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


class _PartCacheImpl(_CacheImpl):
    def get_filename_base(self, fullname: str, abiflags: str) -> str:
        return super().get_filename_base(f"{fullname}.part", abiflags)

    def reduce(self, cres: Any) -> Any:
        cres.fndesc.typemap = cres.fndesc.calltypes = None
        return cres.fndesc, cres.signature, cres.library.modules

    def rebuild(self, target_context: Any, payload: Any) -> Any:
        fndesc, signature, modules = payload
        library = Part(target_context.codegen(), fndesc.qualname)
        library.modules, library._finalized = modules, True
        return compiler.compile_result(
            fndesc=fndesc, signature=signature, library=library, entry_point=library
        )


class _PartCache(_Cache):
    _impl_class = _PartCacheImpl


class _Callee(CPUDispatcher):
    """A function as compiled code calls it."""

    widens = False

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(tuple(map(_widen, args)) if self.widens else args, kws)

    def add_overload(self, cres: Any) -> None:
        """Numba finds the code of a call by its entry point. A part stands in for its own."""
        if cres.entry_point is None:
            cres = cres._replace(entry_point=cres.library)
            self.targetctx.insert_user_function(cres.library, cres.fndesc, [cres.library])
        self.overloads[tuple(cres.signature.args)] = cres


class Function(CPUDispatcher):
    """A function as Python calls it."""

    def __init__(self, function: Any, options: dict[str, Any], widens: bool) -> None:
        options = options | {"nopython": True}
        super().__init__(function, targetoptions=options, pipeline_class=Pipeline)
        self._cache, self._widens = _Cache(function), widens

    def compile(self, sig: Any) -> Any:
        """Numba makes millions of objects, and looking for cycles among them takes a fifth."""
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            return super().compile(sig)
        finally:
            if was_enabled:
                gc.enable()

    @functools.cached_property
    def _callee(self) -> _Callee:
        options = self.targetoptions | {"no_cpython_wrapper": True}
        callee = _Callee(self.py_func, targetoptions=options, pipeline_class=Pipeline)
        callee._cache, callee.widens = _PartCache(self.py_func), self._widens
        return callee

    @property
    def _numba_type_(self) -> Any:
        return self._callee._numba_type_


def _widen(argument: Any) -> Any:
    if isinstance(argument, types.Tuple | types.UniTuple):
        return types.Tuple([_widen(item) for item in argument.types])
    return types.int64 if isinstance(argument, types.Integer) else types.unliteral(argument)
