"""A worker's part: it has the book and the engines, and plays a batch game by game."""

import contextlib
import math
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from ...ai.game import VOID
from ...ai.plugin import (
    Batch,
    GameError,
    InputError,
    ProgramBot,
    Results,
    Terms,
    decode,
    nested,
)
from ..loop.agent import Seat, Timekeeper
from ..loop.failures import Void
from ..loop.play import play_game, play_games
from ..loop.table import Table
from ..programs.bot import as_program
from ..programs.commands.requirements import require
from ..programs.processes.affinity import unhurried
from .agent import ChessClock, GameLimit, UciAgent
from .book import BadOpening, Book, Opening
from .clock import Clock
from .engine_pool import EnginePool
from .probes import require_limit_kept
from .rules import ChessRules
from .settings import Options, Search
from .speed import nodes_per_second
from .table import ChessTable
from .uci import EngineFault, UciEngine

ENDINGS = ("checkmate", "stalemate", "repetition", "fifty_moves", "insufficient_material")
ENDINGS += ("resignation", "adjudicated_draw", "max_moves")
ENDINGS += (
    "illegal_move",
    "crash",
    "stall",
    "no_uciok",
    "flood",
    "time_forfeit",
    "time_draw",
    VOID,
)
# A node's speed follows its load, so it is measured again after this long.
SPEED_SECONDS = 600
SPEED_ATTEMPTS = 3


class EngineFailure(InputError):
    """An engine crashed or stalled outside a game, which it may not do the next time."""


class BatchRunner:
    """Plays one worker's batches of chess."""

    def __init__(self, terms: Terms, folder: Path) -> None:
        self._options, self._folder = Options.model_validate(nested(terms.options)), folder
        self._engines = EnginePool(folder, terms.limits, self._options.chess960)
        self._gauge = ProgramBot(**terms.own["gauge"]) if "gauge" in terms.own else None
        self._speed, self._measured_at = 1.0, -math.inf
        self._book: Book | None = None

    def open_book(self) -> None:
        if self._options.book and not self._book:
            self._book = Book(self._folder / self._options.book, self._options)

    @contextlib.contextmanager
    def probe_engine(self, bot: ProgramBot, fresh: bool = False) -> Iterator[UciEngine]:
        """Outside a game, whatever goes wrong is an error that names the engine."""
        require(bot.command, bot.start_folder(self._folder))
        options = self._engines.options_of(bot, {name: g.default for name, g in bot.genes.items()})
        (place,) = self._engines.places((bot, options))
        if fresh:
            place.vacate(politely=True)
        try:
            yield self._engines.ready(place, bot, options)
        except (EngineFault, InputError, Void) as error:
            place.vacate()
            said = f"the engine {bot.name}: {error}"
            if isinstance(error, EngineFault) and error.ending == "no_uciok":
                said += (
                    ". It must answer `uci` with `uciok`, and flush its output. If it is only"
                    " slow to start, raise `first_turn` under [limits]."
                )
            if isinstance(error, Void):
                raise GameError(said) from None
            raise (EngineFailure if isinstance(error, EngineFault) else InputError)(said) from None

    def check_engine(self, bot: ProgramBot) -> None:
        """It must start and keep to its limit. Any other fault is left to its games."""
        has_started = False
        try:
            with self.probe_engine(bot) as engine:
                has_started = True
                require_limit_kept(engine, Search.model_validate(bot.settings))
        except EngineFailure:
            if not has_started:
                raise

    def play(self, batch: Batch) -> Results:
        self.open_book()
        results = Results.empty(batch, ENDINGS)
        searches = [Search.model_validate(as_program(bot).settings) for bot in batch.bots]
        tables = (ChessTable(batch, game, keeps_moves=True) for game in range(len(batch)))
        play_games(tables, partial(self._play_at, searches), results)
        return results

    def close(self) -> None:
        self._engines.close()

    def _play_at(self, searches: Sequence[Search], table: ChessTable) -> None:
        """`searches` are those of the batch's bots. An engine that fails is ended."""
        self._measure_speed()
        table.began, batch = time.monotonic(), table.batch
        opening, players = self._opening(table.seed), batch.seats[table.game].tolist()
        seated = [
            (bot, self._engines.options_of(bot, decode(bot.genes, batch.genomes[player])))
            for player in players
            for bot in [as_program(batch.bot(player))]
        ]
        places, own = (
            self._engines.places(*seated),
            [searches[int(batch.bot_of[p])] for p in players],
        )
        agents = [
            UciAgent(partial(self._engines.ready, place, *engine), search)
            for place, engine, search in zip(places, seated, own, strict=True)
        ]
        rules = ChessRules(opening, self._options, lambda seat: agents[seat].searches[-1][0])
        table.note("fen", opening.fen)
        seats = [*map(Seat, agents, self._timekeepers(own, rules, table))]
        try:
            with contextlib.nullcontext() if any(s.control for s in own) else unhurried():
                play_game(rules, seats, table)
        except BaseException:
            for place in places:
                place.vacate()
            raise
        finally:
            table.annotate(rules, agents)
        for seat in table.errors:
            failed = places[seat].engine
            places[seat].vacate()
            table.judge_failure(seat, rules, failed.process.stderr.tail if failed else "")

    def _timekeepers(
        self, searches: Sequence[Search], rules: ChessRules, table: Table
    ) -> list[Timekeeper]:
        def excuse(seat: int, milliseconds: int) -> None:
            table.note("excused_ms", str(milliseconds), seat, rules.plies + 1)

        clocks = [
            s.control and Clock(s.control.scaled(1 / self._speed), s.margin) for s in searches
        ]
        for seat, clock in enumerate(clocks):
            if clock:
                table.note("tc", str(clock.control), seat)
        return [ChessClock(clocks, at, excuse) if c else GameLimit() for at, c in enumerate(clocks)]

    def _opening(self, seed: int) -> Opening:
        try:
            return self._book.opening(seed) if self._book else Opening()
        except BadOpening as reason:
            raise Void(str(reason)) from None

    def _measure_speed(self) -> None:
        """As fishtest does: one engine's speed, while the other workers load the node.

        If that engine keeps failing, the last figure stands. Without one, no game can be timed.
        """
        is_due = time.monotonic() - self._measured_at > SPEED_SECONDS
        if not (self._gauge and self._options.nps and is_due):
            return
        for attempt in range(1, SPEED_ATTEMPTS + 1):
            try:
                with self.probe_engine(self._gauge) as engine:
                    self._speed = nodes_per_second(engine) / self._options.nps
                break
            except EngineFailure as failure:
                if attempt == SPEED_ATTEMPTS and self._measured_at == -math.inf:
                    raise Void(f"`nps` could not be measured with {failure}") from None
        self._measured_at = time.monotonic()
