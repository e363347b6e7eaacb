"""A player as an arena keeps it: whole, so that it outlives the files that it came from."""

import json
from dataclasses import replace
from typing import Any, Self

from pydantic import BaseModel

from ....ai.arrays import Element
from ....ai.errors import InputError
from ....ai.game import Bot, Game
from ....ai.genes import Gene, Value, decode
from ....analytics.store.interface import Store
from ....runner.files.bundle import INVENTORY, Bundle
from ....runner.files.inventory import Inventory
from ....runner.sources.cache import Receipt
from ....runner.sources.source import Source
from ...run.roster import Player
from .contents import Digest, KeptFiles, digest_of, keep, kept, parsed
from .registry import Entry


class Program(BaseModel):
    """A stored bot's source, commands and limits."""

    name: str
    files: KeptFiles
    build: str
    run: tuple[str, ...]
    limits: dict[str, float]  # its own times
    settings: dict[str, Any] = {}  # an engine's
    marks: tuple[str, ...] = ()
    receipt: Receipt | None = None
    data: KeptFiles | None = None  # what it opens as it plays
    is_traced: bool = False


class KeptPlayer(BaseModel):
    """A stored bot, with its genome."""

    bot: str
    genes: dict[str, Value]
    specs: dict[str, dict[str, Any]]  # of the genes
    program: Program | None = None  # or else it is one of the game's own bots

    @classmethod
    def read(cls, store: Store, digest: Digest) -> Self:
        return parsed(cls, kept(store, digest), f"a bot of {store.location}")

    def as_added(self) -> Bot:
        """Its name and genes, but not yet the means to play."""
        kinds = {name: Element if "array" in spec else Gene for name, spec in self.specs.items()}
        genes = {name: kinds[name].model_validate(spec) for name, spec in self.specs.items()}
        return Bot(self.bot, genes=genes)

    def playable(self, game: Game, store: Store) -> Bot:
        if program := self.program:
            source = source_of(program.name, program.files.read(store), program.build, program.run)
            source = source.model_copy(update={"marks": program.marks, "receipt": program.receipt})
            source = source.with_data(program.data.read(store)) if program.data else source
            bot = Bot.from_source(self.bot, source, self.as_added().genes)
            own = program.model_dump(include={"limits", "settings", "is_traced"})
            return replace(bot, **own)
        if not (own := game.bots.get(self.bot.removeprefix(f"{game.name}:"))):
            raise InputError(f"{game.name} has no bot {self.bot} any more")
        return replace(own, name=self.bot)


def source_of(name: str, files: Bundle, build: str, run: tuple[str, ...]) -> Source:
    executable = tuple(sorted(files.executable & files.contents.keys()))
    return Source(name=name, files={**files.contents}, executable=executable, build=build, run=run)


def stored(store: Store, player: Player, game: Game) -> Entry:
    """Write a player into the store. A program must have its `source`."""
    bot, genes = player.bot, decode(player.bot.genes, player.genome)
    specs = {name: dict(gene) | {"about": ""} for name, gene in bot.genes.items()}
    record = KeptPlayer(bot=bot.name, genes=genes, specs=specs)
    what = bot.source.digest if bot.source else bot.name.removeprefix(f"{game.name}:")
    if bot.source and (used := _used_by(bot.source)):
        what = digest_of(json.dumps([what, used], sort_keys=True).encode())
    if bot.settings:
        what = digest_of(json.dumps([what, bot.settings], sort_keys=True).encode())
    if source := bot.source:
        ending = f"@{what[:8]}"
        record.bot += ending * (ending not in bot.name)
        record.program = Program(
            name=source.name,
            files=KeptFiles.of(store, Bundle(source.files, frozenset(source.executable))),
            build=source.build,
            run=source.run,
            limits={**bot.limits},
            settings={**bot.settings},
            marks=source.marks,
            receipt=source.receipt,
            data=KeptFiles.of(store, source.data_files),
            is_traced=bot.is_traced,
        )
    return Entry(
        label=player.label,
        player=keep(store, record.model_dump_json().encode()),
        fingerprint=digest_of(json.dumps([what, genes, bot.limits], sort_keys=True).encode()),
    )


def _used_by(source: Source) -> dict[str, str]:
    """The hashes of what it uses as it plays, in its copy and outside."""
    files, inventory = source.data_files, Inventory.of(source.data_files)
    outside = {path: file.hash for path, file in inventory.outside.items()} if inventory else {}
    outside |= inventory.variables if inventory else {}
    return files.hashes(files.contents.keys() - {INVENTORY}) | outside
