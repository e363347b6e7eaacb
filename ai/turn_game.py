"""A game of turns in plain Python. From its rules and a bot come the batches and the protocol."""

import json
import math
import time
import traceback
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .builtin import BuiltinGame
from .errors import GameError, InputError
from .game import Batch, Bot, Results, fingerprint_of_moves
from .genes import Gene, Value, decode
from .protocol import Breach, Clock, Outcome, Referee, Speaker, play_out

QUOTED = 60  # characters of a bad line that a message repeats
RANDOM = Bot("random", "Any legal move, each as likely")


class Turn(NamedTuple):
    """All that a bot knows when it is to move. `view` has been through JSON."""

    seat: int
    view: Any
    moves: list[str]
    bot: str
    genes: Mapping[str, Any]
    rng: Random


class TurnGame(BuiltinGame):
    """One seat moves at a time. A position is any object, and a move is one line of text.

    All chance must come from the `rng` that is handed in, so that a seed repeats its game.
    """

    # Those of the bot `default`. There is also `random`, and `choose` plays any `other_bots`.
    genes: Mapping[str, Gene] = {}
    other_bots: Sequence[Bot] = ()
    # A game that goes on for longer is taken for a mistake in its rules.
    max_turns: int = 100_000
    endings = ("finished", "forfeit")
    clock = Clock(first_turn=10, turn=2)
    may_hang = True

    @abstractmethod
    def start(self, seats: int, options: Mapping[str, Any], rng: Random) -> Any:
        """The first position."""

    @abstractmethod
    def to_move(self, position: Any) -> int:
        """The seat whose turn it is, from 0."""

    @abstractmethod
    def moves(self, position: Any) -> Sequence[str]:
        """The legal moves. There are none when the game is over."""

    @abstractmethod
    def after(self, position: Any, move: str, rng: Random) -> Any:
        """The position after a legal move. It may be the same object, changed."""

    @abstractmethod
    def scores(self, position: Any) -> Sequence[float]:
        """One for each seat, once the game is over. The highest wins."""

    @abstractmethod
    def choose(self, turn: Turn) -> str:
        """The bot: one of `turn.moves`."""

    def view(self, position: Any, seat: int) -> Any:
        """What a seat may know of a position, as data that JSON can hold."""
        return position

    def describe(self, position: Any) -> str:
        """A position as replays show it."""
        return str(position)

    @cached_property
    def bots(self) -> Mapping[str, Bot]:  # pyright: ignore[reportIncompatibleVariableOverride]
        default = Bot("default", "The game's own bot", self.genes)
        return {bot.name: bot for bot in (default, *self.other_bots, RANDOM)}

    def players(self, batch: Batch) -> NDArray[Any]:
        """Nothing here is compiled, so a record holds a bot's name and its genes as they are."""
        players = np.empty(len(batch.bot_of), [("bot", object), ("genes", object)])
        for player, genome in enumerate(batch.genomes.tolist()):
            bot = batch.bot(player)
            players[player] = bot.name.removeprefix(f"{self.name}:"), decode(bot.genes, genome)
        return players

    def is_timed(self, players: NDArray[Any]) -> bool:
        return any(genes.get(self.clock_gene) for genes in players["genes"])

    def referee(self, seed: int, seats: int, options: Mapping[str, Value]) -> Referee:
        return _Referee(self, seed, seats, options)

    def speaker(self, player: NDArray[Any], seed: int, seat: int) -> Speaker:
        return _Speaker(self, player["bot"][0], player["genes"][0], _stream(seed, 1 + seat))

    def run_kernel(self, batch: Batch, results: Results) -> None:
        players = self.players(batch)
        for game, (seed, seats) in enumerate(zip(batch.seeds.tolist(), batch.seats, strict=True)):
            began = time.perf_counter()
            speakers = [self.speaker(players[p : p + 1], seed, s) for s, p in enumerate(seats)]
            try:
                referee = self.referee(seed, len(seats), batch.options)
                moves = play_out(referee, speakers)
                results.scores[game], results.turns[game], ending = referee.outcome()
            except (Exception, SystemExit) as error:
                ours = isinstance(error, GameError)
                said = str(error) if ours else "".join(traceback.format_exception(error)).rstrip()
                raise GameError(f"{self.name} failed with seed {seed}:\n{said}") from error
            results.endings[game] = self.endings.index(ending)
            results.set_fingerprint(game, fingerprint_of_moves([line or b"" for _, line in moves]))
            results.seconds[game] = time.perf_counter() - began


def _stream(seed: int, stream: int) -> Random:
    """As in compiled games, stream 0 is the rules', and 1 + seat is a bot's."""
    return Random(seed | stream << 32)


class _Referee:
    """A forfeit ends the game: that seat scores 0, and every other 1."""

    def __init__(self, game: TurnGame, seed: int, seats: int, options: Mapping[str, Value]) -> None:
        self._game, self._seats, self._rng = game, seats, _stream(seed, 0)
        self._turns = 0
        self._forfeited: int | None = None
        self._reach(game.start(seats, options, self._rng))

    def _reach(self, position: Any) -> None:
        self._position, self._moves = position, list(self._game.moves(position))
        for move in self._moves:
            if not (isinstance(move, str) and move.isprintable() and move == move.strip()):
                raise GameError(f"`moves` gave {move!r}, but a move is a line of text, unpadded")
        if self._moves and self._turns >= self._game.max_turns:
            raise GameError(f"it is not over after {self._turns:,} turns, which is its `max_turns`")

    def waiting(self) -> list[int]:
        if not self._moves:
            return []
        if (seat := self._game.to_move(self._position)) not in range(self._seats):
            raise GameError(f"`to_move` gave {seat!r}, but seats go from 0 to {self._seats - 1}")
        return [int(seat)]

    def prompt(self, seat: int) -> bytes:
        view = self._game.view(self._position, seat)
        try:
            return json.dumps({"seat": seat, "view": view, "moves": self._moves}).encode() + b"\n"
        except TypeError as error:
            raise GameError(f"`view` must give data that JSON can hold: {error}") from None

    def answer(self, seat: int, line: bytes) -> None:
        if (move := line.decode(errors="replace").strip()) not in self._moves:
            self.forfeit(seat)
            raise Breach(f"{move[:QUOTED]!r} is not among the prompt's `moves`")
        self._turns += 1
        self._reach(self._game.after(self._position, move, self._rng))

    def forfeit(self, seat: int) -> None:
        self._forfeited, self._moves = seat, []

    def describe(self) -> str:
        return self._game.describe(self._position)

    def outcome(self) -> Outcome:
        if self._forfeited is not None:
            scores = tuple(float(seat != self._forfeited) for seat in range(self._seats))
            return Outcome(scores, self._turns, "forfeit")
        scores = tuple(map(float, self._game.scores(self._position)))
        if len(scores) != self._seats or not all(map(math.isfinite, scores)):
            raise GameError(f"`scores` gave {scores}, but must give {self._seats} finite numbers")
        return Outcome(scores, self._turns, "finished")


class _Speaker(NamedTuple):
    game: TurnGame
    bot: str
    genes: Mapping[str, Value]
    rng: Random

    def answer(self, lines: Iterator[bytes]) -> bytes:
        line = next(lines)
        try:
            prompt = json.loads(line)
            seat, view, moves = prompt["seat"], prompt["view"], list(prompt["moves"])
        except (ValueError, KeyError, TypeError):
            raise InputError(
                f"a prompt is a JSON object with `seat`, `view` and `moves`, not {line[:QUOTED]!r}"
            ) from None
        if not moves:
            raise InputError("the prompt has no `moves` to choose from")
        if self.bot == RANDOM.name:
            return str(self.rng.choice(moves)).encode()
        move = self.game.choose(Turn(seat, view, list(moves), self.bot, dict(self.genes), self.rng))
        if move not in moves:
            raise GameError(f"`choose` gave {move!r:.{QUOTED}}, which is not among `turn.moves`")
        return str(move).encode()
