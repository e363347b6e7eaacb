"""Which way `auto` takes, on games that have what real bots have."""

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

pytestmark = pytest.mark.slow

UNIT = {"default": 0.5, "min": 0, "max": 1}
LOW = {"default": 0.1, "min": 0, "max": 1}


@pytest.fixture(autouse=True)
def one_blas_thread():
    with threadpool_limits(1):
        yield


def stages(run):
    names = []
    while run.in_flight or run.asked < run.budget.pairs:
        names.append(run.optimizer.state()["stage"][0][0])
        run.step()
    return list(dict.fromkeys(names))


def gentle(genomes):
    return 150 * genomes[..., 0]


def cyclic(tuning, budget, seed=0):
    """Genes 1 and 2 choose a style, and each style loses to the one a quarter turn on."""

    def lead(first, second):
        (x, y), (other_x, other_y) = (2 * side[:, 1:3].T - 1 for side in (first, second))
        return gentle(first) - gentle(second) + 300 * (x * other_y - y * other_x)

    run = tuning("auto", [UNIT, LOW, LOW], gentle, budget, seed)
    run.lead = lead
    return run


def test_where_all_that_strays_loses_it_climbs_at_once(tuning, bowl):
    genes, elo = bowl(20)
    run = tuning("auto", genes, lambda g: 2 * elo(g), (5000, 83, 3))
    assert stages(run) == ["scouting", "climb"]


def test_many_genes_are_not_scanned(tuning):
    assert stages(tuning("auto", [UNIT] * 129, gentle, (26_000, 2000, 3))) == ["climb"]


@pytest.mark.parametrize(("genes", "duels"), [(2, 4400), (30, 5900), (2000, 100)])
def test_a_small_budget_goes_to_an_ascent(tuning, genes, duels):
    assert stages(tuning("auto", [UNIT] * genes, gentle, (duels, duels // 20, 3))) == ["ascent"]


def test_a_middling_budget_goes_to_one_scan(tuning):
    assert stages(tuning("auto", [UNIT] * 12, gentle, (5000, 83, 3))) == ["scouting", "survey"]


@pytest.mark.parametrize(("genes", "last"), [(3, "climb"), (12, "scan")])
def test_without_cycles_it_stays_in_self_play(tuning, genes, last):
    run = tuning("auto", [UNIT] * genes, gentle, (15_000, 250, 3))
    assert stages(run) == ["scouting", "survey", last]
    assert run.optimizer.best()[0] > 0.95


def test_with_cycles_it_answers_a_field(tuning):
    run = cyclic(tuning, (30_000, 500, 3))
    assert stages(run) == ["scouting", "survey", "response"]
    assert run.optimizer.best()[0] > 0.9


def test_a_response_sets_groups_of_probes_against_one_member_on_one_seed(tuning):
    run = cyclic(tuning, (30_000, 500, 3))
    while (probes := run.step()).duels_per_seed == 1:
        pass
    groups = probes.duels.reshape(-1, probes.duels_per_seed, 2)
    assert (groups[..., 1] == groups[:, :1, 1]).all()
    assert len(np.unique(groups[..., 1])) > 10
    assert len(np.unique(groups[..., 0])) == len(probes.duels)


@pytest.mark.parametrize("voids", [0, 0.05])
def test_a_restart_in_any_stage_changes_nothing(tuning, voids):
    steady, restarted = runs = [cyclic(tuning, (30_001, 503, 3)) for _ in range(2)]
    for run in runs:
        run.outcomes = lambda p, rng: np.where(
            rng.random(len(p)) < voids, np.nan, rng.binomial(2, p) / 2
        )
    while steady.in_flight or steady.asked < steady.budget.pairs:
        restarted.restart()
        assert np.array_equal(steady.step().genomes, restarted.step().genomes)
        assert np.array_equal(steady.optimizer.best(), restarted.optimizer.best())
    assert steady.optimizer.state()["stage"][0][0] == "response"


@pytest.mark.parametrize("seed", range(3))
def test_it_crosses_a_valley_to_a_higher_hill(tuning, seed):
    def elo(genomes):
        hills = np.exp(-(((genomes[..., :1] - [0.1, 0.85]) / 0.12) ** 2))
        return hills @ [40, 140]

    assert elo(tuning("auto", [LOW] * 10, elo, (5000, 83, 3), seed).finish()) > 100


def test_it_leaves_a_plateau_on_which_no_small_step_shows(tuning):
    def elo(genomes):
        return 60 * (genomes[..., :3] > 0.7).sum(axis=-1)

    assert elo(tuning("auto", [LOW] * 10, elo, (5000, 83, 3)).finish()) == 180
