"""Kaggle's games through the commands."""

import json
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tiltyard.cli.main import app

EXAMPLE = Path(__file__).parents[2] / "examples" / "kaggle"
GEESE = "kaggle:hungry_geese"
pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def example(command):
    shutil.copytree(EXAMPLE, "new")


def test_a_folder_an_archive_and_a_commit_meet_on_ray(command, shared_ray):
    Path("new/main.py").write_text(
        "import os, numpy as n\ndef act(): return int(open('column').read()) + n.random.randint(2)"
    )
    Path("new/column").write_text("0")
    for words in ("init -q", "add new", "-c user.name=a -c user.email=a@b commit -qm first"):
        subprocess.run(["git", *words.split()], check=True)
    Path("new/column").write_text("2")
    with tarfile.open("old.tar.gz", "w:gz") as tar:
        tar.add("new", ".")
    Path("new/column").write_text("4")
    players = ("src:new", "src:old.tar.gz", "first=git:HEAD:new")
    options = ("--option", "opening=0", "--option", "episodeSteps=7")
    flags = ("--games", 12, "--workers", 1, "--out", "run")
    command("match", "kaggle:connectx", *players, *options, *flags)
    query = """SELECT label, list(DISTINCT text::INT ORDER BY text::INT) AS columns
        FROM (SELECT *, decode(line) AS text FROM moves) JOIN seats USING (game_id, seat)
        JOIN players USING (player_id) GROUP BY ALL"""
    rows = json.loads(command("sql", "run", query, "--format", "json"))
    played = {row["label"]: row["columns"] for row in rows}
    assert played == {"first": [0, 1], "old": [2, 3], "new": [4, 5]}


def test_marks_are_tuned_at_mixed_tables_and_games_are_replayed(command, run_here):
    options = {"tables_of_4": 0.5, "episodeSteps": 12}
    run_here("run", "train", GEESE, bot="src:new", games=24, options=options)
    assert set(run_here.result.genes) == {"FOOD", "RISK", "ROOM"}
    query = "SELECT value, min(game_id) AS id FROM notes WHERE key = 'table' GROUP BY 1 ORDER BY 1"
    two, four = json.loads(command("sql", "run", query, "--format", "json"))
    assert (two["value"], four["value"]) == ("2", "4")
    shown = command("replay", "run", four["id"])
    assert "| 3 |" in shown
    assert "These are the stored moves." in shown


def test_check_shows_a_crash_with_the_observation():
    Path("bad.py").write_text("def act(seen):\n    return seen.no_such_key")
    checked = CliRunner().invoke(app, ["check", GEESE, "src:bad.py"])
    assert checked.exit_code == 1
    assert '"geese":[[' in checked.output
    assert "A program must keep running" not in checked.output
    assert "has no attribute 'no_such_key'" in checked.output


def test_a_table_that_the_game_lacks_is_refused(command):
    words = ("match", "kaggle:orbit_wars", "starter", "random", "--players", 3)
    assert "is for 2 or 4 players, not 3" in command(*words, status=2)
