"""Our way of compiling gives what plain Python gives, from an empty cache and from a full one."""

import gc
import os
import pickle
import subprocess
import sys

import numba
import pytest
from numba.core import bytecode, errors

from tiltyard.engine.bits import has
from tiltyard.engine.jit import lean

FUNCTIONS = """
import numba
import numpy as np

from tiltyard.engine.jit import compiled, lean, routine, shared
from tiltyard.engine.records import blank, layout

PAIR = layout("left right")
SHEET = layout("", ("cells", np.int32, (2, 3)), ("pairs", PAIR, (2,)))


@routine
def double(number):
    if number < 0:
        raise ValueError("below 0")
    return 2 * number


@shared
def power_of_two(exponent):
    return 1 if exponent == 0 else double(power_of_two(exponent - 1))


@lean
def announce(number):
    print("number", number)


@lean
def fill(sheet, row):
    sheet.cells[row, 2], sheet.pairs[0].right = power_of_two(3), 5
    sheet.pairs[row] = sheet.pairs[0]
    announce(sheet.cells[row, -1])
    return sheet.cells[-1, 2] + sheet.pairs[1].right


@routine
def fibonacci(unused, number):
    # LLVM cannot inline this, and drops the first argument where it knows every caller.
    return number if number < 2 else fibonacci(unused, number - 1) + fibonacci(unused, number - 2)


@shared
def left_of(record):
    return record.left


@compiled
def doubles(count):
    return np.array([double(number) for number in range(count)]).sum()


@numba.njit
def plain(exponent):
    return double(power_of_two(exponent))


@numba.njit(cache=True)
def plain_and_cached(exponent):
    return power_of_two(exponent)


@numba.njit
def plain_fibonacci(number):
    return fibonacci(0, number)


@numba.njit
def plain_item(items, index):
    return double(items[index]) // index
"""
CALLS = """
from functions import *

print(fill(blank(SHEET), 1), power_of_two(4), doubles(4), plain(5))
try:
    doubles(0) + double(-1)
except ValueError as error:
    print(error)
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "functions.py").write_text(FUNCTIONS)

    def run(calls, **settings):
        env = os.environ | {"TILTYARD_CACHE": str(tmp_path / "cache")} | settings
        command = [sys.executable, "-c", calls]
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    return run


@pytest.mark.slow
def test_compiled_code_agrees_with_python_however_much_of_it_is_cached(run):
    expected = "number 8\n13 16 12 64\nbelow 0\n"
    assert run(CALLS, NUMBA_DISABLE_JIT="1").stdout == expected
    assert run("from functions import *; print(power_of_two(1))").stdout == "2\n"
    assert run(CALLS).stdout == expected
    misses = "print(sum(len(f.stats.cache_misses) for f in (fill, power_of_two, doubles, double)))"
    assert run(CALLS + misses).stdout == expected + "0\n"


@pytest.mark.slow
def test_numbas_checks_apply_though_the_cache_has_code_without_them(run):
    calls = "from functions import *; fill(blank(SHEET), {})"
    assert run(calls.format(1)).returncode == 0
    assert "IndexError" in run(calls.format(-1), NUMBA_BOUNDSCHECK="1", NUMBA_DEBUGINFO="1").stderr


@pytest.mark.slow
def test_a_users_function_that_calls_ours_keeps_numbas_rules_and_numbas_cache(run):
    calls = """
from functions import *

print(plain_and_cached(3), plain_item(np.arange(4), -1))
plain_item(np.arange(4), 0)
"""
    first, second = run(calls), run("from functions import *; print(plain_and_cached(3))")
    assert (first.stdout, second.stdout) == ("8 -6\n", "8\n")
    assert "ZeroDivisionError" in first.stderr


@pytest.mark.slow
def test_a_users_function_does_not_call_the_copy_that_was_optimised_for_ours(run):
    calls = "from functions import *; print(fibonacci(0, 20), plain_fibonacci(20))"
    assert run(calls).stdout == "6765 6765\n"


@pytest.mark.slow
def test_what_two_processes_compiled_for_two_layouts_is_kept_apart(run, tmp_path):
    def lefts(*layouts):
        calls = f"""
from functions import *

for fields in {layouts}:
    print(left_of(np.array([(1, 2)], layout(fields)).view(np.recarray)[0]), end="")
"""
        return run(calls).stdout

    assert (lefts("left right"), lefts("right left")) == ("1", "2")
    assert lefts("left right", "right left") == "12"
    # Two processes that store at the same moment may both take the same file.
    first, second = sorted(tmp_path.glob("cache/**/*left_of-*.nbc"))
    first.write_bytes(second.read_bytes())
    assert lefts("left right") == "1"


def test_a_mistake_is_reported_with_its_line_and_leaves_numba_as_it_was(tmp_path, monkeypatch):
    monkeypatch.setenv("TILTYARD_CACHE", str(tmp_path))

    def patched():
        numbering = bytecode.FunctionIdentity._unique_ids
        return gc.get_threshold(), numba.types.Function.get_call_type, numbering, errors.termcolor()

    before = patched()
    with pytest.raises(errors.TypingError, match=r"(?s)Unknown attribute 'left'.*number\.left"):
        lean(lambda number: number.left)(1)
    assert patched() == before


def test_a_compiled_function_can_be_sent_to_another_process():
    calls = "import pickle, sys; print(pickle.load(sys.stdin.buffer)(5, 2))"
    output = subprocess.check_output([sys.executable, "-c", calls], input=pickle.dumps(has))
    assert output == b"True\n"
