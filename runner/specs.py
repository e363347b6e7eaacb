"""Which game is played, as a record from which any machine can load it.

The same value goes to a worker, into a job and into an arena. A cluster's head never loads a game,
since it may lack what that imports: it reads the `traits` that travel with the record.
"""

import hashlib
import json
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import Field

from ..ai.arrays import StoredGene
from ..ai.builtin import BuiltinGame
from ..ai.errors import InputError
from ..ai.game import Bot, Game, Starts
from ..ai.genes import Option, Value, decode, encode
from .catalogue import find_game, find_plugin
from .engine_game import Terms
from .files.bundle import Bundle, Files
from .files.observation import PACKAGE
from .plugins.installed import FOLDER, Plugin
from .programs.games.hosted import HostedGame
from .programs.games.refereed import RefereedGame
from .programs.games.solver import SolverGame
from .programs.games.submissions import SubmissionGame
from .programs.settings import Cases, Limits, RefereeSettings
from .python.functions import FunctionInFile, PickledFunction
from .python.game import PythonGame


class Traits(NamedTuple):
    """All that the driver reads of a game. `Game` says what each is."""

    version: int
    bots: Mapping[str, Bot]
    options: Mapping[str, Option]
    mirrored: bool
    cpus: float
    deterministic: bool
    clock_gene: str | None
    timeout: float | None
    starts: Starts | None

    @classmethod
    def of(cls, game: Game) -> Self:
        found = cls(*(getattr(game, name) for name in cls._fields))
        return found._replace(bots=dict(game.bots), options=dict(game.options))


@dataclass(frozen=True, kw_only=True)
class GameSpec(ABC):
    """A game's name, and the user's files that are part of that game."""

    # Whether it runs the user's own code in the run's copy, which must then be observed.
    plays_in_copy: ClassVar[bool] = True
    name: str
    files: Annotated[Files, Field(exclude=True)] = field(default_factory=dict)

    @abstractmethod
    def load(self) -> Game:
        """A new one each time, which has yet to be prepared."""

    def load_from(self, copy: Path) -> Game:
        """On a worker, given the run's copy of the user's files."""
        return self.load()

    @property
    def program(self) -> str | None:
        """The one that it starts as its referee."""
        return None

    @cached_property
    def traits(self) -> Traits:
        return Traits.of(self.load())

    @cached_property
    def revision(self) -> str:
        """Changes whenever Tiltyard's or a plug-in's code for this game does."""
        return ""

    def identity(self, copy: Bundle) -> dict[str, Any]:
        """What makes the game the one that it is."""
        return {"game": self.name, "files": copy.hashes(self.files)}

    def checked_options(self, given: Mapping[str, Value]) -> dict[str, Value]:
        """The user's own game takes any."""
        return dict(given)

    def made_files(self) -> dict[str, bytes]:
        """What Tiltyard itself adds to the run's copy."""
        return {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"traits": self.traits, "revision": self.revision}


@dataclass(frozen=True, kw_only=True)
class NamedSpec(GameSpec):
    """A built-in game or a plug-in. An arena plays today's game of that name."""

    plays_in_copy: ClassVar[bool] = False
    kind: Literal["named"] = "named"
    limits: Limits
    timeout: float  # for rules in plain Python
    terms: Terms | None = None  # those of an `EngineGame`
    has_programs: bool = False  # whether any may take a seat

    @cached_property
    def plugin(self) -> Plugin | None:
        return find_plugin(self.name)

    @cached_property
    def revision(self) -> str:
        return self.plugin.revision() if self.plugin else find_game(self.name).revision

    def load(self) -> Game:
        game: Any = self.plugin.load() if self.plugin else find_game(self.name)
        if self.terms:
            return game.under(self.terms)
        if isinstance(game, BuiltinGame):
            return HostedGame(game, self.limits, self.has_programs, self.timeout)
        return game.under(self.limits) if isinstance(game, SubmissionGame) else game

    def load_from(self, copy: Path) -> Game:
        """So every worker plays the code that the run's identity names, whatever is installed."""
        if not self.plugin:
            return self.load()
        sys.path.insert(0, str(copy / FOLDER))
        try:
            game = self.load()
        except InputError as error:
            if not isinstance(error.__cause__, ImportError):
                raise
            wanted = json.dumps(self.plugin.requirements or ["PACKAGE"])
            raise InputError(
                f"on a worker, {error}\nOnly the package's own files travel. Install what it needs "
                f"on every node, or put `pip = {wanted}` in an experiment file."
            ) from error
        for name, found in Traits.of(game)._asdict().items():
            if found != getattr(self.traits, name):
                raise self.plugin.broken(
                    f"a worker finds other `{name}` in it than the driver did. If you have "
                    "edited it since this Python imported it, start Python again."
                )
        return game

    def identity(self, copy: Bundle) -> dict[str, Any]:
        identity = super().identity(copy) | self.load().identity
        if self.plugin:
            identity["package"] = self.plugin.package
            if versions := self.plugin.required_versions():
                identity["outside"] = {PACKAGE + name: x for name, x in versions.items()}
        return identity

    def checked_options(self, given: Mapping[str, Value]) -> dict[str, Value]:
        if self.terms:
            return self.terms.options
        return decode(self.traits.options, encode(self.traits.options, given, "option"))

    def made_files(self) -> dict[str, bytes]:
        return self.plugin.metadata_file() if self.plugin else {}


@dataclass(frozen=True, kw_only=True)
class FunctionSpec(GameSpec):
    """A user's game in Python."""

    kind: Literal["function"] = "function"
    function: FunctionInFile | PickledFunction
    genes: dict[str, StoredGene]
    batched: bool
    timeout: float

    def load(self) -> PythonGame:
        return PythonGame(self.name, self.function, self.genes, self.batched, self.timeout)

    def identity(self, copy: Bundle) -> dict[str, Any]:
        identity = super().identity(copy)
        if isinstance(self.function, PickledFunction):
            identity["files"]["function"] = hashlib.sha256(self.function.pickle).hexdigest()[:16]
        return identity


@dataclass(frozen=True, kw_only=True)
class RefereeSpec(GameSpec):
    """A user's referee, with the arguments that start it among its files."""

    kind: Literal["referee"] = "referee"
    settings: RefereeSettings
    arguments: tuple[str, ...]
    limits: Limits
    # Stored runs know the game by its first file, which on a class path may be any class.
    first_file: str

    @property
    def program(self) -> str:
        return self.arguments[0]

    def load(self) -> Game:
        return RefereedGame(self.settings, self.arguments, self.limits, self.name)

    def identity(self, copy: Bundle) -> dict[str, Any]:
        return super().identity(copy) | {"game": self.first_file}


@dataclass(frozen=True, kw_only=True)
class SolverSpec(GameSpec):
    """A solver's cases, with the arguments that start their tools, and their files by seed."""

    kind: Literal["solver"] = "solver"
    cases: Cases
    commands: dict[str, tuple[str, ...]]
    inputs: tuple[str, ...]
    limits: Limits

    @property
    def program(self) -> str | None:
        return next((arguments[0] for arguments in self.commands.values()), None)

    def load(self) -> Game:
        return SolverGame(self.cases, self.commands, self.inputs, self.limits)


StoredSpec = Annotated[
    NamedSpec | FunctionSpec | RefereeSpec | SolverSpec, Field(discriminator="kind")
]
