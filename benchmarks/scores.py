"""Whether intervals on scores hold, and how `auto` tunes a solver beside Optuna.

    python benchmarks/scores.py [coverage] [tuning]

`tuning` needs `pip install ".[peers]"`. Both play in this process, without Ray.
"""

import functools
import math
import warnings

import numpy as np
import scipy.stats
from command import header, row, run_parts
from solvers import SOLVERS
from threadpoolctl import threadpool_limits

from tiltyard.analytics.gains import Gains
from tiltyard.analytics.objective import Objective
from tiltyard.analytics.stats.intervals import Z95
from tiltyard.analytics.stats.outcomes import Outcomes
from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.spec.experiment import Experiment

TRIALS = 2000
RUNS, SEEDS = 4000, range(5)  # Optuna's budget. `auto` has half
INSTANCES, HELD_OUT = 100, range(10**6, 10**6 + 500)


def failing(chance):
    def draw(rng, cases):
        return rng.normal(1005, 10, cases) * (rng.random(cases) > chance), rng.normal(
            1000, 10, cases
        )

    return draw, 1005 * (1 - chance) - 1000


# By name: a draw of both players' scores, and the true gain.
SCORES = {
    "Normal": (lambda rng, n: rng.normal([[105], [100]], 30, (2, n)), 5),
    "Exponential, as in Tetris": (lambda rng, n: rng.exponential([[300], [100]], (2, n)), 200),
    "Log-normal, σ = 1.5, against a steady player": (
        lambda rng, n: (rng.lognormal(0, 1.5, n), rng.normal(3, 0.1, n)),
        np.exp(1.125) - 3,
    ),
    "Log-normal, σ = 2, against a steady player": (
        lambda rng, n: (rng.lognormal(0, 2, n), rng.normal(3, 0.1, n)),
        np.exp(2) - 3,
    ),
    "Log-normal, σ = 2.5, against a steady player": (
        lambda rng, n: (rng.lognormal(0, 2.5, n), rng.normal(3, 0.1, n)),
        np.exp(3.125) - 3,
    ),
    "Pareto, without a variance": (lambda rng, n: (1 + rng.pareto(1.8, (2, n))) * [[2], [1]], 2.25),
    "Pareto with index 1.5, against a steady player": (
        lambda rng, n: (1 + rng.pareto(1.5, n), rng.normal(2, 0.1, n)),
        1,
    ),
    "Weibull with shape 0.4, against a steady player": (
        lambda rng, n: (rng.weibull(0.4, n), rng.normal(3, 0.1, n)),
        math.gamma(3.5) - 3,
    ),
    "Student's t with 1.5 degrees of freedom": (
        lambda rng, n: rng.standard_t(1.5, (2, n)) + np.array([[105], [100]]),
        5,
    ),
    "Log-logistic with shape 1.7, against a steady player": (
        lambda rng, n: (np.exp(rng.logistic(0, 1 / 1.7, n)), rng.normal(2, 0.1, n)),
        1 / np.sinc(1 / 1.7) - 2,
    ),
    "Fails 0.2% of cases": failing(0.002),
    "Fails 1%": failing(0.01),
    "Fails 2%": failing(0.02),
    "Fails 5%": failing(0.05),
    "Fails 9%": failing(0.09),
}


def gain_of(own, other):
    outcomes, objective = Outcomes.void(len(own), 2), Objective.of({"players": 1})
    outcomes.scores[:] = np.column_stack([own, other])[:, None]
    (gains := Gains(1, objective)).add(np.zeros(len(own), np.int64), objective.values(outcomes))
    return gains.of([0], Z95)


def coverage(_):
    sizes = 30, 100, 300, 1000
    header("Scores", *(f"{cases:,} cases" for cases in sizes))
    for name, (draw, truth) in SCORES.items():
        cells = []
        for cases in sizes:
            rng, held = np.random.default_rng(0), np.zeros(2)
            for _ in range(TRIALS):
                found = gain_of(*(scores := draw(rng, cases)))
                plain = Z95 * np.std(scores[0] - scores[1], ddof=1) / cases**0.5
                held += found.gain_low <= truth <= found.gain_high, abs(found.gain - truth) <= plain
            cells.append("{:.1%} ({:.0%})".format(*held / TRIALS))
        row(name, *cells)


def with_auto(folder, play, runs, seed, **settings):
    genes, is_lower = SOLVERS[play]
    keys = {"players": 1, "genes": genes, "lower_is_better": is_lower, "games": runs, "seed": seed}
    setup = set_up("train", Experiment.load(play, **keys, **settings))
    task = setup.kind.task(setup, scheduler := setup.kind.rehearsal(setup))
    setup.files.install(folder)
    task.prepare(folder, "here")
    while not scheduler.finished:
        scheduler.accept(work := scheduler.take(1000), task.run(work))
    return scheduler.result().genes


def quick_wilcoxon(differences, test=scipy.stats.wilcoxon, **settings):
    """On a few samples with ties, SciPy would try every permutation, for a second each time."""
    has_ties = len({0, *np.abs(differences)}) <= len(differences)
    return test(differences, method="asymptotic" if has_ties else "auto", **settings)


def with_optuna(play, runs, seed):
    """As the tutorial of its WilcoxonPruner has it. It is given the defaults as its first trial."""
    import optuna

    (genes, is_lower), rng, left = SOLVERS[play], np.random.default_rng(seed), [runs]
    scipy.stats.wilcoxon = quick_wilcoxon
    optuna.logging.set_verbosity(optuna.logging.ERROR)

    def suggest(trial, name, gene):
        draw = trial.suggest_int if gene.get("type") == "int" else trial.suggest_float
        return draw(name, gene["min"], gene["max"], log=gene.get("scale") == "log")

    def objective(trial):
        player, scores = {name: suggest(trial, name, gene) for name, gene in genes.items()}, []
        for instance in rng.permutation(INSTANCES).tolist():
            scores.append(play([player], INSTANCES * seed + instance))
            trial.report(scores[-1], instance)
            left[0] -= 1
            if trial.should_prune():
                break
        return np.mean(scores)

    study = optuna.create_study(
        direction="minimize" if is_lower else "maximize",
        sampler=optuna.samplers.TPESampler(seed=seed),
        pruner=optuna.pruners.WilcoxonPruner(p_threshold=0.1),
    )
    study.enqueue_trial({name: gene["default"] for name, gene in genes.items()})
    while left[0] > 0:
        study.optimize(objective, n_trials=1)
    return {name: study.best_params[name] for name in genes}


@functools.cache
def held_out(play, genes):
    return np.mean([play([dict(genes)], seed) for seed in HELD_OUT])


def summary(play, champions):
    scores = [held_out(play, tuple(genes.items())) for genes in champions]
    return f"{np.mean(scores):,.5g} ± {np.std(scores, ddof=1) / len(scores) ** 0.5:.2g}"


def tuning(folder):
    header("Solver", "Defaults", f"Optuna, {RUNS:,} runs", f"`auto`, {RUNS // 2:,} runs")
    for play, (genes, _) in SOLVERS.items():
        start = held_out(play, tuple((name, gene["default"]) for name, gene in genes.items()))
        theirs = summary(play, [with_optuna(play, RUNS, seed) for seed in SEEDS])
        ours = summary(play, [with_auto(folder, play, RUNS // 2, seed) for seed in SEEDS])
        row(play.__name__, f"{start:,.5g}", theirs, ours)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        run_parts(coverage, tuning)
