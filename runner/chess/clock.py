"""Time controls and clocks, in whole milliseconds, as fastchess keeps them."""

import re
from typing import NamedTuple, Self

_SECONDS = r"(\d{1,7}(?:\.\d*)?|\.\d+)s?"
_CONTROL = re.compile(rf"(?:([1-9]\d{{0,3}})/|inf/)?(?:(\d{{1,5}}):)?{_SECONDS}(?:\+{_SECONDS})?")


class TimeControl(NamedTuple):
    """Starting time and increment, with the moves of a period or a fixed time per move."""

    time: int
    increment: int = 0
    moves: int = 0  # after which `time` is added again
    per_move: bool = False  # `time` is a `movetime`

    @classmethod
    def read(cls, text: str) -> Self:
        if not (parts := _CONTROL.fullmatch("".join(text.lower().split()))):
            raise ValueError(
                f"{text!r:.80} is no time control. Write [MOVES/][MINUTES:]SECONDS[+INCREMENT],"
                ' as in "10+0.1" or "40/1:30"'
            )
        moves, minutes, seconds, increment = (float(part or 0) for part in parts.groups())
        control = cls(round(1000 * (60 * minutes + seconds)), round(1000 * increment), int(moves))
        if not control.time + control.increment:
            raise ValueError(f"{text!r:.80} gives less than a millisecond")
        return control

    def scaled(self, factor: float) -> Self:
        time, increment = (ms and max(1, round(ms * factor)) for ms in self[:2])
        return self._replace(time=time, increment=increment)

    def __str__(self) -> str:
        time, increment = (f"{ms / 1000:.10g}" for ms in self[:2])
        if self.per_move:
            return f"{time}/move"
        return (
            (f"{self.moves}/" if self.moves else "")
            + time
            + (f"+{increment}" if self.increment else "")
        )


class Clock:
    """The time that one side has left."""

    def __init__(self, control: TimeControl, margin: int) -> None:
        self.control, self._margin = control, margin
        self.left, self.moves_to_go = control.time + control.increment, control.moves

    @property
    def allowance(self) -> int:
        """The longest that the next move may take."""
        return self.left + self._margin

    def charge(self, used: int) -> None:
        """For a move that was in time."""
        control = self.control
        if control.per_move:
            return
        self.left = max(0, self.left - used) + control.increment
        if self.moves_to_go == 1:
            self.left, self.moves_to_go = self.left + control.time, control.moves
        elif self.moves_to_go:
            self.moves_to_go -= 1


def go_words(clocks: "list[Clock | None]", side: int) -> str:
    """What `go` tells this side of the time. Some engines take a time of 0 for no limit."""
    if (own := clocks[side]) is None:
        return ""
    if own.control.per_move:
        return f" movetime {own.left}"
    # Engines expect both times, so an opponent without a clock is given this one's.
    white, black = (c if c and not c.control.per_move else own for c in clocks)
    words = f" wtime {white.left or 1} btime {black.left or 1}"
    if white.control.increment or black.control.increment:
        words += f" winc {white.control.increment} binc {black.control.increment}"
    return words + (f" movestogo {own.moves_to_go}" if own.moves_to_go else "")
