"""Making an arena, and adding bots to it."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ....ai.errors import InputError, unknown
from ....analytics.store.interface import Store
from ....analytics.store.manifest import RunInfo, read_manifest
from ....runner.files.bundle import INVENTORY, Bundle
from ....runner.programs.settings import Limits
from ....runner.sources.cache import MissingTool
from ....runner.trials.programs import Trial
from ...run.roster import Player
from ...run.run import open_run
from ...spec.experiment import Experiment, PlayerName
from ...spec.games import resolve
from ...spec.limits import idle_limits, with_own_limits
from ...spec.observing import observed
from ...spec.programs import unplaced_options
from ...spec.reading import validated
from ...spec.resolver import Resolver
from ...spec.setup import Setup
from ...stored.games import mark_as_own
from ...stored.players import source_of, stored
from ...stored.registry import REQUESTS, BotRegistry, Entry, Request
from .config import ArenaConfig, is_plugins
from .kind import ArenaKind
from .programs import with_all_it_uses
from .records import KIND, newest_snapshot

# A fit takes the cube of this.
MAX_BOTS = 1000
MAX_LABEL = 200
# The rest of what identifies an arena is in its `ArenaConfig`, whose hash is stored as "charter".
_IDENTITY = {"kind", "players", "game", "version", "package"}


def new(store: Store, game: str, **settings: Any) -> Experiment:
    if (there := read_manifest(store)) or store.files(REQUESTS):
        what = "an arena" if not there or there.run.kind == KIND else "a run"
        raise InputError(f"{store.location} holds {what} already. Choose another folder.")
    resolver = resolve(experiment := Experiment.load(game, **settings))
    setup = Setup.of(ArenaKind(), resolver, [], resolver.seats(resolver.game.min_seats))
    if not setup.game.plays_in_copy or experiment.referee:  # only a Python game plays its trial now
        setup.build = None
    file = Path(game).expanduser() if game.lower().endswith(".toml") else None
    config = ArenaConfig.draft(store, observed(setup), file).store_in(store)
    mark_as_own(config)
    kept = {key: setup.identity[key] for key in _IDENTITY & setup.identity.keys()}
    info = replace(setup, identity=kept | {"charter": config}).described()
    info.config |= {"charter": config, "games": None}
    with open_run(store, info) as run:
        run.commit("stopped", {})
        run.writer.wait()
    return experiment


def remarks(experiment: Experiment) -> list[str]:
    """On settings that may not do as was meant."""
    unused = {
        "entrants": "An arena leaves `entrants` aside. `tiltyard arena add` adds its bots.",
        "seeds": "An arena leaves `seeds` aside, as it needs seeds without end.",
    }
    found = [remark for key, remark in unused.items() if getattr(experiment, key)]
    idle = idle_limits(list(experiment.limits.players), True, experiment)
    return found + idle + unplaced_options(experiment)


def add(
    store: Store, specs: Sequence[PlayerName], base: Path, limits: dict[str, Any] | None = None
) -> list[tuple[Entry, bool]]:
    """Each bot's entry, and whether it is new. If one is refused, none is added."""
    manifest, records, *_ = newest_snapshot(store)
    config, registry = ArenaConfig.of(store, manifest.run), records.registry
    with config.resolver_of_bots(store) as resolver:
        players = [resolver.player(spec, base) for spec in specs]
        players = _with_limits(players, resolver.experiment, limits or {})
        players = _with_sources(players, resolver, config, store)
        players = _observed(players, resolver, config, store, manifest.run)
    reserved = config.resolver_of_game({}).cpus_for(None)
    for player in players:
        if (cpus := resolver.cpus_for([player])) > max(reserved, resolver.game.cpus):
            raise InputError(
                f"{player.label} needs {cpus:g} cores, and this arena reserves {reserved:g} for a "
                "game. Make a new arena for it."
            )
        if not 0 < len(player.label) <= MAX_LABEL:
            raise InputError(f"a label has 1 to {MAX_LABEL} characters. Give one, as in v2=PLAYER")
    entries = [stored(store, player, resolver.game.name) for player in players]
    for entry in entries:
        mark_as_own(entry.player)
    named = [
        isinstance(spec, str) and "=" in spec and spec.partition("=")[0].strip() == player.label
        for spec, player in zip(specs, players, strict=True)
    ]
    ids: list[int] = []

    def make() -> Request:
        draft = registry.model_copy(deep=True)
        ids[:] = [_enter(draft, *pair) for pair in zip(entries, named, strict=True)]
        back = set(registry.having("removed")).intersection(ids)
        added = draft.entries[len(registry.entries) :]
        return Request(added=added, changed=dict.fromkeys(back, "playing"))

    request = registry.submit(store, make)
    first_new = len(registry.entries) - len(request.added)
    return [
        (registry.entries[at], at >= first_new or at in request.changed)
        for at in dict.fromkeys(ids)
    ]


def _with_limits(
    players: list[Player], experiment: Experiment, given: dict[str, Any]
) -> list[Player]:
    """`given` is like `[limits]`. What it says without a label holds for all of these players."""
    labels, by_label = [player.label for player in players], given.get("players", {})
    for label in by_label.keys() - labels:
        raise InputError(f"a time limit is for an {unknown('player', label, labels)}")
    shared = {key: value for key, value in given.items() if key != "players"}
    own = {x: experiment.limits.players.get(x, {}) | shared | by_label.get(x, {}) for x in labels}
    limits = validated(Limits, {"players": own}, "--limit")
    return with_own_limits(players, experiment.model_copy(update={"limits": limits}))


def _with_sources(
    players: list[Player], resolver: Resolver, config: ArenaConfig, store: Store
) -> list[Player]:
    """A `cmd:` program takes along what it names and what `files` lists, and is built now."""
    files, build = resolver.copy_files(players), resolver.experiment.build or ""
    listed = [name for name in resolver.spec.files if not is_plugins(name)]

    def with_source(player: Player) -> Player:
        if not (bot := player.program) or bot.source:
            return player
        # `build` may build the referee too.
        below = config.files.read(store).without([INVENTORY]) if build else Bundle()
        own = {name: files.contents[name] for name in (*listed, *bot.files)}
        whole = Bundle({**below.contents, **own}, below.executable | files.executable)
        source = source_of(player.label, whole, build, bot.command)
        try:
            source = source.built()
        except MissingTool:
            if not resolver.experiment.submitted:
                raise
        return replace(player, bot=replace(bot, source=source))

    return [with_source(player) for player in players]


def _observed(
    players: list[Player], resolver: Resolver, config: ArenaConfig, store: Store, run: RunInfo
) -> list[Player]:
    """Each program plays a trial game, under the game as the arena has stored it."""
    if not any(player.program for player in players):
        return players
    game, files = resolver.spec_for(has_programs=True), config.files.read(store)
    build = resolver.tree_build([], files) if game.program else None
    seats, seed = run.config["players"], [run.seed if not game.traits.starts else 0]
    trial = Trial(game, resolver.options, seats, seed, None, run.config["charter"], build)
    return [
        with_all_it_uses(p, trial, files) if p.program and p.program.home else p for p in players
    ]


def _enter(registry: BotRegistry, entry: Entry, named: bool) -> int:
    """Its id: that of the same bot if it is there, or once was, and otherwise a new one."""
    entries = registry.entries
    live = {entries[at].label: at for at in registry.having("playing", "paused", "benched")}
    for at in (*live.values(), *registry.having("removed")):
        old = entries[at]
        is_same = old.fingerprint == entry.fingerprint and (not named or old.label == entry.label)
        if is_same and live.get(old.label, at) == at:
            old.status = "playing"
            return at
    if named and entry.label in live:
        raise InputError(
            f"the arena has another bot called {entry.label}. "
            "Choose another label, or remove that one first."
        )
    if len(entries) == MAX_BOTS:
        raise InputError(f"an arena takes {MAX_BOTS:,} bots, the removed included. Make a new one.")
    # Only the user gives a label out a second time.
    taken = live if named else {old.label for old in entries}
    labels = itertools.chain([entry.label], (f"{entry.label}#{n}" for n in itertools.count(2)))
    entries.append(entry.model_copy(update={"label": next(x for x in labels if x not in taken)}))
    return len(entries) - 1
