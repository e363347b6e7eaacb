"""Lending programs' pipes to a referee that plays their usual turns in compiled code.

Python would add half again to the cost of a quick turn.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ....engine.wires import ANSWERS, CLOSED, WIRE
from ...loop.moves import Moves
from ..processes.stopwatch import GLANCE
from .agents import Program


class Wiring:
    """For a referee with `play_wired(wires, answers)`, which plays on through `engine.wires`.

    That stops at the first answer that it does not accept, whose `prompt` can be had again.
    """

    def __init__(self, referee: Any, seats: int) -> None:
        self._wires, self._answers = np.zeros(seats, WIRE), np.zeros(1, ANSWERS)
        self._stdin, self._outputs = self._wires["stdin"], self._wires["polled"]["descriptor"]
        self._stdin[:], self._answers["patience"] = CLOSED, GLANCE
        referee.play_wired(self._wires, self._answers)  # compiles it

    def play(self, referee: Any, programs: Sequence[Program], moves: Moves) -> int:
        """Add to `moves`. Gives how much of its prompt the seat that is now waiting has had."""
        settled = [program.is_settled for program in programs]
        if not settled[referee.waiting()[0]]:
            return 0
        for seat, program in enumerate(programs):
            pipes = program.process.pipes if settled[seat] else (CLOSED,) * 3
            self._stdin[seat], self._outputs[seat] = pipes[0], pipes[1:]
        referee.play_wired(self._wires, self._answers)
        count, accepted, asked, written, heard, _, seats, text = self._answers.item()
        moves.add_text(answered := seats[:count].tobytes(), text[:accepted].tobytes())
        for seat, program in enumerate(programs):
            _, sent, logged, _, log = self._wires.item(seat)
            program.process.take_back(sent, log[:logged].tobytes())
            if seat in answered:
                program.note_answer(at_once=True)
        if not asked:
            return 0
        programs[referee.waiting()[0]].process.take_over(text[accepted:heard].tobytes())
        return written
