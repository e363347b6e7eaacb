"""`default`'s legion move: iterated local search over every hex that each piece can reach."""

from ...engine.bits import any_of, has, lowest
from ...engine.jit import Record, routine
from ...engine.rng import draw, uniform
from ...engine.titan.battlelands import OFF, ON_MAP, touching
from .exchange import exchange_score
from .planner import has_budget, hex_in, hexes_in, placed

# Stop after this many kicks in a row that find nothing better.
PATIENCE = 30
# How often a kick gangs up on one enemy, and the share of pieces that then join, or else scatter.
_GANG_UP, _JOIN, _SCATTER = 2 / 3, 2 / 3, 1 / 3


@routine
def _send(planner: Record, mind: Record, placement: int, own: int, spot: int) -> int:
    """Send a piece to a hex. An ally there takes its place if it can, or else any free hex."""
    left, changed = hex_in(placement, own), placed(placement, own, spot)
    for ally in range(planner.count):
        if ally != own and hex_in(placement, ally) == spot:
            free = planner.own[ally].options & ~hexes_in(planner, changed)
            if has(free & ON_MAP, left):
                return placed(changed, ally, left)
            if free & ON_MAP:
                free &= ON_MAP
            return placed(changed, ally, any_of(mind.rng, free)) if free else placement
    return changed


@routine
def _kick(battle: Record, planner: Record, mind: Record, placement: int) -> int:
    """Move several pieces at once, as single steps cannot: often all against one enemy."""
    zone = ON_MAP
    if planner.enemy_hexes and uniform(mind.rng) < _GANG_UP:
        zone = touching(battle.terrain, any_of(mind.rng, planner.enemy_hexes))
    for own in range(planner.count):
        hexes = planner.own[own].options & zone
        if hexes and uniform(mind.rng) < (_SCATTER if zone == ON_MAP else _JOIN):
            placement = _send(planner, mind, placement, own, any_of(mind.rng, hexes))
    return placement


@routine
def _climb(planner: Record, mind: Record, genes: Record, placement: int) -> tuple[int, float]:
    """Give each piece in turn its best hex, until none gains or the budget ends."""
    score = exchange_score(planner, genes, placement)
    own, settled = draw(mind.rng, planner.count), 0
    while settled < planner.count:
        rest = planner.own[own].options & ON_MAP & ~(1 << hex_in(placement, own))
        settled, allies = settled + 1, hexes_in(planner, placed(placement, own, OFF))
        while rest and has_budget(planner):
            if has(allies, lowest(rest)):
                trial = _send(planner, mind, placement, own, lowest(rest))
            else:
                trial = placed(placement, own, lowest(rest))
            rest &= rest - 1
            trial_score = exchange_score(planner, genes, trial)
            if trial_score > score:
                placement, score, settled = trial, trial_score, 1
                allies = hexes_in(planner, placed(placement, own, OFF))
        own = (own + 1) % planner.count
    return placement, score


@routine
def default_placement(battle: Record, planner: Record, mind: Record, genes: Record) -> int:
    best = start = planner.start
    # Even the smallest budget must bring the pieces in.
    for own in range(planner.count):
        free = planner.own[own].options & ON_MAP & ~hexes_in(planner, start)
        if free and not has(ON_MAP, hex_in(start, own)):
            start = placed(start, own, any_of(mind.rng, free))
    best_score, failures = 0.0, 0
    while planner.evaluations == 0 or (has_budget(planner) and failures < PATIENCE):
        first = planner.evaluations == 0
        placement, score = _climb(planner, mind, genes, start)
        failures += 1
        if first or score > best_score:
            best, best_score, failures = placement, score, 0
        start = _kick(battle, planner, mind, best)
    return best
