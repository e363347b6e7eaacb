"""Strength against a field: the Elo that each optimiser gains on real bots, against their panels.

Optuna is a peer, with and without its WilcoxonPruner, and takes part if it is installed.
"""

import argparse
import time

import numpy as np
from real_bots import CASES, RealBot
from threadpoolctl import threadpool_limits
from tuning import OPTIMIZERS, champion

from tiltyard.evolution.kinds.training.budget import verify_pairs

SMALL_BUDGETS = [1000, 2000, 4000, 10_000]


def cells(bot, optimizer, games, seeds, panels):
    """By panel: the median, the worst, and the mean with its standard error."""
    training = games - bot.seats * verify_pairs(games // bot.seats, bot.seats, None)
    champions = [champion(bot, optimizer, training, seed) for seed in range(seeds)]
    for panel in panels:
        gains = np.array([bot.gain(genome, panel) for genome in champions])
        error = gains.std(ddof=1) / np.sqrt(seeds)
        yield f"{np.median(gains):+.0f} ({gains.min():+.0f}), {gains.mean():+.0f} ± {error:.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--optimizers", nargs="+", choices=OPTIMIZERS, default=OPTIMIZERS)
    parser.add_argument("--games", nargs="+", type=int, help="as for train. Default: the bot's own")
    parser.add_argument("--small", action="store_true", help=f"{SMALL_BUDGETS}, on 15 seeds")
    # The constants of `auto` were chosen on seeds from 100, and without Titan.
    parser.add_argument("--seeds", type=int, help="how many, from 0. Default: 5")
    parser.add_argument("--shared", action="store_true", help="also the reference folder's panel")
    args = parser.parse_args()
    args.seeds = args.seeds or (15 if args.small else 5)
    budgets = args.games or (SMALL_BUDGETS if args.small else None)
    panels = [None, "shared"] if args.shared else [None]
    print(f"Elo gained on {args.seeds} seeds: median (worst), mean ± standard error\n")
    print("| bot | games | panel |", " | ".join(args.optimizers), "|")
    print("|---" * (3 + len(args.optimizers)) + "|")
    cases = [(name, games) for name in args.bots for games in budgets or [CASES[name].games]]
    bots = {name: RealBot(name) for name in args.bots}
    for name, games in cases:
        bot = bots[name]
        columns = [list(cells(bot, each, games, args.seeds, panels)) for each in args.optimizers]
        for panel, *row in zip(panels, *columns, strict=True):
            print(f"| {name} | {games:,} | {panel or 'own'} |", " | ".join(row), "|", flush=True)
    print(f"\n{time.process_time():.0f} CPU seconds")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
