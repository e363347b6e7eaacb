"""Where a cluster keeps its runs, and which job wrote which. Ray forgets jobs when it restarts."""

import os
from pathlib import Path, PurePosixPath

from ...ai.errors import unknown
from ...analytics.store.interface import Store
from ...analytics.store.locations import open_store

USUAL_RUNS = "~/tiltyard-runs"
LEDGER = ".jobs"


def cluster_runs() -> Store:
    """The cluster's bucket or a lasting folder. A relative path would lie in the job's own."""
    place = os.environ.get("TILTYARD_RUNS") or USUAL_RUNS
    return open_store(place if "://" in place else Path.home() / Path(place).expanduser())


def on_cluster(out: str) -> Store:
    if "://" in out or out.startswith(("/", "~")):
        return open_store(out)
    return cluster_runs().child(PurePosixPath(out).as_posix())


def record(job: str, run: Store) -> None:
    cluster_runs().write(f"{LEDGER}/{job}", run.location.encode())


def run_of(job: str, runs: Store | None = None) -> Store:
    runs = runs or cluster_runs()
    if job not in (known := runs.files(LEDGER)):
        raise unknown("job", job, known)
    return open_store(runs.read(f"{LEDGER}/{job}").decode())


class Places:
    """Where the runs of all jobs are. It reads each job's entry only once."""

    def __init__(self, runs: Store) -> None:
        self._runs, self._of_job = runs, dict[str, str]()

    def on_disk(self) -> list[str]:
        """Those that are folders on the head."""
        for job in set(self._runs.files(LEDGER)) - self._of_job.keys():
            self._of_job[job] = self._runs.read(f"{LEDGER}/{job}").decode()
        return sorted({place for place in self._of_job.values() if "://" not in place})
