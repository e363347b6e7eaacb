"""An experiment's `[limits]` and its `referee`."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from ...ai.errors import unknown
from ...ai.game import MAX_SEATS
from ...ai.protocol import Clock
from .commands.placeholders import ALL_PLAYERS, ONE_PLAYER, SEED

DAY = 86_400
Seconds = Annotated[float, Field(gt=0, le=DAY)]
Margin = Annotated[float, Field(ge=0, le=DAY)]

CLOCK_KEYS = set(Clock._fields)

_ALIASES = {"psyleague": "json", "cgarena": "json", "brutaltester-new": "brutaltester"}
_MOST_SEATS = {"brutaltester": 8, "brutaltester-old": 10}


class Limits(BaseModel):
    """What a program may use. Times are in seconds; those left out are the game's own."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    first_turn: Seconds | None = None
    turn: Seconds | None = None
    game: Seconds | None = None
    # An answer that is late by no more than this still counts.
    grace: Margin = 0.1
    # The first turn's clock waits this long for a program to begin reading its input.
    start_up: Margin = 3.0
    memory_mb: int | None = Field(default=None, ge=1, le=2**30)
    referee: Seconds = 60.0
    cpus: float = Field(default=1, gt=0, le=1024)
    # By label: the times of `CLOCK_KEYS` that differ for that player.
    players: dict[str, dict[str, Seconds]] = {}

    @field_validator("players")
    @classmethod
    def _only_times(cls, given: dict[str, dict[str, float]]) -> dict[str, dict[str, float]]:
        for key in (key for own in given.values() for key in own if key not in CLOCK_KEYS):
            raise unknown("time limit", key, Clock._fields)
        return given

    def clock(self, usual: Clock) -> Clock:
        return Clock(
            self.first_turn or usual.first_turn, self.turn or usual.turn, self.game or usual.game
        )


class Cases(BaseModel):
    """An experiment's `[cases]`: where a solver's input comes from, and its score."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    input: str | None = None  # a pattern of files
    generator: str | None = None
    interactive: str | None = None
    scorer: str | None = None
    pattern: str | None = Field(default=None, max_length=1000)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.input and self.generator:
            raise ValueError("give either `input` or `generator`")
        if self.interactive and "{solver}" not in self.interactive.lower():
            raise ValueError('`interactive` must say where the solver goes: "./tester {solver}"')
        if self.scorer and "{output}" not in self.scorer.lower():
            raise ValueError('`scorer` must be given the output: "./vis {input} {output}"')
        try:
            if self.pattern is not None and re.compile(self.pattern).groups != 1:
                raise ValueError(r"`pattern` must have one group, as in 'Score = (\d+)'")
        except re.error as error:
            raise ValueError(f"`pattern` is no regular expression: {error}") from None
        return self


class RefereeSettings(BaseModel):
    """A user's referee, and the convention that it follows."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    command: str
    protocol: Literal["brutaltester", "brutaltester-old", "json"] = "brutaltester"
    # How a brutaltester referee learns the seed, "" for not at all. See `seed_text`.
    seed: str | None = None
    # The next three are for new-style brutaltester referees only.
    log: bool = True
    negative_is_error: bool = True
    check_exit_status: bool = True

    @field_validator("protocol", mode="before")
    @classmethod
    def _resolve_alias(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        name = given.strip().lower().replace("_", "-")
        return _ALIASES.get(name, name)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.seed and not SEED.search(self.seed):
            raise ValueError('`seed` must hold {seed}, as in "-seed {seed}" or "###Seed {seed}"')
        if self.protocol == "json":
            if self.seed:
                raise ValueError("a JSON referee takes its seed from {SEED} in its command")
            if not self.max_seats:
                raise ValueError(
                    "the command of a JSON referee must say where the bots go:"
                    " add {P1} {P2}, %P1% %P2% or {PLAYERS}"
                )
        elif ONE_PLAYER.search(self.command) or ALL_PLAYERS.search(self.command):
            raise ValueError(
                "Tiltyard itself hands the bots to a brutaltester referee: take them out of the"
                ' command, or set protocol = "json" if it prints JSON'
            )
        return self

    @property
    def max_seats(self) -> int:
        if self.protocol != "json":
            return _MOST_SEATS[self.protocol]
        if ALL_PLAYERS.search(self.command):
            return MAX_SEATS
        named = {int(new or old) for new, old in ONE_PLAYER.findall(self.command)}
        return next(n for n in range(MAX_SEATS + 1) if n == MAX_SEATS or n + 1 not in named)

    @property
    def is_told_seed(self) -> bool:
        """In its command or its input. Any referee also finds it in its environment."""
        return bool(self.seed_text(0) or SEED.search(self.command))

    def seed_text(self, seed: int) -> str:
        """The arguments (new style) or the line (old style) that carry the seed.

        Old-style referees get none unasked: some take `###Seed` for the start of the game.
        """
        usual = "-d seed={seed}" if self.protocol == "brutaltester" else ""
        return SEED.sub(str(seed), usual if self.seed is None else self.seed)

    def flag_advice(self, stderr: str) -> str:
        """For a new-style referee that gave up at once: the settings behind the flags it got."""
        if self.log and re.search(r"(?i)(unrecognized|unknown|invalid|illegal).*\W-l\b", stderr):
            return ". If it does not take `-l FILE`, set log = false under [referee]."
        if self.seed is None:
            return (
                ". If it does not take `-d seed=N`, set `seed` under [referee]:"
                ' seed = "-seed {seed}" for one built by cgarena\'s guide, or seed = "" for none.'
            )
        return ""
