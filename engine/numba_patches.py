"""Our compiled functions as Numba sees them.

The files `numba_*.py` hold every change that Tiltyard makes to Numba's private parts. The changes
apply to our own functions only, which go through these steps:

1. `numba_pipeline.py` has Numba infer a function's types, and `numba_lowering.py` write LLVM code.
2. `numba_linking.py` keeps that code as a `Part`. When Python calls a function, its part and those
   of its callees are linked into a `Program`, which LLVM optimises and makes machine code of.
3. `numba_cache.py` stores both parts and programs.

`jit.py` imports these files only under a release on which they were tested. Under any other, plain
Numba compiles the games anew in each process. `test_numba_patches.py` names the private symbols.
"""

import functools
from typing import Any

from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.environment import Environment
from numba.core.registry import CPUDispatcher
from numba.core.runtime.nrt import rtsys

from .numba_cache import PartCache, ProgramCache
from .numba_linking import Program
from .numba_pipeline import Pipeline, SharedPipeline, patched_compiler


class _Callee(CPUDispatcher):
    """A function as compiled code calls it."""

    widens = False
    _cache: Any
    _compiler: Any

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(tuple(map(_widen, args)) if self.widens else args, kws)

    def compile(self, sig: Any) -> Any:
        """Compile a `Part` for these types of arguments, or load it from the cache."""
        with global_compiler_lock, self._compiling_counter:
            if sig not in self.overloads:
                part = self._cache.load_overload(sig, self.targetctx)
                if part is None:
                    with patched_compiler():
                        part = self._compiler.compile(sig, None)
                    self._cache.save_overload(sig, part)
                # Numba finds the code of a call by its entry point. A library stands in for that.
                self.targetctx.insert_user_function(part.library, part.fndesc, [part.library])
                self.overloads[sig] = part._replace(entry_point=part.library)
            return self.overloads[sig]


class _Linker:
    """Takes the place of a dispatcher's compiler, and makes a `Program` of a function's `Part`."""

    def __init__(self, function: "Function") -> None:
        self._function = function
        self.fold_argument_types = function._compiler.fold_argument_types

    def compile(self, args: Any, _return_type: Any) -> Any:
        part = self._function.callee.compile(tuple(args))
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
        self._cache, self._compiler = ProgramCache(function), _Linker(self)
        self._widens, self._shares = widens, shares

    def _reduce_states(self) -> dict[str, Any]:
        return {"arguments": (self.py_func, self.targetoptions, self._widens, self._shares)}

    @classmethod
    def _rebuild(cls, arguments: Any) -> "Function":  # pyright: ignore[reportIncompatibleMethodOverride]
        """Unpickles what `_reduce_states` gave."""
        return cls(*arguments)

    @functools.cached_property
    def callee(self) -> _Callee:
        pipeline = SharedPipeline if self._shares else Pipeline
        callee = _Callee(self.py_func, {}, self.targetoptions, pipeline)
        callee._cache, callee.widens = PartCache(self.py_func), self._widens
        return callee

    @property
    def _numba_type_(self) -> Any:
        return self.callee._numba_type_


def _widen(argument: Any) -> Any:
    if isinstance(argument, types.Tuple | types.UniTuple):
        return types.Tuple([_widen(item) for item in argument.types])
    return types.int64 if isinstance(argument, types.Integer) else types.unliteral(argument)
