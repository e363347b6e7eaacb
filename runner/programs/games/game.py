"""What all games between programs share: the user's folder, and the supervisor."""

import math
import time
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path

from ....ai.game import Batch, Bot, Game, Results
from ...files.late import LOG
from ...loop.play import play_games
from ..bot import programs_among
from ..commands.requirements import require
from ..processes.supervisor import Supervisor
from ..settings import Limits
from .table import ProgramTable

# Watching costs a game about 40 µs for each file that it opens. To keep that under 1%, each such
# file uses up this many seconds of play. Unused seconds are saved up to the second figure.
SECONDS_PER_OPEN, MOST_SAVED_SECONDS = 0.005, 10


class ProgramGame(Game):
    """Plays one game at a time, so one object serves one thread."""

    endings: tuple[str, ...]
    deterministic, takes_programs = False, True

    def __init__(self, limits: Limits) -> None:
        self.limits, self.cpus = limits, limits.cpus
        self._folder = Path()
        self._supervisors: dict[str, Supervisor] = {}  # by the log that they keep, if any
        self._watch_from = -math.inf

    @abstractmethod
    def play_at(self, table: ProgramTable) -> None:
        """Play one game and write its result on the table, or raise `Void`."""

    def prepare(self, folder: Path) -> None:
        self._folder = folder.absolute()

    def check_node(self, bots: Sequence[Bot]) -> None:
        programs = ((bot.command, bot.start_folder(self._folder)) for bot in programs_among(bots))
        for command, home in dict.fromkeys(programs):
            require(command, home)

    def play(self, batch: Batch) -> Results:
        results = Results.empty(batch, self.endings)
        self._play_games(batch, range(len(batch)), results)
        return results

    def close(self) -> None:
        for supervisor in self._supervisors.values():
            supervisor.dismiss()

    def _next_supervisor(self) -> Supervisor:
        """A watching one, unless earlier games have opened too many files for that."""
        now = time.monotonic()
        log = LOG.get() if now >= self._watch_from else ""
        if log not in self._supervisors or not self._supervisors[log].on_duty:
            self._supervisors[log] = Supervisor(log)
        elif log:
            used = SECONDS_PER_OPEN * self._supervisors[log].count_opens()
            self._watch_from = max(self._watch_from, now - MOST_SAVED_SECONDS) + used
        return self._supervisors[log]

    def _play_games(self, batch: Batch, games: Iterable[int], results: Results) -> None:
        sampled = set(batch.sampled())

        def play(table: ProgramTable) -> None:
            table.keeps_moves |= table.game in sampled
            try:
                self.play_at(table)
            finally:
                table.clear()

        tables = (
            ProgramTable(batch, game, self._next_supervisor(), self._folder, self.limits)
            for game in games
        )
        play_games(tables, play, results)
