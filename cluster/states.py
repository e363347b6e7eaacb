"""How a cluster and its jobs stand. The supervisor and each driver post that on the head.

They write into Ray's folder of logs, which is the only one that Ray serves.
"""

import os
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from .billing import Bill, Spending

CLUSTER_FILE = "tiltyard-cluster.json"


class Machine(BaseModel):
    """One machine of a cluster, as `cluster status` lists it."""

    name: str
    role: str  # head or worker
    state: str
    place: str = ""  # its region or zone
    type: str = ""  # the cloud's name for its size
    node_type: str = ""  # its name in the cluster file
    cores: float | None = None
    started_at: datetime | None = None
    address: str = ""  # at which SSH reaches it
    is_running: bool = True  # if not, it is stopped, and only its disk costs money

    @property
    def age(self) -> float | None:
        return self.started_at and max((now() - self.started_at).total_seconds(), 0)


class Sample(NamedTuple):
    """The cluster at one moment."""

    at: datetime
    machines: int
    cores: float
    busy_cores: float


class Problem(BaseModel):
    """Why the autoscaler could not add a machine, in the cloud's or a command's own words."""

    at: datetime
    text: str


class ClusterState(BaseModel):
    """What the supervisor knows. Only a cloud has a `bill`, a `problem` and an end of its own."""

    written_at: datetime
    machines: list[Machine] = []
    samples: list[Sample] = []
    spending: Spending | None = None
    bill: Bill | None = None  # since the head was launched
    problem: Problem | None = None
    failed_jobs: list[str] = []  # those for which no more machines are started, and none is ready
    ends_at: datetime | None = None  # if it stays idle
    unsafe_runs: list[str] = []  # those that only the head's disk has, so that the head must stay
    ended: str = ""  # why, once it has


class JobState(BaseModel):
    """What a job's driver knows."""

    run: str = ""  # where it is stored
    is_queued: bool = False
    doing: str = ""  # what it waits for or, once games count, its verdict so far
    games: int = 0
    games_left: int = 0  # none, if it plays until it is stopped
    games_per_second: float = 0
    workers: int = 0
    bill: Bill | None = None  # of the whole cluster, while this job ran

    @property
    def seconds_left(self) -> float | None:
        is_known = self.games_left and self.games_per_second
        return self.games_left / self.games_per_second if is_known else None


def now() -> datetime:
    return datetime.now(UTC)


def job_file(job: str) -> str:
    return f"tiltyard-job-{job}.json"


def post(state: BaseModel, file: Path) -> None:
    """A reader gets the old state or the new one, and never a part."""
    partial = file.with_name(f".{file.name}.{os.getpid()}")
    partial.write_text(state.model_dump_json())
    partial.replace(file)
