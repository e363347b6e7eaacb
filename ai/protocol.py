"""A built-in game, one answer at a time: what programs, replays and people play through."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from .game import Move


class Breach(Exception):
    """An answer broke the protocol or the rules. The message says how, for the bot's author."""


class Outcome(NamedTuple):
    """The highest score wins. `ending` is one of the game's `endings`."""

    scores: tuple[float, ...]
    turns: int
    ending: str


class Follower(Protocol):
    """The rules, as far as it takes to follow a game's moves."""

    def waiting(self) -> Sequence[int]:
        """The seats whose answers are due, in order. There are none when the game is over."""
        ...

    def answer(self, seat: int, line: bytes) -> None:
        """Take a seat's line, without its ending. After a `Breach`, the seat has forfeited."""
        ...

    def forfeit(self, seat: int) -> None:
        """A waiting seat gave no answer. It is not asked again."""
        ...

    def describe(self) -> str:
        """The position for people, with nothing hidden, in a few lines."""
        ...


class Referee(Follower, Protocol):
    """One game in progress, over the same compiled rules that play whole batches."""

    def prompt(self, seat: int) -> bytes:
        """The whole lines that a waiting seat is sent, once, before it answers.

        A seat's first prompt starts with the opening lines. Where moves are simultaneous, no
        prompt depends on another seat's answer in the same turn.
        """
        ...

    def outcome(self) -> Outcome: ...


class Speaker(Protocol):
    """A built-in player that knows only what its prompts have told it."""

    def answer(self, lines: Iterator[bytes]) -> bytes:
        """Read exactly one prompt, whose lines may keep their endings, and answer without one."""
        ...


class Clock(NamedTuple):
    """A program's default time limits in seconds: first answer, later ones, all together."""

    first_turn: float
    turn: float
    game: float | None = None


def play_out(referee: Referee, speakers: Sequence[Speaker]) -> list[Move]:
    """Play built-in players to the end. They need no clocks and no forfeits."""
    moves = []
    while waiting := referee.waiting():
        for seat in waiting:
            line = speakers[seat].answer(iter(referee.prompt(seat).splitlines()))
            moves.append(Move(seat, line))
            referee.answer(seat, line)
    return moves
