"""Chess through the command line, on real Ray."""

import json
from pathlib import Path

import psutil
import pytest

from tiltyard.analytics.store.locations import open_store
from tiltyard.analytics.store.sql import connect
from tiltyard.cluster.shipping import node_requirements
from tiltyard.evolution.driver import drive
from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.run.progress import Progress
from tiltyard.evolution.spec.experiment import Experiment

WEAK = "scores=cp_-900"
OPTIONS = 'book = "book.pgn", nodes = 1, maxmoves = 3, resign.score = 500'


def test_a_test_reads_as_engine_authors_expect_and_leaves_no_engine(
    command, engines, shared_ray, wait_for
):
    file = engines(OPTIONS, new="", base=WEAK)
    flags = ("--sprt", 0, 200, "--workers", 1, "--out", "run")
    said = command("match", file, *flags)
    result = json.loads(command("match", file, *flags, "--json"))
    assert result["pentanomial"] == [0, 0, 0, 0, result["games"] // 2]
    assert f"Ptnml(0-2): {result['pentanomial']}. Normalised Elo +" in said
    assert "SPRT accepted" in said
    assert "for 200 rather than 0 normalised Elo" in said
    assert "too few" not in said
    assert (
        command("export", "run", "--format", "PGN").count("wins by adjudication") == result["games"]
    )
    assert "Seat 0: " in command("replay", "run", 0)
    pids = [int(line[6:]) for name in ("new", "base") for line in engines.heard(name, "start")]
    wait_for(lambda: not any(map(psutil.pid_exists, pids)))


def test_a_gauntlet_and_a_league_count_each_pair_once(command, engines, shared_ray):
    file = engines(OPTIONS, new="", base="", weak=WEAK)
    gauntlet = json.loads(command("match", file, "--games", 84, "--workers", 1, "--json"))
    lines = [score["pentanomial"] for score in (*gauntlet["opponents"], gauntlet)]
    assert lines == [[0, 0, 20, 0, 0], [0, 0, 0, 0, 20], [0, 0, 20, 0, 20]]  # the 21st repeats
    assert gauntlet["proof"]["samples"] <= 20
    league = command("league", file, "--games", 12, "--workers", 1)
    assert "[4, 0, 0, 0, 0]" in next(line for line in league.splitlines() if " weak " in line)
    assert "too few" not in league


def test_a_champion_is_a_player_and_a_start(command, engines, shared_ray):
    file = engines(keys='bot = "base"\ngenes.Greed = { min = 0, max = 2 }')
    result = json.loads(command("train", file, "--games", 20, "--workers", 1, "--json"))
    assert (list(result["genes"]), result["errors"]) == (["Greed"], 0)
    assert len(set(engines.heard("base", "setoption"))) > 1
    assert not Path("new.log").exists()
    assert "Greed" in command("export", result["run"])
    flags = ("--games", 2, "--workers", 1)
    assert "champion against new" in command("match", engines(), result["champion"], "new", *flags)


def test_an_arena_keeps_its_book_and_takes_an_engine_that_is_named_later(
    command, engines, play_arena
):
    command("arena", "new", "yard", engines(OPTIONS))
    Path("book.pgn").unlink()
    command("arena", "add", "yard", "new", "base")
    engines(OPTIONS, base=("", "nodes = 7"), weak=WEAK, wide=("", "uci.Threads = 2"))
    command("arena", "add", "yard", "base", "weak")
    assert "reserves 1" in command("arena", "add", "yard", "wide", status=2)
    Path("engine.py").unlink()
    play_arena(open_store("yard"), 40)
    standings = json.loads(command("arena", "show", "yard", "--json"))["standings"]
    assert [s["player"] for s in standings][3:] == ["weak"]
    assert set(engines.heard("base", "go")) == {"go depth 1", "go nodes 1", "go nodes 7"}
    assert connect("yard").sql("SELECT count(error) FROM seats").fetchall() == [(0,)]
    assert command("export", "yard", "--format", "pgn").count("[Event ") == 40


def test_check_tells_what_an_engine_is_or_does_wrong(command, engines):
    file = engines(new="", bad="do=illegal")
    said = command("check", file, "new")
    assert "It is Scripted 1.0, with 9 UCI options" in said
    assert "nps = 100000" in said
    command("check", file, "bad", status=1)
    command("check", file, "new", "--option", "tc=inf")


@pytest.mark.parametrize(
    ("fault", "said"),
    [("until_stop", "nps = 100000"), ("crash", "cannot serve for `nps`"), ("hang", "cannot serve")],
)
def test_check_passes_an_engine_that_lacks_movetime(fault, said, command, engines):
    assert said in command("check", engines(keys="limits.turn = 2", new=f"movetime={fault}"), "new")


@pytest.mark.parametrize("limit", ["nodes = 1", "tc = 60"])
def test_check_warns_of_state_that_outlives_a_game_and_not_of_chance(limit, command, engines):
    tables = {"stale": "memory=1", "random": "memory=dice", "safe": ("memory=1", "restart = true")}
    file = engines(f"{limit}, maxmoves = 1", sound="", **tables)
    said = {name: command("check", file, name) for name in ("sound", *tables)}
    assert [name for name in said if "keeps state through `ucinewgame`" in said[name]] == ["stale"]
    assert "do not repeat" in said["random"]


def test_progress_tells_a_slow_first_game_from_a_slow_start(
    engines, shared_ray, capsys, monkeypatch
):
    monkeypatch.setattr("tiltyard.evolution.run.progress.LOG_SECONDS", (0, 0))
    setup = set_up("match", Experiment.load(engines(new="do=slow", base=""), games=2, workers=1))
    drive(setup, Progress(True))
    assert "Playing the first games" in capsys.readouterr().err


def test_the_starter_lacks_only_the_users_book_and_games_lists_the_options(command):
    command("init", "chess")
    assert "openings.epd, which is not a file" in command("match", "experiment.toml", status=2)
    assert "maxmoves" in json.loads(command("games", "chess", "--json"))["options"]
    assert "[engines.NAME]" in command("games", "chess")


def test_only_a_run_of_chess_is_written_as_pgn(command, run_here, tmp_path):
    run = run_here(tmp_path / "run", "match", "pentago", "random", "random", games=2)
    assert "cannot be written as pgn" in command("export", run, "--format", "pgn", status=2)
    assert "there is no run" in command("export", "nowhere", "--format", "pgn", status=2)


def test_cloud_nodes_get_the_rules():
    assert any(line.startswith("cozy-chess-py") for line in node_requirements())
