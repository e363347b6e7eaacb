"""The room in which the bots search. Nothing in it outlasts a move."""

from ...engine.jit import Record
from ...engine.pentago.rules import CELLS
from ...engine.records import layout, roomy
from . import classic, search
from .node import NODE
from .table import TABLE

MIND = layout(
    "",
    ("path", NODE, (CELLS + 1,)),
    ("search", search.SEARCH),
    ("classic", classic.SEARCH),
    ("table", TABLE),
)


def new_mind() -> Record:
    return roomy(MIND)[0]
