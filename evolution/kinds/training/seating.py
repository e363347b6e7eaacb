"""From an optimiser's duels to lineups, and from their ranks back to scores."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ....analytics.stats.outcomes import half_points, is_void
from ...optimizers.space import Floats

Rows = NDArray[np.int32]


@dataclass(frozen=True)
class Seating:
    """In self-play, the two sides of a duel share a table.

    With opponents, each side meets the same opponent on the same seed instead, in a pair of its
    own, and the duel goes by the difference.
    """

    seats: int
    opponents: int

    @property
    def pairs_per_duel(self) -> int:
        return 2 if self.opponents else 1

    @property
    def games_per_duel(self) -> int:
        return self.seats * self.pairs_per_duel

    @property
    def opponent_rows(self) -> list[int]:
        """Among the named players, of which the start is the first."""
        return list(range(1, 1 + self.opponents))

    @property
    def sides(self) -> int:
        """The most genomes that one duel can hold."""
        return 2 if self.opponents else self.seats

    def lineups(self, duels: Rows, first_opponent: int, turn: int) -> Rows:
        """Opponents stand in the rows from `first_opponent`, and take turns from `turn`."""
        if self.opponents:
            met = first_opponent + (turn + np.arange(len(duels))) % self.opponents
            return self.against_copies(duels.ravel(), met.repeat(2))
        # Halves in one piece, AABB: with ABAB, a rotation would repeat its games.
        return duels[:, np.arange(self.seats) * duels.shape[1] // self.seats]

    def against_copies(self, ones: NDArray[np.integer], many: NDArray[np.integer]) -> Rows:
        return np.column_stack([ones, *[many] * (self.seats - 1)]).astype(np.int32)

    def seed_from(self, duels: int, duels_per_seed: int, other_pairs: int) -> NDArray[np.int64]:
        """For a round of duels and then other pairs: the pair whose seed each one uses."""
        pairs = np.arange(duels * self.pairs_per_duel + other_pairs)
        in_duels = pairs[: duels * self.pairs_per_duel]
        in_duels -= in_duels % (self.pairs_per_duel * duels_per_seed)
        return pairs

    def scores(self, ranks: NDArray[np.int8], sides: int) -> Floats:
        """The first side's score against the second in each duel, or NaN where it was void."""
        if self.opponents:
            each = _share(ranks, slice(0, 1), slice(1, self.seats))
            return 0.5 + (each[0::2] - each[1::2]) / 2
        first, second = (-(-side * self.seats // sides) for side in (1, 2))
        return _share(ranks, slice(0, first), slice(first, second))

    def leads(self, by_place: Floats) -> Floats:
        """By pair and game: the first side's mean, less that of the others at its table."""
        with np.errstate(invalid="ignore", over="ignore"):
            ours, theirs = np.split(by_place, [self._first_places], axis=2)
            return ours.mean(axis=2) - theirs.mean(axis=2)

    def wins(self, ranks: NDArray[np.int8]) -> Floats:
        """By pair and game: the first side's result at its table, from -1 to 1."""
        ours, theirs = np.split(ranks, [self._first_places], axis=2)
        return np.sign(theirs[..., None] - ours[..., None, :]).mean(axis=(2, 3))

    def by_duel(self, leads: Floats) -> Floats:
        """The first side's lead in each duel, from those in its pairs."""
        return (leads[0::2] - leads[1::2]) / 2 if self.opponents else leads

    @property
    def _first_places(self) -> int:
        """Those of the first of two sides."""
        return 1 if self.opponents else -(-self.seats // 2)


def _share(ranks: NDArray[np.int8], ours: slice, theirs: slice) -> Floats:
    meetings = ranks.shape[1] * (ours.stop - ours.start) * (theirs.stop - theirs.start)
    return np.where(is_void(ranks), np.nan, half_points(ranks, ours, theirs) / (2 * meetings))
