"""`tiltyard sql`"""

import contextlib
import itertools
import sys
from enum import StrEnum
from typing import Annotated

from typer import Argument, Option

from ..analytics.errors import RunError
from ..analytics.store.cells import Rows, csv_lines, json_of, rows_of, table_cell
from ..evolution.display import printable
from .output import show_table
from .reaching import OfCluster, readable_runs

TABLE_ROWS = 1000


class Format(StrEnum):
    """How `sql` can print its rows."""

    table = "table"
    csv = "csv"
    json = "json"


def sql(
    runs: Annotated[str, Argument(metavar="RUNS", help="A run, or a folder of runs.")],
    query: Annotated[str, Argument(metavar="QUERY", help="DuckDB SQL. Try SHOW TABLES.")],
    format: Annotated[Format, Option(case_sensitive=False)] = Format.table,
    cluster: OfCluster = None,
) -> None:
    """Query runs with SQL, also while they are going."""
    with readable_runs(runs, cluster) as place:
        _answer(place, query, format)


def _answer(runs: str, query: str, format: Format) -> None:
    import duckdb

    from ..analytics.store.reader import Commit, foreign_files, read_through
    from ..analytics.store.sql import ask_sound_runs, open_views, read_commits

    if not query.strip():
        raise RunError("the query is empty. Try: SELECT * FROM leaderboard")
    commits = read_commits(runs, _warn)
    for name in (name for commit in commits for name in foreign_files(commit)):
        _warn(f"{name} is not of this run, and is left out.")
    databases = contextlib.ExitStack()

    def begin(asked: list[Commit]) -> tuple[list[Commit], list[str], Rows] | None:
        """Up to the first row. After that, output has begun, and it is too late to ask again."""
        if (relation := databases.enter_context(open_views(asked)).sql(query)) is None:
            return None
        rows = rows_of(relation)
        return asked, relation.columns, itertools.chain([*itertools.islice(rows, 1)], rows)

    with databases:
        try:
            if begun := ask_sound_runs(commits, begin, _warn):
                commits, columns, rows = begun
                try:
                    _WRITERS[format](columns, rows)
                except OSError as error:
                    if error.errno is None:  # Arrow's, and not the output's
                        for commit in commits:
                            read_through(commit)
                    raise
        except duckdb.Error as error:
            raise RunError(str(error)) from error


def _warn(text: str) -> None:
    print(printable(f"Warning: {text}"), file=sys.stderr)


def _write_table(columns: list[str], rows: Rows) -> None:
    first = [
        [table_cell(value) for value in row]
        for _, row in zip(range(TABLE_ROWS), rows, strict=False)
    ]
    show_table(columns, first)
    if next(rows, None) is not None:
        print(f"Only the first {TABLE_ROWS:,} rows. --format csv gives all.", file=sys.stderr)


def _write_csv(columns: list[str], rows: Rows) -> None:
    sys.stdout.writelines(csv_lines(columns, rows))


def _write_json(columns: list[str], rows: Rows) -> None:
    keys: list[str] = []
    for name in columns:  # an object cannot hold one key twice
        while name in keys:
            name += "_"
        keys.append(name)
    sys.stdout.write("[")
    for number, row in enumerate(rows):
        sys.stdout.write((",\n" if number else "") + json_of(dict(zip(keys, row, strict=True))))
    sys.stdout.write("]\n")


_WRITERS = {Format.table: _write_table, Format.csv: _write_csv, Format.json: _write_json}
