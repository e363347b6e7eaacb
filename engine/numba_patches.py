"""Our compiled functions as Numba sees them, and their cache.

This and the other `numba_*.py` hold every change that Tiltyard makes to Numba's private parts.
`jit.py` imports them only under a release on which they were tested. Under any other, the games are
compiled anew by each process. `tests/engine/test_numba_patches.py` names the symbols.
"""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import types
from numba.core import caching, compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.environment import Environment
from numba.core.registry import CPUDispatcher
from numba.core.runtime.nrt import rtsys

from .numba_linking import Part, Program
from .numba_pipeline import Pipeline, SharedPipeline, hurried
from .sources import cache_folder, revision


class _Locator(caching.UserWideCacheLocator):
    """Keys the cache by the sources' contents, so every copy of one release shares it."""

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        super().__init__(function, file)
        folder = Path(inspect.getfile(function)).resolve().parent
        self._cache_path = str(cache_folder() / "compiled" / f"{folder.name}-{revision(folder)}")


class _CacheImpl(caching.CompileResultCacheImpl):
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


class _Cache(caching.FunctionCache):
    _impl_class = _CacheImpl

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba would first import all that it can compile, a third of a process's start-up."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


class _PartCacheImpl(_CacheImpl):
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


class _PartCache(_Cache):
    _impl_class = _PartCacheImpl


class _Callee(CPUDispatcher):
    """A function as compiled code calls it."""

    widens = False
    _cache: Any
    _compiler: Any

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(tuple(map(_widen, args)) if self.widens else args, kws)

    def compile(self, sig: Any) -> Any:
        """Gives the result, which Python cannot call. `sig` is the types of the arguments."""
        with global_compiler_lock, self._compiling_counter:
            if sig not in self.overloads:
                part = self._cache.load_overload(sig, self.targetctx)
                if part is None:
                    part = self._compiler.compile(sig, None)
                    self._cache.save_overload(sig, part)
                # Numba finds the code of a call by its entry point. A library stands in for that.
                self.targetctx.insert_user_function(part.library, part.fndesc, [part.library])
                self.overloads[sig] = part._replace(entry_point=part.library)
            return self.overloads[sig]


class _Linker:
    """Takes the place of a dispatcher's compiler, and puts a wrapper for Python round a part."""

    def __init__(self, function: "Function") -> None:
        self._function = function
        self.fold_argument_types = function._compiler.fold_argument_types

    def compile(self, args: Any, _return_type: Any) -> Any:
        with hurried():
            return self._wrap(self._function.callee.compile(tuple(args)))

    def _wrap(self, part: Any) -> Any:
        self._function.typingctx.refresh()
        self._function.targetctx.refresh()
        counts_references = self._function.targetoptions.get("_nrt", True)
        context: Any = self._function.targetctx.subtarget(enable_nrt=counts_references)
        program = Program(context.codegen(), part.fndesc.qualname)
        program.enable_object_caching()
        program.add_linking_library(part.library)
        program.add_linking_library(rtsys.library)
        environment = Environment.from_fndesc(part.fndesc)
        with context.push_code_library(program):
            context.create_cpython_wrapper(program, part.fndesc, environment, None, True)
        entry_point = context.get_executable(program, part.fndesc, environment)
        return part._replace(
            target_context=context,
            library=program,
            entry_point=entry_point,
            environment=environment,
            objectmode=False,
            lifted=(),
            reload_init=[],
            metadata={},
        )


class Function(CPUDispatcher):
    """A function as Python calls it."""

    def __init__(self, function: Any, options: dict[str, Any], widens: bool, shares: bool) -> None:
        super().__init__(function, targetoptions=options | {"nopython": True})
        self._cache, self._compiler = _Cache(function), _Linker(self)
        self._widens, self._pipeline = widens, SharedPipeline if shares else Pipeline

    @functools.cached_property
    def callee(self) -> _Callee:
        callee = _Callee(self.py_func, {}, self.targetoptions, self._pipeline)
        callee._cache, callee.widens = _PartCache(self.py_func), self._widens
        return callee

    @property
    def _numba_type_(self) -> Any:
        return self.callee._numba_type_


def _widen(argument: Any) -> Any:
    if isinstance(argument, types.Tuple | types.UniTuple):
        return types.Tuple([_widen(item) for item in argument.types])
    return types.int64 if isinstance(argument, types.Integer) else types.unliteral(argument)
