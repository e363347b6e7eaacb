"""The cache of compiled code on disk, which notices edits to a function's callees."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, compiler, config
from numba.core.runtime.nrt import rtsys

from .numba_linking import Part
from .sources import cache_folder, revision

# Numba's settings that change the code. Its own cache ignores them.
_SETTINGS = "BOUNDSCHECK", "DEBUGINFO_DEFAULT", "OPT"


class _Locator(caching.UserWideCacheLocator):
    """Keys the cache by the sources' contents, so every copy of one release shares it."""

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        super().__init__(function, file)
        folder = Path(inspect.getfile(function)).resolve().parent
        self._cache_path = str(cache_folder() / "compiled" / f"{folder.name}-{revision(folder)}")


class _ProgramFormat(caching.CompileResultCacheImpl):
    """Stores a `Program` together with the shared functions that it calls."""

    _locator_classes = [_Locator]  # noqa: RUF012 - Numba's own attribute

    def reduce(self, cres: Any) -> Any:
        return cres.library.code, super().reduce(cres)

    def rebuild(self, target_context: Any, payload: Any) -> Any:
        code, program = payload
        code.load_objects(target_context.codegen())
        result = super().rebuild(target_context, program)
        code.set_environments(target_context.codegen())
        return result


class _CheckedFiles(caching.IndexDataCacheFile):
    """Two processes that store at once may take one file for two keys, so a file holds its key."""

    def save(self, key: Any, data: Any) -> None:
        super().save(key, (key, data))

    def load(self, key: Any) -> Any:
        stored_key, data = super().load(key) or (None, None)
        return data if stored_key == key else None


class ProgramCache(caching.FunctionCache):
    """The machine code of one function, for each set of types that Python has called it with."""

    _impl_class = _ProgramFormat

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self._cache_path, self._impl.filename_base, stamp)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        settings = repr([vars(config)[name] for name in _SETTINGS])
        return *super()._index_key(sig, codegen), numba.__version__, settings

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba would first import all that it can compile, a third of a process's start-up."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


class _PartFormat(_ProgramFormat):
    """Stores a `Part`, so that a new caller need not compile it again."""

    def get_filename_base(self, fullname: str, abiflags: str) -> str:
        return super().get_filename_base(f"{fullname}.part", abiflags)

    def reduce(self, cres: Any) -> Any:
        cres.fndesc.typemap = cres.fndesc.calltypes = None
        return cres.fndesc, cres.signature, cres.library.code

    def rebuild(self, target_context: Any, payload: Any) -> Any:
        fndesc, signature, code = payload
        library = Part(target_context.codegen(), fndesc.qualname, code)
        return compiler.compile_result(fndesc=fndesc, signature=signature, library=library)


class PartCache(ProgramCache):
    """The `Part` of one function, for each set of types that it has been called with."""

    _impl_class = _PartFormat
