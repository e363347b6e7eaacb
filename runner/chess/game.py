"""Chess as Tiltyard sees it. The rules are imported late, so that listing games needs no extra."""

from collections.abc import Iterable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...ai.plugin import (
    Batch,
    Bot,
    Desk,
    EngineGame,
    Follower,
    Gene,
    InputError,
    Notes,
    ProgramBot,
    Record,
    Results,
    Starts,
    Take,
    Terms,
    Value,
    flat,
)
from ..programs.bot import as_program, programs_among
from .settings import LIMITS, Engine, Options, Search

if TYPE_CHECKING:
    from .batch_runner import BatchRunner


class Chess(EngineGame):
    """The game of chess between UCI engines."""

    name = "chess"
    about = "UCI engines, with books, clocks and PGN"
    option_table, engine_table, record_format = Options, Engine, "pgn"
    sprt_model = "normalised"  # as in fastchess, OpenBench and fishtest
    _runner: "BatchRunner"

    def draw_up(self, options: Options, desk: Desk) -> Terms:
        _require_rules()
        from .book import count_openings

        starts, own, changes = Starts(1, False, "without a `book` there is one opening"), {}, {}
        if options.book is not None:
            changes["book"], path = desk.file("book")
            count = count_openings(path, options)
            what = f"the book {path.name} has {count:,} opening{'s' if count > 1 else ''}"
            if options.plies is not None:
                what = f"with plies = {options.plies}, {what}"
            starts = Starts(count, options.order == "random", what)
        elif options.chess960:
            raise InputError("fischerandom needs a `book` of its starting positions")
        if options.nps:
            gauge = desk.engine(_gauge_name(options, desk.engines))
            own["gauge"] = {
                "name": gauge.name,
                "command": gauge.command,
                "settings": gauge.settings,
            }
            changes["nps_of"] = gauge.name
        given = flat(options.model_copy(update=changes).model_dump(exclude_defaults=True))
        return Terms(options=given, starts=starts, own=own)

    def equip(self, options: Options, table: Engine, take: Take) -> dict[str, Any]:
        search = table.over(options)
        settings = search.model_dump(exclude_defaults=True)
        if not LIMITS & settings.keys():
            raise InputError(
                "it has no limit. Give `tc`, `movetime`, `nodes` or `depth`, there or as an"
                ' option, as in --option tc="10+0.1"'
            )
        uci = {name: take(x) if isinstance(x, str) else x for name, x in search.uci.items()}
        return settings | ({"uci": uci} if uci else {})

    def cpus_of(self, settings: Mapping[str, Any]) -> float:
        return Search.model_validate(settings).threads

    def cluster_remarks(self, bots: Sequence[ProgramBot]) -> list[str]:
        has_clock = any(Search.model_validate(bot.settings).control for bot in bots)
        advice = "If the nodes differ in speed, set the option `nps` to scale their clocks."
        return [advice] if has_clock and "nps" not in self.terms.options else []

    def prepare(self, folder: Path) -> None:
        _require_rules()
        from .batch_runner import BatchRunner

        self._runner = BatchRunner(self.terms, folder.absolute())

    def check_node(self, bots: Sequence[Bot]) -> None:
        self._runner.open_book()  # before any game is timed
        for bot in programs_among(bots):
            self._runner.check_engine(bot)

    def genes_of(self, bot: ProgramBot, names: Iterable[str]) -> dict[str, Gene]:
        given = {name.lower(): value for name, value in bot.settings.get("uci", {}).items()}
        with self._runner.probe_engine(bot) as engine:
            return {name: engine.offers[name].gene(given.get(name.lower())) for name in names}

    def facts_about(self, bot: Bot) -> list[str]:
        from .speed import nodes_per_second

        bot = as_program(bot)
        with self._runner.probe_engine(bot) as engine:
            lines = [f"It is {engine.name or 'nameless'}, with {len(engine.offers)} UCI options."]
        # What follows asks more of an engine than its games do, so it may fail and be sound.
        try:
            with self._runner.probe_engine(bot) as engine:
                lines.append(f"On this machine, nps = {nodes_per_second(engine):.0f}.")
        except InputError:
            lines.append("`go movetime` does not show its speed, so it cannot serve for `nps`.")
        return lines + self._remarks_on_state(bot)

    def _remarks_on_state(self, bot: ProgramBot) -> list[str]:
        from .probes import two_games

        if (search := Search.model_validate(bot.settings)).restart:
            return []
        untested = "so nothing shows whether `ucinewgame` clears its state."
        try:
            with self._runner.probe_engine(bot, fresh=True) as engine:
                first, second = two_games(engine, search)
            if first == second:
                return []
            with self._runner.probe_engine(bot, fresh=True) as engine:
                if two_games(engine, search) != (first, second):
                    return [f"Its searches do not repeat, {untested}"]
        except InputError:
            return [f"It did not finish a search by `nodes` or `depth`, {untested}"]
        return [
            "Warning: it keeps state through `ucinewgame`, so each game depends on those before"
            " it. Clear its tables there, or set restart = true."
        ]

    def play(self, batch: Batch) -> Results:
        return self._runner.play(batch)

    def try_out(self, batch: Batch) -> bool:
        """One short search, as a game by the clock may take minutes."""
        from .probes import search_once

        with self._runner.probe_engine(as_program(batch.bots[0])) as engine:
            search_once(engine)
        return True

    def close(self) -> None:
        self._runner.close()

    def follower(self, options: Mapping[str, Value], notes: Notes) -> Follower:
        _require_rules()
        from .scoresheet import Scoresheet

        return Scoresheet(options, notes)

    def write_record(self, record: Record) -> str:
        _require_rules()
        from .pgn import write_pgn

        return write_pgn(record)

    def write_positions(self, record: Record) -> str:
        _require_rules()
        from .positions import write_positions

        return write_positions(record)


def _gauge_name(options: Options, engines: Sequence[str]) -> str:
    if not (names := [options.nps_of] if options.nps_of else engines):
        raise InputError("`nps` is the speed of an engine. Name one under [engines.NAME].")
    return next((name for name in names if name.lower() == "base"), names[0])


def _require_rules() -> None:
    if find_spec("cozy_chess") is None:
        raise InputError(
            "chess needs the package cozy-chess-py. In Tiltyard's folder, run: pip install"
            """ '.[chess]'. If only the nodes lack it, set `pip = ["cozy-chess-py"]`."""
        )
