"""A training, as a kind of run."""

from collections.abc import Mapping
from dataclasses import replace

from ...ai.errors import InputError
from ...ai.genes import Gene
from ...analytics.stats.intervals import provable_elo
from ...analytics.store.interface import Store
from ...analytics.store.manifest import RunInfo
from ...runner.files.installed import is_file
from ..optimizers.registry import OPTIMIZERS
from ..run.fixtures import NumberedSeeds, Seeding
from ..run.roster import Player
from ..run.scheduler import Scheduler
from ..spec.genes import tuned_genes
from ..spec.genome_file import CHAMPION
from ..spec.resolver import Resolver, is_same_bot
from ..spec.setup import Say, Setup
from .scheduled import ScheduledKind
from .training.budget import FEWEST_INPUTS, held_out, verify_pairs
from .training.training import Training


class TrainKind(ScheduledKind):
    """Its players are the start, the opponents and the field."""

    name, keys = "train", frozenset({"optimizer", "tune", "rating", "verify_games"})
    first_limited = 1  # every genome is of the start's bot, which has the shared limits

    def players(self, resolver: Resolver) -> list[Player]:
        experiment, bot = resolver.experiment, resolver.own_bot
        name, base = experiment.start or {}, experiment.base("from")
        is_path = isinstance(name, str) and name not in resolver.game.bots
        if is_path and is_file(base / f"{name}/{CHAMPION}"):
            name = f"{name}/{CHAMPION}"  # a run's folder stands for its champion
        start = resolver.player(name, base)
        if "bot" in experiment.model_fields_set and not is_same_bot(start.bot, bot):
            raise InputError(f"--from is a genome of {start.bot.name}, not of {experiment.bot}")
        opponents = resolver.players(experiment.opponents, experiment.base("opponents"))
        taken = (player.label for player in opponents)
        field = resolver.players(experiment.field, experiment.base("field"), taken)
        return [replace(start, label="start", source=None), *opponents, *field]

    def complete(self, setup: Setup, resolver: Resolver) -> None:
        experiment = setup.experiment
        if setup.table_seats == 1 and len(setup.players) > 1:
            raise InputError("a game of one seat has no `opponents` and no `field`")
        if experiment.scoring.by_score and OPTIMIZERS[experiment.optimizer].rated:
            raise InputError(
                f"{experiment.optimizer} goes by ranks. Under a score, use another optimiser."
            )
        if setup.table_seats == 1 and (setup.openings or FEWEST_INPUTS) < FEWEST_INPUTS:
            raise InputError(
                f"a training needs {FEWEST_INPUTS} input files, as a fifth only verify it"
            )
        setup.identity["settings"] = experiment.optimizer_settings.model_dump(exclude_defaults=True)
        if experiment.field:  # where the opponents end among the players
            setup.identity["field"] = len(experiment.field)

    def seeding(self, setup: Setup) -> Seeding:
        """A solver could be tuned to its very inputs, so its verification has some of its own."""
        if not (held := held_out(setup)):
            return setup.seeding
        seeds = setup.seeding.seeds
        assert isinstance(seeds, NumberedSeeds)
        rest = seeds._replace(part=range(held, seeds.size))
        return setup.seeding._replace(seeds=rest, held_out=seeds._replace(part=range(held)))

    def usual_games(self, setup: Setup) -> int:
        return 10_000

    def fewest_games(self, setup: Setup) -> int:
        return 4 * setup.seats + (setup.experiment.verify_games or 0)

    def pilot(self, setup: Setup) -> Scheduler:
        """Probes may play much faster than the start does against itself."""
        games = self.usual_games(setup) + (setup.experiment.verify_games or 0)
        return self.schedule(setup, games)

    def outlook(self, setup: Setup, games: int) -> str:
        if setup.experiment.scoring.by_score:
            return ""
        seats = setup.seats
        games = seats * verify_pairs(games // seats, seats, setup.experiment.verify_games)
        elo = provable_elo(games if len(setup.players) == 1 else games // 2)
        return (
            f"The verification of {games:,} games can prove a gain of about {elo:.0f} Elo or more."
        )

    def tournament(self, setup: Setup, games: int) -> Training:
        return Training(setup, games)

    def tuned_genes(self, setup: Setup) -> Mapping[str, Gene]:
        return tuned_genes(setup.players[0].bot, setup.experiment)

    def info(self, setup: Setup) -> RunInfo:
        info, experiment = setup.described(), setup.experiment
        info.config[experiment.optimizer] = experiment.optimizer_settings.model_dump(mode="json")
        return info

    def store(self, setup: Setup, say: Say) -> Store:
        store = super().store(setup, say)
        if not store.files("manifests") and CHAMPION in store.files(""):
            raise InputError(
                f"{store.location} holds a {CHAMPION} but no run. Choose another --out."
            )
        return store
