"""Whether a bot has plateaus, on which a small step changes nothing, and when to look beyond them.

An ascent leaves the edge of a plateau and then sees no more slope, though a large gain may lie
further on. Looking for it blurs the slopes, which costs about 7 Elo, so other bots are spared it.
"""

from collections.abc import Mapping

import numpy as np

from ...run.state import Stored, keys
from ..space import Floats
from .slopes import OWN_SIGNALS

# The search beyond plateaus begins after this share of an ascent, and lasts so many duels.
FIRST_SHARE, DUELS = 0.3, 140
# A duel is *flat* if its games have the same result, margin and length with the sides swapped.
# By chance alone, about 2% are.
LEAST_FLAT_SHARE = 0.07


class Plateaus(Stored):
    """Counts an ascent's flat duels. Those of the search itself do not count."""

    KEYS = keys(counts="_counts")

    def __init__(self, duels: int) -> None:
        first = int(FIRST_SHARE * duels)
        self._search = range(first, first + DUELS)
        self._counts = np.zeros(3)  # of duels, ties and flat duels

    def count(self, first: int, leads: Floats, signals: Mapping[str, Floats]) -> None:
        """For a round that begins with duel number `first`. A void duel's lead is NaN."""
        own = [signals[name] for name in OWN_SIGNALS if name in signals]
        if own and not self.is_searching(first):
            is_flat = ~np.any([leads, *own], axis=0)
            self._counts = self._counts + np.sum([~np.isnan(leads), leads == 0, is_flat], axis=1)

    def is_searching(self, duel: int) -> bool:
        duels, ties, flat = self._counts.tolist()
        # If some duels are won and all others are flat, margins and lengths tell nothing.
        is_known = flat < ties or ties == duels
        return duel in self._search and is_known and flat > LEAST_FLAT_SHARE * duels
