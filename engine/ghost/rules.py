"""One turn: `execute` each seat's orders, then `resolve`.

Everything in flight knows the turn on which it lands, so travel takes no step of its own.
"""

from ..jit import Record, lean, shared
from .state import (
    BOMB,
    BOMBS_PER_SEAT,
    CALENDAR,
    HIDDEN,
    INC,
    MAX_PRODUCTION,
    MAX_TURNS,
    MOVE,
    NEUTRAL,
    SEATS,
    add_bomb,
    disband_troops,
    expect_troop,
    remove_bomb,
)

INCREASE_PRICE = 10
MIN_BOMB_KILLS = 10
DISABLED_TURNS = 5

ENDINGS = ("eliminated", "turn_limit", "forfeit")
ELIMINATED, TURN_LIMIT, FORFEIT = range(len(ENDINGS))
UNFINISHED = -1


@lean
def landing_turn(board: Record, source: int, target: int) -> int:
    """The turn on which something that is ordered now lands. Leaving takes a turn."""
    return board.turn + 1 + board.distance[source, target]


@lean
def bombing_route(board: Record, source: int, target: int) -> bool:
    """Whether a bomb has left on this route in this turn."""
    for index in range(board.bomb_count):
        bomb = board.bombs[index]
        same_route = bomb.source == source and bomb.target == target
        if same_route and bomb.lands == landing_turn(board, source, target):
            return True
    return False


@lean
def launch_bomb(board: Record, seat: int, source: int, target: int) -> None:
    if board.bombs_used[seat] < BOMBS_PER_SEAT and not bombing_route(board, source, target):
        board.bombs_used[seat] += 1
        add_bomb(board, seat, source, target, landing_turn(board, source, target))


@lean
def send_troop(board: Record, seat: int, source: int, target: int, cyborgs: int) -> int:
    """Returns how many cyborgs left."""
    if bombing_route(board, source, target):
        return 0
    sent = min(cyborgs, board.factories[source].cyborgs)
    board.factories[source].cyborgs -= sent
    expect_troop(board.factories[target], seat, sent, landing_turn(board, source, target))
    return sent


@lean
def increase(factory: Record) -> None:
    if factory.cyborgs >= INCREASE_PRICE and factory.production < MAX_PRODUCTION:
        factory.cyborgs -= INCREASE_PRICE
        factory.production += 1


@shared
def execute(board: Record, seat: int, orders: Record) -> None:
    """Carry out legal orders: bombs, then moves, then increases. Ignored ones use up an id too."""
    for index in range(orders.count):
        command = orders.commands[index]
        if command.kind == BOMB:
            launch_bomb(board, seat, command.source, command.target)
            board.next_id += 1
    for index in range(orders.count):
        command = orders.commands[index]
        if command.kind == MOVE:
            command.sent = send_troop(board, seat, command.source, command.target, command.cyborgs)
            command.id = board.next_id
            board.next_id += 1
    for index in range(orders.count):
        command = orders.commands[index]
        if command.kind == INC:
            increase(board.factories[command.source])


@lean
def battle(owner: int, garrison: int, lead: int) -> tuple[int, int]:
    """The owner and garrison after seat 0 lands `lead` more cyborgs than seat 1."""
    attacker, survivors = (0 if lead > 0 else 1), abs(lead)
    garrison += survivors if attacker == owner else -survivors
    return (attacker if garrison < 0 else owner), abs(garrison)


@lean
def bomb_survivors(garrison: int) -> int:
    return max(0, garrison - max(MIN_BOMB_KILLS, garrison // 2))


@lean
def produce(factory: Record) -> None:
    factory.disabled = max(0, factory.disabled - 1)
    if factory.owner != NEUTRAL and factory.disabled == 0:
        factory.cyborgs += factory.production


@lean
def land_troops(factory: Record, turn: int) -> None:
    day = turn % CALENDAR
    lead = factory.arrivals[0, day] - factory.arrivals[1, day]
    factory.owner, factory.cyborgs = battle(factory.owner, factory.cyborgs, lead)
    for seat in range(SEATS):
        factory.inbound[seat] -= factory.arrivals[seat, day]
        factory.arrivals[seat, day] = 0


@lean
def explode_bombs(board: Record) -> None:
    for index in range(board.bomb_count - 1, -1, -1):
        if board.bombs[index].lands == board.turn:
            factory = board.factories[board.bombs[index].target]
            factory.cyborgs = bomb_survivors(factory.cyborgs)
            factory.disabled = DISABLED_TURNS
            remove_bomb(board, index)


@shared
def resolve(board: Record) -> None:
    """The rest of a turn, after the orders."""
    board.turn += 1
    for index in range(board.factory_count):
        produce(board.factories[index])
        land_troops(board.factories[index], board.turn)
    explode_bombs(board)


@lean
def remove_seat(board: Record, seat: int) -> None:
    """A forfeit: the seat's factories turn neutral and its troops vanish. Its bombs fly on."""
    for index in range(board.factory_count):
        factory = board.factories[index]
        disband_troops(factory, seat)
        if factory.owner == seat:
            factory.owner = NEUTRAL


@lean
def score(board: Record, seat: int) -> int:
    total = 0
    for index in range(board.factory_count):
        factory = board.factories[index]
        total += factory.inbound[seat] + (factory.cyborgs if factory.owner == seat else 0)
    return total


@lean
def has_cyborgs(board: Record, seat: int) -> bool:
    for index in range(board.factory_count):
        factory = board.factories[index]
        if factory.inbound[seat] or (factory.owner == seat and factory.cyborgs):
            return True
    return False


@lean
def total_production(board: Record, seat: int) -> int:
    """Disabled factories count at their full rate."""
    total = 0
    for index in range(board.factory_count):
        if board.factories[index].owner == seat:
            total += board.factories[index].production
    return total


@lean
def ending(board: Record) -> int:
    """A seat without cyborgs is out, unless it still produces: then the game waits for it."""
    out = waiting = False
    for seat in range(SEATS):
        if not has_cyborgs(board, seat):
            producing = total_production(board, seat) > 0
            waiting |= producing
            out |= not producing
    if out and not waiting:
        return ELIMINATED
    return TURN_LIMIT if board.turn >= MAX_TURNS else UNFINISHED


@lean
def hide_secrets(view: Record, seat: int) -> None:
    """Turn a copy of the board into what the protocol shows a seat."""
    view.next_id = view.bombs_used[1 - seat] = 0
    for index in range(view.bomb_count):
        bomb = view.bombs[index]
        if bomb.owner != seat:
            bomb.target = bomb.lands = HIDDEN
