"""Optimising a compiled function and all that it calls once, as one program.

Numba optimises each function and makes machine code of it, and does both again in every caller,
and in every caller's caller. Here a function stays LLVM bitcode until Python calls it or a caller.
"""

from typing import Any, NamedTuple

from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.environment import lookup_environment


class SharedCode(NamedTuple):
    """A `shared` function and all that it calls, optimised."""

    object_file: bytes
    bitcode: bytes


class Code(NamedTuple):
    """A function and all that it calls, in a form that can be stored."""

    # The modules, as an ordered set in which callees come first.
    bitcode: dict[bytes, None]
    # By symbol: the shared functions, which the modules only declare.
    shared: dict[str, SharedCode]
    # By symbol: the Python objects that a function needs, as it does for `print`.
    environments: dict[str, Any]

    def add(self, callee: "Code") -> None:
        self.bitcode.update(callee.bitcode)
        self.shared.update(callee.shared)
        self.environments.update(callee.environments)

    def load_objects(self, codegen: Any) -> None:
        engine = codegen._engine
        for symbol, shared in self.shared.items():
            if not engine.is_symbol_defined(symbol):
                engine._defined_symbols.add(symbol)
                engine._ee.add_object_file(llvm.ObjectFileRef.from_data(shared.object_file))

    def set_environments(self, codegen: Any) -> None:
        for symbol, environment in self.environments.items():
            if codegen._engine.get_global_value_address(symbol):
                codegen.set_env(symbol, environment)


class Part(JITCodeLibrary):
    """The code of one function, which can run only once it is linked into a `Program`."""

    def __init__(self, codegen: Any, name: str, code: Code | None = None) -> None:
        super().__init__(codegen, name)
        self.code, self._finalized = code or Code({}, {}, {}), code is not None

    def finalize(self) -> None:
        self._gather_callees()
        # The linker then takes a function only if it is called, and only once.
        for function in _exported(self._final_module):
            function.linkage = "linkonce_odr"
        self.code.bitcode[self._final_module.as_bitcode()] = None
        self._finalized = True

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

    def _optimize_final_module(self) -> None:
        """Level 3 and interleaved loops would take half as long again, for little more speed."""
        tuning = llvm.create_pipeline_tuning_options(speed_level=2)
        tuning.loop_vectorization, tuning.loop_interleaving = True, False
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)

    def _gather_callees(self) -> None:
        """Add to `code` that of the callees, whether they are ours or Numba's."""
        self._finalize_dynamic_globals()
        for variable in self._final_module.global_variables:
            if environment := lookup_environment(variable.name):
                self.code.environments[variable.name] = environment
        for library in dict.fromkeys(self._linking_libraries):
            self._dynamic_globals += library._dynamic_globals
            if isinstance(library, Part):
                self.code.add(library.code)
            else:
                self.code.bitcode[library._get_module_for_linking().as_bitcode()] = None
        self._linking_libraries = []

    def _link_callees(self) -> set[str]:
        """Link all callees into this module. Gives the symbols that it defined before."""
        self._gather_callees()
        own = {f.name for f in self._final_module.functions if not f.is_declaration}
        for bitcode in reversed(self.code.bitcode):  # the linker drops what nothing calls yet
            self._final_module.link_in(llvm.parse_bitcode(bitcode))
        self.code.bitcode.clear()
        # LLVM may then change how a function is called, and drop one that it has inlined.
        # It needs a new name, because the JIT would hand it to any later code that uses the old.
        for function in _exported(self._final_module):
            if function.name not in own:
                function.linkage, function.name = "internal", f"{function.name}.internal"
        return own

    def _get_module_for_linking(self) -> Any:
        """All the code, for a caller that plain `numba.njit` compiles and may cache."""
        module = llvm.parse_assembly(str(self._codegen._create_empty_module(self.name)))
        for bitcode in (*self.code.bitcode, *(each.bitcode for each in self.code.shared.values())):
            callee = llvm.parse_bitcode(bitcode)
            for function in _exported(callee):
                function.linkage = "weak_odr"
            module.link_in(callee)
        return module


class SharedPart(Part):
    """The machine code of one function, which several programs call."""

    def finalize(self) -> None:
        (symbol,) = self._link_callees()
        self._optimize_final_module()
        bitcode = self._final_module.as_bitcode()
        object_file = self._codegen._tm.emit_object(self._final_module)
        self.code.shared[symbol] = SharedCode(object_file, bitcode)
        self._finalized = True


class Program(Part):
    """The machine code of a function that Python calls."""

    def finalize(self) -> None:
        self._link_callees()
        self.code.load_objects(self._codegen)
        JITCodeLibrary.finalize(self)
        self.code.set_environments(self._codegen)

    def _verify_declare_only_symbols(self) -> None:
        """Numba would object to the shared functions, which are only declared."""

    _get_module_for_linking = JITCodeLibrary._get_module_for_linking


def _exported(module: Any) -> list[Any]:
    """The functions that a module defines, and that other modules can call."""
    hidden = llvm.Linkage.internal, llvm.Linkage.private
    return [f for f in module.functions if not f.is_declaration and f.linkage not in hidden]
