"""How long the bots among a program's processes have waited for a CPU, as Linux counts it."""

import contextlib
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from ...loop.starvation import Thinking
from ..commands.launch import SEAT_VARIABLE
from .stopwatch import Thread

# Programs start at the same time and wait for each other, which costs none of them a thought.
# A bot has started once it answers or falls asleep, or has wanted to run for this long.
START_UP_SECONDS = 0.5
# While its stays on a CPU are shorter than this on average, a bot sleeps or answers at once.
BURST_SECONDS = 0.0005
# A bot thinks if its longer stays add up to this much in a game.
THOUGHT_SECONDS = 0.01

_SEAT = re.compile(rb"(?:^|\0)%b=(\d{1,2})\0" % SEAT_VARIABLE.encode())


@dataclass
class _Account:
    """One bot's, since it has started."""

    threads: dict[int, Thread]  # as last seen
    thinking: Thinking = field(default_factory=Thinking)

    def add(self, threads: dict[int, Thread], interval: float) -> None:
        for tid, new in threads.items():
            old = self.threads.get(tid, Thread())
            if new.ran - old.ran > BURST_SECONDS * (new.slices - old.slices):
                self.thinking.ran += new.ran - old.ran
                self.thinking.waited += new.queued - old.queued
        if any(thread.stopped for thread in threads.values()):  # as `cpulimit` does it
            self.thinking.waited += interval
        self.threads |= threads


class Waits:
    """The time that one program's threads have run, and have waited for a CPU."""

    def __init__(self, seat: int | None) -> None:
        """A referee has no seat. The bots that it starts are known by their environment."""
        self._seat = seat
        self._seats: dict[int, int] = {}  # by process
        self._accounts: dict[int, _Account] = {}

    def see(self, threads: dict[int, Thread], interval: float = 0, started: bool = False) -> None:
        """Take in a reading, which ends `interval` seconds of waiting for the program."""
        by_seat: dict[int, dict[int, Thread]] = defaultdict(dict)
        for tid, thread in threads.items():
            if (seat := self._seat_of(thread.process)) is not None:
                by_seat[seat][tid] = thread
        for seat, own in by_seat.items():
            if seat in self._accounts:
                self._accounts[seat].add(own, interval)
            elif started or _has_started(own):
                self._accounts[seat] = _Account(own)

    def count_all(self) -> None:
        """Take a seat's program for started, with its start-up in its account."""
        if self._seat is not None:
            self._accounts.setdefault(self._seat, _Account({}))

    def thinkers(self) -> dict[int, Thinking]:
        """By seat. Nothing shows whether a program looks at a clock, so any that thinks may."""
        return {
            seat: account.thinking
            for seat, account in self._accounts.items()
            if account.thinking.ran > THOUGHT_SECONDS
        }

    def _seat_of(self, process: int) -> int | None:
        if self._seat is not None:
            return self._seat
        if process not in self._seats:  # asked again each time, as a launcher sets it late
            with contextlib.suppress(OSError):  # it has just ended
                if found := _SEAT.search(Path(f"/proc/{process}/environ").read_bytes()):
                    self._seats[process] = int(found[1])
        return self._seats.get(process)


def _has_started(threads: dict[int, Thread]) -> bool:
    wanted = max(thread.ran + thread.queued for thread in threads.values())
    return wanted > START_UP_SECONDS or not any(thread.busy for thread in threads.values())
