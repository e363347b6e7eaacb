"""The games `kaggle:NAME`. Every agent, the environment's own too, has a process for each game."""

import re
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from packaging.specifiers import SpecifierSet

from ...ai.errors import GameError, InputError
from ...ai.game import VOID, Batch, Bot, Move, Results, fingerprint_of
from ...ai.genes import Value
from ...ai.protocol import Breach
from ..loop.agent import Seat
from ..loop.play import play_game
from ..programs.bot import ProgramBot, programs_among
from ..programs.commands.launch import SEAT_VARIABLE, SEED_VARIABLE, Launch
from ..programs.games.submissions import SubmissionGame
from ..programs.games.table import ProgramTable
from ..programs.processes.affinity import Affinity
from ..programs.processes.process import Process
from ..programs.processes.supervisor import WRAPPER, Supervisor
from ..programs.settings import Limits
from . import agent_main, environments, fork_server, package
from .agent import Side, Submission
from .options import OVERAGE, TABLES_OF_4, options_of
from .preloads import preloads
from .rules import FINISHED, FORFEIT, MarshalledRules, Rules
from .starts import opening, table_size
from .viewer import viewer_page

_PYTHON = re.compile(r"python[\d.]*")


class KaggleGame(SubmissionGame):
    """It can be listed without Kaggle's package, but not played."""

    environment: ClassVar[environments.Environment]
    endings = (FINISHED, FORFEIT, VOID)

    def __init__(self, limits: Limits | None = None) -> None:
        super().__init__(limits or Limits())
        own, seats = self.environment, self.environment.seats
        self.name, self.about = f"kaggle:{own.name}", own.about
        self.version = package.version_number() or 1
        self.min_seats, self.max_seats = min(seats), max(seats)
        self.barred_seats = tuple(n for n in range(min(seats), max(seats)) if n not in seats)
        bots = {"default": f"The same as {next(iter(own.agents))}", **own.agents}
        self.bots = {name: Bot(name, about) for name, about in bots.items()}
        self.options = options_of(own)
        self._affinity, self._preloads = Affinity(), frozenset[str]()

    def under(self, limits: Limits) -> Self:
        if not (found := package.installed_version()) or found not in SpecifierSet(
            package.VERSIONS
        ):
            has = f"has version {found}" if found else "lacks it"
            raise InputError(
                f"{self.name} needs Kaggle's package, and this Python {has}. Install it on every"
                f" machine that plays, without its large dependencies:\n    {package.INSTALL}"
            )
        return type(self)(limits)

    def referee(self, seed: int, seats: int, options: Mapping[str, Value]) -> Rules:
        return Rules(self.environment, seed, seats, options)

    def viewer(
        self, seed: int, labels: Sequence[str], options: Mapping[str, Value], moves: Sequence[Move]
    ) -> str:
        steps = []
        rules = Rules(
            self.environment, seed, len(labels), options, lambda now: steps.append(now.snapshot())
        )
        for side, line in moves:
            try:
                rules.forfeit(side) if line is None else rules.answer(side, line)
            except Breach:  # the seat forfeits, as it did then
                continue
        names = [labels[seat % len(labels)] for seat in range(rules.seats)]
        return viewer_page(rules.episode, steps, names)

    def prepare(self, folder: Path) -> None:
        super().prepare(folder)
        package.modules(self.environment.name)

    def check_node(self, bots: Sequence[Bot]) -> None:
        for bot in programs_among(bots):
            self._arguments(bot.command)
        super().check_node(bots)
        self._preload_for(bots)

    def maps(self, batch: Batch) -> Mapping[str, NDArray[Any]]:
        seeds, players, options = batch.seeds.tolist(), batch.seats.shape[1], batch.options
        if self.environment.needs_opening:
            return {"opening": np.array([" ".join(map(str, opening(s, options))) for s in seeds])}
        if options.get(TABLES_OF_4):
            return {"table": np.array([table_size(seed, players, options) for seed in seeds])}
        return {}

    def play(self, batch: Batch) -> Results:
        self._preload_for([batch.bots[at] for at in np.unique(batch.bot_of)])
        return super().play(batch)

    def play_at(self, table: ProgramTable) -> None:
        batch, sides = table.batch, table.seats
        rules = MarshalledRules(self.environment, table.seed, sides, batch.options)
        processes, seats = self._start(table, rules.seats), []
        configuration, overage = rules.episode.configuration, float(batch.options[OVERAGE])
        for side, player in enumerate(batch.seats[table.game]):
            is_program = isinstance(batch.bot(player), ProgramBot)
            limits = table.limits_of(side) if is_program else Limits()
            agents = {
                seat: Submission(processes[seat], configuration, limits, overage)
                for seat in range(side, rules.seats, sides)
            }
            seats.append(Seat(Side(agents, partial(rules.seat_of, side))))
        lineup = frozenset(batch.bot_of[batch.seats[table.game]].tolist())
        with self._affinity.game(lineup, [process.pid for process in processes], table.moves):
            play_game(rules, seats, table)
        if self.environment.needs_opening:  # another seed may give the same opening
            columns = [str(column).encode() for column in rules.opening]
            table.fingerprint = fingerprint_of(b" ".join(columns + table.moves.lines()))

    def _start(self, table: ProgramTable, seats: int) -> list[Process]:
        """By Kaggle's seats. The copies of one side write to the same record of stderr."""
        sides, processes = table.seats, list[Process]()
        for first in range(0, seats, sides):
            launches = {side: self._launch(table, side, first + side) for side in range(sides)}
            processes += table.start(launches).values()
        for seat, process in enumerate(processes):
            process.stderr = table.stderr[seat % sides]
        return processes

    def _launch(self, table: ProgramTable, side: int, seat: int) -> Launch:
        bot = table.batch.bot(table.batch.seats[table.game, side])
        variables = {SEED_VARIABLE: str(table.seed), SEAT_VARIABLE: str(seat)}
        if isinstance(bot, ProgramBot):
            launch = table.launch(side)
            arguments, variables = (
                self._arguments(launch.arguments),
                {**launch.environment} | variables,
            )
            return launch._replace(arguments=arguments, environment=variables)
        own, name = self.environment, bot.name.rpartition(":")[2]
        name = name if name in own.agents else next(iter(own.agents))
        return Launch((*agent_main.COMMAND, own.name, name), variables, str(table.folder))

    def _arguments(self, command: Sequence[str]) -> tuple[str, ...]:
        """Our own Python takes the place of `python3`, since that one has Kaggle's package."""
        *wrapper, python, file = command if len(command) > 1 else ("", *command)
        if not (_PYTHON.fullmatch(Path(python).name) and file.endswith(".py")):
            raise GameError(
                f"{self.name} cannot play `{' '.join(command)}`. A submission is in Python: write"
                " src:main.py, or name a folder or a .tar.gz that has a main.py."
            )
        return (*wrapper, *agent_main.COMMAND, self.environment.name, file)

    def _preload_for(self, bots: Sequence[Bot]) -> None:
        wanted = self._preloads.union(*(preloads(bot, self.environment.name) for bot in bots))
        if wanted != self._preloads:
            self._preloads = wanted
            self.close()  # the next game starts a new server

    def _new_supervisor(self, log: str) -> Supervisor:
        if WRAPPER.get():  # a trial game must see each agent's own imports
            return super()._new_supervisor(log)
        # With a fixed hash seed, an agent that goes through a set of strings repeats its games.
        python = ("env", "PYTHONHASHSEED=0", sys.executable, "-P", "-m", fork_server.MODULE)
        return Supervisor(log, (*python, self.environment.name, " ".join(sorted(self._preloads))))


class ConnectX(KaggleGame):
    """`kaggle:connectx`"""

    environment = environments.CONNECTX


class Halite(KaggleGame):
    """`kaggle:halite`"""

    environment = environments.HALITE


class HungryGeese(KaggleGame):
    """`kaggle:hungry_geese`"""

    environment = environments.HUNGRY_GEESE


class Kaggriculture(KaggleGame):
    """`kaggle:kaggriculture`"""

    environment = environments.KAGGRICULTURE


class OrbitWars(KaggleGame):
    """`kaggle:orbit_wars`"""

    environment = environments.ORBIT_WARS
