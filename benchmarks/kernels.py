"""The games' kernels beside those of an older commit: games a second, and the time to compile.

    git worktree add /tmp/older cbdcac3
    python benchmarks/kernels.py /tmp/older [speed] [compiling] [starting] [--games GAME...]

The machine's speed drifts, so the two checkouts take turns. They must play the same games.
"""

import argparse
import compileall
import importlib
import os
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from command import header, import_path, row, run

TODAY = Path(__file__).resolve().parent.parent
GAMES = ("ghost", "pentago", "risk", "titan", "obelisk")
# A game, its bot, and the games in one turn of a checkout: about a twentieth of a second.
SELF_PLAY = [
    ("ghost", "quick", 200),
    ("ghost", "default", 50),
    ("pentago", "default", 10),
    ("risk", "default", 60),
    ("titan", "default", 10),
]
TURNS, COLD_TURNS = 80, 2
UNSAMPLED_ID = 3


def write_bytecode(checkout):
    """As an installer does. Under PYTHONDONTWRITEBYTECODE, each process would parse the sources."""
    for package in checkout.glob("*/__init__.py"):
        compileall.compile_dir(package.parent, quiet=1)


def enter(path, cache):
    sys.path.insert(0, path)
    if cache:
        os.environ["TILTYARD_CACHE"] = cache


def process_of(checkout, folder, cache=None):
    arguments = import_path(checkout, folder), cache
    return ProcessPoolExecutor(1, get_context("spawn"), enter, arguments)


def load(name):
    module = importlib.import_module(f"tiltyard.ai.{name}.game")
    assert Path(module.__file__).is_relative_to(sys.path[0]), module.__file__
    return getattr(module, name.title())()


def self_play(name, bot, seeds):
    """The CPU time, and what came of the games."""
    game = load(name)
    batch = replace(game.batch([(bot, {})] * 2, seeds), game_ids=np.full(len(seeds), UNSAMPLED_ID))
    began = time.process_time()
    results = game.play(batch)
    return time.process_time() - began, (results.scores.tolist(), results.turns.tolist())


def first_games(name):
    """The CPU time of all that a worker does for its first batch, whose moves it stores."""
    game, began = load(name), time.process_time()
    batch = game.batch([("default", {})] * 2, [0, 1])
    game.prepare(Path())
    game.play(batch)
    if hasattr(game, "maps"):
        game.maps(batch)
    return time.process_time() - began


def speed(older, games, folder):
    header("Game", "Bot", "Older, games/s", "Today, games/s", "Ratio")
    ratios = []
    with process_of(older, folder) as old, process_of(TODAY, folder) as new:
        for name, bot, count in (each for each in SELF_PLAY if each[0] in games):
            seconds = {old: 0.0, new: 0.0}
            for process in seconds:
                process.submit(self_play, name, bot, [0]).result()
            for turn in range(TURNS):
                seeds, played = range(turn * count, (turn + 1) * count), []
                for process in (old, new) if turn % 2 else (new, old):
                    took, results = process.submit(self_play, name, bot, seeds).result()
                    seconds[process] += took
                    played.append(results)
                assert played[0] == played[1], f"{name} is played otherwise on seeds {seeds}"
            ratios.append(seconds[old] / seconds[new])
            rates = (f"{TURNS * count / took:,.0f}" for took in seconds.values())
            row(name.title(), f"`{bot}`", *rates, f"×{ratios[-1]:.2f}")
    if ratios:
        row("Geometric mean", "", "", "", f"×{statistics.geometric_mean(ratios):.2f}")


def compare_cold(title, measure, older, games):
    """Today's code goes before and after each turn of the older, so that a drift cancels out."""
    header("Game", f"Older, {title}", f"Today, {title}", "Ratio")
    for name in games:
        seconds = [measure(checkout, name) for checkout in (TODAY, *(older, TODAY) * COLD_TURNS)]
        old, new = statistics.mean(seconds[1::2]), statistics.mean(seconds[::2])
        row(name.title(), f"{old:.1f}", f"{new:.1f}", f"×{new / old:.2f}")


def compiling(older, games, folder):
    def measure(checkout, name):
        with process_of(checkout, folder, cache=tempfile.mkdtemp(dir=folder)) as process:
            return process.submit(first_games, name).result()

    compare_cold("CPU seconds", measure, older, games)


def starting(older, games, folder):
    """The command for a match of two games, with an empty cache. It starts and ends Ray too."""

    def measure(checkout, name):
        cache, path = tempfile.mkdtemp(dir=folder), import_path(checkout, folder)
        env = os.environ | {"TILTYARD_CACHE": cache, "PYTHONPATH": path}
        match = "match", name, "default", "default", "--games", 2, "--workers", 1
        return run(folder, *match, env=env)["seconds"]

    compare_cold("seconds", measure, older, games)


def main():
    parts = {part.__name__: part for part in (speed, compiling, starting)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("older", type=Path, help="a checkout of the older commit")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}")
    parser.add_argument("--games", nargs="+", choices=GAMES, default=GAMES)
    given = parser.parse_args()
    if not set(given.parts) <= set(parts):
        parser.error(f"choose parts from: {', '.join(parts)}")
    if not (given.older / "engine").is_dir():
        parser.error(f"{given.older} is not a checkout of Tiltyard")
    for checkout in (given.older, TODAY):
        write_bytecode(checkout)
    for name in given.parts or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](given.older.resolve(), given.games, folder)


if __name__ == "__main__":
    main()
