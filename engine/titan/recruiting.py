"""What a legion can recruit, and what it must show for it."""

import numpy as np
from numpy.typing import NDArray

from ..bits import has, set_of
from ..jit import Record, routine
from .legions import owner
from .masterboard import TERRAINS, TOWER
from .pieces import (
    CENTAUR,
    DEMILORDS,
    GARGOYLE,
    GUARDIAN,
    KIND_COUNT,
    KIND_NAMES,
    LORDS,
    OGRE,
    TITAN,
    WARLOCK,
)
from .stacks import KIND, MAX_HEIGHT, WIDTH, count

# Between two creatures stands how many of the first earn the second.
CHAINS = {
    "Plains": "Centaur 2 Lion 2 Ranger",
    "Woods": "Centaur 3 Warbear 2 Unicorn",
    "Brush": "Gargoyle 2 Cyclops 2 Gorgon",
    "Hills": "Ogre 3 Minotaur 2 Unicorn",
    "Jungle": "Gargoyle 2 Cyclops 3 Behemoth 2 Serpent",
    "Desert": "Lion 3 Griffon 2 Hydra",
    "Marsh": "Ogre 2 Troll 2 Ranger",
    "Swamp": "Troll 3 Wyvern 2 Hydra",
    "Mountains": "Lion 2 Minotaur 2 Dragon 2 Colossus",
    "Tundra": "Troll 2 Warbear 2 Giant 2 Colossus",
}
FREE_IN_TOWER = set_of((OGRE, CENTAUR, GARGOYLE))
MOST_SHOWN = 3


def _needs() -> NDArray[np.int8]:
    needs = np.zeros((len(TERRAINS), KIND_COUNT, KIND_COUNT), np.int8)
    for name, chain in CHAINS.items():
        terrain, words = TERRAINS.index(name), chain.split()
        kinds = [KIND_NAMES.index(word) for word in words[::2]]
        for place, kind in enumerate(kinds):
            needs[terrain, kind, kinds[place:]] = 1
        needs[terrain, kinds[1:], kinds[:-1]] = [int(word) for word in words[1::2]]
    creatures = [kind for kind in range(1, KIND_COUNT) if not (LORDS | DEMILORDS) >> kind & 1]
    needs[TOWER, GUARDIAN, creatures] = MOST_SHOWN
    needs[TOWER, GUARDIAN, GUARDIAN] = needs[TOWER, WARLOCK, [TITAN, WARLOCK]] = 1
    return needs


# [terrain, recruit, kind shown]: how many must be shown, or 0 if that kind does not earn it.
NEEDS = _needs()
# [terrain, kind, number held]: the set of recruits that they earn. Kind 0 has the free ones.
EARNS = np.array(
    [
        [
            [set_of(np.flatnonzero((need > 0) & (need <= held))) for held in range(MOST_SHOWN + 1)]
            for need in needs.T
        ]
        for needs in NEEDS
    ],
    np.int32,
)
EARNS[TOWER, 0, 0] = FREE_IN_TOWER


@routine
def recruits(table: Record, stack: int, terrain: int) -> int:
    """The set of kinds that are in stock and that this stack earns."""
    return in_stock(table, earnings(EARNS[terrain], stack))


@routine
def earnings(earns: NDArray[np.int32], stack: int) -> int:
    """The set of kinds that a stack earns by a table such as one terrain's `EARNS`."""
    earned, previous, held = int(earns[0, 0]), 0, 0
    while stack:
        kind = stack & KIND
        stack >>= WIDTH
        held = held + 1 if kind == previous else 1
        previous = kind
        earned |= int(earns[kind, min(held, MOST_SHOWN)])
    return earned


@routine
def in_stock(table: Record, kinds: int) -> int:
    stocked = 0
    for kind in range(1, KIND_COUNT):
        stocked |= int(table.stock[kind] != 0) << kind
    return kinds & stocked


@routine
def number_shown(terrain: int, recruit: int, shown: int) -> int:
    return int(NEEDS[terrain, recruit, shown])


@routine
def sponsors(stack: int, terrain: int, recruit: int) -> int:
    """The set of kinds that the stack can show for a recruit. Kind 0 is showing nothing."""
    if terrain == TOWER and has(FREE_IN_TOWER, recruit):
        return 1
    kinds = 0
    for shown in range(1, KIND_COUNT):
        if 0 < number_shown(terrain, recruit, shown) <= count(stack, shown):
            kinds |= 1 << shown
    return kinds


@routine
def may_muster(table: Record, legion: int) -> bool:
    state = table.legions[legion]
    ready = state.moved != 0 and state.mustered == 0 and state.height < MAX_HEIGHT
    return ready and owner(legion) == table.mover
