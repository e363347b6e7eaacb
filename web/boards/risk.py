"""Risk's board. Nothing in this game is hidden, not even the cards."""

from collections.abc import Collection, Hashable, Iterator, Mapping
from typing import Any, ClassVar

from ...ai.genes import Value
from ...ai.risk import notation
from ...ai.risk.protocol import RiskReferee
from ...analytics.wording import counted
from ...engine.jit import Record
from ...engine.risk import state as s
from ...engine.risk.board import CONTINENTS, MAP, NAMES, TERRITORIES
from ...engine.risk.cards import PICTURES, TERRITORY_BONUS, trade_value
from ...engine.risk.dice import dice_for
from ...engine.risk.menu import COLUMNS
from ...engine.risk.rules import reinforcements
from . import Board, Sequel, Told

HEADLINES = {
    s.PRE_ASSIGN: "claim",
    s.PRE_PLACE: "set up",
    s.TURN_IN_CARDS: "trade cards",
    s.PLACE: "reinforce",
    s.ATTACK: "attack",
    s.OCCUPY: "occupy",
    s.FORTIFY: "fortify",
}
PASSES = {
    s.TURN_IN_CARDS: "trades no cards",
    s.ATTACK: "ends the attack",
    s.FORTIFY: "ends the turn",
}


class RiskBoard(Board[RiskReferee]):
    """Draws Risk, and takes a person's actions."""

    strengths: ClassVar[Mapping[str, Mapping[str, Value]]] = {
        "easy": {"depth": 1},
        "normal": {},
        "hard": {"depth": 8, "occupy_steps": 8},
    }
    opening_lines = 3 + TERRITORIES
    step_seconds = 0.3

    def __init__(self, referee: RiskReferee) -> None:
        super().__init__(referee)
        self._before = referee.state.copy()

    def layout(self) -> dict[str, Any]:
        return {
            "territories": [{"name": name, "neighbours": list(near)} for name, near in MAP],
            "continents": [
                {"name": name, "bonus": bonus, "members": list(members)}
                for name, bonus, members in CONTINENTS
            ],
            "pictures": [PICTURES[picture] for picture in self.referee.state["pictures"]],
        }

    def position(self, viewers: Collection[int]) -> dict[str, Any]:
        state = self.referee.state
        return {
            "phase": s.PHASES[state["phase"]],
            "mover": int(state["mover"]),
            "actions": int(state["actions"]),
            "trade": int(trade_value(state["trades"])),
            "owners": state["owners"].tolist(),
            "armies": state["armies"].tolist(),
            "seats": [self._seat(seat) for seat in range(state["seats"])],
        }

    def headline(self) -> str:
        state = self.referee.state
        if not self.referee.waiting():
            return f"After {counted(int(state['actions']), 'action')}"
        action, limit = state["actions"] + 1, self.referee.max_actions
        return f"Action {action:,} of at most {limit:,}: {HEADLINES[state['phase']]}"

    def answer(self, seat: int, line: bytes) -> None:
        self._before = self.referee.state.copy()
        super().answer(seat, line)

    def forfeit(self, seat: int) -> None:
        self._before = self.referee.state.copy()
        super().forfeit(seat)

    def tell(self, seat: int, line: str, viewers: Collection[int]) -> Told:
        action = notation.read_answer(line.encode()) or s.PASS
        return Told(notation.spell(action), self._narrate(action))

    def sequels(self) -> Iterator[Sequel]:
        before, state = self._before, self.referee.state
        actor, mover = int(before["mover"]), int(state["mover"])
        if before["phase"] == s.TURN_IN_CARDS and mover == actor:
            for card in _hand(before, actor):
                if card not in _hand(state, actor) and before["owners"][card] == actor:
                    bonus = f"{TERRITORY_BONUS} bonus armies in {NAMES[card]}"
                    yield Sequel(actor, f"gets {bonus} for trading its card")
        for seat in range(state["seats"]):
            if s.held_by(before, seat) and not s.held_by(state, seat):
                yield Sequel(seat, "has no territory left, and is eliminated")
                if cards := len(_hand(before, seat)):
                    yield Sequel(actor, f"takes over {counted(cards, 'card')}")
        if not self.referee.waiting():
            if self.ending():
                yield Sequel(mover, "cannot go on: the game has reached its limit of actions")
        elif state["phase"] in (s.TURN_IN_CARDS, s.PLACE) and (
            mover != actor or before["phase"] in (s.PRE_PLACE, s.FORTIFY)
        ):
            yield Sequel(mover, _income(state, mover))

    def is_out(self, seat: int) -> bool:
        state = self.referee.state
        return state["phase"] != s.PRE_ASSIGN and not s.held_by(state, seat)

    def ending(self) -> str:
        if self.referee.outcome().ending != "action_limit":
            return ""
        return (
            f"The game has reached its limit of {counted(self.referee.max_actions, 'action')} by "
            "all seats together. That ends it at once, even in mid-turn, as a draw whatever the "
            "position."
        )

    def forced(self, seat: int) -> bytes | None:
        """A pass, where there is no set of cards to trade, or no army to attack with or to move."""
        menu = self.referee.menu
        return b"pass" if menu["rows"] == 1 and menu["first"][0] == s.NONE else None

    def choices(self, seat: int) -> list[list[int]]:
        """The rows of the rules' menu: first, second, and the range of the third. -1 is none."""
        menu = self.referee.menu
        columns = (menu[name][: menu["rows"]].tolist() for name in COLUMNS)
        return [list(row) for row in zip(*columns, strict=True)]

    def stretches(self, seat: int) -> Mapping[str, Hashable]:
        state = self.referee.state
        if state["phase"] in (s.PRE_ASSIGN, s.PRE_PLACE):
            return {"the set-up": seat}
        return {"this turn": seat} if state["mover"] == seat else {}

    def _seat(self, seat: int) -> dict[str, Any]:
        state = self.referee.state
        held = s.held_by(state, seat)
        return {
            "free": int(state["free"][seat]),
            "income": int(reinforcements(held)) if held else 0,
            "cards": _hand(state, seat),
        }

    def _narrate(self, action: s.Action) -> str:
        phase, (first, second, third) = self._before["phase"], action
        if action == s.PASS:
            drew = phase == s.ATTACK and self._before["conquered"]
            return PASSES[phase] + (" and draws a card" if drew else "")
        if phase == s.PRE_ASSIGN:
            return f"claims {NAMES[first]}"
        if phase in (s.PRE_PLACE, s.PLACE):
            return f"adds an army to {NAMES[first]}"
        if phase == s.TURN_IN_CARDS:
            return f"trades three cards for {trade_value(self._before['trades'])} armies"
        if phase == s.ATTACK:
            return self._narrate_roll(first, second)
        armies = counted(third, "army", "armies")
        if phase == s.OCCUPY:
            return f"occupies {NAMES[second]} with {armies}"
        return f"moves {armies} from {NAMES[first]} to {NAMES[second]}, which ends the turn"

    def _narrate_roll(self, source: int, target: int) -> str:
        before, after = self._before["armies"], self.referee.state["armies"]
        where = f"{NAMES[target]} from {NAMES[source]}"
        if after[target] == 0:
            return f"conquers {where}"
        attack, defence = dice_for(before[source], before[target])
        lost, killed = before[source] - after[source], before[target] - after[target]
        return f"attacks {where}, dice {attack} to {defence}: kills {killed}, loses {lost}"


def _hand(state: Record, seat: int) -> list[int]:
    return state["hands"][seat, : state["hand_sizes"][seat]].tolist()


def _income(state: Record, seat: int) -> str:
    owned, armies = state["owners"] == seat, int(state["free"][seat])
    bonuses = {name: bonus for name, bonus, members in CONTINENTS if owned[list(members)].all()}
    lands = f"for {counted(int(owned.sum()), 'territory', 'territories')}"
    if not bonuses:
        return f"gets {armies} armies {lands}"
    parts = (f"a bonus of {bonus} for {name}" for name, bonus in bonuses.items())
    return f"gets {armies} armies: {armies - sum(bonuses.values())} {lands}, {', '.join(parts)}"


BOARD = RiskBoard
