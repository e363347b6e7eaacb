"""Under a score: from a round's leads to duels' scores, as the optimisers take them."""

import numpy as np

from ....analytics.objective import Objective
from ....analytics.stats.outcomes import Outcomes, is_void
from ...optimizers.space import Floats
from ...run.state import Stored, keys
from .seating import Seating

# A duel counts as won outright by a lead of so many times the root mean square of all leads.
# Below that its score is linear, so that a rare large loss weighs what it costs.
FULL_LEAD = 3


class Scoring(Stored):
    """The *scale* is the lead that counts as a win."""

    KEYS = keys("duels", "squares")

    def __init__(self, objective: Objective, seating: Seating) -> None:
        self._objective, self._seating, self.duels, self.squares = objective, seating, 0, 0.0

    @property
    def scale(self) -> float:
        return FULL_LEAD * (self.squares / max(self.duels, 1)) ** 0.5

    def leads(self, outcomes: Outcomes) -> Floats:
        """By pair, or NaN. Against opponents, only a side's own score counts."""
        values = self._objective.by_place(outcomes)[0]
        by_game = values[..., 0] if self._seating.opponents else self._seating.leads(values)
        return np.where(is_void(outcomes.ranks), np.nan, by_game.mean(axis=1))

    def values(self, outcomes: Outcomes) -> Floats:
        """With one seat: by pair and side."""
        return self._objective.by_place(outcomes)[0][:, 0]

    def scores(self, leads: Floats) -> Floats:
        """Of a whole round's duels, from 0 to 1."""
        leads = self._seating.by_duel(leads)
        self.duels += int(np.isfinite(leads).sum())
        self.squares += float(np.nansum(leads**2))
        return 0.5 + np.clip(leads / (self.scale or 1), -1, 1) / 2
