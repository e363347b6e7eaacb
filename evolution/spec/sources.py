"""Bots that are given as sources: an experiment's `source`, `src:FILE` and `git:REV`."""

import contextlib
import re
import shlex
from collections.abc import Mapping
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path

from ...ai.errors import InputError
from ...ai.game import Bot
from ...runner.files import bundle
from ...runner.files.bundle import Bundle, Files
from ...runner.files.home import OUTSIDE, Home, tracked
from ...runner.programs.bot import ProgramBot
from ...runner.programs.commands.names import environment_names
from ...runner.sources.archives import is_archive, main_file
from ...runner.sources.cache import BuildError, MissingTool
from ...runner.sources.commits import Checkout, checked_out
from ...runner.sources.dead_marks import refuse_dead_marks
from ...runner.sources.languages.language import existing
from ...runner.sources.marks import read_marks
from ...runner.sources.project import Project
from ...runner.sources.source import Source
from ...runner.sources.tuning import blame, reading_genes
from .experiment import Experiment
from .genes import adjusted
from .programs import program, program_genes

# A colon may also stand in a revision's braces, as in `main@{12:30}`.
_REVISION = re.compile(r"((?:\{[^{}]*\}|[^:])*)(?::(.*))?", re.DOTALL)


class Use(Enum):
    """What a source's marks mean where it plays."""

    AS_WRITTEN = auto()  # its marks are mere comments
    WITH_GENES = auto()  # its marks are its genes
    TUNED = auto()  # and the experiment's `[genes]` adjust those


class Sources:
    """Each is built here and now, so that a mistake shows at once."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self._made: dict[str, Source] = {}  # by the digest that each had before it was built

    def own(self) -> ProgramBot:
        """The experiment's `source`. If it has marks, `[genes]` can only adjust those."""
        experiment = self._experiment
        read = self._read(experiment.source or "", experiment.base("source"))
        return replace(self._bot("default", *read, Use.TUNED), digest="")

    def from_file(self, name: str, base: Path, use: Use) -> ProgramBot:
        return self._bot(f"src:{name}", *self._read(name, base), use)

    def from_commit(
        self, text: str, base: Path, use: Use, beside: Mapping[str, Path]
    ) -> tuple[str, ProgramBot]:
        """The label and the bot of `git:REV` or `git:REV:PATH`.

        `beside` are the sources that were named with it, and the folders where those names start.
        """
        experiment, parts = self._experiment, _REVISION.fullmatch(text)
        assert parts
        revision, path = parts[1].strip(), (parts[2] or "").strip()
        if not revision or "\0" in text:
            raise InputError("name a commit, as in git:HEAD~1 or git:v2:bot.cpp")
        if name := path:
            what = f"src:{path}"
        elif experiment.has_program:
            what, name = "default", experiment.source
            base = experiment.base("source" if name else "command")
        elif len(beside) == 1:
            ((name, base),) = beside.items()
            what = f"src:{name}"
        else:
            raise InputError(
                f"cannot tell which file git:{revision} means. Name it, as in"
                f" git:{revision}:{next(iter(beside), 'bot.cpp')}, or set `source` in an experiment"
            )
        main = base / Path(name or ".").expanduser()
        with checked_out(revision, main.parent if name else base) as checkout:
            short = checkout.commit[:7]
            shown = short if checkout.commit.startswith(revision) else f"{revision}@{short}"
            label = f"git:{shown}" + (f":{path}" if path else "")
            if not name:
                return label, self._program_at(checkout, label)
            # Git itself starts such a path at the top of the repository.
            from_top = [checkout.top / path] if path and not Path(path).is_absolute() else []
            places, whose = [checkout.of(main), *from_top], f"{name} of {shown}"
            if archive := next(filter(is_archive, places), None):
                return label, self._bot(what, *_read_archive(archive, whose), use)
            if not (found := existing(main_file(place, whose) for place in places)):
                raise InputError(f"the commit {shown} has no file {name}")
            project = Project.read(found[0], whose)
            bot = self._bot(what, project, self._listed_at(checkout), base, use)
            return label, replace(bot, home=bot.home and checkout.home(bot.home))

    @property
    def _folder(self) -> Path:
        return self._experiment.base("files")

    def _is_marked(self, what: str, project: Project) -> bool:
        """Whether `[genes]` adjusts the marks of `source`, which today may be half written."""
        experiment = self._experiment
        if not (experiment.source and experiment.genes):
            return False
        try:
            if what == "default" and read_marks(project):
                return True
            return bool(read_marks(self._read(experiment.source, experiment.base("source"))[0]))
        except InputError:
            return True

    def _read(self, name: str, base: Path) -> tuple[Project, Files, Path]:
        """A bot's code, the files that come along in any case, and where it would be started."""
        if not name.strip():
            raise InputError("a source needs the name of its file, as in src:bot.cpp")
        if is_archive(path := base / Path(name).expanduser()):
            return _read_archive(path, name)
        main, patterns = main_file(path, name), self._experiment.files
        project = Project.read(main, name if main == path else str(Path(name, main.name)))
        listed = bundle.without_excluded(bundle.listed(patterns, self._folder), patterns)
        return project, listed, base

    def _bot(self, what: str, project: Project, listed: Files, base: Path, use: Use) -> ProgramBot:
        """`base` is where the name of its file starts."""

        def pack(project: Project) -> Source:
            return project.source(self._experiment.languages, listed)

        experiment = self._experiment
        if not (marks := {} if use == Use.AS_WRITTEN else read_marks(project)):
            # Where [genes] only adjusts the marks of `source`, it declares nothing for others.
            genes = {} if self._is_marked(what, project) else program_genes(experiment)
            source = self._built(pack(project))
        else:
            genes = {name: mark.gene for name, mark in marks.items()}
            if use == Use.TUNED and (what == "default" or not experiment.has_program):
                genes = adjusted(Bot("", genes=genes), experiment).genes
            variables = environment_names(genes)
            source = pack(reading_genes(project, marks, variables))
            as_written = {n: x for n, x in pack(project).files.items() if source.files.get(n) != x}
            try:
                source = self._built(source.changed(marks=tuple(marks), as_written=as_written))
            except BuildError:
                raise blame(project, marks, variables, pack) from None
            if source.receipt:
                refuse_dead_marks(project, marks, source, pack)
        # By hand, it might be started from any of these.
        home = Home.of([project.top(listed), project.main.parent, base], experiment.files)
        return replace(ProgramBot.from_source(what, source, genes), home=home)

    def _program_at(self, checkout: Checkout, label: str) -> ProgramBot:
        """Today's `command`, `build` and `files`, on the files of the commit."""
        experiment, text = self._experiment, self._experiment.command or ""
        base = experiment.base("command")
        try:
            bot = program(text, checkout.of(base), experiment)
        except InputError as error:
            said = str(error).replace(str(checkout.top), str(checkout.repository))
            raise InputError(f"{label}: {said}") from None
        for file in bot.files.values():
            if not file.is_relative_to(checkout.top) and file.is_relative_to(checkout.repository):
                raise InputError(f"{label} needs a relative path to {file} in `command`")
        files = self._listed_at(checkout) | bot.files
        lacking = [word for word in shlex.split(text)[1:] if existing([base / word])]
        lacking = [word for word in lacking if not existing([checkout.of(base) / word])]
        if not files or (lacking and not experiment.build):
            raise InputError(f"the commit of {label} has no {(lacking or ['file of the bot'])[0]}")

        def steady(name: str) -> str:
            return name.replace(f"{OUTSIDE}{checkout.top}", OUTSIDE)

        copy = Bundle.read({steady(name): file for name, file in files.items()})
        source = Source(
            name=label,
            files={**copy.contents},
            executable=tuple(sorted(copy.executable)),
            build=experiment.build or "",
            run=tuple(map(steady, bot.command)),
        )
        source = self._built(source)
        bot = ProgramBot.from_source("default", source, bot.genes)
        return replace(bot, home=checkout.home(Home.of([base], experiment.files)))

    def _listed_at(self, checkout: Checkout) -> Files:
        """What `files` lists in the commit, or else untracked in the working tree."""
        patterns, files = self._experiment.files, {}
        for pattern in patterns:
            try:
                files |= bundle.listed([pattern], checkout.of(self._folder))
            except InputError:
                with contextlib.suppress(InputError):
                    files |= self._untracked(pattern, checkout)
        return bundle.without_excluded(files, patterns)

    def _untracked(self, pattern: str, checkout: Checkout) -> Files:
        """Each is put into the checkout, as if the commit had it."""
        files = {}
        for name, path in bundle.listed([pattern], self._folder).items():
            place = checkout.of(self._folder) / name
            if place.relative_to(checkout.top).as_posix() not in tracked(str(checkout.top)):
                place.parent.mkdir(parents=True, exist_ok=True)
                place.unlink(missing_ok=True)
                place.symlink_to(path.absolute())
                files[name] = place
        return files

    def _built(self, source: Source) -> Source:
        """A machine that only drives a cluster needs no compiler."""
        try:
            if source.digest not in self._made:
                self._made[source.digest] = source.built()
        except MissingTool:
            if not self._experiment.is_for_cluster:
                raise
        return self._made.get(source.digest, source)


def _read_archive(archive: Path, name: str) -> tuple[Project, Files, Path]:
    """It takes all of its own files along, and finds no others."""
    main = main_file(archive, name)
    return Project.read(main, f"{name}/{main.name}"), bundle.listed(["."], main.parent), main.parent
