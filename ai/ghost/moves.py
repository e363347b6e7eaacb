"""Troops and increases: each factory spends its spare forces on its best moves, greedily.

Orders change the board at once, so later ones take them into account.
"""

from ...engine.bits import lowest
from ...engine.ghost.rules import INCREASE_PRICE, increase, send_troop
from ...engine.ghost.state import INC, MAX_PRODUCTION, NEUTRAL, add_command
from ...engine.jit import Record, lean
from .forecast import bomb_due, lands_with_bomb, spare_forces
from .targets import NOWHERE, Census, best_move, demand, owned_by, score_moves

NO_INCREASES = 0.0


@lean
def dispatch(board: Record, orders: Record, source: int, stop: int, cyborgs: int) -> int:
    """Send cyborgs unless they would land together with a bomb. Returns how many left."""
    if lands_with_bomb(board, source, stop):
        return 0
    add_command(orders, source, stop, cyborgs)
    return send_troop(board, board.factories[source].owner, source, stop, cyborgs)


@lean
def nearest_growing(atlas: Record, board: Record, source: int, factories: int) -> int:
    """The closest of these factories that can still increase."""
    best = NOWHERE
    while factories:
        target = lowest(factories)
        factories &= factories - 1
        growing = board.factories[target].production < MAX_PRODUCTION
        if growing and (best == NOWHERE or atlas.turns[source, target] < atlas.turns[source, best]):
            best = target
    return best


@lean
def flee(board: Record, orders: Record, source: int) -> None:
    """Send what no move wanted to the closest factory that is safe to land on, friends first."""
    best, best_rank = NOWHERE, (True, 0)
    for target in range(board.factory_count):
        if target != source and not lands_with_bomb(board, source, target):
            foreign = board.factories[target].owner != board.factories[source].owner
            rank = (foreign, board.distance[source, target] + 1)
            if best == NOWHERE or rank < best_rank:
                best, best_rank = target, rank
    if best != NOWHERE:
        dispatch(board, orders, source, best, board.factories[source].cyborgs)


@lean
def top_up(genes: Record, factory: Record) -> int:
    """The cyborgs that a growing factory takes from a full one."""
    coming = int(genes.forward_inbound_weight * factory.inbound[factory.owner])
    return genes.forward_level - factory.cyborgs - coming


@lean
def spend(
    mind: Record, genes: Record, board: Record, orders: Record, source: int, spare: int, moves: int
) -> None:
    """Make the scored moves from best to worst, until the spare forces are gone or saved up."""
    atlas, factory = mind.atlas, board.factories[source]
    while spare > 0:
        target = best_move(mind, moves)
        if target == NOWHERE:
            return
        if target == source and factory.production < MAX_PRODUCTION:
            if spare < genes.increase_spare or bomb_due(board, source, genes.increase_bomb_turns):
                return
            add_command(orders, source, source, spare).kind = INC
            increase(factory)
            spare -= INCREASE_PRICE
            mind.move_scores[source] = genes.reinvest_weight * atlas.increase_score
            continue
        moves ^= 1 << target
        if target == source:
            target = nearest_growing(atlas, board, source, mind.growing)
            wanted = 0 if target == NOWHERE else top_up(genes, board.factories[target])
        elif board.factories[target].owner == 1 - factory.owner:
            wanted = spare
        else:
            wanted = demand(genes, board, factory.owner, target, atlas.turns[source, target])
            if (
                board.factories[target].owner == NEUTRAL
                and spare < genes.neutral_min_share * wanted
            ):
                continue
        if wanted > 0:
            stop = atlas.first_stop[source, target]
            spare -= dispatch(board, orders, source, stop, min(spare, wanted))


@lean
def plan_moves(
    mind: Record,
    genes: Record,
    board: Record,
    census: Census,
    seat: int,
    orders: Record,
    increase_score: float,
) -> None:
    """Add a seat's moves to `orders`, and make them on `board`."""
    sources = owned_by(census, seat)
    mind.growing = sources & census.growing
    while sources:
        source = lowest(sources)
        sources &= sources - 1
        factory = board.factories[source]
        if factory.cyborgs == 0:
            continue
        doomed = bomb_due(board, source, genes.evacuation_turns)
        spare = factory.cyborgs if doomed else spare_forces(board, source, genes.reserve_turns)
        if spare == 0:
            continue
        moves = score_moves(mind, genes, board, source, census)
        may_save = not doomed or factory.production == MAX_PRODUCTION  # never under a bomb
        if may_save and increase_score > 0 and mind.growing:
            mind.move_scores[source] = increase_score
            moves |= 1 << source
        spend(mind, genes, board, orders, source, spare, moves)
        if doomed and factory.cyborgs > 0:
            flee(board, orders, source)
