"""Runs whose objective is a score, with one seat and with more."""

import json
from pathlib import Path

import pytest

from tiltyard.ai.errors import GameError, InputError
from tiltyard.analytics.store.locations import open_store
from tiltyard.evolution.kinds.arena import founding, standings

# With `risk`, a player is a little better on most seeds, and has half its score on every fifth.
GAME = """
import random

def play(players, seed):
    def score(p):
        usual = 1000 + seed % 97 - 20 * (p["x"] - 3) ** 2
        if p["crash"] and seed % 10 == 0:
            raise ValueError("no tour")
        return usual * (1 - p["risk"] / 2) if seed % 5 == 0 else usual + 30 * p["risk"]
    return [score(p) + random.random() for p in players] if players[1:] else score(players[0])
"""
GENES = """[genes]
x = { default = 1.0, min = 0.0, max = 5.0 }
risk = { default = 0.0, min = 0.0, max = 1.0 }
crash = { default = false, tune = false }
"""
SPIKY, BETTER = {"risk": 1}, {"x": 3}
SEATS = pytest.mark.parametrize("seats", [1, 2, 3])


@pytest.fixture
def game(experiment):
    return experiment(code=GAME, genes=GENES)


def test_under_ranks_the_scores_are_shown_and_said_to_point_the_other_way(inline, game):
    result = inline("match", game, SPIKY, "default", games=600).result
    assert result.gain_proven and result.mean < result.opponent_mean and result.gain is None
    assert "the scores point the other way" in result.warnings[0]
    assert "other way" in inline("league", game, SPIKY, "default", games=600).result.warnings[0]


@SEATS
@pytest.mark.parametrize("objective", ["score", "log-score", "relative"])
def test_under_a_score_the_steady_player_wins(inline, game, seats, objective):
    settings = {"games": 300 * max(seats, 2), "players": seats, "objective": objective}
    played = inline("match", game, "default", SPIKY, **settings)
    result = json.loads(played.result.model_dump_json())
    assert result["gain_proven"] and 0 < result["gain_low"] < result["gain"] < result["gain_high"]
    assert result["gain"] == pytest.approx(result["mean"] - result["opponent_mean"])
    assert len(played.seats) == seats * len(played.games) and result["losses"] > result["wins"]


@pytest.mark.parametrize("objective", ["rank", "score"])
def test_lower_is_better_turns_it_round(inline, game, objective):
    keys = {"lower_is_better": True, "objective": objective, "games": 200}
    result = inline("match", game, "default", BETTER, **keys).result
    assert result.gain_proven and result.wins == 200 and result.mean < result.opponent_mean


def test_a_function_that_raises_has_failed_its_case_at_the_stated_score(inline, game):
    played = inline(
        "match", game, {"crash": True}, "default", players=1, failed_score=-5, games=400
    )
    failed = [seat for seat in played.seats if seat["error"]]
    assert {(s["score"], s["error"]) for s in failed} == {(-5, "crashed: ValueError: no tour")}
    assert played.result.errors == len(failed) and played.result.proof.claim == "weaker"
    own = [seat["score"] for seat in played.seats if seat["player_id"] == 0]
    assert played.result.mean == pytest.approx(sum(own) / len(own))


@SEATS
def test_a_league_and_a_race_go_by_the_mean(inline, game, seats):
    players, keys = ["default", SPIKY, BETTER], {"players": seats, "objective": "score"}
    league = inline("league", game, *players, games=1800, **keys).result
    assert [s.player for s in league.standings] == ["genome#2", "default", "genome"]
    assert league.proof.gain_proven and league.standings[0].gain == pytest.approx(80, abs=1)
    race = inline("race", game, *players, decide_all=True, **keys).result
    assert [c.status for c in race.candidates] == ["rejected", "winner"]
    # The test proves no more than its null hypothesis of 0.
    assert (
        race.proof.gain_proven
        and 0 <= race.candidates[1].gain_low < 80 < race.candidates[1].gain_high
    )


def test_a_races_bounds_are_in_the_scores_unit(inline, game):
    result = inline("race", game, "default", BETTER, players=1, sprt=(5000, 9000)).result
    assert result.winner is None and "gains less than 9000 in score" in str(result)


@pytest.mark.parametrize("keys", [{"players": 1}, {"opponents": ["default"], "objective": "score"}])
@pytest.mark.slow
def test_a_training_avoids_what_wins_most_seeds_and_loses_the_mean(inline, game, keys):
    calm, wild = (
        inline("train", game, games=1600, start={"risk": 0.6}, chaos=c, **keys) for c in (None, 1)
    )
    result = json.loads(calm.result.model_dump_json())
    assert result["gain_proven"] and result["gain_low"] > 0 and calm.result == wild.result
    assert result["genes"]["risk"] < 0.6 and abs(result["genes"]["x"] - 3) < 1
    assert result["effects"][1]["gain"] < 0 and "Elo" not in str(calm.result)


@pytest.mark.parametrize("start", [0.0, 0.7])
def test_a_solver_reaches_its_peak_from_a_corner_and_stays_on_it(inline, experiment, start):
    code = """import random
def play(players, seed):
    cost = sum((x - 0.7) ** 2 for x in players[0].values())
    return seed % 10 - 50 * cost + random.gauss(0, 1)"""
    genes = "".join(f"genes.x{n} = {{ default = {start}, min = 0, max = 1 }}\n" for n in range(8))
    result = inline("train", experiment("players = 1", code=code, genes=genes), games=2000).result
    # It may leave a quarter of one case's noise. From the corner there are 196 to gain.
    assert 50 * sum((x - 0.7) ** 2 for x in result.genes.values()) < 0.25


@pytest.mark.parametrize("seats", [1, 2])
@pytest.mark.slow
def test_an_arena_ranks_by_the_mean_and_compare_agrees(play_arena, game, tmp_path, seats):
    from tiltyard.evolution.api import compare, connect

    founding.new(
        store := open_store(tmp_path / "arena"), str(game), players=seats, objective="score"
    )
    for name, genes in {"spiky": SPIKY, "better": BETTER}.items():
        Path(f"{name}.json").write_text(json.dumps({"genes": genes}))
    founding.add(store, ["spiky.json", "default", "better.json"], Path.cwd())
    play_arena(store, 1600)
    table = standings.show(store)
    assert [s.player for s in table.standings] == ["better", "default", "spiky"]
    assert table.proof.gain_proven and "Elo" not in str(table)
    assert standings.show(store, "seed % 5 <> 0").standings[1].player == "spiky"
    own = compare(store.location, "default", "spiky").head_to_head
    assert own.gain == pytest.approx(table.standings[1].gain)
    with connect(store.location) as database:
        assert database.sql("SELECT label FROM leaderboard").fetchall()[0] == ("better",)
        assert database.sql("SELECT sum(wins) FROM head_to_head").fetchall()[0][0] >= 800
        assert database.sql(
            "SELECT max(relative), min(relative) < 0.6 FROM by_seed"
        ).fetchall() == [(1, True)]


@pytest.mark.parametrize(
    ("kind", "keys", "words"),
    [
        ("match", {"objective": "score", "sprt": (0, 5)}, "is a race"),
        ("match", {"objective": "log-score", "failed_score": 0}, "above 0"),
        ("match", {"objective": "points"}, "log-score"),
        ("train", {"players": 1, "optimizer": "genetic"}, "goes by ranks"),
        ("train", {"players": 1, "opponents": ["default"]}, "no `opponents`"),
    ],
)
def test_settings_that_do_not_fit_are_refused(inline, game, kind, keys, words):
    with pytest.raises(InputError, match=words):
        inline(kind, game, *["default", "default"] * (kind == "match"), **keys)


def test_a_score_below_zero_has_no_logarithm(inline, experiment):
    game = experiment("players = 1", code="def play(players, seed):\n    return -1")
    with pytest.raises(GameError, match="needs scores above 0"):
        inline("match", game, "default", "default", objective="log-score")
