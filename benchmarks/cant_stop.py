"""Sid Sackson's dice game Can't Stop, with a bot of whole numbers. A case for comparing tuners.

The bot is Michael Keller's Rule of 28, with genes as in Jim Glenn's general form of it. It adds
up the risk of a turn, and stops at a threshold. Columns 2 and 12 are alike, and so on inwards.
"""

import numpy as np
from numba import njit

from tiltyard.ai.game import Bot, Game, Results, rank
from tiltyard.ai.genes import gene

MARKERS, COLUMNS_TO_WIN, MOST_TURNS = 3, 3, 400
HEIGHTS = np.array([0, 0, 3, 5, 7, 9, 11, 13, 11, 9, 7, 5, 3])
GENES = {
    **{f"risk_{c}": gene(8 - c, 0, 14, "The risk of a step in this column") for c in range(2, 8)},
    **{f"move_{c}": gene(c - 1, 0, 14, "The worth of a step in this column") for c in range(2, 8)},
    "odds": gene(2, -8, 16, "The risk of three odd columns"),
    "evens": gene(-2, -8, 16, "The risk of three even columns"),
    "highs": gene(4, -8, 16, "The risk of three columns above 6"),
    "lows": gene(4, -8, 16, "The risk of three columns below 8"),
    "marker": gene(6, 0, 24, "The cost of using a marker"),
    "threshold": gene(28, 10, 60, "The risk at which it stops"),
    "lead": gene(0, -8, 8, "The risk of each column that it leads by"),
    "height": gene(0.0, -1, 4, "The extra worth of a step at the top of a column"),
}
RISK, MOVE, ODDS, EVENS, HIGHS, LOWS, MARKER, THRESHOLD, LEAD, HEIGHT = 0, 6, *range(12, 20)


class CantStop(Game):
    name, bots = "cant-stop", {"default": Bot("default", genes=GENES)}

    def play(self, batch):
        results = Results.empty(batch, ("columns",))
        _play(batch.genomes, batch.seats, batch.seeds, results.scores, results.turns)
        results.ranks = rank(results.scores)
        return results


@njit(cache=True)
def _play(genomes, seats, seeds, scores, turns):
    for game, seed in enumerate(seeds):
        np.random.seed(seed)
        places, won = np.zeros((2, len(HEIGHTS)), np.int64), scores[game]
        while won.max() < COLUMNS_TO_WIN and turns[game] < MOST_TURNS:
            seat = turns[game] % 2
            is_open = (places[0] < HEIGHTS) & (places[1] < HEIGHTS)
            lead = won[seat] - won[1 - seat]
            places[seat] += _turn(genomes[seats[game, seat]], places[seat], is_open, lead)
            won[seat] = (places[seat, 2:] == HEIGHTS[2:]).sum()
            turns[game] += 1


@njit(cache=True)
def _turn(genes, places, is_open, lead):
    """The steps that it keeps, by column."""
    steps, tried, best = np.zeros((3, len(HEIGHTS)), np.int64)
    while True:
        dice, most = np.random.randint(1, 7, 4), -np.inf
        for partner in range(1, 4):
            one = dice[0] + dice[partner]
            for columns in (one, dice.sum() - one), (dice.sum() - one, one):
                tried[:] = steps
                worth = _advance(genes, places, tried, is_open, columns)
                if worth > most:
                    best[:], most = tried, worth
        if most == -np.inf:
            return 0 * steps
        steps[:] = best
        if _stops(genes, places, steps, lead):
            return steps


@njit(cache=True)
def _advance(genes, places, steps, is_open, columns):
    """Take what steps the rules allow. Gives their worth, which is -inf if there is none."""
    worth, has_moved = 0.0, False
    for column in columns:
        place, is_new = places[column] + steps[column], steps[column] == 0
        has_marker = not is_new or np.count_nonzero(steps) < MARKERS
        if is_open[column] and place < HEIGHTS[column] and has_marker:
            steps[column], has_moved = steps[column] + 1, True
            worth += genes[MOVE + _kind(column)] * (1 + genes[HEIGHT] * place / HEIGHTS[column])
            worth -= genes[MARKER] if is_new else 0
    return worth if has_moved else -np.inf


@njit(cache=True)
def _stops(genes, places, steps, lead):
    columns, risk = np.flatnonzero(steps), genes[LEAD] * lead
    for column in columns:
        if places[column] + steps[column] == HEIGHTS[column]:
            return True
        risk += genes[RISK + _kind(column)] * (steps[column] + 1)
    if len(columns) < MARKERS:
        return False
    odd = (columns % 2).sum()
    risk += genes[ODDS] if odd == MARKERS else genes[EVENS] if odd == 0 else 0
    risk += genes[HIGHS] if columns[0] > 6 else genes[LOWS] if columns[-1] < 8 else 0
    return risk >= genes[THRESHOLD]


@njit(cache=True)
def _kind(column):
    return 5 - abs(column - 7)
