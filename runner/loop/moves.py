"""A game's moves, in a form that costs little to add to. Those of most games are never read."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

from ...ai.game import Move


class Moves(Sequence[Move]):
    """The moves of one game, in their order."""

    def __init__(self) -> None:
        # Single moves, and runs of them as `add_text` takes them.
        self._parts: list[tuple[int, bytes | None] | tuple[bytes, bytes]] = []
        self._count = 0

    def append(self, move: tuple[int, bytes | None]) -> None:
        self._parts.append(move)
        self._count += 1

    def add_text(self, seats: bytes, text: bytes) -> None:
        """One whole line of the text for each of the seats."""
        self._parts.append((seats, text))
        self._count += len(seats)

    def lines(self) -> list[bytes]:
        """Without their seats, which makes this far quicker than going through the moves."""
        return b"\n".join((said or b"").rstrip(b"\n") for _, said in self._parts).split(b"\n")

    def columns(self) -> tuple[list[int], list[bytes | None]]:
        """The seats and the lines, without a `Move` for each."""
        seats, lines = list[int](), list[bytes | None]()
        for who, said in self._parts:
            if isinstance(who, bytes):
                seats += who
                lines += (said or b"").split(b"\n")[: len(who)]
            else:
                seats.append(who)
                lines.append(said)
        return seats, lines

    def __iadd__(self, moves: Iterable[tuple[int, bytes | None]]) -> Self:
        for move in moves:
            self.append(move)
        return self

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Move]:
        for who, said in self._parts:
            if isinstance(who, bytes):
                yield from map(Move, who, (said or b"").split(b"\n"))
            else:
                yield Move(who, said)

    def __getitem__(self, at: Any) -> Any:
        return list(self)[at]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)
