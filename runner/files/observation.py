"""What a game or a bot was seen to use in a trial game."""

import hashlib
import os
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from ...engine.sources import cache_folder
from . import installed
from .bundle import MAX_BYTES, MAX_FILES
from .home import Home, holds_runs, is_excluded, is_within
from .installed import INTERPRETER, OWN_FOLDERS, Package, is_data, is_file
from .tracer import LISTED, LOOKED, RAN, READ, WROTE, listing, signature
from .trial_tracer import FETCHED
from .variables import variables_named_in

Uses = Mapping[str, list[str]]  # paths by effect
PACKAGE, EXISTS = "package ", "exists"

# An upgrade of the system must not end every run, so only a bot's own program counts among these.
_SYSTEM = re.compile(
    r"/(s?bin|lib\w*|etc|snap|var/(lib|cache)|nix|gnu)/|/usr/(?!local/|games/)"
    r"|/usr/local/(lib/(lib)?(python|node)|etc/|ssl/|share/)"
)


class Observation(BaseModel):
    """Of one owner: the game, or a bot. All are absolute paths, as they are at home."""

    opened: set[str] = set()  # in the copy, where they came from home
    probed: set[str] = set()  # files there that it only looked at
    listed: set[str] = set()  # folders there
    written: set[str] = set()
    outside: dict[str, str] = {}  # the hashes of the user's files that it used where they lie
    packages: dict[str, Package] = {}
    variables: dict[str, str] = {}  # the hash of each `$NAME` that its code may read
    imported: dict[str, str] = {}  # by top-level name, where a Python game's modules lie
    # What it depended on, even in vain. While none of it changes, it need not be observed again.
    states: dict[str, str] = {}

    @classmethod
    def of(cls, inside: Uses, outside: Uses, home: Home, program: str | None) -> Self:
        """From the tracer's report. `program` is the one that its command names on `PATH`."""
        opened, listed = {*inside.get(FETCHED, ())}, {*inside.get(LISTED, ())}
        written = {*inside.get(WROTE, ())}
        used = {*opened, *written, *inside.get(READ, ()), *inside.get(RAN, ())}
        probed = {p for p in {*inside.get(LOOKED, ())} - used if is_file(home.find(p) or "")}
        touched = {*used, *inside.get(LOOKED, ())}
        for folder in listed:  # as `ls -l` does, which is no interest in any one file
            if (
                len(entries := {*filter(home.find, home.entries(folder))}) > 1
                and entries <= touched
            ):
                probed -= entries
        made = {*map(os.path.realpath, outside.get(WROTE, ()))}
        uses = {e: [p for p in outside[e] if os.path.realpath(p) not in made] for e in outside}
        files, packages = users_files(uses, program)
        folders = {*map(os.path.realpath, uses.get(LISTED, ()))}
        files |= siblings(files, folders, files, Home("/", ("/",)))
        keys = [f"inside {path}" for path in touched - written]
        keys += [f"inside-listing {folder}" for folder in listed]
        keys += [f"outside {p}" for e in (LOOKED, READ, RAN) for p in uses.get(e, ())]
        keys += [f"outside {p}" for p in (*files, *(own.witness for own in packages.values()))]
        keys += [f"outside-listing {folder}" for folder in uses.get(LISTED, ())]
        return cls(
            opened=opened,
            probed=probed,
            listed=listed,
            written=written,
            states={key: _state(key, home) for key in keys},
            outside={
                path: installed.quick_hash_of(path)
                for path in sorted(files)
                if not is_excluded(path, home.patterns)
            },
            packages=packages,
        )

    @property
    def is_blank(self) -> bool:
        """Whether no trial game stands behind it. Any program uses some path."""
        return not self.states

    def with_variables(self, files: Mapping[str, bytes], home: Home) -> Self:
        """`files` are those of its owner that it was given, and had no need to open at home."""
        paths = (Path(home.find(path) or path) for path in (*self.opened, *self.outside))
        small = (
            p for p in paths if is_file(p) and p.stat().st_size <= MAX_BYTES and not is_data(p)
        )
        named = variables_named_in(chain(files.items(), ((p.name, p.read_bytes()) for p in small)))
        kept = {name: x for name, x in named.items() if not is_excluded(name, home.patterns)}
        return self.model_copy(update={"variables": kept})

    def holds(self, home: Home) -> bool:
        return all(_state(key, home) == state for key, state in self.states.items())

    def __or__(self, other: Self) -> Self:
        return self.model_copy(update={key: own | getattr(other, key) for key, own in self})

    def outside_identity(self, home: Home) -> dict[str, str]:
        """All that identifies its owner, but is not in the copy."""
        versions = {PACKAGE + name: package.version for name, package in self.packages.items()}
        found = dict.fromkeys(map(home.name_of, self.probed - self.opened), EXISTS)
        return dict(sorted((self.outside | versions | found | self.variables).items()))


def siblings(opened: set[str], listed: set[str], all_files: Iterable[str], home: Home) -> set[str]:
    """The rest of a series from which each game picks its own file, such as a folder of maps.

    Files form a series if two were opened whose names differ only in digits, or if they share a
    suffix in a subfolder that was listed and holds no code.
    """
    with_code = {str(Path(p).parent) for p in all_files if _is_code(home.find(p) or p)}

    def series_of(path: Path) -> Iterator[tuple[str, str]]:
        yield (folder := str(path.parent)), re.sub(r"\d+", "0", path.name)
        if (
            path.suffix
            and folder in listed
            and folder not in with_code
            and not is_within(home.top, folder)
        ):
            yield folder, f"*{path.suffix}"

    counts = Counter(series for path in opened for series in series_of(Path(path)))
    wanted = {s for s, n in counts.items() if n > 1 or s[1].startswith("*")}
    sizes = {}
    for folder in {folder for folder, _ in wanted}:
        for path in home.entries(folder):
            original = home.find(path) if wanted.intersection(series_of(Path(path))) else None
            if original and is_file(original) and not installed.is_private(original):
                sizes[path] = Path(original).stat().st_size
    fits = len(sizes) <= MAX_FILES // 2 and sum(sizes.values()) <= MAX_BYTES // 2
    return {*sizes} if fits else set()


def _is_code(file: str) -> bool:
    return file.endswith((".py", ".js", ".jar", ".class", ".so")) or os.access(file, os.X_OK)


def is_systems(path: str) -> bool:
    return _SYSTEM.match(os.path.realpath(path)) is not None


def users_files(uses: Uses, program: str | None) -> tuple[set[str], dict[str, Package]]:
    """Those that belong neither to the system nor to an interpreter, and Python's packages."""
    run = [*uses.get(RAN, ()), sys.executable]
    tools = {
        *filter(installed.is_installation, installed.folders_above(run) - {Path("/usr/local")})
    }
    caches = cache_folder(), Path(os.getenv("XDG_CACHE_HOME") or Path.home() / ".cache")
    ours = (Path(__file__).parents[2] / name for name in OWN_FOLDERS)
    others = [str(folder.resolve()) for folder in (*tools, *caches, *ours)]
    used = map(installed.source_of, (*uses.get(READ, ()), *uses.get(RAN, ())))
    files = {*filter(is_file, map(os.path.normpath, used))}
    packages, loose = installed.packages_of(files)
    found = {path for path in loose if not (_SYSTEM.match(path) or "/tiltyard/" in path)}
    for path in (path for path in files if not installed.is_in_site(path)):
        real = os.path.realpath(path)
        is_other = is_systems(path) or any(is_within(real, folder) for folder in others)
        # What `conda install` or `pip install` has put beside an interpreter may be a bot.
        is_added = (
            path in run and Path(real).parent.name == "bin" and Path(real).parents[1] in tools
        )
        is_own = is_added or path == program or not is_other
        is_tool = INTERPRETER.fullmatch(Path(real).name) or Path(path).name == "env"
        if is_own and not (path in run and is_tool) and "/__pycache__/" not in path:
            found.add(path)
    return found, packages


def _state(key: str, home: Home) -> str:
    """A key is a word for what is meant, and a path."""
    what, _, path = key.partition(" ")
    if what.startswith("outside"):
        return listing(path) if what == "outside-listing" else signature(path)
    if what == "inside-listing":
        entries = [p for p in home.entries(path) if not holds_runs(home.find(p) or "runs")]
        return hashlib.sha256(ascii(entries).encode()).hexdigest()[:16]
    original = home.find(path) or ""
    return home.commit if home.is_committed(original) else signature(original)
