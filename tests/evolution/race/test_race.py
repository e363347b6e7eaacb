"""Races of players whose strengths are known."""

import json

import pytest

from tiltyard.ai.errors import InputError
from tiltyard.analytics.store.sql import connect
from tiltyard.analytics.verdict import Reason

# `elo` is the strength. A player beats whoever has the style that it `exploits` by 400 Elo more.
GAME = """
import random

def play(players, seed):
    a, b = players
    lead = a["elo"] - b["elo"]
    lead += 400 * ((a["exploits"] == b["style"]) - (b["exploits"] == a["style"]))
    won = random.random() < 1 / (1 + 10 ** (-lead / 400))
    return [won, not won]
"""
GENES = """[genes]
elo = { default = 0.0, min = -999.0, max = 999.0 }
style = { default = 0, min = 0, max = 9, type = "int" }
exploits = { default = 9, min = 0, max = 9, type = "int" }
"""


@pytest.fixture
def game(experiment):
    return experiment(code=GAME, genes=GENES)


def named(game, **players):
    for label, genes in players.items():
        genes = genes if isinstance(genes, dict) else {"elo": genes}
        game.with_name(f"{label}.json").write_text(json.dumps({"genes": genes}))
    return [f"{label}.json" for label in players]


def by_label(result):
    return {candidate.player: candidate for candidate in result.candidates}


def test_the_best_wins_and_a_weak_one_costs_few_games(inline, game):
    played = inline("race", game, "default", *named(game, bad=-158, best=150, same=0.1, good=60))
    result, found = played.result, by_label(played.result)
    assert (result.winner, found["best"].status, result.gain_proven) == ("best", "winner", True)
    assert 0 < found["best"].elo_low < 150 < found["best"].elo_high
    assert found["bad"].status in ("rejected", "behind")
    assert 3 * found["bad"].games < found["best"].games
    assert sum(c.games for c in result.candidates) == result.games == len(played.games)
    assert "best is the best candidate, and stronger than default." in str(result)


def test_all_candidates_play_the_same_seeds(inline, game):
    played = inline("race", game, "default", *named(game, a=1, b=2), games=400)
    seed_of = {row["game_id"]: row["seed"] for row in played.games}
    a, b = ([seed_of[s["game_id"]] for s in played.seats if s["player_id"] == p] for p in (1, 2))
    assert min(len(a), len(b)) > 10 and a[: len(b)] == b[: len(a)]


def test_the_budget_is_a_cap_and_a_larger_one_goes_on(inline, game):
    players = ["default", *named(game, a=0.1, b=45)]
    first = inline("race", game, *players, games=101)
    assert (first.result.games, first.result.winner, first.result.reached_cap) == (100, None, True)
    assert {c.status for c in first.result.candidates} == {"undecided"}
    assert inline("race", game, *players, earlier=first).result.winner == "b"


def test_all_decides_those_that_were_left_behind(inline, game):
    players = ["default", *named(game, large=300, small=60, none=-10)]
    first = inline("race", game, *players)
    assert by_label(first.result)["small"].status == "behind"
    found = by_label(inline("race", game, *players, earlier=first, decide_all=True).result)
    assert [c.status for c in found.values()] == ["winner", "proven", "rejected"]


@pytest.mark.parametrize("opponents", [None, ["default"]])
def test_batches_and_restarts_change_nothing(inline, game, opponents):
    players = ["default", *named(game, a=-40, b=90, c=10)]
    calm, wild = (inline("race", game, *players, opponents=opponents, chaos=c) for c in (None, 1))
    assert (calm.result, calm.games, calm.seats) == (wild.result, wild.games, wild.seats)


def test_opponents_show_up_a_candidate_that_only_exploits_the_base(inline, game):
    players = ["default", *named(game, exploiter={"exploits": 0, "elo": -60}, sound=100)]
    pool = named(game, weak={"style": 1, "elo": -100}, strong={"style": 2, "elo": 150})
    assert inline("race", game, *players).result.winner == "exploiter"
    result = inline("race", game, *players, opponents=pool).result
    assert (result.winner, result.opponents) == ("sound", ["weak", "strong"])
    assert result.proof.elo_low < 100 < result.proof.elo_high


def test_a_game_that_ignores_its_seed_names_no_winner(inline, experiment):
    code = "def play(players, seed):\n    return [p['elo'] for p in players]"
    game = experiment(code=code, genes=GENES)
    result = inline("race", game, "default", *named(game, a=1)).result
    assert result.winner is None and Reason.REPEATS in result.proof.reasons
    assert result.games < 1000


def test_a_base_that_crashes_proves_no_gain(engines, run_here, tmp_path):
    file = engines(base="do=crash lives=999", new="")
    run_here(tmp_path / "a", "race", file, "base", "new", games=38)
    assert run_here.result.winner is None and Reason.ERRORS in run_here.result.proof.reasons
    assert "errors decided its games" in str(run_here.result)


def test_a_stored_race_has_its_candidates_in_sql(run_here, tmp_path):
    run = run_here(tmp_path / "run", "race", "ghost", "random", "quick", "random")
    with connect(run) as database:
        rows = database.sql("SELECT player, status FROM candidates").fetchall()
        [(first,)] = database.sql("SELECT label FROM leaderboard WHERE place = 1").fetchall()
    assert rows == [("quick", "winner"), ("random#2", "behind")] and first == "quick"


@pytest.mark.parametrize(
    ("players", "settings", "words"),
    [(["default"], {}, "a base and from 1"), (["default"] * 4, {"games": 4}, "at least 6")],
)
def test_a_race_that_cannot_be_run_is_refused(inline, game, players, settings, words):
    with pytest.raises(InputError, match=words):
        inline("race", game, *players, **settings)
