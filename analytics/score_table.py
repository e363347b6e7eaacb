"""The mean scores of a league or an arena, and its order where those are the objective."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .gains import LEADS, OWN, SAMPLES, TELLING, Gains, claim_of_gain
from .samples import Worth
from .stats.bradley_terry import laplacian
from .stats.looks import Level
from .verdict import Claim, Gain, Reason, Verdict, judge


class ScoreTable:
    """Row `r` of the gains is of the players `pairings[r]`. `order` has the best first."""

    def __init__(
        self,
        players: int,
        pairings: NDArray[np.integer],
        gains: Gains,
        worth: Worth,
        level: Level,
        shown: NDArray[np.bool_] | None = None,
    ) -> None:
        """Only an arena has `shown`. Its bots play unequal seeds, so their means are fitted."""
        self._pairings, self._gains, self._worth, self._level = pairings, gains, worth, level
        samples, own, leads = gains.sums[[SAMPLES, OWN, LEADS], : len(pairings)]
        both, self._are_telling = pairings.T.ravel(), gains.sums[TELLING].any()
        self.samples = np.bincount(both, np.tile(samples, 2), players)
        totals = np.bincount(both, np.r_[own, own - leads], players)
        self.values = totals / np.maximum(self.samples, 1)
        if shown is not None and samples.any():
            weights = np.zeros((players, players))
            np.add.at(weights, tuple(pairings.T), samples)
            net = np.bincount(both, np.r_[leads, -leads], players)
            fitted = np.linalg.lstsq(laplacian(weights + weights.T), net)[0]
            self.values = fitted + np.average(self.values - fitted, weights=self.samples)
        order = np.lexsort((-self.values, self.samples == 0))
        self.order: list[int] = (order if shown is None else order[shown[order]]).tolist()

    def mean(self, player: int) -> float | None:
        """None without games or, under ranks, where scores say no more than who won."""
        objective = self._gains.objective
        is_known = self.samples[player] and (objective.by_score or self._are_telling)
        return objective.shown(self.values[player]) if is_known else None

    def gain(self, player: int, rival: int) -> Gain | None:
        """From the games of these two."""
        rows, others = self._rows(player, rival), self._rows(rival, player)
        inflation = self._worth.inflation * max(len(rows) + len(others), 1)  # they share seeds
        z = float(self._level.z(self._gains.sums[SAMPLES, [*rows, *others]].sum() / inflation))
        return self._gains.of(rows, z, inflation, others)

    def applied_to(self, by_rank: Verdict, labels: Sequence[str], seats: int) -> Verdict:
        """Under a score, the verdict on its first two. Under ranks, that one with its scores."""
        if not self._gains.objective.by_score:
            named = [labels.index(x) for x in (by_rank.player, by_rank.opponent) if x in labels]
            return by_rank.model_copy(update={"scores": self.gain(*named) if named else None})
        if len(self.order) < 2 or not (gain := self.gain(*self.order[:2])):
            return Verdict(anytime=by_rank.anytime).without_claim(Reason.NO_GAMES)
        player, rival = self.order[:2]
        rows = [*self._rows(player, rival), *self._rows(rival, player)]
        pairs = int(self._gains.sums[SAMPLES, rows].sum())
        samples = round(pairs / self._worth.inflation / len(rows))
        claim = claim_of_gain(gain, samples)
        figures = {"games": pairs * seats, "samples": samples, "scores": gain}
        figures |= by_rank.model_dump(include={"discounts", "look", "anytime", "exhausted"})
        names = {"player": labels[player], "opponent": labels[rival]}
        verdict = judge(claim, self._worth.too_few, False, **names, **figures)
        return (
            verdict.without_claim(Reason.LOST_OWN_GAMES)
            if verdict.claim == Claim.WEAKER
            else verdict
        )

    def _rows(self, first: int, second: int) -> NDArray[np.intp]:
        return np.flatnonzero((self._pairings[:, 0] == first) & (self._pairings[:, 1] == second))
