"""Engines as an experiment names them, and their options as genes."""

import json
import subprocess
from pathlib import Path

import pytest

from tiltyard.ai.errors import InputError
from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.spec.experiment import Experiment

MOVES = "SELECT game_id, step, split_part(decode(line), ' ', 1) FROM moves ORDER BY ALL"


def setup_of(file, *players, kind="match", **settings):
    return set_up(kind, Experiment.load(file, entrants=players or None, **settings))


def test_a_pair_plays_one_opening_with_both_colours_and_engines_stay_alive(engines, play):
    rows = play(engines(), games=8)
    books = rows(
        "SELECT list(line ORDER BY step) FROM moves WHERE step < 2"
        " GROUP BY game_id ORDER BY game_id"
    )
    assert books[::2] == books[1::2]
    assert len({str(book) for book in books}) == 4
    assert rows("SELECT player_id FROM seats WHERE seat = 0 ORDER BY game_id") == [(0,), (1,)] * 4
    assert len(engines.heard("new", "start")) == len(engines.heard("base", "start")) == 1


def test_options_are_sent_as_the_engine_spells_them_with_its_own_over_the_shared(engines, play):
    own = """uci = { hash = 2.0, "style of play" = "very risky", "Clear Hash" = true, threads = 2 }
    restart = true"""
    file = engines(
        'nodes = 1, maxmoves = 1, uci = { Hash = 8, "Null Move" = false }', new=("", own), base=""
    )
    play(file)
    assert engines.heard("new", "setoption")[:5] == [
        "setoption name Threads value 2",
        "setoption name Hash value 2",
        "setoption name Null Move value false",
        "setoption name Style of Play value Very Risky",
        "setoption name Clear Hash",
    ]
    assert engines.heard("base", "setoption")[0] == "setoption name Hash value 8"
    assert len(engines.heard("new", "start")) == 1 + 2


def test_a_worker_reserves_the_cores_of_the_greediest_engine_that_plays(engines):
    file = engines(new=("", "uci.Threads = 4"), base=("", "uci.Threads = 2"), old="")
    pairs = [("new", "base"), ("old", "base"), ("old", "old")]
    assert [setup_of(file, *pair).needs.cpus for pair in pairs] == [4, 2, 1]


def test_the_run_follows_the_book_the_engine_its_network_and_its_table(engines):
    Path("net.nnue").write_text("")
    file = engines(new=("", 'uci.EvalFile = "net.nnue"'), base="")
    ids = [setup_of(file).run_id]
    for name, more in [
        ("book.pgn", "1. a4"),
        ("engine.py", "#"),
        ("net.nnue", "1"),
        (file, "depth = 2"),
    ]:
        with Path(name).open("a") as edited:
            edited.write(more)
        ids.append(setup_of(file).run_id)
    assert len(set(ids)) == 5
    assert set(setup_of(file).files.contents) == {"book.pgn", "engine.py", "net.nnue"}


def test_a_flag_changes_one_key_and_its_paths_start_in_the_working_folder(engines, monkeypatch):
    file = engines('book = "book.pgn", tc = 1, resign = { movecount = 3, score = 600 }')
    monkeypatch.chdir("..")
    assert setup_of(file, options={"resign.score": 400, "tc": "2.0+0.1"}).options == {
        "book": "book.pgn",
        "tc": "2+0.1",
        "resign.movecount": 3,
        "resign.score": 400,
    }
    Path("book.pgn").write_text("1. e4 *")
    assert setup_of(file, options={"book": "book.pgn"}).openings == 1


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ({"options": ""}, "the engine new: it has no limit"),
        ({"options": 'tc = "fast"'}, "'fast' is no time control"),
        ({"options": "tc = 1, movetime = 9"}, "either `tc` or `movetime`"),
        ({"options": "movetime = 0.1"}, "whole milliseconds"),
        ({"options": "node = 1"}, "Did you mean 'nodes'"),
        ({"options": 'nodes = 1, book = "none.epd"'}, "none.epd, which is not a file"),
        ({"options": 'nodes = 1, resign = "moves=3 score=9"'}, "Did you mean 'movecount'"),
        ({"options": 'nodes = 1, variant = "frc"'}, "needs a `book`"),
        ({"options": 'nodes = 1, nps = 9, nps_of = "bsae"'}, "Did you mean 'base'"),
        ({"new": ("", "cmd = 1")}, r"\[engines.new\]: unknown key 'cmd'. Did you mean 'command'"),
        ({"new": ("", 'uci.Hash = "1\\nquit"')}, "text on one line"),
        ({"new": ("", "uci.Threads = 0")}, "from 1 to 1024"),
        ({"new": "", "NEW": ""}, "two are called NEW"),
        ({"keys": 'command = "true"'}, r"under \[engines.NAME\]"),
        ({"keys": 'entrants = ["new", "bas"]'}, "unknown engine 'bas'. Did you mean 'base'"),
        ({"keys": 'seeds = "5..20"'}, "20 openings, numbered from 0, so there is no seed 20"),
    ],
)
def test_a_mistake_in_the_experiment_is_named(written, said, engines):
    with pytest.raises(InputError, match=said):
        setup_of(engines(**written))


def test_another_game_refuses_engines():
    with pytest.raises(InputError, match=r"ghost has no \[engines\]"):
        setup_of("ghost", "default", "random", engines={"new": {"command": "true"}})


def test_without_the_extra_chess_is_listed_and_names_the_cure(engines, monkeypatch):
    monkeypatch.setattr("tiltyard.runner.chess.game.find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install '\.\[chess\]'"):
        setup_of(engines())


def test_genes_have_the_engines_own_bounds_unless_the_experiment_narrows_them(engines):
    keys = """tune = ["greed", "Null Move", "Style of Play", "Hash", "Ratio"]
    genes.Hash = { max = 32 }
    openbench = "Ratio, float, 0.25, 0.1, 0.9, 0.05, 0.002" """
    file = engines(keys=keys, new=("", "uci.Greed = 30"), base="")
    genes = setup_of(file, kind="train").players[0].bot.genes
    assert {name: (g.type, g.default, g.allowed) for name, g in genes.items()} == {
        "greed": ("int", 30, "0 to 100"),
        "Null Move": ("choice", True, "false, true"),
        "Style of Play": ("choice", "Solid", "Solid, Very Risky"),
        "Hash": ("int", 16, "1 to 32"),
        "Ratio": ("float", 0.25, "0.1 to 0.9"),
    }


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ('tune = ["Gread"]', "Did you mean 'Greed'"),
        ('tune = ["Threads"]', "cannot be a gene"),
        ('tune = ["EvalFile"]', "no number or choice to tune"),
        ('tune = ["Ratio"]', "gives Ratio no bounds"),
        ('openbench = "Greed,50,0,200,5,0.002"', "must lie within 0 to 100"),
    ],
)
def test_an_option_that_cannot_be_tuned_as_asked_is_named(keys, said, engines):
    with pytest.raises(InputError, match=said):
        setup_of(engines(keys=keys), kind="train")


def test_a_genome_sets_options_of_its_engine_that_the_experiment_does_not_name(engines, play):
    Path("best.json").write_text(json.dumps({"bot": "base@0123abcd", "genes": {"Ratio": 1e-7}}))
    play(engines(), "best.json", "new")
    assert set(engines.heard("base", "setoption")) >= {"setoption name Ratio value 0.0000001"}
    assert not engines.heard("new", "setoption")


def test_a_commit_is_built_and_plays_with_its_engines_table(engines, play, monkeypatch, tmp_path):
    monkeypatch.setenv("TILTYARD_CACHE", str(tmp_path / "cache"))
    file = engines(new=("", "uci.Hash = 3"))
    git = "git init -q && git add engine.py && git -c user.name=a -c user.email=a@b commit -qm a"
    subprocess.run(git, shell=True, check=True)
    Path("engine.py").write_text(Path("engine.py").read_text().replace("cp_0", "cp_9"))
    rows = play(file, "new", "git:HEAD")
    comments = rows(
        "SELECT decode(line) FROM moves WHERE game_id = 0 AND step IN (2, 3) ORDER BY step"
    )
    assert [line.split()[1] for (line,) in comments] == ["+0.09/7", "0.00/7"]
    assert engines.heard("new", "setoption") == ["setoption name Hash value 3"] * 2


def test_a_real_engine_plays_a_genome_alike_whatever_it_played_before(engines, play, debian_game):
    """Toga keeps the pawn scores of its earlier weights through `setoption` and `ucinewgame`."""
    file = engines('book = "book.pgn", depth = 2, uci.Hash = 4')
    toga = {"engines": {name: {"command": debian_game("toga2")} for name in ("new", "base")}}
    odd, usual = ({"Pawn Structure": weight} for weight in (400, 100))
    league = play(file, odd, "base", usual, kind="league", games=12, seeds="0,1", **toga)
    match = play(file, "base", usual, games=4, seeds="0,1", **toga)
    assert [row[1:] for row in league(MOVES) if row[0] >= 8] == [row[1:] for row in match(MOVES)]
    assert match("SELECT count(error) FROM seats") == [(0,)]


@pytest.mark.parametrize(
    "keys",
    [
        'openbench = "Ratio, int, 80, 0, 200, 10, 0.002"',
        'openbench = "Ratio,80,0,200,10,0.002"',
        'genes.Ratio = { default = 80, min = 0, max = 200, type = "int" }',
    ],
)
def test_an_int_stays_whole_in_an_option_that_takes_any_text(keys, engines, play):
    file = engines('book = "book.pgn", nodes = 1, maxmoves = 1', keys)
    play(file, kind="train", games=12, optimizer="spsa")
    values = {line.split()[-1] for line in engines.heard("new", "setoption name Ratio")}
    assert len(values) > 1
    assert all(map(str.isdigit, values))


def test_an_engine_with_more_threads_by_default_plays_with_one(engines, play):
    file = engines(keys='files = ["offers.txt"]')
    Path("offers.txt").write_text("option name Threads type spin default 8 min 1 max 8")
    play(file)
    assert engines.heard("new", "setoption") == ["setoption name Threads value 1"]


def test_a_commit_plays_its_own_version_of_a_net_which_is_part_of_its_identity(engines):
    file = engines(new=("", 'uci.EvalFile = "a.nnue"'))
    Path("a.nnue").write_text("old")
    git = "git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm a"
    subprocess.run(git, shell=True, check=True)
    Path("a.nnue").write_text("new")
    setup = setup_of(file, "new", "git:HEAD")
    assert (setup.files.contents["a.nnue"], setup.players[1].bot.source.data["a.nnue"]) == (
        b"new",
        b"old",
    )
    assert len({player["files"]["a.nnue"] for player in setup.identity["players"]}) == 2
