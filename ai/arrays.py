"""Arrays of genes, such as a piece-square table.

Inside Tiltyard each element is a gene of its own, named as in `table[2][5]`. A game, a program and
a genome file get the array whole.
"""

import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, TypeAlias

import numpy as np
from pydantic import BeforeValidator, Field, PlainSerializer

from .errors import InputError
from .genes import Gene, Value

MAX_VALUES = 10_000
MAX_DIMENSIONS = 4

Shape = tuple[int, ...]
# A genome as users write it: an array is a list, or a list of lists.
Values: TypeAlias = dict[str, Value | list[Any]]


class Element(Gene):
    """One value of an array of genes. `array` and `shape` are those of the whole."""

    array: str = Field(exclude=True)
    shape: Shape = Field(exclude=True)


def _as_element(given: Any) -> Any:
    return Element.model_validate(given) if "array" in dict(given) else given


# A gene or an element, as a stored record holds it.
StoredGene = Annotated[Gene, BeforeValidator(_as_element), PlainSerializer(dict)]


def declared_name(name: str, gene: Gene) -> str:
    """For an element, that of its array."""
    return gene.array if isinstance(gene, Element) else name


def element_names(array: str, shape: Shape) -> list[str]:
    indices = itertools.product(*map(range, shape))
    return [array + "".join(f"[{at}]" for at in index) for index in indices]


def unpacked(name: str, lists: Any) -> tuple[Shape, list[Value]]:
    """The shape of an array that a user wrote, and its numbers row by row. A value has none."""
    if not isinstance(lists, list | tuple):
        return (), [lists]
    shape, items = [], [lists]
    while any(isinstance(item, list | tuple) for item in items):
        lengths = {len(item) if isinstance(item, list | tuple) else None for item in items}
        if len(lengths) > 1 or lengths == {0}:
            raise InputError(f"gene {name}: the rows of an array must be of one length, above 0")
        if len(shape) == MAX_DIMENSIONS:
            raise InputError(f"gene {name}: an array has at most {MAX_DIMENSIONS} dimensions")
        shape, items = [*shape, len(items[0])], [part for item in items for part in item]
    for item in items:
        if isinstance(item, bool) or not isinstance(item, int | float):
            raise InputError(f"gene {name} holds {item!r:.80}, but an array holds only numbers")
    return tuple(shape), items  # pyright: ignore[reportReturnType]


def by_element(genes: Mapping[str, Gene], values: Mapping[str, Any]) -> dict[str, Value]:
    """A genome under the names of `genes`. An array must be given whole, or element by element."""
    shapes, flat = {name: shape for name, _, shape, _ in layout(genes)}, {}
    for name, value in values.items():
        is_list, wanted = isinstance(value, list | tuple), shapes.get(name)
        shape, numbers = unpacked(name, value) if wanted else ((), [value])
        if is_list and wanted == ():
            raise InputError(f"gene {name} is a list, but must be a finite number or a choice")
        if wanted and shape != wanted:
            size = " by ".join(map(str, wanted))
            raise InputError(f"gene {name} must be an array of {size} numbers, as it is declared")
        flat |= zip(element_names(name, shape), numbers, strict=True)
    return flat


def layout(genes: Mapping[str, Gene]) -> Iterator[tuple[str, Gene, Shape, slice]]:
    """Each array and each plain gene: its name, its first gene, its shape and its columns."""
    at, listed = 0, list(genes.items())
    while at < len(listed):
        name, gene = listed[at]
        name, shape = (gene.array, gene.shape) if isinstance(gene, Element) else (name, ())
        yield name, gene, shape, slice(at, at := at + math.prod(shape))


def whole(genes: Mapping[str, Gene], genome: Any) -> Values:
    """The values by name, with each array as lists."""
    return {
        name: shaped(gene, shape, genome[columns]) if shape else gene.decode(genome[columns.start])
        for name, gene, shape, columns in layout(genes)
    }


def shaped(gene: Gene, shape: Shape, numbers: Any) -> list[Any]:
    return np.array(numbers, np.int64 if gene.type == "int" else np.float64).reshape(shape).tolist()


def loose(values: Mapping[str, Any]) -> dict[str, Value]:
    """A stored genome element by element, where its genes' declarations are not at hand."""
    flat = {}
    for name, value in values.items():
        shape, items = unpacked(name, value)
        flat |= zip(element_names(name, shape), items, strict=True)
    return flat
