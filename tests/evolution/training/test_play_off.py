from collections import Counter, defaultdict

import numpy as np
import pytest

from tiltyard.evolution.display import as_text
from tiltyard.evolution.optimizers import registry
from tiltyard.evolution.optimizers.spsa import Spsa

pytestmark = pytest.mark.slow

GENES = "[genes]\nx = {default = 0.3, min = 0, max = 1}"
RACE = """
import random
def play(players, seed):
    rng = random.Random(seed + int(1e6 * players[0]["x"]))
    return [p["x"] + rng.random() for p in players]
"""


@pytest.fixture
def along(experiment, inline, monkeypatch):
    """Trains with an optimiser whose best `x` follows a course through its budget."""

    def train(course, **settings):
        class Scripted(Spsa):
            def best(self):
                share = self._asked / self._budget.pairs
                return np.array([np.interp(share, np.linspace(0, 1, len(course)), course)])

        monkeypatch.setitem(
            registry.OPTIMIZERS, "spsa", registry.OPTIMIZERS["spsa"]._replace(make=Scripted)
        )
        path = experiment(code=RACE, genes=GENES)
        return inline("train", path, optimizer="spsa", **{"games": 16_000} | settings)

    return train


@pytest.mark.parametrize("setting", [{}, {"players": 3}, {"opponents": [{"x": 0.6}]}])
def test_a_checkpoint_that_is_stronger_than_the_last_answer_is_handed_in(along, setting):
    result = along([0.3, 0.9, 0.9, 0.9, 0.4], **setting).result
    assert result.genes["x"] == pytest.approx(0.9, abs=0.1)
    assert result.play_off.winner != result.play_off.finalists[0]
    assert "chose an earlier genome" in as_text(result.details())
    assert not any("regression" in warning for warning in result.warnings)


def test_a_small_play_off_is_between_the_last_answer_and_the_start(along):
    assert along([0.3, 0.9], games=2000).result.play_off.finalists == ["champion", "start"]


def test_the_start_is_handed_in_if_training_only_did_harm(along):
    result = along([0.1, 0.0]).result
    assert (result.play_off.winner, result.genes, result.gain_proven) == (
        "start",
        {"x": 0.3},
        False,
    )


def test_the_last_answer_keeps_its_title_against_rivals_that_are_nearly_as_strong(along):
    results = [along([0.3, 0.78, 0.8], games=8000, seed=seed).result for seed in range(8)]
    # An equal that was not picked for its luck would win 7% of the time. The best of two, 14%.
    assert sum(result.genes["x"] < 0.8 for result in results) <= 3


def test_finalists_meet_the_same_judges_on_the_same_seeds(along):
    run = along([0.3, 0.9])
    probes = {player["player_id"] for player in run.players if player["label"] == "probe"}
    searched = max(seat["game_id"] for seat in run.seats if seat["player_id"] in probes)
    last_round = run.games[searched]["round"]
    firsts, by_seed = {s["game_id"]: [] for s in run.seats}, defaultdict(list)
    for seat in run.seats:
        firsts[seat["game_id"]].append(seat["player_id"])
    for game in run.games[::2]:
        if game["phase"] == "train" and game["round"] > last_round:
            by_seed[game["seed"]].append(firsts[game["game_id"]])
    assert all(len({judge for _, judge in lineups}) == 1 for lineups in by_seed.values())
    assert all(len({one for one, _ in lineups}) == len(lineups) for lineups in by_seed.values())
    assert Counter(map(len, by_seed.values())).keys() == {len(run.result.play_off.finalists), 4, 2}
    assert not by_seed.keys() & {game["seed"] for game in run.games if game["phase"] == "verify"}
    assert len(run.games) == 16_000


def test_a_tiny_budget_has_none(along):
    result = along([0.3, 0.9, 0.4], games=1000).result
    assert (result.play_off, result.genes) == (None, {"x": 0.4})


@pytest.mark.parametrize("optimizer", ["auto", "genetic"])
def test_restarts_and_an_extension_change_nothing(experiment, inline, optimizer):
    def twice(chaos):
        settings = {"optimizer": optimizer, "chaos": chaos}
        first = inline("train", experiment(), games=8000, **settings)
        return inline("train", experiment(), games=16_000, earlier=first, **settings)

    calm, wild = twice(None), twice(1)
    assert calm.result.play_off
    assert (wild.result, wild.seats, wild.players) == (calm.result, calm.seats, calm.players)
    assert len(calm.games) == 16_000
