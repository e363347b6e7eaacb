"""Tuning a game in this process, by Tiltyard's `Training` or by Optuna.

A game here has `genes`, a `start`, `seats`, and the `outcomes` of lineups.
"""

from collections import deque
from dataclasses import replace
from importlib.util import find_spec
from types import SimpleNamespace
from unittest import mock

import numpy as np

from tiltyard.ai.game import Bot
from tiltyard.ai.genes import encode
from tiltyard.analytics.stats.outcomes import half_points
from tiltyard.evolution.kinds.training.training import Training
from tiltyard.evolution.optimizers.space import Space
from tiltyard.evolution.optimizers.spsa import USUAL_PAIRS, USUAL_R_END, SpsaSettings
from tiltyard.evolution.run.fixtures import MEASURES
from tiltyard.evolution.run.roster import Player
from tiltyard.evolution.spec.experiment import Experiment

OPTIMIZERS = ["auto", "auto-without-ascent", "spsa", "spsa-tuned", "cmaes", "genetic"]
OPTIMIZERS += ["optuna", "optuna-wilcoxon"] if find_spec("optuna") else []
# With its pruner, a trial plays up to so many blocks. Each block has the same seeds in all trials.
BLOCKS = 10
# The best of those tried on Ghost, Risk, Pentago and Othello. The second multiplies the default.
TUNED_C_END, TUNED_R_FACTOR = 0.05, 2.5


def score_against_start(game, genome, games, rng):
    lineups = np.tile([0] + [1] * (game.seats - 1), (games // game.seats, 1))
    ranks = game.outcomes(np.stack([genome, game.start]), lineups, rng).ranks
    most = 2 * game.seats * (game.seats - 1)
    return half_points(ranks, slice(1), slice(1, None)).mean() / most


def listed(plan, sampler):
    """The genomes and lineups of all its pairs, and the pair whose seed each one uses."""
    if plan.seed_places is not None:
        return plan.genomes, plan.lineups, None
    if not (drawn := plan.drawn).pairs:
        return plan.genomes, plan.lineups, plan.seed_from
    lineups, (*_, genomes) = sampler.pairs(drawn, 0, drawn.pairs)
    seed_from = np.arange(len(plan))
    seed_from[: drawn.pairs] -= seed_from[: drawn.pairs] % drawn.per_seed
    lineups = np.vstack([lineups, len(genomes) + plan.lineups])
    return np.vstack([genomes, plan.genomes]), lineups, seed_from


def train(game, games, **settings):
    """The result of the real `Training`. Any `field` is of copies of the start."""
    experiment = Experiment(game="synthetic", **settings)
    start = Player("start", Bot("default", genes=game.genes), tuple(game.start))
    field = [replace(start, label=f"field-{n}") for n, _ in enumerate(experiment.field)]
    players = [start, *field]
    seats = {"seats": game.seats, "table_seats": game.seats}
    setup = SimpleNamespace(experiment=experiment, players=players, openings=None, **seats)
    training = Training(setup, games)
    training.seed_matters()
    rng = np.random.default_rng([experiment.seed, 2, 2])
    in_flight, asked = deque(), 0
    while True:
        while (plan := training.ask(asked)) is not None:
            in_flight.append((asked, plan))
            asked += 1
        if not in_flight:
            return training.result()
        number, plan = in_flight.popleft()
        genomes, lineups, seed_from = listed(plan, training.sampler)
        outcomes = game.outcomes(genomes, lineups, rng, seed_from)
        if MEASURES in plan.memo:
            training.take_measures(plan, 0, outcomes, notes={})
        training.note(plan, 0, outcomes)
        training.tell(number, plan, outcomes.ranks)
        training.roster.drain()


def champion(game, optimizer, games, seed, **settings):
    """After `games` games of training, with checkpoints and the play-off but no verification."""
    if optimizer.startswith("optuna"):
        return by_optuna(game, games, seed, pruning=optimizer == "optuna-wilcoxon")
    if optimizer == "auto-without-ascent":
        with mock.patch("tiltyard.evolution.optimizers.auto.optimizer.is_small", lambda *_: False):
            return champion(game, "auto", games, seed, **settings)
    if optimizer == "spsa-tuned":
        r_end = TUNED_R_FACTOR * USUAL_R_END * (USUAL_PAIRS * game.seats / games) ** 0.5
        tables = {"spsa": SpsaSettings(c_end=TUNED_C_END, r_end=r_end)}
        return champion(game, "spsa", games, seed, tables=tables, **settings)
    settings |= {"optimizer": optimizer, "seed": seed, "verify_games": game.seats}
    return np.array(encode(game.genes, train(game, games + game.seats, **settings).genes))


def by_optuna(game, games, seed, pruning):
    """The best trial of Optuna's default sampler. Each plays the start, which is also the first."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    space, rng = Space(game.genes, game.start), np.random.default_rng([seed, 2, 2])

    def genome(trial):
        return space.genomes(np.array([trial.suggest_float(name, 0, 1) for name in space.names]))

    def pruned_score(trial):
        """As Optuna's tutorial on this pruner has it: a pruned trial gives its mean so far."""
        nonlocal games
        own, scores = genome(trial), []
        for block in rng.permutation(BLOCKS).tolist():
            luck = np.random.default_rng([seed, 3, block])
            scores.append(score_against_start(game, own, block_games, luck))
            games -= block_games
            trial.report(scores[-1], block)
            if games < block_games:
                study.stop()
            if games < block_games or trial.should_prune():
                break
        trial.set_user_attr("is_whole", len(scores) == BLOCKS)
        return np.mean(scores)

    # Small budgets get fewer trials, so that each still has some games.
    trials = min(200, games // 6)
    block_games = max(2 * games // (trials * BLOCKS * game.seats), 1) * game.seats
    pruner, sampler = optuna.pruners.WilcoxonPruner(), optuna.samplers.TPESampler(seed=seed)
    study = optuna.create_study(direction="maximize", sampler=sampler, pruner=pruner)
    study.enqueue_trial(dict(zip(space.names, space.start, strict=True)))
    if not pruning:
        study.optimize(lambda t: score_against_start(game, genome(t), games // trials, rng), trials)
        return genome(study.best_trial)
    study.optimize(pruned_score)
    return genome(max((t for t in study.trials if t.user_attrs["is_whole"]), key=lambda t: t.value))
