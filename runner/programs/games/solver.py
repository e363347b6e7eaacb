"""A game of one seat for a program: it gets a case's input, and its output gets a score."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from ....ai.game import VOID, Bot, Starts
from ...loop.failures import Failure, Void, describe_exit, quote
from ..commands.launch import SEED_VARIABLE, Launch, filled_in, write_launcher
from ..commands.options import option_variables
from ..commands.requirements import require
from ..settings import Cases, Limits
from .game import ProgramGame
from .table import REFEREE, ProgramTable

USUAL_SECONDS = 60  # for a case
MAX_OUTPUT, KEPT_OUTPUT = 64 << 20, 64 << 10
_NUMBER = r"([-+]?\d[\d,_]*(?:\.\d+)?(?:[eE][-+]?\d+)?)"
USUAL_PATTERNS = (rf"(?i)\bscore\s*[=:]\s*{_NUMBER}", rf"(?:^|\n)\s*{_NUMBER}\s*$")
_FROM_FILE = ("sh", "-c", 'exec "$@" <"$0"')

Commands = Mapping[str, Sequence[str]]  # by their keys in `Cases`


class SolverGame(ProgramGame):
    """Whatever keeps a case from getting a score is the solver's failure."""

    name, endings = "solver", ("finished", "failed", VOID)
    min_seats = max_seats = 1

    def __init__(
        self, cases: Cases, commands: Commands, inputs: Sequence[str], limits: Limits
    ) -> None:
        """`inputs` are the names of the files, by seed."""
        super().__init__(limits)
        self._cases, self._commands, self._inputs, self.bots = cases, commands, inputs, {}
        if inputs:
            self.starts = Starts(len(inputs), True, f"there are {len(inputs):,} input files")

    def check_node(self, bots: Sequence[Bot]) -> None:
        for command in self._commands.values():
            require(command, self._folder)
        super().check_node(bots)

    def play_at(self, table: ProgramTable) -> None:
        files = {"input": self._input(table), "output": table.supervisor.scratch / "output.txt"}
        try:
            said = self._solve(table, files)
            if "scorer" in self._commands:
                said = self._run_tool("scorer", table, files, self.limits.referee)
            table.scores, table.ending = [self._score(said)], "finished"
        except Failure as failure:
            table.scores, table.ending, table.errors[0] = [0], "failed", failure

    def _input(self, table: ProgramTable) -> Path:
        if self._inputs:
            table.note("input", name := self._inputs[table.seed % len(self._inputs)])
            return table.folder / name
        data, file = f"{table.seed}\n".encode(), table.supervisor.scratch / "input.txt"
        if "generator" in self._commands:
            try:
                data = self._run_tool("generator", table, {}, self.limits.referee)[0]
            except Failure as failure:
                raise Void(str(failure)) from None
        file.write_bytes(data)
        return file

    def _solve(self, table: ProgramTable, files: Mapping[str, Path]) -> tuple[bytes, str]:
        """What was printed, and the end of stderr."""
        limits, launch = table.limits_of(0), table.launch(0)
        seconds = (limits.game or USUAL_SECONDS) + limits.grace
        if "interactive" in self._commands:
            solver = Path(write_launcher(launch, table.supervisor.scratch / "solver"))
            said = self._run_tool("interactive", table, {**files, "solver": solver}, seconds)
        else:
            arguments = (*_FROM_FILE, str(files["input"]), *launch.arguments)
            said = _run(table, 0, launch._replace(arguments=arguments), seconds)
        files["output"].write_bytes(said[0])
        table.moves.append((0, said[0][:KEPT_OUTPUT].rstrip()))
        return said

    def _run_tool(
        self, key: str, table: ProgramTable, files: Mapping[str, Path], seconds: float
    ) -> tuple[bytes, str]:
        known = {name: str(path) for name, path in files.items()} | {"seed": str(table.seed)}
        arguments = filled_in(self._commands[key], known | {n.upper(): x for n, x in known.items()})
        source = str(files["input"]) if key == "interactive" else "/dev/null"
        variables = option_variables(table.batch.options) | {SEED_VARIABLE: str(table.seed)}
        try:
            launch = Launch((*_FROM_FILE, source, *arguments), variables, str(table.folder))
            return _run(table, REFEREE, launch, seconds)
        except Failure as failure:
            raise Failure(f"failed: `{key}` {failure}") from None

    def _score(self, said: tuple[bytes, str]) -> float:
        """The last that the pattern finds in stdout or, failing that, in stderr."""
        texts = said[0][-(2**20) :].decode(errors="replace"), said[1]
        for pattern in [self._cases.pattern] if self._cases.pattern else USUAL_PATTERNS:
            for found in filter(None, (re.findall(pattern, text) for text in texts)):
                try:
                    if math.isfinite(score := float(found[-1].replace(",", ""))):
                        return score
                except ValueError:
                    pass
                raise Failure(f"bad output: the score '{quote(found[-1])}' is no number")
        raise Failure(f"bad output: no score in '{quote(''.join(texts).strip()[-150:])}'")


def _run(table: ProgramTable, seat: int, launch: Launch, seconds: float) -> tuple[bytes, str]:
    process = table.start({seat: launch})[seat]
    try:
        output, status = process.read_to_end(seconds, MAX_OUTPUT)
    except TimeoutError:
        raise Failure(f"timed out: no end within {seconds:g} s") from None
    finally:
        table.clear()
    if status:
        raise Failure(f"crashed: {describe_exit(status)}{process.stderr.quoted_tail()}")
    return output, process.stderr.tail
