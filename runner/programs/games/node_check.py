"""A trial game for each program, which shows what a node lacks: say, a module that a bot imports.

Without it, the program would lose every game on that node, and the run would blame its genes.
"""

import itertools
import re
from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from ....ai.errors import GameError
from ....ai.game import Batch, Bot, Game, Results
from ....ai.genes import Value, encode
from ..bot import programs_among

# How shells, loaders, Python, Java and Node say that something is not there.
_LACK = re.compile(
    r"not found|No such file|Exec format error|cannot execute|Illegal instruction"
    r"|ModuleNotFoundError|ImportError|Cannot find module|Unable to access jarfile"
    r"|UnsupportedClassVersionError|NoClassDefFoundError|ClassNotFoundException"
)
MAX_QUOTED = 500


def try_programs(
    game: Game,
    bots: tuple[Bot, ...],
    options: Mapping[str, Value],
    seeds: NDArray[np.int64],
    node: str,
) -> None:
    """`seeds` are those of a pair, one per seat. Any other kind of failure is left to the run."""
    programs = tuple({(bot.command, bot.source): bot for bot in programs_among(bots)}.values())
    for start in range(0, len(programs), len(seeds)):
        seated = programs[start : start + len(seeds)]
        seats = itertools.islice(itertools.cycle(seated), len(seeds))
        players = [(bot, encode(bot.genes, {})) for bot in seats]
        results = game.play(Batch.of(players, seeds[:1].tolist(), options))
        for line in _complaints(results):
            if _LACK.search(line):
                names = " and ".join(f"`{' '.join(bot.command)}`" for bot in seated)
                raise GameError(
                    f"a trial game of {names} failed on node {node}: {line.strip()[:MAX_QUOTED]}\n"
                    "Install what is missing on every node, or bring it along with `files`, "
                    "`pip` or `build`."
                )


def _complaints(results: Results) -> Iterator[str]:
    """The lines that those who failed have left, the last of each first."""
    failed, void = {fault.seat for fault in results.faults}, not results.ranks.any()
    for transcript in results.transcripts:
        for seat, tail in transcript.stderr.items():
            if void or seat in failed or (failed and seat < 0):
                yield from reversed(tail.splitlines())
    yield from (fault.error for fault in results.faults)
    yield from (note.value for note in results.notes if void)
