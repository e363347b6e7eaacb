"""The game interface: a game plays a batch of fixtures."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .genes import Gene, Option, Value

MAX_SEATS = 16
# The key of the note on a game in which a player with a clock had to wait for a CPU.
STARVED = "cpu_starved"
# The ending of a game that counts for nobody, and the key of the note that says why.
VOID = "void"
# Two games with the same moves are one game, if at least so many of those moves differ.
TELLING_MOVES = 8


@dataclass(frozen=True)
class Bot:
    """A way of playing. With a genome it makes a player."""

    kind: ClassVar[str] = "genome"  # of its players, in the table `players`
    name: str
    about: str = ""
    genes: Mapping[str, Gene] = field(default_factory=dict)
    # Which of its game's compiled strategies this is. Bots that differ only in defaults share one.
    strategy: int = 0
    # By gene: the bounds that its game or its engine sets.
    hard_bounds: Mapping[str, tuple[float, float]] = field(default_factory=dict, compare=False)

    @property
    def id(self) -> str:
        """What stored rows call it. It tells apart the bots of a run that share a name."""
        return self.name

    def within_own_bounds(self) -> Self:
        """The same bot, with its genes' bounds marked as ones that no experiment can widen."""
        return replace(self, hard_bounds={name: (g.min, g.max) for name, g in self.genes.items()})

    def variant(self, name: str, about: str, defaults: Mapping[str, Value]) -> Self:
        """The same bot under another name, with other defaults."""
        changed = {
            key: Gene.model_validate(self.genes[key].model_dump() | {"default": value})
            for key, value in defaults.items()
        }
        return replace(self, name=name, about=about, genes={**self.genes, **changed})


@dataclass(frozen=True)
class Batch:
    """Fixtures as arrays: game `i` has `seeds[i]`, and player `seats[i, s]` in seat `s`.

    Player `p` is the bot `bots[bot_of[p]]`, with its genes in order at the start of `genomes[p]`.
    """

    game_ids: NDArray[np.int64]
    seeds: NDArray[np.int64]
    seats: NDArray[np.int32]
    bots: tuple[Bot, ...]
    bot_of: NDArray[np.int32]
    genomes: NDArray[np.float64]
    options: Mapping[str, Value]
    kept: frozenset[int] = frozenset()  # ids of further games whose moves are to be stored
    # Of games with a program: whether to store all, and by game and seat, whose losses to store.
    keeps_all: bool = False
    keeps_losses: NDArray[np.bool_] | None = None
    stderr_bytes: int = 8192  # of each program's stderr, the last so many are stored

    @classmethod
    def of(
        cls,
        seated: Sequence[tuple[Bot, Sequence[float]]],
        seeds: Sequence[int],
        options: Mapping[str, Value],
    ) -> Self:
        """One game per seed, with these bots and genomes in these seats."""
        bots, order = tuple(bot for bot, _ in seated), np.arange(len(seated), dtype=np.int32)
        genomes = np.zeros((len(bots), max(len(bot.genes) for bot in bots)))
        for row, (_, genome) in zip(genomes, seated, strict=True):
            row[: len(genome)] = genome
        ids, seats = np.arange(len(seeds)), np.tile(order, (len(seeds), 1))
        return cls(ids, np.array(seeds, np.int64), seats, bots, order, genomes, options)

    def __len__(self) -> int:
        return len(self.seeds)

    def bot(self, player: int) -> Bot:
        return self.bots[self.bot_of[player]]

    def sampled(self, sparse: bool = False) -> list[int]:
        """The games whose moves are stored though nothing failed: ids 0, 1, 4, 16, 64 and so on.

        A sparse sample is 0, 256, 4,096, 65,536 and so on.
        """
        ids, skipped = self.game_ids, 0x6EEEEEEEEEEEEEFF if sparse else 0x2AAAAAAAAAAAAAAA
        usual = (ids & (ids - 1) == 0) & (ids & skipped == 0)
        return np.flatnonzero(
            usual | np.isin(ids, list(self.kept)) if self.kept else usual
        ).tolist()


class Fault(NamedTuple):
    """A player crashed, timed out or broke the rules. `game` is a position in the batch."""

    game: int
    seat: int
    error: str


class Note(NamedTuple):
    """Something that a referee or a program said about a game, or about one seat in it."""

    game: int
    seat: int | None
    turn: int | None
    key: str
    value: str


class Move(NamedTuple):
    """One answer as it was given. The line is None where the seat forfeited without one."""

    seat: int
    line: bytes | None


class Transcript(NamedTuple):
    """A game's moves, and the tail of stderr by seat. The referee's stderr is under seat -1."""

    game: int
    moves: Sequence[Move]
    stderr: Mapping[int, str]


@dataclass
class Results:
    """What happened in each game of a batch. Ranks start at 1; a void game's are all 0."""

    scores: NDArray[np.float64]
    ranks: NDArray[np.int8]
    turns: NDArray[np.int32]
    endings: NDArray[np.int8]  # indices into `ending_names`
    seconds: NDArray[np.float64]
    ending_names: tuple[str, ...]
    faults: list[Fault] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    transcripts: list[Transcript] = field(default_factory=list)
    # By game: a number that is the same for two games only if one repeats the other, or else 0.
    fingerprints: NDArray[np.uint64] | None = None

    def set_fingerprint(self, game: Any, fingerprint: Any) -> None:
        """Of one game, or of several as NumPy picks them."""
        if self.fingerprints is None:
            self.fingerprints = np.zeros(len(self.turns), np.uint64)
        self.fingerprints[game] = fingerprint

    @classmethod
    def empty(cls, batch: Batch, ending_names: tuple[str, ...]) -> Self:
        games, shape = len(batch), batch.seats.shape
        return cls(
            scores=np.zeros(shape),
            ranks=np.zeros(shape, np.int8),
            turns=np.zeros(games, np.int32),
            endings=np.zeros(games, np.int8),
            seconds=np.zeros(games),
            ending_names=ending_names,
        )


def fingerprint_of(text: bytes) -> int:
    """For a game whose whole course this text spells out, such as its start and its moves."""
    return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest())


def fingerprint_of_moves(lines: Sequence[bytes]) -> int:
    """0 if there are few different lines, since bots may well say those on any map."""
    return fingerprint_of(b"\n".join(lines)) if len(set(lines)) >= TELLING_MOVES else 0


def rank(scores: NDArray[np.float64]) -> NDArray[np.int8]:
    """Ranks along the last axis: 1, plus the number of strictly higher scores."""
    return (1 + (scores[..., None, :] > scores[..., :, None]).sum(axis=-1)).astype(np.int8)


class Starts(NamedTuple):
    """A game has only so many ways to begin. A pair's seed is then the number of one, from 0."""

    size: int
    shuffled: bool
    what: str  # begins a warning, as in "the book has 12 openings"


class Game(ABC):
    """Anything that plays batches."""

    name: str
    about: str = ""
    # Goes up whenever the same seed and genes would be played otherwise. Runs never mix versions.
    version: int = 1
    min_seats: int = 2
    max_seats: int = 2
    # Whether `players = 1` is allowed too, though `min_seats` is the default.
    may_seat_one: bool = False
    # Numbers of seats between those two that it cannot be played with.
    barred_seats: tuple[int, ...] = ()
    # The most that a match seats at one table unless `players` says so. None for `max_seats`.
    usual_most_seats: int | None = None
    bots: Mapping[str, Bot]
    options: Mapping[str, Option] = {}
    # Swapping seats on one seed would only repeat the game, so each game of a pair gets its own.
    mirrored: bool = False
    # The CPUs that one game keeps busy.
    cpus: float = 1
    # False where a clock or a program's own randomness can change the result of a seed.
    deterministic: bool = True
    # The gene that, above 0, has a bot search by the clock, so that its games do not repeat.
    clock_gene: str | None = None
    # Seconds after which a game counts as hung. None for games that bound their own time.
    timeout: float | None = None
    # Whether a worker should play one game before the clock starts, as the first may compile.
    warms_up: bool = False
    # Whether it takes a trial game to see what its programs lack on a node.
    needs_trial: bool = True
    # None where any seed will do.
    starts: Starts | None = None
    # The kind of Elo in which its users give the bounds of a sequential test.
    sprt_model: Literal["logistic", "normalised"] = "logistic"
    # Whether `cmd:` programs and sources can play it.
    takes_programs: bool = False
    # By name: the `ProgramAgent` that speaks to a program in a protocol other than the game's own.
    protocols: Mapping[str, type] = {}
    # The format in which `tiltyard export RUN --format` writes its games, if it has one.
    record_format: str | None = None
    # What a plug-in must declare: the names of bots, and of attributes.
    required_bots: ClassVar[tuple[str, ...]] = ("default",)
    required_attributes: ClassVar[tuple[str, ...]] = ()

    @property
    def identity(self) -> dict[str, str | int]:
        """Its part of a run's identity. Runs of a first version name none."""
        return {"game": self.name} | ({"version": self.version} if self.version != 1 else {})

    @property
    def seats_in_words(self) -> str:
        if self.barred_seats:
            seats = range(self.min_seats, self.max_seats + 1)
            return " or ".join(str(count) for count in seats if count not in self.barred_seats)
        return " to ".join(map(str, sorted({self.min_seats, self.max_seats})))

    @property
    def revision(self) -> str:
        """Changes whenever Tiltyard's own rules or bots for this game do."""
        return ""

    def prepare(self, folder: Path) -> None:  # noqa: B027 - many games need nothing
        """Get ready on a worker: compile, import, check. `folder` holds the user's files."""

    def check_node(self, bots: Sequence[Bot]) -> None:  # noqa: B027 - many games need nothing
        """After `prepare`, raise `GameError` naming whatever these bots lack on this node."""

    def try_out(self, batch: Batch) -> bool:
        """Have a program open its files, in a trial game. Says whether all went well."""
        results = self.play(batch)
        return not results.faults and bool(results.ranks.any())

    def facts_about(self, bot: Bot) -> list[str] | None:
        """After `prepare`: what `tiltyard check` says of an engine that works."""
        return None

    def engine_keys(self) -> dict[str, dict[str, str]]:
        """If its players are engines: what each key of its `options` and its `engines` means."""
        return {}

    def close(self) -> None:  # noqa: B027 - many games need nothing
        """End the processes that it keeps. Otherwise they end with the one that plays."""

    def maps(self, batch: Batch) -> Mapping[str, NDArray[Any]]:
        """What the seeds decide before the first move, by game. A run stores it as notes."""
        return {}

    @abstractmethod
    def play(self, batch: Batch) -> Results:
        """Play every fixture. Raise `GameError`, with the seed, if one cannot be played."""
