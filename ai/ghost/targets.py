"""The moves that a factory could make, and their scores: value over travel time and cost.

A move is a factory: a neutral one to take, an enemy's to attack, one's own to reinforce, or the
source itself to increase. A set of factories is an integer with one bit for each.
"""

from typing import NamedTuple

from ...engine.bits import lowest
from ...engine.ghost.state import NEUTRAL
from ...engine.jit import Record, lean, wide
from .atlas import factory_value
from .forecast import lands_with_bomb, needed_reinforcements, required_to_take

NOWHERE = wide(-1)


class Sides(NamedTuple):
    """The factories as one seat sees them, which its own orders do not change."""

    own: int
    enemies: int
    # The neutral ones, and its own to which enemies are on their way.
    needy: int


@lean
def sides_of(board: Record, seat: int) -> Sides:
    own = neutral = attacked = 0
    for index in range(board.factory_count):
        factory = board.factories[index]
        own |= int(factory.owner == seat) << index
        neutral |= int(factory.owner == NEUTRAL) << index
        attacked |= int(factory.inbound[1 - seat] > 0) << index
    every = (1 << board.factory_count) - 1
    return Sides(own, every & ~own & ~neutral, neutral | own & attacked)


@lean
def demand(genes: Record, board: Record, seat: int, target: int, turns: int) -> int:
    """The cyborgs that a neutral or friendly factory calls for, from this many turns away."""
    if board.factories[target].owner == seat:
        return needed_reinforcements(board, target, turns + genes.defence_turns)
    required = required_to_take(board, seat, target, turns)
    return required + genes.neutral_margin if required else 0


@lean
def best_attack(
    atlas: Record, genes: Record, board: Record, source: int, enemies: int
) -> tuple[int, float]:
    """The best enemy that no bomb bars the way to, or NOWHERE, and its score."""
    best, best_score = NOWHERE, 0.0
    while enemies:
        target = lowest(enemies)
        enemies &= enemies - 1
        if board.bomb_count and lands_with_bomb(board, source, atlas.first_stop[source, target]):
            continue
        discount = atlas.enemy_discount[atlas.turns[source, target]]
        score = discount * factory_value(atlas, genes, board, target)
        if score > best_score:
            best, best_score = target, score
    return best, best_score


@lean
def score_moves(mind: Record, genes: Record, board: Record, source: int, sides: Sides) -> int:
    """Gives the set of moves worth a thought, and fills in their `mind.move_scores`.

    An attack takes all the spare forces, so no move that scores less than the best attack is made.
    """
    atlas, seat, moves = mind.atlas, board.factories[source].owner, 0
    attack, floor = best_attack(atlas, genes, board, source, sides.enemies)
    if attack != NOWHERE:
        moves, mind.move_scores[attack] = 1 << attack, floor
    needy = sides.needy & ~(1 << source)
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
