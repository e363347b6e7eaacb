"""A bot that is an outside program, and not one of its game's own."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self

from ...ai.game import Bot
from ...ai.genes import Gene
from ..files.bundle import Files
from ..files.home import Home
from ..sources.source import Source


@dataclass(frozen=True)
class ProgramBot(Bot):
    """A command, with the files, settings and limits under which it plays."""

    kind: ClassVar[str] = "program"
    # The arguments that start it, with `{gene}` still to be filled in.
    command: tuple[str, ...] = ()
    # The one of its game's `protocols` that it speaks, if not the game's own lines.
    protocol: str = ""
    # What it is built from, on whichever node it plays, if it has a copy of its own.
    source: Source | None = None
    # What its command and its settings name. These lie in the run's copy.
    files: Files = field(default_factory=dict, compare=False)
    # Its time limits, where they are not the experiment's.
    limits: Mapping[str, float] = field(default_factory=dict)
    # How an `EngineGame` is to run it, as data for JSON.
    settings: Mapping[str, Any] = field(default_factory=dict)
    # Tells it from others of its name: a hash of its source, or of an engine's genes.
    digest: str = ""
    # Where it would find its files, if it were run by hand.
    home: Home | None = field(default=None, compare=False)
    # Whether it has played a trial game, and so is known to work while it is watched.
    is_traced: bool = field(default=False, compare=False)

    @classmethod
    def from_source(cls, name: str, source: Source, genes: Mapping[str, Gene] = {}) -> Self:
        return cls(name, genes=genes, command=source.run, source=source, digest=source.digest[:8])

    @property
    def id(self) -> str:
        name = f"{self.name}@{self.digest}" if self.digest else self.name
        return f"{name} {json.dumps(self.limits, sort_keys=True)}" if self.limits else name

    def start_folder(self, folder: Path) -> Path:
        """Where it starts, given the run's copy of the user's files. It may build."""
        return self.source.installed(folder) if self.source else folder

    def start_folder_of(self, genome: Sequence[float], folder: Path, seats: int = 2) -> Path:
        """Where one genome plays. Those of a source do not see each other's files."""
        if not (self.source and self.genes):
            return self.start_folder(folder)
        return self.source.installed_for(genome[: len(self.genes)], folder, seats)


def programs_among(bots: Iterable[Bot]) -> list[ProgramBot]:
    return [bot for bot in bots if isinstance(bot, ProgramBot)]


def as_program(bot: Bot) -> ProgramBot:
    """For a seat that only a program can take."""
    assert isinstance(bot, ProgramBot)
    return bot
