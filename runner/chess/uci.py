"""One engine's process, and the UCI that is spoken with it. Every wait has a deadline."""

import contextlib
import time
from collections.abc import Mapping

from ...ai.plugin import Clock as Limit
from ...ai.plugin import Value
from ..loop.failures import Failure
from ..programs.commands.launch import Launch
from ..programs.processes.process import start
from ..programs.processes.supervisor import Supervisor
from .uci_options import Offers

# Seconds for `uciok`, and for a move without a clock. `readyok` may take the longer of the two.
USUAL_LIMIT = Limit(first_turn=10, turn=60)
# Output before one answer. Less is a flood too, if the answer never comes.
MAX_OUTPUT, MUCH_OUTPUT = 32 << 20, 1 << 20
# Seconds past its flag's fall until an engine is told to stop, and for it to obey.
OVERTIME, STOPPING = 0.1, 1.0
# A wait without a clock is measured only after this long, as that has a cost.
UNWATCHED = 1.0


class EngineFault(Failure):
    """An engine loses its game. The message is its error."""

    def __init__(self, ending: str, message: str) -> None:
        super().__init__(message)
        self.ending = ending


class UciEngine:
    """`said` is its output before its last answer. A search gives a move and its milliseconds.

    Output is never split into lines, since most of them are never looked at.
    """

    def __init__(self, supervisor: Supervisor, launch: Launch, limit: Limit) -> None:
        self.process, self.limit = start(supervisor, {0: launch})[0], limit
        self.name, self.offers = "", Offers(())
        self._buttons: list[str] = []
        self._output, self._searched = self.process.collect(), 0
        self.said = self._answer = self._awaited = b""

    def greet(self, options: Mapping[str, Value]) -> None:
        """Raises `InputError` for an option that it does not have, or a value out of bounds."""
        self._ask("uci", b"uciok", self.limit.first_turn, "no_uciok")
        lines = [line.strip() for line in self.said.decode(errors="replace").splitlines()]
        self.name = next((line[7:].strip() for line in lines if line.startswith("id name")), "")
        self.offers = Offers(lines)
        settings, self._buttons = self.offers.commands(options)
        self.synchronise(*settings)

    def new_game(self) -> None:
        self.synchronise(*self._buttons, "ucinewgame")

    def synchronise(self, *commands: str) -> None:
        seconds = max(self.limit.first_turn, self.limit.turn)
        self._ask("\n".join([*commands, "isready"]), b"readyok", seconds, "stall")

    def search(self, commands: str, seconds: float) -> tuple[str, int]:
        """Without a clock."""
        began = time.monotonic()
        self._ask(commands, b"bestmove", seconds, "stall")
        return self._bestmove(began)

    def search_by_clock(self, go: str, milliseconds: int) -> tuple[str, int]:
        """The answer may be late, which is for the caller to judge."""
        began, seconds = time.monotonic(), milliseconds / 1000
        if not self._answers(go, b"bestmove", seconds + OVERTIME, unwatched=seconds):
            self._check_output(MUCH_OUTPUT)
            if not self._answers("stop", b"bestmove", STOPPING, unwatched=0):
                message = f"timed out: no `bestmove` with {seconds:g} s left, not even after `stop`"
                raise EngineFault("time_forfeit", message)
        return self._bestmove(began)

    def search_or_stop(self, commands: str, seconds: float) -> tuple[str, int, bool]:
        """For a limit that it may not know. Also gives whether it had to be told to stop."""
        began = time.monotonic()
        if stopped := not self._answers(commands, b"bestmove", seconds, unwatched=0):
            self._ask("stop", b"bestmove", STOPPING, "stall")
        return *self._bestmove(began), stopped

    def quit(self) -> None:
        """Give it a moment to write its logs or its profile."""
        with contextlib.suppress(Failure, TimeoutError):
            self.process.send(b"quit\n")
            self.process.read_until(lambda: len(self._output) > MUCH_OUTPUT, OVERTIME, OVERTIME)

    def _bestmove(self, began: float) -> tuple[str, int]:
        words = self._answer.decode(errors="replace").split()
        return words[1] if len(words) > 1 else "", int(1000 * (time.monotonic() - began))

    def _ask(self, commands: str, word: bytes, seconds: float, ending: str) -> None:
        if not self._answers(commands, word, seconds, min(UNWATCHED, seconds / 4)):
            self._check_output(MUCH_OUTPUT)
            message = f"stalled: no `{word.decode()}` within {seconds:g} s"
            if b"info " in self._output and b" depth " in self._output:
                message += ". It was searching: it may ignore this limit, or need more limits.turn"
            raise EngineFault(ending, message)

    def _answers(self, commands: str, word: bytes, seconds: float, unwatched: float) -> bool:
        self._answer, self._awaited = b"", word
        self.process.send(f"{commands}\n".encode())
        try:
            self.process.read_until(self._has_answered, seconds, unwatched, word)
        except TimeoutError:
            return False
        except EngineFault:
            raise
        except Failure as failure:
            raise EngineFault("crash", str(failure)) from None
        return True

    def _has_answered(self) -> bool:
        """Whether a whole line begins with the awaited word. It is taken out of the output."""
        output, at = self._output, self._searched
        self._searched = max(at, output.rfind(b"\n", at) + 1)
        while not self._answer and (at := output.find(self._awaited, at, self._searched)) >= 0:
            start, end = output.rfind(b"\n", 0, at) + 1, output.index(b"\n", at) + 1
            if start == at or output[start:at].isspace():
                self.said, self._answer, self._searched = output[:start], output[at:end], 0
                del output[:end]
            at = end
        if len(output) > MAX_OUTPUT:
            self._check_output(MAX_OUTPUT)
        return bool(self._answer)

    def _check_output(self, most: int) -> None:
        if len(self._output) > most:
            awaited = self._awaited.decode()
            raise EngineFault("flood", f"flooded: over {most >> 20} MiB without `{awaited}`")


def go_command(nodes: int | None, depth: int | None) -> str:
    """Without the clocks."""
    limits = {"nodes": nodes, "depth": depth}
    return "go" + "".join(f" {word} {count}" for word, count in limits.items() if count)
