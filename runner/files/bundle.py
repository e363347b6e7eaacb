"""The user's files, copied when a run starts so that later edits change nothing."""

import hashlib
import itertools
import os
from collections import ChainMap, Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

from ...ai.errors import InputError
from .home import OUTSIDE, is_environment, is_excluded
from .spool import Spool

MAX_BYTES = 512 * 2**20
MAX_FILES = 20_000
MOST_SHOWN = 12
# The file that says what the copy leaves out.
INVENTORY = "_inventory.json"

Files = dict[str, Path]  # by their relative path in the copy
Builder = Callable[[Path], None]  # builds in a folder of files


class Dates(NamedTuple):
    """When a file was last saved, and when it last changed in any way, as by being moved here."""

    saved: float = 0
    changed: float = 0

    @classmethod
    def of(cls, path: str | Path) -> Self:
        status = Path(path).stat()
        return cls(status.st_mtime, max(status.st_ctime, Path(path).lstat().st_ctime))


@dataclass(frozen=True)
class Bundle:
    """Files by their names in the copy."""

    contents: Mapping[str, bytes] = field(default_factory=dict)
    executable: frozenset[str] = frozenset()
    dates: Mapping[str, Dates] = field(default_factory=dict)

    @classmethod
    def read(cls, files: Files) -> Self:
        try:
            sizes = {name: path.stat().st_size for name, path in files.items()}
            dates = {name: Dates.of(path) for name, path in files.items()}
            if len(sizes) > MAX_FILES or sum(sizes.values()) > MAX_BYTES:
                raise InputError(
                    f"a run can take {MAX_FILES:,} files and {MAX_BYTES >> 20} MiB along, and this "
                    f"one needs more. The largest is {max(sizes, key=sizes.__getitem__)}."
                )
            contents = Spool(dict(sorted(files.items())))
        except OSError as error:
            raise InputError(
                f"cannot read {error.filename or 'the files'}: {error.strerror}"
            ) from error
        executable = frozenset(name for name, path in files.items() if os.access(path, os.X_OK))
        return cls(contents, executable, dates)

    def __str__(self) -> str:
        """Empty if it has none of the user's files."""
        if not (names := sorted(self.contents.keys() - {INVENTORY})):
            return ""
        size = sum(len(self.contents[name]) for name in names)
        if len(names) > MOST_SHOWN:
            tops = Counter("".join(name.partition("/")[:2]) for name in names)
            names = [
                f"{top} ({n:,} {'file' if n == 1 else 'files'})" if top.endswith("/") else top
                for top, n in tops.items()
            ]
        amount = f"{size / 2**20:,.1f} MiB" if size >= 2**20 else f"{-(-size // 1024)} KiB"
        return f"Copied {_some(names)} ({amount})."

    def plus(self, contents: Mapping[str, bytes]) -> Self:
        return replace(self, contents=ChainMap(dict(contents), self.contents))  # pyright: ignore

    def joined(self, other: Self) -> Self:
        executable, dates = self.executable | other.executable, {**self.dates, **other.dates}
        contents = ChainMap(other.contents, self.contents)  # pyright: ignore[reportArgumentType]
        return replace(self, contents=contents, executable=executable, dates=dates)

    def only(self, names: Iterable[str]) -> Self:
        kept = _Selection(self.contents, sorted(names))
        dates = {name: own for name, own in self.dates.items() if name in kept}
        return replace(self, contents=kept, executable=self.executable & {*kept}, dates=dates)

    def without(self, names: Iterable[str]) -> Self:
        return self.only(self.contents.keys() - {*names})

    def hashes(self, names: Iterable[str]) -> dict[str, str]:
        return {n: hashlib.sha256(self.contents[n]).hexdigest()[:16] for n in sorted(names)}

    def install(self, folder: Path, build: Builder | None = None) -> None:
        install(self.contents.items(), self.executable, folder, build)


class _Selection(Mapping[str, bytes]):
    """Some of a bundle's contents, which stay where they are."""

    def __init__(self, contents: Mapping[str, bytes], names: Iterable[str]) -> None:
        self._contents, self._names = contents, dict.fromkeys(names)

    def __getitem__(self, name: str) -> bytes:
        if name not in self._names:
            raise KeyError(name)
        return self._contents[name]

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __reduce__(self) -> tuple[type, tuple[dict[str, bytes]]]:
        return dict, (dict(self),)


def install(
    parts: Iterable[tuple[str, bytes]],
    executable: frozenset[str],
    folder: Path,
    build: Builder | None,
) -> None:
    """Write files, each from one or more parts, and then build among them."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, own in itertools.groupby(parts, key=lambda part: part[0]):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            file.writelines(data for _, data in own)
        path.chmod(0o755 if name in executable else 0o644)
    if build:
        build(folder)


def absolute(path: Path) -> Path:
    """Links are not followed: a virtual environment's python is one, and works only as one."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def place(path: Path, base: Path) -> str:
    """Where a file stands in a run's copy. Files that were neighbours stay neighbours."""
    path, base = absolute(base / path), absolute(base)
    return path.relative_to(base).as_posix() if path.is_relative_to(base) else f"{OUTSIDE}{path}"


def listed(patterns: Iterable[str], base: Path) -> Files:
    """The files, folders and patterns of an experiment's `files`, whatever git ignores."""
    files = {}
    for pattern in (pattern for pattern in patterns if not pattern.startswith("!")):
        if Path(pattern).is_absolute() or ".." in Path(pattern).parts or not pattern:
            raise InputError(f"files: {pattern!r} must lie inside the experiment's folder")
        matches = [base / pattern] if (base / pattern).exists() else sorted(base.glob(pattern))
        if not matches:
            raise InputError(f"files: nothing in {base} matches {pattern!r}")
        for match in matches:
            files |= {path.relative_to(base).as_posix(): path for path in walk(match, MAX_FILES)}
    return files


def joined(*parts: Files) -> Files:
    files: Files = {}
    for name, path in (entry for part in parts for entry in part.items()):
        if (taken := files.setdefault(name, path)) != path and taken.resolve() != path.resolve():
            raise InputError(f"{taken} and {path} would both be copied as {name}. Rename one.")
    return files


def without_excluded(files: Files, patterns: Iterable[str]) -> Files:
    """Less what a `!pattern` of an experiment's `files` matches, or lies in such a folder."""
    patterns = list(patterns)
    return {name: path for name, path in files.items() if not is_excluded(name, patterns)}


def walk(entry: Path, limit: int) -> list[Path]:
    """The files at or under `entry`, or one more than the limit if there are too many."""

    def below(path: Path, above: frozenset[Path]) -> Iterator[Path]:
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in above:  # links make circles
            for child in sorted(filter(wanted, path.iterdir())):
                yield from below(child, above | {path.resolve()})

    return list(itertools.islice(below(entry, frozenset()), limit + 1))


def wanted(path: Path) -> bool:
    """Leaves out what is hidden or unreadable, virtual environments, caches and runs."""
    if path.name.startswith(".") or path.name == "__pycache__" or not os.access(path, os.R_OK):
        return False
    return not (is_environment(str(path)) or (path / "manifests").exists())


def _some(names: Iterable[str]) -> str:
    names = list(names)
    more = f" and {len(names) - MOST_SHOWN:,} more" if len(names) > MOST_SHOWN else ""
    return ", ".join(names[:MOST_SHOWN]) + more
