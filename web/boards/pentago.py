"""Pentago-Swap's board."""

from collections.abc import Collection, Mapping
from itertools import permutations, product
from typing import Any, ClassVar

from ...ai.genes import Value
from ...ai.pentago.protocol import PentagoReferee
from ...analytics.wording import counted
from ...engine.pentago.notation import write_board, write_move
from ...engine.pentago.rules import LINE, STARTS, SWAPS, UNFINISHED, play, points
from . import Board, Told

COLUMNS = "ABCDEF"
QUADRANTS = {"TL": "top left", "TR": "top right", "BL": "bottom left", "BR": "bottom right"}
FIVES = [range(start, start + LINE * step, step) for step in STARTS for start in STARTS[step]]
GIFT = "This swap gives your opponent five in a row, and you lose the game. Play it?"


class PentagoBoard(Board[PentagoReferee]):
    """Draws Pentago-Swap, and takes a person's moves."""

    strengths: ClassVar[Mapping[str, Mapping[str, Value]]] = {
        "easy": {"nodes": 30},
        "normal": {},
        "hard": {"nodes": 2_000_000},
    }
    options: ClassVar[Mapping[str, Value]] = {"opening_moves": 0}
    opening_lines = 1
    step_seconds = 1.0

    def position(self, viewers: Collection[int]) -> dict[str, Any]:
        cells = write_board(self.referee.state)
        fives = [list(five) for five in FIVES if {cells[cell] for cell in five} in ({"w"}, {"b"})]
        return {"cells": cells, "fives": fives}

    def headline(self) -> str:
        turn = int(self.referee.state["turn"])
        if not self.referee.waiting():
            return f"After {counted(turn, 'move')}"
        return f"Move {turn + 1}: {('White', 'Black')[turn % 2]}"

    def tell(self, seat: int, line: str, viewers: Collection[int]) -> Told:
        row, column, one, other = words = line.upper().split()[:4]
        cell = f"{COLUMNS[int(column)]}{int(row) + 1}"
        return Told(" ".join(words), f"plays {cell}, swaps {QUADRANTS[one]} and {QUADRANTS[other]}")

    def choices(self, seat: int) -> list[int]:
        """The empty cells. Any two quadrants may be swapped."""
        return [cell for cell, stone in enumerate(write_board(self.referee.state)) if stone == "."]

    def warnings(self, seat: int) -> dict[str, str]:
        found = {}
        for cell, swap in product(self.choices(seat), range(SWAPS)):
            state, move = self.referee.state.copy(), SWAPS * cell + swap
            play(state, move)
            if state["result"] != UNFINISHED and points(state["result"], seat) == 0:
                row, column, *pair = write_move(move).split()
                found |= {" ".join([row, column, *order]): GIFT for order in permutations(pair)}
        return found


BOARD = PentagoBoard
