"""The exact odds of a battle that is fought until one side has no army left in it."""

import numpy as np
from numpy.typing import NDArray

from ...engine.jit import lean, routine
from ...engine.risk.dice import ATTACK_DICE, DEFENCE_DICE, ODDS

MAX_ATTACKERS, MAX_DEFENDERS = 96, 48
WON, ATTACKERS_LEFT, DEFENDERS_LEFT = range(3)


def _solve() -> NDArray[np.float64]:
    """The mean end of every battle, from the ends of the battles that one roll can leave."""
    # The spare row lets the largest battle be interpolated like any other.
    ends = np.zeros((MAX_DEFENDERS + 1, MAX_ATTACKERS + 2, 3))
    for defenders, attackers in np.ndindex(ends.shape[:2]):
        ours, theirs = min(attackers, ATTACK_DICE), min(defenders, DEFENCE_DICE)
        pairs = min(ours, theirs)
        if pairs == 0:
            ends[defenders, attackers] = defenders == 0, attackers, defenders
            continue
        for losses in range(pairs + 1):
            rest = ends[defenders - pairs + losses, attackers - losses]
            ends[defenders, attackers] += ODDS[ours, theirs, losses] * rest
    return ends


ENDS = _solve()


@lean
def battle(attackers: float, defenders: int) -> tuple[float, float, float]:
    """The chance of conquest, and the mean losses of the attackers and of the defenders.

    `attackers` leaves out the army that stays at home. It may be a mean, which is interpolated.
    A battle beyond the table is scaled down to fit.
    """
    scale = 1.0
    if defenders > MAX_DEFENDERS:
        scale = defenders / MAX_DEFENDERS
        attackers, defenders = attackers / scale, MAX_DEFENDERS
    attackers = min(attackers, MAX_ATTACKERS)
    row = int(attackers)
    up = attackers - row
    chance = _between(defenders, row, up, WON)
    ours = _between(defenders, row, up, ATTACKERS_LEFT)
    theirs = _between(defenders, row, up, DEFENDERS_LEFT)
    return chance, scale * (attackers - ours), scale * (defenders - theirs)


@lean
def chance_of_conquest(attackers: float, defenders: int) -> float:
    return battle(attackers, defenders)[0]


@routine
def _between(defenders: int, row: int, up: float, column: int) -> float:
    low = ENDS[defenders, row, column]
    return low + up * (ENDS[defenders, row + 1, column] - low)
