"""Logs the files that a supervisor's programs open outside their copy, without tracing them.

A seccomp filter holds each `open` until a thread of the supervisor has read its path. This imports
only the standard library.
"""

import contextlib
import fcntl
import os
import platform
import queue
import struct
import threading

from .tracer import OPENS, READ, VOLATILE, Tracer

SECCOMP = {"x86_64": 317, "aarch64": 277}  # the system call
SET_FILTER, NOTIFY, CONTINUE = 1, 0x7FC00000, 1
# No slower speculation; a descriptor to listen on; and no signal interrupts a call that is held.
FILTER_FLAGS = 4 | 8 | 32
RECEIVE, SEND, SET_FLAGS, WAKE_ON_THIS_CPU = 0xC0502100, 0xC0182101, 0x40082104, 1
NOTIFICATION = struct.Struct("QI4xi4x8x6Q")  # its id, the process, the call and its arguments
MOST_PATHS = 100_000


class OpenLog:
    """A file of paths, each after `r` or `w` for reading or writing, and ended by a NUL."""

    def __init__(self, path: str, *skipped: str) -> None:
        """It leaves out what lies in the `skipped` folders, and in its own, which is the copy's."""
        self._path, self._seen, folders = path, set[str](), (os.path.dirname(path), *skipped)
        self._own = tuple(f"{way}/" for f in folders for way in (f, os.path.realpath(f)))

    def add(self, effect: str, path: str) -> None:
        entry = effect[0] + path
        if entry in self._seen or path.startswith(self._own) or len(self._seen) > MOST_PATHS:
            return
        self._seen.add(entry)
        if not VOLATILE.match(path) and (effect != READ or os.path.isfile(path)):
            log = os.open(self._path, os.O_WRONLY | os.O_APPEND)
            os.write(log, os.fsencode(entry) + b"\0")
            os.close(log)


class Watcher(Tracer):
    """Watches the thread that calls `start`, and all the processes that it starts from then on."""

    def __init__(self, log: str, scratch: str) -> None:
        super().__init__(own="")
        self._calls = {number: call for number, call in self._calls.items() if call[0] == OPENS}
        self._log, self.opens = OpenLog(log, scratch), 0

    def start(self) -> None:
        """Before Linux 5.19, and under another such filter, it watches nothing."""
        listeners = queue.SimpleQueue[int]()
        threading.Thread(target=lambda: self._listen(listeners.get()), daemon=True).start()
        program = self.filter_program(NOTIFY)
        call = SECCOMP[platform.machine()]
        listeners.put(self._libc.syscall(call, SET_FILTER, FILTER_FLAGS, program))

    def note(self, pid: int, effect: str, path: str) -> None:
        self.opens += 1
        self._log.add(effect, path)

    def _listen(self, listener: int) -> None:
        if listener < 0:
            return
        with contextlib.suppress(OSError):  # it needs Linux 6.6
            fcntl.ioctl(listener, SET_FLAGS, WAKE_ON_THIS_CPU)
        while True:
            with contextlib.suppress(OSError):  # the process has been killed
                held = fcntl.ioctl(listener, RECEIVE, bytes(NOTIFICATION.size))
                id, pid, number, *arguments = NOTIFICATION.unpack(held)
                with contextlib.suppress(OSError, OverflowError):  # the call will fail too
                    self.on_call(pid, number, arguments)
                fcntl.ioctl(listener, SEND, struct.pack("QqiI", id, 0, 0, CONTINUE))
