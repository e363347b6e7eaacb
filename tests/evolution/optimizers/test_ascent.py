"""`auto` on a small budget."""

import numpy as np
import pytest

from tiltyard.evolution.optimizers.auto.calibration import FIRST_WIDTH
from tiltyard.evolution.optimizers.auto.jumps import Jumps
from tiltyard.evolution.optimizers.auto.plateaus import Plateaus
from tiltyard.evolution.optimizers.auto.slopes import Slopes

UNIT = {"default": 0.5, "min": 0, "max": 1}
SMALL = (800, 13, 3)  # of 2,000 games


def method(run):
    return run.optimizer.state()["stage"][1]


def peak_at_the_start(steepness):
    return lambda genomes: -steepness * np.sum((genomes - 0.5) ** 2, axis=-1)


@pytest.mark.slow
def test_a_start_that_is_the_best_loses_at_most_3_elo_on_average(tuning):
    runs = [tuning("auto", [UNIT] * 20, peak_at_the_start(500), SMALL, seed) for seed in range(20)]
    assert np.mean([run.elo(run.finish()) for run in runs]) > -3


@pytest.mark.parametrize(
    ("steepness", "least", "most"), [(10, 2, 5), (1e4, 0.1, 0.5), (1e7, 0, 0.02)]
)
def test_the_width_follows_what_a_step_costs(tuning, steepness, least, most):
    """A double step in 10 genes costs 100 Elo at 11, 0.35 and 0.011 times the first width."""
    run = tuning("auto", [UNIT] * 10, peak_at_the_start(steepness), (2000, 33, 3))
    run.finish()
    assert least < method(run)["calibration"]["width"] / FIRST_WIDTH < most


def test_it_takes_the_best_choice_and_keeps_a_switch_that_is_right(tuning):
    merits = np.array([0, -60, 90, -80, 20])

    def elo(genomes):
        return merits[genomes[..., 0].astype(int)] - 60 * genomes[..., 1] + 60 * genomes[..., 2]

    run = tuning("auto", [list("abcde"), False, False], elo, (2000, 33, 3))
    assert run.finish().tolist() == [2, 0, 1]


def test_it_jumps_to_a_gain_that_no_small_step_shows(tuning):
    def elo(genomes):
        return peak_at_the_start(1000)(genomes[..., 1:]) + 120 * (genomes[..., 0] > 0.65)

    run = tuning("auto", [UNIT] * 12, elo, (4000, 67, 3))
    assert run.finish()[0] > 0.65


def test_a_gene_that_has_not_moved_keeps_its_exact_value(tuning):
    genes = [UNIT, {"default": 0.01, "min": 0.001, "max": 1.5, "scale": "log"}]
    run = tuning("auto", genes, lambda g: 0 * g[..., 0], SMALL)
    run.outcomes = lambda chances, rng: chances
    assert run.finish().tolist() == [0.5, 0.01]


def test_a_budget_that_outgrows_the_ascent_goes_on_as_a_large_one(tuning, bowl):
    run = tuning("auto", *bowl(4), SMALL)
    run.finish()
    run.budget = run.budget._replace(pairs=6000)
    run.restart()
    run.step()
    assert run.optimizer.state()["stage"][0][:2] == ["scouting", 800]


def slopes_with(signal, seed, genes=30, duels=1000):
    """The true slopes in errors, and their estimates without and with `signal(steps, leads)`."""
    rng = np.random.default_rng(seed)
    truth, steps = rng.normal(0, 2, genes), rng.choice([-1.0, 1.0], (duels, genes))
    leads = steps @ truth / duels**0.5
    results, found = leads + rng.normal(size=duels), []
    for signals in {}, signal(steps, leads, rng):
        slopes = Slopes(genes)
        slopes.learn(steps, results, 0 * leads, signals)
        found.append(slopes.estimates()[0] * slopes.variance**0.5)
    return truth, *found


@pytest.mark.parametrize(("name", "sign"), [("margin", 1), ("margin", -1), ("note", 1)])
def test_a_signal_as_good_as_the_result_takes_a_quarter_off_the_error(name, sign):
    """Two such measures would halve it, if their worth were known beforehand."""

    def signal(steps, leads, rng):
        return {name: 7 * sign * (leads + rng.normal(size=len(leads)))}

    truth, alone, helped = np.hstack([slopes_with(signal, seed) for seed in range(20)])
    assert np.mean((helped - truth) ** 2) < 0.75 * np.mean((alone - truth) ** 2)


@pytest.mark.parametrize("boast", [0.1, 0.3, 3])
def test_a_gene_that_only_raises_a_signal_gains_less_than_one_error_by_it(boast):
    def signal(steps, leads, rng):
        return {"margin": leads + rng.normal(size=len(leads)) + boast * steps[:, 0]}

    _, alone, helped = np.stack([slopes_with(signal, seed) for seed in range(20)], axis=1)
    assert np.mean(helped[:, 0] - alone[:, 0]) < 1


def test_a_note_that_has_nothing_to_do_with_winning_changes_nothing():
    def with_times(seed):
        times = np.random.default_rng(seed).normal(size=1000)
        return slopes_with(lambda *_: {"time": times, "constant": 0 * times}, seed=0)[2]

    assert all(np.array_equal(with_times(1), with_times(seed)) for seed in range(2, 20))


def searches(duels, *rounds):
    """Those of the duels that search beyond plateaus. A round is a lead, a margin and a count."""
    plateaus = Plateaus(333)
    for lead, margin, count in rounds:
        plateaus.count(0, np.full(count, lead), {"margin": np.full(count, margin)})
    return [duel for duel in duels if plateaus.is_searching(duel)]


def test_flat_duels_show_plateaus_where_other_ties_show_that_margins_tell():
    assert searches([98, 99, 238, 239], (1, 1, 50), (0, 0.5, 40), (0, 0, 10)) == [99, 238]
    assert searches([99], (0, 0, 100)) == [99], "no step changed anything"
    assert not searches([99], (1, 1, 50), (0, 0.5, 47), (0, 0, 3)), "as few as by chance"
    assert not searches([99], (1, 1, 50), (0, 0, 50)), "the game gives no margins"
    assert not searches([99], (1, 1, 50), (0, 0.5, 50), (np.nan, 0, 50)), "void duels"


@pytest.mark.parametrize(("wins", "follows"), [(3, False), (16, True)])
def test_a_few_lucky_duels_take_no_long_step_on_a_plateau(tuning, wins, follows):
    space = tuning("auto", [UNIT], None, (1000, 10, 3)).space
    jumps, upwards = Jumps(space), np.array([[0] * wins, range(wins), [1] * wins])
    jumps.learn(upwards, np.array([True]), np.full(wins, 2.0))
    assert (jumps.followed(space.start, FIRST_WIDTH, on_plateaus=True) > 0.5) == follows
