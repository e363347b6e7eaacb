"""The loop of every run: feed the pool, take in its answers, commit, and stop cleanly."""

import contextlib
import signal
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol

from ...ai.errors import CopyError
from ...analytics.errors import StorageError
from ...analytics.store.encoding import Rows
from ...analytics.store.manifest import RunInfo, Status
from ...analytics.wording import counted, hours_text, rate_text
from ...cluster.errors import OutOfTime
from ...cluster.jobs.running import running_job
from ...cluster.pool.opening import Placement, open_pool
from ...cluster.task import Source, Task
from .played import Played
from .progress import Progress, duration
from .run import Run
from .state import State

if TYPE_CHECKING:
    from ...cluster.pool.dispatch import Pool

# How long a stop waits for its last commit. A bucket that is down would take minutes.
STOP_SECONDS = 10
SLOW_START_SECONDS = 8
FORECAST_SECONDS = 2  # of games


class Workload(Source, Protocol):
    """Games whose rows and state are stored as a run. A tournament's come from a `Scheduler`."""

    @property
    def games(self) -> tuple[int, int]:
        """Those that are done, and those that are left."""
        ...

    @property
    def finished(self) -> bool: ...

    def accept(self, work: Any, result: Any, /) -> Sequence[Rows]:
        """Take in a finished batch, and give the rows to store."""
        ...

    def review(self, workers: int) -> str | None:
        """Called between batches. May give a warning, or raise an error that ends the run."""

    def headline(self) -> str: ...

    def describe(self, info: RunInfo) -> Mapping[str, bytes]:
        """Before a commit: bring `info` up to date, and give any files to write beside the run."""
        return {}

    def state(self) -> State: ...


class Loop:
    """Joins a workload to a pool and to its stored run."""

    def __init__(self, run: Run, workload: Workload, progress: Progress) -> None:
        self._run, self._writer, self._workload = run, run.writer, workload
        self._progress, self._consistent, self._began = progress, True, time.monotonic()

    @property
    def rate(self) -> float:
        return self._workload.games[0] / self._run.seconds if self._run.seconds else 0

    def play(self, task: Task, placement: Placement, max_hours: float | None) -> None:
        """Run to the end. If anything stops it, commit what there is before raising."""
        if job := running_job():
            job.post(run=self._run.location, games=self._workload.games[0])
        if self._workload.finished:
            self._progress.say(f"{self._run.location} is complete. A larger --games extends it.")
            return
        done = counted(self._workload.games[0], "game")
        resumed = f", resuming after {done}" if self._run.work else ""
        self._progress.say(f"Run {self._run.location}{resumed}")
        if copied := str(task.needs.files):
            self._progress.say(copied)
        deadline, self._run.info.result = time.monotonic() + (max_hours or 1e9) * 3600, None
        with self.recording_failure(), contextlib.closing(self._progress):
            self.commit("running")
            self._progress.update(partial(self._status, None))
            with contextlib.ExitStack() as opened:
                with self._committing_meanwhile():
                    pool = opened.enter_context(open_pool(task, placement, self._show_wait))
                self._writer.delegate = pool.side_tasks.send
                try:
                    self._loop(pool, deadline, task.needs.cpus if placement.address else None)
                    self._writer.hand_over()
                finally:
                    self._writer.delegate = None
                    pool.side_tasks.finish(STOP_SECONDS)
                    if job and self._consistent:
                        job.post(**self._standing(pool))

    def finish(self, result: dict[str, Any]) -> None:
        info, store = self._run.info, self._writer.store
        if (info.status, info.result) != ("finished", result):
            info.result = result
            self.commit("finished")
        else:  # the driver may have been killed between its last commit and what follows that
            for name, data in self._workload.describe(info).items():
                if name not in store.files("") or store.read(name) != data:
                    store.write(name, data)
            self._writer.sweep()
        if litter := self._writer.litter:
            self._progress.say(
                f"Warning: {len(litter):,} replaced files could not be deleted, such as "
                f"{store.location}/{min(litter)}. Tiltyard ignores them, but a pattern would read "
                "their rows twice. Repeat the command to try again."
            )

    @contextlib.contextmanager
    def recording_failure(self) -> Iterator[None]:
        try:
            yield
        except StorageError:
            raise
        except BaseException as error:
            is_stop = isinstance(error, KeyboardInterrupt | OutOfTime | CopyError)
            status = "stopped" if is_stop else "failed"
            self._run.info.error = str(error) or repr(error) if status == "failed" else None
            with contextlib.suppress(TimeoutError, StorageError):
                if self._consistent:
                    self.commit(status, STOP_SECONDS)
                else:
                    self._writer.abandon(status, self._run.info.error)
                    self._writer.wait(STOP_SECONDS)
            raise

    def commit(self, status: Status, timeout: float | None = None) -> None:
        """Commit, and wait until that is done."""
        self._writer.wait(timeout)
        self._start_commit(status)
        self._writer.wait(timeout)

    @contextlib.contextmanager
    def _committing_meanwhile(self) -> Iterator[None]:
        """Ray may take minutes to start, and a silent run in a bucket passes for abandoned."""
        done = threading.Event()

        def commit_when_due() -> None:
            with contextlib.suppress(Exception):  # the writer raises it again
                while not done.wait(1):
                    if self._writer.due:
                        self._start_commit("running")

        (thread := threading.Thread(target=commit_when_due, daemon=True)).start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def _start_commit(self, status: Status) -> None:
        self._run.info.status, self._run.info.planned = status, sum(self._workload.games)
        self._run.commit(status, self._workload.state(), self._workload.describe(self._run.info))

    def _loop(self, pool: "Pool", deadline: float, cpus: float | None) -> None:
        """Given each worker's `cpus`, it says early on what the run may cost."""
        run, workload, began = self._run, self._workload, time.monotonic()
        before, started = (run.seconds, run.core_seconds, run.busy_seconds), None
        said, deaths, job = set[str](), 0, running_job()
        with _deferred_interrupts() as interrupted:
            while not workload.finished:
                if interrupted.is_set():
                    raise KeyboardInterrupt
                if time.monotonic() > deadline:
                    raise OutOfTime(
                        f"stopped at max_hours, after {counted(workload.games[0], 'game')} and "
                        f"{run.core_seconds / 3600:.3g} core-hours. Repeat the command to go on."
                    )
                self._step(pool)
                now, workers = time.monotonic(), len(pool.workers.ready)
                started = started or (now if workers else None)
                run.seconds = before[0] + now - (started or now)
                run.core_seconds = before[1] + pool.workers.core_seconds
                run.busy_seconds = before[2] + pool.busy_seconds
                if self._writer.due:
                    self._start_commit("running")
                notice = None if workload.finished else workload.review(workers)
                if not pool.workers.has_machine:
                    began = now
                elif not started and now - began > SLOW_START_SECONDS:
                    notice = "Waiting for a worker to build, compile or import the game."
                if cpus and pool.busy_seconds > FORECAST_SECONDS:
                    self._forecast(pool, cpus)
                    cpus = None
                if pool.deaths > deaths:
                    deaths = pool.deaths
                    self._progress.say("A worker was lost. Its games are sent again.")
                if notice and notice not in said:
                    said.add(notice)
                    self._progress.say(notice)
                self._progress.update(partial(self._status, pool))
                if job:
                    job.post_when_due(partial(self._standing, pool))

    def _step(self, pool: "Pool") -> None:
        for work, result in pool.poll(self._workload):
            if not self._workload.finished:
                self._run.note_late_files(result.late_files if isinstance(result, Played) else {})
                self._consistent = False  # rows and state must reach a commit together
                for rows in self._workload.accept(work, result):
                    self._writer.add(rows)
                self._consistent = True

    def _forecast(self, pool: "Pool", cpus: float) -> None:
        if left := self._workload.games[1]:
            cost = hours_text(self._workload.remaining * pool.timing.unit_seconds * cpus)
            self._progress.say(f"The {left:,} games left may cost about {cost} core-hours.")

    def _show_wait(self, what: str) -> None:
        seconds = time.monotonic() - self._began
        busy = (
            ". The machine seems busy, so this takes longer" if seconds > SLOW_START_SECONDS else ""
        )
        self._progress.update(lambda: f"{what}, {seconds:.0f} s{busy}")

    def _standing(self, pool: "Pool") -> dict[str, Any]:
        """For a job's state."""
        done, left = self._workload.games
        figures = {"games": done, "games_left": left, "games_per_second": self.rate}
        doing = _waiting(pool) or self._workload.headline()
        return figures | {"workers": len(pool.workers.ready), "doing": doing}

    def _status(self, pool: "Pool | None") -> str:
        if not (pool and pool.batches):
            return f"{_waiting(pool)}, {time.monotonic() - self._began:.0f} s"
        (done, left), rate = self._workload.games, self.rate
        pace = f"{rate_text(rate)}/s on {len(pool.workers.ready)}"
        if not (left or self._workload.finished):  # it plays until it is stopped
            return f"{counted(done, 'game')}, {pace} | {self._workload.headline()}"
        wait = f"{duration(left / rate)} left" if rate else "starting"
        return f"{done:,}/{done + left:,} games, {pace}, {wait} | {self._workload.headline()}"


def _waiting(pool: "Pool | None") -> str:
    """What for, if anything."""
    if pool and not pool.workers.has_machine:
        return "Waiting for a machine"
    if pool and pool.batches:
        return ""
    return "Playing the first games" if pool and pool.workers.ready else "Starting the workers"


@contextlib.contextmanager
def _deferred_interrupts() -> Iterator[threading.Event]:
    """The first Ctrl-C or SIGTERM only sets the event, so that the driver can finish its step.

    The second interrupts at once.
    """
    asked = threading.Event()

    def note(*_: object) -> None:
        if asked.is_set():
            raise KeyboardInterrupt
        asked.set()

    main = threading.current_thread() is threading.main_thread()
    before = {n: signal.signal(n, note) for n in (signal.SIGINT, signal.SIGTERM) if main}
    try:
        yield asked
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
