"""Objectives, and intervals on scores. `benchmarks/scores.py` has more distributions."""

import math

import numpy as np
import pytest
from scipy.stats import binom

from tiltyard.analytics.gains import Gains
from tiltyard.analytics.objective import Objective
from tiltyard.analytics.stats.intervals import Z95
from tiltyard.analytics.stats.outcomes import Outcomes


def gain_of(own, other, failed=(), **keys):
    """Of one seat. The first player has failed on these seeds."""
    outcomes, objective = Outcomes.void(len(own), 2), Objective.of({"players": 1} | keys)
    outcomes.scores[:] = np.column_stack([own, other])[:, None]
    outcomes.faults[list(failed), 0, 0], outcomes.seeds[:] = True, np.arange(len(own))[:, None]
    (gains := Gains(1, objective)).add(np.zeros(len(own), np.int64), objective.values(outcomes))
    return gains.of([0], Z95)


@pytest.mark.parametrize(
    ("keys", "failed", "means", "gain"),
    [
        ({}, [], (30, 15), 15),
        ({"lower_is_better": True}, [], (30, 15), -15),
        ({}, [0], (25, 15), 10),
        ({"lower_is_better": True}, [0], (45, 15), -30),
        ({"failed_score": -100}, [0], (-25, 15), -40),
        ({"objective": "log-score"}, [], (math.log(500) / 2, math.log(200) / 2), math.log(2.5) / 2),
        ({"objective": "log-score"}, [0], (math.log(100) / 2, math.log(200) / 2), -math.log(2) / 2),
        ({"objective": "relative"}, [], (0.75, 0.6), 0.15),
        ({"objective": "relative", "lower_is_better": True}, [0], (0.1, 1), -0.9),
        ({"objective": "relative", "reference": {0: 100}}, [], (0.55, 0.2), 0.35),
    ],
)
def test_each_objective_values_two_cases_as_stated(keys, failed, means, gain):
    found = gain_of([10, 50], [20, 10], failed, **keys)
    assert (found.mean, found.opponent_mean, found.gain) == pytest.approx((*means, gain))


def test_equal_noisy_players_have_no_relative_gain():
    """Over the other's score, each would seem the better."""
    found = gain_of(*np.random.default_rng(0).lognormal(size=(2, 5000)), objective="relative")
    assert found.gain_low < 0 < found.gain_high


@pytest.mark.parametrize(
    ("draw", "truth"),
    [
        (lambda rng: (1005 * (rng.random(100) > 0.01), rng.normal(1000, 5, 100)), -5.05),
        (lambda rng: (1005 * (rng.random(30) > 0.05), rng.normal(1000, 5, 30)), -45.25),
        (lambda rng: (rng.lognormal(0, 1.5, 30), np.full(30, 3)), math.exp(1.125) - 3),
        (lambda rng: (rng.lognormal(0, 1.5, 100), np.full(100, 3)), math.exp(1.125) - 3),
        (lambda rng: (rng.lognormal(0, 2, 100), np.full(100, 3)), math.exp(2) - 3),
        (lambda rng: (1 + rng.pareto(1.5, 1000), np.full(1000, 2)), 1),
    ],
    ids=[
        *("rare failures", "failures in few cases", "a heavy tail in few cases", "a heavy tail"),
        *("a heavier tail", "a tail without a variance"),
    ],
)
def test_an_interval_covers(draw, truth):
    rng = np.random.default_rng(0)
    found = [gain_of(*draw(rng)) for _ in range(400)]
    assert sum(x.gain_low <= truth <= x.gain_high for x in found) >= binom.ppf(0.01, 400, 0.94)


def test_normal_scores_pay_little_for_heavy_tails():
    """Wilson's term adds 0.39 z R / (σ √n), which is 8% where R is 3.3 σ."""
    own, other = np.random.default_rng(0).normal(0, 1, (2, 1000))
    found, plain = gain_of(own, other), 2 * Z95 * np.std(own - other) / 1000**0.5
    assert plain < found.gain_high - found.gain_low < 1.12 * plain


def test_one_failed_case_is_not_taken_for_a_heavy_tail():
    assert gain_of(np.full(200, 1040), np.full(200, 1000), failed=[0]).gain_low > 0


def test_a_small_steady_gain_waits_for_cases_or_for_the_word_that_nothing_fails():
    def steady(cases, **keys):
        return gain_of(np.full(cases, 1005), np.full(cases, 1000), **keys)

    assert steady(100).unless_failures and steady(100).gain_low < 0
    assert steady(1000).gain_low > 0 and steady(100, unseen_failures=0).gain_low > 0
