"""Othello, with a bot that looks one move ahead. It is a case for comparing tuners.

One move in ten is random. The weights of the squares start at the standard heuristic player of the
literature, as in Szubert and others, "Coevolutionary Temporal Difference Learning for Othello".
"""

import numpy as np
from numba import njit, uint64

from tiltyard.ai.game import Bot, Game, Results, rank
from tiltyard.ai.genes import gene

RANDOM_SHARE = 0.1
# By the steps from the nearest corner, along and away from the edge.
SQUARE_WEIGHTS = {
    (0, 0): 1.0,
    (0, 1): -0.25,
    (0, 2): 0.1,
    (0, 3): 0.05,
    (1, 1): -0.25,
    (1, 2): 0.01,
    (1, 3): 0.01,
    (2, 2): 0.05,
    (2, 3): 0.02,
    (3, 3): 0.01,
}
GENES = {
    f"square_{row}{column}": gene(weight, weight - 0.5, weight + 0.5, "A disc on such a square")
    for (row, column), weight in SQUARE_WEIGHTS.items()
} | {
    "own_moves": gene(0.05, -0.2, 0.5, "Each move that the bot would have"),
    "rival_moves": gene(0.05, -0.2, 0.5, "The cost of each move that the rival has"),
    "frontier": gene(0.02, -0.2, 0.5, "The cost of a disc beside an empty square"),
    "corner_offered": gene(0.5, 0, 4, "The cost of each corner that the rival can take"),
    "corner_threat": gene(0.0, -1, 2, "Each corner that the bot could take"),
    "beside_own_corner": gene(0.25, 0, 2, "A disc beside a corner of its own colour"),
    "late_disc": gene(0.1, 0.005, 5, "Any disc, late in the game", scale="log"),
    "late_from": gene(10, 0, 40, "The game is late with so few empty squares"),
}
KINDS = len(SQUARE_WEIGHTS)


def _squares_of(kind):
    steps = [sorted((min(at // 8, 7 - at // 8), min(at % 8, 7 - at % 8))) for at in range(64)]
    return sum(1 << at for at in range(64) if tuple(steps[at]) == kind)


SQUARES = np.array([_squares_of(kind) for kind in SQUARE_WEIGHTS], np.uint64)
FIRST_DISCS = np.array([0x0000000810000000, 0x0000001008000000], np.uint64)
NOT_FIRST, NOT_LAST, ALL = 0xFEFEFEFEFEFEFEFE, 0x7F7F7F7F7F7F7F7F, 2**64 - 1
# The first four directions shift left, and the others right.
STEPS = np.array([1, 7, 8, 9] * 2, np.uint64)
KEPT = np.array(
    [NOT_FIRST, NOT_LAST, ALL, NOT_FIRST, NOT_LAST, NOT_FIRST, ALL, NOT_LAST], np.uint64
)


class Othello(Game):
    name, bots = "othello", {"default": Bot("default", genes=GENES)}

    def play(self, batch):
        results = Results.empty(batch, ("full",))
        _play(batch.genomes, batch.seats, batch.seeds, results.scores, results.turns)
        results.ranks = rank(results.scores)
        return results


@njit(cache=True)
def _play(genomes, seats, seeds, scores, turns):
    for game, seed in enumerate(seeds):
        np.random.seed(seed)
        own, rival, seat = FIRST_DISCS[0], FIRST_DISCS[1], 0
        while _moves(own, rival) | _moves(rival, own):
            if _moves(own, rival):
                own, rival = _after(own, rival, _choose(genomes[seats[game, seat]], own, rival))
                turns[game] += 1
            own, rival, seat = rival, own, 1 - seat
        scores[game, seat], scores[game, 1 - seat] = _count(own), _count(rival)


@njit(cache=True)
def _choose(genes, own, rival):
    moves, is_random = _moves(own, rival), np.random.random() < RANDOM_SHARE
    best, most = uint64(0), -np.inf
    while moves:
        move = moves & (~moves + uint64(1))
        moves ^= move
        worth = np.random.random() if is_random else _worth(genes, *_after(own, rival, move))
        if worth > most:
            best, most = move, worth
    return best


@njit(cache=True)
def _worth(genes, own, rival):
    own_moves, rival_moves, frontier, offered, threat, beside, late_disc, late_from = genes[KINDS:]
    empty, corners, worth = ~(own | rival), SQUARES[0], 0.0
    for kind in range(KINDS):
        worth += genes[kind] * _lead(own, rival, SQUARES[kind])
    ours, theirs = _moves(own, rival), _moves(rival, own)
    worth += own_moves * _count(ours) + threat * _count(ours & corners)
    worth -= rival_moves * _count(theirs) + offered * _count(theirs & corners)
    worth -= frontier * _lead(own, rival, _around(empty))
    worth += beside * (_count(own & _around(own & corners)))
    worth -= beside * (_count(rival & _around(rival & corners)))
    if _count(empty) <= late_from:
        worth += late_disc * _lead(own, rival, ~empty)
    return worth


@njit(cache=True)
def _shifted(discs, way):
    return (discs << STEPS[way] if way < 4 else discs >> STEPS[way]) & KEPT[way]


@njit(cache=True)
def _line(start, through, way):
    """The discs of `through` that follow any of `start` without a gap."""
    line = _shifted(start, way) & through
    for _ in range(5):
        line |= _shifted(line, way) & through
    return line


@njit(cache=True)
def _moves(own, rival):
    moves = uint64(0)
    for way in range(8):
        moves |= _shifted(_line(own, rival, way), way)
    return moves & ~(own | rival)


@njit(cache=True)
def _after(own, rival, move):
    turned = uint64(0)
    for way in range(8):
        line = _line(move, rival, way)
        if _shifted(line, way) & own:
            turned |= line
    return own | move | turned, rival ^ turned


@njit(cache=True)
def _around(discs):
    around = uint64(0)
    for way in range(8):
        around |= _shifted(discs, way)
    return around


@njit(cache=True)
def _lead(own, rival, squares):
    return _count(own & squares) - _count(rival & squares)


@njit(cache=True)
def _count(discs):
    count = 0
    while discs:
        discs &= discs - uint64(1)
        count += 1
    return count
