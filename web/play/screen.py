"""What the one screen at a table shows. It is never sent more than its viewer may know."""

import time
from collections import deque
from collections.abc import Sequence
from typing import Any

from ...ai.game import Move
from ..boards.steps import frame, told, with_sequels
from .table import PlayTable, TableSetup

# Enough for a few rounds of Risk, in which each army that is placed is a step.
LOG_STEPS = 1000
# Bots play in short bursts, so that the page can show their moves as they come.
BURST_SECONDS, BURST_MOVES = 0.25, 60

Viewers = tuple[int, ...]


class Screen:
    """The view of a table, for the people who sit at it."""

    def __init__(self, setup: TableSetup, moves: Sequence[Move] = ()) -> None:
        self.table = table = PlayTable(setup, moves[:-LOG_STEPS])
        self._everyone = tuple(range(len(setup.seats)))
        self._shared = table.board.secrets and len(table.people) > 1
        self._looking: int | None = None if self._shared else table.people[0]
        # For each step: the table's answers at its end, and its moves as each audience knows them.
        self._log: deque[tuple[int, dict[Viewers, list[Any]]]] = deque(maxlen=LOG_STEPS)
        self._frames: list[dict[str, Any]] = []
        table.on_step = self._write_log
        for move in moves[-LOG_STEPS:]:
            table.take(move.line)
        self._followed = not table.deserted  # until the last person is out
        table.on_step = self._note

    @property
    def seat(self) -> int | None:
        """The person who is at the screen and may answer."""
        due = self.table.person_due
        return due if not self._shared or due == self._looking else None

    def look(self) -> None:
        """The person who is due has taken the screen."""
        if self._shared and self.table.person_due is not None:
            self._looking = self.table.person_due

    def play_bots(self, most: int = BURST_MOVES) -> None:
        table, until = self.table, time.monotonic() + BURST_SECONDS
        for _ in range(most):
            if table.due is None or table.person_due is not None or time.monotonic() > until:
                return
            deserted = table.deserted
            table.play_bot()
            if table.deserted and not deserted:  # the person should hear of it at once
                return

    def view(self, logged: int = 0) -> dict[str, Any]:
        """The table now. `frames` are the steps since the last view.

        `log` leaves out the first `logged` answers, unless its reader may have changed.
        """
        table, board, due = self.table, self.table.board, self.table.person_due
        if self._shared and due not in (None, self._looking):
            self._looking = None
        frames, self._frames = self._frames, []
        seat, viewers = self.seat, self._viewers()
        logged = 0 if self._shared or table.due is None else logged
        latest = self._log[-1][1][viewers] if self._log else []
        return {
            "answers": len(table.moves),
            "frames": frames,
            "now": self._frame(latest),
            "log": [step[viewers] for answers, step in self._log if answers > logged],
            "logged": logged,
            "due": table.due,
            "bots_due": table.due is not None and due is None,
            "hand_over_to": due if seat is None else None,
            "seat": seat,
            "choices": None if seat is None else board.choices(seat),
            "stretches": [] if seat is None else list(board.stretches(seat)),
            "warnings": {} if seat is None else board.warnings(seat),
            "handed": list(table.handed().items()),
            "out": table.known_out,
            "deserted": table.deserted,
        }

    def _viewers(self) -> Viewers:
        if self.table.due is None or not self.table.board.secrets:
            return self._everyone
        return () if self._looking is None else (self._looking,)

    def _frame(self, moves: list[Any]) -> dict[str, Any]:
        viewers, is_last = self._viewers(), self.table.due is None
        return frame(self.table.board, moves, viewers, is_last) | {"viewers": viewers}

    def _note(self, step: list[Move]) -> None:
        self._write_log(step)
        if self._followed:
            self._frames.append(self._frame(self._log[-1][1][self._viewers()]))
        self._followed = not self.table.deserted

    def _write_log(self, step: list[Move]) -> None:
        """A board can tell only of its latest step, so do that now for whoever may look later."""
        board, audiences = self.table.board, [self._everyone]
        if board.secrets:
            audiences += [(), *((seat,) for seat in self.table.people)]
        sequels = list(board.sequels())
        entry = {
            seats: with_sequels([told(board, move, seats) for move in step], sequels)
            for seats in audiences
        }
        self._log.append((len(self.table.moves), entry))
