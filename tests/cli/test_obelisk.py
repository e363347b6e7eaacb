"""The pipeline's commands, on one real Ray."""

import json
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest

EXAMPLE = files("tiltyard.evolution.obelisk") / "example.json"
LEARN = ["jax", "optax", "onnx", "onnxruntime", "matplotlib"]


@pytest.fixture
def command(command):
    def run(words, *more, status=0):
        return command(*words.split(), *more, status=status)

    return run


@pytest.fixture
def without_learn(monkeypatch):
    for name in LEARN:
        monkeypatch.setitem(sys.modules, name, None)


def test_all_stages_run_and_their_model_leads_a_second_round(command, shared_ray):
    pytest.importorskip("jax", reason="needs the `learn` extra")
    printed = command("obelisk all --games 400 --epochs 20 --workers 1 --out first")
    assert "sequences survive" in printed
    assert "Attack(Bo)" in printed
    grades = json.loads(Path("first/model/grades.json").read_text())
    assert grades["network"]["regret"] < grades["constant"]["regret"] / 2
    assert "held out" in Path("first/model/curves.svg").read_text()
    query = "SELECT count(DISTINCT game_id) AS n FROM labels WHERE list_contains(legal, best)"
    assert json.loads(command("sql first/labels --format json", query)) == [{"n": 400}]

    again = "obelisk generate first/population --games 400 --out first/labels"
    assert "400 games" in command(again)
    assert "playouts was 256 and is now 8" in command(f"{again} --playouts 8", status=2)
    assert "has no labels" in command("obelisk train first/population", status=2)
    assert "no evolved sequences" in command("obelisk generate first/labels", status=2)

    command("obelisk generate --model first/model --games 20 --playouts 4 --workers 1")
    second = json.loads(command("obelisk train --from first/model --epochs 1 --json"))
    assert second["training_rows"] == 18 * 4
    assert Path(second["model"], "model.onnx").is_file()


def test_evaluate_needs_no_extra_and_does_not_depend_on_the_workers(
    command, shared_ray, without_learn
):
    Path("forced.json").write_text('[["Bo", "Obelisk"]]')
    words = "obelisk evaluate --constraints forced.json --samples 60 --json --workers"
    alone, shared = (json.loads(command(words, workers, EXAMPLE)) for workers in (1, 2))
    assert alone == shared
    ada, bo, _, ruin = alone["players"]
    assert (alone["turn"], bo["forced"], ruin["status"]) == (5, "Obelisk", "neutral")
    losses = [action["loss"] for action in ada["actions"]]
    assert len(losses) == 9
    assert losses == sorted(losses)


@pytest.mark.parametrize("stage", ["train", "all"])
def test_without_the_extra_it_says_what_to_install(command, without_learn, stage):
    assert "pip install 'tiltyard[learn]'" in command(f"obelisk {stage}", status=2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("generate", "no run of `tiltyard obelisk genetic`"),
        ("generate run --model shipped", "not both"),
        ("generate --model shipped --games 20000000", "--games must be from 1 to"),
        ("generate --model shipped --option spacefight=true", "Did you mean 'space_fight'"),
        ("generate --model nowhere", "cannot read nowhere"),
        ("genetic --population 3", "population is 3"),
        ("evaluate absent.json", "cannot read absent.json"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing_behind(command, words, message):
    assert message in command(f"obelisk {words}", status=2)
    assert not list(Path().iterdir())


@pytest.mark.slow
def test_a_model_plays_as_a_program():
    prompt = "2 0 50 0\n12\n1 1 1 9 0 0 0 0 Obelisk\n1 1 1 8 0 0 0 0 Obelisk\nRecruit Obelisk\n"
    program = [sys.executable, "-m", "tiltyard.cli", "obelisk", "bot", "shipped", "--search"]
    assert subprocess.check_output(program, input=prompt, text=True) == "Obelisk\n"
