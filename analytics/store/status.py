"""A run's status now. A driver that is killed leaves "running" in its last commit."""

from datetime import UTC, datetime

from .interface import Store
from .manifest import Manifest, Status, newest_number

# Where there are no locks, a live driver commits every few seconds. This leaves room for a slow
# start, and for clocks that differ.
SILENT_SECONDS = 120


def status_of(store: Store, manifest: Manifest) -> Status:
    """As of this commit, unless its driver has died without making another."""
    if manifest.run.status != "running":
        return manifest.run.status
    age = (datetime.now(UTC) - manifest.written_at).total_seconds()
    is_gone = store.abandoned() if store.locks else age > SILENT_SECONDS
    # A driver that ends well commits before it goes, so look for that commit only now.
    return "stopped" if is_gone and newest_number(store) == manifest.number else "running"
