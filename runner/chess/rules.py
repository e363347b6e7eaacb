"""One game of chess, as the game loop's rules. White has seat 0."""

from collections.abc import Callable

from ...ai.plugin import Breach, Move, Outcome, fingerprint_of
from ...engine.chess.fen import START
from ...engine.chess.rules import Position
from ..loop.failures import quote
from .adjudication import Adjudicator
from .book import Opening
from .scores import Score
from .settings import Options


class ChessRules:
    """A prompt is UCI's `position` command, and an answer is a move as UCI writes it."""

    def __init__(
        self, opening: Opening, options: Options, score_of: Callable[[int], Score | None]
    ) -> None:
        """`score_of` gives what a seat thought of its last move, by which games are adjudicated."""
        self.position, self.plies = Position(opening.fen, options.chess960), 0
        self._adjudicator, self._score_of = Adjudicator(options), score_of
        self._start = "position " + ("startpos" if opening.fen == START else f"fen {opening.fen}")
        self._played, self._ending = "", self.position.ending
        self._loser: int | None = None
        self.book = [Move(self._play(move), f"{move} book".encode()) for move in opening.moves]

    @property
    def fingerprint(self) -> int:
        return fingerprint_of(f"{self._start}{self._played}".encode())

    def waiting(self) -> tuple[int, ...]:
        return () if self._ending else (self.position.side,)

    def prompt(self, seat: int) -> bytes:
        return (f"{self._start} moves{self._played}" if self._played else self._start).encode()

    def answer(self, seat: int, line: bytes) -> None:
        self._play(line.decode())
        position = self.position
        self._ending = position.ending or self._adjudicator.ending(position, self._score_of(seat))
        if self._ending in ("checkmate", "resignation"):
            self._loser = 1 - seat if self._ending == "checkmate" else seat

    def forfeit(self, seat: int) -> None:
        """How it failed, and so the game's ending, is for the caller to say."""
        self._ending, self._loser = "illegal_move", seat

    def describe(self) -> str:
        return self.position.fen()

    def outcome(self) -> Outcome:
        scores = (0.5, 0.5) if self._loser is None else (self._loser, 1 - self._loser)
        return Outcome(scores, self.plies, self._ending or "")

    def _play(self, text: str) -> int:
        """Gives the side that has made the move."""
        position = self.position
        if (move := position.read_uci(text)) is None:
            self.forfeit(position.side)
            raise Breach(f"'{quote(text)}' in {position.fen()}")
        position.play(move)
        self._played += f" {text}"
        self.plies += 1
        return 1 - position.side
