"""One training from end to end, on a Ray of its own. It is not `slow`, so every commit runs it."""

import json
from pathlib import Path

from tiltyard.evolution.api import connect, train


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
