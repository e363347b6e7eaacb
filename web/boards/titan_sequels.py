"""What the rules of Titan make of an answer: losses, points and eliminations. All are public."""

from collections.abc import Iterator

from ...engine.jit import Record
from ...engine.titan import state as s
from ...engine.titan.battle import BATTLE_TURNS
from ...engine.titan.battlelands import ATTACKER, DEFENDER, FIELD_LABELS, GROUND, OFF
from ...engine.titan.legions import owner
from ...engine.titan.maneuver import side_of
from ...engine.titan.pieces import DRIFT, KIND_NAMES, NATIVES
from . import Sequel
from .titan_view import legion_name


def sequels(before: Record, game: Record, done: bool) -> Iterator[Sequel]:
    """`before` is the table on which the answer was given, and `done` whether it was that word."""
    for side, legion in enumerate(before.engagement.legions.tolist()):
        if legion:
            texts = [*_drift(before, side, done), *_losses(before, game, side, done)]
            yield from (Sequel(owner(legion), text) for text in texts)
    seats = [
        (seat, before.seats[seat], game.table.seats[seat]) for seat in range(before.seat_count)
    ]
    for seat, then, now in seats:
        if now.fallen and not then.fallen:
            yield Sequel(seat, "has lost the Titan, and is eliminated")
    for seat, then, now in seats:
        if now.score > then.score:
            yield Sequel(seat, f"scores {now.score - then.score} points, and has {now.score}")


def _drift(before: Record, side: int, done: bool) -> Iterator[str]:
    """It harms the pieces of both sides as each maneuver ends."""
    if not done or before.phase != s.MANEUVERING:
        return
    drifts = int(GROUND[before.battle.terrain, DRIFT])
    for number, (kind, power, spot, hits, _) in enumerate(before.battle.pieces.tolist()):
        is_exposed = drifts >> spot & 1 and not int(NATIVES[DRIFT]) >> kind & 1
        if side_of(number) == side and hits < power and is_exposed:
            harm = "slain by" if hits + 1 == power else "take a hit from"
            piece = f"{KIND_NAMES[kind]} in {FIELD_LABELS[spot]}"
            yield f"has the {piece} {harm} the drift, since it is not native there"


def _losses(before: Record, game: Record, side: int, done: bool) -> Iterator[str]:
    legion, events = int(before.engagement.legions[side]), game.events[: game.event_count].tolist()
    lost = [KIND_NAMES[kind] for what, of, kind, *_ in events if (what, of) == (s.LOST, legion)]
    if done and _newcomer_waits(before, side):
        yield f"sends the new {lost.pop(0)} back, since it did not enter the battle"
    if side == ATTACKER and _is_time_loss(before, game):
        yield f"has not won in {BATTLE_TURNS} battle turns: a time loss, which scores no points"
    if lost and game.table.legions[legion].height:
        count = "a piece" if len(lost) == 1 else f"{len(lost)} pieces"
        yield f"has {count} of {legion_name(legion)} slain: {', '.join(lost)}"
    elif lost:
        yield f"has {legion_name(legion)} destroyed, with its {', '.join(lost)}"


def _newcomer_waits(table: Record, side: int) -> bool:
    battle = table.battle
    if table.phase != s.MANEUVERING or battle.turn == 1 or battle.half != side:
        return False
    pieces = enumerate(battle.pieces.tolist())
    return any(kind and spot == OFF and side_of(n) == side for n, (kind, _, spot, *_) in pieces)


def _is_time_loss(before: Record, game: Record) -> bool:
    """Any other win in battle has a prize."""
    ended = before.battle.turn == BATTLE_TURNS and not game.table.battle.turn
    return ended and game.victor == DEFENDER and not game.prize
