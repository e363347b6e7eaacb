"""The players of a game that has bots of its own, or that programs play line by line."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ...ai.errors import InputError, unknown
from ...ai.game import Bot, Game
from ...runner.files.bundle import Bundle, Files
from ...runner.files.installed import is_file
from ...runner.programs.bot import ProgramBot
from ...runner.sources.archives import is_archive, label_of
from ...runner.sources.project import SUFFIXES
from ...runner.sources.source import Source
from ...runner.specs import GameSpec
from ..run.roster import Player
from ..stored.lookup import StoredPlayer
from . import programs
from .experiment import Experiment
from .genes import adjusted
from .resolver import Beside, Resolver
from .sources import Sources, Use

DEFAULT = "default"


class BotResolver(Resolver):
    """An experiment's `command` or `source` takes the place of the game's `default`."""

    def __init__(self, experiment: Experiment, spec: GameSpec, game: Game, top: Path) -> None:
        super().__init__(experiment, spec, game, top)
        if experiment.engines:
            raise InputError(f"{game.name} has no [engines]. A program is its `command`.")
        self._sources, self._bots, self._command = Sources(experiment), dict(game.bots), None
        if is_named := not spec.plays_in_copy:
            self._bots = {name: bot.within_own_bounds() for name, bot in game.bots.items()}
        if is_named and (experiment.has_program or experiment.genes or experiment.openbench):
            # These stay within reach, beside the experiment's own `default`.
            spare = [replace(bot, name=f"{game.name}:{bot.name}") for bot in self._bots.values()]
            self._bots |= {bot.name: bot for bot in spare}
        # A source is built only if it plays: today's may be half written.
        self._is_source = experiment.source is not None or (bool(self._tuned) and not is_named)
        if experiment.command:
            program = self._program(experiment.command, experiment.base("command"))
            self._command = self._bots[DEFAULT] = replace(program, name=DEFAULT)
        elif is_named and not (self._is_source or self._tuned):
            self._bots[experiment.bot.lower()] = adjusted(self._bot(experiment.bot), experiment)
        _ = self.options, experiment.source is None and self.constraints  # checks them

    def spec_for(self, has_programs: bool) -> GameSpec:
        is_named = not self.spec.plays_in_copy
        return replace(self.spec, has_programs=True) if has_programs and is_named else self.spec

    @property
    def _files_of_command(self) -> Files:
        return self._command.files if self._command else {}

    @property
    def _names(self) -> list[str]:
        return [*dict.fromkeys([*self._bots, DEFAULT] if self._is_source else self._bots)]

    def _game_needs_build(self, commits: Sequence[Source], files: Bundle) -> bool:
        return any(programs.builds_referee(self.experiment, commit, files) for commit in commits)

    def _bot(self, name: str) -> Bot:
        if name.lower() not in self._names:
            raise unknown("bot", name, self._names)
        is_source = name.lower() == DEFAULT and self._is_source and not self._command
        return self._own_source if is_source else self._bots[name.lower()]

    def _named(self, name: str, base: Path) -> tuple[str, Bot] | None:
        prefix, _, command = name.partition(":")
        if name.lower() in self._names:
            return name.lower(), self._bot(name)
        if name.lower().startswith("cmd:"):
            return command.strip(), self._program(command, base)
        if command and prefix.lower() in self.game.protocols:
            return command.strip(), self._program(name, base)
        path = base / Path(name).expanduser()
        if (path.suffix.lower() in SUFFIXES and is_file(path)) or is_archive(path):
            raise InputError(f"{name} is a source. To have it play, write src:{name}")
        if name.lower().endswith(".json") or is_file(path):
            return None
        hint = " A genome file ends in .json, a program is cmd:COMMAND, and a source src:FILE."
        raise InputError(f"{unknown('bot', name, self._names)}{hint}")

    def _from_source(self, name: str, base: Path, use: Use, beside: Beside) -> Player:
        self._require_protocol()
        text = name[4:].strip()
        if name.lower().startswith("src:"):
            bot, path = self._sources.from_file(text, base, use), base / Path(text).expanduser()
            return replace(self._with_genes(label_of(path), bot, {}), source=path.resolve())
        return self._with_genes(*self._sources.from_commit(text, base, use, beside), {})

    def _stored_program(self, bot: ProgramBot, player: StoredPlayer) -> ProgramBot:
        self._require_protocol()
        return bot

    def _games_bot(self, name: str) -> Bot:
        return self._bots.get(f"{self.game.name}:{name}") or self._bot(name)

    def _is_constrained(self, bot: Bot) -> bool:
        """To learn its genes, the experiment's `source` would have to be built."""
        may_be_own = bot.kind == ProgramBot.kind or self.experiment.source is None
        return may_be_own and super()._is_constrained(bot)

    @cached_property
    def _own_source(self) -> Bot:
        self._require_protocol()
        return self._tuned_player.bot if self.experiment.source is None else self._sources.own()

    def _program(self, command: str, base: Path) -> ProgramBot:
        """The command may begin with one of the game's protocols, as in `gtp:`."""
        self._require_protocol()
        prefix, _, rest = command.strip().partition(":")
        if (protocol := prefix.lower()) not in self.game.protocols:
            return programs.program(command, base, self.experiment)
        bot = programs.program(rest, base, self.experiment)
        return replace(bot, name=f"{protocol}:{rest.strip()}", protocol=protocol)

    def _require_protocol(self) -> None:
        if not self.game.takes_programs:
            raise InputError(
                "a program needs a built-in game or a referee, not a Python game"
                if self.spec.plays_in_copy
                else f"{self.game.name} has no line protocol, so no program can play it"
            )
