"""Self-play: who will own what, and whether an increase goes unpunished."""

from ...engine.ghost.copying import overwrite
from ...engine.ghost.rules import landing_turn, resolve, total_production
from ...engine.ghost.state import INC, expect_troop
from ...engine.jit import Record, lean, wide
from .moves import NO_INCREASES, plan_moves
from .targets import take_census

IN, OUT = wide(1), wide(-1)


@lean
def count_troops(board: Record, seat: int, orders: Record, moves: int, sign: int) -> None:
    """Count the troops of the first few orders `IN` or `OUT` of their targets' arrivals."""
    for index in range(moves):
        move = orders.commands[index]
        lands = landing_turn(board, move.source, move.target)
        expect_troop(board.factories[move.target], seat, sign * move.cyborgs, lands)


@lean
def self_play(mind: Record, genes: Record, turns: int, increase_score: float) -> None:
    """Play the view on into `mind.future`. Only this bot increases, and only in the first turn."""
    overwrite(mind.future, mind.sight)
    future, orders, enemy = mind.future, mind.imagined_orders, 1 - mind.seat
    for turn in range(turns):
        census, orders.count = take_census(future), 0
        plan_moves(mind, genes, future, census, enemy, orders, NO_INCREASES)
        # Orders are simultaneous, so the enemy's new troops are hidden while this bot plans.
        moves, score = orders.count, increase_score if turn == 0 else NO_INCREASES
        count_troops(future, enemy, orders, moves, OUT)
        plan_moves(mind, genes, future, census, mind.seat, orders, score)
        count_troops(future, enemy, orders, moves, IN)
        resolve(future)


@lean
def has_increase(orders: Record) -> bool:
    found = False
    for index in range(orders.count):
        found |= orders.commands[index].kind == INC
    return found


@lean
def prospects(mind: Record, genes: Record) -> float:
    """How good the end of the last self-play is for this bot."""
    theirs = total_production(mind.future, 1 - mind.seat)
    return total_production(mind.future, mind.seat) - genes.lookahead_enemy_weight * theirs


@lean
def increase_pays(mind: Record, genes: Record) -> bool:
    self_play(mind, genes, genes.lookahead_turns, mind.atlas.increase_score)
    with_increase = prospects(mind, genes)
    self_play(mind, genes, genes.lookahead_turns, NO_INCREASES)
    return with_increase > prospects(mind, genes) + genes.lookahead_margin
