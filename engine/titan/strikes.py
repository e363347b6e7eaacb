"""Dice and strike numbers: strikes, rangestrikes, penalties and carries.

A *blow* is (dice, strike number). One without dice is not allowed.
"""

from typing import TypeAlias

from ..bits import has, lowest
from ..jit import Record, routine
from .battlelands import DISTANCE, LEVEL, OFF, above, beneath, lies_in, touching
from .legions import acting_side
from .maneuver import alive, contacts, first_enemy_of, held_by, hits_left, occupied, side_of
from .masterboard import DIE, TOWER
from .pieces import BRAMBLE, DUNE, LORDS, MAGICIANS, SHOOTERS, SKILL, SLOPE, VOLCANO, WALL, native
from .sight import BLOCKED, BLOCKERS, BRAMBLES, PATHS
from .stacks import MAX_HEIGHT
from .state import STRIKING

Blow: TypeAlias = tuple[int, int]
NO_BLOW = (0, 0)
EVEN_STRIKE_NUMBER = 4
LONG_RANGE = 4


@routine
def _strike_number(skill: int, target: int, harder: int) -> int:
    return min(DIE, EVEN_STRIKE_NUMBER - skill + SKILL[target] + harder)


@routine
def _at_home(terrain: int, kind: int, spot: int, hazard: int) -> bool:
    return lies_in(terrain, spot, hazard) and native(kind, hazard)


@routine
def melee(terrain: int, striker: Record, start: int, target: Record, end: int) -> Blow:
    """The blow between pieces in contact, were they to stand in `start` and `end`."""
    kind = striker.kind
    dice = striker.power + 2 * _at_home(terrain, kind, start, VOLCANO)
    skill = int(SKILL[kind]) + has(beneath(terrain, start, WALL), end)
    skill -= has(above(terrain, start, WALL), end)
    if native(kind, SLOPE):
        dice += has(beneath(terrain, start, SLOPE), end)
    else:
        skill -= has(above(terrain, start, SLOPE), end)
    if native(kind, DUNE):
        dice += 2 * has(beneath(terrain, start, DUNE), end)
    else:
        dice -= has(above(terrain, start, DUNE), end)
    harder = 0
    if not native(kind, BRAMBLE):
        skill -= lies_in(terrain, start, BRAMBLE)
        harder += _at_home(terrain, target.kind, end, BRAMBLE)
    return dice, _strike_number(skill, target.kind, harder)


@routine
def in_range(kind: int, start: int, end: int) -> bool:
    return has(SHOOTERS, kind) and DISTANCE[start, end] < SKILL[kind]


@routine
def shot(
    terrain: int, striker: Record, start: int, target: Record, end: int, path: int
) -> tuple[int, int, int]:
    """The blow of a rangestrike in range, along one path, and the hexes that must be empty."""
    kind = striker.kind
    dice = striker.power // 2 + 2 * _at_home(terrain, kind, start, VOLCANO)
    if has(MAGICIANS, kind):
        return dice if path == 0 else 0, _strike_number(int(SKILL[kind]), target.kind, 0), 0
    blockers = int(BLOCKERS[terrain, start, end, path])
    if blockers == BLOCKED or has(LORDS, target.kind):
        return 0, 0, 0
    skill = int(SKILL[kind]) - (DISTANCE[start, end] + 1 == LONG_RANGE)
    if terrain == TOWER and LEVEL[terrain, end] > LEVEL[terrain, start]:
        skill -= LEVEL[terrain, end] - LEVEL[terrain, start]
    harder = 1 if _at_home(terrain, target.kind, end, VOLCANO) else 0
    if not native(kind, BRAMBLE):
        skill -= BRAMBLES[terrain, start, end, path]
        harder += _at_home(terrain, target.kind, end, BRAMBLE)
    return dice, _strike_number(skill, target.kind, harder), blockers


@routine
def blow(battle: Record, piece: int, enemy: int, may_shoot: bool) -> Blow:
    """The normal strike or rangestrike of one piece at another, as they stand."""
    terrain, striker, target = battle.terrain, battle.pieces[piece], battle.pieces[enemy]
    if side_of(piece) == side_of(enemy) or not alive(target) or target.hex == OFF:
        return NO_BLOW
    near = touching(terrain, striker.hex)
    if has(near, target.hex):
        return melee(terrain, striker, striker.hex, target, target.hex)
    best = NO_BLOW
    ready = may_shoot and in_range(striker.kind, striker.hex, target.hex)
    if ready and not near & held_by(battle, side_of(enemy)):
        for path in range(PATHS):
            dice, number, blockers = shot(terrain, striker, striker.hex, target, target.hex, path)
            if dice and not blockers & occupied(battle) and (best[0] == 0 or number < best[1]):
                best = dice, number
    return best


@routine
def may_strike(table: Record, piece: int) -> bool:
    state = table.battle.pieces[piece]
    return state.kind != 0 and not state.done and side_of(piece) == acting_side(table)


@routine
def targets(table: Record, piece: int) -> int:
    """The set of enemies that a piece can strike now."""
    enemies = 0
    if may_strike(table, piece):
        for enemy in range(first_enemy_of(piece), first_enemy_of(piece) + MAX_HEIGHT):
            if blow(table.battle, piece, enemy, table.phase == STRIKING)[0]:
                enemies |= 1 << enemy
    return enemies


@routine
def _carry_blow(battle: Record, piece: int, enemy: int, other: int) -> Blow:
    """The normal blow at `other`, if a strike at `enemy` could ever carry there."""
    striker, second = battle.pieces[piece], battle.pieces[other]
    near = contacts(battle, piece)
    if other == enemy or not has(near, enemy) or not has(near, other):
        return NO_BLOW
    dunes = above(battle.terrain, striker.hex, DUNE)
    if has(dunes, second.hex) and not has(dunes, battle.pieces[enemy].hex):
        return NO_BLOW
    return melee(battle.terrain, striker, striker.hex, second, second.hex)


@routine
def carry_targets(battle: Record, piece: int, enemy: int, used: Blow) -> int:
    """The set of enemies that can take the spare hits of a blow."""
    others, near = 0, contacts(battle, piece)
    while near:
        other = lowest(near)
        near &= near - 1
        dice, number = _carry_blow(battle, piece, enemy, other)
        if dice >= used[0] and number <= used[1]:
            others |= 1 << other
    return others


@routine
def penalty(battle: Record, piece: int, enemy: int, other: int) -> Blow:
    """The weaker blow at `enemy` that could carry to `other`, if one is needed and allowed."""
    other_dice, other_number = _carry_blow(battle, piece, enemy, other)
    if other_dice == 0:
        return NO_BLOW
    striker, target = battle.pieces[piece], battle.pieces[enemy]
    dice, number = melee(battle.terrain, striker, striker.hex, target, target.hex)
    if (other_dice >= dice and other_number <= number) or min(dice, other_dice) <= hits_left(
        target
    ):
        return NO_BLOW
    return min(dice, other_dice), max(number, other_number)
