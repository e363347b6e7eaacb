"""What a bot remembers during a game, and the room in which it thinks."""

import numpy as np

from ...engine.ghost.state import BOARD, BOMBS_PER_SEAT, MAX_FACTORIES, ORDERS
from ...engine.jit import Record, lean
from ...engine.records import layout
from ...engine.rng import RNG, start_stream
from .atlas import ATLAS

# An enemy bomb: the turn on which it was first seen, and how likely a target each factory is.
SUSPECT = layout("id seen", ("suspicion", np.float64, (MAX_FACTORIES,)))

# `growing` is the set of factories that could increase, of the seat whose moves are being planned.
MIND = layout(
    "seat suspect_count growing",
    ("rng", *RNG),
    ("sight", BOARD),  # the view that the protocol gives; Numba reserves the name `view`
    ("atlas", ATLAS),
    ("future_owner", np.int64, (MAX_FACTORIES,)),
    ("suspects", SUSPECT, (BOMBS_PER_SEAT,)),
    ("move_scores", np.float64, (MAX_FACTORIES,)),
    ("future", BOARD),
    ("draft", BOARD),
    ("imagined_orders", ORDERS),
)


@lean
def wake(mind: Record, seed: int, seat: int) -> None:
    """Get ready for a new game."""
    mind.seat = seat
    mind.suspect_count = 0
    start_stream(mind.rng, seed, 1 + seat)
