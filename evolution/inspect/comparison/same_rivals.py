"""The games in which the two players met the same rivals, on the same seeds."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ....analytics.gains import Gains, claim_of_gain
from ....analytics.objective import Objective, Values
from ....analytics.samples import Worth
from ....analytics.stats.dependence import places_within
from ....analytics.stats.intervals import estimate, score_from_errors
from ....analytics.stats.leads import elo_of_lead, lead_of
from ....analytics.stats.outcomes import is_void
from ....analytics.verdict import Claim, claim_of, judge
from .pairs import SEEDS_LISTED, Floats, Ids, Leads, Pairs, Standard
from .result import Common, Rival, Seed

STEPS = 240  # in which a seed's mean lead is counted, from -1 to 1
RIVALS_LISTED = 30


class _Games(NamedTuple):
    """One player's, by pair and then by its seat. Where each game has its own seed, by game."""

    rivals: Ids  # by pair, in their order
    ids: Ids
    seeds: Ids
    scores: Floats
    net_errors: Floats  # what errors have added to those
    values: Floats  # its own, under the objective
    at_stake: Floats

    def pick(self, pairs: Ids) -> "_Games":
        return _Games(*(column[pairs] for column in self))


def same_rivals(
    pairs: Pairs,
    ids: Ids,
    labels: Sequence[str],
    label_of: Callable[[int], str],
    standard: Standard,
) -> tuple[Common, Leads] | None:
    one, other = (_games_of(pairs, player, ids, standard.objective) for player in ids)
    if not (len(one.ids) and len(other.ids)):
        return None
    tables, one, other = _matched(one, other)
    if not len(tables):
        return None
    played, leads = np.bincount(tables), one.scores - other.scores
    scores = [np.bincount(tables, side.scores.mean(axis=1)) / played for side in (one, other)]
    # The second player's scores, each as often as its table was met, give Elo its scale.
    scale = scores[1][tables[:: max(len(tables) // 1000, 1)]]

    def table_label(pair: int) -> str:
        return ", ".join(map(label_of, dict.fromkeys(one.rivals[pair].tolist())))

    def only(won: _Games, lost: _Games) -> tuple[int, list[Seed]]:
        found = np.argwhere((won.scores == 1) & (lost.scores == 0))
        return len(found), [
            Seed(
                seed=won.seeds.item(at),
                opponent=table_label(at[0]),
                won_game=won.ids.item(at),
                lost_game=lost.ids.item(at),
            )
            for at in map(tuple, found[:SEEDS_LISTED].tolist())
        ]

    seeds = np.unique(one.seeds[:, 0], return_inverse=True)[1]
    by_seed = np.bincount(seeds, leads.mean(axis=1)) / np.bincount(seeds)
    counts = np.bincount(np.rint((by_seed + 1) * STEPS / 2).astype(np.int64), minlength=STEPS + 1)
    worth = standard.applied_to(Worth(), len(by_seed))
    z = float(standard.level.z(len(by_seed) / worth.inflation))
    as_played = estimate(counts, z, worth.inflation)
    found = estimate(counts, z, worth.inflation, (one.net_errors - other.net_errors).mean() / 2)
    elo, low, high = (elo_of_lead(2 * score - 1, scale) for score in found[1:4])
    figures = {"elo": elo, "elo_low": low, "elo_high": high, "games": leads.size}
    errors = [int((side.net_errors < 0).sum()) for side in (one, other)]
    would_claim = claim_of(as_played.elo_low, as_played.elo_high) != Claim.NONE
    claim, gain = claim_of(low, high), None
    due_to_errors = (would_claim and found != as_played) or 2 * sum(errors) > leads.size
    if standard.objective.by_score:
        columns = one.values, other.values, one.at_stake
        own, others, at_stake = (
            np.bincount(seeds, x.mean(axis=1)) / np.bincount(seeds) for x in columns
        )
        gains = Gains(1, standard.objective)
        gains.add(
            np.zeros(len(own), np.int64),
            Values(own, others, at_stake, np.zeros(len(own), np.bool_)),
        )
        gain, due_to_errors = gains.of([0], z, worth.inflation), 2 * sum(errors) > leads.size
        claim = claim_of_gain(gain, len(own))
    proof = judge(
        claim,
        worth.too_few,
        due_to_errors,
        scores=gain,
        player=labels[0],
        opponent=labels[1],
        samples=round(len(by_seed) / worth.inflation),
        discounts=worth.discounts,
        errors=errors[0],
        opponent_errors=errors[1],
        **figures,
        **standard.level._asdict(),
    )
    rivals = [
        Rival(
            opponent=table_label(int((tables == at).argmax())),
            games=played.item(at) * pairs.seats,
            score=scores[0].item(at),
            other_score=scores[1].item(at),
        )
        for at in np.argsort(-played, kind="stable")[:RIVALS_LISTED].tolist()
    ]
    (ones, player_won), (others, other_won) = only(one, other), only(other, one)
    common = Common(
        **figures,
        seeds=len(by_seed),
        score=one.scores.mean(),
        other_score=other.scores.mean(),
        proof=proof,
        rivals=rivals,
        only_player_won=ones,
        only_other_won=others,
        player_won=player_won,
        other_won=other_won,
    )
    # Such a lead is of two games, and so has twice the variance. A lopsided rival shrinks both.
    slope, each = lead_of(1, scale) / lead_of(1, [0.5]), np.ones(leads.size, np.int64)
    if gain:
        leads, slope = one.values - other.values, 1
    return common, Leads(
        one.ids.ravel(), one.seeds.ravel(), leads.ravel() / slope, slope / 2 * each, 2 * each
    )


def _games_of(pairs: Pairs, player: int, both: Ids, objective: Objective) -> _Games:
    """Those in which it has one seat, and the other of the two has none."""
    is_own, seats = pairs.lineups == player, pairs.seats
    is_alone = is_own.any(axis=1) & (np.isin(pairs.lineups, both).sum(axis=1) == 1)
    pairs = pairs.pick(is_alone := is_alone & ~is_void(pairs.outcomes.ranks))
    is_own, (ranks, _, faults, _, seeds, _) = is_own[is_alone], pairs.outcomes
    place, rows = is_own.argmax(axis=1), np.arange(len(is_own))
    own_rank, own_fault = ranks[rows, :, place], faults[rows, :, place].astype(np.int64)
    scores = 0.5 + np.sign(ranks - own_rank[..., None]).sum(axis=2) / (2 * seats - 2)
    helped = score_from_errors(own_fault, faults.sum(axis=2) - own_fault, 1, seats)  # pyright: ignore
    values, at_stake = objective.by_place(pairs.outcomes)
    is_mirrored = seeds[:, :1] != seeds[:, 1:2]
    games = np.where(is_mirrored, np.arange(seats), (place[:, None] - np.arange(seats)) % seats)
    columns = (
        np.take_along_axis(x, games, axis=1)
        for x in (
            pairs.game_ids,
            seeds,
            scores,
            np.asarray(helped),
            values[rows, :, place],
            at_stake[:, None].repeat(seats, axis=1),
        )
    )
    return _Games(np.sort(pairs.lineups[~is_own].reshape(-1, seats - 1)), *columns)


def _matched(one: _Games, other: _Games) -> tuple[Ids, _Games, _Games]:
    """The pairs that both have played, and each one's table of rivals, numbered from 0.

    Where a seed came round again, the second pair of one goes with the second of the other.
    """

    def numbered(*columns: Ids) -> Ids:
        numbers = np.zeros(len(columns[0]), np.int64)
        for column in columns:
            numbers = np.unique(numbers * (column.max() + 1) + column, return_inverse=True)[1]
        return numbers

    tables = numbered(*np.concatenate([one.rivals, other.rivals]).T)
    games = numbered(tables, np.r_[one.seeds[:, 0], other.seeds[:, 0]])
    sides = np.split(games, [len(one.ids)])
    keys = [side + len(games) * places_within(side, np.bincount(side)) for side in sides]
    _, ones, others = np.intersect1d(*keys, assume_unique=True, return_indices=True)
    order = ones.argsort()
    tables = np.unique(tables[ones[order]], return_inverse=True)[1]
    return tables, one.pick(ones[order]), other.pick(others[order])
