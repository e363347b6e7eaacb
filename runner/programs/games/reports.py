"""What a referee that started the bots itself says about the game: scores, a log, or JSON."""

import itertools
import json
import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from ...loop.failures import Void, quote
from ..processes.stderr import MAX_TAGS, Stderr
from .table import REFEREE, ProgramTable

MAX_LOG = 1 << 28

_NUMBER = re.compile(r"[-+]?[0-9]{1,18}(\.[0-9]+)?")
_PARAMETER = re.compile(r"([\w.-]+) *=(.*)")


class _Log(BaseModel):
    """The file of a new-style referee's `-l`. Its lists hold one chunk of text per turn."""

    errors: dict[str, list[str | None]] | None = None
    outputs: dict[str, list[str | None]] | None = None
    fail_cause: Any = Field(default=None, alias="failCause")


class _Attribute(BaseModel):
    name: str
    player: int | None = None
    turn: Annotated[int, Field(ge=0, lt=2**31)] | None = None
    value: Any


class _Result(BaseModel):
    """One game, as psyleague and cgarena read it. `scores` is optional and Tiltyard's own."""

    model_config = ConfigDict(allow_inf_nan=False)

    ranks: list[float]
    errors: list[int] | None = None
    scores: list[float] | None = None
    test_data: dict[str, Any] | None = None
    player_data: list[dict[str, Any] | None] | None = None
    attributes: list[_Attribute] | None = None

    @model_validator(mode="before")
    @classmethod
    def _rank_of_one_seat(cls, given: Any) -> Any:
        scores = given.get("scores") if isinstance(given, dict) else None
        return {"ranks": [0]} | given if isinstance(scores, list) and len(scores) == 1 else given


_RESULTS = TypeAdapter(Annotated[list[_Result], Field(min_length=1)])


def read_scores(output: bytes, table: ProgramTable, negative_is_error: bool) -> None:
    """One score per seat, and after them the game's parameters."""
    scores: list[float] = []
    parameters = []
    for line in output.decode("utf-8-sig", errors="replace").splitlines():
        if len(scores) >= table.seats:
            parameters.append(_PARAMETER.fullmatch(line.strip()))
        elif all(_NUMBER.fullmatch(word) for word in line.split()):
            scores += map(float, line.split())
    if len(scores) != table.seats:
        raise _no_result(f"{len(scores)} scores for {table.seats} players", output, table)
    table.scores = scores
    for found in itertools.islice(filter(None, parameters), MAX_TAGS):
        table.note(found[1], found[2].strip())
    for seat, score in enumerate(scores):
        if negative_is_error and score < 0:
            quoted_tail = table.stderr[seat].quoted_tail() if seat in table.stderr else ""
            table.errors[seat] = f"failed: the referee gave it the score {score:g}{quoted_tail}"


def read_log(file: Path, table: ProgramTable) -> None:
    """Take the bots' moves and stderr from the log. The result does not depend on having one."""
    if not file.is_file():
        return
    if file.stat().st_size > MAX_LOG:
        table.note("warning", f"the referee's log is over {MAX_LOG >> 20} MiB and was not read")
        return
    try:
        log = _Log.model_validate_json(file.read_text("utf-8-sig", errors="replace"))
    except ValidationError as error:
        table.note("warning", f"the referee's log is unreadable: {_first_problem(error)}")
        return
    for seat in range(table.seats):
        stderr = table.stderr[seat] = Stderr(table.batch.stderr_bytes)
        for chunk in filter(None, (log.errors or {}).get(str(seat), [])):
            stderr.feed(chunk.removesuffix("\n").encode() + b"\n")
    outputs = [(log.outputs or {}).get(str(seat), []) for seat in range(table.seats)]
    table.turns = max(sum(map(bool, chunks)) for chunks in outputs)
    for chunks in itertools.zip_longest(*outputs):
        table.moves += [(s, chunk.rstrip().encode()) for s, chunk in enumerate(chunks) if chunk]
    if log.fail_cause:
        raise Void(f"the referee failed ({quote(_spell(log.fail_cause))})")


def read_json(output: bytes, table: ProgramTable) -> None:
    """A list of results makes one game, in which the lowest sum of ranks wins."""
    text = output.decode("utf-8-sig", errors="replace").strip()
    try:
        results = _RESULTS.validate_json(text if text.startswith("[") else f"[{text}]")
    except ValidationError as error:
        raise _no_result(_first_problem(error), output, table) from None
    for result in results:
        for key in ("ranks", "errors", "scores", "player_data"):
            given = getattr(result, key)
            if (given or key == "ranks") and len(given) != table.seats:
                raise _no_result(f"{len(given)} {key} for {table.seats} players", output, table)
    seats = range(table.seats)
    table.merits = [-sum(result.ranks[seat] for result in results) for seat in seats]
    table.scores = [sum(_score(result, seat) for result in results) for seat in seats]
    for result in results:
        _enter_data(result, table)
        for seat in itertools.compress(seats, result.errors or ()):
            table.errors[seat] = "failed: the referee reported an error"


def _score(result: _Result, seat: int) -> float:
    """The referee's score, or else the number of players beaten."""
    if result.scores:
        return result.scores[seat]
    return sum(other > result.ranks[seat] for other in result.ranks)


def _enter_data(result: _Result, table: ProgramTable) -> None:
    for seat, data in [(None, result.test_data), *enumerate(result.player_data or ())]:
        for key, value in (data or {}).items():
            table.note(key, _spell(value), seat)
    for attribute in result.attributes or ():
        if attribute.player is None or 0 <= attribute.player < table.seats:
            table.note(attribute.name, _spell(attribute.value), attribute.player, attribute.turn)


def _spell(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _first_problem(error: ValidationError) -> str:
    first = error.errors()[0]
    where = ".".join(part for part in first["loc"] if isinstance(part, str))
    return quote(f"{where}: {first['msg']}".removeprefix(": "))


def _no_result(problem: str, output: bytes, table: ProgramTable) -> Void:
    printed = f"{problem}, in '{quote(output.strip())}'" if output.strip() else "nothing on stdout"
    return Void(f"the referee printed no result: {printed}{table.stderr[REFEREE].quoted_tail()}")
