import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import bdtr
from threadpoolctl import threadpool_limits

from tiltyard.analytics.stats.bradley_terry import cycles
from tiltyard.analytics.stats.crosstable import Crosstable
from tiltyard.analytics.stats.intervals import estimate
from tiltyard.analytics.stats.looks import ONE_LOOK


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    with threadpool_limits(1):
        yield


def league(rng, elo, pairs, draws=0.0, repeats=0.0):
    """`draws` is the share of the possible draws; `repeats`, of pairs whose games agree."""
    score = 1 / (1 + 10 ** ((elo - elo[:, None]) / 400))
    draw = 2 * np.minimum(score, 1 - score) * draws
    loss, win = 1 - score - draw / 2, score - draw / 2
    apart = [loss**2, 2 * loss * draw, 2 * loss * win + draw**2, 2 * draw * win, win**2]
    alike = [loss, 0 * draw, draw, 0 * draw, win]
    chances = (1 - repeats) * np.stack(apart, -1) + repeats * np.stack(alike, -1)
    return rng.multinomial(np.triu(np.full(score.shape, pairs), 1), chances)


def fit(counts):
    """The table of a crosstable with these counts, by the variance of pairs that share no seeds."""
    seats = {5: 2, 25: 4}[counts.shape[2]]
    table, met = Crosstable(seats), np.nonzero(counts.any(axis=2))
    table.grow(len(counts))
    rows, meetings, points = table.rows(*met), seats * (seats - 1), np.arange(counts.shape[2])
    pairs, total, squares = (counts[met] @ points**power for power in range(3))
    table.sums[rows, 0] = np.column_stack([meetings * pairs, total])
    table.squares[rows] = np.column_stack([meetings**2 * pairs, meetings * total, squares])
    (fitted, scatter, _), contrasts = table.fitted(), np.eye(len(counts)) - 1 / len(counts)
    own = fitted.table(contrasts, fitted.variances(contrasts, scatter), ONE_LOOK)
    return own.open_after_sweeps(table.totals()[1])


def test_two_players_get_the_elo_and_interval_of_their_match():
    counts = np.zeros((2, 2, 5), np.int64)
    counts[0, 1] = [332, 433, 498, 333, 334]
    table, match = fit(counts), estimate(counts[0, 1])
    assert 2 * table.elo == pytest.approx([match.elo, -match.elo], abs=0.01)
    assert 2 * table.elo_low[0] == pytest.approx(match.elo_low, abs=0.2)
    assert 2 * table.elo_high[0] == pytest.approx(match.elo_high, abs=0.2)


@given(st.integers(0, 10**6), st.integers(1, 9), st.sampled_from([0, 200, 3000]))
def test_any_league_is_finite_centred_and_free_of_order(seed, players, spread):
    rng = np.random.default_rng(seed)
    pairs = rng.choice([0, 0, 1, 10, 10**6], (players, players))
    counts = league(rng, rng.normal(0, spread, players), pairs)
    table = fit(counts)
    assert np.isfinite(table).all()
    assert table.elo.mean() == pytest.approx(0, abs=1e-6)
    assert (table.elo_low <= table.elo).all()
    assert (table.elo <= table.elo_high).all()
    order = rng.permutation(players)
    both_ways = counts + counts.transpose(1, 0, 2)[:, :, ::-1]
    shuffled = both_ways[order][:, order] * np.triu(np.ones((players, players), int), 1)[..., None]
    assert np.array(fit(shuffled)) == pytest.approx(np.array(table)[:, order], abs=0.01)


def test_clean_sweeps_are_ranked_in_order():
    counts = np.zeros((4, 4, 25), np.int64)
    counts[*np.triu_indices(4, 1), -1] = 100
    table = fit(counts)
    assert (np.diff(table.elo) < -400).all()
    assert table.elo_low[0] > 0 > table.elo_high[-1]


def test_a_player_without_games_is_unknown():
    counts = np.zeros((3, 3, 5), np.int64)
    counts[0, 1] = [10, 20, 30, 40, 50]
    assert fit(counts).sigma[2] > 900


@pytest.mark.slow
@pytest.mark.parametrize(
    ("players", "spread", "pairs", "draws", "repeats"),
    [
        (2, 800, 10, 0, 0),
        (3, 30, 10, 0.9, 0),
        (5, 400, 1, 0, 1),
        (5, 400, 10, 0.3, 0.5),
        (8, 1500, 20, 0, 0),
        (8, 300, 100, 0.3, 1),
        (200, 800, 2, 0.3, 0.5),
    ],
)
def test_intervals_cover_the_true_elo(players, spread, pairs, draws, repeats):
    rng = np.random.default_rng(0)
    elo = np.linspace(-spread / 2, spread / 2, players)
    tables = [
        fit(league(rng, elo, pairs, draws, repeats)) for _ in range(min(3000 // players, 300))
    ]
    coverage = np.mean([(t.elo_low <= elo) & (elo <= t.elo_high) for t in tables])
    print(f"coverage {coverage:.3f}")
    assert coverage >= 0.94


@pytest.mark.slow
@pytest.mark.parametrize("pairs", [10, 50, 200])
def test_two_players_who_win_whole_pairs_are_covered_at_every_gap(pairs):
    counts, gaps = np.zeros((2, 2, 5), np.int64), np.arange(0, 1200, 2)
    scores, coverage, fewer = 1 / (1 + 10 ** (-gaps / 400)), 0, 0
    for wins in range(pairs + 1):
        counts[0, 1] = [pairs - wins, 0, 0, 0, wins]
        table, at_most = fit(counts), bdtr(wins, pairs, scores)
        covered = (table.elo_low[0] <= gaps / 2) & (gaps / 2 <= table.elo_high[0])
        coverage, fewer = coverage + covered * (at_most - fewer), at_most
    print(f"least coverage {np.min(coverage):.3f}")
    assert np.min(coverage) >= 0.94


@pytest.mark.slow
@pytest.mark.parametrize(("draws", "repeats"), [(0, 0), (0, 1), (0.8, 0)])
def test_sigma_is_the_real_scatter_of_whole_pairs(draws, repeats):
    rng = np.random.default_rng(0)
    tables = np.array([fit(league(rng, np.zeros(10), 100, draws, repeats)) for _ in range(100)])
    assert tables[:, 3].mean() == pytest.approx(tables[:, 0].std(), rel=0.08)


def test_a_cycle_needs_proof_of_all_three_wins():
    counts = np.zeros((4, 4, 5), np.int64)
    win = [5, 10, 20, 30, 35]
    counts[np.triu_indices(4, 1)] = win
    assert cycles(counts) == []
    counts[1, 3] = win[::-1]
    assert cycles(counts) == [(1, 2, 3)]
    assert cycles(counts[:, :, ::-1]) == [(1, 3, 2)]
    counts[2, 3] = [0, 0, 0, 0, 3]
    assert cycles(counts) == []


def test_a_large_league_of_equals_has_no_cycle():
    assert cycles(league(np.random.default_rng(0), np.zeros(120), 100)) == []
