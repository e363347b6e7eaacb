"""How the game of a user's referee is named and shown."""

import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.spec.experiment import Experiment

PYTHON = f"{shlex.quote(sys.executable)} -S"
BOTS = [f"cmd:{PYTHON} bot.py wait"] * 2


@pytest.fixture
def java(tmp_path, monkeypatch):
    """Sets up a match under a referee in Java. Nothing is run."""
    monkeypatch.chdir(tmp_path)
    for name in ("classes/Board.class", "lib/gson.jar", "arena.jar", "map.txt", "bin/java"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch(0o755)

    def match(arguments):
        referee = {"command": f"{tmp_path}/bin/java {arguments}"}
        return set_up("match", Experiment.load(None, referee=referee, entrants=["cmd:true"] * 2))

    return match


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ("-cp classes Tron", "Tron"),
        ("--add-opens a/b=C -Xmx1g -cp lib/*:classes com.game.Tron map.txt", "Tron"),
        ("-Dmap=map.txt -jar arena.jar", "arena"),
    ],
)
def test_a_java_referees_game_is_named_after_what_java_runs(arguments, name, java):
    assert java(arguments).info().game == name


def test_its_identity_is_the_one_that_stored_runs_have(java):
    assert java("-cp classes Tron").identity["game"] == "Board"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("style", "keys", "is_shown"),
    [
        ("new fair", {}, True),
        ("new fair", {"seed": ""}, False),
        ("old fair", {"protocol": "brutaltester-old"}, False),
        ("old fair", {"protocol": "brutaltester-old", "seed": "###Seed {seed}"}, True),
        ("json flood 7 {PLAYERS}", {"protocol": "json"}, False),
        ("json flood {SEED} {PLAYERS}", {"protocol": "json"}, True),
    ],
)
def test_a_replay_shows_only_a_seed_that_the_referee_got(style, keys, is_shown, command, play_here):
    run = play_here({"command": f"{PYTHON} referee.py {style}", **keys})
    assert (", seed " in command("replay", run, 0).splitlines()[0]) == is_shown


@pytest.fixture
def play_here(run_here, tmp_path):
    shutil.copytree(
        Path(__file__).parents[1] / "runner/programs/fakes", tmp_path, dirs_exist_ok=True
    )
    return lambda referee: run_here(
        tmp_path / "run", "match", None, *BOTS, games=2, referee=referee
    )
