"""Games with every misbehaviour mixed in: are the counts right, and is anything left over?

The fake bot and the fake referee are those of the tests.
Usage: python benchmarks/misbehaviour.py [GAMES]
"""

import shutil
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil

from tiltyard.ai.ghost.game import Ghost
from tiltyard.runner.programs.bot import ProgramBot
from tiltyard.runner.programs.games.hosted import HostedGame
from tiltyard.runner.programs.games.refereed import RefereedGame
from tiltyard.runner.programs.settings import Limits, RefereeSettings

FAKES = Path(__file__).parents[1] / "tests/runner/programs/fakes"
PYTHON = (sys.executable, "-S")
LIMITS = Limits(turn=0.05, memory_mb=100, referee=0.5)

# What each act of the fake bot must lead to, where Tiltyard starts it.
VERDICTS = {
    **dict.fromkeys(["wait", "crlf", "deaf", "flood", "spawn"], "clean"),
    **dict.fromkeys(["crash", "segfault", "quit", "close", "spawn-crash", "hog"], "crashed"),
    **dict.fromkeys(["hang", "spin", "freeze", "no-newline", "stderr-move"], "timed out"),
    **dict.fromkeys(["flood-for-ever", "spawn-hang"], "timed out"),
    **dict.fromkeys(["binary", "endless"], "bad output"),
    "garbage": "illegal move",
}
# Where the referee starts it. The fake referee has no clock, so nothing here may hang.
REFEREES_VERDICTS = {
    **dict.fromkeys(["wait", "crlf", "flood"], "clean"),
    **dict.fromkeys(["crash", "segfault", "garbage", "binary", "hog"], "failed"),
}
VOID_DIGITS = (1, 2, 3)  # on seeds that end so, the fake referee crashes, hangs or says nothing


def refereed(style, protocol, *template):
    settings = RefereeSettings(command=" ".join(["fake", *template]), protocol=protocol)
    command = (*PYTHON, "referee.py", style, "by-seed", *template)
    return RefereedGame(settings, command, LIMITS)


def arenas():
    """Each kind of game, with its bots' verdicts and its share of the games."""
    yield HostedGame(Ghost(), LIMITS), VERDICTS, 0.55
    yield refereed("old", "brutaltester-old"), VERDICTS, 0.25
    yield refereed("new", "brutaltester"), REFEREES_VERDICTS, 0.1
    yield refereed("json", "json", "{SEED}", "{PLAYERS}"), REFEREES_VERDICTS, 0.1


def expected_verdict(game, verdict, seed):
    if isinstance(game, HostedGame) or seed % 10 not in VOID_DIGITS:
        return verdict
    # A bot that Tiltyard sees fail has lost before the referee misbehaves.
    seen = game.settings.protocol == "brutaltester-old" and verdict not in ("clean", "illegal move")
    return verdict if seen else "void"


def found_verdict(results, index, seat):
    ranks = results.ranks[index].tolist()
    faults = [fault for fault in results.faults if fault.game == index]
    if not faults:
        return {(0, 0): "void", (1, 1): "clean"}.get(tuple(ranks), "a loss without an error")
    if [fault.seat for fault in faults] != [seat] or ranks[seat] != 2:
        return "the wrong player's fault"
    return faults[0].error.partition(":")[0]


def play(game, verdicts, count):
    """Each act in turn meets a bot that waits. Yields the act, and both verdicts."""
    acts = list(verdicts)
    players = [(ProgramBot(act, command=(*PYTHON, "bot.py", act)), {}) for act in acts]
    rng = np.random.default_rng(0)
    chosen, sides = np.arange(count) % len(acts), rng.integers(2, size=count)
    seats = np.zeros((count, 2), np.int32)
    seats[np.arange(count), sides] = chosen
    batch = replace(Ghost().batch(players, rng.integers(2**31 - 1, size=count)), seats=seats)
    results = game.play(batch)
    for index, seed in enumerate(batch.seeds):
        act = acts[chosen[index]]
        expected = expected_verdict(game, verdicts[act], seed)
        yield act, expected, found_verdict(results, index, sides[index])


def main(games):
    me, rows = psutil.Process(), []
    descriptors = me.num_fds()
    with tempfile.TemporaryDirectory() as name:
        folder = shutil.copytree(FAKES, Path(name, "my bots"))
        left = set()
        for game, verdicts, share in arenas():
            game.prepare(folder)
            rows += play(game, verdicts, round(games * share))
            # Counted while the supervisor is still there: it would sweep once more as it ends.
            left |= {p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(folder)}
            left |= {p for p in me.children(recursive=True) if p.status() == psutil.STATUS_ZOMBIE}
            game.close()
    left |= set(me.children(recursive=True))
    expected, found = (Counter(row[column] for row in rows) for column in (1, 2))
    for verdict in expected | found:
        print(f"{verdict:14} expected {expected[verdict]:5}  found {found[verdict]:5}")
    wrong, leaked = Counter(row for row in rows if row[1] != row[2]), me.num_fds() - descriptors
    print(f"{len(rows)} games, {wrong.total()} misjudged", *wrong.items())
    print(f"left over: {len(left)} processes, {leaked} descriptors")
    return bool(wrong or left or leaked)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000))
