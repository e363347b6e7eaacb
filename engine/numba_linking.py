"""Optimising a compiled function and all that it calls once, as one program.

Numba optimises each function and makes machine code of it, and does both again in every caller,
and in every caller's caller. Here a function that only compiled code calls stays LLVM bitcode.
"""

from typing import Any

from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary


class Part(JITCodeLibrary):
    """The code of one function, which is of use only when linked into a `Program`."""

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        # The bitcode of all that it calls, callees first, and then its own. Each has its
        # environment, the Python objects that it needs, which is nearly always None.
        self.modules: dict[bytes, Any] = {}
        self.environment: Any = None

    def _optimize_functions(self, ll_module: Any) -> None:
        """Most of what Numba writes is moves between variables, which need not be stored."""
        ll_module.data_layout = self._codegen._data_layout
        builder = self._codegen._pass_builder()
        passes = llvm.create_new_function_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.add_refprune_pass()
        for function in ll_module.functions:
            if not function.is_declaration:
                passes.run(function, builder)

    def finalize(self) -> None:
        self._gather_callees()
        self._finalize_dynamic_globals()
        # Each process names a function anew, so two parts may bring the same callee or not.
        _set_linkage(self._final_module, "linkonce_odr")
        self.modules[self._final_module.as_bitcode()] = self.environment
        self._finalized = True

    def _gather_callees(self) -> None:
        for library in dict.fromkeys(self._linking_libraries):
            self._reload_init.update(library._reload_init)
            self._dynamic_globals += library._dynamic_globals
            if isinstance(library, Part):
                self.modules |= library.modules
            else:
                self.modules[library._get_module_for_linking().as_bitcode()] = None
        self._linking_libraries = []

    def _link_into(self, module: Any) -> None:
        """Callers go first, because the linker drops what nothing calls yet."""
        for bitcode in reversed(self.modules):
            module.link_in(llvm.parse_bitcode(bitcode))

    def _get_module_for_linking(self) -> Any:
        """For a caller that plain `numba.njit` compiles."""
        *_, own = self.modules
        module = llvm.parse_bitcode(own)
        _set_linkage(module, "weak_odr")
        self._link_into(module)
        return module


class Program(Part):
    """The machine code of a function that Python calls."""

    def finalize(self) -> None:
        self._gather_callees()
        exported = {f.name for f in self._final_module.functions if not f.is_declaration}
        self._link_into(self._final_module)
        # LLVM may then change how a function is called, and drop one that it has inlined.
        _set_linkage(self._final_module, "internal", but=exported)
        JITCodeLibrary.finalize(self)

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)

    _get_module_for_linking = JITCodeLibrary._get_module_for_linking


def _set_linkage(module: Any, linkage: str, but: Any = ()) -> None:
    for function in module.functions:
        is_private = function.linkage in (llvm.Linkage.internal, llvm.Linkage.private)
        if not (function.is_declaration or is_private or function.name in but):
            function.linkage = linkage
