"""Where a trial game is played: in a copy that fills itself from home, under the tracer."""

import contextlib
import json
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ..files.bundle import Builder, Bundle
from ..files.copy import Copy
from ..files.home import Home
from ..files.inventory import Inventory
from ..files.observation import Observation
from ..files.tracer import can_trace
from ..files.trial_tracer import GAME, MARK, PLAYER
from ..programs.bot import ProgramBot
from ..programs.processes.supervisor import WRAPPER
from ..sources.cleanup import temporary_folder

# Tracing slows a program's start.
FIRST_TURN_SECONDS = 10

# As a package of its own, `files` is imported without the rest of Tiltyard.
_TRACER = (
    "import sys; sys.path.append(sys.argv[1]); "
    "from files.trial_tracer import main; main(*sys.argv[2:])"
)
_AS_PLAYER = ("/bin/sh", "-c", f'[ -e {MARK} ]; exec "$@"', "sh")


@dataclass
class Tracing:
    """`top` is where the game starts. The file `plan` tells a tracer of the copies."""

    folder: Path
    top: Path
    bot: ProgramBot | None  # as it must play to be told from the referee
    plan: Path
    homes: Mapping[str, Home]

    def observations(self, programs: Mapping[str, str | None]) -> dict[str, Observation] | None:
        """By owner, once all processes have ended. None if nothing could be traced."""
        if not (reports := self._reports()):
            return None
        found = {owner: Observation() for owner in self.homes}
        for report, _ in reports:
            for owner, uses in report.items():
                found[owner] |= Observation.of(
                    uses["inside"], uses["outside"], self.homes[owner], programs.get(owner)
                )
        return found

    @property
    def was_cut(self) -> bool:
        return any(was_cut for _, was_cut in self._reports())

    def _reports(self) -> list[tuple[dict[str, dict[str, dict[str, list[str]]]], bool]]:
        return [json.loads(path.read_bytes()) for path in self.folder.glob("plan.*")]


@contextlib.contextmanager
def traced(
    files: Bundle, build: Builder | None, homes: Mapping[str, Home], bot: ProgramBot | None = None
) -> Iterator[Tracing]:
    """Programs that are started meanwhile are traced. `homes` are of `GAME`, `PLAYER` or both."""
    with temporary_folder() as folder:
        top = (homes.get(GAME) or homes[PLAYER]).top
        files = files if Inventory.of(files) else Inventory(top=top).added_to(files)
        files.install(folder / "files", build)
        copy = Copy(folder / "files")
        roots = dict.fromkeys(homes, copy.root)
        if bot and bot.source:
            data = Inventory(top=homes[PLAYER].top).added_to(bot.source.data_files)
            bot = replace(bot, source=(source := bot.source.with_data(data)))
            roots[PLAYER] = source.copy_under(copy.top).root
        if bot:
            limits = {**bot.limits, "first_turn": FIRST_TURN_SECONDS}
            bot = replace(bot, command=(*_AS_PLAYER, *bot.command), limits=limits)
        plan = {owner: (str(roots[owner]), home) for owner, home in homes.items()}
        (folder / "plan").write_text(json.dumps(plan))
        tracer = ("-I", "-S", "-c", _TRACER, str(Path(__file__).parents[1]), str(folder / "plan"))
        token = WRAPPER.set((sys.executable, *tracer) if can_trace() else ())
        try:
            yield Tracing(folder, copy.top, bot, folder / "plan", homes)
        finally:
            WRAPPER.reset(token)
