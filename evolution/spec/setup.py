"""A run that has passed every check and has its files copied, but has not yet begun."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from ...ai.genes import Gene, Value, decode
from ...analytics.objective import Objective
from ...analytics.store.interface import Store
from ...analytics.store.manifest import RunInfo
from ...cluster.task import Needs
from ...runner.files.bundle import Bundle
from ...runner.files.home import Home
from ...runner.sources.cache import TreeBuild
from ...runner.specs import GameSpec
from ..run.control import CONTROL_GAMES
from ..run.fixtures import ListedSeeds, NumberedSeeds, Seeding, Seeds
from ..run.game_task import GameTask
from ..run.identity import run_id
from ..run.loop import Loop, Workload
from ..run.originals import Originals
from ..run.reuse import Reuse
from ..run.roster import Player, gene_specs
from ..run.run import Run
from .experiment import Experiment
from .resolver import Resolver

TRIAL_SEEDS = 8
# These keys of an identity have no effect on the score of one case.
_NOT_OF_GAME = {"kind", "players", "seed", "seeds", "sprt", "gauntlet", "candidates", "settings"}
_NOT_OF_GAME |= {*Objective.model_fields, "optimizer", "tune", "verify_games", "parallel_games"}

Say = Callable[[str], None]


class RunKind(ABC):
    """All in which a training, a match, a league and an arena differ. It keeps no state."""

    name: ClassVar[str]  # as a run stores it
    # Whether a stored run goes on when the same command names further players.
    takes_newcomers: ClassVar[bool] = False

    @abstractmethod
    def store(self, setup: "Setup", say: Say) -> Store:
        """The folder of the run that it begins or resumes."""

    @abstractmethod
    def workload(self, setup: "Setup", run: Run, say: Say) -> Workload:
        """Ready to hand out games, from where the stored run has stopped."""

    @abstractmethod
    def task(self, setup: "Setup", workload: Any) -> GameTask:
        """What the workers run."""

    @abstractmethod
    def conclude(self, run: Run, workload: Any, loop: Loop) -> Any:
        """Store the result with its verdict once all games are played, and give that result."""

    def rehearsal(self, setup: "Setup") -> Workload | None:
        """Its first games, outside any run, if they are known. Bad settings fail here."""
        return None

    def budget(self, setup: "Setup") -> int | None:
        """The games of a new run, or None if it plays until it is stopped."""
        return setup.experiment.games

    def info(self, setup: "Setup") -> RunInfo:
        return setup.described()

    def fewest_games(self, setup: "Setup") -> int:
        return setup.seats

    def outlook(self, setup: "Setup", games: int) -> str:
        """What so many games could prove, as a sentence, if that can be said."""
        return ""

    def compared(self, setup: "Setup") -> list[Player]:
        """The first players, between which the run is to find differences."""
        return []

    def tuned_genes(self, setup: "Setup") -> Mapping[str, Gene]:
        return {}


@dataclass
class Setup:
    """It needs nothing more of the user's machine, so it can be sent to a cluster as a job."""

    kind: RunKind
    experiment: Experiment
    game: GameSpec
    options: dict[str, Value]
    players: list[Player]  # in a training, the start, the opponents and the field
    seats: int  # of a lineup. A game of one seat has two, each of which plays alone
    cpus: float  # for one game
    files: Bundle
    identity: dict[str, Any]
    build: TreeBuild | None  # None if nothing that plays needs it
    home: Home | None  # the game's
    listed_seeds: list[int] | None = None
    remarks: list[str] = field(default_factory=list)  # on settings that may not do as was meant
    warnings: list[str] = field(default_factory=list)  # which its result repeats
    is_observed: bool = False  # whether its trial games have been played
    originals: Originals = field(default_factory=Originals)

    @classmethod
    def of(cls, kind: RunKind, resolver: Resolver, players: list[Player], seats: int) -> Self:
        """Copies the files. The identity holds only the kind, the game and the players so far."""
        game = resolver.spec_for(any(player.program for player in players))
        files, options = resolver.copy_files(players), resolver.options
        identity = {"kind": kind.name, "options": options} | game.identity(files)
        identity["players"] = [player.identity(files) for player in players]
        return cls(
            kind=kind,
            experiment=resolver.experiment.model_copy(update={"players": 1} if seats == 1 else {}),
            game=game,
            options=options,
            players=players,
            seats=max(seats, 2),
            cpus=resolver.cpus_for(players),
            files=files,
            identity=json.loads(json.dumps(identity)),
            build=resolver.tree_build(players, files),
            home=resolver.home,
        )

    @property
    def table_seats(self) -> int:
        """Those of one game."""
        return 1 if self.experiment.players == 1 else self.seats

    @property
    def reuse(self) -> Reuse | None:
        if self.table_seats > 1:
            return None
        game = {key: x for key, x in self.identity.items() if key not in _NOT_OF_GAME}
        bots = zip(self.players, self.identity["players"], strict=False)
        return Reuse(game, {p.bot.id: own | {"label": "", "genes": ""} for p, own in bots})

    @property
    def run_id(self) -> str:
        return run_id(self.experiment.name, self.identity)

    @property
    def seeding(self) -> Seeding:
        seeds, mirrored = Seeds.of(self.kind.name, self.experiment.seed), self.experiment.mirrored
        if self.listed_seeds:
            seeds = ListedSeeds(np.array(self.listed_seeds, np.int64), self.seats)
        elif starts := self.game.traits.starts:
            seeds = NumberedSeeds(starts.size, self.seats, seeds if starts.shuffled else None)
        mirrored = self.game.traits.mirrored if mirrored is None else mirrored
        return Seeding(seeds, self.seats, mirrored and self.table_seats > 1)

    @property
    def needs(self) -> Needs:
        traits = self.game.traits
        timeout = traits.timeout and traits.timeout * self.seats
        deterministic = traits.deterministic and not self._may_be_timed()
        return Needs(self.cpus, self.files, self.experiment.pip, self.build, timeout, deterministic)

    @property
    def openings(self) -> int | None:
        return starts.size if (starts := self.game.traits.starts) else None

    @property
    def control_seeds(self) -> list[int]:
        """The run's first. A game that numbers its starts needs no control."""
        return [] if self.openings else self._first_seeds(CONTROL_GAMES)

    @property
    def trial_seeds(self) -> list[int]:
        return self._first_seeds(TRIAL_SEEDS)

    def built(self) -> Self:
        """Runs `build` now if this machine is to play, as what that reads identifies the run."""
        if not self.build or self.experiment.is_for_cluster or self.experiment.pip:
            return self
        receipt = self.build.of(self.files).receipt
        identity = self.identity | {"files": self.identity["files"] | receipt.outside}
        return replace(self, build=replace(self.build, receipt=receipt), identity=identity)

    def info(self) -> RunInfo:
        """The run as it would begin now. Its `games` are None unless the user has named them."""
        return self.kind.info(self)

    def described(self) -> RunInfo:
        """What `info` holds for a run of any kind."""
        experiment, game = self.experiment, self.game
        config = experiment.model_dump(mode="json", by_alias=True, exclude={"game"})
        config |= {"game": game.name, "players": self.table_seats, "options": self.options}
        config |= {"gauntlet": "gauntlet" in self.identity, "seeds": self.identity.get("seeds")}
        return RunInfo(
            run_id=self.run_id,
            kind=self.kind.name,
            game=game.name,
            seed=experiment.seed,
            identity=self.identity,
            takes_newcomers=self.kind.takes_newcomers,
            config=config,
            version=game.traits.version,
            revisions=[game.revision],
            bots={player.bot.id: gene_specs(player.bot) for player in self.players},
        )

    def _may_be_timed(self) -> bool:
        """Whether a built-in bot may search by the clock. An arena may be given one at any time."""
        if not (name := self.game.traits.clock_gene) or not self.players:
            return bool(name)
        is_tuned = (gene := self.kind.tuned_genes(self).get(name)) and gene.tune
        return is_tuned or any(decode(p.bot.genes, p.genome).get(name) for p in self.players)

    def _first_seeds(self, most: int) -> list[int]:
        places = np.arange(min(most, len(self.listed_seeds or ()) or most))
        return self.seeding.at(places)[:, 0].tolist()
