"""What it costs to observe a bot's files: at a start, and in each game.

Each bot lies in a folder of 2,000 other files. Games with and without observing take turns.
"""

import os
import shutil
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.spec.experiment import Experiment
from tiltyard.evolution.spec.observing import observed

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
TURNS, TURN_SECONDS = 101, 0.1
GAME = "import random\ndef play(ps, seed): return [random.gauss(p['x'], 1) for p in ps]"
CASES = {
    "a Python game": ("game.py", {"genes": {"x": 1.0}}),
    "a Python program": ("ghost", {"command": "python3 ghost-python/bot.py", "genes": {"x": 1.0}}),
    "a marked C++ source": ("ghost", {"source": "ghost-marked/bot.cpp"}),
}


def timed(work):
    began = time.perf_counter()
    return work(), time.perf_counter() - began


def ready(setup, folder):
    """A task with its files in place, and a batch for it."""
    (scheduler := setup.kind.schedule(setup)).begin()
    task, home = setup.kind.task(setup, scheduler), Path.cwd()
    setup.files.install(folder)
    task.prepare(folder, "here")
    os.chdir(home)
    return task, scheduler.take(10**6)


def measure(game, settings, scratch):
    def plain():
        return set_up("train", Experiment.load(game, games=10**6, **settings))

    first, second, unobserved = plain(), plain(), plain()
    ready(plain(), scratch / "compiled")
    cold = timed(lambda: observed(first))[1]
    setup, warm = timed(lambda: observed(second))
    (before, batch), bare = timed(lambda: ready(unobserved, scratch / "without"))
    (after, _), laid_out = timed(lambda: ready(setup, scratch / "with"))
    seconds = [timed(partial(task.run, batch.part(6, 8)))[1] for task in (before, after, before)][
        -1
    ]
    batch = batch.part(6, min(len(batch), 6 + max(1, int(2 * TURN_SECONDS / seconds))))
    ratios = []
    for turn in range(TURNS):
        tasks = (before, after)[:: 1 if turn % 2 else -1]
        took = {id(task): timed(partial(task.run, batch))[1] for task in tasks}
        ratios.append(took[id(after)] / took[id(before)])
    for task in (before, after):
        task.game.close()
    error = 1.25 * statistics.stdev(ratios) / TURNS**0.5  # of a median
    return cold, warm + laid_out - bare, statistics.median(ratios) - 1, error


def main():
    print("| | first start | warm start | a game | its standard error |")
    with tempfile.TemporaryDirectory() as top:
        os.chdir(shutil.copytree(EXAMPLES, Path(top, "project")))
        Path("game.py").write_text(GAME)
        for number in range(2000):
            Path(f"notes/{number % 40}").mkdir(parents=True, exist_ok=True)
            Path(f"notes/{number % 40}/{number}.txt").write_text("unread")
        for at, (name, case) in enumerate(CASES.items()):
            cold, warm, game, error = measure(*case, Path(top, str(at)))
            print(f"| {name} | {cold:.2f} s | {warm:.2f} s | {game:+.1%} | {error:.1%} |")


if __name__ == "__main__":
    main()
