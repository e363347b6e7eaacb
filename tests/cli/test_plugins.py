"""Games from other packages, through the command line."""

import json
import os
import shlex
import sys

import pytest

from tiltyard.cli.games import games as list_games
from tiltyard.runner.catalogue import GAMES, find_game

KAGGLE = ("connectx", "halite", "hungry_geese", "kaggriculture", "orbit_wars")
OUR_PLUGINS = ["chess", *(f"kaggle:{name}" for name in KAGGLE)]
# Only batches, in a package with data, a sibling module and a look at its own version.
DARTS = {
    "darts/__init__.py": """
        from importlib import metadata, resources

        import numpy as np
        from darts_rules import miss

        from tiltyard.ai.plugin import Bot, Game, Results, gene, rank

        print("Welcome to darts", metadata.version("some-darts"))


        class Darts(Game):
            name = "darts"
            bots = {"default": Bot("default", genes={"aim": gene(0.0, 0, 9, "Where it throws")})}

            def play(self, batch):
                bull = float(resources.files("darts").joinpath("data/bull.txt").read_text())
                results = Results.empty(batch, ("thrown",))
                results.scores[:] = -miss(batch.genomes[batch.seats, 0], bull)
                results.ranks = rank(results.scores)
                return results


        GAME = Darts()
    """,
    "darts/data/bull.txt": "5",
    "darts_rules.py": "def miss(aim, bull):\n    return abs(aim - bull)\n",
}
BASE = """
from tiltyard.ai.plugin import *

class Odd(Game):
    name = "odd"
    bots = {"default": Bot("default")}
    def play(self, batch): ...

"""
BROKEN = {
    "import absent": "ModuleNotFoundError: No module named 'absent' (",
    "raise SystemExit(3)": "SystemExit: 3",
    "def (": "SyntaxError",
    "del Odd": "no attribute 'Odd'",
    "Odd = dict": "must be a `Game`",
    "class Odd(Game): ...": "abstract",
    "Odd.__init__ = lambda self, size: None": "'size'",
    "Odd.name = 'even'": "has the `name` 'even'",
    "del Odd.name": "has the `name` None",
    "Odd.max_seats = 17": "2 to 17 seats",
    "Odd.bots = {}": "no bot called 'default'",
    "Odd.bots = [Bot('default')]": "in a dict",
    "Odd.bots |= {'Big': Bot('Big')}": "under 'Big'",
    "Odd.bots = {'default': Bot('default', genes={'x': 1})}": "its gene 'x'",
    "Odd.options = {'size': 3}": "its option 'size'",
}


def listed(capsys):
    list_games(json=True)
    printed = capsys.readouterr()
    return json.loads(printed.out), printed.err


@pytest.mark.parametrize("code", BROKEN)
def test_a_broken_plugin_is_named_and_stops_nothing_else(code, install, command, capsys):
    install.example("plugin")
    install("odd-one", {"odd.py": BASE + code}, {"odd": "odd:Odd"}, version="0.3")
    said = command("match", "odd", "default", "default", status=2)
    assert "odd-one 0.3" in said
    assert BROKEN[code] in said
    games, warnings = listed(capsys)
    assert list(games) == [*GAMES, *OUR_PLUGINS, "nim"]
    assert warnings == said.replace("Error", "Warning", 1)


def test_no_plugin_takes_the_name_of_another_game(install, command, capsys):
    install.example("plugin")
    install("thief", {"thief.py": BASE}, {"Nim": "thief:Odd", "ghost": "thief:Odd"})
    games, warnings = listed(capsys)
    assert list(games) == [*GAMES, *OUR_PLUGINS]
    assert "'ghost' of the package thief 1.0 cannot be used: a built-in game" in warnings
    assert "thief 1.0 cannot be used: tiltyard-nim 1.0 has" in command("train", "nim", status=2)
    assert find_game("ghost") is GAMES["ghost"]


def test_only_the_game_that_is_asked_for_is_imported(install, command):
    install.example("plugin")
    install("odd-one", {"odd.py": BASE}, {"odd": "odd:Odd"})
    assert "balance" in command("games", "NIM")
    assert "Did you mean 'odd'?" in command("games", "od", status=2)
    assert "odd" not in sys.modules


@pytest.mark.parametrize("editable", [False, True])
def test_workers_play_the_code_as_it_was_when_the_run_began(editable, install, command, shared_ray):
    """They cannot import it themselves. An edit to any of its files makes a new run."""
    sources = install("some-darts", DARTS, {"darts": "darts:GAME"}, editable=editable)
    (genome := sources.parent / "high.json").write_text('{"genes": {"aim": 4}}')
    match = ("match", "darts", genome, "default", "--games", 2, "--workers", 1, "--json")
    before = json.loads(command(*match))
    (sources / "darts/data/bull.txt").write_text("1")
    assert "darts/data/bull.txt has changed" in command(*match, "--out", before["run"], status=2)
    assert (before["wins"], json.loads(command(*match))["wins"]) == (2, 0)


def test_a_game_of_batches_alone_refuses_programs(install, command):
    install("some-darts", DARTS, {"darts": "darts:GAME"})
    for words in (["bot"], ["check", "cmd:true"], ["match", "cmd:true", "default"]):
        assert "no line protocol" in command(words[0], "darts", *words[1:], status=2)


def test_a_worker_names_the_requirements_that_it_lacks(install, command, shared_ray):
    install("needed", {"needed.py": ""}, {})
    requires = ["tiltyard>=0.1", "needed>=1", 'pytest; extra == "dev"']
    install("odd-one", {"odd.py": f"import needed{BASE}"}, {"odd": "odd:Odd"}, requires=requires)
    said = command("match", "odd", "default", "default", "--workers", 1, status=2)
    assert "No module named 'needed'" in said
    assert 'pip = ["needed>=1"]' in said


def test_a_plugins_own_bot_as_a_program_plays_as_it_does_inside(install, command, shared_ray):
    path = f"{install.example('plugin')}{os.pathsep}{os.environ.get('PYTHONPATH', '')}"
    words = ["env", f"PYTHONPATH={path}", sys.executable, "-m", "tiltyard.cli", "bot", "nim"]
    program = f"cmd:{shlex.join(words)}"
    assert "answers" in command("check", "nim", program)
    flags = ("--games", 2, "--workers", 1, "--out", "run", "--json")
    result = json.loads(command("league", "nim", f"out={program}", "default", *flags))
    assert result["errors"] == 0
    replays = [command("replay", "run", game) for game in (0, 1)]
    assert all("\nEnding: finished" in replay for replay in replays)
    # On a busy machine, either game may have a note that the program was short of CPU.
    turns = (replay.partition("\nEnding:")[0].partition("\nNotes:")[0] for replay in replays)
    first, second = (text.partition("\n")[2].rstrip() for text in turns)
    assert first == second
    assert "  0: o" in first


@pytest.mark.slow
def test_a_replay_tells_of_an_edited_or_missing_plugin(install, command, run_here, tmp_path):
    site = install.example("plugin")
    run = run_here(tmp_path / "run", "match", "nim", "default", "random", games=4)
    assert "changed" not in command("replay", run, 3)
    with (site / "tiltyard_nim.py").open("a") as file:
        file.write("# edited\n")
    assert "The code of nim has changed" in command("replay", run, 3)
    sys.modules["tiltyard_nim"].taken = None
    assert "nim now fails on this game, with TypeError" in command("replay", run, 0)
    sys.path.remove(str(site))
    shown = command("replay", run, 0)
    assert "Seat 1: " in shown
    assert "To show positions, install tiltyard-nim 1.0" in shown
