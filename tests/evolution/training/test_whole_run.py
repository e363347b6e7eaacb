"""One training from end to end, on a Ray of its own. It is not `slow`, so every commit runs it."""

import json
from pathlib import Path

from tiltyard.evolution.api import connect, train
from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.spec.experiment import Experiment


def test_a_small_training_needs_no_play_off_and_proves_its_champion(experiment):
    result = train(experiment(), games=4000, workers=1, out="run")
    assert result.play_off is None
    assert result.gain_proven
    assert result.genes["power"] > 1.1
    champion = json.loads(Path(result.champion).read_text())
    assert (champion["genes"], champion["verified"]) == (result.genes, True)
    with connect("run") as database:
        phases = dict(database.sql("SELECT phase, count(*) FROM games GROUP BY phase").fetchall())
        assert database.sql("SELECT status FROM runs").fetchall() == [("finished",)]
    assert phases["train"] + phases["verify"] == 4000
    assert phases["verify"] >= result.verification.games > 0


def test_a_runs_folder_stands_for_its_champion(experiment):
    Path("old run").mkdir()
    Path("old run/champion.json").write_text('{"genes": {"power": 2.5}}')
    setup = set_up("train", Experiment.load(experiment(), start="old run"))
    assert setup.players[0].genome[0] == 2.5
