"""What a bot works out once per map: the best paths, and what they make each factory worth."""

import numpy as np

from ...engine.ghost.rules import INCREASE_PRICE
from ...engine.ghost.state import CALENDAR, MAX_FACTORIES
from ...engine.jit import Record, lean
from ...engine.records import layout

PAIRS = (MAX_FACTORIES, MAX_FACTORIES)
# Path costs are whole thousandths of a turn, so that equal paths tie exactly.
TICKS_PER_TURN = 1000
# A factory's best attack, and the owners and productions for which it holds.
ATTACK = layout("situation target", ("score", np.float64))
NO_SITUATION = -1

ATLAS = layout(
    "",
    ("cost", np.int64, PAIRS),
    ("first_stop", np.int64, PAIRS),
    ("turns", np.int64, PAIRS),
    ("traffic", np.int64, (MAX_FACTORIES,)),
    ("site_value", np.float64, (MAX_FACTORIES,)),
    # The parts of the move scores that depend on travel time alone, by that time.
    ("neutral_discount", np.float64, (CALENDAR,)),
    ("enemy_discount", np.float64, (CALENDAR,)),
    ("defence_discount", np.float64, (CALENDAR,)),
    ("increase_score", np.float64),
    ("attacks", ATTACK, (MAX_FACTORIES,)),
)


@lean
def find_paths(atlas: Record, genes: Record, board: Record) -> None:
    """Floyd-Warshall. Each leg earns a small bonus, so of equal paths the most broken one wins."""
    count, bonus = board.factory_count, int(genes.stop_bonus * TICKS_PER_TURN)
    for source in range(count):
        for target in range(count):
            atlas.cost[source, target] = (
                board.distance[source, target] + 1
            ) * TICKS_PER_TURN - bonus
            atlas.first_stop[source, target] = target
        atlas.cost[source, source] = 0
    for stop in range(count):
        for source in range(count):
            for target in range(count):
                cost = atlas.cost[source, stop] + atlas.cost[stop, target]
                if cost < atlas.cost[source, target]:
                    atlas.cost[source, target] = cost
                    atlas.first_stop[source, target] = atlas.first_stop[source, stop]


@lean
def walk_paths(atlas: Record, board: Record) -> None:
    """Time every best path, and count those through each factory."""
    for index in range(board.factory_count):
        atlas.traffic[index] = 0
    for source in range(board.factory_count):
        for target in range(board.factory_count):
            here, turns = source, 0
            while here != target:
                stop = atlas.first_stop[here, target]
                turns += board.distance[here, stop] + 1
                atlas.traffic[stop] += stop != target
                here = stop
            atlas.turns[source, target] = min(turns, CALENDAR - 1)


@lean
def chart(atlas: Record, genes: Record, board: Record) -> None:
    find_paths(atlas, genes, board)
    walk_paths(atlas, board)
    for index in range(board.factory_count):
        traffic = atlas.traffic[index] ** genes.traffic_exponent
        atlas.site_value[index] = genes.traffic_value * traffic + genes.base_value
        atlas.attacks[index].situation = NO_SITUATION
    for turns in range(1, CALENDAR):
        atlas.neutral_discount[turns] = turns**-genes.neutral_time_exponent
        atlas.enemy_discount[turns] = turns**-genes.enemy_time_exponent / genes.enemy_attack_cost
        atlas.defence_discount[turns] = turns**-genes.defence_time_exponent * genes.defence_weight
    atlas.increase_score = genes.increase_value / INCREASE_PRICE**genes.increase_exponent


@lean
def factory_value(atlas: Record, genes: Record, board: Record, index: int) -> float:
    return genes.production_value * board.factories[index].production + atlas.site_value[index]
