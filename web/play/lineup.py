"""Who can sit down at a table, and what a request for a table comes to."""

import re
import secrets
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ...ai.arrays import loose
from ...ai.builtin import BuiltinGame
from ...ai.errors import InputError, unknown
from ...ai.game import MAX_SEATS
from ...ai.genes import Value, decode, encode
from ...analytics.errors import RunError
from ...analytics.store.interface import Store
from ...analytics.store.manifest import read_manifest
from ...evolution.inspect.replay import builtin_game_of
from ...evolution.people.records import WITH_BOT, Entrant, stamp
from ...evolution.spec.genome_file import CHAMPION, GenomeFile
from ...runner.catalogue import GAMES, builtin_game
from ..boards import Board, board_for
from ..pages import folder_of
from .table import TableSetup

SEEDS = 2**31 - 1
MAX_NAME = 40
NORMAL = "normal"
CHAMPION_OF = "champion of "
# What pages add to a bot's name: its strength, its seat or its number.
_SUFFIXES = re.compile(r"( \([^()]*\)| ?#\d+)+$")
_BLANK_LETTERS = "\u115f\u1160\u2800"  # Hangul's fillers, and Braille without dots


class SeatRequest(BaseModel):
    """A person's name, or one of `opponents` with a strength."""

    model_config = ConfigDict(extra="forbid")

    person: str | None = None
    opponent: str = "default"
    strength: str = NORMAL


class TableRequest(BaseModel):
    """A request for a new table."""

    model_config = ConfigDict(extra="forbid")

    game: str
    seats: list[SeatRequest] = Field(max_length=MAX_SEATS)
    options: dict[str, Value] = {}
    seed: int | None = Field(default=None, ge=0, lt=SEEDS)


def playable() -> dict[str, type[Board[Any]]]:
    return {name: board for name in GAMES if (board := board_for(name)) and board.playable}


def opponents(game: BuiltinGame, runs: Mapping[str, Store]) -> dict[str, Entrant]:
    """The game's bots by name, and then each run's champion as `champion of RUN`."""
    bots = [Entrant(name, name, {}) for name in game.bots]
    return {entrant.label: entrant for entrant in (*bots, *_champions(game, runs))}


def strengths(game: BuiltinGame, opponent: Entrant) -> dict[str, dict[str, Value]]:
    """The genes to override for each strength that makes a difference to this bot."""
    genes, found = game.bots[str(opponent.bot)].genes, {}
    for name, values in playable()[game.name].strengths.items():
        if (own := {key: values[key] for key in values if key in genes}) or name == NORMAL:
            found[name] = own
    return found


def set_up(request: TableRequest, runs: Mapping[str, Store]) -> TableSetup:
    game, boards = builtin_game(request.game), playable()
    if game.name not in boards:
        raise InputError(f"people cannot play {game.name}. Choose from: {', '.join(boards)}.")
    if not game.min_seats <= len(request.seats) <= game.max_seats:
        seats = " to ".join(map(str, sorted({game.min_seats, game.max_seats})))
        raise InputError(f"{game.name} takes {seats} players, not {len(request.seats)}.")
    available = opponents(game, runs)
    entrants = [_entrant(game, seat, available) for seat in request.seats]
    people = [_as_read(entrant.label) for entrant in entrants if not entrant.bot]
    if not people:
        raise InputError("a table needs a person. For bots alone, use `tiltyard match`.")
    if len(set(people)) < len(people):
        raise InputError("two people have the same name. Give each their own.")
    options = encode(game.options, {**boards[game.name].options, **request.options}, "option")
    seed = secrets.randbelow(SEEDS) if request.seed is None else request.seed
    return TableSetup(
        game=game.name, seed=seed, options=decode(game.options, options), seats=entrants
    )


def _entrant(game: BuiltinGame, seat: SeatRequest, available: Mapping[str, Entrant]) -> Entrant:
    if seat.person is not None:
        return Entrant(_clean_name(seat.person, game))
    # A run may also be named as in its address.
    if not (opponent := available.get(seat.opponent) or available.get(folder_of(seat.opponent))):
        raise unknown("opponent", seat.opponent, available)
    if seat.strength not in (levels := strengths(game, opponent)):
        raise unknown(f"strength of {opponent.label}", seat.strength, levels)
    if seat.strength == NORMAL:
        return opponent
    # At another strength it is no longer the genome that its run has rated.
    genes = {**(opponent.genes or {}), **levels[seat.strength]}
    return replace(opponent, label=f"{opponent.label} ({seat.strength})", genes=genes, source=None)


def _clean_name(typed: str, game: BuiltinGame) -> str:
    name = " ".join(unicodedata.normalize("NFC", typed).split())
    categories, read = {unicodedata.category(c) for c in name}, _as_read(name)
    is_visible = any(unicodedata.category(c)[0] in "LNPS" for c in read)
    if len(name) > MAX_NAME or not is_visible or categories & {"Cc", "Cs"}:
        raise InputError(f"give each person a name of 1 to {MAX_NAME} printable characters.")
    # Ratings and the list of games know a player only by its label.
    is_bot = _SUFFIXES.sub("", read) in map(str.casefold, game.bots)
    if is_bot or read.startswith(CHAMPION_OF) or read.endswith(WITH_BOT):
        raise InputError(f"{name} would be taken for a bot. Choose another name.")
    return name


def _as_read(name: str) -> str:
    """Without what the eye cannot tell apart: letter case, and characters that show nothing."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    shown = (c for c in plain if unicodedata.category(c) != "Cf" and c not in _BLANK_LETTERS)
    return " ".join("".join(shown).split())


def _champions(game: BuiltinGame, runs: Mapping[str, Store]) -> Iterator[Entrant]:
    for name, run in runs.items():
        try:
            manifest = read_manifest(run)
            if manifest and builtin_game_of(manifest.run) is game:
                champion = GenomeFile.model_validate_json(run.read(CHAMPION))
                if champion.bot and champion.bot in game.bots:
                    encode(game.bots[champion.bot].genes, genes := loose(champion.genes))
                    source = stamp(manifest.run)
                    yield Entrant(CHAMPION_OF + folder_of(name), champion.bot, genes, source)
        except (FileNotFoundError, RunError, ValidationError, InputError):
            continue  # it has no champion, or none that today's bots can play
