"""What is kept of a program's stderr: its tail, and the lines that are tagged as data."""

import contextlib
import re

from ...loop.failures import quote

TAIL = 8192
MAX_TAGS = 10_000
MAX_TAGGED_LINE = 4096

# `[TDATA] key = value` or `[DATA]` is about the game, and `[PDATA]` about the program's seat.
_TAG = re.compile(
    rb"\[([TP]?)DATA(\+?)\](?:\[(\d{1,9})\])?([^=\n]{1,200})=([^\n]{0,%d})" % MAX_TAGGED_LINE,
    re.IGNORECASE,
)


class Stderr:
    """Takes any amount of text in constant memory."""

    def __init__(self, most_bytes: int = TAIL) -> None:
        self.most_bytes = most_bytes  # of its tail
        # By (is it about the game, turn, key). The last value wins, and `[PDATA+]` adds up.
        self.tags: dict[tuple[bool, int | None, str], str] = {}
        self._tail = bytearray()
        self._unfinished = b""

    def feed(self, chunk: bytes) -> None:
        self._tail += chunk[-self.most_bytes :]
        del self._tail[: -self.most_bytes]
        lines, _, rest = (self._unfinished + chunk).rpartition(b"\n")
        self._unfinished = rest[-MAX_TAGGED_LINE:]
        self.scan(lines)

    def finish(self) -> None:
        self.scan(self._unfinished)
        self._unfinished = b""

    def scan(self, lines: bytes) -> None:
        for scope, adds, turn, key, value in _TAG.findall(lines):
            tag = (scope in b"Tt", int(turn) if turn else None, _text(key))
            if tag in self.tags or len(self.tags) < MAX_TAGS:
                text = _text(value)
                self.tags[tag] = _add(self.tags.get(tag, "0"), text) if adds else text

    @property
    def tail(self) -> str:
        return self._tail.decode(errors="replace")

    def quoted_tail(self) -> str:
        """The end of an error message: the last line that is not a frame of a stack trace."""
        lines = [line for line in bytes(self._tail[-TAIL:]).splitlines() if line.strip()]
        said = [line for line in lines if not line[:1].isspace()] or lines
        return f"; stderr: {quote(said[-1].strip())}" if said else ""


def _text(raw: bytes) -> str:
    return raw.strip().decode(errors="replace")


def _add(total: str, value: str) -> str:
    with contextlib.suppress(ValueError):
        return f"{float(total) + float(value):.15g}"
    return value
