"""Dispatch: every unit of work is answered exactly once, whatever happens to the workers."""

import math
import pickle
import time
from collections import Counter, OrderedDict, deque
from dataclasses import dataclass
from typing import Any

import ray
from ray.exceptions import RayError

from ...ai.errors import GameError
from ..task import Source, Task, Work
from .side_tasks import SideTasks
from .sizing import DEEPEST, Timing
from .worker import MARGIN_SECONDS, Failure
from .workers import Member, Workers

PROTOCOL = pickle.HIGHEST_PROTOCOL
# More than these are looked at only now and then, as most of them wait for a machine.
FEW_STARTING = 32
# A look at all calls takes about a microsecond for each, so looks are at least this far apart.
SECONDS_PER_CALL = 5e-6
# In seconds. The driver sleeps through a wait, and notices Ctrl-C only after it.
SHORTEST_WAIT, LONGEST_WAIT = 0.1, 1.0
MAX_STRIKES = 3
# A failed batch is sent again in this many parts, which soon isolates the unit at fault.
PARTS = 8
# A batch is a straggler after this many seconds, or this many times the longest recent batch.
STRAGGLER = {True: (2, 3), False: (60, 20)}  # by whether the task is deterministic
# A copy that replaces a straggler gets this many times as long, so that in the end one has enough.
PATIENCE_GROWTH = 4


@dataclass(eq=False)
class _Flight:
    """A batch on its way. A straggler is on its way to two workers."""

    work: Work
    copies: int = 0
    settled: bool = False
    patience: float = 0  # the least time after which it is a straggler


class Pool:
    """Hands a source's batches to the workers, and gives back their results."""

    def __init__(self, task: Task, workers: Workers) -> None:
        self.workers = workers
        self.timing = Timing()
        self.side_tasks = SideTasks(workers, self.timing)
        self.busy_seconds = 0.0
        self.batches = self.deaths = 0
        self._needs = task.needs
        self._calls: dict[Any, tuple[Member, _Flight]] = {}
        self._crashes: dict[Any, tuple[Work, str]] = {}
        # By the batches that they hold: workers that had room when they were last seen.
        self._has_room = [OrderedDict[Member, None]() for _ in range(DEEPEST)]
        self._again: deque[Work] = deque()
        self._strikes: Counter[str] = Counter()
        self._taken = 0  # units handed out by the source and not yet answered
        self._tended_at = self._looked_at = -math.inf

    def poll(self, source: Source, timeout: float = 0) -> list[tuple[Any, Any]]:
        """Keep the workers fed, and give the batches that have finished, with their results.

        Without a `timeout`, it waits the longer for one, the slower the games are.
        """
        timeout = timeout or min(max(self.timing.unit_seconds / 2, SHORTEST_WAIT), LONGEST_WAIT)
        if tending := time.monotonic() - self._tended_at >= 0.5:
            self._tended_at = time.monotonic()
            if not self.timing.known and (busy := [m.since for m, _ in self._calls.values()]):
                self.timing.at_least = self._tended_at - min(busy)
            outstanding = source.waiting + self._taken
            useful = self.timing.useful_workers(outstanding, source.remaining)
            self.workers.resize(useful, self.timing.seconds_for(source.remaining))
            self._relieve_stragglers(source)
            for member in self.workers.ready:
                self._note_room(member)
        self._dispatch(source)
        finished = []
        for call in self._ended_calls(timeout, tending):
            if call in self.workers.starting:
                if member := self.workers.on_ready(call):
                    self._note_room(member)
            elif call in self.workers.dead_on_start:
                self.workers.read_crash(call)
            elif call in self._crashes:
                self._read_crash(call)
            elif call in self._calls and (batch := self._receive(call)):
                finished.append(batch)
        self._dispatch(source)
        return finished

    def _ended_calls(self, timeout: float, tending: bool) -> list[Any]:
        starting = self.workers.starting
        if self._calls and len(starting) > FEW_STARTING and not tending:
            starting = {}
        calls = [*self._calls, *starting, *self.workers.dead_on_start, *self._crashes]
        if not calls:
            time.sleep(timeout)
            return []
        if (early := self._looked_at + SECONDS_PER_CALL * len(calls) - time.monotonic()) > 0.001:
            time.sleep(early)
        self._looked_at = time.monotonic()
        ended = ray.wait(calls, num_returns=len(calls), timeout=0)[0]
        return ended or ray.wait(calls, timeout=timeout)[0]

    def _dispatch(self, source: Source) -> None:
        for depth, hungry in enumerate(self._has_room[: self.timing.depth]):
            while hungry and (self._again or source.waiting):
                member = hungry.popitem(last=False)[0]
                if len(member.batches) == depth and not member.leaving:
                    self._send(member, _Flight(self._next_batch(source)))

    def _note_room(self, member: Member) -> None:
        if len(member.batches) < len(self._has_room):
            self._has_room[len(member.batches)][member] = None

    def _next_batch(self, source: Source) -> Work:
        if self._again:
            return self._again.popleft()
        size = self.timing.batch_size(source.waiting + self._taken, len(self.workers.ready))
        work = source.take(size)
        self._taken += len(work)
        return work

    def _send(self, member: Member, flight: _Flight) -> None:
        deadline = None
        if timeout := self._needs.unit_timeout:
            deadline = timeout + MARGIN_SECONDS + 30 * len(flight.work) * self.timing.unit_seconds
        call = member.actor.run.remote(pickle.dumps((flight.work, deadline), PROTOCOL))
        if not member.batches:
            member.since = time.monotonic()
        member.batches.append(call)
        flight.copies += 1
        self._calls[call] = member, flight
        self._note_room(member)

    def _receive(self, call: Any) -> tuple[Work, Any] | None:
        member, flight = self._calls[call]
        try:
            answer = pickle.loads(ray.get(call))  # pyright: ignore[reportArgumentType]
        except RayError as error:
            self._on_death(member, error)
            return None
        del self._calls[call]
        member.batches.remove(call)
        member.since = time.monotonic()
        self._note_room(member)
        if flight.settled:
            if not self._needs.deterministic and not isinstance(answer, Failure):
                # It was slow and not lost. Its copy may well need as long.
                self.timing.add(len(flight.work), answer.seconds)
            return None
        flight.settled = True
        if isinstance(answer, Failure):
            self._strike(flight.work, answer)
            self._send_again(flight.work)
            return None
        self.timing.add(len(flight.work), answer.seconds)
        self.busy_seconds += answer.seconds
        self.batches += 1
        self._taken -= len(flight.work)
        return flight.work, answer.result

    def _on_death(self, member: Member, error: RayError) -> None:
        """Send a dead worker's batches again. Its node will say if the first was to blame."""
        self.workers.dismiss(member)
        self.deaths += 1
        self._tended_at = -math.inf
        for place, call in enumerate(member.batches):
            _, flight = self._calls.pop(call)
            flight.copies -= 1
            if place == 0 and len(flight.work) == 1:
                self._crashes[self.workers.examine(member)] = flight.work, str(error)
            if not flight.settled and not flight.copies:
                self._send_again(flight.work)

    def _read_crash(self, call: Any) -> None:
        work, error = self._crashes.pop(call)
        try:
            crash: Any = ray.get(call)
        except RayError:
            return  # the node was lost, which is no fault of the batch
        self._strike(work, Failure(crash.explain(error), final=crash.hung))

    def _strike(self, work: Work, failure: Failure) -> None:
        if failure.final:
            raise failure.error(f"{work.describe()}: " if len(work) == 1 else "")
        if len(work) == 1:
            name = work.describe()
            self._strikes[name] += 1
            if self._strikes[name] >= MAX_STRIKES:
                raise GameError(f"{name} failed {MAX_STRIKES} times: {failure.message}")

    def _send_again(self, work: Work) -> None:
        size = math.ceil(len(work) / PARTS)
        starts = reversed(range(0, len(work), size))
        self._again.extendleft(work.part(start, min(start + size, len(work))) for start in starts)

    def _relieve_stragglers(self, source: Source) -> None:
        """Give overdue batches to workers that have nothing else to do."""
        if source.waiting or self._again or not self.timing.known:
            return
        seconds, factor = STRAGGLER[self._needs.deterministic]
        usual, now = max(seconds, factor * self.timing.longest), time.monotonic()
        idle = [
            member for member in self.workers.ready if not member.batches and not member.leaving
        ]
        for member, flight in list(self._calls.values()):
            patience = max(usual, flight.patience)
            if idle and now - member.since > patience and flight.copies == 1 and not flight.settled:
                if not self._needs.deterministic:
                    # A race between two different games would favour the short ones.
                    flight.settled = True
                    flight = _Flight(flight.work, patience=PATIENCE_GROWTH * patience)
                elsewhere = max(idle, key=lambda other: other.node != member.node)
                idle.remove(elsewhere)
                self._send(elsewhere, flight)
