"""The driver's ceiling, CPU time and memory, and how soon it stops.

python benchmarks/driver.py [ceiling] [cost] [league] [wide] [interrupt]

The machine should be otherwise idle.
"""

import itertools
import json
import shutil
import signal
import time
from pathlib import Path
from subprocess import DEVNULL

import psutil
import pyarrow.parquet as pq
from command import TILTYARD, header, measured, row, run, run_parts, start

FREE_GAME = """
import numpy as np

def play(players, seeds, steep):
    luck = (seeds[:, None] * np.array([2654435761, 40503]) >> 7) % 1000
    return luck + 20 * players["g0"] - steep * (players["g1"] - 1.1) ** 2
"""
GENES = 28


def free_game(folder):
    (folder / "free.py").write_text(FREE_GAME)
    genes = "".join(f"g{number} = 1.0\n" for number in range(GENES))
    keys = 'game = "free.py:play"\nbatch = true\noptions.steep = 0'
    (folder / "free.toml").write_text(f"{keys}\n[genes]\n{genes}")
    return folder / "free.toml"


def free_runs(folder):
    game = free_game(folder)
    return {
        "match": ["match", game, "default", "default", "--workers", 1],
        "train, genetic": ["train", game, "--optimizer", "genetic", "--workers", 1],
        "train, auto that scans": ["train", game, "--workers", 1],
        "train, auto that climbs": ["train", game, "--option", "steep=300000", "--workers", 1],
    }


def ceiling(folder, games=2_000_000):
    header(f"A game that costs nothing, {GENES} genes", "Games a second", "Only writing its rows")
    for name, arguments in free_runs(folder).items():
        result = run(folder, *arguments, "--games", games)
        bare = games / seconds_to_write(Path(result["run"]), folder)
        row(name, f"{result['games_per_second']:,.0f}", f"{bare:,.0f}")


def seconds_to_write(stored, folder):
    """What Arrow alone takes to write a run's tables again."""
    seconds = 0
    for path in stored.glob("*/*.parquet"):
        table, began = pq.read_table(path), time.perf_counter()
        pq.write_table(table, folder / "copy.parquet", compression="zstd")
        seconds += time.perf_counter() - began
    return seconds


def cost(folder, budgets=(200_000, 2_000_000, 20_000_000)):
    """All the driver's threads count, Ray's among them. Its workers do not."""
    peaks = (f"{games:,}" for games in budgets)
    header("The driver", "µs for each further game", f"Peak MiB: {next(peaks)} games", *peaks)
    for name, arguments in free_runs(folder).items():
        if "genetic" not in name:
            runs = [run(folder, *arguments, "--games", games) for games in budgets]
            further = (runs[-1]["cpu"] - runs[-2]["cpu"]) / (budgets[-1] - budgets[-2])
            peaks = [done["peak"] for done in runs]
            grown = (f"{many:.0f} (×{many / few:.2f})" for few, many in itertools.pairwise(peaks))
            row(name, f"{further * 1e6:.2f}", f"{peaks[0]:.0f}", *grown)
            for done in runs:
                shutil.rmtree(done["run"])


def league(folder, games=1_000_000):
    header("Players in a league", "Games a second", "Cost of a game, as a ratio")
    rates = []
    for players in (25, 250):
        files = [folder / f"{number}.json" for number in range(players)]
        for number, file in enumerate(files):
            file.write_text(json.dumps({"genes": {"g0": 1 + number / 1000}}))
        result = run(folder, "league", free_game(folder), *files, "--games", games, "--workers", 1)
        rates.append(result["games_per_second"])
        row(str(players), f"{rates[-1]:,.0f}", f"×{rates[0] / rates[-1]:.2f}")


def wide(folder, genes=10_000, games=40_000):
    with (game := free_game(folder)).open("a") as file:
        file.write(f"table = {{ default = 1.0, min = 0, max = 2, shape = [{genes - GENES}] }}\n")
    trained = run(folder, "train", game, "--games", games, "--workers", 1)
    report = measured(psutil.Popen([*TILTYARD, "report", trained["run"]], stdout=DEVNULL))
    header("The report of a training", "Seconds", "Peak MiB")
    row(f"{genes:,} genes, {games:,} games", f"{report['seconds']:.1f}", f"{report['peak']:.0f}")


def interrupt(folder):
    header("Ctrl-C after", "Seconds to exit", "Status")
    for delay in (1, 3, 12):
        process, _ = start(folder, "train", "ghost", "--games", 100_000)
        time.sleep(delay)
        sent = time.perf_counter()
        process.send_signal(signal.SIGINT)
        status, took = process.wait(), time.perf_counter() - sent
        row(f"{delay} s", f"{took:.2f}", str(status))


if __name__ == "__main__":
    run_parts(ceiling, cost, league, wide, interrupt)
