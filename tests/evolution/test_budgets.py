"""Work is never lost, and never more than was asked."""

import json
from pathlib import Path

import pytest

from tiltyard.evolution.api import InputError, league, train

STRONG, MIDDLING = {"power": 3.0}, {"power": 1.6}


@pytest.mark.parametrize("players", [2, 3, 12])
def test_a_league_keeps_to_its_games(experiment, inline, players):
    entrants = [{"power": 1 + n / 10} for n in range(players)]
    run = inline("league", experiment(), *entrants, games=400)
    assert 400 - players * (players - 1) < len(run.games) <= 400


def test_a_league_too_small_for_all_to_meet_is_refused(experiment, inline):
    with pytest.raises(InputError, match="at least 132 games"):
        inline(
            "league",
            experiment(),
            *({"depth": 1, "power": 1 + n / 9} for n in range(12)),
            games=100,
        )


def test_a_league_that_gains_players_gives_their_pairings_their_share(experiment, shared_ray):
    path, settings = experiment(), {"games": 100, "workers": 1}
    first = league(path, "default", STRONG, **settings)
    second = league(path, "default", STRONG, MIDDLING, **settings | {"games": 240})
    assert (second.run, second.games) == (first.run, 100 + 2 * 240 // 3)


@pytest.mark.parametrize("kind", ["match", "league"])
def test_a_budget_can_shrink(experiment, inline, kind):
    players = kind, experiment(), STRONG, "default"
    stopped = inline(*players, games=100_000, stop_after=300, chaos=1)
    run = inline(*players, games=2000, earlier=stopped)
    assert [game["game_id"] for game in run.games] == list(range(2000))
    assert not run.verdict.anytime


def test_a_run_that_is_ended_where_it_stands_keeps_the_interval_that_may_be_watched(
    experiment, inline
):
    players = "match", experiment(), STRONG, "default"
    stopped = inline(*players, games=100_000, stop_after=300)
    run = inline(*players, games=100, earlier=stopped)
    assert (run.games, run.verdict.anytime) == (stopped.games, True)


@pytest.mark.slow
@pytest.mark.parametrize("stop_after", [500, 6100, 6700])  # the search, play-off and verification
def test_a_trainings_budget_can_shrink_in_any_phase(experiment, inline, stop_after):
    stopped = inline("train", experiment(), games=8000, stop_after=stop_after, chaos=1)
    games = len(stopped.games) + 800
    run = inline("train", experiment(), games=games, earlier=stopped, chaos=2)
    assert len(stopped.games) < len(run.games) == run.result.games <= games
    assert len({game["game_id"] for game in run.games}) == len(run.games)
    assert run.result.gain_proven


def test_a_training_that_has_no_room_left_to_verify_says_how_much_it_needs(experiment, inline):
    stopped = inline("train", experiment(), games=8000, stop_after=2000)
    with pytest.raises(InputError, match=r"--games \d+ leaves room"):
        inline("train", experiment(), games=1000, earlier=stopped)


@pytest.mark.slow
def test_a_proven_champion_stands_through_an_extension_that_is_stopped(tmp_path, run_here):
    def stop(batches):
        if batches == 5:
            raise KeyboardInterrupt

    settings = {"bot": "quick", "games": 4000, "parallel_games": 600}
    run_here(tmp_path, "train", "ghost", **settings)
    proven = json.loads((tmp_path / "champion.json").read_text())
    assert proven["verified"]
    with pytest.raises(KeyboardInterrupt):
        run_here(tmp_path, "train", "ghost", **settings | {"games": 400_000}, between=stop)
    assert json.loads((tmp_path / "champion.json").read_text()) == proven
    run_here(tmp_path, "train", "ghost", **settings)
    assert json.loads((tmp_path / "champion.json").read_text()) == proven
    assert run_here.result.games < 5000


def test_a_champion_gives_way_only_to_one_that_is_proven_better(experiment, shared_ray):
    path, settings = experiment(), {"workers": 1, "out": "run"}
    first = train(path, games=6000, **settings)
    second = train(path, games=12_000, **settings)
    assert (second.genes, second.proof) == (first.genes, first.proof)
    assert second.challenge.elo_low <= 0
    assert json.loads(Path("run/candidate.json").read_text())["verified"] is False
    assert "The champion stands" in str(second)
