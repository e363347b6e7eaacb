"""What the players that an experiment names stand for. A subclass knows one kind of bot."""

import itertools
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ...ai.arrays import by_element
from ...ai.constraints import Constraints
from ...ai.errors import InputError
from ...ai.game import Bot, Game
from ...ai.genes import Gene, encode
from ...runner.catalogue import game_names
from ...runner.files.bundle import Bundle, Files, joined
from ...runner.files.home import Home
from ...runner.files.installed import is_file
from ...runner.programs.bot import ProgramBot, as_program, programs_among
from ...runner.sources.cache import TreeBuild
from ...runner.sources.source import Source
from ...runner.specs import GameSpec
from ..run.roster import Player
from ..stored.lookup import PREFIX, StoredPlayer, stored_player
from .experiment import Experiment, PlayerName
from .genome_file import GenomeFile
from .sources import Use

_LABELLED = re.compile(r"([^=:/]+)=(.+)", re.DOTALL)
_SOURCE = re.compile(r"(src|git):", re.IGNORECASE)
_DIGEST = re.compile(r"(@[0-9a-f]{8})+$")  # ends the id of a bot, which a genome file holds

# The sources that were named together with a commit, and the folders where those names start.
Beside = Mapping[str, Path]


class Resolver(ABC):
    """`game` is the experiment's as this machine loads it, and `home` is where that would run."""

    def __init__(self, experiment: Experiment, spec: GameSpec, game: Game, top: Path) -> None:
        self.experiment, self.spec, self.game = experiment, spec, game
        self.home = Home.of([top], experiment.files)
        # The source that `bot` or `from` has a training tune, and the key that names it.
        starts = ((_source(experiment.bot), "bot"), (_source(experiment.start), "from"))
        self._tuned, self._tuned_key = next((start for start in starts if start[0]), ("", ""))

    @cached_property
    def options(self) -> dict[str, Any]:
        return self.spec.checked_options(self.experiment.options)

    @cached_property
    def constraints(self) -> Constraints:
        genes = self._constrained
        constraints = Constraints(genes, self.experiment.constraints)
        if breach := constraints.breach(encode(genes, {})):
            raise InputError(f"the genome of defaults {breach}")
        return constraints

    @property
    def own_bot(self) -> Bot:
        """The one that the experiment's `bot` names."""
        is_tuned = self.experiment.bot == self._tuned
        return self._tuned_player.bot if is_tuned else self._bot(self.experiment.bot)

    def player(self, name: PlayerName, base: Path, beside: Iterable[PlayerName] = ()) -> Player:
        """`base` is where a relative path in `name` starts, and in those `beside` it."""
        if isinstance(name, Mapping):
            return self._with_genes("genome", self.own_bot, name)
        if (labelled := _LABELLED.fullmatch(name)) and not is_file(base / name):
            return self._labelled(labelled[1].strip(), labelled[2], base, beside)
        if name == self._tuned and self._tuned_key != "source" and _SOURCE.match(name):
            return self._tuned_player
        if _SOURCE.match(name):
            return self._built(name, base, Use.AS_WRITTEN, beside)
        if name.lower().startswith(PREFIX):
            return self._from_run(stored_player(name, base))
        if found := self._named(name, base):
            return self._with_genes(*found, {})
        return self._from_file(base / Path(name).expanduser())

    def players(
        self, names: Sequence[PlayerName], base: Path, taken: Iterable[str] = ()
    ) -> list[Player]:
        """Players with labels that differ: by their files' folders, or else as `default#2`."""
        by_label, taken = dict[str, Player](), set(taken)
        for player in _told_apart([self.player(name, base, names) for name in names]):
            label, number = player.label, 1
            while label in by_label or label in taken:
                number += 1
                label = f"{player.label}#{number}"
            by_label[label] = replace(player, label=label)
        return list(by_label.values())

    def seats(self, usual: int) -> int:
        seats, game = self.experiment.players or usual, self.game
        fits = game.min_seats <= seats <= game.max_seats and seats not in game.barred_seats
        if not (fits or (seats == 1 and game.may_seat_one)):
            raise InputError(
                f"{game.name} is for {game.seats_in_words} players, not {seats}. "
                "To compare more players than a game has seats, use `league`."
            )
        return seats

    def spec_for(self, has_programs: bool) -> GameSpec:
        """The game as it is sent to the workers."""
        return self.spec

    def cpus_for(self, players: Sequence[Player] | None) -> float:
        """Those that a game needs. An arena's players are None, as they may be any."""
        return self.spec_for(players is None or any(p.program for p in players)).traits.cpus

    def cluster_remarks(self, players: Sequence[Player]) -> list[str]:
        return []

    def copy_files(self, players: Sequence[Player]) -> Bundle:
        own = (bot.files for bot in programs_among(player.bot for player in players))
        files = joined(self.spec.files, self._files_of_command, *own)
        return Bundle.read(files).plus(self.spec.made_files())

    def tree_build(self, players: Sequence[Player], files: Bundle) -> TreeBuild | None:
        """The experiment's `build`, unless only commits need it. Those have run it themselves."""
        if not (command := self.experiment.build):
            return None
        sources = [bot.source for bot in programs_among(player.bot for player in players)]
        commits = [source for source in sources if source and source.build == command]
        if commits and all(sources) and not self._game_needs_build(commits, files):
            return None
        return TreeBuild(command)

    @property
    def _files_of_command(self) -> Files:
        """`build` may need these, though the experiment's `command` does not play."""
        return {}

    @abstractmethod
    def _game_needs_build(self, commits: Sequence[Source], files: Bundle) -> bool: ...

    @abstractmethod
    def _bot(self, name: str) -> Bot:
        """One that the game or the experiment declares."""

    @abstractmethod
    def _named(self, name: str, base: Path) -> tuple[str, Bot] | None:
        """The label and the bot, or None if this is the name of a genome file."""

    @abstractmethod
    def _from_source(self, name: str, base: Path, use: Use, beside: Beside) -> Player:
        """For `src:FILE` or `git:REV`."""

    @abstractmethod
    def _stored_program(self, bot: ProgramBot, player: StoredPlayer) -> ProgramBot:
        """For `run:DIR:LABEL`: the stored bot, as it is to play in this experiment."""

    def _labelled(self, label: str, name: str, base: Path, beside: Iterable[PlayerName]) -> Player:
        return replace(self.player(name, base, beside), label=label, source=None)

    def _from_run(self, player: StoredPlayer) -> Player:
        label, kept, run, store = player
        games = {run.game.lower(), self.game.name.lower()}
        if len(games) > 1 and games.intersection(game_names()):
            raise InputError(f"{label} of {store.location} plays {run.game}, not {self.game.name}")
        if kept.program:
            bot = self._stored_program(as_program(kept.playable(self.spec, store)), player)
            return Player(label, bot, tuple(encode(bot.genes, kept.genes)))
        return self._with_genes(label, self._games_bot(kept.bot.rpartition(":")[2]), kept.genes)

    def _games_bot(self, name: str) -> Bot:
        """The game's own, even where the experiment has put another in its place."""
        return self._bot(name)

    def _is_constrained(self, bot: Bot) -> bool:
        return bool(bot.genes) and list(bot.genes) == list(self._constrained)

    def _with_genes(self, label: str, bot: Bot, values: Mapping[str, Any]) -> Player:
        genome = tuple(encode(bot.genes, by_element(bot.genes, values)))
        if self._is_constrained(bot) and (breach := self.constraints.breach(genome)):
            raise InputError(f"{label} {breach}")
        return Player(label, bot, genome)

    @cached_property
    def _constrained(self) -> Mapping[str, Gene]:
        return self.own_bot.genes if self.experiment.constraints else {}

    @cached_property
    def _tuned_player(self) -> Player:
        player = self._built(self._tuned, self.experiment.base(self._tuned_key), Use.TUNED)
        if not player.bot.genes and self._tuned_key != "source":
            raise InputError(
                f"{self._tuned} has nothing to tune. Mark a constant, as in `// tune: 9..40`"
            )
        return player

    def _built(self, name: str, base: Path, use: Use, beside: Iterable[PlayerName] = ()) -> Player:
        named = [(self._tuned, self.experiment.base(self._tuned_key))]
        named += [(_source(other), base) for other in beside]
        files = {s[4:].strip(): folder for s, folder in named if s.lower().startswith("src:")}
        return self._from_source(name, base, use, files)

    def _from_file(self, path: Path) -> Player:
        file = GenomeFile.read(path)
        games = {(file.game or self.game.name).lower(), self.game.name.lower()}
        if len(games) > 1 and games.intersection(game_names()):
            raise InputError(f"{path} is a genome for {file.game}, not for {self.game.name}")
        try:
            bot = self._bot_of_genome(_DIGEST.sub("", file.bot)) if file.bot else self.own_bot
            return replace(self._with_genes(path.stem, bot, file.genes), source=path.resolve())
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def _bot_of_genome(self, name: str) -> Bot:
        """A genome of a source is played by that source as it is today."""
        if self._tuned and name == self._tuned_player.bot.name:
            return self._tuned_player.bot
        if (name := name.removeprefix("git:")).startswith("src:"):
            return self._built(name, Path.cwd(), Use.WITH_GENES).bot
        return self._bot(name)


def is_same_bot(bot: Bot, other: Bot) -> bool:
    """One engine may play with several sets of genes."""
    is_engine = isinstance(bot, ProgramBot) and bot.settings
    return bot.name == other.name if is_engine else bot == other


def _source(name: PlayerName | None) -> str:
    """The `src:FILE` or `git:REV` that it is, without any label, or else nothing."""
    text = name if isinstance(name, str) else ""
    text = labelled[2] if (labelled := _LABELLED.fullmatch(text)) else text
    return text if _SOURCE.match(text) else ""


def _told_apart(players: Sequence[Player]) -> list[Player]:
    """Genome files of one name are labelled with as many of their folders as tell them apart."""

    def label(player: Player) -> str:
        if not player.source:
            return player.label
        own = player.source.parent.parts
        others = {p.source.parent.parts for p in players if p.source and p.label == player.label}
        if not (others := others - {own}):
            return player.label
        depth = next(n for n in itertools.count(1) if all(o[-n:] != own[-n:] for o in others))
        return Path(*own[-depth:], player.label).as_posix()

    return [replace(player, label=label(player)) for player in players]
