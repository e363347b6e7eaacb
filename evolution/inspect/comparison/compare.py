"""Two players of a stored run: their own games, their games against others, and the maps."""

import functools
import re
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from ....ai.errors import InputError
from ....analytics.stats.intervals import elo_of
from ....analytics.stats.splits import Split, find_splits
from ....analytics.store.labels import find_player
from ....analytics.store.locations import open_store
from ....analytics.store.manifest import RunInfo
from ....analytics.store.map_notes import map_notes
from ....analytics.store.reader import read_commit
from ....analytics.store.sql import open_views
from ....analytics.store.stored_pairs import stored_pairs
from .head_to_head import head_to_head
from .pairs import Leads, Pairs, Standard
from .result import Comparison, MapSplit
from .same_rivals import same_rivals

# The search for kinds of map takes the first so many games. They show a difference of 10 Elo.
MOST_SEARCHED = 200_000
_PLAIN_NAME = re.compile(r"[a-z_][a-z0-9_]*")


def compare(run: str | Path, player: str, other: str) -> Comparison:
    """Compare two players of a run or an arena, by their labels. It plays no game."""
    commit = read_commit(open_store(run))
    with open_views([commit]) as database:
        return compare_in(database, commit.manifest.run, commit.store.location, player, other)


def compare_in(
    database: duckdb.DuckDBPyConnection, run: RunInfo, location: str, player: str, other: str
) -> Comparison:
    rows = find_player(database, player), find_player(database, other)
    ids, labels = np.array([row.player_id for row in rows]), [row.label for row in rows]
    if ids[0] == ids[1]:
        raise InputError(f"name two different players, and not {labels[0]} twice")
    if not (seats := run.config.get("players")):
        raise InputError(f"{location} holds games at tables of people, which come in no pairs")
    size, standard = max(seats, 2), Standard.of(run)  # with one seat, a pair has two players' games
    own = f"""(FROM games WHERE game_id // {size} IN (
        SELECT game_id // {size} FROM seats WHERE player_id IN ({ids[0]}, {ids[1]})))"""
    pairs = Pairs(*stored_pairs(database, seats, own))

    @functools.cache
    def label_of(player_id: int) -> str:
        query = "SELECT label FROM players WHERE player_id = ?"
        return database.execute(query, [player_id]).fetchall()[0][0]

    met = (pairs.lineups == ids[0]).any(axis=1) & (pairs.lineups == ids[1]).any(axis=1)
    direct = head_to_head(pairs.pick(met), ids, labels, standard) if met.any() else None
    # Alone at its table, a player has the same score whoever it is paired with.
    has_rivals = not (met.all() or (seats == 1 and met.any()))
    common = same_rivals(pairs.pick(~met), ids, labels, label_of, standard) if has_rivals else None
    parts = [leads for *_, leads in filter(None, (direct, common)) if len(leads.leads)]
    notes, splits = _search(database, parts, standard) if parts else ([], [])
    if direct:
        direct.result.run = location
    seeds = direct.seeds if direct else ([], [])
    return Comparison(
        run=location,
        player=labels[0],
        other=labels[1],
        head_to_head=direct and direct.result,
        player_seeds=seeds[0],
        other_seeds=seeds[1],
        common=common and common[0],
        notes=notes,
        splits=splits,
    )


def _search(
    database: duckdb.DuckDBPyConnection, parts: list[Leads], standard: Standard
) -> tuple[list[str], list[MapSplit]]:
    """The notes that were searched, and what was found."""
    most = MOST_SEARCHED // len(parts)
    game_ids, seeds, leads, weights, games = (
        np.concatenate([own[:most] for own in column]) for column in zip(*parts, strict=True)
    )
    seeds = np.unique(seeds, return_inverse=True)[1]
    notes, weight = map_notes(database, game_ids, seeds), np.bincount(seeds, weights)
    by_seed, games = np.bincount(seeds, weights * leads) / weight, np.bincount(seeds, games)
    # Scores are brought to the scatter of a pair's result.
    unit = (3 * float(by_seed.std()) or 1) if standard.objective.by_score else 0
    splits = find_splits(
        by_seed / (unit or 1), weight.astype(float), notes, standard.worth.inflation
    )
    return list(notes), [
        MapSplit(
            condition=_condition(database, split),
            note=split.note,
            low=split.low,
            high=split.high,
            games=games[split.seeds].sum(),
            seeds=split.seeds.sum(),
            **_figures(split, unit),
            p_value=split.p_value,
        )
        for split in splits
    ]


def _figures(split: Split, unit: float) -> dict[str, Any]:
    """In Elo, or in a score if that has a unit."""
    leads = split.lead, split.lead - split.margin, split.lead + split.margin, split.lead_elsewhere
    return {
        f"{'gain' if unit else 'elo'}{end}": unit * lead if unit else elo_of(0.5 + lead)
        for end, lead in zip(("", "_low", "_high", "_elsewhere"), leads, strict=True)
    }


def _condition(database: duckdb.DuckDBPyConnection, split: Split) -> str:
    def literal(value: Any) -> str:
        if isinstance(value, str):
            return "'" + value.replace("'", "''") + "'"
        return repr(value).removesuffix(".0")

    name, query = (
        split.note,
        "FROM duckdb_keywords() WHERE keyword_name = ? AND keyword_category <> 'unreserved'",
    )
    if not _PLAIN_NAME.fullmatch(name) or database.execute(query, [name]).fetchall():
        name = '"' + name.replace('"', '""') + '"'
    if split.low is None:
        return f"{name} <= {literal(split.high)}"
    if split.high is None:
        return f"{name} >= {literal(split.low)}"
    if split.low == split.high:
        return f"{name} = {literal(split.low)}"
    return f"{name} BETWEEN {literal(split.low)} AND {literal(split.high)}"
