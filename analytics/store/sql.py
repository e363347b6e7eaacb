"""DuckDB views over one run or many."""

import json
import warnings
from collections import Counter
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import pyarrow as pa

from ..errors import RunError
from .leaderboard import with_elo
from .locations import open_store
from .reader import Commit, Remote, Source, find_runs, read_commit, read_through
from .schemas import SCHEMAS
from .status import status_of

T = TypeVar("T")
Warn = Callable[[str], object]

_NOT_DAMAGE = (
    duckdb.ParserException,
    duckdb.BinderException,
    duckdb.CatalogException,
    duckdb.ConversionException,
    duckdb.PermissionException,
    duckdb.OutOfMemoryException,
)
# Tables that are small enough to stand in each run's manifest.
_FROM_MANIFEST = {
    "runs": {
        "run_id": "VARCHAR",
        "kind": "VARCHAR",
        "game": "VARCHAR",
        "seed": "BIGINT",
        "status": "VARCHAR",
        "started_at": "TIMESTAMP",
        "config": "JSON",
        "result": "JSON",
        "revisions": "VARCHAR[]",
        "format": "INTEGER",
        "location": "VARCHAR",
        "error": "VARCHAR",
        "version": "INTEGER",
    },
    "gene_specs": {
        "run_id": "VARCHAR",
        "bot": "VARCHAR",
        "position": "INTEGER",
        "gene": "VARCHAR",
        "type": "VARCHAR",
        "scale": "VARCHAR",
        "min": "DOUBLE",
        "max": "DOUBLE",
        "choices": "VARCHAR[]",
    },
    "effects": {
        "run_id": "VARCHAR",
        "gene": "VARCHAR",
        "elo": "DOUBLE",
        "elo_low": "DOUBLE",
        "elo_high": "DOUBLE",
        "matters": "BOOLEAN",
        "direction": "VARCHAR",
        "best": "VARCHAR",
    },
    "verdicts": {
        "run_id": "VARCHAR",
        "claim": "VARCHAR",
        "gain_proven": "BOOLEAN",
        "reasons": "VARCHAR[]",
        "player": "VARCHAR",
        "opponent": "VARCHAR",
        "elo": "DOUBLE",
        "elo_low": "DOUBLE",
        "elo_high": "DOUBLE",
        "games": "BIGINT",
        "samples": "BIGINT",
        "discounts": "VARCHAR[]",
        "errors": "BIGINT",
        "opponent_errors": "BIGINT",
        "look": "INTEGER",
        "anytime": "BOOLEAN",
        "exhausted": "BOOLEAN",
        "test": "JSON",
        "candidates": "INTEGER",
    },
    "candidates": {
        "run_id": "VARCHAR",
        "player": "VARCHAR",
        "status": "VARCHAR",
        "games": "BIGINT",
        "errors": "BIGINT",
        "elo": "DOUBLE",
        "elo_low": "DOUBLE",
        "elo_high": "DOUBLE",
    },
}
# An engine's move is followed by its score, depth and time, as in `e2e4 +0.31/12 0.104s`.
_WITH_SEARCHES = r"""
    SELECT * EXCLUDE (said), try_cast(nullif(said.pawns, '')::DOUBLE * 100 AS BIGINT) AS score,
           try_cast(replace(said.mate, 'M', '') AS BIGINT) AS mate,
           try_cast(said.depth AS INTEGER) AS depth, try_cast(said.seconds AS DOUBLE) AS seconds
    FROM (
        SELECT *, regexp_extract(
            line::VARCHAR, '^\S+ (?:(?:([-+]?\d+\.\d\d)|([-+]M\d+))/(\d+) )?(\d+\.\d{3})s$',
            ['pawns', 'mate', 'depth', 'seconds']
        ) AS said
        FROM (MOVES)
    )"""
_LAST_RATINGS = """
    FROM ratings
    QUALIFY row_number() OVER (PARTITION BY run_id, player_id ORDER BY round DESC) = 1"""
_LEADERBOARD = f"""
    CREATE VIEW leaderboard AS
    SELECT run_id,
           row_number() OVER (PARTITION BY run_id ORDER BY ranked_by DESC, player_id) AS place,
           player_id, label, generation, mu, sigma, games, status, elo, ranked_by
    FROM ({with_elo(_LAST_RATINGS)}) JOIN players USING (run_id, player_id)
    ORDER BY run_id, place"""


def connect(runs: str | Path) -> duckdb.DuckDBPyConnection:
    """An in-memory DuckDB with views over a run, or over all runs in a folder or bucket.

    It shows each run as of its newest commit. Connect again to see later games.
    A run that cannot be read is left out with a warning, unless no other can be read either.
    """
    return open_views(read_commits(runs))


def read_commits(runs: str | Path, warn: Warn = warnings.warn) -> list[Commit]:
    """`warn` is told of each run that is left out."""
    commits, damage = [], {}
    for run in find_runs(open_store(runs), remains=True):
        try:
            commits.append(read_commit(run))
        except (RunError, OSError) as error:
            damage[run.location] = str(error)
    if not commits and not damage:
        raise RunError(f"there is no run at {runs}. Name a run's folder, or a folder of runs.")
    _leave_out(damage, commits, warn)
    return commits


def ask_sound_runs(commits: list[Commit], ask: Callable[[list[Commit]], T], warn: Warn) -> T:
    """If `ask` fails on damage that only reading shows, ask again without those runs."""
    try:
        return ask(commits)
    except _NOT_DAMAGE:
        raise
    except (duckdb.Error, OSError):  # Arrow reports an error from within a result as an OSError
        damage = {}
        for commit in commits:
            try:
                read_through(commit)
            except RunError as error:
                damage[commit.store.location] = str(error)
        if not damage:
            raise
    sound = [commit for commit in commits if commit.store.location not in damage]
    _leave_out(damage, sound, warn)
    return ask(sound)


def _leave_out(damage: dict[str, str], sound: list[Commit], warn: Warn) -> None:
    if not sound:
        raise RunError("\n".join(damage.values()))
    for location, reason in damage.items():
        warn(f"the run {location} is left out: {reason}")


def open_views(commits: list[Commit]) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    database.execute("SET enable_progress_bar = false")
    by_id = _by_unique_id(commits)
    reach(database, sealed_sources(commits))
    for table, columns in _FROM_MANIFEST.items():
        rows = [row for item in by_id.items() for row in _manifest_rows(*item)[table]]
        database.execute(
            f"CREATE TABLE {table} AS SELECT unnest(from_json(?, ?), max_depth := 2)",
            [json.dumps(rows), json.dumps([columns])],
        )
    try:
        for table in sorted({*SCHEMAS, *(t for commit in commits for t in commit.sealed)}):
            _add_view(database, table, by_id)
    except duckdb.Error as error:
        raise RunError(f"a file of the run is missing or damaged: {error}") from error
    database.execute(files(__package__).joinpath("views.sql").read_text("utf-8"))  # pyright: ignore
    database.execute(_LEADERBOARD)
    return database


def _by_unique_id(commits: list[Commit]) -> dict[str, Commit]:
    """The same experiment in two folders has one id, which would mix them up in joins."""
    uses = Counter(commit.manifest.run.run_id for commit in commits)
    by_id = {}
    for commit in commits:
        run_id = commit.manifest.run.run_id
        by_id[run_id if uses[run_id] == 1 else f"{run_id}@{commit.store.location}"] = commit
    return by_id


def _manifest_rows(run_id: str, commit: Commit) -> dict[str, list[dict[str, Any]]]:
    run = commit.manifest.run
    row = run.model_dump(mode="json") | {
        "run_id": run_id,
        "format": commit.manifest.format,
        "location": commit.store.location,
        "status": status_of(commit.store, commit.manifest),
    }
    return {
        "runs": [row],
        "effects": [effect | {"run_id": run_id} for effect in run.effects],
        "verdicts": [row["verdict"] | {"run_id": run_id}] if run.verdict else [],
        "candidates": [candidate | {"run_id": run_id} for candidate in row["candidates"]],
        "gene_specs": [
            spec | {"run_id": run_id, "bot": bot, "position": position, "gene": gene}
            for bot, genes in run.bots.items()
            for position, (gene, spec) in enumerate(genes.items(), 1)
        ],
    }


def _add_view(database: duckdb.DuckDBPyConnection, table: str, by_id: dict[str, Commit]) -> None:
    branches, plain, recent = [], [], []
    if table in SCHEMAS:
        recent.append(SCHEMAS[table].insert(0, pa.field("run_id", pa.string())).empty_table())
    for run_id, commit in by_id.items():
        for rows in commit.recent.get(table, []):
            recent.append(rows.set_column(0, "run_id", pa.repeat(pa.scalar(run_id), len(rows))))
        paths = commit.sealed.get(table, [])
        if run_id == commit.manifest.run.run_id:
            plain += paths
        elif paths:
            branches.append(f"SELECT * REPLACE ({_literal(run_id)} AS run_id) {scan(paths)}")
    if plain:
        branches.append(f"SELECT * {scan(plain)}")
    if recent:
        # Copied, because a registered Arrow table is not visible to the connection's cursors.
        database.execute("CREATE SCHEMA IF NOT EXISTS recent")
        database.from_arrow(pa.concat_tables(recent)).create(f"recent.{table}")
        branches.append(f"SELECT * FROM recent.{table}")
    query = " UNION ALL ".join(branches)
    if table == "players":
        query = f"SELECT * REPLACE ({_present_label(by_id)} AS label) FROM ({query})"
    if table == "moves":
        query = _WITH_SEARCHES.replace("MOVES", query)
    database.execute(f"CREATE VIEW {table} AS {query}")


def _present_label(by_id: dict[str, Commit]) -> str:
    """A stored row never changes, so a manifest says who has been renamed since."""
    cases = [
        f"WHEN player_id = {player} AND run_id = {_literal(run_id)} THEN {_literal(label)}"
        for run_id, commit in by_id.items()
        for player, label in commit.manifest.run.labels.items()
    ]
    return f"CASE {' '.join(cases)} ELSE label END" if cases else "label"


def sealed_sources(commits: list[Commit]) -> list[Source]:
    return [source for commit in commits for files in commit.sealed.values() for source in files]


def reach(database: duckdb.DuckDBPyConnection, sources: list[Source]) -> None:
    """Let a database read those of these files that lie in buckets."""
    if remote := [source for source in sources if isinstance(source, Remote)]:
        from .remote import RemoteFiles

        database.register_filesystem(RemoteFiles(remote))


def scan(paths: list[Source]) -> str:
    """The FROM clause for these files. DuckDB would take a folder called `a=b` for a column."""
    names = ", ".join(_literal(as_pattern(path)) for path in paths)
    return f"FROM read_parquet([{names}], hive_partitioning = false)"


def as_pattern(path: Source) -> str:
    """DuckDB reads every path as a pattern."""
    return str(path).translate(str.maketrans({"*": "[*]", "?": "[?]", "[": "[[]"}))


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
