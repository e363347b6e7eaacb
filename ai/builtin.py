"""What the built-in games share: compiled batches, and a line protocol over the same rules."""

import inspect
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine.sources import revision
from .game import Batch, Bot, Game, Results, Transcript, rank
from .genes import Gene, Value, decode, encode
from .protocol import Clock, Referee, Speaker, play_out


class BuiltinGame(Game):
    """The base of the built-in games, and of plug-ins that want replays and programs too.

    Its module imports compiled code only inside methods, so that listing games needs no Numba.
    """

    endings: tuple[str, ...]
    clock: Clock
    # Storing a game's moves plays it again in Python. Where that is slow, fewer games are sampled.
    sparse_sample = False
    # Whether its rules are plain Python, whose games are given a timeout.
    may_hang = False
    required_bots, required_attributes = ("default", "random"), ("endings", "clock")

    @abstractmethod
    def run_kernel(self, batch: Batch, results: Results) -> None:
        """Fill in scores, turns, endings and seconds, by one call of compiled code."""

    @abstractmethod
    def referee(self, seed: int, seats: int, options: Mapping[str, Value]) -> Referee: ...

    @abstractmethod
    def speaker(self, player: NDArray[Any], seed: int, seat: int) -> Speaker:
        """A player for one game, from an array of its one record.

        `seed` and `seat` choose its random stream and nothing else. Given the kernel's, it plays
        the kernel's moves.
        """

    @property
    def revision(self) -> str:
        return revision(Path(inspect.getfile(type(self))).resolve().parent)

    def prepare(self, folder: Path) -> None:
        self.play(self.batch([("random", {})] * self.min_seats, seeds=[0]))

    def play(self, batch: Batch) -> Results:
        results = Results.empty(batch, self.endings)
        self.run_kernel(batch, results)
        for game in batch.sampled(self.sparse_sample):
            results.transcripts.append(Transcript(game, play_out(*self.table(batch, game)), {}))
        results.ranks = rank(results.scores)
        return results

    def is_timed(self, players: NDArray[Any]) -> bool:
        """Whether one of these `players` searches by the clock."""
        return self.clock_gene is not None and bool(players[self.clock_gene].any())

    def table(self, batch: Batch, game: int) -> tuple[Referee, list[Speaker]]:
        """One fixture of a batch, ready to be played answer by answer."""
        seed, players = int(batch.seeds[game]), self.players(batch)[batch.seats[game]]
        speakers = [self.speaker(players[s : s + 1], seed, s) for s in range(len(players))]
        return self.referee(seed, len(players), batch.options), speakers

    def players(self, batch: Batch) -> NDArray[Any]:
        """One record per player for compiled code: its `strategy`, and every gene by name.

        A gene that a player's bot lacks has the default of the first bot that has it.
        """
        genes: dict[str, Gene] = {}
        for bot in self.bots.values():
            genes |= {name: g for name, g in bot.genes.items() if name not in genes}
        blank = np.array((0, *encode(genes, {})), [("strategy", np.int64), *fields(genes)])
        players = np.full(len(batch.bot_of), blank)
        for index, bot in enumerate(batch.bots):
            rows = np.flatnonzero(batch.bot_of == index)
            players["strategy"][rows] = bot.strategy
            for name, column in zip(bot.genes, batch.genomes[rows].T, strict=False):
                if name in genes:  # a program's genes are its own
                    players[name][rows] = column
        return players

    def option_record(self, options: Mapping[str, Value]) -> NDArray[Any]:
        """An array of one record with every option by name, for compiled code."""
        return np.array([tuple(encode(self.options, options, "option"))], fields(self.options))

    def batch(
        self,
        players: Sequence[tuple[str | Bot, Mapping[str, Value]]],
        seeds: Sequence[int],
        options: Mapping[str, Value] | None = None,
    ) -> Batch:
        """One game per seed, with these (bot, genes) in these seats."""
        bots = [(self.bots[bot] if isinstance(bot, str) else bot, genes) for bot, genes in players]
        options = decode(self.options, encode(self.options, options or {}, "option"))
        return Batch.of([(bot, encode(bot.genes, genes)) for bot, genes in bots], seeds, options)


def fields(genes: Mapping[str, Gene]) -> list[tuple[str, type]]:
    return [(name, np.float64 if g.type == "float" else np.int64) for name, g in genes.items()]
