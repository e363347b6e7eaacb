"""The driver: from a `Setup` of any kind, through a stored run, to its result."""

from typing import Any

from threadpoolctl import threadpool_limits

from ..ai.errors import CopyError
from .pacing import with_games_for_minutes
from .run.loop import Loop
from .run.progress import Progress
from .run.run import open_run
from .spec.observing import observed, with_missed
from .spec.setup import Setup


def drive(setup: Setup, progress: Progress) -> Any:
    """Begin, resume or extend the run, and give its result."""
    setup = observed(setup, progress.say)
    while True:
        try:
            # Sums that are split over threads round differently on each machine. The threads
            # would also take cores from the workers.
            with threadpool_limits(1):
                return _play(setup, progress)
        except CopyError as error:
            setup = with_missed(setup, error)
            progress.say(
                "A game needed more than the trial game did. It is copied and played again."
            )


def _play(setup: Setup, progress: Progress) -> Any:
    store = setup.kind.store(setup, progress.say)
    setup = with_games_for_minutes(setup, store, progress)
    kind, experiment = setup.kind, setup.experiment
    with open_run(store, setup.info(), setup.originals) as run:
        workload = kind.workload(setup, run, progress.say)
        loop = Loop(run, workload, progress)
        loop.play(kind.task(setup, workload), experiment.placement, experiment.max_hours)
        return kind.conclude(run, workload, loop)
