"""A game of one seat. Its pair is two *cases*: two players, each alone on the same seed.

Everything after the worker sees those as a pair of two games, in both of which the two players
have their two scores. Only the stored rows have one seat again.
"""

from dataclasses import replace

import numpy as np

from ...ai.game import Batch, Results
from ...analytics.objective import Objective


def as_two_seats(batch: Batch, results: Results, objective: Objective) -> Results:
    """Their ranks say only which games count."""
    scores, partner = results.scores.copy(), np.arange(len(batch)) ^ 1
    scores[[fault.game for fault in results.faults]] = objective.failed_score or 0
    both = (np.hstack([column, column[partner]]) for column in (scores, results.ranks))
    # A pair is a repeat only if it has the seed and the scores of an earlier one.
    fingerprints = (batch.seeds + 1).astype(np.uint64)
    return replace(results, scores=next(both), ranks=next(both), fingerprints=fingerprints)


def failed_seats(results: Results, is_one_seat: bool) -> np.ndarray:
    failed = np.zeros(results.ranks.shape, np.bool_)
    for game, seat, _ in results.faults:
        failed[game, seat] = True
        if is_one_seat:
            failed[game ^ 1, 1] = True
    return failed
