"""Playing one game of a run's stored programs again, on this machine and without Ray."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...ai.errors import InputError
from ...ai.game import Batch, Bot, Game, Results
from ...ai.genes import encode
from ...analytics.store.interface import Store
from ...analytics.store.labels import PlayerRow
from ...analytics.store.manifest import RunInfo
from ...runner.files.bundle import Builder, Bundle
from ...runner.files.copy import Copy
from ...runner.sources.cache import TreeBuild
from ...runner.sources.cleanup import temporary_folder
from ...runner.specs import GameSpec, NamedSpec
from ..kinds.arena.config import ArenaConfig
from ..run.game_task import checking
from ..stored.contents import kept, parsed
from ..stored.games import KeptGame, is_own
from ..stored.lookup import NOT_STORED, kept_player, program_digest

WHOLE_STDERR = 64 * 2**20  # for each program


def are_own(store: Store, run: RunInfo, players: Sequence[PlayerRow]) -> bool:
    """Whether the user's own command has stored this game and these players' programs."""
    digests = (program_digest(store, run, row) for row in players if row.kind != Bot.kind)
    return all(d and is_own(d) for d in (run.kept_game or run.config.get("charter"), *digests))


def play_again(
    store: Store, run: RunInfo, players: Sequence[PlayerRow], game_id: int, seed: int
) -> Results:
    """`players` are by seat. The one transcript has all moves, and the whole of stderr."""
    record, seated = _kept_game(store, run), []
    spec = (
        replace(record.game, has_programs=True)
        if isinstance(record.game, NamedSpec)
        else record.game
    )
    for player in (kept_player(store, run, row) for row in players):
        seated.append((bot := player.playable(spec, store), encode(bot.genes, player.genes)))
    batch = Batch.of(seated, [seed], run.config["options"])
    batch = replace(batch, game_ids=np.array([game_id]), keeps_all=True, stderr_bytes=WHOLE_STDERR)
    build = TreeBuild(record.build) if record.build else None
    with prepared(spec, record.files.read(store), build, batch.bots) as game:
        game.check_node(batch.bots)
        return game.play(batch)


@contextlib.contextmanager
def prepared(
    spec: GameSpec, files: Bundle, build: Builder | None, bots: Sequence[Bot]
) -> Iterator[Game]:
    """In a copy of the files, as in a run."""
    with temporary_folder() as folder:
        files.install(Path(folder), build)
        copy = Copy(folder)
        with checking(copy, bots):
            (game := spec.load()).prepare(copy.top)
            with contextlib.closing(game):
                yield game


def _kept_game(store: Store, run: RunInfo) -> KeptGame:
    if run.kind == "arena":
        config = ArenaConfig.of(store, run)
        build = config.experiment.get("build") if config.game.program else None
        return KeptGame(game=config.game, files=config.files, build=build)
    if not run.kept_game:
        raise InputError(f"{store.location} has not stored its game and programs. {NOT_STORED}")
    return parsed(KeptGame, kept(store, run.kept_game), f"the game of {store.location}")
