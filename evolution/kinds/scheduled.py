"""What the kinds of run share whose players are named beforehand, and whose games are scheduled."""

import json
import math
from abc import abstractmethod
from dataclasses import replace
from typing import Any, ClassVar

from ...ai.errors import GameError, InputError
from ...analytics.store.interface import Store
from ...analytics.store.locations import open_store
from ..run.fixtures import Seeding
from ..run.game_task import GameTask
from ..run.identity import RUNS_FOLDER, find_folder
from ..run.loop import Loop
from ..run.move_space import MoveSpace
from ..run.roster import Player
from ..run.run import Run
from ..run.scheduler import Scheduler
from ..run.state import VERSION
from ..run.tournament import Tournament
from ..spec.experiment import MAX_GAMES, Experiment
from ..spec.games import resolve
from ..spec.limits import idle_limits, with_own_limits
from ..spec.programs import unplaced_options
from ..spec.resolver import Resolver
from ..spec.setup import RunKind, Say, Setup
from .keeping import keep_programs
from .migrations import restore_earlier_format

# The keys that identify a run of any kind. Those at their defaults are left out of its identity,
# so that a key added later changes no stored one.
_KEYS = {"seed", "bot", "genes", "batch", "mirrored", "command", "referee", "limits", "pip"}
_KEYS |= {"build", "parallel_games", "constraints", "cases"}
_KEYS |= {"objective", "lower_is_better", "failed_score", "unseen_failures", "reference"}
_PATHS = {"run": True, "champion": True, "verification": {"run"}}  # not stored, as a run can move


class ScheduledKind(RunKind):
    """A new kind gives its `players`, its `usual_games` and its `tournament`."""

    keys: ClassVar[frozenset[str]] = frozenset()  # the further ones that identify its runs
    first_limited: ClassVar[int] = 0  # the first player that may have time limits of its own

    @abstractmethod
    def players(self, resolver: Resolver) -> list[Player]: ...

    @abstractmethod
    def usual_games(self, setup: Setup) -> int: ...

    @abstractmethod
    def tournament(self, setup: Setup, games: int) -> Tournament: ...

    def usual_seats(self, resolver: Resolver, players: int) -> int:
        return resolver.game.min_seats

    def complete(self, setup: Setup, resolver: Resolver) -> None:
        """Add what only this kind has, and check it."""

    def seeding(self, setup: Setup) -> Seeding:
        return setup.seeding

    def lineups(self, setup: Setup) -> int:
        """Those that play on each seed."""
        return 1

    def set_up(self, experiment: Experiment) -> Setup:
        """Check the experiment and copy its files, without starting anything."""
        players = self.players(resolver := resolve(experiment))
        limited, has_programs = players[self.first_limited :], any(p.program for p in players)
        remarks = idle_limits([player.label for player in limited], has_programs, experiment)
        players[self.first_limited :] = with_own_limits(limited, experiment)
        seats = resolver.seats(self.usual_seats(resolver, len(players)))
        if (experiment.games or math.inf) < (least := max(seats, 2)):
            raise InputError(f"--games must be at least {least}: each player takes each seat once")
        setup = Setup.of(self, resolver, players, seats)
        setup.remarks = remarks + unplaced_options(experiment) + resolver.cluster_remarks(players)
        self.complete(setup, resolver)
        # A player's own limits are part of that player.
        shared = experiment.limits.model_copy(update={"players": {}})
        settings = setup.experiment.model_copy(update={"limits": shared})
        identity = settings.model_dump(include=_KEYS | self.keys, exclude_defaults=True)
        if experiment.openbench:
            identity["openbench"] = {n: g.model_dump() for n, g in players[0].bot.genes.items()}
        setup.identity = json.loads(json.dumps(identity | setup.identity | {"seats": seats}))
        return setup

    def budget(self, setup: Setup) -> int:
        return setup.experiment.games or self.usual_games(setup)

    def fewest_games(self, setup: Setup) -> int:
        return setup.seats * self.lineups(setup)

    def stored_budget(self, setup: Setup, run: Run) -> int:
        return run.info.config["games"] or self.usual_games(setup)

    def schedule(self, setup: Setup, games: int | None = None) -> Scheduler:
        """A scheduler that has yet to begin."""
        return Scheduler(
            self.tournament(setup, games or self.budget(setup)), self.seeding(setup), setup.warnings
        )

    def rehearsal(self, setup: Setup) -> Scheduler:
        (scheduler := self.schedule(setup)).begin()
        return scheduler

    def pilot(self, setup: Setup) -> Scheduler:
        """One whose first games take as long as the run's will, for measuring their rate."""
        return self.schedule(setup, MAX_GAMES)

    def store(self, setup: Setup, say: Say) -> Store:
        store = setup.experiment.store()
        store = store or find_folder(open_store(RUNS_FOLDER), setup.info(), setup.originals, say)
        if not store.files("manifests"):
            self.rehearsal(setup)  # a plan that cannot be made must fail before it leaves a folder
        return store

    def workload(self, setup: Setup, run: Run, say: Say) -> Scheduler:
        """With the run's own budget, order of players and state."""
        for remark in (*setup.remarks, *run.remarks, *(f"Warning: {w}" for w in setup.warnings)):
            say(remark)
        players = [replace(setup.players[at], label=label) for label, at in run.players.items()]
        games = self.stored_budget(setup, run)
        scheduler = self.schedule(replace(setup, players=players), games)
        if run.work and run.version < VERSION:
            restore_earlier_format(scheduler, run)
        elif run.work:
            scheduler.restore(run.work)
        elif outlook := self.outlook(setup, games):
            say(outlook)
        for rows in scheduler.begin():
            run.writer.add(rows)
        games = run.info.config["games"] = max(games, scheduler.games[0])
        if any(player.program for player in players) and not scheduler.finished:
            places = setup.seats if self.takes_newcomers else 1  # a league tests all its players
            scheduler.move_space = MoveSpace(run.writer, setup.experiment.moves_mb, places)
            keep_programs(setup, run, players)
        scheduler.tournament.attach(run.writer.store, run.info)
        pairs, starts = games // (setup.seats * self.lineups(setup)), setup.game.traits.starts
        if starts and pairs > starts.size:
            say(
                f"Warning: {starts.what}, too few for {pairs:,} pairs. The games from one opening "
                "are alike, so they prove less than their number, and the run stops if they only "
                "repeat."
            )
        return scheduler

    def task(self, setup: Setup, workload: Scheduler) -> GameTask:
        bots, sampler = workload.tournament.roster.bots, workload.tournament.sampler
        example, seeds = workload.example(), setup.control_seeds
        scoring = {"objective": setup.experiment.scoring, "reuse": setup.reuse}
        return GameTask(
            setup.game, bots, setup.options, setup.needs, example, sampler, seeds, **scoring
        )  # pyright: ignore[reportArgumentType]

    def conclude(self, run: Run, workload: Scheduler, loop: Loop) -> Any:
        result = workload.result()
        if result.voids == workload.games[0]:
            with loop.recording_failure():
                workload.failures.check(fewest_games=1)
                raise GameError(f"every game in {run.location} was void. See its `notes` view.")
        result.locate(run.location, loop.rate, max(run.core_seconds, run.busy_seconds) / 3600)
        loop.finish(result.model_dump(mode="json", exclude=_PATHS))
        return result
