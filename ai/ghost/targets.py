"""The moves that a factory could make, and their scores: value over travel time and cost.

A move is a factory: a neutral one to take, an enemy's to attack, one's own to reinforce, or the
source itself to increase. A set of factories is an integer with one bit for each.
"""

from typing import NamedTuple, TypeAlias

from ...engine.bits import lowest
from ...engine.ghost.state import MAX_FACTORIES, MAX_PRODUCTION, NEUTRAL
from ...engine.jit import Record, lean, wide
from .atlas import factory_value
from .forecast import lands_with_bomb, needed_reinforcements, required_to_take

NOWHERE = wide(-1)
Attack: TypeAlias = tuple[int, float]


class Census(NamedTuple):
    """Sets of factories as a turn begins."""

    owned: tuple[int, int]  # by seat
    needy: int  # neutral, or with its owner's enemy on the way
    growing: int  # short of full production
    productions: int  # not a set: two bits for each factory


@lean
def take_census(board: Record) -> Census:
    first = second = needy = growing = productions = 0
    for index in range(board.factory_count - 1, -1, -1):
        factory = board.factories[index]
        attackers = factory.inbound[~factory.owner & 1]
        first = 2 * first + (factory.owner == 0)
        second = 2 * second + (factory.owner == 1)
        needy = 2 * needy + ((factory.owner == NEUTRAL) | (attackers > 0))
        growing = 2 * growing + (factory.production < MAX_PRODUCTION)
        productions = 4 * productions + factory.production
    return Census((first, second), needy, growing, productions)


@lean
def owned_by(census: Census, seat: int) -> int:
    return census.owned[1] if seat else census.owned[0]


@lean
def demand(genes: Record, board: Record, seat: int, target: int, turns: int) -> int:
    """The cyborgs that a neutral or friendly factory calls for, from this many turns away."""
    if board.factories[target].owner == seat:
        return needed_reinforcements(board, target, turns + genes.defence_turns)
    required = required_to_take(board, seat, target, turns)
    return required + genes.neutral_margin if required else 0


@lean
def best_attack(atlas: Record, genes: Record, board: Record, source: int, enemies: int) -> Attack:
    """The best of these enemies, or NOWHERE, and its score."""
    best, best_score = NOWHERE, 0.0
    while enemies:
        target = lowest(enemies)
        enemies &= enemies - 1
        discount = atlas.enemy_discount[atlas.turns[source, target]]
        score = discount * factory_value(atlas, genes, board, target)
        if score > best_score:
            best, best_score = target, score
    return best, best_score


@lean
def open_attack(atlas: Record, genes: Record, board: Record, source: int, census: Census) -> Attack:
    """The best attack that no bomb bars. It stays the best until a factory falls or grows."""
    enemies, known = owned_by(census, 1 - board.factories[source].owner), atlas.attacks[source]
    situation = census.productions << MAX_FACTORIES | enemies
    if known.situation != situation:
        known.situation = situation
        known.target, known.score = best_attack(atlas, genes, board, source, enemies)
    target, score = known.target, known.score
    while target != NOWHERE and lands_with_bomb(board, source, atlas.first_stop[source, target]):
        enemies ^= 1 << target
        target, score = best_attack(atlas, genes, board, source, enemies)
    return target, score


@lean
def score_moves(mind: Record, genes: Record, board: Record, source: int, census: Census) -> int:
    """Gives the set of moves worth a thought, and fills in their `mind.move_scores`.

    An attack takes all the spare forces, so no move that scores less than the best attack is made.
    """
    atlas, seat, moves = mind.atlas, board.factories[source].owner, 0
    attack, floor = open_attack(atlas, genes, board, source, census)
    if attack != NOWHERE:
        moves, mind.move_scores[attack] = 1 << attack, floor
    needy = census.needy & ~owned_by(census, 1 - seat) & ~(1 << source)
    while needy:
        target = lowest(needy)
        needy &= needy - 1
        turns, value = atlas.turns[source, target], factory_value(atlas, genes, board, target)
        is_own = board.factories[target].owner == seat
        discount = atlas.defence_discount[turns] if is_own else atlas.neutral_discount[turns]
        if discount * value < floor:  # even at the cost of one cyborg
            continue
        cost = demand(genes, board, seat, target, turns)
        if cost > 0:
            mind.move_scores[target] = discount / cost * value
            moves |= 1 << target
    return moves


@lean
def best_move(mind: Record, moves: int) -> int:
    """NOWHERE if none of these moves scores above 0."""
    best, best_score = NOWHERE, 0.0
    while moves:
        target = lowest(moves)
        moves &= moves - 1
        if mind.move_scores[target] > best_score:
            best, best_score = target, mind.move_scores[target]
    return best
