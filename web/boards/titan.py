"""Titan's board."""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from typing import Any, ClassVar

from ...ai.genes import Value
from ...ai.titan import words as w
from ...ai.titan.protocol import TitanReferee
from ...analytics.wording import counted
from ...engine.titan import state as s
from . import Board, Sequel, Told, titan_choices, titan_sequels, titan_story, titan_view


class TitanBoard(Board[TitanReferee]):
    """Draws Titan, and takes a person's decisions."""

    secrets = True
    strengths: ClassVar[Mapping[str, Mapping[str, Value]]] = {
        "easy": {"evaluations": 10},
        "normal": {},
        "hard": {"evaluations": 100_000},
    }
    step_seconds = 0.5

    def __init__(self, referee: TitanReferee) -> None:
        super().__init__(referee)
        self._before, self._line = referee.game.copy(), b""

    def layout(self) -> dict[str, Any]:
        return titan_view.layout()

    def position(self, viewers: Collection[int]) -> dict[str, Any]:
        return titan_view.position(self.referee.game, viewers)

    def headline(self) -> str:
        table = self.referee.table
        if table.phase == s.OVER:
            return f"After turn {table.turn}"
        decision = s.PHASE_NAMES[table.phase].replace("_", " ")
        battle = f", battle turn {table.battle.turn}" if table.battle.turn else ""
        return f"Turn {table.turn}{battle}: {decision}"

    def answer(self, seat: int, line: bytes) -> None:
        self._before, self._line = self.referee.game.copy(), line
        super().answer(seat, line)

    def forfeit(self, seat: int) -> None:
        self._before, self._line = self.referee.game.copy(), b""
        super().forfeit(seat)

    def tell(self, seat: int, line: str, viewers: Collection[int]) -> Told:
        action = w.read(w.ACTIONS, line.split())
        return titan_story.tell(self._before, self.referee.game, action, viewers)

    def sequels(self) -> Iterator[Sequel]:
        done = self._line.lower().split() == [b"done"]
        return titan_sequels.sequels(self._before.table, self.referee.game, done)

    def is_out(self, seat: int) -> bool:
        return bool(self.referee.table.seats[seat].fallen)

    def ending(self) -> str:
        if self.referee.game.ending != s.TURN_CAP:
            return ""
        turns = counted(int(self.referee.game.max_turns), "turn")
        return f"The game has reached its limit of {turns}. All who still have a Titan draw."

    def choices(self, seat: int) -> list[dict[str, Any]]:
        return titan_choices.choices(self.referee.game)

    def warnings(self, seat: int) -> dict[str, str]:
        return titan_choices.warnings(self.referee.game)

    def stretches(self, seat: int) -> Mapping[str, Hashable]:
        table, battle = self.referee.table, self.referee.table.battle
        engagement = (int(table.turn), *table.engagement.legions.tolist())
        stretches: dict[str, Hashable] = {}
        if table.actor == seat:
            # Strikes and their carries alternate, and count as one phase.
            phase = min(int(table.phase), s.STRIKING)
            stretches["this phase"] = (*engagement, int(battle.turn), int(battle.half), phase)
        if battle.turn and seat in titan_view.parties(table):
            stretches["this battle"] = engagement
        return stretches

    def briefing(self, prompts: Sequence[bytes]) -> bytes:
        """A prompt holds only news, so a new speaker hears them all, less their old questions."""
        *past, last = prompts
        return b"".join([*(prompt[: prompt.rindex(b"go ")] for prompt in past), last])


BOARD = TitanBoard
