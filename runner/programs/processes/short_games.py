"""Which programs are started so often that it pays to prepare for their start."""

import time
from collections.abc import Hashable

from ...files.trial_tracer import GENOME_COPY
from ..commands.launch import Launch

LONGEST_GAP_SECONDS = 3
MOST_PROGRAMS = 4096


class ShortGames:
    """Counts each program's starts since its last long game, or long wait for one."""

    def __init__(self) -> None:
        self._starts: dict[Hashable, tuple[int, float]] = {}  # their count, and the last one's time

    def count_start(self, program: Hashable) -> int:
        (count, last), now = self._starts.pop(program, (0, 0)), time.monotonic()
        count = count + 1 if now - last < LONGEST_GAP_SECONDS else 1
        self._starts[program] = count, now
        if len(self._starts) > MOST_PROGRAMS:
            del self._starts[next(iter(self._starts))]
        return count


def home_of(launch: Launch) -> str:
    """The same for the folders of all genomes of one bot."""
    return launch.folder.partition(GENOME_COPY)[0]
