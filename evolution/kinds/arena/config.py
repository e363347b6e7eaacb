"""What an arena is founded with: its experiment, and a copy of the files of its game."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from ....analytics.store.interface import Store
from ....analytics.store.manifest import RunInfo
from ....runner.files.bundle import Bundle
from ....runner.files.installed import is_file
from ....runner.plugins.installed import FOLDER
from ....runner.specs import StoredSpec
from ...spec.experiment import Experiment
from ...spec.games import resolve
from ...spec.reading import read_text, read_toml, validated
from ...spec.resolver import Resolver
from ...spec.setup import Setup
from ...stored.contents import KeptFiles, keep, kept, parsed
from .migrations import with_game_spec

# An experiment file may serve a training too. These keys say nothing about an arena.
_NOT_KEPT = {"games", "optimizer", "tune", "start", "opponents", "rating", "verify_games"}
_NOT_KEPT |= {"field", "entrants", "sprt", "gauntlet", "seeds", "name", "out", "max_hours"}
_NOT_KEPT |= {"minutes", "decide_all"}
# What finds and builds bots. A driver has no use for it, as the bots are stored.
_OF_BOTS = {"command", "source", "files", "constraints"}


class ArenaConfig(BaseModel):
    """An arena's experiment and game, as they are stored when it is made."""

    experiment: dict[str, Any]
    # Where the experiment file was, from the arena's folder and from the top.
    places: list[str]
    files: KeptFiles
    game: StoredSpec

    @classmethod
    def draft(cls, store: Store, setup: Setup, file: Path | None) -> Self:
        """Stores the setup's files."""
        experiment, files = setup.experiment, setup.files
        keys = experiment.model_dump(
            mode="json", by_alias=True, exclude_defaults=True, exclude=_NOT_KEPT
        )
        path = experiment.folder / (experiment.openbench or "")
        if is_file(path):
            keys["openbench"] = read_text(path) + "\n"
        places = [str(file.absolute())] if file else []
        if file and store.locks:
            places.insert(0, os.path.relpath(file.resolve(), Path(store.location).resolve()))
        own = {n: data for n, data in files.contents.items() if not is_plugins(n)}
        kept = KeptFiles.of(store, Bundle(own, files.executable))
        game: Any = setup.game
        return cls(experiment=keys, places=places, files=kept, game=game)

    def store_in(self, store: Store) -> str:
        return keep(store, self.model_dump_json().encode())

    @classmethod
    def of(cls, store: Store, run: RunInfo) -> Self:
        data = with_game_spec(kept(store, run.config["charter"]), run.game)
        return parsed(cls, data, f"the settings of {store.location}")

    @contextlib.contextmanager
    def resolver_of_bots(self, store: Store) -> Iterator[Resolver]:
        """Engines, and the files that bots need, are today's while the experiment is there."""
        found = [p for place in self.places if (p := Path(store.location, place)).is_file()]
        with tempfile.TemporaryDirectory() as copy:
            if self.places and not found:
                self.files.read(store).install(Path(copy))
            folder = found[0].parent.resolve() if found else Path(copy)
            # An arena in a bucket may well be played where the compilers are.
            keys = self.experiment | {"folder": folder, "submitted": not store.locks}
            if found and getattr(self.game, "terms", None):
                keys["engines"] = read_toml(found[0]).get("engines", {})
            yield resolve(validated(Experiment, keys), self.game)

    def resolver_of_game(self, settings: dict[str, Any]) -> Resolver:
        keys = {key: value for key, value in self.experiment.items() if key not in _OF_BOTS}
        if not self.game.plays_in_copy:  # stored bots have their genes spelt out
            keys = {k: v for k, v in keys.items() if k not in ("genes", "openbench", "bot")}
        return resolve(validated(Experiment, keys | settings), self.game)


def is_plugins(name: str) -> bool:
    return name.startswith(f"{FOLDER}/")
