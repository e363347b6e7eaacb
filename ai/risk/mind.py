"""What a player keeps between its actions, and what `default` makes of the map."""

import numpy as np
from numpy.typing import NDArray

from ...engine.jit import Record, lean, shared
from ...engine.risk.board import ADJACENT, BONUS, CONTINENT_OF, DEGREE, EXTENT, MEMBERS, TERRITORIES
from ...engine.risk.menu import MAX_ROWS, ONE_ARMY
from ...engine.risk.state import MAX_SEATS, NONE
from ...engine.rng import RNG, start_stream
from .battle import MAX_ATTACKERS, chance_of_conquest

# No enemy stack is more dangerous than one of this many armies.
OVERWHELMING = MAX_ATTACKERS + 1
KEPT_CHAINS = 4
CHAIN = np.dtype([("armies", np.int64), ("value", np.float64), ("target", np.int64)])

MIND = np.dtype(
    [
        ("rng", *RNG),
        ("weights", np.int64, (MAX_ROWS,)),  # of the menu's rows, for a random action
        ("worth", np.float64, (TERRITORIES,)),  # of each territory, in armies
        ("stakes", np.float64, (TERRITORIES, 2)),  # without and with the whole of its continent
        ("progress", np.float64, (len(EXTENT), EXTENT.max())),  # by continent and territories held
        ("lone_danger", np.float64, (OVERWHELMING + 1,)),  # to one army, by the strongest enemy
        # The position as the search begins.
        ("held", np.int64, (MAX_SEATS,)),  # each seat's territories
        ("hostile", np.int64, (TERRITORIES,)),  # the enemy's armies, and 0 in the bot's territories
        ("conquered", np.int64),
        # By territory: the chains kept, how many were searched, and the territories they rest on.
        ("chains", CHAIN, (TERRITORIES, KEPT_CHAINS)),
        ("chain_counts", np.int64, (TERRITORIES,)),
        ("rests_on", np.int64, (TERRITORIES,)),
        ("looked_at", np.int64),  # by the search that is under way
        ("depot", np.int64),  # the territory that is being reinforced
        ("due", np.int64),  # the armies that it is still to get
    ]
)


def _total_distances() -> NDArray[np.int64]:
    """From each territory to all the others, in borders crossed."""
    linked = ADJACENT[:, None] >> np.arange(TERRITORIES) & 1 == 1
    reached = np.eye(TERRITORIES, dtype=bool)
    total = np.zeros(TERRITORIES, np.int64)
    while not reached.all():
        total += (~reached).sum(axis=1)
        reached |= reached @ linked
    return total


def _centred(feature: NDArray[np.int64]) -> NDArray[np.float64]:
    """With a mean of 0, a feature's gene does not shift the worth of territory as a whole."""
    return feature - feature.sum() / TERRITORIES


NEIGHBOURLINESS = _centred(DEGREE)
GATEWAY = _centred(np.sign(ADJACENT & ~MEMBERS[CONTINENT_OF]))
REMOTENESS = _centred(_total_distances()) / (TERRITORIES - 1)


@shared
def wake(mind: Record, genes: Record, seed: int, seat: int) -> None:
    """Get ready for a new game."""
    start_stream(mind.rng, seed, 1 + seat)
    mind.depot, mind.due = NONE, 0
    for territory in range(TERRITORIES):
        mind.chain_counts[territory] = mind.rests_on[territory] = 0
    weigh_territories(mind, genes)
    weigh_progress(mind, genes)
    mind.lone_danger[0] = 0.0
    for enemies in range(1, OVERWHELMING + 1):
        attackers = enemies - 1 + genes.enemy_reinforcement
        mind.lone_danger[enemies] = chance_of_conquest(attackers, ONE_ARMY)


@lean
def weigh_progress(mind: Record, genes: Record) -> None:
    """The worth of one more territory of a continent, per army of its bonus."""
    for continent in range(len(EXTENT)):
        extent = EXTENT[continent]
        for held in range(extent):
            share = (held + 1) / extent
            mind.progress[continent, held] = genes.approach_continent * share / extent
        mind.progress[continent, extent - 1] += genes.take_continent


@lean
def weigh_territories(mind: Record, genes: Record) -> None:
    by_continent = (
        genes.in_north_america,
        genes.in_south_america,
        genes.in_africa,
        genes.in_europe,
        genes.in_asia,
        genes.in_australia,
    )
    for territory in range(TERRITORIES):
        mind.worth[territory] = (
            genes.territory
            + by_continent[CONTINENT_OF[territory]]
            + genes.per_neighbour * NEIGHBOURLINESS[territory]
            + genes.gateway * GATEWAY[territory]
            + genes.remoteness * REMOTENESS[territory]
        )
        stake = mind.stakes[territory, 0] = genes.caution * mind.worth[territory]
        mind.stakes[territory, 1] = stake + genes.guard_continent * BONUS[CONTINENT_OF[territory]]
