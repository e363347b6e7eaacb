"""A program in a seat: its time limits, and the agents that speak to it."""

from collections.abc import Mapping

from ....ai.genes import Value
from ....ai.protocol import Clock
from ...loop.agent import Agent, Timekeeper
from ...loop.failures import Failure, quote
from ..processes.process import Process
from ..processes.stopwatch import threads_of
from ..settings import Limits

# Lines that come at once are not timed, so their number is limited.
MOST_LINES_A_TURN = 10_000


class Program(Timekeeper):
    """A running program, with a limit for its first turn, for each later one, and for the game."""

    def __init__(self, process: Process, limits: Limits, usual: Clock) -> None:
        self.process = process
        self._clock, self._grace = limits.clock(usual), limits.grace
        self._limit, self._start_up = self._clock.first_turn, limits.start_up
        self._answered, self._lines, self._charged = False, 0, 0.0  # the last two, for this turn

    @property
    def is_settled(self) -> bool:
        """Whether a quick answer is all that there would be to its next turn."""
        process = self.process
        return self._clock.game is None and process.is_idle and (self._answered or process.is_new)

    def ask(self, agent: Agent, prompt: bytes) -> bytes:
        self._lines, self._charged = 0, self.process.charged
        line = agent.move(prompt)
        if not self._answered:
            self.note_answer(at_once=self.process.is_new)
        return line

    def send(self, data: bytes) -> None:
        self.process.send(data)

    def read_line(self) -> bytes:
        """Without its ending. Raises `Failure` if the turn's time runs out, or for bad UTF-8."""
        process, whole = self.process, self._clock.game
        limit = self._limit if whole is None else min(self._limit, whole - self._charged)
        left, self._lines = limit + self._grace - (process.charged - self._charged), self._lines + 1
        if self._lines > MOST_LINES_A_TURN:
            raise Failure(f"bad output: over {MOST_LINES_A_TURN:,} lines in one turn")
        if left <= 0 and self._lines > 1:
            raise self._time_out(limit, "")
        try:  # only the first line of a turn may go untimed
            line = process.read_line(left, self._start_up, whole is not None or self._lines > 1)
        except TimeoutError as silence:
            raise self._time_out(limit, str(silence)) from None
        if whole is not None and process.charged > whole + self._grace:
            raise self._time_out(0, "")
        if not line.isascii():
            _require_text(line)
        return line

    def note_answer(self, at_once: bool) -> None:
        """Its first ends its start-up, which is not worth a reading if it came at once."""
        if not self._answered:
            self._answered, self._limit, self._start_up = True, self._clock.turn, 0
            if at_once:
                self.process.waits.count_all()
            else:
                self.process.waits.see(threads_of(self.process.pid), started=True)

    def _time_out(self, limit: float, remark: str) -> Failure:
        if limit < self._limit:
            return Failure(f"timed out: used up its {self._clock.game:g} s for the game{remark}")
        return Failure(f"timed out: no answer within {limit:g} s{remark}")


class ProgramAgent(Agent):
    """Hands a program each prompt as it is, and takes one line. A subclass speaks a protocol."""

    def __init__(self, program: Program, options: Mapping[str, Value]) -> None:
        """`options` are the game's. Tiltyard starts the program for one game, and ends it."""
        self.program, self.options = program, options

    def move(self, prompt: bytes) -> bytes:
        if prompt:
            self.program.send(prompt)
        return self.program.read_line()


def _require_text(line: bytes) -> None:
    try:
        line.decode()
    except UnicodeDecodeError:
        raise Failure(f"bad output: '{quote(line)}' is not UTF-8") from None
