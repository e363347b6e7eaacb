"""The player that `run:DIR:LABEL` names."""

import re
from pathlib import Path
from typing import NamedTuple

from ...ai.errors import InputError
from ...ai.genes import Value, decode
from ...analytics.store.interface import Store
from ...analytics.store.labels import PlayerRow, find_player
from ...analytics.store.locations import open_store
from ...analytics.store.manifest import RunInfo, read_manifest
from ...analytics.store.reader import read_commit
from ...analytics.store.sql import open_views
from ...runner.programs.bot import ProgramBot
from .contents import Digest
from .players import KeptPlayer
from .registry import BotRegistry, requests_after

PREFIX = "run:"
NOT_STORED = (
    "A run stores no program that is larger than its `bots_mb` allows, or that uses a hidden or "
    "private file. Nor did runs before format 3."
)


class StoredPlayer(NamedTuple):
    """A player, and the run that it comes from."""

    label: str
    kept: KeptPlayer
    run: RunInfo
    store: Store


def stored_player(name: str, base: Path) -> StoredPlayer:
    """`base` is where a relative path starts. Both the folder and the label may hold colons."""
    text = name[len(PREFIX) :].strip()
    for colon in re.finditer(":(?!//)", text):
        place, label = text[: colon.start()].strip(), text[colon.end() :]
        store = open_store(place if "://" in place else base / Path(place).expanduser())
        if manifest := read_manifest(store):
            return _find(store, manifest.run, label)
    raise InputError(f"{name} names no run and label. Write it as in run:runs/arena:v7")


def kept_player(store: Store, run: RunInfo, row: PlayerRow) -> KeptPlayer:
    if row.kind != ProgramBot.kind:
        if row.bot not in run.bots:
            raise InputError(f"{row.label} is a {row.kind}, and no bot")
        return KeptPlayer(bot=row.bot, genes=_genes(run, row), specs={})
    if not (digest := program_digest(store, run, row)):
        raise InputError(f"{store.location} has not stored the files of {row.label}. {NOT_STORED}")
    kept = KeptPlayer.read(store, digest)
    return kept.model_copy(update={"genes": decode(kept.specs, row.genes)})


def program_digest(store: Store, run: RunInfo, row: PlayerRow) -> Digest | None:
    """A genome that a training has made is of the run's first bot."""
    if run.kind == "arena":
        return _registry(store).entries[row.player_id].player
    is_named = row.player_id < len(run.identity.get("players", ()))
    return run.kept_bots.get(row.player_id if is_named else 0)


def _find(store: Store, run: RunInfo, label: str) -> StoredPlayer:
    if run.kind == "arena":  # which may have bots that have yet to play
        entry = (registry := _registry(store)).entries[registry.find(label)]
        return StoredPlayer(entry.label, KeptPlayer.read(store, entry.player), run, store)
    with open_views([commit := read_commit(store)]) as database:
        row, run = find_player(database, label), commit.manifest.run
    return StoredPlayer(row.label, kept_player(store, run, row), run, store)


def _registry(store: Store) -> BotRegistry:
    (registry := BotRegistry()).take(requests_after(store, 0))
    return registry


def _genes(run: RunInfo, row: PlayerRow) -> dict[str, Value]:
    return {
        name: spec["choices"][int(x)] if spec["choices"] else int(x) if spec["type"] == "int" else x
        for (name, spec), x in zip(run.bots[row.bot].items(), row.genes, strict=True)
    }
