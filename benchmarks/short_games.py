"""Light bots in games of 25 moves, which are mostly the bots' starts, beside an older commit.

git worktree add /tmp/older cbdcac3
python benchmarks/short_games.py /tmp/older [bot.py] [Bot.java] [bot.js]
"""

import os
import statistics
import sys
import tempfile
from pathlib import Path

from command import header, import_path, row, run

HERE = Path(__file__).resolve().parent
GAMES = {"bot.py": 600, "Bot.java": 200, "bot.js": 100}


def rate(folder, checkout, bot):
    env = os.environ | {"PYTHONPATH": import_path(checkout, folder)}
    players = [f"src:{HERE / 'light_bots' / bot}"] * 2
    flags = "--games", GAMES[bot], "--workers", 1
    return run(folder, "match", "pentago", *players, *flags, env=env)["games_per_second"]


def main(older, *bots):
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # a game reserves one CPU
    header("Bot", "Older, games/s", "Today, games/s", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        for bot in bots or GAMES:
            checkouts = HERE.parent, Path(older).resolve(), HERE.parent  # so that a drift cancels
            before, old, after = (rate(folder, checkout, bot) for checkout in checkouts)
            new = statistics.mean([before, after])
            row(f"`{bot}`", f"{old:.1f}", f"{new:.1f}", f"×{new / old:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
