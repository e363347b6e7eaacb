"""The map generator. It makes the official referee's draws, in the same order."""

import math

import numpy as np

from ..jit import Record, lean, shared, wide
from ..records import layout
from .java_random import JAVA_RANDOM, next_int, set_seed
from .state import MAX_FACTORIES, MAX_PRODUCTION, SEATS, clear_board

WIDTH, HEIGHT = 16000, 6500
MIN_FACTORIES = 7
# Up to this many factories are drawn large, and more are drawn small.
FEW_FACTORIES, LARGE_RADIUS, SMALL_RADIUS = 9, 700, 600
CLEARANCE = 300
UNITS_PER_TURN = 800
MIN_HOME_CYBORGS, MAX_HOME_CYBORGS = 15, 30
GUARDS_PER_PRODUCTION = 5
MIN_TOTAL_PRODUCTION = 4
# Earlier factories could leave no room for the next. The rules would draw for ever; we start over.
MAX_DRAWS = 1_000_000

# Where the factories stand, which bots never see.
FIELD = layout(
    "radius",
    ("x", np.int64, (MAX_FACTORIES,)),
    ("y", np.int64, (MAX_FACTORIES,)),
    ("random", JAVA_RANDOM),
)


@lean
def place_pair(field: Record, first: int) -> bool:
    """Place factory `first` and its mirror image clear of the earlier ones, if there is room."""
    margin = field.radius + CLEARANCE
    for _ in range(MAX_DRAWS):
        x = margin + next_int(field.random, WIDTH // 2 - 2 * field.radius)
        y = margin + next_int(field.random, HEIGHT - 2 * field.radius)
        for other in range(first):
            across, down = x - field.x[other], y - field.y[other]
            if across * across + down * down < 4 * margin * margin:
                break
        else:
            field.x[first], field.y[first] = x, y
            field.x[first + 1], field.y[first + 1] = WIDTH - x, HEIGHT - y
            return True
    return False


@lean
def stock_pair(board: Record, random: Record, first: int) -> None:
    home = first == 1
    production = next_int(random, wide(MAX_PRODUCTION + 1))
    fewest = MIN_HOME_CYBORGS if home else 0
    most = MAX_HOME_CYBORGS if home else GUARDS_PER_PRODUCTION * production
    cyborgs = fewest + next_int(random, most - fewest + 1)
    for seat in range(SEATS):
        factory = board.factories[first + seat]
        factory.production = production
        factory.cyborgs = cyborgs
        if home:
            factory.owner = seat


@lean
def measure_distances(board: Record, field: Record) -> None:
    for one in range(board.factory_count):
        for other in range(board.factory_count):
            across, down = field.x[one] - field.x[other], field.y[one] - field.y[other]
            gap = math.sqrt(across * across + down * down) - 2 * field.radius
            board.distance[one, other] = max(0, math.floor(gap / UNITS_PER_TURN + 0.5))


@lean
def raise_production(board: Record) -> None:
    total = 0
    for index in range(board.factory_count):
        total += board.factories[index].production
    for index in range(1, 1 + MIN_TOTAL_PRODUCTION - total):
        board.factories[index].production += 1


@shared
def start_game(board: Record, field: Record, seed: int) -> None:
    random = field.random
    set_seed(random, seed)
    count = (MIN_FACTORIES + next_int(random, wide(MAX_FACTORIES - MIN_FACTORIES + 1))) | 1
    clear_board(board)
    board.turn = board.bombs_used[0] = board.bombs_used[1] = 0
    board.factory_count = board.next_id = count
    field.radius = LARGE_RADIUS if count <= FEW_FACTORIES else SMALL_RADIUS
    field.x[0], field.y[0] = WIDTH // 2, HEIGHT // 2
    placed = False
    while not placed:
        for first in range(1, count, 2):
            placed = place_pair(field, first)
            if not placed:
                break
            stock_pair(board, random, first)
    measure_distances(board, field)
    raise_production(board)
