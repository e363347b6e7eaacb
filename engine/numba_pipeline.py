"""The steps by which Numba compiles one of our functions."""

import gc
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from typing import Any

from numba import types
from numba.core import (
    compiler,
    compiler_machinery,
    errors,
    targetconfig,
    typed_passes,
    untyped_passes,
)
from numba.core.bytecode import FunctionIdentity

from .numba_linking import Part, SharedPart
from .numba_lowering import LeanLowering

_OBJECTS_PER_COLLECTION = 50_000
_NO_COLOURS = SimpleNamespace(
    code=str, errmsg=str, filename=str, highlight=str, indicate=str, reset=str
)
# By function and types of arguments: the signature that Numba chose, and its implementation.
_CALL_TYPES: dict[Any, Any] = {}


class _Lower(typed_passes.NativeLowering):
    """The step that writes LLVM code, by way of `LeanLowering`."""

    lowering_class: Any = LeanLowering


# Numba's other steps serve closures, comprehensions, array expressions and reference counts.
_LEAN_STEPS = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.InlineOverloads,
    _Lower,
    typed_passes.NoPythonBackend,
)


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _LeanSteps(compiler_machinery.LoweringPass):
    """Runs the steps as one, because Numba formats the types of all arguments before each step."""

    _name = "lean_steps"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> Any:
        for step in _LEAN_STEPS:
            step().run_pass(state)
        return True


class Pipeline(compiler.CompilerBase):
    """Makes a `Part` of a function."""

    library_class = Part

    def define_pipelines(self) -> list[Any]:
        state = self.state
        state.flags.no_compile = state.flags.no_cpython_wrapper = True
        state.library = self.library_class(state.targetctx.codegen(), state.func_id.func_qualname)
        if state.flags.nrt:
            return [compiler.DefaultPassBuilder.define_nopython_pipeline(state)]
        pipeline = compiler_machinery.PassManager("nopython")
        pipeline.add_pass(_LeanSteps, "compiling a lean function")
        pipeline.finalize()
        return [pipeline]


class SharedPipeline(Pipeline):
    """Makes a `SharedPart` of a function."""

    library_class = SharedPart


@contextmanager
def patched_compiler() -> Iterator[None]:
    """Change Numba while it compiles one of our functions. The caller holds the compiler's lock."""
    patches = [
        (types.Function, "get_call_type", _remembered_call_type),
        # Numba numbers symbols from 1 in each process, and the cache mixes those of many processes.
        (FunctionIdentity, "_unique_ids", iter(lambda: secrets.randbits(48), None)),
        # It sets up the terminal's colours for each error, though it catches nearly all of them.
        (errors, "_termcolor_inst", _NO_COLOURS),
    ]
    with ExitStack() as undo:
        for owner, name, value in patches:
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)
        undo.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(max(gc.get_threshold()[0], _OBJECTS_PER_COLLECTION))
        yield


def _remembered_call_type(self: Any, context: Any, args: Any, kws: Any) -> Any:
    """Numba would try every template of `+` again for each `+`, several times over."""
    flags: Any = targetconfig.ConfigStack.top_or_none()
    if kws or flags is None or flags.nrt:
        return types.BaseFunction.get_call_type(self, context, args, kws)
    key = self, tuple(args)
    if key not in _CALL_TYPES:
        signature: Any = types.BaseFunction.get_call_type(self, context, args, kws)
        _CALL_TYPES[key] = signature, self._impl_keys[signature.args]
    signature, self._impl_keys[signature.args] = _CALL_TYPES[key]
    return signature
