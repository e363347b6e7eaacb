"""The steps by which Numba compiles one of our functions."""

from typing import Any

from numba.core import compiler, compiler_machinery, typed_passes, untyped_passes

from .numba_linking import Part, Program
from .numba_lowering import LeanLowering, Lowering


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _Lower(typed_passes.NativeLowering):
    _name = "tiltyard_lowering"

    @property
    def lowering_class(self) -> Any:
        return _lowering


def _lowering(context: Any, *rest: Any, **named: Any) -> Any:
    return (Lowering if context.enable_nrt else LeanLowering)(context, *rest, **named)


# Numba's other steps serve closures, comprehensions, array expressions and reference counts.
_LEAN_STEPS = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.InlineOverloads,
    _Lower,
    typed_passes.NoPythonBackend,
)


class Pipeline(compiler.CompilerBase):
    """Makes a `Program`, or a `Part` of a function that has no wrapper for Python."""

    def define_pipelines(self) -> list[Any]:
        state = self.state
        kind = Part if state.flags.no_cpython_wrapper else Program
        state.flags.no_compile = kind is Part
        state.library = kind(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(state)
        pipeline.passes = [
            (_Lower if step is typed_passes.NativeLowering else step, about)
            for step, about in pipeline.passes
        ]
        if not state.flags.nrt:
            pipeline.passes = [each for each in pipeline.passes if each[0] in _LEAN_STEPS]
        pipeline.finalize()
        return [pipeline]
