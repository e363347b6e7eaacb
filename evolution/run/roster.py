"""Every player of a run gets an id and a row here."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...ai.game import Bot
from ...ai.genes import decode, spell
from ...analytics.store.schemas import Tables, table, table_of_rows
from ...runner.files.bundle import INVENTORY, Bundle
from ...runner.programs.bot import ProgramBot

PERSON = "person"  # a kind of player, and the status of its ratings


@dataclass(frozen=True)
class Player:
    """One that the user has named."""

    label: str
    bot: Bot
    genome: tuple[float, ...]
    source: Path | None = None  # the file that its label comes from

    @property
    def program(self) -> ProgramBot | None:
        return self.bot if isinstance(self.bot, ProgramBot) else None

    def identity(self, copy: Bundle) -> dict[str, Any]:
        """What makes this player the one that it is."""
        genes, bot = decode(self.bot.genes, self.genome), self.program
        identity = {"label": self.label, "bot": self.bot.id, "genes": genes}
        identity["files"] = copy.hashes(bot.files if bot else ())
        if bot and (source := bot.source):
            identity |= {"files": source.hashes, "build": source.build, "run": source.run}
            if data := source.data.keys() - {INVENTORY}:  # as before any trial game
                identity["files"] = source.hashes | source.data_files.hashes(data)
        if bot and bot.settings:
            identity |= {"settings": bot.settings, "run": bot.command}
        return identity


class Players(NamedTuple):
    """Those of a round, as a `Plan` takes them."""

    player_ids: NDArray[np.int64]
    bot_of: NDArray[np.int32]
    genomes: NDArray[np.float64]


def gene_specs(bot: Bot) -> dict[str, Any]:
    """What a run stores to explain `players.genes`."""
    return {
        name: gene.model_dump(include={"type", "scale", "min", "max"})
        | {"choices": [spell(choice) for choice in gene.choices]}
        | gene.model_dump(include={"c_end", "r_end"}, exclude_none=True)
        for name, gene in bot.genes.items()
    }


def padded(genomes: NDArray[np.float64], width: int) -> NDArray[np.float64]:
    missing = width - genomes.shape[1]
    return np.pad(genomes, ((0, 0), (0, missing))) if missing else genomes


def player_rows(
    ids: NDArray[np.int64],
    genomes: NDArray[np.float64],
    label: str | Sequence[str],
    kind: str,
    bot: str,
    generation: Any,
    parents: NDArray[np.int64] | None = None,
) -> pa.Table:
    offsets = np.arange(len(genomes) + 1, dtype=np.int32) * genomes.shape[1]
    return table(
        "players",
        player_id=ids,
        label=label,
        kind=kind,
        bot=bot,
        generation=generation,
        father_id=None if parents is None else parents[:, 0],
        mother_id=None if parents is None else parents[:, 1],
        genes=pa.ListArray.from_arrays(offsets, pa.array(genomes.ravel(), pa.float64())),
    )


class Roster:
    """The named players come first, in their order. Rows wait here until they are `drain`ed."""

    def __init__(self, named: Sequence[Player]) -> None:
        self.named, self.labels = list(named), [player.label for player in named]
        # Two commits of the same code have one name, and may still differ in their data.
        keys = [(p.bot.id, p.program and p.program.source and p.program.source.key) for p in named]
        by_key = {key: player.bot for key, player in zip(keys, named, strict=True)}
        self.bots: tuple[Bot, ...] = tuple(by_key.values())
        self.bot_of = np.array([*map(list(by_key).index, keys)], np.int32)
        self.genomes = np.zeros((len(named), max(len(player.genome) for player in named)))
        for row, player in zip(self.genomes, named, strict=True):
            row[: len(player.genome)] = player.genome
        self.next_id = 0
        self._rows: list[Tables] = []

    def label_of(self, player_id: int) -> str:
        """Any player that the user has not named is a genome of the bot in training."""
        return self.labels[player_id] if player_id < len(self.labels) else "the tuned bot"

    def enrol_named(self) -> None:
        """Store the named players that the run does not have yet."""
        for player in self.named[self.next_id :]:
            self.enrol(np.array([player.genome]), player.label, bot=player.bot)

    def enrol(
        self,
        genomes: NDArray[np.float64],
        label: str | Sequence[str],
        generation: Any = 0,
        parents: NDArray[np.int64] | None = None,
        bot: Bot | None = None,
    ) -> NDArray[np.int64]:
        """New players, by default of the first player's bot. `parents` has two ids for each."""
        bot = bot or self.bots[0]
        ids = self.reserve(len(genomes)) + np.arange(len(genomes))
        genomes = genomes[:, : len(bot.genes)]
        rows = player_rows(ids, genomes, label, bot.kind, bot.id, generation, parents)
        self._rows.append({"players": rows})
        return ids

    def reserve(self, ids: int) -> int:
        """Set so many aside, and give the first."""
        self.next_id += ids
        return self.next_id - ids

    def enrol_person(self, name: str) -> int:
        self.record("players", (self.next_id, name, PERSON, None, 0, None, None, []))
        self.next_id += 1
        return self.next_id - 1

    def players(self, more: Sequence[tuple[int, str, NDArray[np.float64]]] = ()) -> Players:
        """The named players, and then genomes of the first one's bot, each with id and label."""
        return Players(
            np.array([*range(len(self.named)), *(id for id, *_ in more)]),
            np.concatenate([self.bot_of, np.zeros(len(more), np.int32)]),
            np.vstack([self.genomes, *(self.padded(genome[None]) for *_, genome in more)]),
        )

    def padded(self, genomes: NDArray[np.float64]) -> NDArray[np.float64]:
        """Genomes as wide as those of the bot with the most genes."""
        return padded(genomes, self.genomes.shape[1])

    def record_ratings(self, round: int, player_id: NDArray[np.int64], **columns: Any) -> None:
        rounds = np.full(len(player_id), round, np.int32)
        rows = table("ratings", round=rounds, player_id=player_id, **columns)
        self._rows.append({"ratings": rows})

    def record_elo(self, round: int, elo: NDArray[Any], sigma: Any, games: Any) -> None:
        """The ratings of all named players."""
        how = {"status": "playing", "system": "bradley-terry"}
        self.record_ratings(round, np.arange(len(elo)), mu=elo, sigma=sigma, games=games, **how)

    def record_means(self, round: int, means: NDArray[Any], games: NDArray[Any]) -> None:
        """The same under a score, turned so that higher is better. A mean alone has no sigma."""
        ids, how = np.flatnonzero(games), {"status": "playing", "system": "mean", "sigma": 0.0}
        self.record_ratings(round, ids, mu=means[ids], games=games[ids].astype(np.int64), **how)

    def record(self, name: str, row: tuple[Any, ...]) -> None:
        self._rows.append({name: table_of_rows(name, [row])})

    def drain(self) -> list[Tables]:
        rows, self._rows = self._rows, []
        return rows
