"""How wide an ascent's steps are: so wide that they cost a little strength, and no wider.

Wider steps show more through the noise. But they find the genome that best endures such steps,
which on a real bot can be far weaker than the best genome.
"""

import numpy as np
from scipy.special import softmax

from ...run.state import Stored, keys
from ..space import Floats

FIRST_WIDTH, WIDEST = 0.045, 0.2  # as shares of a gene's range
# In logits, of 174 Elo: what a double step in all genes loses against the start.
USUAL_COST, MOST_COST = 0.45, 0.6
# Too wide harms more than too narrow. So steps widen only where the first width costs less than the
# second of these, and reach the usual cost only where it costs less than the first.
CHEAP_COSTS = (0.22, 0.3)
# With more genes than these, the cost may grow as the root of their number.
MANY_GENES = 30
POWER = 1.3  # the cost grows as the width to this power: less than on a parabola
# The costs that the first width may have, as logarithms over the usual one, and their prior.
# Its long tail is for bounds that are far too wide.
LOG_COSTS = np.linspace(-4, 12, 81)
LOG_PRIOR = np.where(
    LOG_COSTS < 0, -((LOG_COSTS / 0.65) ** 2) / 2, 1 - np.hypot(1, LOG_COSTS / 0.6)
)
SHARE, MOST_DUELS = 0.1, 250
MEMORY = 150  # duels. The power is only rough, so other widths tell less.


class Calibration(Stored):
    """Probes play the start for the first duels, and for as many again if the width halves."""

    KEYS = keys("width", "until", fits="_fits", reference="_reference")

    def __init__(self, genes: int, duels: int) -> None:
        self._duels, self._length = duels, min(int(SHARE * duels), MOST_DUELS)
        self._allowance = max(genes / MANY_GENES, 1) ** 0.5
        self._costs = self._allowance * USUAL_COST * np.exp(LOG_COSTS)
        self.width = self._reference = FIRST_WIDTH
        self.until, self._fits = self._length, np.zeros(len(LOG_COSTS))

    def lead_at(self, width: float) -> float:
        """A probe's expected result against the start, from -1 to 1."""
        return float(softmax(self._fits + LOG_PRIOR) @ self._leads_at(width))

    def learn(self, width: float, leads: Floats, variance: float, told: int) -> None:
        """`leads` are the probes' results at that width, from -1 to 1, with this variance."""
        misfits = len(leads) * (self._leads_at(width) - leads.mean()) ** 2 / (2 * variance)
        self._fits = self._fits * np.exp(-len(leads) / MEMORY) - misfits
        cost = np.exp(softmax(self._fits + LOG_PRIOR) @ np.log(self._costs)) / self._allowance
        wanted = np.interp(cost, CHEAP_COSTS, (USUAL_COST, CHEAP_COSTS[1]))
        factor = np.clip(1, wanted / cost, MOST_COST / cost) ** (1 / POWER)
        self.width = min(FIRST_WIDTH * float(factor), WIDEST)
        if self.width < self._reference / 2:
            self._reference, self.until = self.width, min(told + self._length, self._duels // 2)

    def _leads_at(self, width: float) -> Floats:
        return -np.tanh(self._costs * (width / FIRST_WIDTH) ** POWER / 2)
