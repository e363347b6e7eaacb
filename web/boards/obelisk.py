"""Obelisk's planets. A position hides nothing: only this turn's actions are secret."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, ClassVar

from ...ai.genes import Value
from ...ai.obelisk.protocol import ObeliskReferee, legal_actions
from ...analytics.wording import counted
from ...engine.obelisk.loss import WIN_SCORE
from ...engine.obelisk.state import (
    ATTACK,
    COLUMNS,
    GOAL,
    KINDS,
    OBELISK,
    read_action,
    rows_of,
    spell_action,
)
from . import Board, Sequel, Told

DEEDS = {
    "Recruit": "recruits",
    "Skip": "skips",
    "Wall": "builds a wall",
    "Defend": "defends",
    "Barracks": "builds barracks",
    "Obelisk": "builds an obelisk",
}
RANKING = (
    "Places go by the lowest loss, which weighs obelisks and sacks most, and then barracks, walls "
    "and soldiers."
)


class ObeliskBoard(Board[ObeliskReferee]):
    """Draws Obelisk, and takes a person's actions."""

    secrets = True
    strengths: ClassVar[Mapping[str, Mapping[str, Value]]] = {
        "easy": {"noise": 3.0, "temperature": 3.0, "playouts": 1},
        "normal": {},
        "hard": {"temperature": 0.3, "playouts": 1000},
    }
    opening_lines = 1
    step_seconds = 1.2

    def __init__(self, referee: ObeliskReferee) -> None:
        super().__init__(referee)
        self._before = self._seats()

    def layout(self) -> dict[str, int]:
        return {"goal": GOAL}

    def answer(self, seat: int, line: bytes) -> None:
        self._note_the_turn()
        super().answer(seat, line)

    def forfeit(self, seat: int) -> None:
        self._note_the_turn()
        super().forfeit(seat)

    def position(self, viewers: Collection[int]) -> list[dict[str, Any]]:
        """Each seat's holdings, and its action and holdings `before` the turn last played."""
        actions = map(spell_action, self.referee.state.actions.tolist())
        seats = zip(self._seats(), self._before, actions, strict=False)
        return [now | {"before": before, "action": action} for now, before, action in seats]

    def headline(self) -> str:
        state = self.referee.state
        return f"After turn {state.turn} of {state.max_turns}" if state.turn else "The start"

    def tell(self, seat: int, line: str, viewers: Collection[int]) -> Told:
        action = read_action(line)
        assert action is not None
        if action == OBELISK and self.referee.state.defeats[seat] > self._before[seat]["defeats"]:
            return Told(KINDS[action], "is sacked, and so fails to build an obelisk")
        if action < ATTACK:
            return Told(KINDS[action], DEEDS[KINDS[action]])
        won = self.referee.state.victories[seat] > self._before[seat]["victories"]
        target = f"planet {action - ATTACK}"
        return Told(spell_action(action), f"sacks {target}" if won else f"attacks {target} in vain")

    def sequels(self) -> Iterator[Sequel]:
        for seat, before in enumerate(self._before):
            if before["obelisks"] and self.is_out(seat):
                yield Sequel(seat, "has no obelisk left, and is eliminated")

    def is_out(self, seat: int) -> bool:
        return not self.referee.state.obelisks[seat]

    def ending(self) -> str:
        (scores, turns, ending), sentences = self.referee.outcome(), []
        if ending == "turn_limit":
            sentences.append(f"The game has reached its limit of {counted(turns, 'turn')}.")
        # By seat, and without those who have resigned.
        losses = {seat: -score for seat, score in enumerate(scores) if score > -WIN_SCORE}
        winners = [seat for seat in losses if self.referee.state.obelisks[seat] == GOAL]
        for seat in winners:
            losses[seat] += WIN_SCORE
        if len(winners) == 1:
            sentences.append(f"Planet {winners[0]} has {GOAL} obelisks.")
            del losses[winners[0]]
        elif winners:
            sentences.append(f"{len(winners)} planets have {GOAL} obelisks, and come first.")
        if len(losses) > 1:
            each = ", ".join(f"{loss:.2f} for planet {seat}" for seat, loss in losses.items())
            sentences.append(f"{RANKING} The losses are {each}.")
        return " ".join(sentences)

    def choices(self, seat: int) -> list[str]:
        return [spell_action(action) for action in legal_actions(self.referee.state, seat)]

    def _note_the_turn(self) -> None:
        if len(self.referee.waiting()) == 1:  # the next answer is its last
            self._before = self._seats()

    def _seats(self) -> list[dict[str, Any]]:
        return [dict(zip(COLUMNS, row, strict=True)) for row in rows_of(self.referee.state)]


BOARD = ObeliskBoard
