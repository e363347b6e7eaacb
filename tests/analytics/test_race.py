"""The race's error rates. `benchmarks/race.py` measures them on the whole tournament."""

import numpy as np
import pytest
from scipy.stats import binom

from tiltyard.analytics.stats.leads import elo_of_lead, lead_of
from tiltyard.analytics.stats.race import Hypotheses, Race

TEST = Hypotheses(0, 0.1, 0.5, 1 / 8)


def winner(draw, candidates):
    race, everyone = Race(candidates, 0.05, 0.07), np.ones(candidates, np.bool_)
    while (among := race.in_doubt(TEST, everyone, False)).any():
        shares = race.share_out(20 * candidates, among, 0 * everyone, TEST)
        race.add(players := np.arange(candidates).repeat(shares), draw(players), TEST)
        race.decide()
    return race.leader


@pytest.mark.parametrize(
    ("leads", "chances"),
    [([-0.5, 0, 0.5], [0.25, 0.5, 0.25]), ([-0.5, 0.05], [1 / 11, 10 / 11])],
    ids=["even", "mostly small wins, and a rare loss"],
)
def test_useless_candidates_seldom_win(leads, chances):
    rng = np.random.default_rng(0)
    found = [winner(lambda p: rng.choice(leads, len(p), p=chances), 6) for _ in range(200)]
    assert 200 - found.count(None) <= binom.ppf(0.99, 200, 0.05)


def test_the_one_with_the_gain_mostly_wins():
    rng = np.random.default_rng(0)
    found = [
        winner(lambda p: rng.binomial(2, 0.5 + 0.1 * (p == 3)) / 2 - 0.5, 6) for _ in range(100)
    ]
    assert found.count(3) >= binom.ppf(0.01, 100, 0.93)


@pytest.mark.parametrize("scores", [[0.5], [0.2, 0.9], [1.0]])
def test_a_lead_and_its_elo_go_both_ways(scores):
    assert elo_of_lead(lead_of(-35, scores), scores) == pytest.approx(-35)
    assert lead_of(400, [0.5]) == pytest.approx(10 / 11 - 0.5)
