"""A budget in minutes. It becomes one in games, at the rate that a few unstored games show."""

import time
from dataclasses import replace

from ..analytics.store.interface import Store
from ..analytics.store.manifest import read_manifest
from ..analytics.wording import rate_text
from ..cluster.pool.opening import open_pool
from .kinds.scheduled import ScheduledKind
from .run.progress import Progress
from .spec.experiment import MAX_GAMES
from .spec.setup import Setup

# The rate is measured for this share of the time, within these seconds.
MEASURING_SHARE, FEWEST_SECONDS, MOST_SECONDS = 0.05, 1, 30
BUSY_SHARE = 0.95  # of a worker's time in a run
START_SECONDS = 3  # until the run's own workers play


def with_games_for_minutes(setup: Setup, store: Store, progress: Progress) -> Setup:
    """A stored run that had the same minutes keeps the games that it chose."""
    experiment, began = setup.experiment, time.monotonic()
    if not (minutes := experiment.minutes):
        return setup
    if (stored := read_manifest(store)) and stored.run.config.get("minutes") == minutes:
        return setup
    seconds = min(max(MEASURING_SHARE * 60 * minutes, FEWEST_SECONDS), MOST_SECONDS)
    progress.say("Measuring how fast the games are played.")
    rate = _games_per_second(setup, seconds)
    left = 60 * minutes - (time.monotonic() - began) - START_SECONDS
    games = int(float(f"{min(rate * left, MAX_GAMES):.2g}"))
    games = max(games, setup.kind.fewest_games(setup))
    progress.say(f"At {rate_text(rate)} games a second, --minutes {minutes:g} is {games:,} games.")
    return replace(setup, experiment=experiment.model_copy(update={"games": games}))


def _games_per_second(setup: Setup, seconds: float) -> float:
    """Each worker's first batch is slow, and does not count."""
    kind, experiment = setup.kind, setup.experiment.model_copy(update={"sprt": None})
    assert isinstance(kind, ScheduledKind)
    (scheduler := kind.pilot(replace(setup, experiment=experiment))).begin()
    with open_pool(kind.task(setup, scheduler), experiment.placement) as pool:
        games, busy, end = 0, 0.0, None  # the first two, of the batches that do not count
        all_games = 0
        while not scheduler.finished:
            for work, played in pool.poll(scheduler):
                all_games += len(played.games)
                if not scheduler.finished:
                    scheduler.accept(work, played)
            workers = max(len(pool.workers.ready), 1)
            if end is None and pool.batches >= workers:
                games, busy, end = all_games, pool.busy_seconds, time.monotonic() + seconds
            elif end and time.monotonic() > end and all_games > games:
                break
        if all_games == games:  # it had nothing new to play
            games, busy = 0, 0.0
        each = (all_games - games) / (pool.busy_seconds - busy)
        return BUSY_SHARE * max(len(pool.workers.ready), 1) * each
