"""The groundwork of a battle move, done once so that scoring a legion move is cheap.

A *placement* is a legion move in one integer: five bits for the hex of each of `planner.own`.
"""

from ...engine.bits import has, lowest, popcount
from ...engine.clock import now
from ...engine.jit import Record, routine
from ...engine.titan.battle import REINFORCEMENT_TURN
from ...engine.titan.battlelands import ATTACKER, NEIGHBOURS, OFF, ON_MAP, touching
from ...engine.titan.maneuver import alive, held_by, hits_left, is_free, reach
from ...engine.titan.pieces import KIND_COUNT, SHOOTERS, TITAN
from ...engine.titan.sight import PATHS
from ...engine.titan.stacks import MAX_HEIGHT
from ...engine.titan.strikes import in_range, melee, shot
from .ground import distance_to, ground
from .values import mean_hits, piece_worth

HEX_BITS = 5
_HEX = (1 << HEX_BITS) - 1
TALLY_BITS = 8
_NO_LIMIT = 1 << 62


@routine
def hex_in(placement: int, own: int) -> int:
    return (placement >> HEX_BITS * own) & _HEX


@routine
def placed(placement: int, own: int, spot: int) -> int:
    return placement & ~(_HEX << HEX_BITS * own) | spot << HEX_BITS * own


@routine
def hexes_in(planner: Record, placement: int) -> int:
    hexes = 0
    for own in range(planner.count):
        hexes |= 1 << hex_in(placement, own)
    return hexes & ON_MAP


@routine
def neighbours_among(spot: int, hexes: int) -> int:
    return popcount(NEIGHBOURS[spot] & hexes)


@routine
def has_budget(planner: Record) -> bool:
    return planner.evaluations < planner.limit and (
        planner.deadline == 0 or now() < planner.deadline
    )


@routine
def _add_line(lines: Record, enemy: int, blockers: int, hits: float) -> None:
    """Of two lines to one enemy the better comes first, so the first that is clear counts."""
    index = lines.count
    lines.count += 1
    if index and lines.lines[index - 1].enemy == enemy and lines.lines[index - 1].hits < hits:
        lines.lines[index] = lines.lines[index - 1]
        index -= 1
    line = lines.lines[index]
    line.enemy, line.blockers, line.hits = enemy, blockers, hits


@routine
def _survey_post(battle: Record, genes: Record, planner: Record, own: int, spot: int) -> None:
    post, piece = planner.posts[own, spot], battle.pieces[planner.own[own].piece]
    terrain, near = battle.terrain, touching(battle.terrain, spot)
    post.contact = post.tally = post.outgoing.count = post.incoming.count = 0
    post.ground, post.gap = 0.0, 0
    if spot == OFF:
        return
    pins_shooter = False
    for index in range(MAX_HEIGHT):
        enemy = battle.pieces[planner.enemies[index].piece]
        if not alive(enemy):
            continue
        if has(near, enemy.hex):
            post.contact |= 1 << index
            post.tally |= 1 << TALLY_BITS * index
            pins_shooter |= has(SHOOTERS, enemy.kind) and not has(SHOOTERS, piece.kind)
            dice, number = melee(terrain, piece, spot, enemy, enemy.hex)
            _add_line(post.outgoing, index, 0, mean_hits(dice, number))
            dice, number = melee(terrain, enemy, enemy.hex, piece, spot)
            _add_line(post.incoming, index, 0, mean_hits(dice, number))
            continue
        for path in range(PATHS):
            if in_range(piece.kind, spot, enemy.hex) and not near & planner.enemy_hexes:
                dice, number, blockers = shot(terrain, piece, spot, enemy, enemy.hex, path)
                if dice:
                    _add_line(post.outgoing, index, blockers, mean_hits(dice, number))
            if in_range(enemy.kind, enemy.hex, spot):
                dice, number, blockers = shot(terrain, enemy, enemy.hex, piece, spot, path)
                if dice:
                    _add_line(post.incoming, index, blockers, mean_hits(dice, number))
    post.gap = distance_to(spot, planner.enemy_hexes) + 1
    post.ground = ground(battle, genes, piece.kind, spot)
    post.ground += genes.engage_rangestriker_bonus * pins_shooter


@routine
def _describe(fighter: Record, battle: Record, index: int) -> None:
    piece = battle.pieces[index]
    fighter.piece, fighter.left, fighter.titan = index, hits_left(piece), piece.kind == TITAN
    fighter.worth = piece_worth(piece)


@routine
def _call_roll(battle: Record, planner: Record) -> None:
    """List our pieces in descending worth, and the enemy's by their numbers."""
    planner.count = planner.start = 0
    for kind in range(KIND_COUNT - 1, 0, -1):
        for index in range(battle.half * MAX_HEIGHT, (battle.half + 1) * MAX_HEIGHT):
            if battle.pieces[index].kind == kind:
                _describe(planner.own[planner.count], battle, index)
                planner.start = placed(planner.start, planner.count, battle.pieces[index].hex)
                planner.count += 1
    for index in range(MAX_HEIGHT):
        _describe(planner.enemies[index], battle, (1 - battle.half) * MAX_HEIGHT + index)
    planner.enemy_hexes = held_by(battle, 1 - battle.half)
    planner.attacking = battle.half == ATTACKER


@routine
def prepare(battle: Record, genes: Record, planner: Record) -> None:
    """List each piece's hexes as if the allies that can move were absent, and survey them all."""
    _call_roll(battle, planner)
    fixed = planner.enemy_hexes
    for own in range(planner.count):
        if not is_free(battle, planner.own[own].piece):
            fixed |= 1 << hex_in(planner.start, own)
    for own in range(planner.count):
        fighter = planner.own[own]
        fighter.bold = not fighter.titan or battle.turn >= REINFORCEMENT_TURN or planner.count == 1
        fighter.options = 1 << hex_in(planner.start, own)
        if is_free(battle, fighter.piece):
            fighter.options |= reach(battle, fighter.piece, fixed)
        rest = fighter.options
        while rest:
            _survey_post(battle, genes, planner, own, lowest(rest))
            rest &= rest - 1
    planner.evaluations = 0
    planner.limit = _NO_LIMIT if genes.seconds > 0 else genes.evaluations
    planner.deadline = now() + genes.seconds if genes.seconds > 0 else 0.0
