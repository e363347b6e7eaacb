"""The scores of a solver that has shown itself deterministic are used again, on this machine.

A case that comes a second time is played a second time, until a few have all given the same score.
From then on only a sample is. One that gives another score ends the reuse for that program.
"""

import contextlib
import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...ai.game import Batch, Note, Results
from ...engine.sources import cache_folder
from ...runner.programs.bot import ProgramBot

REUSED = "reused"  # the key of a note
FEWEST_AGREEMENTS = 4
CHECKED_ONE_IN = 17  # by game id. It is odd, so both places of a pair are checked
_TABLES = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS cases (program, "case", score, notes, PRIMARY KEY (program, "case"));
    CREATE TABLE IF NOT EXISTS checks (program PRIMARY KEY, agreed, differed);
"""


class Reuse(NamedTuple):
    """`game` says all that the scores depend on but the player, and `bots` the rest by bot id."""

    game: Any
    bots: Mapping[str, Any]

    def play(self, batch: Batch, play: Callable[[Batch], Results]) -> Results:
        """`play` is given the games that have no score to use again."""
        keys = [self._key(batch, game) for game in range(len(batch))]
        if not any(keys):
            return play(batch)
        known: dict[int, tuple[float, str]] = {}
        with self._opened() as database:
            for game, key in enumerate(keys):
                if (
                    key
                    and batch.game_ids[game] % CHECKED_ONE_IN
                    and (found := _trusted(database, key))
                ):
                    known[game] = found
        rest = np.array([game for game in range(len(batch)) if game not in known], np.int64)
        fixtures = {name: getattr(batch, name)[rest] for name in ("game_ids", "seeds", "seats")}
        played = play(replace(batch, **fixtures, keeps_losses=None))
        results = _spread(played, rest.tolist(), batch)
        with self._opened() as database:
            for game in np.setdiff1d(rest, [fault.game for fault in results.faults]).tolist():
                if (key := keys[game]) and results.ranks[game, 0]:
                    notes = [note[1:] for note in results.notes if note.game == game]
                    _remember(database, key, float(results.scores[game, 0]), json.dumps(notes))
            for key in filter(None, (keys[fault.game] for fault in results.faults)):
                _check(database, key, None)
        for game, (score, notes) in known.items():
            results.scores[game], results.ranks[game] = score, 1
            results.notes += [
                Note(game, *note) for note in [*json.loads(notes), (0, None, REUSED, "true")]
            ]
        return results

    def _key(self, batch: Batch, game: int) -> tuple[str, str] | None:
        player = int(batch.seats[game, 0])
        if not isinstance(bot := batch.bot(player), ProgramBot):
            return None
        program = _digest([bot.id, bot.source and bot.source.key, self.bots.get(bot.id)])
        return program, _digest(
            [int(batch.seeds[game]), batch.genomes[player, : len(bot.genes)].tolist()]
        )

    @contextlib.contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        (folder := cache_folder() / "cases").mkdir(parents=True, exist_ok=True)
        file = folder / f"{_digest(self.game)}.sqlite"
        with contextlib.closing(sqlite3.connect(file, timeout=60)) as database, database:
            database.executescript(_TABLES)
            yield database


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]


def _trusted(database: sqlite3.Connection, key: tuple[str, str]) -> tuple[float, str] | None:
    query = """SELECT score, notes FROM cases JOIN checks USING (program)
        WHERE program = ? AND "case" = ? AND agreed >= ? AND NOT differed"""
    return database.execute(query, (*key, FEWEST_AGREEMENTS)).fetchone()


def _remember(database: sqlite3.Connection, key: tuple[str, str], score: float, notes: str) -> None:
    _check(database, key, score)
    database.execute("INSERT OR IGNORE INTO cases VALUES (?, ?, ?, ?)", (*key, score, notes))


def _check(database: sqlite3.Connection, key: tuple[str, str], score: float | None) -> None:
    """Compare it with any earlier score of the case. A failure has none."""
    database.execute(
        """INSERT INTO checks SELECT program, score IS ?3, score IS NOT ?3 FROM cases
           WHERE program = ?1 AND "case" = ?2
           ON CONFLICT (program) DO UPDATE
           SET agreed = agreed + excluded.agreed, differed = differed + excluded.differed""",
        (*key, score),
    )


def _spread(played: Results, games: Sequence[int], batch: Batch) -> Results:
    """The results of some of a batch's games, in their places. The others have the first ending."""
    results = Results.empty(batch, played.ending_names)
    for column in "scores", "ranks", "turns", "endings", "seconds":
        getattr(results, column)[games] = getattr(played, column)
    for name in "faults", "notes", "transcripts":
        setattr(results, name, [x._replace(game=games[x.game]) for x in getattr(played, name)])
    return results
