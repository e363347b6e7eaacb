"""The first commands of a new user."""

import json
import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from tiltyard.evolution.spec.experiment import Experiment


def test_the_python_starter_trains_to_a_proven_gain(command, shared_ray):
    assert "tiltyard train 'my game/experiment.toml'" in command("init", "--out", "my game")
    assert json.loads(command("train", "my game/experiment.toml", "--json"))["gain_proven"]


@pytest.mark.parametrize("kind", ["python", "source", "program", "Referee", "solver"])
def test_a_starter_is_valid_with_every_commented_key_switched_on(command, kind):
    command("init", kind)
    path = Path("experiment.toml")
    plain, lines = Experiment.load(path), path.read_text().splitlines()
    keys = [line[2:] if line[:1] == "#" and line.split()[2:3] == ["="] else line for line in lines]
    path.write_text("\n".join(keys))
    assert Experiment.load(path).files != plain.files


def test_the_program_starter_names_the_program_that_is_missing(command):
    command("init", "program")
    assert "mybot" in command("train", "experiment.toml", status=2)


def test_init_overwrites_nothing(command):
    Path("game.py").write_text("mine")
    assert "game.py exists already" in command("init", status=2)
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("game.py", "mine")]


def test_the_version_is_the_package_s(command):
    assert command("--version") == f"tiltyard {version('tiltyard')}\n"


def test_help_loads_no_heavy_library():
    code = "import sys, tiltyard.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pydantic", "ray", "numba", "duckdb", "pyarrow"} & set(loaded)


def test_a_shell_completes_commands_and_flags():
    def completed(words):
        asked = {"COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        variables = os.environ | asked | {"_TILTYARD_COMPLETE": "complete_bash"}
        tiltyard = [sys.executable, "-m", "tiltyard.cli"]
        return subprocess.check_output(tiltyard, env=variables, text=True).split()

    assert completed("tiltyard tr") == ["train"]
    assert completed("tiltyard match --sp") == ["--sprt", "--sprt-model"]
