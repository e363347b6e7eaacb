"""brutaltester's old style: Tiltyard starts the bots, and relays lines to and from the referee."""

import re
import time

from ....ai.protocol import Clock
from ...loop.failures import Failure, Void, quote
from ..processes.process import STARVED_FACTOR, Process
from .agents import Program, ProgramAgent
from .table import REFEREE, ProgramTable

# The convention has no time limits of its own.
CLOCK = Clock(first_turn=5.0, turn=1.0)
MAX_WARNINGS = 100
MAX_LINES_ASKED = 100_000

_ERROR = re.compile(r"^###Error (\d) ?(.*)", re.MULTILINE)
# The words with which CodinGame's referees put a player out. Any other `###Error` only warns.
_FORFEIT = re.compile(r"InvalidInput|Lost|Timeout", re.IGNORECASE)


class Relay:
    """Passes one game's lines between an old-style referee and its bots."""

    def __init__(self, table: ProgramTable, referee: Process) -> None:
        self._table, self._referee = table, referee
        processes = table.start({seat: table.launch(seat) for seat in range(table.seats)})
        self._bots = [Program(p, table.limits_of(s), CLOCK) for s, p in processes.items()]
        self._asked = [0] * table.seats
        self._warnings: list[tuple[str, str]] = []

    def play(self, seed_line: str) -> None:
        table = self._table
        opening = f"{seed_line}\n###Start {table.seats}\n".lstrip()
        self._referee.send(opening.encode())
        try:
            places = self._relay()
        except (Failure, TimeoutError, Void):
            if not table.errors:
                raise
            places = None  # it choked on the empty lines that stood in for a dead bot
        table.clear()
        table.turns = max(self._asked)
        if places is None:
            places = [int(seat in table.errors) for seat in range(table.seats)]
        table.scores = [sum(other > place for other in places) for place in places]
        self._enter_warnings(places)

    def _relay(self) -> list[int] | None:
        """Each seat's place, from 0, or None if all bots but one have failed."""
        table, listener, block = self._table, None, []
        # Each silence has its own limit. This one is for a referee that talks for ever.
        deadline = time.monotonic() + STARVED_FACTOR * table.limits.referee
        while time.monotonic() < deadline:
            line = self._next_line()
            marked = line.startswith(b"###")
            if not marked and listener:
                block.append(line)
            if listener and block and (marked or not self._referee.lines):
                listener.send(b"\n".join(block) + b"\n")
                block.clear()
            if not marked:
                continue
            listener = None
            match line.decode(errors="replace").split():
                case ["###Input", seat]:
                    listener = self._bots[self._seat(seat, line)].process
                case ["###Output", seat, count] if _is_count(count):
                    self._pass_on(self._seat(seat, line), int(count))
                    if len(table.errors) >= table.seats - 1:
                        return None
                case ["###End", *groups]:
                    return self._places(groups, line)
                case ["###Error", seat, *words]:
                    if len(self._warnings) < MAX_WARNINGS:
                        self._warnings.append((str(self._seat(seat, line)), " ".join(words)))
                case ["###Input" | "###Output", *_]:
                    raise _unreadable(line)
        raise TimeoutError

    def _next_line(self) -> bytes:
        try:
            return self._referee.read_line(self._table.limits.referee)
        except Failure:
            if (last := self._referee.unfinished_line()).startswith(b"###End"):
                return last
            raise

    def _pass_on(self, seat: int, count: int) -> None:
        """The convention cannot say that a bot is dead, so empty lines answer for it."""
        table, program, lines = self._table, self._bots[seat], []
        self._asked[seat] += 1
        try:
            while len(lines) < count and seat not in table.errors:
                lines.append(program.ask(ProgramAgent(program, {}), b""))
                table.moves.append((seat, lines[-1]))
        except Failure as failure:
            table.errors[seat] = str(failure)
            table.moves.append((seat, None))
        self._referee.send(b"".join(line + b"\n" for line in lines) + b"\n" * (count - len(lines)))

    def _seat(self, word: str, line: bytes) -> int:
        if not _is_count(word) or int(word) >= self._table.seats:
            raise _unreadable(line)
        return int(word)

    def _places(self, groups: list[str], line: bytes) -> list[int]:
        seats = [str(seat) for seat in range(self._table.seats)]
        if sorted("".join(groups)) != seats:
            raise Void(f"the referee's '{quote(line)}' does not rank each player once")
        return [next(i for i, group in enumerate(groups) if seat in group) for seat in seats]

    def _enter_warnings(self, places: list[int]) -> None:
        table = self._table
        for digit, text in self._warnings + _ERROR.findall(table.stderr[REFEREE].tail):
            if (seat := int(digit)) < table.seats:
                table.note("warning", quote(text.strip()), seat)
                if _FORFEIT.match(text) and places[seat] == max(places):
                    table.errors.setdefault(seat, f"illegal move: {quote(text.strip())}")


def _is_count(word: str) -> bool:
    return re.fullmatch(r"[0-9]{1,6}", word) is not None and int(word) <= MAX_LINES_ASKED


def _unreadable(line: bytes) -> Void:
    return Void(f"the referee's line '{quote(line)}' does not follow the protocol")
