"""A source in each command."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tiltyard.evolution.driver import drive
from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.run.progress import Progress
from tiltyard.evolution.spec.experiment import Experiment

EXAMPLE = Path(__file__).parents[2] / "examples" / "ghost-marked"
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")]


@pytest.fixture(autouse=True)
def example(command):
    shutil.copytree(EXAMPLE, Path.cwd(), dirs_exist_ok=True)


def test_the_example_is_tuned_with_one_build_and_exported(command, shared_ray, tmp_path):
    count = tmp_path / "count"
    with Path("experiment.toml").open("a") as file:
        file.write(f"[languages.cpp]\nbuild = \"echo >> '{count}'; g++ -O1 -o bot {{sources}}\"")
    trained = json.loads(command("train", "experiment.toml", "--games", 300, "--json"))
    assert trained["gain_proven"]
    assert count.read_text() == "\n"
    assert Path("bot.cpp").read_bytes() == (EXAMPLE / "bot.cpp").read_bytes()

    shutil.copy("bot.cpp", "old.cpp")
    assert "RESERVE was 15" in command("export", trained["champion"], "--into", "bot.cpp")
    assert "already" in command("export", trained["champion"], "--into", "bot.cpp")

    def games(player):
        words = ("match", "experiment.toml", f"new={player}", "src:old.cpp", "--games", 10)
        run = json.loads(command(*words, "--json"))["run"]
        return command("sql", run, "SELECT game_id, seat, score FROM seats ORDER BY ALL")

    assert games("src:bot.cpp") == games(trained["champion"]) != games("src:old.cpp")


@pytest.mark.parametrize("flag", ["--bot", "--from"])
def test_a_source_is_tuned_without_an_experiment(command, shared_ray, flag):
    words = ("train", "ghost", flag, "src:bot.cpp", "--games", 40, "--json")
    champion = json.loads(command(*words))["champion"]
    command("export", champion, "--into", "bot.cpp")
    assert command("check", "ghost", champion).startswith("OK")


REFEREE = """
import json, subprocess, sys
said = [int(subprocess.check_output(bot)) for bot in sys.argv[1:]]
print(json.dumps({"ranks": [sum(s > own for s in said) for own in said], "errors": [0, 0]}))
"""


def test_a_worker_builds_for_itself_what_a_referee_then_starts(shared_ray, monkeypatch, tmp_path):
    """The driver has another cache than the workers, and the source is gone before they start."""
    monkeypatch.setattr("tiltyard.runner.sources.cache.cache_folder", lambda: tmp_path / "driver")
    Path("referee.py").write_text(REFEREE)
    Path("bot.c").write_text('int N = 1; // tune: 0..9\nint main() { __builtin_printf("%d", N); }')
    Path("own.toml").write_text(
        f"""
        source = "bot.c"
        referee = {{ command = "{sys.executable} referee.py {{PLAYERS}}", protocol = "json" }}
        languages.c.build = "pwd >> '{tmp_path}/places'; gcc -o bot {{sources}}"
        """
    )
    setup = set_up("match", Experiment.load("own.toml", entrants=[{"N": 2}, "default"], games=4))
    Path("bot.c").unlink()
    assert drive(setup, Progress(False)).wins == 4
    places = (tmp_path / "places").read_text().splitlines()
    assert [Path(place).is_relative_to(tmp_path) for place in places] == [True, False]


def test_bot_becomes_the_source_with_its_genes():
    def answer(*words):
        turn = "2\n1\n0 1 3\n2\n0 FACTORY 1 30 3 0 0\n1 FACTORY 0 0 1 0 0\n"
        tiltyard = [sys.executable, "-m", "tiltyard.cli", "bot", *words]
        return subprocess.check_output(tiltyard, input=turn, text=True)

    Path("genome.json").write_text('{"genes": {"RESERVE": 4}}')
    assert answer("ghost", "src:bot.cpp") == "WAIT;MOVE 0 1 15\n"
    assert answer("experiment.toml", "genome.json") == "WAIT;MOVE 0 1 26\n"


def test_an_unclear_mark_stops_a_training_before_it_begins(command):
    Path("bot.cpp").write_text(Path("bot.cpp").read_text().replace("10..60", "10 to 60"))
    assert "bot.cpp, line 6: cannot read" in command("train", "experiment.toml", status=2)
    assert not Path("runs").exists()
