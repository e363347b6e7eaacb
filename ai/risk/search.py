"""`default` values a stack of armies by the best chain of conquests that it can begin.

Values are in armies. `mine` is the set of the bot's territories, with the chain's conquests.
"""

from typing import TypeAlias

import numpy as np

from ...engine.bits import lowest, popcount
from ...engine.jit import Record, lean
from ...engine.risk.board import (
    ADJACENT,
    BONUS,
    CONTINENT_OF,
    DEGREE,
    MAP,
    MEMBERS,
    NEIGHBOURS,
    TERRITORIES,
    covers,
)
from ...engine.risk.state import NONE
from .battle import battle, chance_of_conquest
from .mind import OVERWHELMING

# The position, the player's genes and its mind.
View: TypeAlias = tuple[Record, Record, Record]

# Rows of one length, filled up with the first neighbour, so that a loop over one never branches.
AROUND = np.where(NEIGHBOURS >= 0, NEIGHBOURS, NEIGHBOURS[:, :1]).astype(np.uint8)
_MOST_NEIGHBOURS = AROUND.shape[1]
# By territory and neighbour: its place in the order of actions, which decides between equals.
PLACE = np.array(
    [[near.index(to) if to in near else 0 for to in range(TERRITORIES)] for _, near in MAP], np.int8
)


@lean
def search_chains(view: View, mine: int, at: int, armies: float, depth: int) -> tuple[float, int]:
    """The value of `armies` standing `at` a territory, and their target: NONE if they should stay.

    Each battle has its exact odds, and the next one is fought by the mean number of survivors.
    """
    _, genes, mind = view
    best, best_target = standing(view, mine, at, armies), NONE
    targets = ADJACENT[at] & ~mine
    if armies <= 1 or not targets:
        return best, best_target
    beaten = abandoned(view, mine, at)
    while targets:
        target = lowest(targets)
        targets &= targets - 1
        defenders = mind.hostile[target]
        chance, losses, kills = battle(armies - 1, defenders)
        if chance < genes.least_odds:
            continue
        grown, survivors = mine | 1 << target, (armies - 1 - losses) / chance
        mind.hostile[target] = 0
        won = conquest(view, mine, target) + abandoned(view, grown, at)
        if depth == 1:
            won += standing(view, grown, target, survivors)
        else:
            won += search_chains(view, grown, target, survivors, depth - 1)[0]
        mind.hostile[target] = defenders
        mind.looked_at |= ADJACENT[target]
        value = chance * won + (1 - chance) * beaten + genes.kill * kills - losses
        if value == best and best_target != NONE and PLACE[at, target] < PLACE[at, best_target]:
            best_target = target
        if value > best:
            best, best_target = value, target
    return best, best_target


@lean
def standing(view: View, mine: int, at: int, armies: float) -> float:
    """The cost of ending the turn so: a thin front may fall, and armies behind it are idle."""
    _, genes, mind = view
    if ADJACENT[at] & ~mine == 0:
        return -genes.idle_army * (armies - 1)
    attackers = strongest_enemy(mind, at) - 1 + genes.enemy_reinforcement
    return -chance_of_conquest(attackers, int(armies + 0.5)) * stake(mind, mine, at)


@lean
def abandoned(view: View, mine: int, at: int) -> float:
    """`standing` with one army, from a table."""
    mind = view[2]
    return -mind.lone_danger[min(strongest_enemy(mind, at), OVERWHELMING)] * stake(mind, mine, at)


@lean
def strongest_enemy(mind: Record, at: int) -> int:
    strongest = 0
    for border in range(_MOST_NEIGHBOURS):
        strongest = max(strongest, mind.hostile[AROUND[at, border]])
    return strongest


@lean
def stake(mind: Record, mine: int, at: int) -> float:
    """What is lost if a territory falls."""
    return mind.stakes[at, int(covers(mine, CONTINENT_OF[at]))]


@lean
def conquest(view: View, mine: int, target: int) -> float:
    """What owning one more territory brings."""
    state, genes, mind = view
    continent, loser = CONTINENT_OF[target], state.owners[target]
    per_bonus = mind.progress[continent, popcount(mine & MEMBERS[continent])]
    if covers(mind.held[loser] & ~mine, continent):
        per_bonus += genes.break_continent
    gain = mind.worth[target] + per_bonus * BONUS[continent]
    gain += genes.compactness * (2 * popcount(ADJACENT[target] & mine) - DEGREE[target])
    if not state.conquered and mine == mind.held[state.mover]:
        gain += genes.card
    if mind.held[loser] & ~mine == 1 << target:
        gain += genes.elimination + genes.card * state.hand_sizes[loser]
    return gain
