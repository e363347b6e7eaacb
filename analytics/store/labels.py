"""Finding a run's player by the label that a user has typed."""

import difflib
from typing import NamedTuple

import duckdb

from ..errors import RunError

LABELS_SHOWN = 12


class PlayerRow(NamedTuple):
    """A row of `players`."""

    player_id: int
    label: str
    kind: str
    bot: str
    genes: list[float]


def find_player(database: duckdb.DuckDBPyConnection, label: str) -> PlayerRow:
    """Letter case counts only where two labels differ by it. A number may be a `player_id`.

    Of an arena's bots that have had one label, it is the last.
    """
    label = label.strip()
    conditions = [("label = ?", label), ("lower(label) = lower(?)", label)]
    if label.lower() == "champion":  # an extended training numbers its champions
        conditions += [
            ("player_id IN (SELECT player_id FROM leaderboard WHERE status = ?)", "champion")
        ]
    if label.isdecimal():
        conditions += [("player_id::VARCHAR = ?", label)]
    for condition, value in conditions:
        query = f"SELECT {', '.join(PlayerRow._fields)} FROM players WHERE {condition}"
        rows = database.execute(f"{query} ORDER BY player_id DESC LIMIT 2", [value]).fetchall()
        if len(rows) > 1 and database.sql("SELECT kind FROM runs").fetchall() != [("arena",)]:
            raise RunError(f"several players of this run are called {label}. Give a `player_id`.")
        if rows:
            return PlayerRow(*rows[0])
    query = "SELECT label FROM players GROUP BY label ORDER BY min(player_id) LIMIT 1000"
    known = [own for (own,) in database.sql(query).fetchall()]
    if len(known) > LABELS_SHOWN:
        known = difflib.get_close_matches(label, known, LABELS_SHOWN, cutoff=0)
    raise RunError(f"the run has no player {label!r}. It has {', '.join(known) or 'none yet'}.")
