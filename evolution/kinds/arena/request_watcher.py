"""Looking for requests in the background, so that a bucket that is slow or down stops no game."""

import threading
import time
from concurrent.futures import Future

from ....analytics.errors import StorageError
from ....analytics.store.interface import Store
from ...stored.registry import Request, requests_after

SECONDS = {True: 0.25, False: 1}  # by whether it is a disk: a bucket charges for each look


class RequestWatcher:
    """Reads an arena's new requests in a thread of its own."""

    def __init__(self, store: Store) -> None:
        self._store, self._due = store, 0.0
        self._looking: tuple[int, Future[list[Request]]] | None = None

    def collect(self, taken: int) -> list[Request]:
        """Those after the first `taken` that have been found. It never waits."""
        if self._looking and self._looking[1].done():
            (after, found), self._looking = self._looking, None
            self._due = time.monotonic() + SECONDS[self._store.locks]
            return found.result()[taken - after :]
        if not self._looking and time.monotonic() >= self._due:
            self._looking = taken, Future()
            threading.Thread(target=self._look, args=self._looking, daemon=True).start()
        return []

    def _look(self, taken: int, found: Future[list[Request]]) -> None:
        try:
            found.set_result(list(requests_after(self._store, taken)))
        except StorageError:  # if that lasts, the next commit ends the run
            found.set_result([])
        except Exception as error:
            found.set_exception(error)
