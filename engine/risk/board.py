"""The map. A set of territories is an integer with one bit for each."""

from typing import Any

import numpy as np

from ..bits import set_of
from ..jit import lean

# Each territory's name and neighbours, by id. The neighbours' order is the order of actions.
MAP = (
    ("Alaska", (1, 3, 37)),
    ("Northwest Territories", (0, 3, 4, 2)),
    ("Greenland", (1, 4, 21, 5)),
    ("British Columbia", (0, 1, 4, 6)),
    ("Ontario", (2, 1, 3, 6, 7, 5)),
    ("Quebec", (2, 7, 4)),
    ("Western U.S.", (3, 4, 7, 8)),
    ("Eastern U.S.", (4, 6, 8, 5)),
    ("Mexico", (6, 7, 9)),
    ("Colombia", (8, 11, 10)),
    ("Brazil", (9, 11, 12, 16)),
    ("Peru", (9, 10, 12)),
    ("Chile", (11, 10)),
    ("South Africa", (14, 15, 18)),
    ("Zaire", (16, 15, 13)),
    ("Ethiopia", (26, 17, 16, 14, 13, 18)),
    ("Western Africa", (10, 14, 15, 17, 19)),
    ("Egypt", (16, 15, 26, 24)),
    ("Madagascar", (15, 13)),
    ("Western Europe", (16, 24, 23, 20)),
    ("Great Britain", (19, 23, 22, 21)),
    ("Iceland", (2, 20, 22)),
    ("Sweden", (21, 20, 23, 25)),
    ("Central Europe", (22, 20, 19, 24, 25)),
    ("Southern Europe", (19, 23, 25, 26, 17)),
    ("Ukraine", (22, 23, 24, 26, 27, 28)),
    ("Middle East", (17, 15, 24, 25, 27, 29)),
    ("Pakistan", (26, 25, 29, 31, 28)),
    ("Russia", (25, 27, 31, 34)),
    ("India", (26, 27, 31, 30)),
    ("Laos", (29, 31, 38)),
    ("China", (30, 29, 27, 34, 32, 28)),
    ("Manchuria", (31, 34, 35, 37, 33)),
    ("Japan", (37, 32)),
    ("Siberia", (31, 32, 35, 36, 28)),
    ("Irkutsk", (34, 32, 37, 36)),
    ("Eastern Russia", (34, 35, 37)),
    ("Kamchatka", (36, 35, 32, 33, 0)),
    ("Indonesia", (30, 39, 40)),
    ("New Guinea", (38, 40, 41)),
    ("Western Australia", (38, 39, 41)),
    ("Eastern Australia", (40, 39)),
)
# Each continent's name, bonus and territories.
CONTINENTS = (
    ("North America", 5, range(9)),
    ("South America", 2, range(9, 13)),
    ("Africa", 3, range(13, 19)),
    ("Europe", 5, range(19, 26)),
    ("Asia", 7, range(26, 38)),
    ("Australia", 2, range(38, 42)),
)

TERRITORIES = len(MAP)
WORLD = (1 << TERRITORIES) - 1
NAMES = tuple(name for name, _ in MAP)
DEGREE = np.array([len(near) for _, near in MAP])
NEIGHBOURS = np.array([near + (-1,) * (DEGREE.max() - len(near)) for _, near in MAP])
ADJACENT: Any = np.array([set_of(near) for _, near in MAP])

BONUS = np.array([bonus for _, bonus, _ in CONTINENTS])
EXTENT = np.array([len(members) for _, _, members in CONTINENTS])
MEMBERS: Any = np.array([set_of(members) for _, _, members in CONTINENTS])
CONTINENT_OF = np.repeat(np.arange(len(CONTINENTS)), EXTENT)


@lean
def covers(territories: int, continent: int) -> bool:
    return territories & MEMBERS[continent] == MEMBERS[continent]


@lean
def neighbours_of(territories: int) -> int:
    """All that border on one of these."""
    found = 0
    for territory in range(TERRITORIES):
        found |= int(ADJACENT[territory] & territories != 0) << territory
    return found


@lean
def front_of(territories: int) -> int:
    """Those of them that border on one that is not."""
    return territories & neighbours_of(~territories)
