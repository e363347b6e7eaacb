"""A *lead* is one player's score less another's, against the same rivals on the same seed."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from .intervals import ELO_LIMIT, ELO_PER_LOGIT

# A rival against which a player scores more or less than this is taken to be at this score.
MOST_LOPSIDED = 0.95


def lead_of(elo: float, scores: ArrayLike) -> float:
    """What so much more Elo adds to the mean of a player's scores against several rivals."""
    own = np.clip(scores, 1 - MOST_LOPSIDED, MOST_LOPSIDED)
    return float((expit(logit(own) + elo / ELO_PER_LOGIT) - own).mean())


def elo_of_lead(lead: float, scores: ArrayLike) -> float:
    """Undoes `lead_of`, within ±ELO_LIMIT."""
    from scipy.optimize import brentq

    if not lead_of(-ELO_LIMIT, scores) < lead < lead_of(ELO_LIMIT, scores):
        return float(np.copysign(ELO_LIMIT, lead))
    if abs(lead) < 1e-12:
        return 0.0
    return brentq(lambda elo: lead_of(elo, scores) - lead, -ELO_LIMIT, ELO_LIMIT, xtol=1e-9)  # pyright: ignore[reportReturnType]
