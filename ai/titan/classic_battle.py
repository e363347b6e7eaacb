"""`classic`'s legion move: the best seven hexes of each piece, combined in random order."""

from ...engine.bits import has, lowest, popcount
from ...engine.jit import Record, routine
from ...engine.rng import draw, uniform
from ...engine.titan.battlelands import OFF, ON_MAP
from ...engine.titan.stacks import MAX_HEIGHT
from .mind import KEPT_HEXES
from .planner import has_budget, hex_in, hexes_in, neighbours_among, placed
from .values import ROUNDING

_TIE_BREAK = 1e-9


@routine
def _aim(planner: Record, lines: Record, taken: int) -> float:
    """Count a piece against each enemy that it can strike, and give its best mean hits."""
    best, previous = 0.0, -1
    for index in range(lines.count):
        line = lines.lines[index]
        if line.enemy != previous and not line.blockers & taken:
            planner.dealt[line.enemy] += line.hits
            best, previous = max(best, line.hits), line.enemy
    return best


@routine
def _danger(lines: Record, taken: int) -> float:
    total, previous = 0.0, -1
    for index in range(lines.count):
        line = lines.lines[index]
        if line.enemy != previous and not line.blockers & taken:
            total, previous = total + line.hits, line.enemy
    return total


@routine
def classic_score(planner: Record, genes: Record, placement: int, first: int, end: int) -> float:
    """The score of our pieces from `first` up to `end`. The others only stand where they are."""
    allies = hexes_in(planner, placement)
    taken = allies | planner.enemy_hexes
    for index in range(MAX_HEIGHT):
        planner.dealt[index] = 0.0
    score, bold = 0.0, 0
    for own in range(first, end):
        spot = hex_in(placement, own)
        fighter, post = planner.own[own], planner.posts[own, spot]
        hits, danger = _aim(planner, post.outgoing, taken), _danger(post.incoming, taken)
        score += post.ground + genes.damage_penalty * danger
        score += genes.adjacent_ally_bonus * neighbours_among(spot, allies)
        if danger + ROUNDING >= fighter.left:
            score += genes.death_multiplier * fighter.worth
        if hits > 0 and not post.contact:
            score += genes.rangestrike_bonus
        if fighter.bold:
            bold += 1
            score += genes.hit_bonus * hits
            if planner.attacking and hits > 0:
                score += genes.attacker_aggression_bonus
            elif planner.attacking:
                score += genes.attacker_distance_penalty * post.gap
    for index in range(MAX_HEIGHT):
        enemy = planner.enemies[index]
        if planner.dealt[index] + ROUNDING >= enemy.left:
            score += bold * genes.kill_multiplier * enemy.worth
    return score


@routine
def _keep_best_hexes(planner: Record, mind: Record, genes: Record, own: int) -> None:
    fighter = planner.own[own]
    if fighter.options & ON_MAP:
        fighter.options &= ON_MAP
    rest = fighter.options if popcount(fighter.options) > KEPT_HEXES else 0
    while rest:
        spot = lowest(rest)
        rest &= rest - 1
        score = classic_score(planner, genes, placed(planner.start, own, spot), own, own + 1)
        planner.hex_scores[spot] = score + _TIE_BREAK * uniform(mind.rng)
    for _ in range(popcount(fighter.options) - KEPT_HEXES):
        worst = lowest(fighter.options)
        for spot in range(OFF):
            if has(fighter.options, spot) and planner.hex_scores[spot] < planner.hex_scores[worst]:
                worst = spot
        fighter.options ^= 1 << worst


@routine
def _list_placements(planner: Record) -> int:
    """List every way to give the pieces distinct hexes, depth first, and count them."""
    total = own = placement = taken = 0
    planner.untried[0] = planner.own[0].options
    while own >= 0:
        untried = planner.untried[own]
        if untried == 0:
            own -= 1
            if own >= 0:
                taken &= ~(1 << hex_in(placement, own))
        elif own == planner.count - 1:
            while untried:
                planner.placements[total] = placed(placement, own, lowest(untried))
                total += 1
                untried &= untried - 1
            planner.untried[own] = 0
        else:
            planner.untried[own] = untried & (untried - 1)
            placement = placed(placement, own, lowest(untried))
            taken |= untried & -untried & ON_MAP
            own += 1
            planner.untried[own] = planner.own[own].options & ~taken
    return total


@routine
def classic_placement(planner: Record, mind: Record, genes: Record) -> int:
    for own in range(planner.count):
        _keep_best_hexes(planner, mind, genes, own)
    total, weakest = _list_placements(planner), planner.count - 1
    while total == 0 and weakest >= 0:
        # There is no room for all to come in, so the weakest stay where they are.
        planner.own[weakest].options = 1 << hex_in(planner.start, weakest)
        total, weakest = _list_placements(planner), weakest - 1
    best, best_score = planner.start, 0.0
    while total and (planner.evaluations == 0 or has_budget(planner)):
        drawn = draw(mind.rng, total)
        total -= 1
        placement = planner.placements[drawn]
        planner.placements[drawn] = planner.placements[total]
        score = classic_score(planner, genes, placement, 0, planner.count)
        if planner.evaluations == 0 or score > best_score:
            best, best_score = placement, score
        planner.evaluations += 1
    return best
