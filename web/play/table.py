"""One game between people and bots, answer by answer."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, Field

from ...ai.errors import InputError
from ...ai.game import Move
from ...ai.genes import Value
from ...ai.protocol import Breach, Speaker
from ...evolution.people.records import Entrant
from ...runner.catalogue import GAMES
from ..boards import Board, board_for

HELPER = Entrant("default", "default")  # the bot that answers for a person who asks it to


class TableSetup(BaseModel):
    """The game, seed, options and seats with which a table began."""

    game: str
    seed: int
    options: dict[str, Value]
    seats: list[Entrant]
    began: datetime = Field(default_factory=lambda: datetime.now(UTC))


class PlayTable:
    """Seats answer in order, also where their moves are simultaneous.

    `on_step` is called with the answers of each step as it closes, but not for those of `moves`.
    """

    def __init__(self, setup: TableSetup, moves: Sequence[Move] = ()) -> None:
        self.setup, self.game = setup, GAMES[setup.game]
        self.people = [seat for seat, entrant in enumerate(setup.seats) if not entrant.bot]
        self.helped = Counter[int]()
        self.on_step: Callable[[list[Move]], None] = lambda _: None
        self._handed: dict[int, tuple[str, Hashable]] = {}
        self._speakers: dict[int, Speaker] = {}
        self._replay(moves)

    @property
    def due(self) -> int | None:
        """The seat that answers next, or None when the game is over."""
        return self._due[0] if self._due else None

    @property
    def person_due(self) -> int | None:
        """The person who has to decide now."""
        seat = self.due
        if seat is None or seat not in self.people or seat in self._handed:
            return None
        return None if self.board.forced(seat) else seat

    @property
    def out(self) -> list[int]:
        """The people who have resigned or been eliminated."""
        return [seat for seat in self.people if seat in self._resigned or self.board.is_out(seat)]

    @property
    def known_out(self) -> list[int]:
        """Like any answer, a resignation is secret while others have yet to answer in its step."""
        secret = [] if self.deserted else [move.seat for move in self.moves[self._step_began :]]
        return [seat for seat in self.out if seat not in secret]

    @property
    def deserted(self) -> bool:
        """Whether all that is left to play, if anything, is between bots."""
        return self.out == self.people

    def hand_over(self, stretch: str | None) -> None:
        """Let a bot give this answer for the person, and any others of the stretch."""
        seat = self._due[0]
        stretches = self.board.stretches(seat)
        if stretch is not None and stretch not in stretches:
            raise InputError(f"a bot cannot take over {stretch!r} now.")
        if stretch is not None:
            self._handed[seat] = stretch, stretches[stretch]
        self.play_bot()

    def end_stretches(self) -> None:
        self._handed.clear()

    def handed(self) -> dict[int, str]:
        return {seat: name for seat, (name, _) in self._handed.items()}

    def play_bot(self) -> None:
        """Give the answer that is due: a bot's, or one that a person has no choice about."""
        seat = self._due[0]
        forced = self.board.forced(seat) if seat in self.people else None
        if forced and seat not in self._handed:
            self.take(forced)
            return
        prompts = self._prompts[seat]
        if speaker := self._speakers.get(seat):
            prompt = prompts[-1]
        else:
            speaker, prompt = self._new_speaker(seat), self.board.briefing(prompts)
        line = speaker.answer(iter(prompt.splitlines()))
        try:
            self.take(line)
        except InputError:
            self._handed.pop(seat, None)
            raise
        self._speakers[seat] = speaker
        if seat in self.people and not forced:
            self.helped[seat] += 1

    def take(self, line: bytes | None) -> None:
        """The due seat's answer, or None to resign. An illegal one changes nothing."""
        self._speakers.pop(self._due[0], None)  # it may have missed a prompt, or planned otherwise
        try:
            step = self._apply(line)
        except Breach as breach:
            # The referee has counted that as a forfeit, so set the game up again without it.
            self._replay(self.moves)
            raise InputError(f"That move is refused: {breach}") from None
        if step:
            self._handed = {
                seat: (name, key)
                for seat, (name, key) in self._handed.items()
                if self._due and (name, key) in self.board.stretches(seat).items()
            }
            self.on_step(step)

    def _new_speaker(self, seat: int) -> Speaker:
        entrant = self.setup.seats[seat]
        entrant = entrant if entrant.bot else HELPER
        batch = self.game.batch([(str(entrant.bot), entrant.genes or {})], [])
        # One that joins later must not draw the same numbers again.
        seed = self.setup.seed + len(self._prompts[seat]) - 1
        return self.game.speaker(self.game.players(batch), seed, seat)

    def _replay(self, moves: Sequence[Move]) -> None:
        setup, board = self.setup, board_for(self.setup.game)
        assert board
        self.board: Board[Any] = board(
            self.game.referee(setup.seed, len(setup.seats), setup.options)
        )
        self.moves: list[Move] = []
        self._resigned: set[int] = set()
        self._prompts: list[list[bytes]] = [[] for _ in setup.seats]
        self._open_step()
        for move in moves:
            if move.seat != self.due:
                raise Breach(f"seat {move.seat} answers out of turn")
            self._apply(move.line)

    def _apply(self, line: bytes | None) -> list[Move]:
        """Gives the answers of the step, if this one closes it."""
        seat = self._due[0]
        if line is None:
            self.board.forfeit(seat)
            self._resigned.add(seat)
        else:
            self.board.answer(seat, line)
        self.moves.append(Move(seat, line))
        del self._due[0]
        if self._due:
            return []
        step = self.moves[self._step_began :]
        self._open_step()
        return step

    def _open_step(self) -> None:
        referee = self.board.referee
        self._due, self._step_began = list(referee.waiting()), len(self.moves)
        for seat in self._due:
            self._prompts[seat].append(referee.prompt(seat))
