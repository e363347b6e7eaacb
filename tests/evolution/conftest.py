import math
import signal
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

from tiltyard.analytics.store import snapshot
from tiltyard.analytics.store.encoding import made
from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.spec.experiment import Experiment


@pytest.fixture
def inline(tmp_path, monkeypatch):
    """Runs the real tournament, scheduler and game in this process, in the place of a pool.

    With `chaos`, a seed, batches have random sizes and arrive in random order, and the scheduler is
    often rebuilt from its stored state, which loses the batches in flight. `stop_after` so many
    games leaves it unfinished.
    """
    monkeypatch.setattr(sys, "path", list(sys.path))
    alarm = signal.getsignal(signal.SIGALRM)

    def run(kind, game, *entrants, chaos=None, earlier=None, stop_after=math.inf, **settings):
        setup = set_up(kind, Experiment.load(game, entrants=entrants or None, **settings))
        rows = defaultdict(list, earlier.parts if earlier else {})

        def keep(parts):
            for name, tables in made(parts).items():
                rows[name] = rows[name] + tables

        def build(state):
            scheduler = setup.kind.schedule(setup)
            if state:
                scheduler.restore(snapshot.unpack(state))
            keep(scheduler.begin())
            return scheduler

        scheduler, home = build(earlier and earlier.state), Path.cwd()
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        setup.files.install(folder)
        task = setup.kind.task(setup, scheduler)
        task.prepare(folder, "here")
        rng, flying = np.random.default_rng(chaos), []
        while not scheduler.finished and scheduler.games[0] < stop_after:
            while scheduler.waiting and len(flying) < (1 if chaos is None else 6):
                flying.append(scheduler.take(10_000 if chaos is None else int(rng.integers(1, 30))))
            batch = flying.pop(rng.integers(len(flying)))
            keep(scheduler.accept(batch, task.run(batch)))
            if chaos is not None and rng.random() < 0.1:
                scheduler, flying = build(snapshot.pack(scheduler.state())), []
        monkeypatch.chdir(home)
        tables = {name: pa.concat_tables(parts) for name, parts in rows.items()}
        tables["games"] = tables["games"].drop_columns("seconds")
        return SimpleNamespace(
            result=scheduler.result() if scheduler.finished else None,
            verdict=scheduler.tournament.verdict(),
            state=snapshot.pack(scheduler.state()),
            parts=rows,
            **{
                name: table.sort_by([(c, "ascending") for c in table.column_names[:2]]).to_pylist()
                for name, table in tables.items()
            },
        )

    monkeypatch.chdir(Path.cwd())
    yield run
    signal.signal(signal.SIGALRM, alarm)
