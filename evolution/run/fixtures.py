"""Planned games, as they travel from a tournament to the workers and back.

The unit is the pair: one lineup of players, rotated through every seat on one seed.
"""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

SEEDS = 2**31 - 1  # a prime, so every step size visits each seed once
MEASURES = "measures"  # a plan with this key in its memo wants to be shown its games' notes
_ODD = 0x9E3779B97F4A7C15


class SampledPairs(NamedTuple):
    """Pairs that a plan does not list. Its order is part of the stored format."""

    pairs: int = 0
    block: int = 1  # so many pairs in a row are drawn together
    per_seed: int = 1  # so many in a row share their seed
    recipe: Any = None  # for the tournament's `Sampler`


@dataclass
class Plan:
    """One round. Pair `i` lines up the players in rows `lineups[i]` of the first three arrays."""

    phase: str
    player_ids: NDArray[np.int64]
    bot_of: NDArray[np.int32]
    genomes: NDArray[np.float64]
    lineups: NDArray[np.int32]
    # The pair of this round whose seed each pair uses. None gives each its own.
    seed_from: NDArray[np.int64] | None = None
    # What the tournament wants back with the results.
    memo: dict[str, Any] = field(default_factory=dict)
    # In the place of `seed_from`: each pair's place in the run's sequence of seeds, from 0.
    # Pairs of one place play the same seeds, in whatever round.
    seed_places: NDArray[np.int64] | None = None
    # Pairs that come before those listed above. `seed_from` counts from the first listed.
    drawn: SampledPairs = field(default_factory=SampledPairs)

    def __len__(self) -> int:
        return self.drawn.pairs + len(self.lineups)

    def places(self, first_pair: int) -> NDArray[np.int64]:
        """Unless the plan names another, a pair's place in the sequence of seeds is its id."""
        if self.seed_places is not None:
            return self.seed_places
        own = np.arange(len(self.lineups))
        return first_pair + (own if self.seed_from is None else self.seed_from)


class Seeds(NamedTuple):
    """Gives each game id of a run a seed of its own."""

    first: int
    step: int

    @classmethod
    def of(cls, kind: str, seed: int) -> Self:
        """The kind counts, so that a later match does not replay a champion's training games."""
        digest = int.from_bytes(hashlib.sha256(f"{kind}:{seed}".encode()).digest())
        return cls(digest % SEEDS, 1 + (digest >> 128) % (SEEDS - 1))

    def at(self, game_ids: NDArray[np.int64]) -> NDArray[np.int64]:
        return (self.first + self.step * (game_ids % SEEDS)) % SEEDS


class ListedSeeds(NamedTuple):
    """The user's own. All games of a pair have the same, so that each is played from every seat."""

    seeds: NDArray[np.int64]
    seats: int

    def at(self, game_ids: NDArray[np.int64]) -> NDArray[np.int64]:
        return self.seeds[game_ids // self.seats]


class NumberedSeeds(NamedTuple):
    """For a game with few starts. Pairs take each number below `size` before any comes again."""

    size: int
    seats: int
    shuffle: Seeds | None
    part: range | None = None  # of the shuffled numbers, if it takes only some

    def at(self, game_ids: NDArray[np.int64]) -> NDArray[np.int64]:
        part = self.part or range(self.size)
        numbers = (part.start + game_ids // self.seats % len(part)).astype(np.uint64)
        bits = self.size.bit_length()
        # Each step permutes the numbers of that many bits. One that lands outside walks on.
        walking = np.full(numbers.shape, self.shuffle is not None)
        while self.shuffle and walking.any():
            mixed = numbers[walking]
            for key in (*self.shuffle, *self.shuffle):
                mixed = (mixed + key) * _ODD & (2**bits - 1)
                mixed ^= mixed >> (bits + 1) // 2
            numbers[walking] = mixed
            walking = numbers >= self.size
        return numbers.astype(np.int64)


class Seeding(NamedTuple):
    """Gives each game of a pair its seed."""

    seeds: Seeds | ListedSeeds | NumberedSeeds
    seats: int
    mirrored: bool  # whether each game of a pair has a seed of its own
    held_out: NumberedSeeds | None = None  # for the phase "verify", if that has its own

    def of(self, phase: str) -> Self:
        return self._replace(seeds=self.held_out) if self.held_out and phase == "verify" else self

    def at(self, places: NDArray[np.int64]) -> NDArray[np.int64]:
        """By pair and game, from the pairs' places in the run's sequence."""
        return self.seeds.at(places[:, None] * self.seats + np.arange(self.seats) * self.mirrored)


class Keeps(NamedTuple):
    """The games of programs whose moves are stored, besides the first and any with an error."""

    every_game: bool
    losses_of: int  # those lost by a player in one of a lineup's first so many places


@dataclass(frozen=True)
class Fixtures:
    """A batch: consecutive pairs of one round, with only the players that they need."""

    round: int
    phase: str
    first_pair: int
    seeds: NDArray[np.int64]  # by pair and game
    lineups: NDArray[np.int32]
    player_ids: NDArray[np.int64]
    bot_of: NDArray[np.int32]
    genomes: NDArray[np.float64]
    keeps: Keeps | None = field(default=None, kw_only=True)

    def __len__(self) -> int:
        return len(self.lineups)

    def part(self, start: int, stop: int) -> Self:
        rows = np.unique(lineups := self.lineups[start:stop])
        return replace(
            self,
            first_pair=self.first_pair + start,
            seeds=self.seeds[start:stop],
            lineups=rows.searchsorted(lineups).astype(np.int32),
            player_ids=self.player_ids[rows],
            bot_of=self.bot_of[rows],
            genomes=self.genomes[rows],
        )

    def describe(self) -> str:
        return describe_pair(self.first_pair, self.seeds[0])


def describe_pair(pair: int, seeds: NDArray[np.int64]) -> str:
    return f"pair {pair} (seed {' and '.join(map(str, dict.fromkeys(seeds.tolist())))})"


def rotations(seats: int) -> NDArray[np.int64]:
    """`[game, seat]` is the place in the lineup of whoever sits there in that game of a pair."""
    return np.add.outer(np.arange(seats), np.arange(seats)) % seats
