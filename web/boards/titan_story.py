"""An answer in Titan, in words that keep its secrets."""

from collections.abc import Collection, Iterator

from ...ai.titan import words as w
from ...analytics.wording import counted
from ...engine.jit import Record
from ...engine.titan import state as s
from ...engine.titan.battle import carry, strike
from ...engine.titan.battlelands import NOBODY
from ...engine.titan.masterboard import TERRAIN, TERRAINS
from ...engine.titan.pieces import KIND_NAMES
from ...engine.titan.recruiting import number_shown
from ...engine.titan.stacks import height
from ...engine.titan.strikes import blow
from . import Told
from .titan_view import legion_name, pieces_of, witnessed

PLAIN = {
    s.MULLIGAN: "takes a mulligan",
    s.FLEE: "flees",
    s.CONCEDE: "concedes",
    s.ACCEPT: "accepts the offer",
    s.RESIGN: "resigns",
}
# What `done` means, by decision.
PASSES = {
    s.SPLITTING: "has finished splitting",
    s.MOVING: "has finished moving",
    s.FLEEING: "stands fast",
    s.PARLEYING: "will fight",
    s.SPOILS: "takes no more spoils",
    s.MUSTERING: "ends the turn",
    s.REINFORCING: "calls no reinforcement",
    s.SUMMONING: "summons no angel",
    s.MANEUVERING: "ends the maneuver",
    s.STRIKING: "has finished striking",
    s.STRIKING_BACK: "has finished striking",
    s.CARRYING: "does not carry",
}


def tell(earlier: Record, game: Record, action: s.Action, viewers: Collection[int]) -> Told:
    """`earlier` is the game in which the action was taken, and `game` is what it left."""
    before = earlier.table
    verb, subject, target, *_ = action
    line = w.write(w.ACTIONS, action)
    if verb == s.SPLIT and before.actor not in viewers:
        line, deed = "split", f"splits {height(target)} pieces off {legion_name(subject)}"
    elif verb == s.OFFER and not witnessed(before, viewers):
        line, deed = "offer", "offers terms"
    elif verb in (s.STEP, s.STRIKE, s.CARRY):
        deed = _in_battle(earlier, action)
    else:
        deed = _on_masterboard(before, action)
    return Told(line, "; ".join([deed, *_rest(before, game, verb)]))


def _on_masterboard(table: Record, action: s.Action) -> str:
    verb, subject, target, detail, extra = action
    match verb:
        case s.DONE:
            return PASSES[table.phase]
        case s.SPLIT:
            return f"splits {_listed(target)} off {legion_name(subject)}"
        case s.MOVE:
            return f"moves {legion_name(subject)} to {_hex(target)}"
        case s.TELEPORT:
            return (
                f"teleports {legion_name(subject)} to {_hex(target)} with its {KIND_NAMES[extra]}"
            )
        case s.ENGAGE:
            return f"attacks with {legion_name(subject)} in {_hex(table.legions[subject].hex)}"
        case s.OFFER if subject == NOBODY:
            return "offers that both legions die"
        case s.OFFER:
            return f"offers that the {w.WINNER.write(subject)} wins, and keeps {_listed(target)}"
        case s.RECRUIT:
            shown = number_shown(int(TERRAIN[table.legions[subject].hex]), target, detail)
            proof = f", showing {shown} × {KIND_NAMES[detail]}" if shown else ""
            return f"recruits {_one(target)} in {legion_name(subject)}{proof}"
        case s.SUMMON:
            return f"summons {_one(target)} from {legion_name(subject)}"
        case s.ACQUIRE:
            return f"acquires {_one(subject)}"
    return PLAIN[verb]


def _in_battle(earlier: Record, action: s.Action) -> str:
    (verb, piece, target, dice, number), before = action, earlier.table.battle
    name = KIND_NAMES[before.pieces[piece].kind]
    if verb == s.STEP:
        return f"moves {name} to {w.FIELD.write(target)}"
    # The game may have gone on to clear the slain away, so deal the same hits again on a copy.
    trial = earlier.copy()
    after = trial.table.battle
    if verb == s.CARRY:
        carry(trial.table, piece)
        return f"carries to {name}: {_harm(before.pieces[piece], after.pieces[piece])}"
    strike(trial, piece, target, (dice, number))
    dice, number = (dice, number) if dice else blow(before, piece, target, True)
    enemy, roll = before.pieces[target], f"{counted(dice, 'die', 'dice')} at {number}+"
    harm = _harm(enemy, after.pieces[target])
    return f"strikes {KIND_NAMES[enemy.kind]} with {name}, {roll}: {harm}"


def _harm(before: Record, after: Record) -> str:
    hits = int(after.hits - before.hits)
    if after.hits >= after.power:
        return "slain"
    return counted(hits, "hit") if hits else "no hits"


def _rest(before: Record, game: Record, verb: int) -> Iterator[str]:
    table = game.table
    if table.phase == s.MOVING and (before.phase == s.SPLITTING or verb == s.MULLIGAN):
        yield f"rolls a {table.roll}"
    events = game.events[: game.event_count].tolist()
    if any(what == s.MERGED for what, *_ in events):
        yield "legions that did not part merge"


def _hex(spot: int) -> str:
    return f"{TERRAINS[TERRAIN[spot]]} {w.HEX.write(spot)}"


def _listed(stack: int) -> str:
    return ", ".join(pieces_of(stack))


def _one(kind: int) -> str:
    name = KIND_NAMES[kind]
    return f"an {name}" if name[0] in "AO" else f"a {name}"
