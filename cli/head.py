"""`tiltyard head`, which is hidden: what jobs run on a cluster's head."""

import os
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from typer import Typer

from ..cluster.errors import OutOfTime
from . import flags
from .obelisk.stages import EPOCHS, LABELLED_GAMES, run_stages
from .output import show_json, show_result

if TYPE_CHECKING:
    from ..cluster.jobs.client import Jobs

app = Typer()


@app.command()
def play(job: str, json: flags.Json = False) -> None:
    from ..analytics.wording import headline
    from ..cluster.jobs.client import STOPPED
    from ..cluster.jobs.running import running_job
    from ..evolution.driver import drive
    from ..evolution.jobs.submission import receive
    from ..evolution.run.progress import Progress

    setup, running = receive(job), running_job()
    assert running
    try:
        result = drive(setup, Progress(shown=True))
    except KeyboardInterrupt:
        print("Stopped. Submit it again to resume.", file=sys.stderr)
        raise
    except OutOfTime as error:
        print(f"The job {error}", file=sys.stderr)
        sys.exit(STOPPED)
    finally:
        if bill := running.bill():
            running.post()
            print(f"While this job ran, the cluster was billed {bill}.", file=sys.stderr)
    running.post(games=result.games, games_left=0, doing=headline(result.proof, setup.kind.name == "train"))
    (show_json if json else show_result)(result)


@app.command("in-turn")
def in_turn(command: list[str]) -> None:
    from ..cluster.jobs.client import ON_HEAD
    from ..cluster.jobs.running import running_job
    from ..cluster.jobs.waiting import drive_in_turn

    running = running_job()
    assert running
    sys.exit(drive_in_turn(running, _own_jobs(), [*ON_HEAD, *command]))


@app.command()
def supervise(cloud: bool = False) -> None:
    from ..cluster.jobs.history import History
    from ..cluster.supervisor import supervisor
    from ..cluster.supervisor.cloud import Safekeeping

    safekeeping = None
    if cloud:
        from ..evolution.jobs.fetching import Saving
        from ..evolution.jobs.ledger import cluster_runs

        runs = cluster_runs()
        safekeeping = Safekeeping(History(runs) if "://" in runs.location else None, Saving())
    supervisor.supervise(_own_jobs(), safekeeping)


@app.command()
def pipeline(
    job: str, out: str = "", games: int = LABELLED_GAMES, seed: int = 0, workers: int | None = None
) -> None:
    """The model's files go beside the labels, where `jobs fetch` finds them."""
    from ..cluster.jobs import arrival
    from ..evolution.jobs.ledger import on_cluster, record

    population, labels = map(on_cluster(out).child, ("population", "labels"))
    record(job, labels)
    shared = {"seed": seed, "workers": workers, "address": os.environ[arrival.ADDRESS]}
    with tempfile.TemporaryDirectory() as model:
        run_stages(population.location, labels.location, Path(model), games, EPOCHS, **shared)
        for file in Path(model).iterdir():
            labels.write(file.name, file.read_bytes())
    print(f"The model is kept in {labels.location}. `tiltyard jobs fetch` brings it home.")


@app.command()
def offer(job: str) -> None:
    from ..evolution.jobs import fetching

    fetching.offer(job)


@app.command()
def inventory() -> None:
    from ..evolution.jobs import fetching

    fetching.inventory()


def _own_jobs() -> "Jobs":
    from ..cluster.jobs import arrival
    from ..cluster.jobs.client import Jobs
    from ..cluster.jobs.head import Head, find_token

    return Jobs(Head(os.environ[arrival.SERVER], find_token()))
