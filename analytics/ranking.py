"""The table of a league or an arena, each player's lead, and the verdict on the leader."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .samples import Worth
from .stats.bradley_terry import EloTable, Fit, Floats, laplacian, reach
from .stats.crosstable import Crosstable, Fitted
from .stats.intervals import (
    ELO_LIMIT,
    ELO_PER_LOGIT,
    allowing_for,
    elo_of,
    score_from_errors,
    score_of,
)
from .stats.looks import Level
from .verdict import Claim, Reason, Verdict, claim_of, judge

Mask = NDArray[np.bool_]

# A player is provisional if its standard error is over so many Elo, which takes some 300 games,
# and over so many times that of the second best known.
PROVISIONAL_ERROR, PROVISIONAL_RATIO = 20, 2
# The prior that undoes an arena's stretch is as wide as the table, but no narrower than this
# standard deviation. With two seats it has this weight. `benchmarks/arena.py coverage` checks both.
LEAST_SPREAD, PRIOR_WEIGHT = 140 / ELO_PER_LOGIT, 0.4


class Lead(NamedTuple):
    """A player's Elo over its `rival`, the next player below it that is not provisional."""

    rival: int
    elo: float
    elo_low: float
    elo_high: float
    due_to_errors: bool


class Ranking:
    """`table` is by player, `order` has the strongest first, and `leads` is by place.

    All games count, whoever is `shown`. Elo is above the mean of those `in_mean`. In an arena,
    results choose the pairings and bots have very unequal games. `is_arena` allows for both.
    """

    def __init__(
        self,
        crosstable: Crosstable,
        worth: Worth,
        level: Level,
        shown: Mask | None = None,
        in_mean: Mask | None = None,
        is_arena: bool = False,
    ) -> None:
        self._crosstable, self._worth, self._level = crosstable, worth, level
        self._samples, self._points = crosstable.totals()
        self._is_arena = is_arena
        self._fitted: Fitted = crosstable.fitted(worth.inflation)
        everyone, known = np.ones(len(crosstable), bool), self._samples.sum(axis=1) > 0
        shown, in_mean = (everyone if mask is None else mask for mask in (shown, in_mean))
        self.provisional = ~known
        self._correction = np.zeros(len(crosstable))
        if is_arena and known.any():
            self.provisional = _provisional(self._fitted.fit, known & shown) | ~known
            self._correction = _against_stretch(self._fitted.fit, known, crosstable.seats)
        choices = in_mean & ~self.provisional, in_mean & known, shown & known, known, everyone
        mean = next(mask for mask in choices if mask.any())
        contrasts = (np.eye(len(crosstable)) - mean / mean.sum()) * known[:, None]
        self.table = self._intervals(contrasts).open_after_sweeps(self._points)
        order = np.lexsort((-self.table.elo, ~known))  # ties stay in the order given
        self.order: list[int] = order[shown[order]].tolist()
        self.leads = self._leads([player for player in self.order if known[player]])

    def verdict(self, labels: Sequence[str], games: int, samples: int, exhausted: bool) -> Verdict:
        """On the first player over its rival. A provisional one counts only with a proven lead.

        `games` and `samples` are those of the whole table. In an arena, a lead rests on those of
        whichever of the two has played less.
        """
        level, errors = self._level, self._crosstable.errors
        figures = {"look": level.look, "anytime": level.anytime, "exhausted": exhausted}
        if not self.leads:
            verdict = Verdict(**figures).without_claim(Reason.NO_GAMES)
            if games and len(self.order) > 1:  # those were of bots that have been removed
                player, opponent = (labels[at] for at in self.order[:2])
                return verdict.model_copy(update={"player": player, "opponent": opponent})
            return verdict
        telling = (
            (player, lead)
            for player, lead in zip(self.order, self.leads, strict=False)
            if lead.elo_low > 0 or not self.provisional[player]
        )
        player, lead = next(telling, (self.order[0], self.leads[0]))
        if self._is_arena:
            newer = min(player, lead.rival, key=self._crosstable.games.item)
            games = self._crosstable.games.item(newer)
            pairs = min(round(self._samples[newer].sum()), games // self._crosstable.seats)
            samples = min(samples, pairs)
        verdict = judge(
            claim_of(lead.elo_low, lead.elo_high),
            self._worth.too_few,
            lead.due_to_errors,
            player=labels[player],
            opponent=labels[lead.rival],
            elo=lead.elo,
            elo_low=lead.elo_low,
            elo_high=lead.elo_high,
            games=games,
            samples=round(samples / self._worth.inflation),
            discounts=self._worth.discounts,
            errors=errors[player],
            opponent_errors=errors[lead.rival],
            **figures,
        )
        met = player, lead.rival
        if verdict.claim != Claim.NONE and 0 < self._samples[met] >= 2 * self._points[met]:
            return verdict.without_claim(Reason.LOST_OWN_GAMES)
        return verdict

    def _intervals(self, contrasts: Floats) -> EloTable:
        """Each reaches around the corrected Elo and the plain one, since either may be right."""
        table = self._fitted.table(contrasts, self._level)
        shift = contrasts @ self._correction
        low, high = table.elo_low + shift.clip(max=0), table.elo_high + shift.clip(min=0)
        if self._worth.too_few:
            low[:], high[:] = -ELO_LIMIT, ELO_LIMIT
        ends = np.clip([table.elo + shift, low, high], -ELO_LIMIT, ELO_LIMIT)
        return EloTable(ends[0], ends[1], ends[2], table.sigma)

    def _leads(self, players: list[int]) -> list[Lead]:
        rivals, settled = [], None
        for below in reversed(players[1:]):
            settled = settled if self.provisional[below] else below
            rivals.append(below if settled is None else settled)
        players, rivals, each = players[:-1], rivals[::-1], np.eye(len(self._crosstable))
        table = self._intervals(each[players] - each[rivals])
        # Nothing bounds a lead, unless a chain of points taken runs the other way.
        scored = reach(self._points > 0) > 0
        table.elo_high[~scored[rivals, players]] = ELO_LIMIT
        table.elo_low[~scored[players, rivals]] = -ELO_LIMIT
        rates = (self._crosstable.errors / np.maximum(self._crosstable.games, 1)).tolist()
        leads = []
        for player, rival, elo, low, high in zip(players, rivals, *table[:3], strict=True):
            from_errors = score_from_errors(rates[player], rates[rival], games=1, seats=2)
            as_played = score_of(low), score_of(high)
            due_to_errors = rates[player] + rates[rival] > 0.5
            if (widened := allowing_for(from_errors, *as_played)) != as_played:
                due_to_errors |= low > 0
                low, high = map(elo_of, widened)
            leads.append(Lead(rival, float(elo), float(low), float(high), bool(due_to_errors)))
        return leads


def _provisional(fit: Fit, players: Mask) -> Mask:
    """By each one's own games, as if its opponents' strengths were known."""
    errors = ELO_PER_LOGIT / np.sqrt(2 * fit.weights.sum(axis=1) + 1e-12)
    best_known = np.sort(errors[players])[:2].max(initial=0)
    return errors > max(PROVISIONAL_ERROR, PROVISIONAL_RATIO * best_known)


def _against_stretch(fit: Fit, known: Mask, seats: int) -> Floats:
    """The Elo to add to each player.

    An arena pairs bots with similar ratings. If luck separates two equal bots early, they meet less
    often, and the gap is slow to close. That stretches a plain fit, most where games are few. A
    prior pulls inwards in just the same way. At full weight, it would pull twice as far as needed.
    """
    spread = max(fit.strengths[known].std(), LEAST_SPREAD)
    prior = known * PRIOR_WEIGHT / (seats - 1) / spread**2
    offsets = fit.strengths - fit.strengths[known].mean()
    shift = -np.linalg.solve(laplacian(fit.weights) + np.diag(prior + ~known), prior * offsets)
    return shift * known * ELO_PER_LOGIT
