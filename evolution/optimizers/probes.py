"""What an optimiser asks for: probes, or a recipe from which the workers draw them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from ..run.state import State
from .space import Floats, Space

MOST_DUELS_PER_BLOCK = 2048
MOST_VALUES_PER_BLOCK = 128 * MOST_DUELS_PER_BLOCK
STORED_AS = {"rng_state": "dice"}  # a field's key in a run's state


@dataclass
class Probes:
    """Duel `i` sets `genomes[duels[i, 0]]` against `genomes[duels[i, 1]]`.

    An optimiser that goes by ratings may instead fill a whole table, with one column per seat.
    """

    genomes: Floats
    duels: NDArray[np.int32]
    # What `tell` needs to know about the moment of asking. It is stored while the round is out.
    memo: State = field(default_factory=dict)
    # The genomes' player ids, from an optimiser that keeps players. Otherwise each is new.
    player_ids: NDArray[np.int64] | None = None
    # In self-play: so many duels in a row share their seed and their second genome.
    duels_per_seed: int = 1

    def __len__(self) -> int:
        return len(self.duels)

    def drawn(self, space: Space) -> Iterator[tuple[range, "Probes"]]:
        """As of a recipe."""
        yield range(len(self)), self


@dataclass(frozen=True)
class Recipe(ABC):
    """Probes that follow from a few arrays and a seed. The fields' names are stored with a run.

    They are drawn in *blocks*, each with its own generator, so that any part costs only its blocks.
    A block has at most two genomes for each of its duels.
    """

    kind: ClassVar[str]  # its name in a stored run

    duels: int
    rng_state: State

    @classmethod
    def of(cls, duels: int, rng: np.random.Generator, *more: Any) -> Self:
        return cls(duels, dict(rng.bit_generator.state), *more)

    def __len__(self) -> int:
        return self.duels

    @property
    def duels_per_seed(self) -> int:
        return 1

    def state(self) -> State:
        stored = {STORED_AS.get(f.name, f.name): vars(self)[f.name] for f in fields(self)}
        return {"kind": self.kind, "fields": stored}

    def blocks(
        self, space: Space, start: int = 0, stop: int | None = None
    ) -> Iterator[tuple[range, np.random.Generator]]:
        """The duels and the generator of each block with any of those from `start` to `stop`."""
        size, bits = block_size(space), np.random.PCG64(0)
        bits.state = self.rng_state  # pyright: ignore[reportAttributeAccessIssue]
        for first in range(start - start % size, self.duels if stop is None else stop, size):
            rng = np.random.Generator(bits.jumped(first // size))
            yield range(first, min(first + size, self.duels)), rng

    def drawn(self, space: Space) -> Iterator[tuple[range, Probes]]:
        """Each block's duels and probes."""
        return ((duels, self.draw(space, duels, rng)) for duels, rng in self.blocks(space))

    @abstractmethod
    def draw(self, space: Space, duels: range, rng: np.random.Generator) -> Probes:
        """One of `blocks`."""


def restored(state: State, kinds: Iterable[type[Recipe]]) -> Recipe:
    [kind] = (kind for kind in kinds if kind.kind == state["kind"])
    return kind(*(state["fields"][STORED_AS.get(f.name, f.name)] for f in fields(kind)))


def block_size(space: Space) -> int:
    return max(1, min(MOST_DUELS_PER_BLOCK, MOST_VALUES_PER_BLOCK // len(space)))


def random_sample() -> list[float]:
    """Of every kind that recipes use. NumPy does not promise the same in each of its versions."""
    rng = np.random.Generator(np.random.PCG64(0).jumped(1))
    signs, rows = rng.integers(2, size=16, dtype=np.int8), rng.integers(25, size=4)
    return np.concatenate([signs, rows, rng.uniform(-1, 1, 2), rng.random(2)]).tolist()
