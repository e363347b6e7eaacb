"""A step, as a page is sent it: the answers that were due together, and the position after them."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from ...ai.game import Move
from ...ai.protocol import Breach
from . import Board, Sequel

MAX_SHOWN = 2000  # characters of a program's answer


def play(board: Board[Any], move: Move) -> bool:
    """Apply a stored move, and say whether it was an answer that the referee took."""
    if move.line is None:
        board.forfeit(move.seat)
        return False
    try:
        board.answer(move.seat, move.line)
    except Breach:  # the seat forfeits, as it did then
        return False
    return True


def told(board: Board[Any], move: Move, viewers: Collection[int]) -> dict[str, Any]:
    """A legal move, or a resignation."""
    if move.line is None:
        return {"seat": move.seat, "line": None, "text": "resigns"}
    return {"seat": move.seat, **board.tell(move.seat, text_of(move.line), viewers)._asdict()}


def with_sequels(moves: list[dict[str, Any]], sequels: Iterable[Sequel]) -> list[dict[str, Any]]:
    """The moves of a step, of which the last carries what came of them."""
    if moves and (found := [sequel._asdict() for sequel in sequels]):
        return [*moves[:-1], moves[-1] | {"sequels": found}]
    return moves


def frame(
    board: Board[Any], moves: Sequence[Any], viewers: Collection[int], is_last: bool
) -> dict[str, Any]:
    return {
        "moves": moves,
        "position": board.position(viewers),
        "headline": board.headline(),
        "ending": board.ending() if is_last else "",
    }


def seat_names(labels: Sequence[str]) -> list[str]:
    """Namesakes, such as one bot in two seats, are told apart by their seats."""
    uses = Counter(label.casefold() for label in labels)
    return [
        f"{label} (seat {seat})" if uses[label.casefold()] > 1 else label
        for seat, label in enumerate(labels)
    ]


def text_of(line: bytes) -> str:
    return line.decode(errors="backslashreplace").strip()[:MAX_SHOWN]
