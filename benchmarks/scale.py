"""How busy one driver keeps thousands of cores, on a virtual clock, and how far to believe that.

python benchmarks/scale.py [dispatch] [check] [thousands] [ghost] [optimizers]

The machine should be otherwise idle.
"""

import contextlib
import functools
import math
import pickle
import tempfile
import time
from pathlib import Path
from unittest import mock

import busy
import numpy as np
import virtual
from command import header, row, run_parts
from driver import free_game
from threadpoolctl import threadpool_limits

from tiltyard.analytics.store.encoding import encode_lot
from tiltyard.analytics.store.locations import open_store
from tiltyard.cluster.connection.session import ray_session
from tiltyard.cluster.pool.dispatch import Pool
from tiltyard.cluster.pool.opening import Placement, open_pool
from tiltyard.cluster.pool.workers import Workers
from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.optimizers.auto.survey import Survey
from tiltyard.evolution.optimizers.registry import OPTIMIZERS
from tiltyard.evolution.run.drawn import Order
from tiltyard.evolution.run.loop import Loop
from tiltyard.evolution.run.progress import Progress
from tiltyard.evolution.run.run import open_run
from tiltyard.evolution.spec.experiment import Experiment

PRE_EMPTED = 0.01  # of the nodes, rounded up
SPREAD = 0.5  # of a game's length, as a share of the mean


def setup_of(folder, kind, games):
    """A `kind` may be an optimiser, for a training with it."""
    settings = {"entrants": ["default", "default"]} if kind == "match" else {}
    if kind in OPTIMIZERS:
        kind, settings = "train", {"optimizer": kind}
    return set_up(kind, Experiment.load(free_game(folder), games=games, **settings))


def each(function, count):
    """This thread's seconds for each of `count` things that `function` does, and its result."""
    began = time.thread_time()
    result = function()
    return (time.thread_time() - began) / count, result


@functools.cache
def costs():
    with tempfile.TemporaryDirectory() as name, threadpool_limits(1), contextlib.chdir(name):
        setup = setup_of(Path(name), "train", 2_000_000)
        (scheduler := setup.kind.schedule(setup)).begin()
        setup.files.install(Path(name, "copy"))
        (task := setup.kind.task(setup, scheduler)).prepare(Path(name, "copy"), "here")
        while not isinstance(work := scheduler.take(8192), Order):
            scheduler.accept(work, task.run(work))
        block = each(lambda: [work.part(0, 1).fixtures(task.sampler) for _ in range(20)], 20)[0]
        lot = scheduler.accept(work, task.run(work))
        row_byte = each(lambda: encode_lot("", lot), sum(part.nbytes for part in lot))[0]
        found = virtual.Costs(*costs_of_ray(len(pickle.dumps(work))), block, row_byte)
    print(", ".join(f"{name} {1e6 * cost:.3g} µs" for name, cost in found._asdict().items()))
    return found


def costs_of_ray(order_bytes, calls=2000):
    with ray_session(None, 1):
        import ray

        class Echo:
            def run(self, order, pause=0):
                time.sleep(pause)
                return bytes(20_000), time.process_time()

        actor, order = ray.remote(enable_task_events=False)(Echo).remote(), bytes(order_bytes)
        before = ray.get(actor.run.remote(b""))[1]
        send, sent = each(lambda: [actor.run.remote(order) for _ in range(calls)], calls)
        batch = (ray.get(sent[-1])[1] - before) / calls
        receive = each(lambda: [ray.get(call) for call in sent], calls)[0]
        byte = each(lambda: [ray.get(actor.run.remote(bytes(2**22))) for _ in range(20)], 20 << 22)
        slow = [actor.run.remote(b"", 10) for _ in range(calls)]
        watch = each(lambda: [ray.wait(slow, num_returns=calls, timeout=0) for _ in range(9)], 9)
        ray.kill(actor)
    return send, receive, watch[0] / calls, byte[0], batch


def simulate(folder, kind, games, cluster, fixed=False):
    """The share of all cores' time that went to games that count, and the driver's load.

    The time runs from the start to the last game, or with `fixed` from when all workers are ready.
    """
    setup, played = setup_of(folder, kind, games), 0
    store = open_store(tempfile.mkdtemp(dir=folder))
    with threadpool_limits(1), cluster.installed(), open_run(store, setup.info()) as run:
        scheduler = setup.kind.workload(setup, run, lambda _: None)
        task, loop = setup.kind.task(setup, scheduler), Loop(run, scheduler, Progress(False))
        pool = Pool(task, Workers(task, fixed * cluster.cores, None, "home" if fixed else None))
        loop.commit("running")
        while fixed and len(pool.workers.ready) < cluster.cores:
            pool.poll(busy.NO_WORK)
        began, spent, accept = cluster.monotonic(), cluster.driver_seconds, scheduler.accept

        def counted(work, result):
            nonlocal played
            played += cluster.playing[work.first_pair] if not fixed else 0
            return accept(work, result)

        scheduler.accept, run.writer.delegate = counted, pool.side_tasks.send
        loop._loop(pool, math.inf, None)
        run.writer.wait()
    seconds = cluster.now - began
    share = (played or pool.busy_seconds) / seconds / cluster.cores
    return share, (cluster.driver_seconds - spent) / seconds, pool.batches / seconds, seconds


def thousands(folder):
    fleet(folder, "5,000 cores, 10 ms a game", 5000, 0.01, minutes=10)


def ghost(folder):
    """Ghost has cycles, so `auto` goes on to answer a field."""
    with mock.patch.object(Survey, "cyclic", lambda _: True):
        fleet(folder, "120 cores, Ghost `quick`", 120, 0.00016, minutes=5)


def optimizers(folder):
    fleet(folder, "1,000 cores, 10 ms a game", 1000, 0.01, minutes=5, kinds=("spsa", "genetic"))


def fleet(folder, name, cores, seconds, minutes, kinds=("train", "match")):
    def lengths(games, rng):
        return rng.gamma(games / SPREAD**2, seconds * SPREAD**2)

    measured, games = costs(), round(60 * minutes * cores / seconds)
    nodes = math.ceil(PRE_EMPTED * cores / virtual.CORES_PER_NODE)
    losses = np.linspace(0, 60 * minutes, nodes + 2)[1:-1]
    header("Cluster", "Run", "Games", "Minutes", "Busy", "Driver's load", "Batches/s")
    for kind in kinds:
        cluster = virtual.Cluster(cores, lengths, measured, losses)
        share, load, rate, took = simulate(folder, kind, games, cluster)
        figures = f"{took / 60:.1f}", f"{share:.1%}", f"{load:.0%}", f"{rate:.0f}"
        row(name, f"`{kind}`", f"{games:,}", *figures)


def check(folder):
    measured = costs()
    header("Games that sleep", "Workers", "Busy", "Simulated", "Error, in points")
    for workers in (16, 64):
        with ray_session(None, workers):
            for kind, (shortest, longest) in busy.CASES:

                def lengths(games, rng, shortest=shortest, longest=longest):
                    return (shortest * (longest / shortest) ** rng.random(games)).sum()

                real, games = busy.measure(kind, workers, shortest, longest)
                cluster = virtual.Cluster(workers, lengths, measured)
                share = simulate(folder, kind, games, cluster, fixed=True)[0]
                name = f"`{kind}`, {shortest * 1000:g} to {longest * 1000:g} ms"
                row(
                    name,
                    str(workers),
                    f"{real:.1%}",
                    f"{share:.1%}",
                    f"{100 * (share - real):+.1f}",
                )


def dispatch(folder, seconds=6):
    """Real Ray, and batches of one pair. The driver's thread sets the rate, given cores enough."""
    setup = setup_of(folder, "match", 10**6)
    (scheduler := setup.kind.schedule(setup)).begin()
    with open_pool(setup.kind.task(setup, scheduler), Placement(workers=16)) as pool:
        pool.timing.batch_size = lambda *_: 1
        while len(pool.workers.ready) < 16:
            pool.poll(busy.NO_WORK)
        began = time.monotonic(), time.thread_time(), time.process_time()
        while time.monotonic() < began[0] + seconds:
            for batch in pool.poll(scheduler):
                scheduler.accept(*batch)
        ended = time.monotonic(), time.thread_time(), time.process_time()
    header("Batches a second", "On this machine", "For each second of its thread", "Of all threads")
    row("Dispatch", *(f"{pool.batches / (b - a):,.0f}" for a, b in zip(began, ended, strict=True)))


if __name__ == "__main__":
    run_parts(dispatch, check, thousands, ghost, optimizers)
