"""The driver's copies of an arena's bots, each read from the store when it is first needed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....ai.errors import InputError
from ....ai.game import Bot
from ....ai.genes import encode
from ....analytics.store.interface import Store
from ....analytics.store.manifest import RunInfo
from ....analytics.store.schemas import Tables, table_of_rows
from ....cluster.pool.shared_ref import SharedRef
from ....runner.specs import GameSpec
from ...run.roster import gene_specs
from ...stored.players import KeptPlayer
from ...stored.registry import BotRegistry, Entry


class Seated(NamedTuple):
    """The bots and genomes of some players, as a batch takes them."""

    bots: dict[str, SharedRef[Bot]]
    bot_of: NDArray[np.int32]
    genomes: NDArray[np.float64]


class BotCache:
    """Gives an arena's bots by player id, ready to play."""

    def __init__(self, store: Store, game: GameSpec, registry: BotRegistry) -> None:
        self._store, self._game, self._entries = store, game, registry.entries
        self._bots: dict[str, tuple[Bot, SharedRef[Bot]]] = {}
        self._players: dict[int, tuple[Bot, list[float]]] = {}

    def enrol(self, entries: Sequence[Entry], first_id: int, info: RunInfo) -> Tables:
        """The rows of new bots. Their genes are explained in `info`."""
        rows = []
        for at, entry in enumerate(entries, first_id):
            kept = KeptPlayer.read(self._store, entry.player)
            bot = Bot(kept.bot, genes=kept.specs)
            info.bots[bot.name], kind = gene_specs(bot), "program" if kept.program else "genome"
            rows.append(
                (at, entry.label, kind, bot.name, 0, None, None, encode(bot.genes, kept.genes))
            )
        return {"players": table_of_rows("players", rows)}

    def bot(self, player_id: int) -> Bot:
        return self._player(player_id)[0]

    def seated(self, ids: NDArray[np.int32]) -> Seated:
        players = [self._player(at) for at in ids.tolist()]
        genomes = np.zeros((len(ids), max(len(genome) for _, genome in players)))
        for row, (_, genome) in zip(genomes, players, strict=True):
            row[: len(genome)] = genome
        bots = {bot.name: self._bots[bot.name][1] for bot, _ in players}
        bot_of = np.array([list(bots).index(bot.name) for bot, _ in players], np.int32)
        return Seated(bots, bot_of, genomes)

    def _player(self, player_id: int) -> tuple[Bot, list[float]]:
        if player_id not in self._players:
            kept = KeptPlayer.read(self._store, (entry := self._entries[player_id]).player)
            try:
                if kept.bot not in self._bots:
                    bot = kept.playable(self._game, self._store)
                    self._bots[kept.bot] = bot, SharedRef(bot)
                bot = self._bots[kept.bot][0]
                self._players[player_id] = bot, encode(bot.genes, kept.genes)
            except InputError as error:
                raise InputError(f"{entry.label} cannot play, so pause it: {error}") from None
        return self._players[player_id]
