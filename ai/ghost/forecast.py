"""What will become of one factory if nobody gives another order."""

from ...engine.ghost.rules import DISABLED_TURNS, battle, bomb_survivors
from ...engine.ghost.state import CALENDAR, MAX_DISTANCE, NEUTRAL
from ...engine.jit import Record, lean

# Everything now in flight lands within this many turns.
LONGEST_FLIGHT = MAX_DISTANCE + 1


@lean
def blasts(board: Record, target: int) -> int:
    """A bit mask: bit k is set if a bomb is expected on the target in k turns."""
    mask = 0
    for index in range(board.bomb_count):
        if board.bombs[index].target == target:
            mask |= 1 << (board.bombs[index].lands - board.turn)
    return mask


@lean
def bomb_due(board: Record, target: int, within: int) -> bool:
    return blasts(board, target) & ((2 << within) - 1) != 0


@lean
def lands_with_bomb(board: Record, source: int, target: int) -> bool:
    return blasts(board, target) >> (board.distance[source, target] + 1) & 1 == 1


@lean
def net_arrivals(factory: Record, seat: int, turn: int) -> int:
    day = turn % CALENDAR
    return factory.arrivals[seat, day] - factory.arrivals[1 - seat, day]


@lean
def spare_forces(board: Record, index: int, turns: int) -> int:
    """The cyborgs that a factory can give away and still hold out for this many turns."""
    factory = board.factories[index]
    if factory.inbound[1 - factory.owner] == 0:
        return factory.cyborgs
    bombs, balance, lowest = blasts(board, index), 0, 0
    for ahead in range(1, turns + 1):
        balance += factory.production if factory.disabled <= ahead else 0
        balance += net_arrivals(factory, factory.owner, board.turn + ahead)
        lowest = min(lowest, balance)
        if bombs >> ahead & 1:  # whatever is kept for later dies here
            break
    return max(0, factory.cyborgs + lowest)


@lean
def needed_reinforcements(board: Record, index: int, turns: int) -> int:
    """The cyborgs that a factory lacks to hold out for this many turns, bombs included."""
    factory = board.factories[index]
    bombs, garrison, resumes, lacking = blasts(board, index), factory.cyborgs, factory.disabled, 0
    attackers = factory.inbound[1 - factory.owner]
    for ahead in range(1, min(turns, LONGEST_FLIGHT) + 1):
        if attackers <= (0 if bombs else garrison):
            break
        attackers -= factory.arrivals[1 - factory.owner, (board.turn + ahead) % CALENDAR]
        garrison += factory.production if resumes <= ahead else 0
        garrison += net_arrivals(factory, factory.owner, board.turn + ahead)
        lacking += max(0, -garrison)
        garrison = max(0, garrison)
        if bombs >> ahead & 1:
            garrison, resumes = bomb_survivors(garrison), ahead + DISABLED_TURNS
    return lacking


@lean
def project(board: Record, index: int, turns: int) -> tuple[int, int]:
    """A factory's owner and garrison after this many turns, bombs aside."""
    factory = board.factories[index]
    owner, garrison = factory.owner, factory.cyborgs
    for ahead in range(1, turns + 1):
        if owner != NEUTRAL and factory.disabled <= ahead:
            garrison += factory.production
        day = (board.turn + ahead) % CALENDAR
        lead = factory.arrivals[0, day] - factory.arrivals[1, day]
        owner, garrison = battle(owner, garrison, lead)
    return owner, garrison


@lean
def required_to_take(board: Record, seat: int, index: int, turns: int) -> int:
    """The cyborgs that must land in this many turns for the seat to own a neutral factory then."""
    factory = board.factories[index]
    if factory.inbound[0] + factory.inbound[1] == 0:
        return factory.cyborgs + 1
    owner, garrison = project(board, index, turns - 1)
    if owner != NEUTRAL and factory.disabled <= turns:
        garrison += factory.production
    to_beat = -garrison if owner == seat else garrison + 1
    return max(0, to_beat - net_arrivals(factory, seat, board.turn + turns))
