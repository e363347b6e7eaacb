"""Arrays of genes and constraints, from the experiment to the game and back."""

import json

import pytest

from tiltyard.ai.errors import InputError
from tiltyard.ai.game import Batch
from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.spec.experiment import Experiment
from tiltyard.runner.programs.commands.launch import seat_launch

TABLE = """
[genes]
table = { default = 0, shape = [2, 3], min = -8, max = 8, type = "int" }
bias = { default = [1.0, 2.0], min = 0, max = 4 }
"""
GAMES = {
    False: """
    import random
    def play(players, seed):
        return [random.gauss(p["table"][1][0] - p["table"][0][1], 3) for p in players]
    """,
    True: """
    import numpy as np
    def play(players, seeds):
        luck = np.array([np.random.default_rng(seed).normal(0, 3, 2) for seed in seeds])
        return players["table"][..., 1, 0] - players["table"][..., 0, 1] + luck
    """,
}


@pytest.mark.parametrize("batch", GAMES)
def test_an_array_trains_and_its_champion_plays_again(experiment, inline, batch):
    path = experiment(f"batch = {json.dumps(batch)}\ntune = ['table']", GAMES[batch], TABLE)
    result = inline("train", path, games=2000).result
    assert result.genes["table"][1][0] >= 6 and result.genes["table"][0][1] <= -6
    assert result.genes["bias"] == [1, 2]
    assert {e.gene for e in result.effects if e.matters} == {"table[1][0]", "table[0][1]"}
    path.with_name("best.json").write_text(json.dumps({"genes": result.genes}))
    assert inline("match", path, "best.json", {"table[1][0]": 1}, games=40).result.score > 0.9


def test_a_program_gets_the_largest_array_as_one_variable_that_a_process_can_have(tmp_path):
    genes = {"w": {"default": -1.23456789e-5, "shape": [100, 100], "min": -1, "max": 1}}
    (player,) = set_up("train", Experiment.load("ghost", command="cat {w}", genes=genes)).players
    launch = seat_launch(Batch.of([(player.bot, player.genome)], [0], {}), 0, 0, tmp_path, None)
    assert launch.arguments[1] == launch.environment["w"] == ",".join(["-1.23457e-05"] * 10_000)
    assert len(f"w={launch.environment['w']}") < 128 * 1024


@pytest.mark.parametrize(
    ("genes", "start", "message"),
    [
        ("t = {default = [[1, 2], [3]]}", {}, "rows of an array must be of one length"),
        ("t = {default = []}", {}, "of one length, above 0"),
        ("t = {default = [[[[[1]]]]]}", {}, "at most 4 dimensions"),
        ("t = {default = ['a']}", {}, "holds only numbers"),
        ("t = {default = [1, 2, 3], shape = [2, 2]}", {}, r"does not have the shape \[2, 2\]"),
        ("t = {default = 1, shape = '8x8'}", {}, "`shape` must be 1 to 4 sizes"),
        ("t = {default = 1, shape = [100000, 100000]}", {}, "the limit is 10,000"),
        ("t = {default = 1, shape = 10000}\nu = 1", {}, "over 10,000 values"),
        ("t = {default = [1, 9], min = 0, max = 5}", {}, r"gene t\[1\]: the default is 9"),
        ("t = {default = [1, 2]}\n't[1]' = 1", {}, r"t\[1\] is declared twice"),
        ("t = {default = [1, 2]}", {"t": [1]}, "must be an array of 2 numbers"),
        ("t = {default = [1, 2]}", {"t": 1}, "must be an array of 2 numbers"),
    ],
)
def test_a_faulty_array_is_explained(experiment, genes, start, message):
    with pytest.raises(InputError, match=message):
        set_up("train", Experiment.load(experiment(genes=f"[genes]\n{genes}"), start=start))


@pytest.mark.slow
@pytest.mark.parametrize("optimizer", ["auto", "spsa", "cmaes", "genetic", "sharing"])
def test_no_game_is_played_with_a_genome_that_breaks_a_constraint(experiment, inline, optimizer):
    code = """
    import random
    def play(players, seed):
        assert all(p["table"][0][0] < p["low"] <= p["high"] for p in players)
        return [random.gauss(p["low"] - p["high"], 1) for p in players]
    """
    genes = TABLE + "low = {default = 2, min = 0, max = 9, type = 'int'}\nhigh = 6.0"
    path = experiment("constraints = ['table[0][0] < low <= high']", code, genes)
    result = inline("train", path, games=1500, optimizer=optimizer).result
    assert 0 <= result.genes["high"] - result.genes["low"] < 4


def test_a_named_genome_that_breaks_a_constraint_is_refused(experiment):
    path = experiment("constraints = ['power <= depth']")
    with pytest.raises(InputError, match="'power <= depth': power is 5 and depth is 3"):
        set_up("match", Experiment.load(path, entrants=["default", {"power": 5}]))
    with pytest.raises(InputError, match="the genome of defaults breaks"):
        set_up("train", Experiment.load(experiment("constraints = ['power >= depth']")))
