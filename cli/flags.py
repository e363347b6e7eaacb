"""The arguments and flags that several commands share."""

import math
import tomllib
from typing import Annotated, Any, Literal

from typer import Argument, Option

from ..ai.errors import InputError

Game = Annotated[str, Argument(metavar="GAME|FILE.toml", help="A game's name or an experiment.")]
Entrants = Annotated[
    list[str] | None,
    Argument(
        metavar="PLAYER...", help="A bot, a genome file or cmd:COMMAND. LABEL=PLAYER names it."
    ),
]
Games = Annotated[int | None, Option("--games", metavar="N", help="The budget, in games.")]
Minutes = Annotated[
    float | None,
    Option("--minutes", metavar="N", help="The budget, in minutes. It chooses --games."),
]
Seed = Annotated[int | None, Option("--seed", metavar="N", help="Fixes every game. Default: 0.")]
Seats = Annotated[int | None, Option("--players", metavar="N", help="The seats in each game.")]
Objective = Annotated[
    str | None, Option("--objective", metavar="NAME", help="rank, score, log-score or relative.")
]
Workers = Annotated[int | None, Option("--workers", metavar="N", help="Default: one per core.")]
Parallel = Annotated[
    int | None,
    Option("--parallel-games", metavar="N", help="Games in flight, which keep workers busy."),
]
Out = Annotated[
    str | None,
    Option("--out", metavar="DIR", help="The run's folder, s3://… or gs://…. Default: runs/NAME."),
]
Address = Annotated[
    str | None,
    Option("--address", metavar="HOST:PORT", help="A Ray head. Default: a private Ray here."),
]
Options = Annotated[
    list[str] | None,
    Option("--option", metavar="KEY=VALUE", help="An option of the game or referee."),
]
Limits = Annotated[
    list[str] | None,
    Option(
        "--limit",
        metavar="[LABEL.]KEY=VALUE",
        help="Programs' seconds, as in turn=0.05, or one player's, as in new.turn=0.1.",
    ),
]
Seeds = Annotated[
    str | None,
    Option("--seeds", metavar="LIST|FILE", help="Play these seeds, as in 7,12,100..199."),
]
Gauntlet = Annotated[
    bool, Option("--gauntlet", help="One opponent at a time, even if all would fit one table.")
]
Json = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]
Markdown = Annotated[bool, Option("--markdown", help="Print the result as Markdown.")]
RequireGain = Annotated[
    bool, Option("--require-gain", help="Exit with status 3 unless a gain is proven.")
]
Form = Literal["text", "json", "markdown"]


def form(json: bool, markdown: bool) -> Form:
    if json and markdown:
        raise InputError("give either --json or --markdown")
    return "json" if json else "markdown" if markdown else "text"


def parse_options(options: list[str] | None) -> dict[str, Any] | None:
    parsed = {}
    for option in options or ():
        key, equals, text = (part.strip() for part in option.partition("="))
        if not (key and equals):
            raise InputError(f"--option takes KEY=VALUE, not {option!r}")
        parsed[key] = _value(text)
    return parsed or None


def parse_limits(limits: list[str] | None) -> dict[str, Any] | None:
    """The table `[limits]`. A label may itself hold dots and equals signs."""
    shared, by_player = {}, {}
    for limit in limits or ():
        name, _, text = (part.strip() for part in limit.rpartition("="))
        label, _, key = name.rpartition(".")
        if not key:
            raise InputError(f"--limit takes KEY=VALUE, as in turn=0.05, not {limit!r}")
        table = by_player.setdefault(label, {}) if label else shared
        table[key.lower().replace("-", "_")] = _value(text)
    return shared | ({"players": by_player} if by_player else {}) or None


def _value(text: str) -> Any:
    """As in an experiment file, except that text needs no quotes."""
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text
    if isinstance(value, float) and not math.isfinite(value):  # a word, as in tc=inf
        return text
    return value if isinstance(value, int | float | str) else text
