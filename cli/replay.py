"""`tiltyard replay`"""

import textwrap
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from .output import show, show_table

if TYPE_CHECKING:
    from ..evolution.inspect.replay import Replay, Seat


def replay(
    run: Annotated[str, Argument(metavar="RUN", help="A run's folder.")],
    game_id: Annotated[int, Argument(metavar="GAME_ID", help="As in the `games` view.")],
    again: Annotated[
        bool, Option("--again", help="Run the programs that the run has stored, for all of stderr.")
    ] = False,
) -> None:
    """Print a game turn by turn, with its result and the tail of each program's stderr."""
    from ..evolution.inspect.replay import replay

    game = replay(run, game_id, again or None)
    players = " against ".join(seat.label for seat in game.seats)
    seed = "" if game.shown_seed is None else f", seed {game.shown_seed}"
    show(f"Game {game.game_id} of {game.run.game}{seed}: {players}")
    positions = game.positions()
    show_block("Start", next(positions))
    for number, (turn, position) in enumerate(zip(game.turns, positions, strict=True), start=1):
        moves = [
            f"Seat {move.seat}: {'(no answer)' if move.line is None else _text(move.line)}"
            for move in turn
        ]
        show_block(f"Turn {number}", "\n".join([*moves, position]))
    _show_result(game)
    failed = game.ending == "void" or any(seat.error for seat in game.seats)
    if not (game.turns or game.stderr or failed):
        raise Exit(1)


def show_block(title: str, body: str | bytes) -> None:
    if body:
        show(f"\n{title}:\n{textwrap.indent(_text(body).replace(chr(13), '').rstrip(), '  ')}")


def show_stderr(tails: Mapping[int, str], is_whole: bool = False) -> None:
    for seat, tail in tails.items():
        whose = "the game or referee" if seat < 0 else f"seat {seat}"
        show_block(f"{'All' if is_whole else 'The end'} of stderr of {whose}", tail)


def _show_result(game: "Replay") -> None:
    from ..analytics.wording import counted

    show_stderr(game.stderr, game.has_whole_stderr)
    notes = [
        f"{key} = {value}" + _place("seat", seat) + _place("turn", turn)
        for seat, turn, key, value in game.notes
    ]
    show_block("Notes", "\n".join(notes))
    length = f", after {counted(game.length, 'turn')}" if game.length else ""
    show(f"\nEnding: {game.ending}{length}")
    rows = [[str(number), *_cells(seat)] for number, seat in enumerate(game.seats)]
    show_table(["seat", "player", "rank", "score", "error"], rows)
    for remark in game.remarks:
        show(remark)


def _cells(seat: "Seat") -> list[str]:
    score = "-" if seat.score is None else f"{seat.score:g}"
    return [seat.label, str(seat.rank or "-"), score, seat.error or ""]


def _place(kind: str, number: int | None) -> str:
    return "" if number is None else f" ({kind} {number})"


def _text(line: str | bytes) -> str:
    return line if isinstance(line, str) else line.decode(errors="backslashreplace")
