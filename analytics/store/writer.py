"""The one writer of a run: it gathers rows and commits them with the driver's state."""

import contextlib
import pickle
import threading
import time
import uuid
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from datetime import UTC, datetime
from functools import partial
from typing import Any, Self

import pyarrow as pa

from ..errors import RunError, StorageError
from . import snapshot
from .encoding import Encoded, LazyRows, Rows, encode, encode_lot, made, stamped
from .interface import PARTIAL, Store
from .manifest import (
    FOLDER,
    OWN_FILE,
    DataFile,
    Manifest,
    RunInfo,
    Status,
    manifest_name,
    newest_number,
    read_manifest,
    read_state,
)
from .reader import read_table
from .schemas import SCHEMAS

COMMIT_SECONDS = 2
# Where there are no locks, a driver commits this often even without news, to show that it lives.
HEARTBEAT_SECONDS = 5
# Small files are merged once there are this many, and sealed once they hold this much in memory.
MERGE_FILES = 12
SEAL_BYTES = 8 * 2**20
# Rows that pile up between commits are made and encoded elsewhere, in *lots* of this size.
LOT_BYTES, MOST_LOTS = 32 * 2**20, 128
UPLOADS = 8

Lot = Callable[[], dict[str, Encoded]]  # gives a file for each table


class Writer:
    """Used in a `with` block. `manifest` is the newest commit, or None for a new run."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.manifest: Manifest | None = None
        # Has a lot encoded elsewhere. The lot that it gives waits for that.
        self.delegate: Callable[[Lot], Lot] | None = None
        self._forget_news()
        self._unsealed: dict[str, list[pa.Table]] = {}
        self._writing: Future[None] | None = None
        self._committed_at = time.monotonic()
        self._swept, self.litter = False, set[str]()

    def __enter__(self) -> Self:
        if not self.store.lock():
            raise self._taken()
        with contextlib.ExitStack() as on_error:
            on_error.callback(self.store.unlock)
            self.manifest = read_manifest(self.store)
            if self.manifest and self.manifest.run.status == "running" and not self.store.locks:
                self._await_silence(self.manifest)
            on_error.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self.store.unlock()

    def state(self) -> Any:
        """The driver's state at the newest commit, or None."""
        if not (self.manifest and self.manifest.state):
            return None
        try:
            return read_state(self.store, self.manifest)
        except (OSError, RunError) as error:
            name = f"{self.store.location}/{self.manifest.state}"
            raise RunError(f"cannot resume, because {name} is missing or damaged") from error

    def start_over(self) -> None:
        """Let the next commit replace the run instead of adding to it."""
        if self.manifest:
            self.manifest = self.manifest.model_copy(update={"tables": {}, "state": None})

    def add(self, rows: Rows) -> None:
        """For the next commit. A table that `SCHEMAS` does not know is stored as it comes."""
        if isinstance(rows, dict):
            self._rows.append(rows)
            self._bytes += sum(table.get_total_buffer_size() for table in rows.values())
            return
        self._unmade.append(rows)
        self._unmade_bytes += rows.nbytes
        if self._unmade_bytes >= LOT_BYTES:
            self._close_lot()

    def hand_over(self) -> None:
        """Make a lot of what has piled up, if that is enough for files of its own."""
        if self._unmade_bytes >= SEAL_BYTES:
            self._close_lot()

    @property
    def due(self) -> bool:
        """Whether to commit now. True at once when rows pile up, which slows their source down."""
        if self._writing and self._writing.done():
            self.wait()
        if self._bytes >= SEAL_BYTES or len(self._lots) >= MOST_LOTS:
            return True
        waited = time.monotonic() - self._committed_at
        heartbeat = not self.store.locks and waited >= HEARTBEAT_SECONDS
        news = bool(self._rows or self._unmade or self._lots)
        return not self._writing and (heartbeat or (news and waited >= COMMIT_SECONDS))

    def commit(self, run: RunInfo, state: Any, files: Mapping[str, bytes] | None = None) -> None:
        """Start a commit in the background. `files`, such as the champion, are written after it."""
        self.wait()
        self.hand_over()
        news = self._rows + self._unmade, self._lots
        frozen = pickle.loads(pickle.dumps(run))  # as `deepcopy`, in a tenth of the time
        work = (frozen, *news, snapshot.pack(state), files or {})
        self._committed_at = time.monotonic()
        self._forget_news()
        self._writing = _in_background(self._write, *work)

    def abandon(self, status: Status, error: str | None) -> None:
        """Drop the rows since the last commit, and commit only how the run ended."""
        self.wait()
        if self.manifest:
            self._forget_news()
            run = self.manifest.run.model_copy(update={"status": status, "error": error})
            self.commit(run, self.state())

    def wait(self, timeout: float | None = None) -> None:
        """Wait for the commit under way. Once one has failed, this always raises its error."""
        if self._writing:
            self._writing.result(timeout)
            self._writing = None

    def _write(
        self,
        run: RunInfo,
        rows: list[Rows],
        lots: list[Lot],
        state: bytes,
        files: Mapping[str, bytes],
    ) -> None:
        old = self.manifest
        number = old.number + 1 if old else 0
        new = Manifest(
            number=number,
            written_at=datetime.now(UTC),
            run=run,
            tables=dict(old.tables) if old else {},
            state=f"state/{_stem(number)}.npz",
        )
        contents, tables = {str(new.state): state}, made(rows)

        def enter(table: str, file: Encoded, sealed: bool) -> None:
            name = f"{table}/{_stem(number)}.parquet"
            added = DataFile(name=name, rows=file.rows, size=len(file.data), sealed=sealed)
            new.tables[table], contents[name] = [*new.tables.get(table, []), added], file.data

        for table in sorted({*tables, *new.tables}):
            if file := self._extend(new, table, tables.get(table, [])):
                enter(table, file, sealed=not self._unsealed[table])
        while lots:
            for table, file in lots.pop(0)().items():
                enter(table, file, sealed=True)
        try:
            self._upload(list(contents.items()))
        except StorageError:
            if self.store.locks:  # give a full disk its space back
                for name in new.names() - (old.names() if old else set()):
                    self.store.delete(name)
            raise
        new.written_at = datetime.now(UTC)  # lots may have taken a while
        # Old manifests are deleted, so a number can be free and yet long overtaken.
        created = self.store.create(manifest_name(number), new.model_dump_json(indent=1).encode())
        if not created or newest_number(self.store) != number:
            raise self._taken()
        self.manifest = new
        for name, data in files.items():
            self.store.write(name, data)
        self.sweep(old)

    def sweep(self, old: Manifest | None = None) -> None:
        """Delete what the newest commit does not name. What resists stays in `litter` for later."""
        assert self.manifest
        with contextlib.suppress(StorageError, OSError):
            self.litter |= self._leftovers(old, self.manifest) - self.manifest.names()
            # The newest first, so that one that can never be deleted holds up no later one.
            for name in sorted(self.litter, key=lambda name: name.split("/")[-1], reverse=True):
                self.store.delete(name)
                self.litter.remove(name)

    def _upload(self, files: list[tuple[str, bytes]]) -> None:
        def write(first: int) -> None:
            for name, data in files[first::UPLOADS]:
                self.store.write(name, data)

        uploads = [_in_background(write, first) for first in range(min(len(files), UPLOADS))]
        for upload in wait(uploads).done:
            upload.result()

    def _extend(self, manifest: Manifest, table: str, parts: list[pa.Table]) -> Encoded | None:
        """A file with the new rows. When the small files are due, it takes their place."""
        files = manifest.tables.get(table, [])
        if table not in self._unsealed:
            self._unsealed[table] = [read_table(self.store, f) for f in files if not f.sealed]
        unsealed = self._unsealed[table]
        fresh = [stamped(manifest.run.run_id, parts)] if parts else []
        size = sum(rows.nbytes for rows in unsealed + fresh)
        seal = size >= SEAL_BYTES or manifest.run.status == "finished"
        if seal or len(unsealed) >= MERGE_FILES:
            manifest.tables[table], fresh = [f for f in files if f.sealed], unsealed + fresh
            unsealed.clear()
        if not fresh:
            return None
        rows = pa.concat_tables(fresh)
        if not seal:
            unsealed.append(rows)
        return encode(rows)

    def _close_lot(self) -> None:
        if self.delegate and self.manifest:
            lot = partial(encode_lot, self.manifest.run.run_id, self._unmade)
            self._lots.append(self.delegate(lot))
        else:
            self._rows += self._unmade
            self._bytes += self._unmade_bytes
        self._unmade, self._unmade_bytes = [], 0

    def _forget_news(self) -> None:
        self._rows: list[Rows] = []
        self._unmade: list[LazyRows] = []
        self._lots: list[Lot] = []
        self._bytes = self._unmade_bytes = 0

    def _leftovers(self, old: Manifest | None, new: Manifest) -> set[str]:
        """The last commit's files. The first time, also whatever a killed driver left behind."""
        if self._swept and old:
            return old.names()
        folders = {*SCHEMAS, *new.tables, *(old.tables if old else ()), "state", FOLDER}
        # A bucket has no lock, so the next writer may already be at work on a later commit.
        names = {
            f"{folder}/{name}"
            for folder in folders
            for name in self.store.files(folder)
            if OWN_FILE.fullmatch(name) and name[:12] <= f"{new.number:012}"
        }
        names |= {name for name in self.store.files("") if name.endswith(PARTIAL)}
        self._swept = True
        return names

    def _await_silence(self, manifest: Manifest) -> None:
        """Refuse a run whose driver still commits. Clocks only shorten the wait, never decide."""
        age = max(0, (datetime.now(UTC) - manifest.written_at).total_seconds())
        deadline = time.monotonic() + 3 * HEARTBEAT_SECONDS - age
        while time.monotonic() < deadline:
            time.sleep(0.5)
            if newest_number(self.store) != manifest.number:
                raise self._taken()

    def _taken(self) -> RunError:
        return RunError(
            f"another driver is writing to {self.store.location}. "
            "Wait for it, stop it, or choose another --out."
        )


def _in_background(function: Callable[..., None], *arguments: Any) -> Future[None]:
    """In a daemon thread, so that a bucket that is down cannot hold up Ctrl-C."""
    future: Future[None] = Future()

    def run() -> None:
        try:
            future.set_result(function(*arguments))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name="commit", daemon=True).start()
    return future


def _stem(number: int) -> str:
    return f"{number:012}-{uuid.uuid4().hex[:8]}"
