"""Who stands where in a battle, and where a piece can move."""

from ..bits import has, lowest
from ..jit import Record, routine
from .battlelands import (
    DEFENDER,
    ENTRY,
    GROUND,
    NEIGHBOURS,
    OFF,
    ON_MAP,
    above,
    touching,
)
from .masterboard import TOWER
from .pieces import (
    BOG,
    BRAMBLE,
    DRIFT,
    FLIERS,
    KEEP,
    SAND,
    SKILL,
    SLOPE,
    TREE,
    VOLCANO,
    WALL,
    native,
)
from .stacks import MAX_HEIGHT


@routine
def side_of(piece: int) -> int:
    return piece // MAX_HEIGHT


@routine
def first_enemy_of(piece: int) -> int:
    return MAX_HEIGHT if piece < MAX_HEIGHT else 0


@routine
def alive(piece: Record) -> bool:
    return piece.hits < piece.power


@routine
def hits_left(piece: Record) -> int:
    return piece.power - piece.hits


@routine
def held_by(battle: Record, side: int) -> int:
    """The hexes of one side's pieces, living or just slain."""
    hexes = 0
    for index in range(side * MAX_HEIGHT, (side + 1) * MAX_HEIGHT):
        if battle.pieces[index].kind:
            hexes |= 1 << battle.pieces[index].hex
    return hexes & ON_MAP


@routine
def occupied(battle: Record) -> int:
    return held_by(battle, 0) | held_by(battle, 1)


@routine
def contacts(battle: Record, piece: int) -> int:
    """The set of living enemies that a piece is in contact with."""
    near, enemies = touching(battle.terrain, battle.pieces[piece].hex), 0
    first = first_enemy_of(piece)
    for index in range(first, first + MAX_HEIGHT):
        other = battle.pieces[index]
        enemies |= (has(near, other.hex) & alive(other)) << index
    return enemies


@routine
def is_free(battle: Record, piece: int) -> bool:
    """Whether a piece has its move left and is not held in contact."""
    state = battle.pieces[piece]
    return alive(state) and not state.done and contacts(battle, piece) == 0


@routine
def _foreign(terrain: int, kind: int, hazard: int) -> int:
    return 0 if native(kind, hazard) else GROUND[terrain, hazard]


@routine
def _fly(terrain: int, kind: int, first_steps: int) -> int:
    sky = ~_foreign(terrain, kind, VOLCANO)
    passed, reached = 0, first_steps & sky
    for _ in range(SKILL[kind] - 1):
        fresh, passed = reached & ~passed, reached
        while fresh:
            reached |= NEIGHBOURS[lowest(fresh)] & sky
            fresh &= fresh - 1
    # Landing in bramble or drift takes a point that the farthest hexes do not leave.
    return passed | reached & ~(_foreign(terrain, kind, BRAMBLE) | _foreign(terrain, kind, DRIFT))


@routine
def _march(terrain: int, kind: int, start: int, entry: int, barred: int) -> int:
    slow = _foreign(terrain, kind, BRAMBLE) | _foreign(terrain, kind, DRIFT)
    slow |= _foreign(terrain, kind, SAND)
    # The hexes reached for the points spent so far, and for one and two points more.
    reached, now, soon = 0, 1 << start, 0
    for _ in range(SKILL[kind]):
        later = 0
        while now:
            spot = lowest(now)
            now &= now - 1
            steps = (entry if spot == OFF else touching(terrain, spot)) & ~barred
            dear = slow | above(terrain, spot, WALL)
            if not native(kind, SLOPE):
                dear |= above(terrain, spot, SLOPE)
            soon |= steps & ~dear
            later |= steps & dear
        now, soon = soon & ~reached, later
        reached |= now
    return reached


@routine
def reach(battle: Record, piece: int, taken: int) -> int:
    """The hexes in which a free piece can end its move, if the hexes `taken` hold pieces."""
    terrain, side = battle.terrain, side_of(piece)
    kind, start = battle.pieces[piece].kind, battle.pieces[piece].hex
    if terrain == TOWER and side == DEFENDER and battle.turn == 1 and start == OFF:
        return GROUND[terrain, KEEP] & ~taken
    barred = taken | 1 << start | GROUND[terrain, TREE]
    barred |= _foreign(terrain, kind, BOG) | _foreign(terrain, kind, VOLCANO)
    entry = int(ENTRY[battle.side, side])
    if has(FLIERS, kind):
        return _fly(terrain, kind, entry if start == OFF else int(NEIGHBOURS[start])) & ~barred
    return _march(terrain, kind, start, entry, barred)


@routine
def destinations(battle: Record, piece: int) -> int:
    return reach(battle, piece, occupied(battle)) if is_free(battle, piece) else 0
