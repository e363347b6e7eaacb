"""Where a worker's engines stay alive between games."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...ai.genes import encode, spell
from ...ai.plugin import InputError, ProgramBot, Value
from ..files.late import LOG
from ..loop.failures import Void
from ..programs.commands.launch import Launch, memory_of
from ..programs.commands.names import environment_names
from ..programs.processes.supervisor import Supervisor
from ..programs.settings import Limits
from .uci import USUAL_LIMIT, UciEngine

# Each holds its hash table, so the idle ones cost memory.
MOST_ALIVE = 4
# Among an engine's options, this begins the name of a marked constant. It is not sent by UCI.
MARKED = "\n"


@dataclass(eq=False)
class EngineSlot:
    """It has a supervisor of its own, which ends one engine with all that it has started."""

    supervisor: Supervisor = field(default_factory=lambda: Supervisor(LOG.get()))
    engine: UciEngine | None = None
    bot: str = ""
    options: Mapping[str, Value] | None = None
    home: Path | None = None

    def vacate(self, politely: bool = False) -> None:
        engine, self.engine, self.options = self.engine, None, None
        if engine:
            with contextlib.suppress(Void):  # the supervisor has been killed, and has swept
                if politely:
                    engine.quit()
                self.supervisor.sweep()
            engine.process.close()


class EnginePool:
    """An engine keeps one set of options for life, as under fishtest and OpenBench.

    Many build tables from their options, or cache evaluations, and `ucinewgame` renews neither.
    """

    def __init__(self, folder: Path, limits: Limits, chess960: bool) -> None:
        self._folder, self._limits, self._chess960 = folder, limits, chess960
        self._places: list[EngineSlot] = []  # the last used comes last

    def options_of(self, bot: ProgramBot, genes: Mapping[str, Value]) -> dict[str, Value]:
        variant = {"UCI_Chess960": True} if self._chess960 else {}
        marks = bot.source.marks if bot.source else ()
        given = (*bot.settings.get("uci", {}).items(), *variant.items())
        given += tuple((name, x) for name, x in genes.items() if name not in marks)
        options = dict({name.lower(): (name, self._found(bot, x)) for name, x in given}.values())
        if twice := {*map(str.lower, options)} & {*map(str.lower, marks)}:
            raise InputError(f"{min(twice)} is both a mark and an option that is set. Drop one.")
        return options | {MARKED + name: genes[name] for name in marks}

    def places(self, *wanted: tuple[ProgramBot, Mapping[str, Value]]) -> list[EngineSlot]:
        """One for each bot with its options: where it is alive, or else an empty one."""
        self._places = [place for place in self._places if self._is_sound(place)]
        alive = [self._take(bot=bot.id, options=options) for bot, options in wanted]
        places = [place or self._empty(bot) for place, (bot, _) in zip(alive, wanted, strict=True)]
        self._places += places
        while len(self._places) > MOST_ALIVE:
            self._give_up(self._places.pop(0))
        return places

    def ready(self, place: EngineSlot, bot: ProgramBot, options: Mapping[str, Value]) -> UciEngine:
        """For a new game. After an exception, the place must be vacated."""
        marks = {n[1:]: x for n, x in options.items() if n.startswith(MARKED)}
        home = bot.start_folder_of(encode(bot.genes, marks), self._folder)
        if bot.settings.get("restart") or home != place.home:
            place.vacate(politely=True)
        if place.engine is None:
            limits = self._limits.model_copy(update=bot.limits)
            variables = {v: spell(marks[name]) for name, v in environment_names(marks).items()}
            launch = Launch(bot.command, variables, str(home), memory_of(limits.memory_mb))
            place.engine = UciEngine(place.supervisor, launch, limits.clock(USUAL_LIMIT))
            place.engine.greet({n: x for n, x in options.items() if not n.startswith(MARKED)})
            place.bot, place.options, place.home = bot.id, options, home
        place.engine.new_game()
        return place.engine

    def close(self) -> None:
        while self._places:
            self._give_up(self._places.pop())

    def _found(self, bot: ProgramBot, value: Value) -> Value:
        """A source starts in its own folder, and an older arena has stored its net elsewhere."""
        if not (bot.source and isinstance(value, str)):
            return value
        if value in bot.source.files or value in bot.source.data:
            return value
        with contextlib.suppress(OSError):  # a long text is no file name
            return str(self._folder / value) if (self._folder / value).is_file() else value
        return value

    def _take(self, **fields: Any) -> EngineSlot | None:
        for place in self._places:
            if all(getattr(place, name) == value for name, value in fields.items()):
                self._places.remove(place)
                return place
        return None

    def _empty(self, bot: ProgramBot) -> EngineSlot:
        """In a training, a bot's earlier genomes make way for the next."""
        place = self._take(engine=None) or self._take(bot=bot.id)
        if place is None and len(self._places) + 2 > MOST_ALIVE:
            place = self._places.pop(0)
        place = place or EngineSlot()
        place.vacate(politely=True)
        return place

    def _is_sound(self, place: EngineSlot) -> bool:
        if not place.supervisor.on_duty:
            place.vacate()
        return place.supervisor.on_duty

    def _give_up(self, place: EngineSlot) -> None:
        place.vacate(politely=True)
        place.supervisor.dismiss()
