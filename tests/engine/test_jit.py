"""Our way of compiling gives what plain Python gives, from an empty cache and from a full one."""

import os
import subprocess
import sys

import pytest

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


@compiled
def doubles(count):
    return np.array([double(number) for number in range(count)]).sum()


@numba.njit
def plain(exponent):
    return double(power_of_two(exponent))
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
def test_a_bounds_check_finds_an_index_that_is_negative_and_no_constant(run):
    calls = "from functions import *; fill(blank(SHEET), -1)"
    assert "IndexError" in run(calls, NUMBA_BOUNDSCHECK="1").stderr
