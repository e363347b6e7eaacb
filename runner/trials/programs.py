"""The trial game of a program, against itself."""

import contextlib
import shutil
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from ...ai.errors import GameError, InputError
from ...ai.game import Batch
from ...ai.genes import Value
from ..files.bundle import Builder, Bundle
from ..files.home import Home
from ..files.inventory import with_inventory, with_opened
from ..files.observation import Observation
from ..files.trial_tracer import GAME, PLAYER
from ..files.variables import variables_named_in
from ..programs.bot import ProgramBot
from ..sources.commits import opened
from ..sources.source import Source
from ..specs import GameSpec
from .memory import Observations, remembered
from .tracing import traced

SILENT_SECONDS = 2


@dataclass(frozen=True)
class Trial:
    """A game as it is played on this machine, with what a trial game of it needs."""

    game: GameSpec
    options: Mapping[str, Value]
    seats: int
    seeds: Sequence[int]
    home: Home | None  # None if the game itself is not to be observed
    key: object  # says which game it is, as data for JSON
    build: Builder | None = None
    say: Callable[[str], object] = lambda _: None

    @contextlib.contextmanager
    def announced(self, name: str) -> Iterator[None]:
        """Around a trial game. One that takes a while says what the user is waiting for."""
        text = f"Playing a trial game of {name}, to see which files it uses."
        timer = threading.Timer(SILENT_SECONDS, self.say, [text])
        timer.start()
        try:
            yield
        finally:
            timer.cancel()


def observe_program(
    trial: Trial, files: Bundle, bot: ProgramBot, genome: Sequence[float], key: object
) -> Observations:
    """`files` are those of the game and of the bot, and `key` says which bot it is."""
    assert bot.home
    game, referee = trial.game, trial.game.program
    programs = {GAME: referee and shutil.which(referee), PLAYER: shutil.which(bot.command[0])}

    def observe() -> tuple[Observations | None, bool]:
        went_well = False
        with contextlib.suppress(InputError), traced(files, trial.build, homes, bot) as tracing:
            assert tracing.bot
            batch = Batch.of([(tracing.bot, genome)] * trial.seats, trial.seeds[:1], trial.options)
            # Whatever goes wrong is for the run's own games to report.
            with contextlib.suppress(InputError, GameError):
                (own := game.load()).prepare(tracing.top)
                with contextlib.closing(own):
                    went_well = own.try_out(batch)
            return tracing.observations(programs), went_well or tracing.was_cut
        return None, False

    with opened(bot.home) as home, trial.announced(bot.name):
        homes = {PLAYER: home} | ({GAME: trial.home} if trial.home else {})
        code = {
            GAME: files.contents if referee else {},
            PLAYER: bot.source.files if bot.source else files.contents,
        }
        named = variables_named_in(chain(files.contents.items(), code[PLAYER].items()))
        seen = remembered([trial.key, trial.seats, key, named], homes, observe)
        return {owner: seen[owner].with_variables(code[owner], homes[owner]) for owner in homes}


def with_data(bot: ProgramBot, seen: Observation) -> tuple[Source, Bundle]:
    """A bot's source with what it was seen to open, and then those files alone."""
    assert bot.source and bot.home
    own = Bundle(bot.source.files)
    with opened(bot.home) as home:
        files, taken = with_opened(own.joined(bot.source.data_files), home, seen)
        files = with_inventory(files, home, seen)
    return bot.source.with_data(files.without(own.contents)), taken.without(own.contents)
