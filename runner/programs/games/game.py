"""What all games between programs share: the user's folder, and the supervisor."""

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

# Watching which files a game opens costs up to 150 µs for each. So after a worker's first games,
# each such file must be followed by this many seconds of play before another game is watched.
FIRST_WATCHED_GAMES, SECONDS_PER_OPEN = 32, 0.015


class ProgramGame(Game):
    """Plays one game at a time, so one object serves one thread."""

    endings: tuple[str, ...]
    deterministic, takes_programs = False, True

    def __init__(self, limits: Limits) -> None:
        self.limits, self.cpus = limits, limits.cpus
        self._folder = Path()
        self._supervisors: dict[str, Supervisor] = {}  # by the log that they keep, if any
        self._games, self._unwatched_seconds = 0, 0.0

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
        log = LOG.get() if self._unwatched_seconds <= 0 else ""
        if log not in self._supervisors or not self._supervisors[log].on_duty:
            self._supervisors[log] = self._new_supervisor(log)
        return self._supervisors[log]

    def _new_supervisor(self, log: str) -> Supervisor:
        return Supervisor(log)

    def _pace_watching(self, table: ProgramTable) -> None:
        self._games += 1
        if LOG.get() and self._unwatched_seconds <= 0:
            opens = table.supervisor.count_opens()
            if self._games > FIRST_WATCHED_GAMES:
                self._unwatched_seconds = SECONDS_PER_OPEN * opens
        self._unwatched_seconds -= time.monotonic() - table.began

    def _play_games(self, batch: Batch, games: Iterable[int], results: Results) -> None:
        sampled = set(batch.sampled())

        def play(table: ProgramTable) -> None:
            table.keeps_moves |= table.game in sampled
            try:
                self.play_at(table)
            finally:
                table.clear()
                self._pace_watching(table)

        tables = (
            ProgramTable(batch, game, self._next_supervisor(), self._folder, self.limits)
            for game in games
        )
        play_games(tables, play, results)
