"""A cloud's jobs as its supervisor keeps them in the bucket, for when the cluster is down."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from pydantic import BaseModel

from ...ai.errors import unknown
from ...analytics.store.interface import Store
from ..states import CLUSTER_FILE, ClusterState, JobState
from .client import Job, JobList

JOBS, LOGS = ".history/jobs", ".history/logs"
CLUSTER = f".history/{CLUSTER_FILE}"
MAX_LOG = 2**20  # characters, from its end
MOST_LISTED = 200


class _Record(BaseModel):
    job: Job
    state: JobState


class History(JobList):
    """`runs` is the cluster's folder of runs."""

    def __init__(self, runs: Store) -> None:
        self.runs, self._states = runs, dict[str, JobState]()

    def keep(self, job: Job, state: JobState, log: str) -> None:
        self.runs.write(f"{LOGS}/{job.id}", log[-MAX_LOG:].encode())
        record = _Record(job=job, state=state).model_dump_json()
        self.runs.write(f"{JOBS}/{job.started_at:%Y%m%dT%H%M%S%f}_{job.id}", record.encode())

    def keep_cluster(self, state: ClusterState) -> None:
        self.runs.write(CLUSTER, state.model_dump_json().encode())

    def all(self) -> list[Job]:
        with ThreadPoolExecutor(16) as threads:
            return list(threads.map(self._read, self.runs.files(JOBS)[-MOST_LISTED:]))

    def get(self, id: str) -> Job:
        names = {name.partition("_")[2]: name for name in self.runs.files(JOBS)}
        if id.strip() not in names:
            raise unknown("job", id, names)
        return self._read(names[id.strip()])

    def state(self, job: Job) -> JobState:
        return self._states[job.id]

    def log(self, job: Job) -> str:
        return self.runs.read(f"{LOGS}/{job.id}").decode()

    def cluster(self) -> ClusterState | None:
        with contextlib.suppress(FileNotFoundError):
            return ClusterState.model_validate_json(self.runs.read(CLUSTER))
        return None

    def _read(self, name: str) -> Job:
        record = _Record.model_validate_json(self.runs.read(f"{JOBS}/{name}"))
        self._states[record.job.id] = record.state
        if record.job.active:
            lost = "The cluster ended before this job did. Submit it again to resume."
            self._states[record.job.id] = record.state.model_copy(update={"doing": lost})
            return replace(record.job, status="stopped", message=lost)
        return record.job
