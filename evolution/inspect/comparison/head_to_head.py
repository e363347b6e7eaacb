"""The games in which the two players met."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....analytics.stats.outcomes import Outcomes, is_void
from ....analytics.stats.repeats import SAMPLE
from ....analytics.verdict import Reason
from ....analytics.wording import doubts
from ...kinds.tournaments.scoreboard import EVERY_LINE, Scoreboard
from ...results import MatchResult
from .pairs import SEEDS_LISTED, Floats, Ids, Leads, Pairs, Standard
from .result import OwnSeed


class HeadToHead(NamedTuple):
    """Their result as a match has it, and the seeds on which each did best."""

    result: MatchResult
    seeds: list[list[OwnSeed]]
    leads: Leads


def head_to_head(pairs: Pairs, ids: Ids, labels: Sequence[str], standard: Standard) -> HeadToHead:
    """Both players are in each of these lineups."""
    outcomes, seats = _as_match(pairs, ids), pairs.seats
    seeds, numbers = np.unique(outcomes.seeds[:, 0], return_inverse=True)
    openings = len(seeds) if len(seeds) < len(numbers) else None
    board = Scoreboard(
        np.array([[0, *[1] * (seats - 1)]], np.int32), labels, openings, standard.objective
    )
    board.repeats.varied = Reason.REPEATS not in standard.worth.discounts
    numbered = outcomes._replace(seeds=numbers[:, None])
    for part in slice(4 * SAMPLE), slice(4 * SAMPLE, None):  # only the first are looked at closely
        board.add(np.zeros_like(numbers[part]), numbered.pick(part))
    counts = board.samples.counts[0]
    worth = standard.applied_to(board.worth(), int(counts.sum()))
    score, verdict = board.measure(EVERY_LINE, counts, worth, standard.level, exhausted=False)
    result = MatchResult(**score.model_dump(), proof=verdict, warnings=doubts(verdict))

    real = ~is_void(outcomes.ranks)
    ranks, game_ids, seeds = outcomes.ranks[real], pairs.game_ids[real], outcomes.seeds[real]
    leads = sum(np.sign(ranks[..., at] - ranks[..., 0]) for at in range(1, seats)) / (2 * seats - 2)
    if standard.objective.by_score:
        values = standard.objective.by_place(outcomes)[0][real]
        leads = values[..., 0] - values[..., 1:].mean(axis=2)
    by_pair, by_score = np.mean(leads, axis=1), standard.objective.by_score
    best = [
        [
            OwnSeed(seed=seeds[at, 0], game=game_ids[at, 0], gain=own[at] if by_score else None)
            for at in _best(own, by_score)
        ]
        for own in (by_pair, -by_pair)
    ]
    ones = np.ones(game_ids.size, np.int64)
    return HeadToHead(
        result, best, Leads(game_ids.ravel(), seeds.ravel(), np.ravel(leads), 1.0 * ones, ones)
    )


def _best(leads: Floats, by_score: bool) -> list[int]:
    if not by_score:
        return np.flatnonzero(leads == 0.5)[:SEEDS_LISTED].tolist()
    return [at for at in np.argsort(-leads, kind="stable")[:SEEDS_LISTED].tolist() if leads[at] > 0]


def _as_match(pairs: Pairs, ids: Ids) -> Outcomes:
    """As if the first player had met only copies of the second."""
    if (pairs.lineups[:, 0] == ids[0]).all() and (pairs.lineups[:, 1:] == ids[1]).all():
        return pairs.outcomes
    is_other = pairs.lineups == ids[1]
    in_turn = np.arange(pairs.seats - 1) % is_other.sum(axis=1, keepdims=True)
    others = np.take_along_axis(np.argsort(~is_other, axis=1, kind="stable"), in_turn, axis=1)
    places = np.column_stack([(pairs.lineups == ids[0]).argmax(axis=1), others])[:, None]
    by_place = [np.take_along_axis(column, places, axis=2) for column in pairs.outcomes[:3]]
    return Outcomes._make([*by_place, *pairs.outcomes[3:]])
