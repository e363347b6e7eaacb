"""`default`'s score of a legion move: the harm that it can expect to deal and to take."""

from ...engine.bits import has, lowest, popcount
from ...engine.jit import Record, routine
from ...engine.titan.battle import BATTLE_TURNS
from ...engine.titan.battlelands import OFF, touching
from ...engine.titan.maneuver import alive, contacts, reach
from ...engine.titan.stacks import MAX_HEIGHT
from ...engine.titan.strikes import melee
from .mind import HARM_STEPS, SCORE_SLOT_BITS
from .planner import TALLY_BITS, hex_in, hexes_in, neighbours_among
from .values import harm, mean_hits

# Twice a piece's hits left, and this many more, slay it all but surely.
_OVERKILL = 5.0
# Staying off the map must be worse than any hex, whatever the genes.
_LEFT_OUT = 100.0
_NO_PLACEMENT = -1
# Fibonacci hashing, in as many bits as leave room for a placement's 35.
_HASH_BITS, _HASH_FACTOR = 28, 165_902_235


@routine
def _tabulate_harm(fighter: Record, piece: Record, wound_weight: float) -> None:
    power, left = piece.power, fighter.left
    scale = fighter.harm_scale = HARM_STEPS / (2.0 * left + _OVERKILL)
    for step in range(HARM_STEPS + 2):
        fighter.harm[step] = harm(power, left, step / scale, wound_weight)


@routine
def _harm(fighter: Record, hits: float) -> float:
    position = min(hits * fighter.harm_scale, float(HARM_STEPS))
    step = int(position)
    return fighter.harm[step] + (position - step) * (fighter.harm[step + 1] - fighter.harm[step])


@routine
def _survey_charges(battle: Record, planner: Record, own: int) -> None:
    """Which enemies could walk up to each of a piece's hexes, and how hard they would strike."""
    piece, rest = battle.pieces[planner.own[own].piece], planner.own[own].options
    while rest:
        spot = lowest(rest)
        rest &= rest - 1
        post = planner.posts[own, spot]
        post.chargers = 0
        for index in range(MAX_HEIGHT):
            enemy = planner.enemies[index]
            post.doors[index] = enemy.options & touching(battle.terrain, spot)
            if post.doors[index]:
                post.chargers |= 1 << index
                door = lowest(post.doors[index])
                dice, number = melee(battle.terrain, battle.pieces[enemy.piece], door, piece, spot)
                post.charge[index] = mean_hits(dice, number)


@routine
def prepare_exchange(battle: Record, genes: Record, planner: Record) -> None:
    for slot in range(len(planner.scored)):
        planner.scored[slot] = _NO_PLACEMENT
    planner.pressure = 1.0 + genes.urgency * (battle.turn - 1) * planner.attacking
    for index in range(MAX_HEIGHT):
        enemy, piece = planner.enemies[index], battle.pieces[planner.enemies[index].piece]
        enemy.options = 0
        if alive(piece):
            _tabulate_harm(enemy, piece, genes.wound_weight)
            if enemy.titan:
                enemy.worth = genes.strike_titan_worth
            if not contacts(battle, enemy.piece):
                enemy.options = reach(battle, enemy.piece, planner.enemy_hexes)
    for own in range(planner.count):
        fighter = planner.own[own]
        _tabulate_harm(fighter, battle.pieces[fighter.piece], genes.wound_weight)
        _survey_charges(battle, planner, own)
        if fighter.titan:
            # An attacking Titan dies with the clock, so it has less to lose each turn.
            spent = (battle.turn - 1) * planner.attacking / BATTLE_TURNS
            fighter.worth = genes.guard_titan_worth * (1.0 - spent)


@routine
def _strike(planner: Record, lines: Record, taken: int) -> float:
    """Add a piece's blow where it does most, and give what it adds."""
    best, best_index = 0.0, -1
    for index in range(lines.count):
        line = lines.lines[index]
        if not line.blockers & taken:
            enemy = planner.enemies[line.enemy]
            done = _harm(enemy, planner.dealt[line.enemy] + line.hits)
            gain = enemy.worth * (done - 1.0 + planner.spared[line.enemy])
            if gain > best:
                best, best_index = gain, index
    if best_index >= 0:
        line = lines.lines[best_index]
        planner.dealt[line.enemy] += line.hits
        planner.spared[line.enemy] -= best / planner.enemies[line.enemy].worth
    return best


@routine
def _offence(planner: Record, placement: int, taken: int) -> float:
    """Pieces without a choice of target strike first, so that the others can join them."""
    for index in range(MAX_HEIGHT):
        planner.dealt[index], planner.spared[index] = 0.0, 1.0
    # The set of strikers has a second byte for those that choose.
    strikers = engaged = tally = 0
    for own in range(planner.count):
        post = planner.posts[own, hex_in(placement, own)]
        strikers |= int(post.outgoing.count == 1) << own | int(post.outgoing.count > 1) << 8 + own
        engaged |= post.contact
        tally += post.tally
    planner.engaged, planner.tally = engaged, tally
    total = 0.0
    while strikers:
        own = lowest(strikers) & 7
        strikers &= strikers - 1
        total += _strike(planner, planner.posts[own, hex_in(placement, own)].outgoing, taken)
    return total


@routine
def _danger(planner: Record, post: Record, taken: int, focus: float, exposure: float) -> float:
    """The hits of the strike back, and with the weight `exposure` those of the enemy's half."""
    later, chargers, doors = 0.0, 0, 0
    free = post.chargers & ~planner.engaged
    while free:
        index = lowest(free)
        free &= free - 1
        if post.doors[index] & ~taken:
            later += post.charge[index]
            chargers |= 1 << index
            doors |= post.doors[index] & ~taken
    if chargers & (chargers - 1):
        later *= min(1.0, popcount(doors) / popcount(chargers))
    at_once, counted = 0.0, chargers | planner.engaged
    for index in range(post.incoming.count):
        line = post.incoming.lines[index]
        if has(post.contact, line.enemy):
            contacts = planner.tally >> TALLY_BITS * line.enemy & (1 << TALLY_BITS) - 1
            hits = line.hits * (focus + (1.0 - focus) / contacts)
            at_once += hits
            later += hits * planner.spared[line.enemy]
        elif not has(counted, line.enemy) and not line.blockers & taken:
            later += line.hits
            counted |= 1 << line.enemy
    return at_once + exposure * later


@routine
def exchange_score(planner: Record, genes: Record, placement: int) -> float:
    """A local search keeps coming back to the same placements. Those count, but cost little."""
    planner.evaluations += 1
    mixed = (placement ^ placement >> 17) * _HASH_FACTOR
    slot = mixed >> _HASH_BITS - SCORE_SLOT_BITS & len(planner.scored) - 1
    if planner.scored[slot] != placement:
        planner.scored[slot], planner.scores[slot] = placement, _score(planner, genes, placement)
    return planner.scores[slot]


@routine
def _score(planner: Record, genes: Record, placement: int) -> float:
    allies = hexes_in(planner, placement)
    taken = allies | planner.enemy_hexes
    score = genes.offence_weight * planner.pressure * _offence(planner, placement, taken)
    for own in range(planner.count):
        spot = hex_in(placement, own)
        fighter, post = planner.own[own], planner.posts[own, spot]
        if spot == OFF:
            score -= _LEFT_OUT * fighter.worth
            continue
        focus = 1.0 if fighter.titan else genes.enemy_focus
        exposure = genes.titan_exposure if fighter.titan else genes.exposure
        score -= fighter.worth * _harm(fighter, _danger(planner, post, taken, focus, exposure))
        score += post.ground + genes.adjacent_ally_bonus * neighbours_among(spot, allies)
        if planner.attacking and fighter.bold:
            score += genes.attacker_distance_penalty * planner.pressure * post.gap
    return score
