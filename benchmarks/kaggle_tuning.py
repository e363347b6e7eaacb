"""`train` against a typical Optuna recipe, at the same number of games, on unseen opponents.

The recipe is that of github.com/cdcoonce/Orbit-Wars: TPE proposes a challenger, which plays pairs
against the champion, and takes its place if it wins 65% of the games. Both play in Tiltyard's loop.
Usage: python benchmarks/kaggle_tuning.py GAME MARKED.py OPPONENT...
"""

import argparse
import contextlib
import tempfile
from pathlib import Path

import numpy as np
import optuna
from command import header, row, run
from scipy import stats

from tiltyard.ai.game import Batch
from tiltyard.ai.genes import encode
from tiltyard.evolution.spec.experiment import Experiment
from tiltyard.evolution.spec.games import resolve

TRIAL_GAMES, PROMOTION = 20, 0.65
FIRST_TEST_SEED = 1_900_000_000


def points(game, options, player, opponent, seeds):
    """The player's, by seed and by seat: 1 for a win and a half for a draw."""
    columns = []
    for seat, seated in enumerate([(player, opponent), (opponent, player)]):
        results = game.play(Batch.of(seated, seeds, options))
        assert results.ranks.all(), results.notes
        assert not results.faults, results.faults[0]
        columns.append((1 + np.sign(results.ranks[:, 1 - seat] - results.ranks[:, seat])) / 2)
    return np.transpose(columns)


def by_recipe(game, options, bot, games, seed):
    champion = {}

    def objective(trial):
        suggest = {"int": trial.suggest_int, "float": trial.suggest_float}
        genes = {
            name: suggest[gene.type](name, gene.decode(gene.min), gene.decode(gene.max))
            for name, gene in bot.genes.items()
        }
        first = 1_000_000 * seed + trial.number * TRIAL_GAMES
        players = ((bot, encode(bot.genes, own)) for own in (genes, champion))
        won = (points(game, options, *players, range(first, first + TRIAL_GAMES // 2)) == 1).mean()
        champion.update(genes if won >= PROMOTION else {})
        return won

    sampler = optuna.samplers.TPESampler(seed=seed)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.optimize(objective, n_trials=games // TRIAL_GAMES)
    return champion


def interval(samples):
    half = stats.t.ppf(0.975, len(samples) - 1) * stats.sem(samples)
    return f"{100 * np.mean(samples):+.1f} ± {100 * half:.1f}"


def main(given, folder):
    source = f"src:{given.agent}"
    resolver = resolve(
        Experiment.load(given.game, bot=source, options={"episodeSteps": given.steps})
    )
    bot, options, game = resolver.own_bot, resolver.options, resolver.game
    opponents = [resolver.player(name, Path.cwd()) for name in given.opponents]
    pairs = given.test_games // 2 // len(opponents)

    def tested(genes):
        """By pair. Every genome meets the same opponents on the same seeds."""
        player, found = (bot, encode(bot.genes, genes)), []
        for at, other in enumerate(opponents):
            seeds = range(first := FIRST_TEST_SEED + at * pairs, first + pairs)
            found += points(game, options, player, (other.bot, other.genome), seeds).tolist()
        return np.mean(found, axis=1)

    game.prepare(folder)
    with contextlib.closing(game):
        start, ours, theirs = tested({}), [], []
        header("seed", "as published", "Optuna's recipe", "Tiltyard")
        for seed in range(1, given.runs + 1):
            flags = ("--bot", source, "--games", given.games, "--seed", seed, "--workers", 1)
            flags += ("--option", f"episodeSteps={given.steps}")
            ours.append(tested(run(folder, "train", given.game, *flags)["genes"]))
            theirs.append(tested(by_recipe(game, options, bot, given.games, seed)))
            row(str(seed), *(f"{own.mean():.1%}" for own in (start, theirs[-1], ours[-1])))
    row("mean", *(f"{np.mean(own):.1%}" for own in (start, theirs, ours)))
    lead = np.array(ours) - theirs
    print(f"\nTiltyard's lead in points of score, 95%: {interval(lead.mean(axis=1))} over runs,")
    print(f"and {interval(lead.mean(axis=0))} over the test's seeds, for these champions alone.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("game")
    parser.add_argument("agent", type=Path)
    parser.add_argument("opponents", nargs="+", help="as `match` takes them")
    parser.add_argument("--games", type=int, default=480, help="of one tuning")
    parser.add_argument("--test-games", type=int, default=240, help="of one champion")
    parser.add_argument("--steps", type=int, default=50, help="of an episode")
    parser.add_argument("--runs", type=int, default=3)
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))
