"""What keeps a cloud's bill from running on: it ends the cluster when that is idle or at its cap,
and stops the autoscaler when machines keep failing.
"""

import contextlib
import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from ...analytics.errors import RunError, StorageError
from ..errors import ClusterError
from ..jobs.client import Job, Jobs
from ..jobs.history import History
from ..machines.accounts import open_account
from ..machines.file import spending_of
from ..states import ClusterState, Machine, Problem, now
from .autoscaler import Autoscaler
from .meter import Meter
from .usage import Usage

# No more machines are started after so many in a row have ended without ever joining.
MOST_FAILED_MACHINES = 3
# Jobs at work, and runs on the head's disk, are saved in the bucket this often.
SAVE_SECONDS = 60
METER_FILE = "tiltyard-meter.json"


class Safekeeping(NamedTuple):
    """How runs outlast the head."""

    history: History | None  # None without a bucket
    # Copies the runs on the head's disk to the bucket. Gives each one's new place, or None.
    save_runs: Callable[[], dict[str, str | None]]


class CloudSupervisor:
    """`look` is called every few seconds."""

    def __init__(self, jobs: Jobs, home: Path, logs: Path, safekeeping: Safekeeping) -> None:
        self._jobs, self._safekeeping, self._autoscaler = jobs, safekeeping, Autoscaler(home, logs)
        config = self._autoscaler.config
        self._account, self._spending = open_account(config), spending_of(config)
        self._meter, self._active_at = Meter(home / METER_FILE), now()
        self._statuses, self._saved, self._next_save = dict[str, str](), dict[str, str](), 0.0
        self._starting, self._joined = dict[str, bool](), set[str]()  # the first: has it failed?
        self._failures, self._limited_for = 0, set[str]()
        self._autoscaler.limit(None)

    def look(self, state: ClusterState, usage: Usage, jobs: Sequence[Job]) -> None:
        """Bring the state up to date. `jobs` are all but the supervisor, other programs' too."""
        machines = self._account.machines()
        self._meter.add(machines, now())
        state.machines = sorted(machines, key=lambda machine: (machine.role, machine.name))
        state.spending, state.bill = self._spending, self._spending.bill(self._meter.seconds())
        if text := self._autoscaler.new_problem():
            state.problem = Problem(at=now(), text=text)
        workers = [machine for machine in machines if machine.role == "worker"]
        # A watchdog's power-off only stops a machine on Google Cloud, and its disk is still billed.
        stopped = [worker for worker in workers if worker.state == "stopped"]
        if stopped and not self._autoscaler.config["provider"].get("cache_stopped_nodes", True):
            self._account.end(stopped)
        self._follow_workers(state, usage, [worker for worker in workers if worker.is_running])
        self._limit_failures(state, usage, {job.id for job in jobs if job.active})
        if self._is_active(usage, jobs):
            self._active_at = now()
        self._save(state)
        idle = self._spending.idle_minutes
        is_idle = not usage.busy_cores
        state.ends_at = self._active_at + timedelta(minutes=idle) if idle and is_idle else None
        if cap := self._spending.reached_by(state.bill):
            self._end(state, f"It reached its {cap}")
        elif state.ends_at and now() >= state.ends_at:
            self._end(state, f"It was idle for {idle:g} minutes")

    def _is_active(self, usage: Usage, jobs: Sequence[Job]) -> bool:
        """A job that only waits, as for a quota or in a paused arena, keeps no cluster up."""
        before, self._statuses = self._statuses, {job.id: job.status for job in jobs}
        if usage.busy_cores or before != self._statuses:
            return True
        # These may work on the head alone, where Ray counts no core.
        others = (job for job in jobs if job.labels.get("kind", "pipeline") == "pipeline")
        return not usage.has_demand and any(job.active for job in others)

    def _follow_workers(self, state: ClusterState, usage: Usage, workers: list[Machine]) -> None:
        """One that ends before its time is up, and has not failed, was pre-empted or not needed."""
        if usage.joined - self._joined:
            self._joined, self._failures = self._joined | usage.joined, 0
            if state.problem and now() - state.problem.at > timedelta(seconds=SAVE_SECONDS):
                state.problem = None
        before, self._starting = self._starting, {}
        for worker in (worker for worker in workers if worker.name not in self._joined):
            is_late = (worker.age or 0) > 0.9 * 60 * self._spending.setup_minutes
            has_failed = before.get(worker.name) or worker.state == "update-failed" or is_late
            self._starting[worker.name] = has_failed
            if is_late and not state.problem:
                minutes = f"{self._spending.setup_minutes:g} minutes"
                text = f"A new machine's setup takes longer than `setup_minutes`, {minutes}."
                state.problem = Problem(at=now(), text=text)
        gone = before.keys() - self._starting.keys() - self._joined
        self._failures += sum(before[name] for name in gone)

    def _limit_failures(self, state: ClusterState, usage: Usage, active: set[str]) -> None:
        """The limit holds until another job comes, which may have better luck."""
        if self._failures >= MOST_FAILED_MACHINES:
            self._failures, self._limited_for = 0, active | {""}
            self._autoscaler.limit(ready := usage.nodes - 1)
            state.failed_jobs = [] if ready else sorted(active)
        elif self._limited_for and active - self._limited_for:
            self._limited_for = set()
            self._autoscaler.limit(None)

    def _save(self, state: ClusterState, at_once: bool = False) -> None:
        """A bucket that is down only keeps the head from ending."""
        history, began = self._safekeeping.history, time.monotonic()
        jobs = self._jobs.all()
        changed = [job for job in jobs if self._saved.get(job.id) != job.status]
        if not (at_once or changed or began >= self._next_save):
            return
        places = self._safekeeping.save_runs()
        state.unsafe_runs = [run for run, saved in places.items() if not saved]
        with contextlib.suppress(StorageError, RunError):
            for job in jobs if history else ():
                if history and (job.active or job in changed):
                    own = self._jobs.state(job)
                    own = own.model_copy(update={"run": places.get(own.run) or own.run})
                    history.keep(job, own, self._jobs.log(job))
            self._saved = {job.id: job.status for job in jobs}
            if history:
                history.keep_cluster(state)
        self._next_save = began + max(SAVE_SECONDS, 10 * (time.monotonic() - began))

    def _end(self, state: ClusterState, reason: str) -> None:
        """The head stays if it has the only copy of a run."""
        self._autoscaler.limit(0)
        self._limited_for = {""}
        with contextlib.suppress(ClusterError):
            stopped = self._jobs.stop_all([job for job in self._jobs.all() if job.active])
            self._statuses |= {job.id: job.status for job in stopped}
        machines = self._account.machines()
        self._account.end([machine for machine in machines if machine.role != "head"])
        self._save(state, at_once=True)
        if not state.unsafe_runs:
            state.ended, state.machines, state.ends_at = reason, [], None
            self._save(state, at_once=True)
            self._account.end(sorted(self._account.machines(), key=lambda m: m.role == "head"))
