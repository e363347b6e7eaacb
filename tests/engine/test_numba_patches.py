"""Each private part of Numba that Tiltyard changes or reads. A new release may have moved any."""

import pkgutil
import subprocess
import sys

import numba
import pytest

from tiltyard.engine import jit

SYMBOLS = [
    "numba.core.bytecode:FunctionIdentity._unique_ids",
    "numba.core.caching:IndexDataCacheFile.load",
    "numba.core.caching:FunctionCache._index_key",
    "numba.core.caching:UserWideCacheLocator.get_cache_path",
    "numba.core.caching:CompileResultCacheImpl._locator_classes",
    "numba.core.caching:FunctionCache._impl_class",
    "numba.core.caching:FunctionCache._guard_against_spurious_io_errors",
    "numba.core.caching:FunctionCache._load_overload",
    "numba.core.caching:FunctionCache.load_overload",
    "numba.core.codegen:JITCodeLibrary._finalize_dynamic_globals",
    "numba.core.codegen:JITCodeLibrary._get_module_for_linking",
    "numba.core.codegen:JITCodeLibrary._optimize_final_module",
    "numba.core.codegen:JITCodeLibrary._optimize_functions",
    "numba.core.codegen:JITCodeLibrary._verify_declare_only_symbols",
    "numba.core.codegen:JITCPUCodegen._pass_builder",
    "numba.core.dispatcher:Dispatcher._numba_type_",
    "numba.core.dispatcher:Dispatcher._reduce_states",
    "numba.core.dispatcher:Dispatcher.get_call_template",
    "numba.core.environment:lookup_environment",
    "numba.core.errors:termcolor",
    "numba.core.lowering:Lower._disable_sroa_like_opt",
    "numba.core.lowering:Lower._find_singly_assigned_variable",
    "numba.core.lowering:Lower.alloca",
    "numba.core.lowering:Lower.emit_environment_object",
    "numba.core.lowering:Lower.lower_expr",
    "numba.core.lowering:Lower.lower_getitem",
    "numba.core.lowering:Lower.lower_setitem",
    "numba.core.lowering:Lower.storevar",
    "numba.core.typed_passes:NativeLowering.lowering_class",
    "numba.core.types:BaseFunction.get_call_type",
    "numba.core.runtime.nrt:rtsys.initialize",
    "numba.core.cpu:CPUTargetOptions._nrt",
    "numba.core.cgutils:alloca_once",
    "numba.core.cgutils:get_or_insert_function",
]
OTHER_RELEASE = """
import numba, sys
numba.version_info = numba.version_info._replace(short=(0, 99))
from tiltyard.engine.jit import routine
print(routine(lambda n: 2 * n)(21), "tiltyard.engine.numba_patches" in sys.modules)
"""


def test_the_installed_release_is_a_tested_one_and_has_every_symbol():
    assert jit.IS_PATCHED
    assert all(pkgutil.resolve_name(symbol) is not None for symbol in SYMBOLS)
    assert hasattr(numba.njit(lambda: 0), "_cache")


@pytest.mark.slow
def test_another_release_is_left_as_it_is_and_still_compiles():
    assert subprocess.check_output([sys.executable, "-c", OTHER_RELEASE], text=True) == "42 False\n"
