"""Telling the user's own files from those of the system, of tools and of Python's packages."""

import contextlib
import hashlib
import os
import re
from collections.abc import Iterable
from importlib.util import source_from_cache
from pathlib import Path
from typing import NamedTuple

# Those of the package `tiltyard`.
OWN_FOLDERS = ("engine", "ai", "runner", "cluster", "evolution", "analytics", "web", "cli")
INTERPRETER = re.compile(
    r"(python|pypy|java|node|deno|bun|ruby|perl|php|lua|luajit|julia|dotnet|mono|bash|sh)[\d.]*"
)
# A larger file outside the copy, such as a tablebase, is known by its size and by samples.
LARGEST_HASHED, SAMPLES, SAMPLE_BYTES = 2**26, 64, 2**16

# A folder that has one of these is an installed compiler or interpreter, or manages several.
_MARKS = ("conda-meta", "pyvenv.cfg", "shims", "Cellar", "include/node", "share/cmake-*")
_MARKS += ("lib/gcc", "lib/clang", "lib/rustlib", "lib/jvm.cfg", "lib/py*/os.py")
_IN_SITE = re.compile(r"(.*/(?:site|dist)-packages)/([^/]+)")
# What any Python reads as it starts, or as it looks for entry points.
_NO_PACKAGE = re.compile(r".*\.(pth|dist-info|egg-info)|_(_editable__|distutils_hack|virtualenv).*")
# How programs, objects, static libraries and Java's classes begin, on Linux and on macOS.
_COMPILED = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"!<ar", b"\xca\xfe\xba\xbe", b"BC\xc0\xde")


class Package(NamedTuple):
    """One of Python's, as it is installed."""

    version: str  # with a hash, if it was installed from a folder or a URL
    witness: str  # a file that changes, or goes, when the package does


def folders_above(programs: Iterable[str]) -> set[Path]:
    """Those that could be the installation of one of these programs."""
    home, run = Path.home().resolve(), [Path(program) for program in programs if is_file(program)]
    above = {f.resolve() for path in run for f in (*path.parents, *path.resolve().parents)}
    return above - {home, home / ".local", Path("/"), Path("/usr")}


def is_installation(folder: Path) -> bool:
    return any(any(folder.glob(mark)) for mark in _MARKS)


def is_in_site(path: str) -> bool:
    return _IN_SITE.match(path) is not None


def packages_of(paths: Iterable[str]) -> tuple[dict[str, Package], list[str]]:
    """By name, the packages to which these files belong. Then the files that belong to none."""
    by_top: dict[tuple[str, str], list[str]] = {}
    for path in paths:
        if (found := _IN_SITE.match(path)) and not _NO_PACKAGE.fullmatch(found[2]):
            by_top.setdefault((found[1], found[2]), []).append(path)
    packages, loose = {}, dict(by_top)
    for site in {site for site, _ in by_top}:
        tops = [top for own, top in by_top if own == site]
        for record in Path(site).glob("*.dist-info/RECORD"):
            lines = b"\n" + record.read_bytes()
            for top in tops:
                if any(os.fsencode(f"\n{top}{end}") in lines for end in "/,"):
                    packages |= package_at(record.parent)
                    loose.pop((site, top), None)
    return packages, [path for own in loose.values() for path in own]


def package_at(info: Path) -> dict[str, Package]:
    """By its name. A package of the user's own often changes under one version."""
    name, _, version = info.stem.lower().partition("-")
    if name == "tiltyard":  # its runs go on after an upgrade
        return {}
    if not (info / "direct_url.json").exists():
        return {name: Package(version, str(info / "METADATA"))}
    return {name: Package(f"{version} ({hash_of(info / 'RECORD')[:8]})", str(info / "RECORD"))}


def source_of(path: str) -> str:
    """Python reads a module or its bytecode, as it happens."""
    with contextlib.suppress(ValueError):
        return source_from_cache(path)
    return path


def is_file(path: str | Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 - Path.is_file raises on a very long word


def is_private(path: str) -> bool:
    """Whether only its owner may read it."""
    return not Path(path).stat().st_mode & 0o044


def is_compiled(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in _COMPILED


def is_data(file: Path) -> bool:
    is_code = file.suffix in (".py", ".js") or os.access(file, os.X_OK) or not is_file(file)
    is_setting = any(part.startswith(".") for part in file.parts)
    return not (is_code or is_setting or is_compiled(file))


def hash_of(path: str | Path) -> str:
    """As `Bundle.hashes` gives it. It is empty if there is no such file."""
    with contextlib.suppress(OSError), Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    return ""


def quick_hash_of(path: str) -> str:
    """The same, but quick for a file of any size."""
    with contextlib.suppress(OSError), Path(path).open("rb") as file:
        if (size := os.fstat(file.fileno()).st_size) > LARGEST_HASHED:
            starts = ((size - SAMPLE_BYTES) * n // (SAMPLES - 1) for n in range(SAMPLES))
            samples = b"".join(os.pread(file.fileno(), SAMPLE_BYTES, start) for start in starts)
            return hashlib.sha256(b"%d " % size + samples).hexdigest()[:16]
    return hash_of(path)
