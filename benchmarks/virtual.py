"""A cluster on a virtual clock, in the place of Ray, for the real loop, scheduler, pool and writer.

The clock advances by the CPU time that the driver's own code takes, and by measured costs for what
is left out: Ray's calls, and the workers. Games are not played, and the workers' files not stored.
"""

import contextlib
import heapq
import itertools
import math
import pickle
import time
from concurrent.futures import Future
from dataclasses import dataclass
from types import SimpleNamespace
from typing import NamedTuple
from unittest import mock

import numpy as np
from ray.exceptions import RayError

from tiltyard.analytics.store import writer
from tiltyard.cluster.pool import dispatch, shared_bundle, workers
from tiltyard.cluster.pool.worker import Answer
from tiltyard.evolution.run import loop
from tiltyard.evolution.run.drawn import Order
from tiltyard.evolution.run.played import Origin, Played, record

CORES_PER_NODE = 16
START_SECONDS = 2  # of a worker
# Until Ray gives up a node that has gone silent, with the settings in deploy/, and until the next.
NOTICE_SECONDS, REPLACEMENT_SECONDS = 8.4, 120
NETWORK_SECONDS = 0.001
ACTOR_CALLS = 5  # what it costs to start a worker, in calls


class Costs(NamedTuple):
    """In seconds."""

    send: float  # of the driver, for each call
    receive: float
    watch: float  # for each call that it waits for, each time
    byte: float  # of a side task
    batch: float  # of a worker, for each batch
    block: float  # for each block of probes that it draws
    row_byte: float  # for each byte of rows that it encodes


@dataclass(eq=False, slots=True)
class Call:
    ends: float = math.inf
    value: object = None
    lost: bool = False

    def future(self):
        (future := Future()).set_result({})
        return future


class Actor:
    def __init__(self, cluster):
        self._cluster, self.free_at = cluster, 0.0
        self.started, self.dies = Call(), math.inf
        self.locate = SimpleNamespace(remote=Call)
        self.prepare = SimpleNamespace(remote=lambda *_: self.started)
        self.run = SimpleNamespace(remote=cluster.outside(self._run))
        self.side_task = SimpleNamespace(remote=cluster.outside(self._errand))

    def _run(self, order):
        cluster, (work, _) = self._cluster, pickle.loads(order)
        costs, games = cluster.costs, 2 * len(work)
        seconds = playing = cluster.lengths(games, cluster.rng)
        if isinstance(work, Order):
            size = work.drawn.block
            drawn = min(-(-work.stop // size) * size, work.drawn.pairs) - work.start // size * size
            seconds += costs.block * drawn / size
        origin = Origin(work.round, work.phase, "", ("end",))
        at = 2 * int(cluster.rng.integers(len(cluster.games) // 2 - len(work)))
        records = cluster.games[at : at + games].copy()
        records["seed"] = work.first_pair + np.arange(games) // 2
        # Or a match would end early, as all its games seem to repeat.
        records["fingerprint"] = cluster.rng.integers(2**63, size=games)
        played = Played(origin, work.first_pair, 2, records.tobytes(), [], {})
        cluster.playing[work.first_pair] = playing
        return self._queued(seconds + costs.batch, Answer(played, seconds))

    def _errand(self, side_task):
        costs, lot = self._cluster.costs, pickle.loads(side_task).args[1]
        self._cluster.charge(costs.byte * len(side_task))
        return self._queued(costs.row_byte * sum(part.nbytes for part in lot), None)

    def _queued(self, seconds, value):
        cluster = self._cluster
        cluster.charge(cluster.costs.send)
        self.free_at = max(self.free_at, cluster.now + NETWORK_SECONDS) + seconds
        if self.free_at > self.dies:
            return Call(self.dies + NOTICE_SECONDS, lost=True)
        return Call(self.free_at + NETWORK_SECONDS, value)


class Cluster:
    """It stands for both `ray` and `time`. `lengths(games, rng)` gives a batch's seconds."""

    def __init__(self, cores, lengths, costs, losses=()):
        """`losses` are the times at which a node is pre-empted."""
        self.cores, self.lengths, self.costs = cores, lengths, costs
        self.rng, self.now, self.driver_seconds = np.random.default_rng(0), 0.0, 0.0
        self.playing, self._mark = {}, time.thread_time()
        self.games = np.zeros(2**17, record(2))
        self.games["scores"] = scores = self.rng.random((2**17, 2))
        self.games["ranks"] = 1 + (scores < scores[:, ::-1])
        self._pending, self._order = {}, itertools.count()
        # Free cores, as (from when, order, until when).
        self._free = [(0.0, next(self._order), math.inf) for _ in range(cores)]
        for node, lost_at in enumerate(losses):
            for core in range(node * CORES_PER_NODE, (node + 1) * CORES_PER_NODE):
                self._free[core] = (0.0, core, lost_at)
                self._free.append((lost_at + REPLACEMENT_SECONDS, next(self._order), math.inf))
        heapq.heapify(self._free)
        for name in ("wait", "get", "kill"):
            setattr(self, name, self.outside(getattr(self, name)))

    @contextlib.contextmanager
    def installed(self):
        board = SimpleNamespace(exchange=lambda _: [], withdraw=lambda: None)
        with contextlib.ExitStack() as patches:
            for module in (dispatch, workers, loop, writer):
                patches.enter_context(mock.patch.object(module, "time", self))
            for module in (dispatch, shared_bundle, workers):
                patches.enter_context(mock.patch.object(module, "ray", self))
            patches.enter_context(mock.patch.object(workers, "FairShareTable", lambda _: board))
            patches.enter_context(mock.patch.object(workers.Workers, "examine", self._examine))
            self._mark = time.thread_time()
            yield

    def outside(self, function):
        """A function whose own time does not count."""

        def uncounted(*arguments, **settings):
            self.monotonic()
            try:
                return function(*arguments, **settings)
            finally:
                self._mark = time.thread_time()

        return uncounted

    def charge(self, seconds):
        self.now += seconds
        self.driver_seconds += seconds

    def monotonic(self):
        mark, self._mark = self._mark, time.thread_time()
        self.charge(self._mark - mark)
        return self.now

    def sleep(self, seconds):
        self.now += seconds

    def put(self, value):
        return value

    def cluster_resources(self):
        return {"CPU": self.cores}

    def remote(self, **_):
        return lambda _: SimpleNamespace(remote=self.outside(self._new_actor))

    def wait(self, calls, timeout, num_returns=1):
        self._place()
        self.charge(self.costs.watch * len(calls))
        if timeout:
            self.now = max(self.now, min(self.now + timeout, *(call.ends for call in calls)))
        now = self.now
        return [call for call in calls if call.ends <= now][:num_returns], []

    def get(self, call, timeout=None):
        self.charge(self.costs.receive)
        if call.lost:
            raise RayError("its node was pre-empted")
        return pickle.dumps(call.value) if isinstance(call.value, Answer) else call.value

    def kill(self, actor):
        self.charge(self.costs.send)
        self._pending.pop(actor, None)
        if actor.started.value and actor.dies > self.now:
            heapq.heappush(self._free, (self.now, next(self._order), actor.dies))

    def _new_actor(self):
        self.charge(ACTOR_CALLS * self.costs.send)
        self._pending[actor := Actor(self)] = None
        return actor

    def _place(self):
        while self._pending and self._free and self._free[0][0] <= self.now:
            _, core, dies = heapq.heappop(self._free)
            if dies > self.now + START_SECONDS:
                del self._pending[actor := next(iter(self._pending))]
                actor.dies, actor.started.ends = dies, self.now + START_SECONDS
                actor.started.value = f"node {core // CORES_PER_NODE}"

    def _examine(self, member):
        return Call(self.now, lost=True)
