"""A cluster as the dashboard shows it: asked again and again in the background, up or down."""

import contextlib
import threading
import time
from collections.abc import Callable
from typing import NamedTuple, Self

from ...ai.errors import InputError
from ...analytics.errors import RunError, StorageError
from ...cluster.errors import ClusterDown, ClusterError
from ...cluster.jobs.client import JobList, Jobs
from ...cluster.jobs.history import History
from ...cluster.machines.interface import Cluster
from ...cluster.states import ClusterState
from .ledger import cluster_runs
from .mirror import Mirror
from .overview import Listed, list_jobs

PAUSE_SECONDS, DOWN_PAUSE_SECONDS = 2, 10
_EXPECTED = (ClusterError, InputError, RunError, StorageError)


class View(NamedTuple):
    """What was last seen of the cluster."""

    is_up: bool = False
    state: ClusterState | None = None
    jobs: tuple[Listed, ...] = ()
    error: str = ""  # why it could not be asked this time


class Follower:
    """Used in a `with` block. `place` has the runs: those of all jobs, or of the one named."""

    def __init__(self, name: str, cluster: Cluster, job: str | None) -> None:
        self.name, self.view, self.places = name, View(), dict[str, str]()  # the last, by job
        self._cluster, self._job, self._mirror = cluster, job and job.strip(), Mirror(cluster)
        self._connection, self._jobs = contextlib.ExitStack(), None
        self._done, self._copied = threading.Event(), dict[str, object]()

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as on_error:
            on_error.push(self)
            if self._job:
                self.place = self._mirror.place_of(self.jobs(), self._job)
            elif runs := cluster_runs() if self._cluster.is_here else self._cluster.bucket():
                self.place = runs.location
            else:
                self.place = str(self._mirror.folder)
            self._look()
            on_error.pop_all()
        for work in (self._look, self._copy):
            threading.Thread(target=self._repeat, args=[work], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._connection.close()
        self._mirror.__exit__()

    def jobs(self) -> JobList:
        """The head's, or else those in the bucket."""
        if not isinstance(self._jobs, Jobs):
            try:
                self._jobs = Jobs(self._connection.enter_context(self._cluster.reach()))
            except ClusterDown:
                if not (bucket := self._cluster.bucket()):
                    raise
                self._jobs = self._jobs or History(bucket)
        return self._jobs

    def log(self, id: str) -> str:
        jobs = self._jobs or self.jobs()
        return jobs.log(jobs.get(id))

    def stop(self, id: str) -> None:
        if not isinstance(jobs := self._jobs, Jobs):
            raise InputError("the cluster is down, so no job is at work")
        if not any(job.id == id for job in jobs.all()):
            raise InputError(f"the cluster has no job called {id!r}")
        jobs.stop(jobs.get(id))

    def _repeat(self, work: Callable[[], None]) -> None:
        pause = 0.0
        while not self._done.wait(pause):
            began = time.monotonic()
            work()
            least = PAUSE_SECONDS if self.view.is_up else DOWN_PAUSE_SECONDS
            pause = max(least, 2 * (time.monotonic() - began))

    def _look(self) -> None:
        try:
            jobs = self.jobs()
            self.view = View(isinstance(jobs, Jobs), jobs.cluster(), tuple(list_jobs(jobs)))
        except _EXPECTED as error:
            self._jobs = None
            self._connection.close()
            is_down = isinstance(error, ClusterDown)
            self.view = View() if is_down else self.view._replace(is_up=False, error=str(error))

    def _copy(self) -> None:
        """The newest job of each run, whenever it has played more."""
        is_mirrored = self.place.startswith(str(self._mirror.folder))
        shown = [each for each in self.view.jobs if self._job in (None, each.job.id)]
        for run, (job, state) in {each.state.run: each for each in shown if each.state.run}.items():
            place, progress = run, (job.id, job.status, state.games)
            if is_mirrored and "://" not in run:
                if self._copied.get(run) == progress or not self._jobs:
                    continue
                try:
                    place = self._mirror.place_of(self._jobs, job.id)
                except _EXPECTED:
                    continue  # it has no commit yet, or the head has gone
                self._copied[run] = progress
            self.places |= {each.job.id: place for each in shown if each.state.run == run}
