"""`tiltyard jobs`"""

import sys
from collections.abc import Sequence
from json import dumps
from typing import TYPE_CHECKING, Annotated, TextIO

from typer import Argument, Option, Typer

from ..ai.errors import InputError
from ..cluster.errors import ClusterError
from ..evolution.display import printable
from . import flags
from .output import show, show_table
from .reaching import ClusterFile, Url, reach, recall

if TYPE_CHECKING:
    from ..cluster.jobs.client import Job, JobList, Jobs
    from ..evolution.jobs.overview import Listed

app = Typer(help="List, watch, stop and fetch submitted runs.", no_args_is_help=True)

Newest = Annotated[str | None, Argument(metavar="[ID]", help="Default: the newest job.")]


@app.command("list")
def list_jobs(address: Url = None, cluster: ClusterFile = None, json: flags.Json = False) -> None:
    """Show the cluster's jobs, the oldest first, each with its progress and its verdict so far."""
    from ..evolution.jobs.overview import list_jobs, remarks_on

    with recall(address, cluster) as jobs:
        listed, state = list_jobs(jobs), jobs.cluster()
    if json:
        problem = state and state.problem and state.problem.text
        print(dumps({"jobs": [each.as_json() for each in listed], "problem": problem}))
    else:
        show_jobs(listed)
        for remark in remarks_on(state):
            show(remark)


@app.command()
def logs(
    id: Newest = None,
    follow: Annotated[bool, Option("--follow", "-f", help="Go on until the job ends.")] = False,
    address: Url = None,
    cluster: ClusterFile = None,
) -> None:
    """Show a job's progress and its result."""
    with recall(address, cluster) as jobs:
        job = jobs.get(id) if id else jobs.newest()
        if follow:
            follow_to_end(jobs, job, sys.stdout)
        else:
            show(jobs.log(job).rstrip() or f"{job.id} is {job.status}. {job.message}")


@app.command()
def stop(
    id: Annotated[str | None, Argument(metavar="[ID]", help="Default: the one at work.")] = None,
    address: Url = None,
    cluster: ClusterFile = None,
    json: flags.Json = False,
) -> None:
    """Stop a job after a last commit. Submitting it again resumes it."""
    from ..evolution.jobs.overview import Listed

    with reach(address, cluster) as jobs:
        job = jobs.stop(jobs.get(id) if id else _only_active(jobs))
        state = jobs.state(job)
    if json:
        print(dumps(Listed(job, state).as_json()))
    elif job.status == "stopped":
        show(f"{job.id} is stopped. Submit it again to resume.")
    else:
        show(f"{job.id} had {job.status} already.")


@app.command()
def fetch(
    id: Newest = None,
    out: Annotated[
        str | None, Option(metavar="DIR", help="The run's folder here. Default: runs/NAME.")
    ] = None,
    address: Url = None,
    cluster: ClusterFile = None,
    json: flags.Json = False,
) -> None:
    """Copy a job's run to this machine, as far as it has come."""
    from ..analytics.wording import counted
    from ..evolution.jobs import fetching

    with recall(address, cluster) as jobs:
        id = id.strip() if id else jobs.newest().id
        if any(job.id == id and job.status == "pending" for job in jobs.all()):
            raise InputError(f"{id} has not started yet, so there is nothing to fetch")
        run, manifest = fetching.fetch(jobs, id, out)
    status, games = manifest.run.status, sum(f.rows for f in manifest.tables.get("games", ()))
    if json:
        print(dumps({"job": id, "run": run, "status": status, "games": games}))
    else:
        show(f"Run: {run} ({counted(games, 'game')}, {status})")


def follow_to_end(jobs: "JobList", job: "Job", stream: TextIO) -> None:
    try:
        for text in jobs.follow(job):
            print(printable(text), end="", file=stream, flush=True)
    except KeyboardInterrupt:
        print(f"{job.id} goes on. `tiltyard jobs stop` stops it.", file=sys.stderr)
        raise
    if (job := jobs.get(job.id)).status == "failed":
        raise ClusterError(f"{job.id} failed: {jobs.failure(job).splitlines()[0]}")


def show_jobs(jobs: "Sequence[Listed]") -> None:
    if jobs:
        show_table(list(jobs[0].cells()), [list(each.cells().values()) for each in jobs])
    else:
        show("No jobs.")


def _only_active(jobs: "Jobs") -> "Job":
    active = [job for job in jobs.all() if job.active]
    if len(active) > 1:
        raise InputError(f"name the job to stop: {', '.join(job.id for job in active)}")
    return active[0] if active else jobs.newest()
