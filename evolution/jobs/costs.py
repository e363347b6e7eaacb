"""What a job may cost, from a few of its games on this machine.

They are played by this module as a program, since a user's game may hang or crash.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from ...analytics.wording import hours_text
from ..spec.setup import Setup

SAMPLE_SECONDS = 0.5
# Enough to compile any built-in game.
PATIENCE_SECONDS = 120


def can_be_timed(setup: Setup) -> bool:
    """`pip` and `build` are meant for the nodes, and an arena's bots come and go."""
    experiment = setup.experiment
    return bool(setup.players) and not (experiment.pip or experiment.build or experiment.minutes)


def estimate(setup: Setup) -> str:
    experiment, cpus = setup.experiment, setup.cpus
    games = setup.kind.budget(setup)
    if minutes := experiment.minutes:
        said = f"It plays for about {minutes:g} minutes."
    elif games and can_be_timed(setup) and (seconds := _seconds_per_game(setup)):
        most = "Up to" if experiment.sprt else "Its"
        said = (
            f"{most} {games:,} games may cost about {hours_text(games * seconds * cpus)} "
            f"core-hours, at the {1000 * seconds:,.3g} ms that one takes on this machine."
        )
    else:
        said = "Its games cannot be timed on this machine."
        if games:
            said += " Its log will estimate their cost."
    if experiment.max_hours and (workers := experiment.workers or experiment.max_workers):
        bound = hours_text(3600 * experiment.max_hours * workers * cpus)
        return f"{said} It stops at {bound} core-hours."
    return f"{said} --max-workers with --max-hours bounds the cost."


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
