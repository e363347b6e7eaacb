"""How a run stands: its status, and how far it has come."""

from typing import NamedTuple

from ..analytics.store.interface import Store
from ..analytics.store.manifest import Manifest
from ..analytics.store.status import status_of
from ..evolution.kinds.arena.records import KIND as ARENA
from ..evolution.people.records import HUMAN


class GameCount(NamedTuple):
    """The games that a run has played, and those that it has planned."""

    games: int
    planned: int | None  # None at the end, and where the run has no plan


def badge_of(store: Store, manifest: Manifest) -> str:
    """The run's status, except where "stopped" would name something that has not happened."""
    status = status_of(store, manifest)
    if status == "stopped" and manifest.run.kind == HUMAN:
        return "open"
    is_new = manifest.run.kind == ARENA and not manifest.rows("games")
    return "new" if status == "stopped" and is_new else status


def played(manifest: Manifest) -> GameCount:
    run = manifest.run
    games = manifest.rows("games") or (run.result or {}).get("games", 0)
    if run.status == "finished":
        return GameCount(games, None)
    planned = run.planned or run.config.get("games")
    return GameCount(games, planned if planned and planned >= games else None)
