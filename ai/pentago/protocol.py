"""Pentago-Swap over lines of text: a colour once, then a board for each move."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...engine.pentago import rules
from ...engine.pentago.notation import COLOURS, read_board, read_move, write_board, write_move
from ...engine.pentago.rules import HALF, SIDE, SWAPS, UNFINISHED
from ...engine.rng import new_stream
from ..errors import InputError
from ..protocol import Breach, Outcome
from .genes import ENDINGS
from .kernel import ENDING_OF, choose
from .mind import new_mind

MOVE_WORDS = 4
QUOTED = 60  # characters of a bad line that a message repeats


class PentagoReferee:
    """Referees one game of Pentago-Swap over lines of text."""

    def __init__(self, seed: int, opening_moves: int) -> None:
        self.state = np.zeros(1, rules.STATE)[0]
        rules.start(self.state, new_stream(seed, 0), opening_moves)
        self._greeted: set[int] = set()
        self._forfeited: int | None = None

    def waiting(self) -> list[int]:
        playing = self.state["result"] == UNFINISHED and self._forfeited is None
        return [int(self.state["turn"]) % 2] if playing else []

    def prompt(self, seat: int) -> bytes:
        greeting = "" if seat in self._greeted else f"{COLOURS[seat]}\n"
        self._greeted.add(seat)
        return f"{greeting}{write_board(self.state)}\n".encode()

    def answer(self, seat: int, line: bytes) -> None:
        text = line.decode(errors="replace")
        try:
            rules.play(self.state, self._legal_move(seat, text))
        except ValueError as reason:
            self.forfeit(seat)
            raise Breach(f"cannot play {text[:QUOTED]!r}: {reason}") from None

    def _legal_move(self, seat: int, text: str) -> int:
        words = text.split()
        if words[MOVE_WORDS:] == [str(seat)]:  # the course's players add their number
            words.pop()
        move = read_move(" ".join(words))
        if not rules.empty_cells(self.state) >> move // SWAPS & 1:
            raise ValueError("that cell is taken (name the cell as it lies before the swap)")
        return move

    def forfeit(self, seat: int) -> None:
        self._forfeited = seat

    def describe(self) -> str:
        def halves(cells: str) -> str:
            return f"{' '.join(cells[:HALF])} | {' '.join(cells[HALF:])}"

        board = write_board(self.state)
        rows = [f"{row} {halves(board[SIDE * row : SIDE * (row + 1)])}" for row in range(SIDE)]
        return "\n".join([f"  {halves('012345')}", *rows[:HALF], "  ------+------", *rows[HALF:]])

    def outcome(self) -> Outcome:
        turns, result = int(self.state["turn"]), int(self.state["result"])
        if self._forfeited is not None:
            return Outcome(tuple(float(s != self._forfeited) for s in range(2)), turns, "forfeit")
        scores = tuple(rules.points(result, seat) for seat in range(2))
        return Outcome(scores, turns, ENDINGS[ENDING_OF[result]])


class PentagoSpeaker:
    """A built-in bot that answers Pentago-Swap's prompts."""

    def __init__(self, player: NDArray[Any], seed: int, seat: int) -> None:
        self._player, self._mind = player[0], new_mind()
        self._rng = new_stream(seed, 1 + seat)
        self._greeted = False

    def answer(self, lines: Iterator[bytes]) -> bytes:
        if not self._greeted:  # the board also says whose move it is, so the colour is not kept
            colour = next(lines).decode(errors="replace").strip()
            if colour.lower() not in tuple(COLOURS):
                raise InputError(f"the first line must be 'w' or 'b', not {colour[:QUOTED]!r}")
            self._greeted = True
        board = next(lines).decode(errors="replace").strip()
        try:
            state = read_board(board)
        except ValueError as reason:
            raise InputError(f"cannot read {board[:QUOTED]!r}: {reason}") from None
        if state["result"] != UNFINISHED:
            raise InputError(f"the game on {board!r} is over: send an unfinished board")
        return write_move(choose(self._mind, state, self._player, self._rng).move).encode()
