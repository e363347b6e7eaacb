"""Storing a run's programs with the run, for `run:DIR:LABEL`, `export` and `replay`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from ...runner.files.bundle import INVENTORY, Bundle
from ...runner.files.home import OUTSIDE as OUTSIDE_FOLDER
from ...runner.files.home import is_excluded
from ...runner.files.inventory import Inventory
from ...runner.plugins.installed import FOLDER
from ...runner.sources.source import Source
from ..run.originals import OPENED, OUTSIDE
from ..run.roster import Player
from ..run.run import Run
from ..spec.setup import Setup
from ..stored.contents import KeptFiles, keep
from ..stored.games import KeptGame, mark_as_own
from ..stored.players import source_of, stored


def keep_programs(setup: Setup, run: Run, players: Sequence[Player]) -> None:
    """`players` are in the order of their ids. What does not fit `bots_mb` is left out."""
    if not any(player.program for player in players):
        return
    store, info, room = run.writer.store, run.info, _Room(setup.experiment.bots_mb * 2**20)
    identities = (setup.identity["players"][at] for at in run.players.values())
    for at, (player, identity) in enumerate(zip(players, identities, strict=True)):
        if not (bot := player.program):
            continue
        source = bot.source or _as_source(setup, player, identity)
        if room.takes(Bundle(source.files).joined(source.data_files)):
            whole = replace(player, bot=replace(bot, source=source))
            info.kept_bots[at] = stored(store, whole, setup.game.name).player
    game: Any = setup.game
    # An engine's game has all its moves stored, and is never played again.
    if not getattr(game, "terms", None) and room.takes(files := _files_of(setup, setup.identity)):
        build = setup.build.command if setup.build and game.program else None
        kept = KeptGame(game=game, files=KeptFiles.of(store, files), build=build)
        info.kept_game = keep(store, kept.model_dump_json().encode())
    for digest in filter(None, (info.kept_game, *info.kept_bots.values())):
        mark_as_own(digest)


class _Room:
    """A file that several programs share counts once."""

    def __init__(self, size: float) -> None:
        self._size, self._sizes = size, dict[str, int]()

    def takes(self, files: Bundle) -> bool:
        """People pass runs on, so a file that may hold a secret keeps its program out."""
        private = inventory.private if (inventory := Inventory.of(files)) else set()
        if any(name in private or _is_hidden(name) for name in files.contents):
            return False
        hashes = files.hashes(files.contents)
        sizes = self._sizes | {hashes[name]: len(data) for name, data in files.contents.items()}
        if fits := sum(sizes.values()) <= self._size:
            self._sizes = sizes
        return fits


def _is_hidden(name: str) -> bool:
    """A program outside the experiment's folder may well lie under ~/.local."""
    parts = PurePosixPath(name).parts
    return any(
        part.startswith(".") for part in (parts[-1:] if parts[0] == OUTSIDE_FOLDER else parts)
    )


def _as_source(setup: Setup, player: Player, identity: dict[str, Any]) -> Source:
    """A `cmd:` program, with its own part of the run's copy."""
    assert player.program
    files, build = _files_of(setup, identity), setup.build
    source = source_of(
        player.label,
        files.without([INVENTORY]),
        build.command if build else "",
        player.program.command,
    )
    source = source.changed(receipt=build and build.receipt)
    return source.with_data(files.only(files.contents.keys() & {INVENTORY}))


def _files_of(setup: Setup, identity: dict[str, Any]) -> Bundle:
    """Those of the game or of one player. A build may need all."""
    listed = [f"!{pattern}" for pattern in setup.experiment.files if not pattern.startswith("!")]
    own, is_game = (
        {*identity.get("files", ()), *identity.get(OPENED, ())},
        identity is setup.identity,
    )
    if is_game and not setup.game.plays_in_copy:
        return Bundle()
    names = (n for n in setup.files.contents if setup.build or n in own or is_excluded(n, listed))
    files = setup.files.only(name for name in names if not name.startswith(f"{FOLDER}/"))
    if not (inventory := Inventory.of(setup.files)):
        return files
    everyones = {
        key for x in (setup.identity, *setup.identity["players"]) for key in x.get(OUTSIDE, ())
    }
    others = everyones.difference(identity.get(OUTSIDE, ()))
    inventory.outside = {path: x for path, x in inventory.outside.items() if path not in others}
    inventory.variables = {name: x for name, x in inventory.variables.items() if name not in others}
    return inventory.added_to(files)
