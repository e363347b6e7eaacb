"""Kaggle's games in Tiltyard and under `env.run`: whether they agree, and what each costs.

Usage: python benchmarks/kaggle_games.py [equality] [speed] [shares]
"""

import cProfile
import os
import pstats
import resource
import sys
from pathlib import Path

from command import header, row, run_parts

sys.path.append(str(Path(__file__).parents[1] / "tests/runner/kaggle"))
from env_run import batch_of, differences, env_run, hosted, scripted

# Seats, the games that are timed in one turn, and the steps of a short episode.
GAMES = {
    "connectx": (2, 100, 1000),
    "halite": (4, 1, 40),
    "hungry_geese": (4, 15, 200),
    "kaggriculture": (2, 1, 100),
    "orbit_wars": (2, 1, 70),
}
TURNS = 3
# The first of the seeds are played at full length, one for each case.
SEEDS = 50
# Every fifth seed has no fault, a crash, an illegal action, a time-out, or the other table size.
CASES = (None, "crash", "illegal", "time-out", "table")
OTHER_TABLE = {"halite": 2, "hungry_geese": 2, "orbit_wars": 4}


def cpu_seconds():
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def equality(folder):
    header("game", "seeds", "equal", "with a failed agent", "steps")
    for name, (usual, _, short) in GAMES.items():
        equal = failed = steps = 0
        with hosted(name, folder) as game:
            for seed in range(SEEDS):
                case = CASES[seed % len(CASES)]
                seats = OTHER_TABLE.get(name, usual) if case == "table" else usual
                files = [scripted(folder, name, seat, echo=True) for seat in range(seats)]
                orders = {"echo": True, "fault": case, "turn": 1 + seed % 3}
                files[seed % seats] = scripted(folder, name, seed % seats, **orders)
                options = {"actTimeout": 0.3, "overage": 0.2} if case == "time-out" else {}
                options |= {"episodeSteps": short} if seed >= len(CASES) else {}
                results = game.play(batch := batch_of(game, files, [seed], **options))
                env = env_run(name, files, seed, batch.options)
                if found := differences(game, batch, results, 0, env):
                    print(name, seed, str(found)[:500], file=sys.stderr)
                equal, failed = equal + (not found), failed + bool(results.faults)
                steps += results.turns[0]
        row(name, str(SEEDS), str(equal), str(failed), f"{steps:,}")


def speed(folder):
    """The two take turns on one core. Tiltyard starts a new fork server for each of its turns."""
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # a game reserves one CPU
    header("game", "seats", "games", "env.run, ms a game", "Tiltyard, ms a game", "ratio")
    for name, (seats, games, _) in GAMES.items():
        files, ours, theirs = [scripted(folder, name, seat) for seat in range(seats)], 0, 0
        for turn in range(TURNS):
            seeds = range(turn * games, (turn + 1) * games)
            with hosted(name, folder) as game:
                batch, began = batch_of(game, files, seeds), cpu_seconds()
                results = game.play(batch)
            middle = cpu_seconds()  # the agents' time is booked once their server has ended
            steps = [len(env_run(name, files, seed, batch.options).steps) - 1 for seed in seeds]
            ours, theirs = ours + middle - began, theirs + cpu_seconds() - middle
            assert steps == results.turns.tolist()
        times = (f"{1000 * seconds / games / TURNS:,.1f}" for seconds in (theirs, ours))
        row(name, str(seats), str(games * TURNS), *times, f"{theirs / ours:.1f}")


def shares(folder):
    """Where `env.run` spends its time, under cProfile, which overstates small functions."""
    header("game", "interpreter", "copying", "validation", "the rest")
    for name, (seats, games, _) in GAMES.items():
        files = [scripted(folder, name, seat) for seat in range(seats)]
        with hosted(name, folder) as game, cProfile.Profile() as profile:
            options = batch_of(game, files, [0]).options
            for seed in range(-(-games // 10)):
                env_run(name, files, seed, options)
        stats = pstats.Stats(profile).stats

        def seconds(function, callers, stats=stats):
            calls = (own[4].items() for key, own in stats.items() if key[2] == function)
            return sum(t[3] for by in calls for key, t in by if callers(Path(key[0]).name, key[2]))

        def of_framework(file, function):
            is_inner = function in ("structify", "<listcomp>", "<dictcomp>") and file == "utils.py"
            return file in ("core.py", "agent.py", "utils.py") and not is_inner

        parts = [
            seconds("interpreter", of_framework),
            seconds("deepcopy", of_framework) + seconds("structify", of_framework),
            seconds("validate", of_framework),
        ]
        whole = sum(own[3] for key, own in stats.items() if key[2] == "env_run")
        row(name, *(f"{part / whole:.0%}" for part in (*parts, whole - sum(parts))))


if __name__ == "__main__":
    run_parts(equality, speed, shares)
