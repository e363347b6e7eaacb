"""Games of Ghost per CPU-second between two trivial C++ bots, with every process counted.

The baseline is a C++ loop that only starts the bots, and writes and reads the same lines.
Usage: python benchmarks/programs.py [GAMES]
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from tiltyard.ai.ghost.game import Ghost
from tiltyard.runner.programs.bot import ProgramBot
from tiltyard.runner.programs.games.hosted import HostedGame
from tiltyard.runner.programs.settings import Limits

HERE = Path(__file__).parent
BOTS = {"parse their input with cin": [], "skip their input with fgets": ["-DSKIM"]}
REPEATS = 3


def cpu_seconds():
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def build(source, folder, flags=()):
    program = folder / source
    subprocess.run(["g++", "-O2", "-w", *flags, HERE / f"{source}.cpp", "-o", program], check=True)
    return program


def prompts(seed):
    referee = Ghost().referee(seed, 2, {})
    while waiting := referee.waiting():
        for seat in waiting:
            yield referee.prompt(seat) + b"\0"
            referee.answer(seat, b"WAIT")
    yield b"\0"


def bare_rate(loop, bot, script, games):
    with script.open("rb") as lines:
        started = cpu_seconds()
        subprocess.run([loop, bot], stdin=lines, check=True)
    return games / (cpu_seconds() - started)


def hosted_rate(bot, games):
    game = HostedGame(Ghost(), Limits())
    game.prepare(bot.parent)
    batch = game.builtin.batch([(ProgramBot("waiter", command=(str(bot),)), {})] * 2, range(games))
    started = cpu_seconds()
    results = game.play(batch)
    game.close()  # the bots' time is booked to this process once the supervisor has ended
    seconds = cpu_seconds() - started
    assert not results.faults
    assert results.turns.min() == 200
    return games / seconds


def main(games):
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # a game reserves one CPU
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        loop, script = build("bare_loop", folder), folder / "prompts"
        script.write_bytes(b"".join(text for seed in range(games) for text in prompts(seed)))
        for manner, flags in BOTS.items():
            bot = build("waiting_bot", folder, flags)
            rates = [
                (hosted_rate(bot, games), bare_rate(loop, bot, script, games))
                for _ in range(REPEATS)
            ]
            hosted, bare = map(statistics.median, zip(*rates, strict=True))
            print(
                f"Bots that {manner}: {hosted:.0f} games per CPU-second, "
                f"bare loop {bare:.0f}, ratio {hosted / bare:.2f}"
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 300)
