"""Tiltyard's jobs on a cluster, through the Ray Jobs API."""

import contextlib
import hashlib
import io
import json
import re
import secrets
import shlex
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Self
from urllib.parse import quote

from ...ai.errors import InputError, unknown
from ..connection.embedded import ONE_THREAD, QUIET
from ..errors import ClusterError
from ..shipping import package_files, requirements, zipped
from ..states import CLUSTER_FILE, ClusterState, JobState, job_file
from . import arrival, options
from .head import Head, oldest_ray
from .options import JobOptions

ON_HEAD = ("tiltyard.cli", "head")  # the module and command under which jobs run
MAX_UPLOAD_BYTES = 100 * 2**20  # the most that Ray's job server takes
UPLOAD_SECONDS = 1800
# Ray would kill a stopped driver after 3 seconds, in the middle of its last commit.
GRACE_SECONDS = 30
POLL_SECONDS = 0.5
SUPERVISOR_SECONDS = 300  # to start
STOPPED = 130  # the exit status of a driver that has stopped cleanly, which Ray calls failed
ANSWER = "Answer: "
_RAYS_LINES = re.compile(r"^(Running entrypoint for job .*|.*\tINFO job_manager\.py.*)\n", re.M)


@dataclass(frozen=True)
class Job:
    """One job, as the cluster reports it."""

    id: str
    status: str  # pending, running, succeeded, stopped or failed
    started_at: datetime
    seconds: float
    labels: Mapping[str, str]
    node: str | None
    message: str

    @property
    def active(self) -> bool:
        return self.status in ("pending", "running")

    @property
    def priority(self) -> int:
        return int(self.labels.get("priority", 0))

    @classmethod
    def from_ray(cls, fields: Mapping[str, Any]) -> Self:
        started = fields["start_time"] / 1000
        ended = fields["end_time"] / 1000 if fields.get("end_time") else time.time()
        stopped = fields.get("driver_exit_code") == STOPPED
        return cls(
            id=fields["submission_id"],
            status="stopped" if stopped else fields["status"].lower(),
            started_at=datetime.fromtimestamp(started, UTC),
            seconds=max(0, ended - started),
            labels=fields.get("metadata") or {},
            node=fields.get("driver_node_id"),
            message=fields.get("message") or "",
        )


def new_id(name: str) -> str:
    """Ray puts a job's id in URLs and file names."""
    return f"{re.sub(r'[^A-Za-z0-9]+', '-', name).strip('-')}-{secrets.token_hex(2)}"


class JobList(ABC):
    """A cluster's jobs, as its head or its history has them."""

    @abstractmethod
    def all(self) -> list[Job]:
        """The oldest first."""

    @abstractmethod
    def get(self, id: str) -> Job: ...

    @abstractmethod
    def state(self, job: Job) -> JobState: ...

    @abstractmethod
    def log(self, job: Job) -> str:
        """What the command has printed, without Ray's own lines."""

    @abstractmethod
    def cluster(self) -> ClusterState | None:
        """None if it has no supervisor."""

    def newest(self) -> Job:
        if not (jobs := self.all()):
            raise InputError("this cluster has no job. Start one with `tiltyard submit`.")
        return jobs[-1]

    def follow(self, job: Job) -> Iterator[str]:
        """The log piece by piece, until the job has ended."""
        shown = 0
        while True:
            job = self.get(job.id)  # before the log, so that its last lines are not missed
            if news := self.log(job)[shown:]:
                shown += len(news)
                yield news
            if not job.active:
                return
            time.sleep(2 * POLL_SECONDS)

    def error(self, job: Job) -> str:
        """In the job's own words, if it has any."""
        _, found, reason = f"\n{self.log(job)}".rpartition("\nError: ")
        return reason.strip()[:4000] if found else ""

    def failure(self, job: Job) -> str:
        return self.error(job) or job.message.strip()[-4000:]


class Jobs(JobList):
    """The jobs on a head. A `command` is a subcommand of `tiltyard head`, with its arguments."""

    def __init__(self, head: Head) -> None:
        self.head, self._ended = head, dict[str, JobState]()

    def submit(
        self,
        given: JobOptions,
        command: Sequence[str],
        archive: bytes | None,
        labels: Mapping[str, str],
        pip: Sequence[str] = (),
    ) -> None:
        """`archive` is a zip of the files in whose folder the command starts. `pip` is for it."""
        needed = [oldest_ray() if line.startswith("ray[") else line for line in requirements()]
        variables = {
            "RAY_JOB_STOP_WAIT_TIME_S": str(GRACE_SECONDS),
            arrival.HOOK: f"{arrival.__name__}.{arrival.describe_head.__name__}",
            arrival.REQUIREMENTS: json.dumps(needed),
            options.VARIABLE: given.model_dump_json(),
        }
        environment: dict[str, Any] = {"env_vars": QUIET | ONE_THREAD | variables}
        # Ray drops an upload that no job uses after ten minutes, so the large one goes first.
        environment |= {"working_dir": self._upload(archive)} if archive else {}
        environment |= {"py_modules": [self._upload(zipped(package_files()))]}
        environment |= {"pip": list(pip)} if pip else {}
        if given.queue or given.webhook:
            command = ["in-turn", "--", *command]
        words = shlex.join([arrival.__name__, *ON_HEAD, *command])
        request = {
            "submission_id": given.id,
            "entrypoint": f'exec "${arrival.PYTHON}" -m {words}',
            "runtime_env": environment,
            "metadata": {"tiltyard": "run", "priority": str(given.priority)} | dict(labels),
        }
        self.head.ask("POST", "/api/jobs/", json=request)

    def all(self) -> list[Job]:
        return [job for job in self.every() if job.labels.get("tiltyard") == "run"]

    def every(self) -> list[Job]:
        """With short jobs, the supervisor, and the jobs of other programs."""
        listed = self.head.ask("GET", "/api/jobs/").json()
        jobs = (Job.from_ray(fields) for fields in listed if _is_job(fields))
        return sorted(jobs, key=lambda job: job.started_at)

    def get(self, id: str) -> Job:
        answer = self.head.ask("GET", _path(id))
        if not answer.ok or not _is_job(answer.json()):
            raise unknown("job", id, (job.id for job in self.all()))
        return Job.from_ray(answer.json())

    def state(self, job: Job) -> JobState:
        if job.id in self._ended:
            return self._ended[job.id]
        state = JobState.model_validate_json(self._posted(job, job_file(job.id)) or "{}")
        if job.status == "failed":
            state.doing = self.failure(job).partition("\n")[0]
        if not job.active:
            state.is_queued, state.workers, self._ended[job.id] = False, 0, state
        return state

    def log(self, job: Job) -> str:
        log = self.head.ask("GET", f"{_path(job.id)}/logs").json()["logs"]
        return _RAYS_LINES.sub("", log)

    def cluster(self) -> ClusterState | None:
        posted = (supervisor := self._supervisor()) and self._posted(supervisor, CLUSTER_FILE)
        return ClusterState.model_validate_json(posted) if posted else None

    def supervise(self, is_cloud: bool) -> None:
        """Start the supervisor unless it is at work, and wait until it has looked around."""
        if not (job := self._supervisor()):
            given, flags = JobOptions(id=new_id("supervisor")), ["--cloud"] if is_cloud else []
            self.submit(given, ["supervise", *flags], None, {"tiltyard": "supervisor"})
            job = self.get(given.id)
        self._await_answer(job.id, SUPERVISOR_SECONDS)

    def stop(self, job: Job) -> Job:
        """Returns once the driver has committed and gone."""
        return self.stop_all([job])[0]

    def stop_all(self, jobs: Sequence[Job]) -> list[Job]:
        """The newest first, so that a queued one does not get its turn meanwhile."""
        for job in reversed(jobs):
            self.head.ask("POST", f"{_path(job.id)}/stop")
        deadline = time.monotonic() + 2 * GRACE_SECONDS
        while True:
            jobs = [self.get(job.id) for job in jobs]
            if not (late := next((job for job in jobs if job.active), None)):
                return jobs
            if time.monotonic() > deadline:
                raise ClusterError(f"{late.id} was told to stop, but is still {late.status}")
            time.sleep(POLL_SECONDS)

    @contextlib.contextmanager
    def short_job(self, command: Sequence[str], seconds: float) -> Iterator[tuple[Job, Any]]:
        """Run a short job until it calls `answer`. It is stopped and forgotten after the block."""
        id = new_id(f"short-{secrets.token_hex(4)}")
        self.submit(JobOptions(id=id), command, None, {"tiltyard": "short"})
        try:
            yield self._await_answer(id, seconds)
        except ClusterError:  # the head is in no state to be waited for
            with contextlib.suppress(ClusterError):
                self.head.ask("POST", f"{_path(id)}/stop")
            raise
        except BaseException:
            self._forget(id)
            raise
        self._forget(id)

    def _forget(self, id: str) -> None:
        with contextlib.suppress(ClusterError):
            self.stop(self.get(id))
            self.head.ask("DELETE", _path(id))

    def _await_answer(self, id: str, seconds: float) -> tuple[Job, Any]:
        deadline = time.monotonic() + seconds
        while True:
            job = self.get(id)
            if found := re.search(rf"^{ANSWER}(.*)\n", self.log(job), re.MULTILINE):
                return self.get(id), json.loads(found[1])
            if not job.active:
                raise ClusterError(self.failure(job))
            if time.monotonic() > deadline:
                raise ClusterError(f"the head has not run a job of ours in {seconds:g} seconds")
            time.sleep(POLL_SECONDS)

    def _supervisor(self) -> Job | None:
        active = (job for job in self.every() if job.active)
        return next((job for job in active if job.labels.get("tiltyard") == "supervisor"), None)

    def _posted(self, job: Job, name: str) -> bytes:
        """Nothing, if the job has yet to write that file."""
        file = io.BytesIO()
        if job.node and self.head.has_file(job.node, name):
            self.head.download(job.node, name, file)
        return file.getvalue()

    def _upload(self, archive: bytes) -> str:
        name = f"_ray_pkg_{hashlib.sha256(archive).hexdigest()[:40]}.zip"
        path = f"/api/packages/gcs/{name}"
        if not self.head.ask("GET", path).ok:
            self.head.ask("PUT", path, data=archive, timeout=UPLOAD_SECONDS)
        return f"gcs://{name}"


def answer(value: Any) -> None:
    """On the head: give a short job's result."""
    print(f"{ANSWER}{json.dumps(value)}", flush=True)


def _is_job(fields: Mapping[str, Any]) -> bool:
    """Ray also lists drivers. And its last word on a job may come after that job was deleted."""
    return bool(fields.get("submission_id")) and fields.get("start_time") is not None


def _path(id: str) -> str:
    if not id.strip(". "):
        raise InputError(f"{id!r} is no job's id. `tiltyard jobs list` shows them.")
    return f"/api/jobs/{quote(id.strip(), safe='')}"
