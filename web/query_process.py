"""One query of a user's, in a process of its own.

DuckDB's limit on memory leaves out some of its work, and it cannot be interrupted everywhere.
A process can be watched and killed.
"""

import itertools
import json
import signal
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import duckdb
import psutil

from ..analytics.errors import RunError, StorageError
from ..analytics.store.cells import csv_lines, rows_of, table_cell
from ..analytics.store.reader import Commit
from ..analytics.store.readonly import open_readonly, read
from ..analytics.store.sql import Warn, ask_sound_runs, read_commits

_ELSEWHERE = "Narrow it down, or use `tiltyard sql`, which has no such limit."
_REFUSED = 2


class OutOfTime(RunError):
    """A query has taken too long. It may do better when the machine is less busy."""


class Limits(NamedTuple):
    """What one query may use."""

    seconds: float = 20
    memory_bytes: int = 2_000_000_000
    shown_rows: int = 1000
    csv_rows: int = 100_000
    answer_bytes: int = 50_000_000
    cell_characters: int = 2000  # on the page. CSV has the whole text


def answer(
    runs: str,
    query: str,
    as_csv: bool,
    limits: Limits,
    warn: Warn = warnings.warn,
) -> bytes:
    """CSV, or else JSON with `columns`, `numeric`, `rows` and `more`.

    `warn` is told of each run that is left out.
    """
    left_out, _, output = ask_process(__name__, [runs, query, as_csv], limits).partition(b"\n")
    for warning in json.loads(left_out):
        warn(warning)
    return output


def ask_process(module: str, arguments: list[Any], limits: Limits) -> bytes:
    """The answer of a module that calls `respond` when it is run."""
    command, pipe = [sys.executable, "-P", "-m", module], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as process:
        try:
            output = _watch(process, json.dumps([*arguments, limits]).encode(), limits)
        finally:
            process.kill()
    if process.returncode == _REFUSED:
        raise RunError(output.decode())
    if process.returncode:
        raise RunError(f"DuckDB ended with status {process.returncode} on this query.")
    return output


def _watch(process: subprocess.Popen[bytes], job: bytes | None, limits: Limits) -> bytes:
    deadline, watched = time.monotonic() + limits.seconds, psutil.Process(process.pid)
    while time.monotonic() < deadline:
        if watched.memory_info().rss > limits.memory_bytes:
            raise _out_of_memory(limits)
        try:
            return process.communicate(job, timeout=0.05)[0]
        except subprocess.TimeoutExpired:
            job = None
    raise OutOfTime(f"the query took more than {limits.seconds:g} seconds. {_ELSEWHERE}")


def _out_of_memory(limits: Limits) -> RunError:
    return RunError(
        f"the query needs over {limits.memory_bytes / 1e9:g} GB of memory. {_ELSEWHERE}"
    )


def _evaluate(runs: str, query: str, as_csv: bool, limits: Limits) -> bytes:
    """A line of JSON with the warnings, and then the answer."""
    left_out: list[str] = []

    def ask(commits: list[Commit]) -> bytes:
        database = open_readonly(commits, limits.memory_bytes * 3 // 4)
        return (_csv if as_csv else _table)(read(database, query), limits)

    try:
        output = ask_sound_runs(read_commits(runs, left_out.append), ask, left_out.append)
    except duckdb.OutOfMemoryException:
        raise _out_of_memory(limits) from None
    except duckdb.PermissionException:
        raise RunError("the console only reads the runs, and no other file or address.") from None
    if len(output) > limits.answer_bytes:
        raise RunError(f"the result is over {limits.answer_bytes / 1e6:g} MB. {_ELSEWHERE}")
    return json.dumps(left_out).encode() + b"\n" + output


def _csv(relation: duckdb.DuckDBPyRelation, limits: Limits) -> bytes:
    rows = list(itertools.islice(rows_of(relation), limits.csv_rows + 1))
    if len(rows) > limits.csv_rows:
        raise RunError(f"the result has more than {limits.csv_rows:,} rows. {_ELSEWHERE}")
    text = "".join(csv_lines(relation.columns, rows))
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # Excel needs the mark


def _table(relation: duckdb.DuckDBPyRelation, limits: Limits) -> bytes:
    def cell(value: object) -> str | None:
        text, most = table_cell(value), limits.cell_characters
        return None if value is None else text[:most] + ("…" if len(text) > most else "")

    rows = list(itertools.islice(rows_of(relation), limits.shown_rows + 1))
    numbers = ("int", "integer", "bignum", "float", "double", "decimal")
    table = {
        "columns": relation.columns,
        "numeric": [kind.id.endswith(numbers) for kind in relation.types],
        "rows": [list(map(cell, row)) for row in rows[: limits.shown_rows]],
        "more": len(rows) > limits.shown_rows,
    }
    return json.dumps(table).encode()


def respond(evaluate: Callable[..., bytes]) -> None:
    """`evaluate` gets the arguments of `ask_process`, and then the limits."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C on the server needs no traceback
    *arguments, values = json.load(sys.stdin)
    limits = Limits(*values)
    signal.alarm(int(limits.seconds) + 5)  # in case the server is killed first
    try:
        sys.stdout.buffer.write(evaluate(*arguments, limits))
    # Arrow reports an error from the middle of a result as an OSError.
    except (ValueError, StorageError, duckdb.Error, OSError) as error:
        sys.stdout.buffer.write(str(error)[: limits.cell_characters].encode(errors="replace"))
        sys.exit(_REFUSED)


if __name__ == "__main__":
    respond(_evaluate)
