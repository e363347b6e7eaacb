"""SQL from someone who may read the runs, and do nothing else."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb

from ..errors import RunError
from .reader import Commit
from .sql import as_pattern, open_views, read_commits, sealed_sources

# DuckDB lets a query write to any file that it may read. So the query's own shape is checked too:
# a SELECT can hold a COPY in its WITH, and some table functions write logs or run more SQL.
_NODES = {"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"}
_TABLE_FUNCTIONS = ("range", "generate_series", "unnest", "json_each", "json_tree")
_ONLY_READS = (
    "the console only reads: give one SELECT, DESCRIBE, SUMMARIZE or SHOW, "
    "or a PIVOT that lists its values with IN."
)


def connect_readonly(runs: str | Path, memory_bytes: int) -> duckdb.DuckDBPyConnection:
    return open_readonly(read_commits(runs), memory_bytes)


def open_readonly(commits: list[Commit], memory_bytes: int) -> duckdb.DuckDBPyConnection:
    """The usual views, with no way to other files, extensions, the network or the settings."""
    database = open_views(commits)
    files = sealed_sources(commits)
    settings = {
        "temp_directory": "",
        "memory_limit": f"{memory_bytes}B",
        "allowed_paths": [*map(str, files), *map(as_pattern, files)],
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
        "enable_external_access": False,
        "lock_configuration": True,
    }
    for name, value in settings.items():
        database.execute(f"SET {name} = ?", [value])
    return database


def read(database: duckdb.DuckDBPyConnection, query: str) -> duckdb.DuckDBPyRelation:
    [(tree,)] = database.execute("SELECT json_serialize_sql(?)", [query]).fetchall()
    try:
        if (parsed := json.loads(tree)).get("error_type") == "parser":
            database.extract_statements(query)  # fails again, and this time with line and caret
        _check(parsed)
    except duckdb.ParserException as error:
        raise RunError(str(error)) from None
    except RecursionError:
        raise RunError("the query is nested too deeply. Split it up with WITH.") from None
    return database.sql(query)


def _check(tree: dict[str, Any]) -> None:
    if tree["error"]:
        raise RunError(tree["error_message"] if tree["error_type"] == "parser" else _ONLY_READS)
    if not tree["statements"]:
        raise RunError("the query is empty. Try: SELECT * FROM leaderboard")
    if len(tree["statements"]) > 1:
        raise RunError(_ONLY_READS)
    for node in objects_in(tree):
        kind = str(node.get("type"))
        if kind.endswith("_NODE") and kind not in _NODES:
            raise RunError(_ONLY_READS)
        if kind == "TABLE_FUNCTION":
            name = node["function"].get("function_name", "")
            if name.lower() not in _TABLE_FUNCTIONS:
                raise RunError(
                    f"the console only reads the runs, so {name}() is not available. "
                    f"Its table functions are {', '.join(_TABLE_FUNCTIONS)}."
                )


def objects_in(tree: Any) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for branch in tree:
            yield from objects_in(branch)
