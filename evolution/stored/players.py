"""A player as a run keeps it: whole, so that it outlives the files that it came from."""

import json
from dataclasses import replace
from typing import Any, Self

from pydantic import BaseModel

from ...ai.arrays import StoredGene
from ...ai.errors import InputError
from ...ai.game import Bot
from ...ai.genes import Value, decode
from ...analytics.store.interface import Store
from ...runner.files.bundle import INVENTORY, Bundle
from ...runner.files.inventory import Inventory
from ...runner.programs.bot import ProgramBot
from ...runner.sources.cache import Receipt
from ...runner.sources.source import Source
from ...runner.specs import GameSpec
from ..run.roster import Player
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
    protocol: str = ""
    marks: tuple[str, ...] = ()
    receipt: Receipt | None = None
    data: KeptFiles | None = None  # what it opens as it plays
    is_traced: bool = False
    as_written: KeptFiles | None = None  # those of its files whose marks were rewritten
    main: str = ""  # the file from which they are found


class KeptPlayer(BaseModel):
    """A stored bot, with its genome."""

    bot: str
    genes: dict[str, Value]
    specs: dict[str, StoredGene]
    program: Program | None = None  # or else it is one of the game's own bots

    @classmethod
    def read(cls, store: Store, digest: Digest) -> Self:
        return parsed(cls, kept(store, digest), f"a bot of {store.location}")

    def playable(self, game: GameSpec, store: Store) -> Bot:
        """Its name is the id that it was stored under."""
        if program := self.program:
            source = source_of(program.name, program.files.read(store), program.build, program.run)
            source = source.model_copy(update={"marks": program.marks, "receipt": program.receipt})
            if program.as_written:
                as_written = {**program.as_written.read(store).contents}
                source = source.changed(as_written=as_written, main=program.main)
            source = source.with_data(program.data.read(store)) if program.data else source
            own = program.model_dump(include={"limits", "settings", "protocol", "is_traced"})
            return ProgramBot(self.bot, "", self.specs, command=source.run, source=source, **own)
        if not (bot := game.traits.bots.get(self.bot.removeprefix(f"{game.name}:"))):
            raise InputError(f"{game.name} has no bot {self.bot} any more")
        return replace(bot, name=self.bot)


def source_of(name: str, files: Bundle, build: str, run: tuple[str, ...]) -> Source:
    executable = tuple(sorted(files.executable & files.contents.keys()))
    return Source(name=name, files={**files.contents}, executable=executable, build=build, run=run)


def stored(store: Store, player: Player, game_name: str) -> Entry:
    """Write a player into the store. A program must have its `source`."""
    bot, genes = player.bot, decode(player.bot.genes, player.genome)
    specs = {name: gene.model_copy(update={"about": ""}) for name, gene in bot.genes.items()}
    record = KeptPlayer(bot=bot.id, genes=genes, specs=specs)
    what, limits = bot.name.removeprefix(f"{game_name}:"), {}
    if (bot := player.program) and (source := bot.source):
        what, limits = source.digest, {**bot.limits}
        for more in filter(None, (_used_by(source), bot.settings, bot.protocol)):
            what = digest_of(json.dumps([what, more], sort_keys=True).encode())
        if (ending := f"@{what[:8]}") not in record.bot:
            record.bot += ending
        record.program = Program(
            name=source.name,
            files=KeptFiles.of(store, Bundle(source.files, frozenset(source.executable))),
            build=source.build,
            run=source.run,
            limits=limits,
            settings={**bot.settings},
            protocol=bot.protocol,
            marks=source.marks,
            receipt=source.receipt,
            data=KeptFiles.of(store, source.data_files),
            is_traced=bot.is_traced,
            as_written=KeptFiles.of(store, Bundle(source.as_written))
            if source.as_written
            else None,
            main=source.main,
        )
    return Entry(
        label=player.label,
        player=keep(store, record.model_dump_json().encode()),
        fingerprint=digest_of(json.dumps([what, genes, limits], sort_keys=True).encode()),
    )


def _used_by(source: Source) -> dict[str, str]:
    """The hashes of what it uses as it plays, in its copy and outside."""
    files, inventory = source.data_files, Inventory.of(source.data_files)
    outside = {path: file.hash for path, file in inventory.outside.items()} if inventory else {}
    outside |= inventory.variables if inventory else {}
    return files.hashes(files.contents.keys() - {INVENTORY}) | outside
