"""What a bot remembers during a game, and the scratch space in which it plans a battle move."""

import numpy as np

from ...engine.jit import Record, routine
from ...engine.records import layout
from ...engine.rng import RNG, start_stream
from ...engine.titan.battlelands import FIELD
from ...engine.titan.sight import PATHS
from ...engine.titan.stacks import MAX_HEIGHT
from ...engine.titan.state import LEGIONS, LEGIONS_PER_SEAT, MAX_SEATS, PIECES

KEPT_HEXES = 7
HARM_STEPS = 32
SCORE_SLOT_BITS = 11

# What is known of one seat's legions, by marker: the stack that is `sure`, and how many more pieces
# are `hidden`. Each of the `loose` pieces has a kind and the set of markers where it may be.
LEDGER = layout(
    "loose",
    *((name, np.int64, (LEGIONS_PER_SEAT,)) for name in ("sure", "hidden", "rank")),
    *((name, np.int64, (LEGIONS_PER_SEAT * MAX_HEIGHT,)) for name in ("kinds", "places")),
)
# `stale` is the set of seats whose `guess` is out of date. The last ledger is scratch space.
MIND = layout(
    "stale planned plan_length plan_next",
    ("rng", *RNG),
    ("guess", np.int64, (LEGIONS,)),
    ("ledgers", LEDGER, (MAX_SEATS + 1,)),
    ("plan_pieces", np.int64, (MAX_HEIGHT,)),
    ("plan_hexes", np.int64, (MAX_HEIGHT,)),
)

# A blow between one of our pieces and an enemy, which a piece in any of the `blockers` prevents.
LINE = layout("enemy blockers", ("hits", np.float64))
LINES = layout("count", ("lines", LINE, (MAX_HEIGHT * PATHS,)))
# All that can be known about one piece in one hex without knowing where its allies go. `doors` are
# the hexes from which each enemy could strike it after moving, and `charge` the hits to expect.
# `contact` and `chargers` are sets of enemies. `tally` is `contact` with a byte for each, for sums.
POST = layout(
    "contact tally chargers gap",
    ("ground", np.float64),
    ("outgoing", LINES),
    ("incoming", LINES),
    ("doors", np.int64, (MAX_HEIGHT,)),
    ("charge", np.float64, (MAX_HEIGHT,)),
)
FIGHTER = layout(
    "piece options left titan bold",
    *((name, np.float64) for name in ("worth", "harm_scale")),
    ("harm", np.float64, (HARM_STEPS + 2,)),
)
# Nothing in it outlasts a decision, so all the seats of a game can share one.
PLANNER = layout(
    "count start enemy_hexes attacking evaluations limit engaged tally",
    *((name, np.float64) for name in ("deadline", "pressure")),
    ("own", FIGHTER, (MAX_HEIGHT,)),
    ("enemies", FIGHTER, (MAX_HEIGHT,)),
    # By enemy, in the placement being scored: the hits dealt to it, and the share of it left.
    *((name, np.float64, (MAX_HEIGHT,)) for name in ("dealt", "spared")),
    ("posts", POST, (MAX_HEIGHT, FIELD)),
    # The placements scored lately, each in the slot of its hash, and their scores.
    ("scored", np.int64, (1 << SCORE_SLOT_BITS,)),
    ("scores", np.float64, (1 << SCORE_SLOT_BITS,)),
    ("hex_scores", np.float64, (FIELD,)),
    ("order", np.int64, (MAX_HEIGHT,)),
    ("untried", np.int64, (MAX_HEIGHT,)),
    ("targets", np.int64, (PIECES,)),
    ("placements", np.int64, (KEPT_HEXES**MAX_HEIGHT,)),
)


@routine
def wake(mind: Record, seed: int, seat: int) -> None:
    """Start a bot in a record of zeros."""
    start_stream(mind.rng, seed, 1 + seat)
