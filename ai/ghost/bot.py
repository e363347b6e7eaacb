"""One turn of a bot, from its view to its orders."""

from ...engine.ghost.copying import overwrite
from ...engine.jit import Record, shared
from .atlas import chart
from .bombs import launch_bombs
from .genes import LOOKAHEAD, RANDOM
from .guesses import guess_targets
from .lookahead import has_increase, increase_pays, self_play
from .moves import NO_INCREASES, plan_moves
from .random_bot import order_at_random
from .targets import owned_by, take_census


@shared
def think(mind: Record, genes: Record, orders: Record) -> None:
    orders.count = 0
    if genes.strategy == RANDOM:
        order_at_random(mind, orders)
        return
    view = mind.sight
    if view.turn == 0:
        chart(mind.atlas, genes, view)
    guess_targets(mind, genes)
    if view.turn == 0:
        self_play(mind, genes, genes.bomb_foresight, NO_INCREASES)
        for index in range(view.factory_count):
            mind.future_owner[index] = mind.future.factories[index].owner
    launch_bombs(mind, genes, orders)
    census, bomb_orders = take_census(view), orders.count
    # The lookahead needs the view as it is now, but only a growing factory gives cause for one.
    may_look_ahead = (
        genes.strategy == LOOKAHEAD and census.growing & owned_by(census, mind.seat) != 0
    )
    if may_look_ahead:
        overwrite(mind.draft, view)
    board = mind.draft if may_look_ahead else view
    plan_moves(mind, genes, board, census, mind.seat, orders, mind.atlas.increase_score)
    if may_look_ahead and has_increase(orders) and not increase_pays(mind, genes):
        orders.count = bomb_orders
        plan_moves(mind, genes, view, census, mind.seat, orders, NO_INCREASES)
