"""Kaggle's games in Tiltyard and under `env.run`: whether they agree, and what each costs.

Usage: python benchmarks/kaggle.py [equality] [speed] [shares]
"""

import cProfile
import pstats
import resource
import sys
from pathlib import Path

from command import header, row, run_parts

sys.path.append(str(Path(__file__).parents[1] / "tests/runner/kaggle"))
from env_run import batch_of, differences, env_run, hosted, scripted

# Seats, and the games that are timed. Episodes have their full length.
GAMES = {
    "connectx": (2, 300),
    "halite": (4, 4),
    "hungry_geese": (4, 40),
    "kaggriculture": (2, 4),
    "orbit_wars": (2, 4),
}
SEEDS = 50
# Every fifth seed has no fault, a crash, an illegal action, a time-out, or the other table size.
CASES = (None, "crash", "illegal", "time-out", "table")
OTHER_TABLE = {"halite": 2, "hungry_geese": 2, "orbit_wars": 4}


def cpu_seconds():
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def equality(folder):
    header("game", "seeds", "equal", "with a failed agent", "steps")
    for name, (usual, _) in GAMES.items():
        equal = failed = steps = 0
        with hosted(name, folder) as game:
            for seed in range(SEEDS):
                case = CASES[seed % len(CASES)]
                seats = OTHER_TABLE.get(name, usual) if case == "table" else usual
                files = [scripted(folder, name, seat, echo=True) for seat in range(seats)]
                orders = {"echo": True, "fault": case, "turn": 1 + seed % 3}
                files[seed % seats] = scripted(folder, name, seed % seats, **orders)
                options = {"overage": 0.2} if case == "time-out" else {}
                results = game.play(batch := batch_of(game, files, [seed], **options))
                env = env_run(name, files, seed, batch.options)
                if found := differences(game, batch, results, 0, env):
                    print(name, seed, str(found)[:500], file=sys.stderr)
                equal, failed = equal + (not found), failed + bool(results.faults)
                steps += results.turns[0]
        row(name, str(SEEDS), str(equal), str(failed), f"{steps:,}")


def speed(folder):
    """Tiltyard's side includes the start of its fork server. Neither includes the first import."""
    header("game", "seats", "games", "env.run, ms a game", "Tiltyard, ms a game", "ratio")
    for name, (seats, games) in GAMES.items():
        files = [scripted(folder, name, seat) for seat in range(seats)]
        with hosted(name, folder) as game:
            batch, began = batch_of(game, files, range(games)), cpu_seconds()
            results = game.play(batch)
        ours = cpu_seconds() - began  # the agents' time is booked once their server has ended
        began = cpu_seconds()
        steps = [len(env_run(name, files, s, batch.options).steps) - 1 for s in range(games)]
        theirs = cpu_seconds() - began
        assert steps == results.turns.tolist()
        times = (f"{1000 * seconds / games:,.1f}" for seconds in (theirs, ours))
        row(name, str(seats), str(games), *times, f"{theirs / ours:.1f}")


def shares(folder):
    """Where `env.run` spends its time, under cProfile, which overstates small functions."""
    header("game", "interpreter", "copying", "validation", "the rest")
    for name, (seats, games) in GAMES.items():
        files = [scripted(folder, name, seat) for seat in range(seats)]
        with hosted(name, folder) as game, cProfile.Profile() as profile:
            options = batch_of(game, files, [0]).options
            for seed in range(games // 4):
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
