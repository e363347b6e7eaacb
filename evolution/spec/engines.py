"""The engines of an experiment, as the players of an `EngineGame`."""

import contextlib
import hashlib
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ...ai.errors import GameError, InputError, unknown
from ...ai.game import Bot
from ...ai.genes import Gene
from ...runner.engine_game import UNBOUNDED, Desk, EngineGame, EngineTable, Terms, flat, nested
from ...runner.files.bundle import Bundle, Files, absolute, joined, place
from ...runner.files.installed import is_file
from ...runner.files.observation import Observation
from ...runner.files.trial_tracer import PLAYER
from ...runner.programs.bot import ProgramBot, as_program, programs_among
from ...runner.programs.commands.parsing import parse_command
from ...runner.sources.cache import Receipt, TreeBuild
from ...runner.sources.cleanup import temporary_folder
from ...runner.sources.commits import opened
from ...runner.sources.source import Source
from ...runner.trials.programs import with_data
from ...runner.trials.tracing import traced
from ..run.roster import Player
from ..stored.lookup import StoredPlayer
from .experiment import Experiment, PlayerName
from .genes import adjusted, named_genes, whole_genes
from .reading import validated
from .resolver import Beside, Resolver
from .sources import Sources, Use

DEFAULT = "default"


class EngineResolver(Resolver):
    """An engine's name stands for its table as it is. `default` is the tuned one with its genes."""

    game: EngineGame

    def __init__(self, experiment: Experiment, spec: Any, game: EngineGame, top: Path) -> None:
        super().__init__(experiment, spec, game, top)
        if experiment.command:
            raise InputError(f"{game.name} takes each program as a `command` under [engines.NAME]")
        self._options = validated(game.option_table, nested(experiment.options), "options")
        self._tables = {
            name: validated(game.engine_table, table, f"[engines.{name}]")
            for name, table in experiment.engines.items()
        }
        self._listed: Files = spec.files
        self._game_starts_one = False  # as chess does, to measure a node's speed
        self._receipt: Receipt | None = None  # of `build`, if an engine was asked for its genes
        if not spec.terms:
            terms, files = self._draw_up()
            self.spec = replace(spec, terms=terms, files=joined(spec.files, files))
            self.game = game.under(terms)  # pyright: ignore[reportIncompatibleVariableOverride]
        if experiment.source is not None and not self._tuned and experiment.bot == DEFAULT:
            self._tuned, self._tuned_key = f"src:{experiment.source}", "source"

    def cpus_for(self, players: Sequence[Player] | None) -> float:
        """An arena reserves those of any engine that has a table and could play."""
        found = [self.game.cpus_of(as_program(player.bot).settings) for player in players or ()]
        for table in (self._bare(DEFAULT), *self._tables.values()) if players is None else ():
            with contextlib.suppress(InputError):
                found.append(max(1, self.game.cpus_of(self.game.equip(self._options, table, str))))
        return max([self.game.terms.limits.cpus, *found])

    def cluster_remarks(self, players: Sequence[Player]) -> list[str]:
        bots = programs_among(player.bot for player in players)
        return self.game.cluster_remarks(bots) if self.experiment.is_for_cluster else []

    def tree_build(self, players: Sequence[Player], files: Bundle) -> TreeBuild | None:
        build = super().tree_build(players, files)
        return build and replace(build, receipt=self._receipt)

    def _game_needs_build(self, commits: Sequence[Source], files: Bundle) -> bool:
        return self._game_starts_one

    def _named(self, name: str, base: Path) -> tuple[str, Bot] | None:
        if name.lower().startswith("cmd:"):
            text = name[4:].strip()
            return text, self._engine(f"cmd:{text}", self._bare(text), base)
        if name.lower() == DEFAULT:
            return DEFAULT, self._bot(name)
        if name.lower() in map(str.lower, self._tables):
            return self._name(name), self._plain(name)
        if name.lower().endswith(".json") or is_file(base / name):
            return None
        raise InputError(f"{self._unknown(name)} A program that has no table is cmd:COMMAND.")

    def _labelled(self, label: str, name: str, base: Path, beside: Iterable[PlayerName]) -> Player:
        """A commit under an engine's name plays as that engine's table says."""
        if not (name.lower().startswith("git:") and label.lower() in map(str.lower, self._tables)):
            return super()._labelled(label, name, base, beside)
        table = self._tables[self._name(label)].model_copy(update={"git": name[4:].strip()})
        return self._with_genes(label, self._engine(label, table, self.experiment.folder), {})

    def _from_source(self, name: str, base: Path, use: Use, beside: Beside) -> Player:
        text, table = name[4:].strip(), None
        if name.lower().startswith("src:"):
            label, bot = Path(text).stem, self._sources(None).from_file(text, base, use)
        else:
            if self._tables and self.experiment.source is None:
                table = self._tables[self._name(DEFAULT)]
            label, bot = self._sources(table).from_commit(text, base, use, beside)
            bot = replace(bot, name=f"git:{bot.name}")
        bot = self._equipped(bot, table or self._bare(text))
        return self._with_genes(label, self._tunable(bot) if use == Use.TUNED else bot, {})

    def _stored_program(self, bot: ProgramBot, player: StoredPlayer) -> ProgramBot:
        """What its run's options gave all engines yields to this experiment's, if that has any."""
        bare, then = self._bare(""), nested(player.run.config["options"])
        try:
            shared = self.game.equip(validated(self.game.option_table, then, "options"), bare, str)
        except InputError:  # each engine had a limit of its own
            shared = {}
        own = nested(dict(flat(bot.settings).items() - flat(shared).items()))
        with contextlib.suppress(InputError):
            return self._equipped(bot, self.game.engine_table(command="", **own))
        return bot

    def _bot(self, name: str) -> Bot:
        """With the experiment's genes, if it is the engine that those are for."""
        if self._tuned and name.lower() == DEFAULT:
            return self._tuned_player.bot
        is_tuned = not self._tunes_source and self._name(name) == self._name(DEFAULT)
        return self._tuned_engine if is_tuned else self._plain(name)

    def _with_genes(self, label: str, bot: Bot, values: Mapping[str, Any]) -> Player:
        """A genome may set more than the experiment names. A training leaves those alone."""
        bot, known = as_program(bot), {name.lower(): name for name in bot.genes}
        # An engine takes the names of its settings in any letter case.
        values = {n if n in bot.genes else known.get(n.lower(), n): x for n, x in values.items()}
        if more := [name for name in values if name not in bot.genes]:
            held = {
                name: gene.model_copy(update={"tune": not bot.genes and gene.max < UNBOUNDED})
                for name, gene in self._offered(bot, more).items()
                if name in more
            }
            bot = _with_digest(replace(bot, genes={**bot.genes, **held}))
        return super()._with_genes(label, bot, values)

    @cached_property
    def _tuned_engine(self) -> ProgramBot:
        return self._tunable(self._plain(self.experiment.bot))

    @property
    def _tunes_source(self) -> bool:
        return self.experiment.bot.lower().startswith(("src:", "git:"))

    def _tunable(self, bot: ProgramBot) -> ProgramBot:
        experiment = self.experiment
        if not (names := named_genes(experiment)):
            return bot
        genes = self._offered(bot, names)
        for name in whole_genes(experiment):
            if genes[name].type == "float":  # an option that takes any text may want an int
                genes[name] = _as_int(genes[name])
        bot = adjusted(replace(bot, genes=genes).within_own_bounds(), experiment)
        for name, gene in bot.genes.items():
            if gene.tune and max(-gene.min, gene.max) >= UNBOUNDED:
                raise InputError(
                    f"the engine gives {name} no bounds. Set `min` and `max` in [genes]"
                )
        return _with_digest(bot)

    def _draw_up(self) -> tuple[Terms, Files]:
        experiment, files = self.experiment, {}

        def engine(name: str) -> ProgramBot:
            files.update((bot := self._plain(name)).files)
            self._game_starts_one = True
            return bot

        def file(option: str) -> tuple[str, Path]:
            text = str(experiment.options[option])
            path = absolute(experiment.base(f"options.{option}") / Path(text).expanduser())
            if not is_file(path):
                raise InputError(f"the option `{option}` names {path}, which is not a file")
            files[name := place(path, experiment.folder)] = path
            return name, path

        terms = self.game.draw_up(self._options, Desk(list(self._tables), engine, file))
        return terms.model_copy(update={"limits": experiment.limits}), files

    def _name(self, name: str) -> str:
        names = {known.lower(): known for known in self._tables}
        key = name.lower()
        if key not in names and not (key == DEFAULT and names):
            raise self._unknown(name)
        if key == DEFAULT and self.experiment.bot.lower() != DEFAULT and not self._tunes_source:
            return self._name(self.experiment.bot)
        return names.get(key) or next(iter(self._tables))

    def _unknown(self, name: str) -> InputError:
        if self._tables:
            return unknown("engine", name, self._tables)
        return InputError(f"there is no engine {name!r}. Name one in a file, as [engines.NAME].")

    def _bare(self, command: str) -> EngineTable:
        return self.game.engine_table(command=command)

    def _plain(self, name: str) -> ProgramBot:
        return self._engine(
            self._name(name), self._tables[self._name(name)], self.experiment.folder
        )

    def _engine(self, name: str, table: EngineTable, base: Path) -> ProgramBot:
        if table.git is not None:
            _, bot = self._sources(table).from_commit(table.git, base, Use.AS_WRITTEN, {})
            return self._equipped(replace(bot, name=name), table)
        if table.build:
            raise InputError(
                f"the engine {name} has a `build` of its own, which is for a commit. Add `git` to"
                f" its table, or name it as {name}=git:REV."
            )
        command = parse_command(table.command, base, must_exist=not self.experiment.build)
        home = command.home(base, self.experiment.files)
        bot = ProgramBot(name, command=command.arguments, files=command.files, home=home)
        return self._equipped(bot, table)

    def _equipped(self, bot: ProgramBot, table: EngineTable) -> ProgramBot:
        """A source has the files that its options name in its own copy, as its commit has them."""
        folder, files, home, own = self.experiment.folder, {**bot.files}, bot.home, set[str]()

        def take(text: str) -> str:
            """A full path is left for every node to have, as tablebases are too large to travel."""
            if Path(text).is_absolute() or not (home and is_file(path := absolute(folder / text))):
                return text
            if bot.source:
                own.add(str(path))
                return home.name_of(str(path))
            files[name := place(Path(text), folder)] = path
            return name

        try:
            bot = replace(bot, settings=self.game.equip(self._options, table, take), files=files)
        except InputError as error:
            raise InputError(f"the engine {bot.name}: {error}") from None
        return replace(bot, source=with_data(bot, Observation(opened=own))[0]) if own else bot

    def _sources(self, table: EngineTable | None) -> Sources:
        program = {
            "command": table and table.command,
            "source": None,
            "genes": {},
            "openbench": None,
            "build": (table and table.build) or self.experiment.build,
        }
        return Sources(self.experiment.model_copy(update=program))

    def _offered(self, bot: ProgramBot, names: Iterable[str]) -> dict[str, Gene]:
        """Its marks, and options of the other names. It is asked now, in a copy of its files."""
        marks = {name: bot.genes[name] for name in (bot.source.marks if bot.source else ())}
        if not (names := [name for name in names if name not in marks]):
            return marks
        files, build = Bundle.read(self._listed | bot.files), None
        if (command := self.experiment.build) and not bot.source:
            self._receipt = TreeBuild(command, self._receipt).of(files).receipt
            build = TreeBuild(command, self._receipt)

        def ask(engine: ProgramBot, folder: Path) -> dict[str, Gene]:
            (game := self.game.under(self.game.terms)).prepare(folder)
            with contextlib.closing(game):
                return marks | game.genes_of(engine, names)

        try:
            with temporary_folder() as folder:
                files.install(folder, build)
                return ask(bot, folder)
        except InputError:
            # It may not start without a file that no trial game has shown yet.
            assert bot.home
            with (
                contextlib.suppress(InputError, GameError),
                opened(bot.home) as home,
                traced(files, build, {PLAYER: home}, bot) as tracing,
            ):
                return ask(tracing.bot or bot, tracing.top)
            raise


def _as_int(gene: Gene) -> Gene:
    bounds = {"min": float(math.ceil(gene.min)), "max": float(math.floor(gene.max))}
    return gene.model_copy(update={"type": "int", "default": round(float(gene.default)), **bounds})


def _with_digest(bot: ProgramBot) -> ProgramBot:
    spans = [(name, g.default, g.min, g.max, g.tune) for name, g in bot.genes.items()]
    parts = [bot.source.digest, spans] if bot.source else spans
    digest = hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:8]
    return replace(bot, digest=digest)
