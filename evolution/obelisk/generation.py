"""The `generate` stage: a run whose units are games, and whose rows are labelled decisions."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...ai.errors import InputError
from ...ai.game import Game
from ...ai.genes import Value
from ...ai.obelisk.labels import LABEL, LABELLER, label_game
from ...ai.obelisk.model import Model, read_model
from ...ai.obelisk.playout import network_policy, population_policy
from ...analytics.store.locations import open_store
from ...analytics.store.manifest import RunInfo
from ...analytics.store.schemas import Tables
from ...analytics.wording import rate_text
from ...cluster.task import Needs
from ...engine.records import blank
from ..run.fixtures import Seeds
from ..run.identity import RUNS_FOLDER, find_folder, run_id
from ..run.loop import Loop
from ..run.originals import Originals
from ..run.progress import Progress
from ..run.run import open_run
from ..run.state import State
from ..spec.experiment import Experiment
from ..spec.games import resolve
from .labels import to_table
from .latest import latest_run
from .population import Population
from .settings import USUAL_GAMES, Labelling
from .spans import Backlog, Span

KIND = "generate"
ROWS_PER_GAME = 4
MAX_GAMES = 10_000_000

# A population's shares of each kind of action by turn, or a network.
Policy = NDArray[np.float64] | Model


class Generated(NamedTuple):
    """The result of the `generate` stage."""

    run: str
    games: int
    labels: int
    playouts: int
    labels_per_second: float

    def __str__(self) -> str:
        return (
            f"Run: {self.run} ({self.games:,} games, {self.playouts:,} playouts, "
            f"{self.labels:,} labels, {rate_text(self.labels_per_second)} a second)"
        )


@dataclass(frozen=True)
class Labeller:
    """A pool's task. Unit `n` plays game `n` and labels some of its decisions."""

    policy: Policy
    labelling: Labelling
    options: Mapping[str, Value]
    seeds: Seeds

    @property
    def needs(self) -> Needs:
        return Needs()

    def prepare(self, folder: Path, node: str) -> None:
        self._label(range(1), self.labelling._replace(playouts=1))

    def run(self, work: Span, /) -> Tables:
        return self._label(work.numbers, self.labelling)

    def _label(self, games: range, labelling: Labelling) -> Tables:
        given = self.policy
        policy = network_policy(given) if isinstance(given, dict) else population_policy(given)
        labeller = blank(LABELLER)
        for name, value in {**self.options, "max_seats": labelling.max_seats}.items():
            labeller[name] = value
        labeller.race.playouts, labeller.race.win_value = labelling.playouts, labelling.win_value
        ids, labels = np.array(games), np.zeros((len(games), ROWS_PER_GAME), LABEL)
        seeds = self.seeds.at(ids).tolist()
        counts = [
            label_game(s, policy, labeller, room) for s, room in zip(seeds, labels, strict=True)
        ]
        filled = np.arange(ROWS_PER_GAME) < np.array(counts)[:, None]
        return {"labels": to_table(ids.repeat(counts), labels[filled])}


class Labels(Backlog):
    """The `Workload` of the `generate` stage."""

    def __init__(self, games: int, stored: State | None) -> None:
        stored = stored or {"done": np.zeros(0, np.uint8), "labels": 0, "playouts": 0}
        self.labels, self.playouts = stored["labels"], stored["playouts"]
        super().__init__("game", np.pad(np.unpackbits(stored["done"]), (0, games))[:games] > 0)

    @property
    def games(self) -> tuple[int, int]:
        return len(self.done) - self.remaining, self.remaining

    @property
    def finished(self) -> bool:
        return not self.remaining

    def accept(self, work: Span, tables: Tables, /) -> list[Tables]:
        self.finish(work)
        self.labels += len(tables["labels"])
        self.playouts += int(tables["labels"]["playouts"].to_numpy().sum())
        return [tables]

    def review(self, workers: int) -> None:
        return None

    def headline(self) -> str:
        return f"{self.labels:,} labels from {self.playouts:,} playouts"

    def describe(self, info: RunInfo) -> Mapping[str, bytes]:
        info.result = self.result()
        return {}

    def result(self) -> dict[str, int]:
        return {"games": self.games[0], "labels": self.labels, "playouts": self.playouts}

    def state(self) -> State:
        return {"done": np.packbits(self.done), "labels": self.labels, "playouts": self.playouts}


def read_policy(population: str | None, model: str | None) -> Policy:
    """From a run of `genetic` or a model's folder. With neither, from the latest such run."""
    if model and population:
        raise InputError("give a run of `genetic` or a --model as the policy, not both")
    if model:
        return read_model(model)
    return Population.read(population or latest_run("genetic")).shares()


def generate(
    policy: Policy, labelling: Labelling, progress: Progress, games: int | None, **settings: Any
) -> Generated:
    """Begin, resume or extend a run. `settings` are an experiment's keys."""
    games = USUAL_GAMES[_kind(policy)] if games is None else games
    if not 1 <= games <= MAX_GAMES:
        raise InputError(f"--games must be from 1 to {MAX_GAMES:,}. For more, use several seeds.")
    experiment = Experiment.load("obelisk", games=games, **settings)
    resolver = resolve(experiment)
    task = Labeller(policy, labelling, resolver.options, Seeds.of(KIND, experiment.seed))
    given = _describe(task, experiment, resolver.game)
    store = experiment.store() or find_folder(open_store(RUNS_FOLDER), given, Originals())
    with open_run(store, given) as run:
        labels = Labels(run.info.config["games"], run.work)
        loop = Loop(run, labels, progress)
        loop.play(task, experiment.placement, experiment.max_hours)
        loop.finish(labels.result())
    rate = loop.rate * labels.labels / len(labels.done)
    return Generated(run.location, **labels.result(), labels_per_second=rate)


def _kind(policy: Policy) -> str:
    return "network" if isinstance(policy, dict) else "population"


def _describe(task: Labeller, experiment: Experiment, game: Game) -> RunInfo:
    policy, kind = task.policy, _kind(task.policy)
    arrays = policy.values() if isinstance(policy, dict) else [policy]
    digest = hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:16]
    config = {"seed": experiment.seed, "options": task.options, "policy": f"{kind} {digest}"}
    config |= task.labelling._asdict()
    identity = {"kind": KIND, "players": [], **game.identity, **config}
    return RunInfo(
        run_id=run_id(experiment.name, identity),
        kind=KIND,
        game=game.name,
        seed=experiment.seed,
        identity=identity,
        config=config | {"games": experiment.games},
        version=game.version,
        revisions=[game.revision],
    )
