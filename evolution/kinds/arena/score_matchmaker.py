"""Who plays whom in an arena whose objective is a score."""

import itertools

import numpy as np
from numpy.typing import NDArray

from ....analytics.score_table import ScoreTable

# Neighbours in the table that are far apart still get this share of the games of a close pairing.
LEAST_DOUBT = 0.02


def neighbours(
    table: ScoreTable,
    active: NDArray[np.intp],
    stale: NDArray[np.bool_],
    shape: tuple[int, int],
    rng: np.random.Generator,
) -> NDArray[np.int32]:
    """So many lineups of so many seats. Each is of two bots that are next to each other.

    A pairing gets more games if its gain is in doubt, and if it is near the top. Bots without games
    stand at the top. Once the neighbours have nothing new to play, any others may meet.
    """
    order = sorted(active.tolist(), key=lambda bot: (table.samples[bot] > 0, -table.values[bot]))
    pairings = [pairing for pairing in itertools.pairwise(order) if not stale[pairing]]
    others = (pairing for pairing in itertools.combinations(order, 2) if not stale[pairing])
    pairings = pairings or [*itertools.islice(others, len(order))] or [order[:2]]
    weights = np.array(
        [_doubt(table, *pairing) / place for place, pairing in enumerate(pairings, 1)]
    )
    chosen = np.sort(rng.choice(np.array(pairings), shape[0], p=weights / weights.sum()), axis=1)
    return chosen[:, np.arange(shape[1]) * 2 // shape[1]].astype(np.int32)


def _doubt(table: ScoreTable, one: int, other: int) -> float:
    if not (gain := table.gain(one, other)):
        return 1
    margin = (gain.gain_high - gain.gain_low) / 2
    return max(margin / (margin + abs(gain.gain) + 1e-300), LEAST_DOUBT**0.5) ** 2
