"""One game between programs: its processes, and what they have written to stderr."""

import time
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ....ai.game import Batch, Note
from ...loop.starvation import LEAST_SECONDS
from ...loop.table import Table
from ..bot import as_program
from ..commands.buffering import line_buffered
from ..commands.launch import Launch, seat_launch
from ..commands.values import fraction_advice
from ..processes.process import Process, start
from ..processes.stderr import Stderr
from ..processes.stopwatch import threads_of
from ..processes.supervisor import Supervisor
from ..settings import Limits

REFEREE = -1  # its seat in a transcript
KEPT_GAMES = 1000


class ProgramTable(Table):
    """A table whose processes are started for its game alone."""

    def __init__(
        self, batch: Batch, game: int, supervisor: Supervisor, folder: Path, limits: Limits
    ) -> None:
        # A program's game cannot be played again from its seed, so a run's first games are kept.
        super().__init__(batch, game, batch.keeps_all or batch.game_ids[game] < KEPT_GAMES)
        self.supervisor, self.folder, self.limits = supervisor, folder, limits
        self.stderr: dict[int, Stderr] = {}
        self._processes: list[Process] = []

    def launch(self, seat: int) -> Launch:
        player = self.batch.seats[self.game, seat]
        genome = self.batch.genomes[player].tolist()
        home = as_program(self.batch.bot(player)).start_folder_of(genome, self.folder, self.seats)
        return line_buffered(seat_launch(self.batch, self.game, seat, home, self.limits.memory_mb))

    def limits_of(self, seat: int) -> Limits:
        own = as_program(self.batch.bot(self.batch.seats[self.game, seat])).limits
        return self.limits.model_copy(update=own) if own else self.limits

    def start(self, launches: Mapping[int, Launch]) -> dict[int, Process]:
        """By seat."""
        processes = start(self.supervisor, launches)
        self._processes += processes.values()
        for seat, process in processes.items():
            self.stderr[seat], process.stderr.most_bytes = process.stderr, self.batch.stderr_bytes
        return processes

    def clear(self) -> None:
        """End every process of the game, and take in the rest of their stderr."""
        processes, self._processes = self._processes, []
        try:
            if time.monotonic() - self.began > LEAST_SECONDS:
                for process in processes:
                    process.waits.see(threads_of(process.pid))
                    self.thinking |= process.waits.thinkers()
            if processes:
                self.supervisor.sweep()
        finally:
            for process in processes:
                process.close()

    def is_kept(self, ranks: NDArray[np.int8]) -> bool:
        whose = self.batch.keeps_losses
        return self.keeps_moves or (whose is not None and bool((ranks[whose[self.game]] > 1).any()))

    def stderr_tails(self) -> Mapping[int, str]:
        return {seat: log.tail for seat, log in self.stderr.items() if log.tail}

    def error_of(self, seat: int) -> str:
        """A seat's error, with the cure if the program may have choked on a gene."""
        error, player = str(self.errors[seat]), self.batch.seats[self.game, seat]
        if error.startswith("timed out"):
            return error
        log = self.stderr.get(seat) or self.stderr.get(REFEREE)
        moved = any(mover == seat and line for mover, line in self.moves)
        genes, genome = self.batch.bot(player).genes, self.batch.genomes[player]
        advice = fraction_advice(genes, genome, log.tail if log else "", or_all=not moved)
        return f"{error}. {advice}" if advice else error

    def notes_of_players(self) -> list[Note]:
        """Several bots may say the same thing about the game, which is then noted once."""
        said = {
            (None if about_game or seat == REFEREE else seat, turn, key): value
            for seat, log in self.stderr.items()
            for (about_game, turn, key), value in log.tags.items()
        }
        return [Note(self.game, *subject, value) for subject, value in said.items()]
