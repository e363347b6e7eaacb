"""Programs under the user's own referee, in the conventions of brutaltester and psyleague."""

import shlex
from collections.abc import Sequence

from ....ai.game import VOID, Bot
from ....ai.genes import spell
from ...loop.failures import Failure, Void, describe_exit
from ..commands.launch import SEED_VARIABLE, Launch, filled_in, write_launcher
from ..commands.options import option_variables
from ..commands.placeholders import SEED, fill_in_players
from ..commands.requirements import require
from ..processes.process import Process
from ..settings import Limits, RefereeSettings
from .game import ProgramGame
from .relay import Relay
from .reports import read_json, read_log, read_scores
from .table import REFEREE, ProgramTable

MAX_REPORT = 1 << 24


class RefereedGame(ProgramGame):
    """One referee process plays one game."""

    endings = ("finished", "forfeit", VOID)
    may_seat_one = True

    def __init__(
        self, settings: RefereeSettings, arguments: Sequence[str], limits: Limits, name: str = ""
    ) -> None:
        super().__init__(limits)
        self.settings, self.arguments, self.name = settings, arguments, name
        self.about = f"Refereed by `{settings.command}`."
        self.max_seats = settings.max_seats
        self.bots = {}

    def check_node(self, bots: Sequence[Bot]) -> None:
        require(self.arguments, self._folder)
        super().check_node(bots)

    def play_at(self, table: ProgramTable) -> None:
        try:
            if self.settings.protocol == "brutaltester-old":
                self._play_old_style(table)
            elif self.settings.protocol == "brutaltester":
                self._play_new_style(table)
            else:
                self._play_json(table)
        except TimeoutError:
            raise Void(
                f"the referee hung: no result within {self.limits.referee:g} s."
                " If games take longer, raise `referee` under [limits]."
            ) from None
        except Failure as failure:
            raise Void(f"the referee failed ({failure})") from None
        table.ending = "forfeit" if table.errors else "finished"

    def _play_old_style(self, table: ProgramTable) -> None:
        referee = self._start(table, self.arguments)
        Relay(table, referee).play(self.settings.seed_text(table.seed))

    def _play_new_style(self, table: ProgramTable) -> None:
        arguments = list(self.arguments)
        for number, launcher in enumerate(_launchers(table), start=1):
            arguments += [f"-p{number}", launcher]
        arguments += shlex.split(self.settings.seed_text(table.seed))
        log = table.supervisor.scratch / "log.json"
        log.unlink(missing_ok=True)
        if self.settings.log:
            arguments += ["-l", str(log)]
        output, status = self._run(table, arguments)
        read_log(log, table)
        try:
            if status < 0 or (status and self.settings.check_exit_status):
                raise Void(f"the referee failed ({_crashed(status, table)})")
            read_scores(output, table, self.settings.negative_is_error)
        except Void as void:
            if status < 0 or log.exists():  # killed, or it got past its arguments
                raise
            raise Void(f"{void}{self.settings.flag_advice(table.stderr[REFEREE].tail)}") from None

    def _play_json(self, table: ProgramTable) -> None:
        output, status = self._run(table, fill_in_players(self.arguments, _launchers(table)))
        if status:
            raise _crashed(status, table)
        read_json(output, table)

    def _run(self, table: ProgramTable, arguments: Sequence[str]) -> tuple[bytes, int]:
        referee = self._start(table, arguments)
        referee.end_input()
        report = referee.read_to_end(self.limits.referee, MAX_REPORT)
        table.clear()
        return report

    def _start(self, table: ProgramTable, arguments: Sequence[str]) -> Process:
        seed, options = str(table.seed), table.batch.options
        variables = option_variables(options)
        known = variables | {name: spell(value) for name, value in options.items()}
        filled = filled_in([SEED.sub(seed, word) for word in arguments], known)
        launch = Launch(filled, variables | {SEED_VARIABLE: seed}, str(table.folder))
        return table.start({REFEREE: launch})[REFEREE]


def _launchers(table: ProgramTable) -> list[str]:
    supervisor = table.supervisor
    launches = (supervisor.with_class_archive(table.launch(seat)) for seat in range(table.seats))
    return [write_launcher(one, supervisor.scratch / f"seat{s}") for s, one in enumerate(launches)]


def _crashed(status: int, table: ProgramTable) -> Failure:
    return Failure(f"crashed: {describe_exit(status)}{table.stderr[REFEREE].quoted_tail()}")
