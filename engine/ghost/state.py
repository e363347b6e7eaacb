"""The records of a game. Numbers are `int64` where possible, so that nothing compiles twice."""

import numpy as np

from ..jit import Record, lean, wide
from ..records import layout
from .copying import overwrite

SEATS = 2
NEUTRAL = -1
MAX_TURNS = 200
MAX_FACTORIES = 15
MAX_DISTANCE = 20
MAX_PRODUCTION = 3
BOMBS_PER_SEAT = 2
# Arrivals are filed under their turn modulo this, which is longer than any journey.
CALENDAR = 32
# The target and landing turn of a bomb, as the other seat sees them.
HIDDEN = wide(-1)

MAX_LINE = 64 * 1024
MAX_COMMANDS = MAX_LINE // len("INC 0;") + 1
BOMB, MOVE, INC = range(3)

# A battle needs only the cyborgs that each seat lands in each turn, so a board holds no troops.
FACTORY = layout(
    "owner cyborgs production disabled",
    ("inbound", np.int64, (SEATS,)),
    ("arrivals", np.int16, (SEATS, CALENDAR)),  # a whole game makes under 10,000 cyborgs
)
FLYING_BOMB = layout("id owner source target lands")
# `turn` counts the turns played. What `lands` on turn + 1 does so in the turn about to be played.
BOARD = layout(
    "turn next_id factory_count bomb_count",
    ("bombs_used", np.int64, (SEATS,)),
    ("factories", FACTORY, (MAX_FACTORIES,)),
    ("bombs", FLYING_BOMB, (SEATS * BOMBS_PER_SEAT,)),
    ("distance", np.int32, (MAX_FACTORIES, MAX_FACTORIES)),
)

# Carrying out a move fills in the `id` that it took and the cyborgs really `sent`.
COMMAND = layout("kind source target cyborgs id sent")
ORDERS = layout("count", ("commands", COMMAND, (MAX_COMMANDS,)))


@lean
def add_command(orders: Record, source: int, target: int, cyborgs: int) -> Record:
    """Append a move. For a bomb or an increase, set the `kind` of the result."""
    command = orders.commands[orders.count]
    command.kind = MOVE
    command.source = source
    command.target = target
    command.cyborgs = cyborgs
    orders.count += 1
    return command


@lean
def clear_board(board: Record) -> None:
    """Make every factory empty and neutral, with nothing in flight."""
    board.bomb_count = 0
    for index in range(MAX_FACTORIES):
        factory = board.factories[index]
        factory.owner = NEUTRAL
        factory.cyborgs = factory.production = factory.disabled = 0
        for seat in range(SEATS):
            disband_troops(factory, seat)


@lean
def disband_troops(factory: Record, seat: int) -> None:
    factory.inbound[seat] = 0
    for day in range(CALENDAR):
        factory.arrivals[seat, day] = 0


@lean
def expect_troop(factory: Record, seat: int, cyborgs: int, lands: int) -> None:
    factory.inbound[seat] += cyborgs
    factory.arrivals[seat, lands % CALENDAR] += cyborgs


@lean
def add_bomb(board: Record, seat: int, source: int, target: int, lands: int) -> Record:
    bomb = board.bombs[board.bomb_count]
    bomb.id = board.next_id
    bomb.owner = seat
    bomb.source = source
    bomb.target = target
    bomb.lands = lands
    board.bomb_count += 1
    return bomb


@lean
def remove_bomb(board: Record, index: int) -> None:
    """The others keep their order."""
    board.bomb_count -= 1
    for later in range(index, board.bomb_count):
        overwrite(board.bombs[later], board.bombs[later + 1])


@lean
def catch_up(copy: Record, board: Record) -> None:
    """Bring a copy of a board up to date. The map and the unused factories stay as they are."""
    copy.turn, copy.next_id, copy.bomb_count = board.turn, board.next_id, board.bomb_count
    for seat in range(SEATS):
        copy.bombs_used[seat] = board.bombs_used[seat]
    for index in range(board.factory_count):
        overwrite(copy.factories[index], board.factories[index])
    for index in range(board.bomb_count):
        overwrite(copy.bombs[index], board.bombs[index])
