"""A run's games in their game's own format, such as PGN, or as training data."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb

from ...ai.errors import InputError
from ...ai.game import Move
from ...analytics.store.locations import open_store
from ...analytics.store.manifest import RunInfo, read_manifest
from ...analytics.store.sql import connect
from ...runner.catalogue import find_game
from ...runner.engine_game import Record

GAMES_AT_ONCE = 2000


def write_records(run: str | Path, format: str) -> Iterator[str]:
    """In the order of their ids. Void games count for nobody, and are left out."""
    if (manifest := read_manifest(open_store(run))) is None:
        raise InputError(f"there is no run at {run}. --format {format} takes the folder of a run.")
    info = manifest.run
    game: Any = find_game(info.game) if "package" in info.identity else None
    if not (game and game.record_format and format in (game.record_format, "positions")):
        raise InputError(
            f"{run} is a run of {info.game}, whose games cannot be written as {format}"
        )
    write = game.write_record if format == game.record_format else game.write_positions
    with connect(run) as database:
        (last,) = database.sql("SELECT coalesce(max(game_id), -1) FROM games").fetchall()[0]
        for first in range(0, last + 1, GAMES_AT_ONCE):
            yield from map(write, _records(database, info, first))


def _records(database: duckdb.DuckDBPyConnection, run: RunInfo, first: int) -> Iterator[Record]:
    def by_game(columns: str, source: str, order: str = "ALL") -> dict[int, list[Any]]:
        query = f"SELECT game_id, {columns} FROM {source} WHERE game_id >= ? AND game_id < ?"
        rows = database.execute(f"{query} ORDER BY {order}", [first, first + GAMES_AT_ONCE])
        groups = itertools.groupby(rows.fetchall(), key=lambda row: row[0])
        return {game_id: [row[1:] for row in own] for game_id, own in groups}

    players = "seats JOIN players USING (run_id, player_id)"
    seats = by_game("label, score, error", players, "game_id, seat")
    moves = by_game("seat, line", "moves", "game_id, step")
    notes = by_game("seat, turn, key, value", "notes")
    shared = run.run_id, run.started_at, run.config["options"]
    for game_id, ((pair_id, ending),) in by_game("pair_id, ending", "games").items():
        if ending != "void":
            labels, scores, errors = zip(*seats[game_id], strict=True)
            played = list(itertools.starmap(Move, moves.get(game_id, ())))
            about = game_id, pair_id, ending, labels, scores, errors
            yield Record(*shared, *about, played, notes.get(game_id, []))
