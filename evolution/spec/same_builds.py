"""Finding the players of a run that are one and the same, as after a change that was not saved."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from ...ai.errors import InputError
from ...ai.genes import decode
from ...runner.files.bundle import INVENTORY, Bundle
from ...runner.files.installed import hash_of
from ...runner.sources.source import Source
from ..run.originals import OPENED, OUTSIDE
from ..run.roster import Player


def same_builds(players: Sequence[Player], identities: Sequence[Any], files: Bundle) -> list[str]:
    """A warning for each player that is an earlier one again. It begins in lower case."""
    first_with, warnings = dict[str, str](), []
    for player, identity in zip(players, identities, strict=False):
        shared = [decode(player.bot.genes, player.genome), _used(identity)]
        keys = [json.dumps([key, shared], sort_keys=True) for key in _keys(player, files)]
        if twin := next((first_with[key] for key in keys if key in first_with), None):
            what = "build, with the same settings" if player.program else "bot, with the same genes"
            warnings.append(f"{player.label} and {twin} are the same {what}.")
        first_with = dict.fromkeys(keys, player.label) | first_with
    return warnings


def _used(identity: Any) -> list[str]:
    return sorted([*identity.get(OPENED, {}).values(), *identity.get(OUTSIDE, {}).values()])


def _keys(player: Player, files: Bundle) -> Iterator[Any]:
    """Two players are the same if they share any. A file counts by its content alone."""
    if not (bot := player.program):
        yield player.bot.name.rpartition(":")[2]  # a plug-in may tell its bots apart by name alone
        return
    how = [dict(bot.settings), dict(bot.limits), bot.protocol]
    if not (source := bot.source):
        hashes = files.hashes(bot.files)
        yield how, sorted(hashes.values()), _by_content(bot.command, hashes)
        return
    data = sorted(source.data_files.hashes(source.data.keys() - {INVENTORY}).values())
    commands = _by_content([*source.build.split(), *source.run], source.hashes)
    yield how, data, sorted(source.hashes.values()), commands
    if source.receipt and (compiled := _compiled(source)):
        yield how, data, compiled


def _compiled(source: Source) -> list[Any] | None:
    """The program that its build has made, if it runs that, and the files that the build left."""
    try:
        build, program = source.cached(), source.run[0].removeprefix("./")
    except InputError:  # only a cluster's nodes have its tools
        return None
    if not (build.inputs and program in build.products):
        return None
    unread = sorted(own for name, own in build.hashes.items() if name not in build.inputs.opened)
    made = (name for name in build.products if name == program or ".so" in name)
    return [[hash_of(build.folder / "files" / name) for name in made], unread, source.run[1:]]


def _by_content(words: Sequence[str], hashes: dict[str, str]) -> list[str]:
    return [hashes.get(word.removeprefix("./"), word) for word in words]
