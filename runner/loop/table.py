"""The record of one game while it is played, and its way into a batch's results."""

import math
import time
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ...ai.game import STARVED, VOID, Batch, Fault, Note, Results, Transcript, fingerprint_of_moves
from .failures import Failure
from .moves import Moves
from .starvation import Thinking, starvation


class Table:
    """The moves, errors, notes and result of the game at this place in its batch."""

    def __init__(self, batch: Batch, game: int, keeps_moves: bool) -> None:
        """The moves of a game with an error, or without a result, are kept in any case."""
        self.batch, self.game, self.keeps_moves = batch, game, keeps_moves
        self.seed, self.seats = int(batch.seeds[game]), batch.seats.shape[1]
        self.scores: Sequence[float] = ()
        # What decides the ranks where the scores do not. Higher is better.
        self.merits: Sequence[float] = ()
        self.turns, self.ending = 0, VOID
        self.errors: dict[int, str | Failure] = {}
        self.errors_lose = True  # whether a seat with an error comes last, whatever its score
        self.moves = Moves()
        self.fingerprint: int | None = None  # if its moves alone do not tell it from other games
        self.thinking: dict[int, Thinking] = {}
        self.notes: list[Note] = []
        self.began = time.monotonic()

    def note(self, key: str, value: str, seat: int | None = None, turn: int | None = None) -> None:
        # JSON may spell half a surrogate pair, which no table can store.
        key, value = (text.encode(errors="replace").decode() for text in (key, value))
        self.notes.append(Note(self.game, seat, turn, key, value))

    def void(self, reason: str) -> None:
        self.ending = VOID
        self.errors.clear()
        self.note(VOID, reason)

    def enter(self, results: Results) -> None:
        game = self.game
        results.turns[game] = self.turns
        results.endings[game] = results.ending_names.index(self.ending)
        results.seconds[game] = time.monotonic() - self.began
        if self.ending != VOID:
            merits = [*(self.merits or self.scores)]
            for seat in self.errors if self.errors_lose else ():
                merits[seat] = -math.inf
            # As `rank` does it, which for a single game takes ten times as long.
            ranks = [1 + len([other for other in merits if other > own]) for own in merits]
            results.scores[game], results.ranks[game] = self.scores, ranks
            fingerprint = self.fingerprint or fingerprint_of_moves(self.moves.lines())
            results.set_fingerprint(game, fingerprint)
        results.faults += [Fault(game, seat, self.error_of(seat)) for seat in sorted(self.errors)]
        if starved := starvation(self.thinking):
            self.note(STARVED, starved)
        results.notes += self.notes + self.notes_of_players()
        if self.errors or self.ending == VOID or self.is_kept(results.ranks[game]):
            results.transcripts.append(Transcript(game, self.moves, self.stderr_tails()))

    def is_kept(self, ranks: NDArray[np.int8]) -> bool:
        return self.keeps_moves

    def error_of(self, seat: int) -> str:
        return str(self.errors[seat])

    def notes_of_players(self) -> list[Note]:
        return []

    def stderr_tails(self) -> Mapping[int, str]:
        return {}
