"""Sums of games between any players, and their strengths where all pairings share their seeds.

A bot that is strong on a map is so against every opponent, so games on one seed are not
independent. The sums are therefore kept apart for `GROUPS` groups of seeds, which are.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from .bradley_terry import EloTable, Fit, Floats
from .intervals import Z95
from .looks import Level

GROUPS = 32
# With under two groups' worth of games, Student's t would grow without bound.
_FEWEST_DEGREES = 1.5


class Fitted(NamedTuple):
    """A crosstable's strengths, and what gives any contrast between them its interval."""

    fit: Fit
    scatter: Floats  # of whole pairs, by pairing
    jackknife: "_Jackknife"

    def table(self, contrasts: Floats, level: Level) -> EloTable:
        """With the wider of two intervals: one takes pairs as independent, and one only groups."""
        alone = self.fit.variances(contrasts, self.scatter)
        grouped = self.jackknife.variances(contrasts)
        return self.fit.table(contrasts, np.maximum(alone, grouped), level)


class _Jackknife(NamedTuple):
    """By player and group: its strength's move without that group, and its information there."""

    inverse: Floats
    moves: Floats
    information: Floats

    def variances(self, contrasts: Floats) -> Floats:
        """Stretched from Student's t to the normal quantile. Uneven groups count as fewer."""
        pull = contrasts @ self.inverse
        shares = (pull - np.median(pull, axis=1, keepdims=True)) ** 2 @ self.information + 1e-100
        groups = shares.sum(axis=1) ** 2 / (shares**2).sum(axis=1)
        stretch = stdtrit(np.maximum(groups - 1, _FEWEST_DEGREES), 0.975) / Z95
        return ((contrasts @ self.moves) ** 2).sum(axis=1) * (1 - 1 / GROUPS) * stretch**2


class Crosstable:
    """A *meeting* is two players in one game. A row is a pairing that has met, lower id first."""

    def __init__(self, seats: int) -> None:
        self.seats = seats
        self.games, self.errors = np.zeros((2, 0), np.int64)  # by player
        self.pairings = np.zeros((0, 2), np.int32)
        # By row and group: meetings, and the first player's half points in them.
        self.sums = np.zeros((0, GROUPS, 2), np.int32)
        # By row, over its pairs: meetings squared, meetings times half points, half points squared.
        self.squares = np.zeros((0, 3), np.int64)
        self._rows = np.zeros((0, 0), np.int32)

    def __len__(self) -> int:
        return len(self.games)

    def state(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_rows"}

    def restore(self, state: dict[str, Any]) -> None:
        """It keeps any further players that it has room for."""
        players = max(len(self), len(state["games"]))
        vars(self).update(state, _rows=np.full((len(state["games"]),) * 2, -1, np.int32))
        self._rows[*self.pairings.T] = np.arange(len(self.pairings))
        self.grow(players)

    def grow(self, players: int) -> None:
        more = (0, players - len(self))
        self.games, self.errors = np.pad(self.games, more), np.pad(self.errors, more)
        self._rows = np.pad(self._rows, more, constant_values=-1)

    def add(
        self, lineups: NDArray, ranks: NDArray, faults: NDArray, seeds: NDArray, is_new: Any = True
    ) -> None:
        """`ranks` and `faults` are by pair, game and place. A game ranked 0 does not count.

        A pair that is not new adds to its players' games and errors, but is no evidence.
        """
        counted = ranks[:, :, 0] > 0
        games, places = counted.sum(axis=1), np.arange(self.seats)
        is_copy = ((lineups[:, :, None] == lineups[:, None]) & (places[:, None] > places)).any(2)
        self.games += self._by_player(lineups, games[:, None] * ~is_copy)
        self.errors += self._by_player(lineups, faults.sum(axis=1))
        groups = (seeds * 0x9E3779B1 >> 20) % GROUPS
        for one, other in zip(*np.triu_indices(self.seats, 1), strict=True):
            met = np.flatnonzero((games > 0) & is_new & (lineups[:, one] != lineups[:, other]))
            a, b, meetings = lineups[met, one], lineups[met, other], games[met]
            lead = np.sign(ranks[met, :, other] - ranks[met, :, one]).sum(axis=1)
            points = meetings + np.where(a < b, lead, -lead)
            rows = self.rows(a, b)
            for column, values in enumerate((meetings, points)):
                np.add.at(self.sums[..., column], (rows, groups[met]), values.astype(np.int32))
            for column, values in enumerate((meetings**2, meetings * points, points**2)):
                np.add.at(self.squares[:, column], rows, values)

    def rows(self, one: NDArray, other: NDArray) -> NDArray[np.int32]:
        """Those of these pairings, which are made if they are new."""
        low, high = np.minimum(one, other), np.maximum(one, other)
        if (is_new := self._rows[low, high] < 0).any():
            codes = np.unique(low[is_new].astype(np.int64) * len(self) + high[is_new])
            new = np.column_stack(np.divmod(codes, len(self))).astype(np.int32)
            self._rows[*new.T] = len(self.pairings) + np.arange(len(new))
            self.pairings = np.concatenate([self.pairings, new])
            self.sums = np.pad(self.sums, ((0, len(new)), (0, 0), (0, 0)))
            self.squares = np.pad(self.squares, ((0, len(new)), (0, 0)))
        return self._rows[low, high]

    def totals(self) -> tuple[Floats, Floats]:
        """Samples and points of each against each. A pair is one sample for each of its places."""
        samples, points = (np.ones(GROUPS) @ self.sums / self._sample).T
        return self._square(samples, samples), self._square(points, samples - points)

    def meetings(self) -> NDArray[np.int64]:
        """Of each with each. Those of a pair that was not new are left out."""
        meetings = self.sums[..., 0].sum(axis=1, dtype=np.int64)
        return self._square(meetings, meetings).astype(np.int64)

    def fitted(self, inflation: float = 1) -> Fitted:
        """`inflation` pairs are worth one independent one."""
        fit = Fit(*(total / inflation for total in self.totals()))
        expected = fit.expected[*self.pairings.T]
        mm, mp, pp = self.squares.T / self._sample[0] ** 2
        scatter = (pp / 4 - expected * mp + expected**2 * mm) / inflation
        return Fitted(fit, self._square(scatter, scatter), self._jackknife(fit, inflation))

    @property
    def _sample(self) -> NDArray[np.int64]:
        """Its meetings, and their half points."""
        return self.seats * (self.seats - 1) * np.array([1, 2])

    def _jackknife(self, fit: Fit, inflation: float) -> _Jackknife:
        expected, moves, information = fit.expected[*self.pairings.T], [], []
        for sums in np.ascontiguousarray(np.moveaxis(self.sums, 0, 2)):
            samples, points = sums / (self._sample * inflation)[:, None]
            surprise, weights = points - samples * expected, samples * expected * (1 - expected)
            lost = self._square(weights, weights)
            moves.append(fit.move(self._square(surprise, -surprise).sum(axis=1), lost))
            information.append(lost.sum(axis=1))
        return _Jackknife(fit.inverse, np.transpose(moves), np.transpose(information))

    def _square(self, above: Floats, below: Floats) -> Floats:
        """By player and opponent. Both are by row: `above` for its first player."""
        rows = self._rows.ravel()  # -1 takes the 0 at the end
        above, below = (
            np.append(side, 0.0)[rows].reshape(self._rows.shape) for side in (above, below)
        )
        return above + below.T

    def _by_player(self, lineups: NDArray, values: NDArray) -> NDArray[np.int64]:
        return np.bincount(lineups.ravel(), values.ravel(), len(self)).astype(np.int64)
