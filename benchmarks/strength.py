"""Strength against a field: the Elo that each optimiser gains on real bots, against their panels.

Optuna is a peer, with and without its WilcoxonPruner, and takes part if it is installed.
"""

import argparse
import multiprocessing
from functools import partial

import numpy as np
from real_bots import CASES, RealBot
from threadpoolctl import threadpool_limits
from tuning import OPTIMIZERS, champion

from tiltyard.evolution.kinds.training.budget import verify_pairs

SMALL_BUDGETS = [1000, 2000, 4000, 10_000]


bots = {}  # loaded before the processes fork


def gains(name, optimizer, games, panels, seed):
    bot = bots[name]
    training = games - bot.seats * verify_pairs(games // bot.seats, bot.seats, None)
    genome = champion(bot, optimizer, training, seed)
    return [bot.gain(genome, panel, seed) for panel in panels]


def cell(gains):
    """The median, the worst, and the mean with its standard error."""
    error = np.std(gains, ddof=1) / np.sqrt(len(gains))
    return f"{np.median(gains):+.0f} ({min(gains):+.0f}), {np.mean(gains):+.0f} ± {error:.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--optimizers", nargs="+", choices=OPTIMIZERS, default=OPTIMIZERS)
    parser.add_argument("--games", nargs="+", type=int, help="as for train. Default: the bot's own")
    parser.add_argument("--small", action="store_true", help=f"{SMALL_BUDGETS}, on 15 seeds")
    # The constants of `auto` were chosen on seeds from 100.
    parser.add_argument("--seeds", type=int, help="how many, from 0. Default: 5")
    parser.add_argument("--shared", action="store_true", help="also the reference folder's panel")
    args = parser.parse_args()
    args.seeds = args.seeds or (15 if args.small else 5)
    budgets = args.games or (SMALL_BUDGETS if args.small else None)
    panels = [None, "shared"] if args.shared else [None]
    print(f"Elo gained on {args.seeds} seeds: median (worst), mean ± standard error\n")
    print("| bot | games | panel |", " | ".join(args.optimizers), "|")
    print("|---" * (3 + len(args.optimizers)) + "|")
    for name in args.bots:
        bots[name] = RealBot(name)
        for panel in panels:
            bots[name].baseline(panel)
        with multiprocessing.get_context("fork").Pool() as pool:
            for games in budgets or [CASES[name].games]:
                runs = (partial(gains, name, each, games, panels) for each in args.optimizers)
                columns = [np.transpose(pool.map(run, range(args.seeds), 1)) for run in runs]
                for panel, *row in zip(panels, *columns, strict=True):
                    cells = " | ".join(map(cell, row))
                    print(f"| {name} | {games:,} | {panel or 'own'} | {cells} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
