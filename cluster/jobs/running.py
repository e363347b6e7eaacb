"""The job that this process drives: it posts its progress, and heeds the supervisor and caps."""

import contextlib
import math
import os
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from ..billing import Bill
from ..errors import ClusterError, OutOfTime
from ..states import CLUSTER_FILE, ClusterState, JobState, job_file, now, post
from . import arrival
from .options import JobOptions

PAUSE_SECONDS = 2


class RunningJob:
    """`state` is what was last posted."""

    def __init__(self, options: JobOptions) -> None:
        self.options, self.state, self._began = options, JobState(), now()
        self._logs, self._said = Path(os.environ[arrival.LOGS]), set[str]()
        self._next_check = self._next_post = -math.inf
        cluster = self._cluster()
        self.spending = cluster and cluster.spending  # only a cloud has any
        self._bill_before = cluster and cluster.bill

    def post(self, **changes: Any) -> None:
        self.state = self.state.model_copy(update=changes)
        with contextlib.suppress(OSError):  # a full disk is no reason to stop
            post(self.state, self._logs / job_file(self.options.id))

    def post_when_due(self, changes: Callable[[], dict[str, Any]]) -> None:
        if (began := time.monotonic()) >= self._next_post:
            self.post(**changes())
            # A large league's verdict takes long to work out, and must not slow the run.
            self._next_post = began + max(PAUSE_SECONDS, 20 * (time.monotonic() - began))

    def check(self) -> None:
        """Say why machines do not come, and raise an error if the job must end."""
        if time.monotonic() < self._next_check:
            return
        self._next_check = time.monotonic() + PAUSE_SECONDS
        if not (cluster := self._cluster()):
            return
        problem = cluster.problem
        if self.options.id in cluster.failed_jobs:
            words = problem.text if problem else "None of them said why."
            raise ClusterError(f"several machines never got ready, so no more are started. {words}")
        if problem and problem.at >= self._began and problem.text not in self._said:
            self._said.add(problem.text)
            print(problem.text, file=sys.stderr, flush=True)
        if (bill := self.bill(cluster)) and (cap := self.options.reached_by(bill)):
            raise OutOfTime(f"stopped at {cap}, after {bill}. Repeat the command to go on.")

    def bill(self, cluster: ClusterState | None = None) -> Bill | None:
        """Of the whole cluster, since this job began."""
        cluster = cluster or self._cluster()
        if cluster and cluster.bill:
            self._bill_before = self._bill_before or cluster.bill
            self.state.bill = cluster.bill.since(self._bill_before)
        return self.state.bill

    def _cluster(self) -> ClusterState | None:
        with contextlib.suppress(FileNotFoundError):
            return ClusterState.model_validate_json((self._logs / CLUSTER_FILE).read_bytes())
        return None


@cache
def running_job() -> RunningJob | None:
    options = JobOptions.of_this_job()
    return options and RunningJob(options)
