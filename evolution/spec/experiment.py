"""An experiment: everything that a user can say about a run, in a file, in flags or in Python."""

import itertools
import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from ...ai.arrays import MAX_VALUES
from ...ai.errors import unknown
from ...ai.game import MAX_SEATS
from ...ai.genes import MAX_GENES, Value
from ...analytics.objective import RANKS, Name, Objective
from ...analytics.stats.sprt import Sprt
from ...analytics.store.interface import Store
from ...analytics.store.locations import open_store
from ...cluster.pool.opening import Placement
from ...runner.engine_game import flat
from ...runner.programs.settings import Cases, Limits, RefereeSettings
from ...runner.sources.project import LANGUAGES, Commands
from ..optimizers.registry import OPTIMIZERS
from .reading import read_toml, validated
from .scores import read_reference
from .seeds import MAX_SEEDS

MAX_GAMES = 2_000_000_000  # there are 2**31 - 1 seeds, and none is used twice
MAX_MINUTES = 100_000
MAX_WORKERS = 100_000
MAX_ENGINES = 1000
MAX_PARALLEL_GAMES = 20_000_000

BUDGETS = {"games", "minutes"}
Count = Annotated[int, Field(ge=1, le=MAX_GAMES)]
Workers = Annotated[int, Field(ge=1, le=MAX_WORKERS)]
# A bot's name, a genome file, `cmd:COMMAND`, `src:FILE`, `git:REV`, `run:DIR:LABEL`, any of those
# after `LABEL=`, or genes by name.
PlayerName = str | Mapping[str, Value | list[Any]]
GameName = str | Path | Callable[..., Any]


class SprtSettings(BaseModel):
    """An experiment's `sprt`."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    elo0: float
    elo1: float
    model: Literal["logistic", "normalised", "score"] = "logistic"
    alpha: float = 0.05
    beta: float = 0.05

    @model_validator(mode="before")
    @classmethod
    def _from_bounds(cls, given: Any) -> Any:
        return _sprt_table(given)

    @field_validator("model", mode="before")
    @classmethod
    def _either_spelling(cls, given: Any) -> Any:
        return str(given).lower().replace("normalized", "normalised")

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.test()
        return self

    def test(self) -> Sprt:
        """Only a race has bounds in score. They may be of any size, so this scales them."""
        if self.model != "score":
            return Sprt(**self.model_dump())
        size = max(abs(self.elo0), abs(self.elo1)) or 1
        return Sprt(self.elo0 / size, self.elo1 / size, alpha=self.alpha, beta=self.beta)


class Experiment(BaseModel):
    """docs/keys.md describes every key."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    # What is played
    game: str | Callable[..., Any] | None = None
    players: int | None = Field(default=None, ge=1, le=MAX_SEATS)
    cases: Cases | None = None
    objective: Name | None = None
    lower_is_better: bool = False
    failed_score: float | None = None
    unseen_failures: float = Field(default=RANKS.unseen_failures, ge=0, le=1)
    reference: dict[int, Annotated[float, Field(ge=0)]] = {}
    options: dict[str, Value] = {}
    bot: str = "default"
    genes: dict[str, Any] = Field(default={}, max_length=MAX_GENES)
    constraints: list[str] = Field(default=[], max_length=MAX_VALUES)
    openbench: str | None = None
    batch: bool = False
    mirrored: bool | None = None
    command: str | None = None
    source: str | None = None
    languages: dict[str, Commands] = {}
    engines: dict[str, dict[str, Any]] = Field(default={}, max_length=MAX_ENGINES)
    referee: RefereeSettings | None = None
    limits: Limits = Limits()
    files: list[str] = []
    pip: list[str] = []
    build: str | None = None
    seed: int = Field(default=0, ge=0, lt=2**63)
    games: Count | None = None
    minutes: float | None = Field(default=None, gt=0, le=MAX_MINUTES)
    parallel_games: int | None = Field(default=None, ge=1, le=MAX_PARALLEL_GAMES)

    # Training
    optimizer: str = "auto"
    tune: list[str] | None = None
    start: PlayerName | None = Field(default=None, alias="from")
    opponents: list[PlayerName] = Field(default=[], max_length=64)
    field: list[PlayerName] = Field(default=[], max_length=64)
    rating: Literal["trueskill", "weng-lin"] = "trueskill"
    verify_games: Count | None = None

    # Matches, leagues and races
    entrants: list[PlayerName] = []
    sprt: SprtSettings | None = None
    gauntlet: bool = False
    seeds: str | None = None
    decide_all: bool = False

    # Where and for how long, which changes no result
    name: str | None = Field(default=None, pattern=r"^\w[\w .+-]{0,99}$")
    out: str | None = None
    address: str | None = None
    workers: Workers | None = None
    min_workers: int = Field(default=0, ge=0, le=MAX_WORKERS)
    max_workers: Workers | None = None
    max_hours: float | None = Field(default=None, gt=0)
    moves_mb: float = Field(default=100, ge=0, le=1e7)
    bots_mb: float = Field(default=32, ge=0, le=1e7)
    game_timeout: float = Field(default=300, gt=0, le=1e6)

    # Filled in by `load`: the tables named after optimisers, and where relative paths start.
    tables: dict[str, Any] = Field(default={}, exclude=True)
    folder: Path = Field(default=Path(), exclude=True)
    # Paths in flags start in the working folder, even where the experiment is a file elsewhere.
    overridden: frozenset[str] = Field(default=frozenset(), exclude=True)
    # Whether it is on its way to a cluster as a job, and so will not be played here.
    submitted: bool = Field(default=False, exclude=True)

    @field_validator("seeds", mode="before")
    @classmethod
    def _seeds_as_text(cls, given: Any) -> Any:
        """One reader then explains every mistake."""
        if isinstance(given, str) or given is None:
            return given
        seeds = itertools.islice(given, MAX_SEEDS + 1) if isinstance(given, Iterable) else [given]
        return ",".join(map(str, seeds))

    @field_validator("optimizer")
    @classmethod
    def _known_optimizer(cls, name: str) -> str:
        if name.lower() not in OPTIMIZERS:
            raise unknown("optimizer", name, OPTIMIZERS)
        return name.lower()

    @field_validator("engines")
    @classmethod
    def _names_of_players(cls, given: dict[str, Any]) -> dict[str, Any]:
        seen = set()
        for name in given:
            if not (re.fullmatch(r"[^=:@/]{1,100}", name) and name.isprintable()):
                raise ValueError(f"{name!r:.120} must be up to 100 letters without =, :, @ or /")
            if name.lower() in seen:
                raise ValueError(f"two are called {name}, as letter case does not count")
            seen.add(name.lower())
        return given

    @field_validator("languages")
    @classmethod
    def _known_languages(cls, given: dict[str, Commands]) -> dict[str, Commands]:
        for name in given:
            if name.lower() not in LANGUAGES:
                raise unknown("language", name, LANGUAGES)
        return {name.lower(): commands for name, commands in given.items()}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.cases and (self.game or self.referee or self.players != 1):
            raise ValueError(
                "[cases] is a game of one seat. Leave out `game`, `referee` and `players`"
            )
        if (self.game is None) == (self.referee is None) and not self.is_solver:
            raise ValueError("give either a `game` or a `referee`, or for a solver players = 1")
        self._check_objective()
        if self.source is not None and self.command:
            raise ValueError(
                "give either a `source` or a `command`. To start a source in your own way, set"
                " `run` under [languages.NAME]"
            )
        if self.source and Path(self.source).name in re.split(r"[\s/;'\"]", self.build or ""):
            raise ValueError(
                f"`build` cannot build the source {self.source}. To change how a source is built,"
                " set `build` under [languages.NAME], as in [languages.cpp]"
            )
        if self.games and self.minutes:
            raise ValueError("give a budget either in `games` or in `minutes`")
        if self.min_workers > (self.max_workers or MAX_WORKERS):
            raise ValueError("min_workers is above max_workers")
        return self

    def _check_objective(self) -> None:
        scoring = self.scoring
        if self.reference and scoring.objective != "relative":
            raise ValueError('a `reference` needs objective = "relative"')
        if self.failed_score is not None and not scoring.by_score:
            raise ValueError('a `failed_score` needs an objective such as "score"')
        if (stated := self.failed_score) is not None and scoring.objective != "score":
            is_log = scoring.objective == "log-score"
            if stated < 0 or (stated == 0 and (is_log or self.lower_is_better)):
                raise ValueError(f"under {scoring.objective}, `failed_score` must be above 0")
        if self.sprt and self.sprt.model == "score" and not scoring.by_score:
            raise ValueError('the test\'s model "score" needs an objective such as "score"')

    @field_validator("objective", mode="before")
    @classmethod
    def _any_spelling(cls, given: Any) -> Any:
        return given.strip().lower().replace("_", "-") if isinstance(given, str) else given

    @property
    def scoring(self) -> Objective:
        return Objective.of({key: getattr(self, key) for key in Objective.model_fields})

    @property
    def is_solver(self) -> bool:
        """Whether its programs get cases, and no game or referee."""
        return self.players == 1 and self.game is None and self.referee is None

    @property
    def has_program(self) -> bool:
        """Whether its `default` is a program of the user's."""
        return bool(self.command) or self.source is not None

    @property
    def is_for_cluster(self) -> bool:
        """Whether other machines than this one may play it."""
        return bool(self.address) or self.submitted

    @property
    def optimizer_settings(self) -> BaseModel:
        return self.tables.get(self.optimizer) or OPTIMIZERS[self.optimizer].settings()

    @property
    def placement(self) -> Placement:
        return Placement(self.address, self.workers, self.min_workers, self.max_workers)

    def store(self) -> Store | None:
        """The run's folder or bucket, if `out` names one."""
        if not (out := self.out):
            return None
        from_file = "://" not in out and "out" not in self.overridden
        return open_store(self.folder / Path(out).expanduser() if from_file else out)

    def base(self, key: str) -> Path:
        """The folder in which the relative paths under a key start."""
        return Path.cwd() if key in self.overridden else self.folder

    @classmethod
    def load(cls, game: GameName, **overrides: Any) -> Self:
        """A game's name, a function or an experiment file, with every override that is not None."""
        overrides = {key: _plain(value) for key, value in overrides.items() if value is not None}
        if "start" in overrides:  # `from` is a keyword in Python
            overrides["from"] = overrides.pop("start")
        given, where, folder = {"game": _plain(game)}, "", Path.cwd()
        if not callable(game) and str(game).lower().endswith(".toml"):
            path = Path(game).expanduser()
            given, where, folder = read_toml(path), str(path), path.absolute().parent
            overrides.setdefault("name", given.get("name", _file_name(path.stem)))
        if ".py" not in str(name := given.get("game")) and isinstance(name, str):
            for part in (given, overrides):  # a function takes its options as they are
                part |= {"options": flat(o)} if isinstance(o := part.get("options"), dict) else {}
        if "sprt" in given:  # so that a flag can add to its bounds
            given["sprt"] = _sprt_table(given["sprt"])
        if overrides.keys() & BUDGETS:  # a flag replaces the file's budget, in either unit
            given = {key: value for key, value in given.items() if key not in BUDGETS}
        for key, value in overrides.items():
            depth = {"from": 0, "limits": 3}.get(key, 1)
            given[key] = _merged(given.get(key), value, depth)
        if "cases" in given:
            given.setdefault("players", 1)
        if isinstance(file := given.get("reference"), str):
            given["reference"] = read_reference(
                (Path.cwd() if "reference" in overrides else folder) / file
            )
        by_score = (
            given.get("objective", "score" if given.get("players") == 1 else "rank") != "rank"
        )
        if by_score and isinstance(test := _sprt_table(given.get("sprt")), dict):
            given["sprt"] = {"model": "score"} | test
        keys = [f.alias or name for name, f in cls.model_fields.items() if not f.exclude]
        for key in given.keys() - {*keys, *OPTIMIZERS}:
            error = unknown("key", key, [*keys, *OPTIMIZERS])
            raise type(error)(f"{where}: {error}") if where else error
        tables = {
            name: validated(kind.settings, given.pop(name), f"{where} [{name}]".lstrip())
            for name, kind in OPTIMIZERS.items()
            if name in given
        }
        options = overrides.get("options")
        named = [f"options.{key}" for key in options] if isinstance(options, dict) else []
        filled = {"tables": tables, "folder": folder, "overridden": frozenset([*overrides, *named])}
        return validated(cls, given | filled, where)


def _sprt_table(given: Any) -> Any:
    if isinstance(given, list | tuple) and len(given) == 2:
        return {"elo0": given[0], "elo1": given[1]}
    return given


def _merged(old: Any, new: Any, depth: int) -> Any:
    """Tables are joined key by key, down to this depth."""
    if not (depth and isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {key: _merged(old.get(key), value, depth - 1) for key, value in new.items()}


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _file_name(text: str) -> str:
    return "".join(c if c.isalnum() or c == "_" else "-" for c in text).strip("-")[:60] or "run"
