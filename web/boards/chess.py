"""The chessboard, for replays."""

from collections.abc import Collection, Sequence
from typing import Any

from ...engine.chess.fen import squares
from ...runner.chess.pgn import COLOURS, ENDINGS, ending_text
from ...runner.chess.scoresheet import Scoresheet
from . import Board, Told

# By a castling's notation: the file of its rook in standard chess, and where king and rook go.
CASTLINGS = {"O-O": "hgf", "O-O-O": "acd"}


class ChessBoard(Board[Scoresheet]):
    """Draws a replay of chess."""

    playable = False
    step_seconds = 0.8

    def __init__(self, referee: Scoresheet) -> None:
        super().__init__(referee)
        self._ending = ""

    def position(self, viewers: Collection[int]) -> dict[str, Any]:
        """`squares` go from a8 to h1. `paths` has the start and end of each piece last moved."""
        board, fen = self.referee.position.board, self.referee.position.fen()
        return {
            "squares": squares(fen.split()[0]).replace("/", ""),
            "check": str(board.king(board.side_to_move())) if board.checkers() else None,
            "fen": fen,
            "paths": self._paths(),
        }

    def headline(self) -> str:
        position, written = self.referee.position, self.referee.written
        if self._ending:
            return f"After move {written[-1].number}" if written else "The start"
        return f"Move {position.board.fullmove_number}: {COLOURS[position.side]}"

    def conclude(self, ending: str, ranks: Sequence[int | None]) -> None:
        words = ending_text(ending, ranks[0] == 1) if ending in ENDINGS else ending.capitalize()
        self._ending = f"{words}."

    def ending(self) -> str:
        return self._ending

    def tell(self, seat: int, line: str, viewers: Collection[int]) -> Told:
        move = self.referee.written[-1]
        return Told(move.uci, f"{move.number}{'…' if seat else '.'} {move.san} ({move.comment})")

    def _paths(self) -> list[tuple[str, str]]:
        if not self.referee.written:
            return []
        move = self.referee.written[-1]
        start, end = move.uci[:2], move.uci[2:4]
        if not (files := CASTLINGS.get(move.san.rstrip("+#"))):
            return [(start, end)]
        corner, king, rook = (file + start[1] for file in files)
        # In Chess960, a castling is written as the king taking its own rook.
        return [(start, king), (end if self.referee.position.chess960 else corner, rook)]


BOARD = ChessBoard
