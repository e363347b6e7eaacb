"""A run as a job: checked and packed on the user's machine, and played on a cluster's head.

What travels is the `Setup` itself, with the copy of the user's files inside it. So the run has
the identity that it has here, and no rule about ignored files or run bits comes into play.
"""

import io
import os
import pickle
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from ...ai.errors import InputError
from ...cluster.jobs import arrival
from ...cluster.jobs.client import MAX_UPLOAD_BYTES, Jobs, new_id
from ...cluster.jobs.options import JobOptions
from ...cluster.shipping import requirements, zipped
from ..run.identity import find_folder
from ..spec.observing import observed
from ..spec.setup import Setup
from .ledger import cluster_runs, on_cluster, record

SETUP_FILE = "setup.pickle"


class Submission:
    """A setup that has been packed, and is ready to be sent."""

    def __init__(self, setup: Setup, as_json: bool) -> None:
        """Does all that needs no cluster. With `as_json`, the job's log ends in a JSON result."""
        _check_out(setup.experiment.out)
        setup.kind.rehearsal(setup)  # checks its settings
        self._setup, self._as_json = (setup := observed(setup)), as_json
        buffer = io.BytesIO()
        _Pickler(buffer).dump(setup)
        self._archive = zipped({SETUP_FILE: buffer.getvalue()})
        if len(self._archive) >= MAX_UPLOAD_BYTES:
            files = setup.files.contents
            raise InputError(
                f"a job can take {MAX_UPLOAD_BYTES >> 20} MiB of compressed files along, and this "
                f"one has {len(self._archive) >> 20}. The largest is "
                f"{max(files, key=lambda name: len(files[name]))}. Let `build` download it."
            )

    def send(self, jobs: Jobs, options: JobOptions) -> str:
        """Start the job, and give its id."""
        run = self._setup.experiment.out or self._setup.run_id
        id = _claim(jobs, run, self._setup.run_id)
        command = ["play", id, "--json"] if self._as_json else ["play", id]
        labels = {"run": run, "kind": self._setup.kind.name}
        jobs.submit(options.model_copy(update={"id": id}), command, self._archive, labels)
        return id


class Pipeline(NamedTuple):
    """Obelisk's stages. Its fields are flags of `tiltyard obelisk all`."""

    games: int | None
    seed: int | None
    workers: int | None
    out: str

    def send(self, jobs: Jobs, options: JobOptions) -> str:
        _check_out(self.out)
        id = _claim(jobs, self.out, "obelisk")
        flags = [f"--{name}={value}" for name, value in self._asdict().items() if value is not None]
        options, labels = (
            options.model_copy(update={"id": id}),
            {"run": self.out, "kind": "pipeline"},
        )
        jobs.submit(options, ["pipeline", id, *flags], None, labels, requirements("learn"))
        return id


def _check_out(out: str | None) -> None:
    if out and ".." in PurePosixPath(out).parts:
        raise InputError(f"a job's `out` lies in the cluster's folder of runs, unlike {out!r}")


def _claim(jobs: Jobs, run: str, name: str) -> str:
    """An id for a job on this run."""
    for job in jobs.all():
        if job.active and job.labels.get("run") == run:
            raise InputError(
                f"the job {job.id} is at work on {run} already. Wait for it, or stop it."
            )
    return new_id(name)


def receive(job: str) -> Setup:
    """On the head: the job's run, with its place on this cluster settled and written down."""
    setup: Setup = pickle.loads(Path(SETUP_FILE).read_bytes())
    out = setup.experiment.out
    store = on_cluster(out) if out else find_folder(cluster_runs(), setup.info(), setup.originals)
    record(job, store)
    here = {"out": store.location, "address": os.environ[arrival.ADDRESS]}
    setup.experiment = setup.experiment.model_copy(update=here)
    return setup


class _Pickler(pickle.Pickler):
    """The head may run another Python, and `pathlib` moves its classes between versions."""

    def reducer_override(self, obj: Any) -> Any:
        return (_path, (str(obj),)) if isinstance(obj, Path) else NotImplemented


def _path(text: str) -> Path:
    return Path(text)
