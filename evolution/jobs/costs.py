"""What a job may cost, from a few of its games on this machine.

They are played by this module as a program, since a user's game may hang or crash.
"""

import math
import os
import pickle
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from ...analytics.wording import hours_text
from ...cluster.billing import START_SECONDS, Fleet
from ..spec.setup import Setup

SAMPLE_SECONDS = 0.5
# Enough to compile any built-in game.
PATIENCE_SECONDS = 120


def can_be_timed(setup: Setup) -> bool:
    """`pip` and `build` are meant for the nodes, and an arena's bots come and go."""
    experiment = setup.experiment
    return bool(setup.players) and not (experiment.pip or experiment.build or experiment.minutes)


def estimate(setup: Setup, fleet: Fleet | None) -> str:
    """A cloud's `fleet` turns it into machine-hours, as they are billed."""
    experiment, cpus = setup.experiment, setup.cpus
    games, workers = setup.kind.budget(setup), experiment.workers or experiment.max_workers
    most_cores = (workers or math.inf) * cpus
    if minutes := experiment.minutes:
        said = [f"It plays for about {minutes:g} minutes."]
        if fleet:
            said.append(
                f"That bills up to {fleet.bound(60 * minutes + START_SECONDS, most_cores)}."
            )
    elif games and can_be_timed(setup) and (seconds := _seconds_per_game(setup)):
        most, core_seconds = "Up to" if experiment.sprt else "Its", games * seconds * cpus
        said = [
            f"{most} {games:,} games may cost about {hours_text(core_seconds)} "
            f"core-hours, at the {1000 * seconds:,.3g} ms that one takes on this machine."
        ]
        if fleet:
            fewest = (experiment.workers or experiment.min_workers) * cpus
            said.append(f"That bills about {fleet.estimate(core_seconds, fewest, most_cores)}.")
    else:
        said = ["Its games cannot be timed on this machine."]
        if games:
            said.append("Its log will estimate their cost.")
    hours = experiment.max_hours
    if fleet and hours:
        said.append(f"With --max-hours, it bills at most {fleet.bound(3600 * hours, most_cores)}.")
    elif hours and workers:
        said.append(f"It stops at {hours_text(3600 * hours * most_cores)} core-hours.")
        said.append("A cloud bills more, for whole machines and their idle time.")
    elif not fleet:
        said.append("--max-workers with --max-hours bounds the cost.")
    return " ".join(said)


def _seconds_per_game(setup: Setup) -> float | None:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-P", "-m", __name__, folder]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        try:
            subprocess.run(command, input=pickle.dumps(setup), timeout=PATIENCE_SECONDS, **quiet)  # pyright: ignore
            return float(Path(folder, "seconds").read_text())
        except (subprocess.TimeoutExpired, FileNotFoundError):
            return None


def _time_games(setup: Setup, folder: Path) -> None:
    scheduler: Any = setup.kind.rehearsal(setup)
    task, pairs, seconds = setup.kind.task(setup, scheduler), 0, 0.0
    setup.files.install(folder / "files")
    task.prepare(folder / "files", "here")
    while scheduler.waiting and seconds < SAMPLE_SECONDS:
        work, began = scheduler.take(pairs + 1), time.perf_counter()
        scheduler.failures.see(task.run(work))
        pairs, seconds = pairs + len(work), seconds + time.perf_counter() - began
    scheduler.failures.check(fewest_games=1)
    (folder / "seconds").write_text(str(seconds / pairs / setup.seats))


if __name__ == "__main__":
    _time_games(pickle.load(sys.stdin.buffer), Path(sys.argv[1]))
    os._exit(0)  # the game may have left threads
