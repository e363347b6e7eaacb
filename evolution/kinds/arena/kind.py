"""An arena, as a kind of run. It plays until it is stopped, or for some more games."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ....ai.errors import InputError
from ....analytics.store.interface import Store
from ....analytics.store.manifest import RunInfo
from ....runner.files.home import Home
from ....runner.files.inventory import Inventory
from ...run.loop import Loop
from ...run.originals import OPENED
from ...run.run import Run
from ...spec.setup import RunKind, Say, Setup
from .arena import Arena
from .config import ArenaConfig
from .records import KIND, Snapshot, arena_manifest
from .standings import ArenaResult, result_of
from .task import ArenaTask


class ArenaKind(RunKind):
    """Its setup has no players: they come by request."""

    name = KIND

    def store(self, setup: Setup, say: Say = lambda _: None) -> Store:
        store = setup.experiment.store()
        assert store
        return store

    def info(self, setup: Setup) -> RunInfo:
        info = arena_manifest(self.store(setup)).run
        info.revisions = [setup.game.revision]
        return info

    def workload(self, setup: Setup, run: Run, say: Say) -> Arena:
        for name in setup.identity.get(OPENED, {}):  # missed by a game, and just copied from home
            if setup.files.dates[name].changed >= run.info.started_at.timestamp():
                raise InputError(
                    f"the game needs {name}, which the arena has not stored, and which has changed"
                    " since the arena was made. Make a new arena, and list the file under `files`."
                )
        arena = Arena(setup, run, say)
        if arena.finished and not arena.is_exhausted:
            raise InputError(f"{run.location} needs two bots that can play. {_who_can(arena)}")
        return arena

    def task(self, setup: Setup, workload: Arena | None = None) -> ArenaTask:
        seeds = setup.control_seeds
        return ArenaTask(setup.game, (), setup.options, setup.needs, control_seeds=seeds)

    def conclude(self, run: Run, workload: Arena, loop: Loop) -> ArenaResult:
        assert run.writer.manifest
        workload.take_requests()
        core_seconds = max(run.core_seconds, run.busy_seconds)
        snapshot = Snapshot(run.writer.manifest, workload.records, run.seconds, core_seconds)
        result = result_of(run.writer.store, snapshot)
        if not (workload.can_play or workload.is_exhausted):
            result.warnings.append(f"the arena needs two bots that can play. {_who_can(workload)}")
        # The head-to-head scores of many bots would outweigh the rest of the manifest.
        loop.finish(result.model_dump(mode="json", exclude={"run", "head_to_head", "meetings"}))
        return result


def set_up_arena(store: Store, **settings: Any) -> Setup:
    """`settings` say where it plays and for how long."""
    run = arena_manifest(store).run
    given = {key: value for key, value in settings.items() if value is not None}
    config, place = ArenaConfig.of(store, run), store.location
    resolver = config.resolver_of_game(given | {"out": place, "overridden": {"out"}})
    setup = Setup.of(ArenaKind(), resolver, [], seats := run.config["players"])
    if (setup.experiment.games or seats) < seats:
        raise InputError(f"--games must be at least {seats}: each player takes each seat once")
    if (version := resolver.game.version) != run.version:
        raise InputError(
            f"{place} was played with version {run.version} of {run.game}, and this is version "
            f"{version}. Its table still shows. To play on, make a new arena."
        )
    files = config.files.read(store).plus(setup.files.contents)
    inventory = Inventory.of(files)
    home = inventory and Home.of([Path(inventory.top)], config.experiment.get("files", ()))
    game, cpus = resolver.spec_for(has_programs=True), resolver.cpus_for(None)
    stored = {"identity": run.identity, "files": files, "home": home, "is_observed": True}
    return replace(setup, game=game, cpus=cpus, **stored)


def _who_can(arena: Arena) -> str:
    registry = arena.records.registry
    idle = [registry.entries[at] for at in registry.having("paused", "benched")]
    states = ", ".join(f"{entry.label} is {entry.status}" for entry in idle[:5])
    return f"Add or resume some: {states}." if idle else "`tiltyard arena add` adds some."
