"""Files outside the copy that games use, though no trial game did. Their hashes go into the run."""

import builtins
import contextlib
import functools
import io
import os
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from .copy import Copy
from .installed import is_data, quick_hash_of
from .observation import users_files
from .tracer import READ, WROTE, signature
from .watcher import OpenLog

# While games are being watched, the path of their `OpenLog`.
LOG = ContextVar[str]("LOG", default="")
MOST_LATE_FILES = 2000
CLOCK_TICK = 0.01  # by which a file's dates may lag


class LateFiles:
    """One worker's. A file that its games write or replace is their record, and no input."""

    def __init__(self, copy: Copy) -> None:
        descriptor, self._path = tempfile.mkstemp(prefix="_opened-", dir=copy.folder)
        self._log, self._is_at_home = io.FileIO(descriptor), copy.is_at_home
        self._signatures: dict[str, str] = {}
        self._written, self._last_call = set[str](), time.time()

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        token = LOG.set(self._path)
        try:
            yield
        finally:
            LOG.reset(token)

    def news(self, copies: Iterable[Copy]) -> dict[str, str]:
        """The hashes of those that are new or have changed since the last call."""
        since, self._last_call = self._last_call - CLOCK_TICK, time.time()
        if entries := os.fsdecode(self._log.readall()).split("\0")[:-1]:
            self._written |= {os.path.realpath(e[1:]) for e in entries if e[0] == WROTE[0]}
            read = [entry[1:] for entry in entries if entry[0] == READ[0]]
            self._written |= {os.path.realpath(path) for path in read if _changed_at(path) > since}
            (files, packages), copies = users_files({READ: read}, None), list(copies)
            for path in sorted({*files, *(package.witness for package in packages.values())}):
                is_new = not any(copy.knows(path) for copy in copies)
                # Other machines may have programs and packages of their own.
                counts = self._is_at_home or (path in files and is_data(Path(path)))
                if is_new and counts and len(self._signatures) < MOST_LATE_FILES:
                    self._signatures.setdefault(path, "")
            inputs = (p for p in self._signatures if os.path.realpath(p) not in self._written)
            self._signatures = {path: self._signatures[path] for path in inputs}
        signatures = {path: signature(path) for path in self._signatures}
        changed = [path for path, now in signatures.items() if now != self._signatures[path]]
        self._signatures = signatures
        return {path: quick_hash_of(path) for path in changed}


def _changed_at(path: str) -> float:
    with contextlib.suppress(OSError):
        return Path(path).stat().st_ctime
    return 0


@contextlib.contextmanager
def watching_python() -> Iterator[None]:
    """Logs what this thread opens or imports. An audit hook would also run at every `id()`."""
    if not LOG.get():
        yield
        return
    log, usual, modules = _log_at(LOG.get()), io.open, len(sys.modules)
    builtins.open = io.open = functools.partial(_open, log, threading.get_ident(), usual)
    try:
        yield
    finally:
        builtins.open = io.open = usual
        new = dict([*sys.modules.items()][modules:]) if len(sys.modules) > modules else {}
        for name, module in new.items():
            # Tiltyard itself loads further parts of NumPy. A trial game sees a game's use of that.
            if name.partition(".")[0] in new:
                log.add(READ, str(getattr(module, "__dict__", {}).get("__file__")))


_log_at = functools.cache(OpenLog)


def _open(
    log: OpenLog, thread: int, usual: Callable[..., Any], /, file: Any, *more: Any, **keywords: Any
) -> Any:
    opened = usual(file, *more, **keywords)
    if not isinstance(file, int) and threading.get_ident() == thread:
        log.add(WROTE if opened.writable() else READ, os.path.abspath(os.fsdecode(file)))  # noqa: PTH100
    return opened
