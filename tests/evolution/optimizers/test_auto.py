import numpy as np
import pytest
from scipy.stats import truncnorm

from tiltyard.evolution.optimizers.auto.shrinkage import belief, mean_if_positive
from tiltyard.evolution.optimizers.auto.surface import Surface

BUDGET = (5000, 125, 3)
UNIT = {"default": 0.5, "min": 0, "max": 1}


def test_it_finds_the_best_of_choices_that_have_no_order(tuning):
    merits = np.array([0, -60, 40, -80, 10])

    def elo(genomes):
        return merits[genomes[..., 0].astype(int)] - 30 * genomes[..., 1] + 30 * genomes[..., 2]

    best = tuning("auto", [list("abcde"), True, False], elo, BUDGET).finish()
    assert best.tolist() == [2, 0, 1]


def test_it_finds_the_best_ints(tuning):
    genes = [{"default": 1, "min": 1, "max": high, "type": "int"} for high in (3, 4, 8, 20)]
    genes.append({"default": 30, "min": 1, "max": 1000, "type": "int", "scale": "log"})

    def elo(genomes):
        away = genomes - [2, 4, 6, 9, 0]
        away[..., 4] = 3 * np.log(genomes[..., 4] / 2)
        return -15 * np.sum(away**2, axis=-1)

    assert tuning("auto", genes, elo, BUDGET).finish().tolist() == [2, 4, 6, 9, 2]


def test_a_gene_that_only_helps_ends_at_its_bound(tuning):
    best = tuning("auto", [UNIT] * 2, lambda g: 300 * (g[..., 0] - g[..., 1]), BUDGET).finish()
    assert best == pytest.approx([1, 0], abs=0.01)


@pytest.mark.slow
def test_a_start_that_is_already_the_best_is_kept(tuning):
    run = tuning("auto", [UNIT] * 20, lambda g: -200 * np.sum((g - 0.5) ** 2, axis=-1), BUDGET)
    assert run.elo(run.finish()) > -1.5


@pytest.mark.slow
def test_genes_that_do_nothing_stay_within_a_probe_of_their_start(tuning):
    def elo(genomes):
        return -2000 * (genomes[..., 0] - 0.8) ** 2

    # The mean of 20 runs has a standard error of 0.006.
    bests = np.array([tuning("auto", [UNIT] * 12, elo, BUDGET, s).finish() for s in range(20)])
    # A scan's levels are 1/40 apart. One level off costs 1.25 Elo, which 10,000 games cannot see.
    assert np.sqrt(np.mean((bests[:, 0] - 0.8) ** 2)) < 1 / 40
    # The manual's tenth of the range: no further than a point at random within a probe of 0.2.
    assert np.abs(bests[:, 1:] - 0.5).mean() < 0.2 / 2


def test_it_follows_a_ridge_between_two_genes(tuning):
    def elo(genomes):
        x, y = genomes[..., 0], genomes[..., 1]
        return -3000 * (x - y) ** 2 - 300 * (x + y - 1.6) ** 2

    assert elo(tuning("auto", [UNIT] * 2, elo, BUDGET).finish()) > -3


def test_bounds_a_hundred_times_too_wide_are_narrowed_down(tuning):
    def elo(genomes):
        away = genomes - [1, -1, 1]
        return -np.sum(np.where(away > 0, 100, 40) * away**2, axis=-1)

    genes = [{"default": 0.0, "min": -200, "max": 200}] * 3
    assert elo(tuning("auto", genes, elo, (5000, 80, 3)).finish()) > -15


@pytest.mark.parametrize("outcome", [lambda p: p, np.round], ids=["exact scores", "no luck"])
def test_without_noise_it_comes_very_close(tuning, bowl, outcome):
    run = tuning("auto", *bowl(8), BUDGET)
    run.outcomes = lambda chances, rng: outcome(chances)
    assert run.elo(run.finish()) > -0.3


@pytest.mark.slow
def test_a_huge_budget_on_a_faint_convex_slope_ends_at_the_top(tuning):
    """The bends of such a game are all doubt, which must not narrow the probes to nothing."""
    run = tuning("auto", [UNIT] * 28, lambda g: 7 * 4 ** (2 * g[..., 0] - 1), (800_000, 13_333, 3))
    run.outcomes = lambda p, rng: (
        0.5 + np.sign(p - 0.5) * (rng.random(len(p)) < 2 * abs(p - 0.5)) / 2
    )
    assert run.finish()[0] > 0.95


def test_moving_a_surface_is_like_gathering_its_evidence_there():
    rng = np.random.default_rng(0)
    points, weights, surprises = rng.random((2, 50, 3)), rng.random(50), rng.normal(size=50)

    def gathered(centre, width):
        blank = Surface.blank(centre, width)
        return blank.plus(blank.features(points), blank.moment, weights, surprises)

    here, there = rng.uniform(0.2, 0.8, (2, 2, 3))
    for name, moved in vars(gathered(*here).around(*there)).items():
        assert moved == pytest.approx(getattr(gathered(*there), name)), name


def test_one_large_estimate_is_believed_among_many_zeros():
    estimates = np.append(np.random.default_rng(0).normal(size=100), 8)
    shares = belief(estimates, np.ones(101), np.array([0.01, 1, 10]))
    assert np.median(shares) < 0.15
    assert shares[-1] > 0.95


def test_mean_if_positive_is_that_of_a_truncated_normal():
    means = np.array([-20.0, -1, 0, 3])
    expected = truncnorm.mean(-means / 2, np.inf, means, 2)
    assert mean_if_positive(means, np.full(4, 4.0)) == pytest.approx(expected)
