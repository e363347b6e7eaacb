"""A game with a protocol of its own, whose players are the programs in `[engines.NAME]`.

On the user's machine it sets the `Terms` of a run and equips each engine's bot. Both are plain
data, from which a worker plays.
"""

import copy
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field

from ..ai.errors import InputError
from ..ai.game import Bot, Game, Move, Starts
from ..ai.genes import Gene, Value
from ..ai.protocol import Follower
from .programs.bot import ProgramBot
from .programs.settings import Limits

# The bound of a gene for which its engine gives none.
UNBOUNDED = 1e300
Notes = Sequence[tuple[int | None, int | None, str, str]]  # seat, turn, key, value
# Takes a file along if the text names one, and gives the text to use in the run's copy.
Take = Callable[[str], str]


class Settings(BaseModel):
    """The base of a game's tables. `tiltyard games` shows the descriptions of their fields."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class EngineTable(Settings):
    """What every `[engines.NAME]` table has. A game adds its own keys."""

    command: str
    git: str | None = Field(default=None, description="A commit to play, and not the working tree")
    build: str | None = Field(default=None, description="Builds that commit. Default: the file's")


class Terms(BaseModel):
    """What holds for all games of a run."""

    options: dict[str, Value]  # `flat`, in one spelling, as they identify the run
    starts: Starts | None = None
    own: dict[str, Any] = {}  # whatever else the workers need, as data for JSON
    limits: Limits = Limits()


class Desk(NamedTuple):
    """What an experiment offers to `terms`. Whatever that asks for is copied for the run."""

    engines: Sequence[str]
    engine: Callable[[str], ProgramBot]
    # From an option's name to its file: the name in the run's copy, and the path here.
    file: Callable[[str], tuple[str, Path]]


class Record(NamedTuple):
    """A stored game, by seat."""

    run_id: str
    started_at: datetime  # the run
    options: Mapping[str, Value]
    game_id: int
    pair_id: int
    ending: str
    labels: Sequence[str]
    scores: Sequence[float]
    errors: Sequence[str | None]
    moves: Sequence[Move]
    notes: Notes


class EngineGame(Game):
    """It has no bots of its own, and stores the moves of every game."""

    option_table: ClassVar[type[Settings]]
    engine_table: ClassVar[type[EngineTable]]
    required_bots, required_attributes = (), ("option_table", "engine_table", "record_format")
    bots: Mapping[str, Bot] = {}
    deterministic = False
    needs_trial = False
    terms: Terms

    @abstractmethod
    def draw_up(self, options: Any, desk: Desk) -> Terms:
        """`options` is an `option_table`."""

    @abstractmethod
    def equip(self, options: Any, table: Any, take: Take) -> dict[str, Any]:
        """A bot's `settings`, as data for JSON, from its `engine_table`."""

    @abstractmethod
    def genes_of(self, bot: ProgramBot, names: Iterable[str]) -> dict[str, Gene]:
        """After `prepare`: these of the engine's own settings as genes, under the same names."""

    @abstractmethod
    def follower(self, options: Mapping[str, Value], notes: Notes) -> Follower:
        """The start of a stored game."""

    @abstractmethod
    def write_record(self, record: Record) -> str: ...

    def write_positions(self, record: Record) -> str:
        """Its positions as training data, a line for each."""
        raise InputError(f"{self.name} does not write its positions")

    def cpus_of(self, settings: Mapping[str, Any]) -> float:
        return 1

    def cluster_remarks(self, bots: Sequence[ProgramBot]) -> list[str]:
        """What to say before these bots play on other machines."""
        return []

    def facts_about(self, bot: Bot) -> list[str]:
        return []

    def engine_keys(self) -> dict[str, dict[str, str]]:
        return {
            name: {key: field.description or "" for key, field in table.model_fields.items()}
            for name, table in (("options", self.option_table), ("engines", self.engine_table))
        }

    def under(self, terms: Terms) -> Self:
        game = copy.copy(self)
        game.terms, game.starts = terms, terms.starts
        return game


def flat(options: Mapping[str, Any]) -> dict[str, Any]:
    """The keys of a table among them become `table.key`, as a flag spells them."""
    pairs = {}
    for name, value in options.items():
        is_table = isinstance(value, dict) and value
        pairs |= {f"{name}.{key}": x for key, x in value.items()} if is_table else {name: value}
    return pairs


def nested(options: Mapping[str, Any]) -> dict[str, Any]:
    """Undoes `flat`. Of a value and a table of one name, the later holds."""
    tables: dict[str, Any] = {}
    for path, value in options.items():
        name, dot, key = path.partition(".")
        earlier = tables[name] if isinstance(tables.get(name), dict) else {}
        tables[name] = earlier | {key: value} if dot else value
    return tables
