"""The plug-ins of this Python: the entry points of the group `tiltyard.games`."""

import contextlib
import hashlib
import re
import sys
import traceback
from dataclasses import dataclass
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from ...ai.errors import InputError
from ...ai.game import Game
from ...engine.sources import revision
from ..files.bundle import MAX_FILES, Files, walk
from .contract import flaws

GROUP = "tiltyard.games"
# Where a plug-in's files stand in a run's copy of the user's files.
FOLDER = "_plugin"
# What an installer writes beside a package's own files.
_INSTALLERS = re.compile(r"^\.\./|\.dist-info/|__pycache__/|\.pth$")


@dataclass(frozen=True)
class Plugin:
    """An entry point, as plain text that can travel to where its package is not installed."""

    name: str
    target: str  # as `module:object`
    distribution: str
    version: str
    requirements: tuple[str, ...]  # other than Tiltyard

    @classmethod
    def of(cls, entry: metadata.EntryPoint) -> Self:
        assert entry.dist
        lines = entry.dist.requires or ()
        needed = [r for r in lines if not re.search(r"(?i)^tiltyard(?![\w.-])|extra ==", r)]
        name, version = entry.dist.name, entry.dist.version
        return cls(entry.name.lower(), entry.value, name, version, tuple(needed))

    @property
    def is_ours(self) -> bool:
        """Tiltyard's code is on every node as it is, and its runs go on after an upgrade."""
        return self.distribution == "tiltyard"

    @property
    def package(self) -> str:
        return self.distribution if self.is_ours else f"{self.distribution} {self.version}"

    def required_versions(self) -> dict[str, str]:
        """Of those packages that it requires, and that are installed."""
        versions = {}
        for line in () if self.is_ours else self.requirements:
            with contextlib.suppress(metadata.PackageNotFoundError):
                name = re.split(r"[^\w.-]", line)[0].lower()
                versions[name] = metadata.version(name)
        return versions

    def broken(self, reason: str) -> InputError:
        return InputError(
            f"the game {self.name!r} of the package {self.package} cannot be used: {reason}"
        )

    def load(self) -> Game:
        try:
            with contextlib.redirect_stdout(sys.stderr):  # stdout is for results
                found = self._entry.load()
                is_class = isinstance(found, type) and issubclass(found, Game)
                game: Any = found() if is_class else found
                flaw = next(flaws(game, self.name), None)
        except (Exception, SystemExit) as error:
            raise self.broken(f"loading {self.target} failed with {_said(error)}") from error
        if flaw:
            raise self.broken(f"{self.target} {flaw}.")
        return game

    def files(self) -> Files:
        """Its package's modules and data, by their paths below `site-packages`. Load it first."""
        if self.is_ours:
            return {}
        distribution, module = metadata.distribution(self.distribution), self._entry.module
        entry = Path(sys.modules[module].__file__ or "")
        listed = distribution.files if distribution.read_text("RECORD") else None
        files = {
            file.as_posix(): path
            for file in listed or ()
            if not _INSTALLERS.search(file.as_posix()) and (path := Path(file.locate())).is_file()
        }
        if entry not in files.values():  # an editable install lists only its link to the sources
            tops = [
                module.partition(".")[0],
                *(distribution.read_text("top_level.txt") or "").split(),
            ]
            files = {name: path for top in tops for name, path in _sources(top, entry).items()}
        if entry not in files.values():
            raise self.broken(f"{entry} is not among its files. Install it without --editable.")
        return files

    def metadata_file(self) -> dict[str, bytes]:
        """For the run's copy, since many a package asks `importlib.metadata` for its version."""
        folder = re.sub(r"[-_.]+", "_", self.distribution).lower()
        text = f"Metadata-Version: 2.1\nName: {self.distribution}\nVersion: {self.version}\n"
        return {} if self.is_ours else {f"{FOLDER}/{folder}.dist-info/METADATA": text.encode()}

    def revision(self) -> str:
        """A hash of its `files`."""
        if self.is_ours:
            return revision(Path(sys.modules[self._entry.module].__file__ or "").resolve().parent)
        digest = hashlib.sha256()
        for name, path in sorted(self.files().items()):
            digest.update(name.encode() + b"\0" + path.read_bytes())
        return digest.hexdigest()[:16]

    @property
    def _entry(self) -> metadata.EntryPoint:
        return metadata.EntryPoint(self.name, self.target, GROUP)


def installed() -> list[Plugin]:
    """This imports none of them."""
    plugins = map(Plugin.of, metadata.entry_points(group=GROUP))
    return sorted(plugins, key=lambda plugin: (plugin.name, plugin.distribution))


def _sources(top: str, entry: Path) -> Files:
    """The files of a top-level module or package, wherever Python imports it from."""
    if (spec := find_spec(top)) is None:
        return {}
    if spec.submodule_search_locations is None:
        return {Path(spec.origin).name: Path(spec.origin)} if spec.origin else {}
    folders = [Path(folder) for folder in spec.submodule_search_locations]
    # The other folders of a namespace package are other distributions'.
    own = [folder for folder in folders if entry.is_relative_to(folder)] or folders
    return {
        f"{top}/{path.relative_to(folder).as_posix()}": path
        for folder in own
        for path in walk(folder, MAX_FILES)
    }


def _said(error: BaseException) -> str:
    """An exception in one line, with the place in the plug-in that raised it."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [f for f in frames if f.filename != __file__ and "importlib" not in f.filename]
    place = f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {' '.join(str(error).split())}{place}"
