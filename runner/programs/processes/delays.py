"""How long the machine has kept a program, and the worker that waits for it, from a CPU."""

import contextlib
import os

from ...loop.starvation import Thinking
from .stopwatch import threads_of

MOST_THREADS = 64


class Delays:
    """Watches the threads that a program has now. A `mark` costs a few microseconds.

    Without /proc, as on macOS, there is never any delay.
    """

    def __init__(self, pid: int, cores: int) -> None:
        """`cores` is how many of its threads run side by side."""
        threads = list(threads_of(pid).items())[:MOST_THREADS]
        folders = ["thread-self", *(f"{thread.process}/task/{tid}" for tid, thread in threads)]
        self._files: list[int] = []
        for folder in folders:
            with contextlib.suppress(OSError):
                self._files.append(os.open(f"/proc/{folder}/schedstat", os.O_RDONLY))
        self._cores = min(cores, MOST_THREADS)
        self._first = self._marked = self._read()

    def mark(self) -> None:
        self._marked = self._read()

    def since_mark(self, seconds: float) -> float:
        """The part of these seconds, which began at the mark, that was delay."""
        own, *threads = self._spent(self._marked) or [Thinking()]
        return self._within(seconds, threads, own.waited).waited

    def thinking(self, seconds: float) -> Thinking:
        """The program's, which has had these seconds to think in since the watch began."""
        return self._within(seconds, self._spent(self._first)[1:], 0)

    def close(self) -> None:
        while self._files:
            os.close(self._files.pop())

    def _within(self, seconds: float, threads: list[Thinking], more: float) -> Thinking:
        """A thread that wakes the searching one often queues behind it, which delays nothing."""
        ran = sum(thread.ran for thread in threads) / self._cores
        waited = sum(thread.waited for thread in threads) / self._cores + more
        return Thinking(ran, max(0.0, min(waited, seconds - ran)))

    def _read(self) -> list[bytes]:
        readings = []
        for file in self._files:
            try:
                readings.append(os.pread(file, 64, 0))
            except OSError:  # the thread has ended
                readings.append(b"")
        return readings

    def _spent(self, earlier: list[bytes]) -> list[Thinking]:
        spent = []
        for old, new in zip(earlier, self._read(), strict=True):
            pairs = zip(old.split()[:2], new.split()[:2], strict=False)
            spent.append(Thinking(*((int(now) - int(then)) / 1e9 for then, now in pairs)))
        return spent
