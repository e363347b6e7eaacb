"""Reading a job's run where it is or, if only the head has it, from a copy on this machine."""

import contextlib
import tempfile
from pathlib import Path, PurePosixPath
from typing import Self

from ...cluster.jobs.client import JobList
from ...cluster.jobs.history import History
from ...cluster.machines.interface import Cluster
from .fetching import fetch, in_bucket
from .ledger import run_of


class Mirror(contextlib.AbstractContextManager["Mirror"]):
    """The copies are in `folder`, until the `with` block ends."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._temporary = cluster, tempfile.TemporaryDirectory(prefix="tiltyard-")
        self.folder = Path(self._temporary.name)

    def place_of(self, jobs: JobList, job: str) -> str:
        """A second call brings a copy up to date."""
        if isinstance(jobs, History):
            return in_bucket(jobs, job).location
        bucket = self._cluster.bucket()
        run = run_of(job, bucket).location if bucket else jobs.state(jobs.get(job)).run
        if run and ("://" in run or self._cluster.is_here):
            return run
        copy = self.folder / (PurePosixPath(run).name or job)
        return fetch(jobs, job, str(copy), is_kept=False)[0]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._temporary.cleanup()
