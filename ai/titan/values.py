"""What pieces and legions are worth to a bot."""

import numpy as np

from ...engine.bits import highest
from ...engine.jit import Record, routine
from ...engine.titan import pieces as p
from ...engine.titan.legions import score_of
from ...engine.titan.masterboard import DIE, TERRAIN, TERRAINS, TOWER
from ...engine.titan.recruiting import recruits
from ...engine.titan.stacks import KIND, WIDTH, count

TITAN_WORTH = 100.0
# Sums of sixths must not fall short of a whole number by rounding.
ROUNDING = 1e-9
# The logistic curve with this slope is closest to the normal distribution.
_NORMAL_SLOPE = 1.7
_SQUARINGS = 4
_KINDS = np.arange(p.KIND_COUNT)

# Kinds are numbered in the order of WORTH, so the best of a set is its highest.
COMBAT = (
    p.POWER * p.SKILL
    + 0.3 * (p.FLIERS >> _KINDS & 1)
    + 0.25 * (p.SHOOTERS >> _KINDS & 1)
    + 0.1 * (p.MAGICIANS >> _KINDS & 1)
    + 0.15 * (p.SKILL == 2)
    + 0.18 * (p.SKILL == 4)
)
WORTH = COMBAT + 0.2 * (p.SUMMONABLE >> _KINDS & 1) + TITAN_WORTH * (_KINDS == p.TITAN)

_AT_HOME = {
    "Brush": (p.BRAMBLE, 1.1),
    "Jungle": (p.BRAMBLE, 1.1),
    "Hills": (p.SLOPE, 1.1),
    "Mountains": (p.SLOPE, 1.1),
    "Desert": (p.DUNE, 1.1),
    "Tundra": (p.DRIFT, 1.1),
    "Marsh": (p.BOG, 1.05),
    "Swamp": (p.BOG, 1.05),
}
# A terrain after the real ones, which favours nobody.
NEUTRAL = len(TERRAINS)
_FACTOR = np.ones((NEUTRAL + 1, p.KIND_COUNT))
_FACTOR[TOWER] = 1.25
for _name, (_hazard, _factor) in _AT_HOME.items():
    _FACTOR[TERRAINS.index(_name), p.NATIVES[_hazard] >> _KINDS & 1 == 1] = _factor


@routine
def kind_worth(kind: int) -> float:
    return WORTH[kind]


@routine
def piece_worth(piece: Record) -> float:
    return WORTH[piece.kind] + (piece.power - p.POWER[piece.kind]) * p.SKILL[piece.kind]


@routine
def local(table: Record, legion: int, stack: int, terrain: int) -> float:
    """The combat value of pieces of this legion's, with what the terrain gives them."""
    total = 0.0
    while stack:
        kind = stack & KIND
        stack >>= WIDTH
        value = COMBAT[kind]
        if kind == p.TITAN:
            value += score_of(table, legion) // p.POINTS_PER_TITAN_POWER * p.SKILL[kind]
        total += value * _FACTOR[terrain, kind]
    return total


@routine
def combat(table: Record, legion: int, stack: int) -> float:
    return local(table, legion, stack, NEUTRAL)


@routine
def worth(table: Record, legion: int, stack: int) -> float:
    total = combat(table, legion, stack)
    while stack:
        total += WORTH[stack & KIND] - COMBAT[stack & KIND]
        stack >>= WIDTH
    return total


@routine
def terrain_at(spot: int) -> int:
    return TERRAIN[spot]


@routine
def local_now(table: Record, mind: Record, legion: int) -> float:
    """A legion's value as the bot believes it to be, in the hex where it stands."""
    return local(table, legion, mind.guess[legion], terrain_at(table.legions[legion].hex))


@routine
def has_titan(stack: int) -> bool:
    return count(stack, p.TITAN) > 0


@routine
def best_recruit(table: Record, stack: int, spot: int) -> int:
    """The kind of most worth that a stack earns in a hex, or 0."""
    return highest(recruits(table, stack, terrain_at(spot)))


@routine
def mean_hits(dice: int, number: int) -> float:
    return dice * (DIE + 1 - number) / DIE


@routine
def chance(log_odds: float) -> float:
    """Nearly the logistic function, by plain arithmetic, which every processor rounds alike."""
    odds = 1.0 + abs(log_odds) / (1 << _SQUARINGS)
    for _ in range(_SQUARINGS):
        odds *= odds
    return odds / (1.0 + odds) if log_odds > 0 else 1.0 / (1.0 + odds)


@routine
def harm(power: int, left: int, hits: float, wound_weight: float) -> float:
    """The share of a piece's worth that blows with this many mean hits can expect to take."""
    # The hits are near normal, with about half their mean as variance.
    slain = chance(_NORMAL_SLOPE * (hits - left + 0.5) / np.sqrt(0.5 * hits + 1e-3))
    return slain + (1.0 - slain) * wound_weight * min(hits, float(left)) / power
