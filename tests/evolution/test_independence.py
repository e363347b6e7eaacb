"""A proof counts independent samples: a repeat once, and clusters and runs at their worth."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from tiltyard.analytics.verdict import Reason
from tiltyard.evolution.api import match

STRONG = {"power": 3.0}


@pytest.fixture(scope="module")
def simulation():
    with threadpool_limits(1):
        yield runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/verdicts.py"))


def test_a_test_of_one_repeated_pair_decides_nothing_and_stops(experiment, inline):
    path = experiment(code="def play(players, seed): return [p['power'] for p in players]")
    result = inline("match", path, STRONG, "default", sprt=(0, 10), games=50_000).result
    assert (result.verdict, result.proof.reasons) == ("undecided", (Reason.REPEATS,))
    assert (result.proof.samples, result.proof.exhausted) == (1, True)
    assert result.games < 1000
    assert "nothing new to play" in repr(result)


def test_a_few_maps_that_come_again_count_once_each(experiment, inline):
    code = """
    import random
    def play(players, seed):
        return [random.Random(f"{seed % 4} {p}").random() for p in players]
    """
    players = "match", experiment(code=code), STRONG, "default"
    calm, wild = (inline(*players, games=4000, chaos=chaos).result for chaos in (None, 1))
    assert (calm.proof.samples, calm.proof.measures_strength) == (4, False)
    assert wild == calm


def test_games_that_merely_end_alike_are_no_repeats(experiment, inline):
    code = """
    def play(players, seed):
        one, other = (p["power"] for p in players)
        won = one > other if one != other else seed % 2
        return [int(won), int(not won)]
    """
    proof = inline("match", experiment(code=code), STRONG, "default", games=400).verdict
    assert (proof.gain_proven, proof.samples, proof.discounts) == (True, 200, ())


def test_openings_are_counted_after_plies_has_cut_them(engines, shared_ray):
    file = engines('book = "book.pgn", plies = 1, nodes = 1, maxmoves = 6')
    result = match(file, games=2000, workers=1)
    assert (result.proof.samples, result.proof.exhausted) == (5, True)
    assert Reason.FEW_OPENINGS in result.proof.reasons
    assert json.loads(result.model_dump_json())["games"] < 200


# Of 300 trials with a true coverage of 95%, fewer than 91.3% are covered one time in 400.
@pytest.mark.slow
@pytest.mark.parametrize(("openings", "share"), [(4, 0.3), (10, 0.9), (50, 0.3)])
def test_intervals_hold_with_a_small_book(simulation, openings, share):
    games = simulation["from_book"](1000, openings, share)
    covered, plain, _ = simulation["coverage"](games, 300, openings)
    assert plain < 0.8 < 0.913 < covered


@pytest.mark.slow
@pytest.mark.parametrize(("per_second", "share", "workers"), [(25, 1, 1), (25, 0.2, 1), (5, 1, 8)])
def test_intervals_hold_where_a_referee_seeds_itself_from_the_clock(
    simulation, per_second, share, workers
):
    games = simulation["in_runs"](500, per_second, share, workers)
    covered, plain, _ = simulation["coverage"](games, 300)
    assert plain < 0.8 < 0.913 < covered


@pytest.mark.slow
def test_independent_games_pay_little_for_that(simulation):
    assert simulation["coverage"](simulation["in_runs"](1000, 1, 0), 300)[2] < 0.1


@pytest.mark.slow
def test_a_sequential_test_is_not_misled_by_runs(simulation):
    def accepted(trial):
        games = simulation["in_runs"](2000, 25, 1)(np.random.default_rng(trial))
        return simulation["match_on"](games, sprt=(0, 10)).gain_proven

    assert sum(map(accepted, range(40))) <= 6  # of a true 5%, more has a chance of 0.3%


@pytest.mark.slow
def test_an_arena_of_equal_bots_may_be_watched(simulation):
    claims, usual = simulation["watched"](60, games=20_000)
    assert claims <= 0.05 < 0.25 < usual
