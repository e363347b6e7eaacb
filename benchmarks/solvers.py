"""Three solvers of one seat: annealing for a tour, a bot for 2048, and a bot for Tetris.

Each is a `play(players, seed)` with its genes. The defaults are first guesses, and not tuned.
Tetris's features are those of Dellacherie's bot, on a low well so that games are short.
"""

import numpy as np
from numba import njit


def gene(default, low, high, **more):
    return {"default": default, "min": low, "max": high} | more


@njit(cache=True)
def tour_length(seed, first_heat, last_heat, near_share, neighbours):
    """Of 100 cities, after 20,000 tries to reverse a part of the tour."""
    np.random.seed(seed)
    x, y, tour = np.random.random(100), np.random.random(100), np.arange(100)
    gaps = np.hypot(x - x.reshape(-1, 1), y - y.reshape(-1, 1))
    nearest, place = np.empty((100, 100), np.int64), np.arange(100)
    for city in range(100):
        nearest[city] = np.argsort(gaps[city])
    heat, cooling = first_heat, (last_heat / first_heat) ** (1 / 20_000)
    for _ in range(20_000):
        heat *= cooling
        a = np.random.randint(100)
        is_near = np.random.random() < near_share
        b = place[nearest[tour[a], 1 + np.random.randint(neighbours if is_near else 99)]]
        a, b = min(a, b), max(a, b)
        after_a, after_b = tour[a + 1], tour[(b + 1) % 100]
        change = gaps[tour[a], tour[b]] + gaps[after_a, after_b]
        change -= gaps[tour[a], after_a] + gaps[tour[b], after_b]
        if change < -heat * np.log(np.random.random()):
            for step in range((b - a) // 2):
                left, right = a + 1 + step, b - step
                tour[left], tour[right] = tour[right], tour[left]
                place[tour[left]], place[tour[right]] = left, right
    return sum([gaps[tour[at - 1], tour[at]] for at in range(100)])


@njit(cache=True)
def slide(board, way, into):
    """Gives the points, or -1 if no tile moves. A cell holds its tile's exponent."""
    points, moved = 0, False
    into[:] = 0
    for line in range(4):
        first, step = ((4 * line, 1), (4 * line + 3, -1), (line, 4), (12 + line, -4))[way]
        target = first
        for cell in range(first, first + 4 * step, step):
            if not board[cell]:
                continue
            if into[target] == board[cell]:
                into[target] += 1
                points, moved, target = points + (1 << into[target]), True, target + step
            else:
                target += step if into[target] else 0
                into[target], moved = board[cell], moved or target != cell
    return points if moved else -1


@njit(cache=True)
def worth_of_tiles(board, weights):
    empty, rough, pairs, bent = 0, 0.0, 0, 0.0
    for line in range(4):
        for first, step in (4 * line, 1), (line, 4):
            rise = fall = 0.0
            for cell in range(first, first + 3 * step, step):
                here, there = board[cell], board[cell + step]
                rise, fall = rise + max(there**2 - here**2, 0), fall + max(here**2 - there**2, 0)
                if here and there:
                    rough, pairs = rough + abs(here - there), pairs + (here == there)
            bent += min(rise, fall)
    for tile in board:
        empty += tile == 0
    cornered = max(board[0], board[3], board[12], board[15]) == board.max()
    worth = weights[0] * empty + weights[1] * pairs + weights[2] * cornered
    return worth - weights[3] * rough - weights[4] * bent


@njit(cache=True)
def points_in_2048(seed, weights):
    np.random.seed(seed)
    board, after, total = np.zeros(16, np.int64), np.zeros(16, np.int64), 0
    best = 0
    while best >= 0:
        free = np.flatnonzero(board == 0)
        board[free[np.random.randint(len(free))]] = 1 + (np.random.random() < 0.1)
        best, most = -1, -np.inf
        for way in range(4):
            points = slide(board, way, after)
            worth = worth_of_tiles(after, weights) + weights[5] * np.log2(2 + points)
            if points >= 0 and worth > most:
                best, most = way, worth
        if best >= 0:
            total += slide(board, best, after)
            board[:] = after
    return total


def turns_of(*rows):
    cells = np.array([[cell == "#" for cell in row] for row in rows])
    turned = {
        tuple(np.rot90(cells, n) @ (1 << np.arange(np.rot90(cells, n).shape[1]))) for n in range(4)
    }
    return [[*rows, *[0] * (4 - len(rows))] for rows in sorted(turned)]


SHAPES = (
    ("####",),
    ("##", "##"),
    ("###", " # "),
    ("###", "#  "),
    ("###", "  #"),
    ("## ", " ##"),
    (" ##", "## "),
)
TURNS = np.array([(turns_of(*shape) * 4)[:4] for shape in SHAPES])
TURN_COUNTS = np.array([len(turns_of(*shape)) for shape in SHAPES])
HEIGHT, FULL, MOST_PIECES = 8, 2**10 - 1, 2000
BITS = np.array([number.bit_count() for number in range(2**12)])


@njit(cache=True)
def drop(well, piece, column, into):
    """Gives the row in which it lands and the lines that it clears, or -1 if it does not fit."""
    row = HEIGHT
    while row and not (
        well[row - 1] & piece[0] << column
        or well[row] & piece[1] << column
        or well[row + 1] & piece[2] << column
        or well[row + 2] & piece[3] << column
    ):
        row -= 1
    into[:] = 0
    kept = 0
    for at in range(HEIGHT + 4):
        cells = well[at] | (piece[at - row] << column if 0 <= at - row < 4 else 0)
        if cells != FULL:
            into[kept], kept = cells, kept + 1
    return (-1, 0) if into[HEIGHT] else (row, HEIGHT + 4 - kept)


@njit(cache=True)
def flaws_of_well(well, weights):
    across = down = holes = shafts = covered = 0
    for at in range(HEIGHT - 1, -1, -1):
        cells, walled = well[at], well[at] << 1 | 2**11 + 1
        across += BITS[(walled ^ walled >> 1) & 2**11 - 1]
        down += BITS[cells ^ (well[at - 1] if at else FULL)]
        holes, covered = holes + BITS[covered & ~cells], covered | cells
        shafts += BITS[walled & walled >> 2 & ~covered & FULL]
    return weights[2] * across + weights[3] * down + weights[4] * holes + weights[5] * shafts


@njit(cache=True)
def lines_in_tetris(seed, weights):
    np.random.seed(seed)
    well, after, total = np.zeros(HEIGHT + 4, np.int64), np.zeros(HEIGHT + 4, np.int64), 0
    for _ in range(MOST_PIECES):
        shape, best, most = np.random.randint(7), (-1, 0), -np.inf
        for turn in range(TURN_COUNTS[shape]):
            for column in range(10):
                if TURNS[shape, turn].max() << column > FULL:
                    break
                row, lines = drop(well, TURNS[shape, turn], column, after)
                worth = weights[1] * lines - weights[0] * row - flaws_of_well(after, weights)
                if row >= 0 and worth > most:
                    best, most = (turn, column), worth
        if best[0] < 0:
            break
        total += drop(well, TURNS[shape, best[0]], best[1], after)[1]
        well, after = after, well
    return total


def tour(players, seed):
    return tour_length(seed, *players[0].values())


def game_2048(players, seed):
    return points_in_2048(seed, np.array([*players[0].values()]))


def tetris(players, seed):
    return lines_in_tetris(seed, np.array([*players[0].values()]))


# By function: its genes, and whether lower is better.
SOLVERS = {
    tour: (
        {
            "first_heat": gene(1.0, 0.001, 10.0, scale="log"),
            "last_heat": gene(0.001, 0.0001, 0.1, scale="log"),
            "near_share": gene(0.5, 0.0, 1.0),
            "neighbours": gene(20, 2, 50, type="int"),
        },
        True,
    ),
    game_2048: (
        {
            name: gene(1.0, 0.01, 100.0, scale="log")
            for name in ("empty", "pairs", "corner", "rough", "bent", "points")
        },
        False,
    ),
    tetris: (
        {
            name: gene(1.0, 0.0, 10.0)
            for name in ("height", "lines", "across", "down", "holes", "shafts")
        },
        False,
    ),
}
