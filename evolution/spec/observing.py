"""A setup with all that its game and its bots were seen to use: copied, and in its identity."""

import copy
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from ...ai.errors import CopyError
from ...runner.files.bundle import Bundle, Dates
from ...runner.files.home import Home
from ...runner.files.installed import is_file
from ...runner.files.inventory import observed_late, with_inventory, with_opened
from ...runner.files.observation import Observation
from ...runner.files.trial_tracer import GAME, PLAYER
from ...runner.programs.bot import ProgramBot, as_program, programs_among
from ...runner.sources.commits import opened
from ...runner.specs import FunctionSpec
from ...runner.trials.programs import Trial, observe_program, with_data
from ...runner.trials.python_games import observe_python_game
from ..run.originals import OPENED, OUTSIDE, THE_GAME, Originals
from ..run.roster import Player
from .same_builds import same_builds
from .setup import Setup

# These keys of an identity say what a game is, whoever plays it.
_OF_GAME = ("game", "version", "package", "options", "files", "referee", "build", "batch", "genes")


def observed(setup: Setup, say: Callable[[str], object] = lambda _: None) -> Setup:
    """Plays trial games, unless this machine remembers them. It does nothing the second time."""
    if setup.is_observed:
        return setup
    setup, game = replace(setup.built(), is_observed=True), setup.game
    key = {name: setup.identity.get(name) for name in _OF_GAME}
    seeds = setup.trial_seeds
    trial = Trial(game, setup.options, setup.table_seats, seeds, setup.home, key, setup.build, say)
    # What only the nodes can build cannot play here. Its placeholders still show what it misses.
    can_play = not setup.build or bool(setup.build.receipt)
    taker, by_game = _Taker(setup), Observation()
    unseen = []
    if isinstance(game, FunctionSpec):
        genomes = [*dict.fromkeys(player.genome for player in setup.players)]
        if can_play:
            taker.setup.game, by_game = observe_python_game(trial, game, setup.files, genomes)
        unseen = [game.name] if by_game.is_blank else []
    for at in _one_of_each_program(setup.players):
        found = _observe_player(trial, setup, at) if can_play else {}
        by_game |= found.get(GAME, Observation())
        taker.take_for(as_program(setup.players[at].bot), seen := found.get(PLAYER, Observation()))
        if seen.is_blank:
            unseen.append(setup.players[at].label)
    if unseen:
        taker.setup.remarks = [
            *setup.remarks,
            f"No trial game of {', '.join(unseen[:3])} could be observed here. If a file outside"
            " the copy changes, start a new run with another --out.",
        ]
    if setup.experiment.referee and not setup.players and can_play:
        # A new arena has no bots. Its referee still shows what it opens as it starts.
        silent = ProgramBot("", command=("true",), home=setup.home)
        by_game |= observe_program(trial, setup.files, silent, (), None)[GAME]
    taker.take_for_game(by_game)
    setup = taker.finished()
    setup.warnings = same_builds(setup.kind.compared(setup), setup.identity["players"], setup.files)
    return setup


def with_missed(setup: Setup, error: CopyError) -> Setup:
    """With the files that a game has missed. Raises `error` if they cannot be had."""
    bots = (bot for bot in _programs(setup) if bot.source and bot.source.key == error.owner)
    bot = next(bots, None)
    if not error.missed or not setup.home or setup.experiment.submitted or (bot and not bot.home):
        raise error
    taker = _Taker(setup)
    with opened(bot.home if bot and bot.home else taker.shared_home) as home:
        if not all(map(home.find, error.missed)):
            raise error
        seen = observed_late(error.missed, home)
    if bot:
        taker.take_for(bot, seen)
    else:
        taker.take_for_game(seen)
    return taker.finished()


class _Taker:
    """Takes files along into `setup`, which is a copy of the one that it was given."""

    def __init__(self, setup: Setup) -> None:
        assert setup.home
        identity, players = copy.deepcopy(setup.identity), [*setup.players]
        self.setup, self._shared = replace(setup, identity=identity, players=players), Observation()
        self._dates = dict(setup.originals.dates)
        # The game and all `cmd:` programs play in the run's own copy. Each source has another.
        self._sharers = [bot.home for bot in _programs(setup) if bot.home and not bot.source]
        folders = (folder for home in (setup.home, *self._sharers) for folder in home.folders)
        self.shared_home = setup.home._replace(folders=tuple(dict.fromkeys(folders)))

    def take_for_game(self, seen: Observation) -> None:
        taken = self._share(self.shared_home, seen)
        self._enter(THE_GAME, self.setup.identity, taken, seen, self.shared_home)

    def take_for(self, bot: ProgramBot, seen: Observation) -> None:
        """For all players of this bot."""
        setup, home = self.setup, _home_in(self.setup, bot)
        source, taken = with_data(bot, seen) if bot.source else (None, self._share(home, seen))
        for at, player in enumerate(setup.players):
            if (own := player.program) and _program_of(own) == _program_of(bot):
                own = replace(own, source=source, is_traced=own.is_traced or not seen.is_blank)
                setup.players[at] = replace(player, bot=own)
                self._enter(player.label, setup.identity["players"][at], taken, seen, home)

    def finished(self) -> Setup:
        setup = self.setup
        if self._sharers or setup.game.plays_in_copy:
            setup.files = with_inventory(setup.files, self.shared_home, self._shared)
        if not setup.build:  # for which one more file may change what is built
            self._dates |= {(THE_GAME, name): dates for name, dates in setup.files.dates.items()}
        homes = {
            p.label: _home_in(setup, p.program)
            for p in setup.players
            if p.program and p.program.home
        }
        homes[THE_GAME] = self.shared_home
        homes = {} if setup.experiment.submitted else homes
        setup.originals = Originals(homes, self._dates, setup.experiment.files)
        return setup

    def _share(self, home: Home, seen: Observation) -> Bundle:
        self.setup.files, taken = with_opened(self.setup.files, home, seen)
        self._shared |= seen
        return taken

    def _enter(
        self, owner: str, identity: dict[str, Any], taken: Bundle, seen: Observation, home: Home
    ) -> None:
        """A key that would be empty is left out, as it is in the runs of earlier releases."""
        hashes = taken.hashes(taken.contents.keys() - identity.get("files", {}).keys())
        for key, found in {OPENED: hashes, OUTSIDE: seen.outside_identity(home)}.items():
            if found:
                identity[key] = identity.get(key, {}) | found
        dates = {**taken.dates} | {path: Dates.of(path) for path in filter(is_file, seen.outside)}
        self._dates |= {(owner, name): own for name, own in dates.items()}


def _observe_player(trial: Trial, setup: Setup, at: int) -> dict[str, Observation]:
    files, player = setup.files, setup.players[at]
    bot = as_program(player.bot)
    if not setup.build:  # which needs all its files
        others = {name for other in _programs(setup) for name in other.files}
        files = files.without(others - {*bot.files, *setup.identity["files"]})
    bot = replace(bot, home=_home_in(setup, bot))
    key = [bot.command, setup.identity["players"][at] | {"label": ""}]
    return observe_program(trial, files, bot, player.genome, key)


def _programs(setup: Setup) -> list[ProgramBot]:
    return programs_among(player.bot for player in setup.players)


def _home_in(setup: Setup, bot: ProgramBot) -> Home:
    assert bot.home and setup.home
    return bot.home if bot.source else bot.home._replace(top=setup.home.top)


def _program_of(bot: ProgramBot) -> tuple[str, Home | None]:
    """Two commits of the same code have one name, and may still differ in their data."""
    return bot.id, bot.home


def _one_of_each_program(players: Sequence[Player]) -> Iterable[int]:
    """One that comes from a run has no home, and brings along all that it was seen to use."""
    programs = [(p.program, at) for at, p in enumerate(players) if p.program and p.program.home]
    return sorted({_program_of(bot): at for bot, at in reversed(programs)}.values())
