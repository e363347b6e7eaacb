"""Where to send the bombs: at production that the enemy will own soon."""

from ...engine.ghost.rules import launch_bomb
from ...engine.ghost.state import BOMB, BOMBS_PER_SEAT, add_command
from ...engine.jit import Record, lean
from .forecast import blasts
from .targets import NOWHERE


@lean
def bomb_score(genes: Record, board: Record, source: int, target: int) -> float:
    worth = board.factories[target].production ** genes.bomb_production_exponent
    return worth / (board.distance[source, target] + 1) ** genes.bomb_time_exponent


@lean
def worth_bombing(mind: Record, genes: Record, target: int) -> bool:
    view = mind.sight
    factory = view.factories[target]
    owner = mind.future_owner[target] if view.turn == 0 else factory.owner
    if owner != 1 - mind.seat or factory.production < genes.bomb_min_production:
        return False
    return factory.disabled == 0 and blasts(view, target) == 0


@lean
def launch_bombs(mind: Record, genes: Record, orders: Record) -> None:
    view = mind.sight
    allowed = genes.opening_bombs if view.turn == 0 else BOMBS_PER_SEAT * genes.late_bombs
    for _ in range(view.bombs_used[mind.seat], allowed):
        best_score, best_source, best_target = 0.0, NOWHERE, NOWHERE
        for target in range(view.factory_count):
            if not worth_bombing(mind, genes, target):
                continue
            for source in range(view.factory_count):
                if view.factories[source].owner == mind.seat and source != target:
                    score = bomb_score(genes, view, source, target)
                    if score > best_score:
                        best_score, best_source, best_target = score, source, target
        if best_target == NOWHERE:
            return
        add_command(orders, best_source, best_target, orders.count).kind = BOMB
        launch_bomb(view, mind.seat, best_source, best_target)
