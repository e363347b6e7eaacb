"""A copy on a node: its layout, its placeholders, and the check that follows each batch.

FOLDER/_outside/        mirrors the machine's folders, so that `..` leads where it does at home
FOLDER/_placeholders/   the same, for what was left out
FOLDER/_placeholders/.gate   a link to its own folder. The copy's links all lead through it

A placeholder is a file of zeros, or for an unlisted folder a link to nowhere. Its access time is 0
until someone reads it or looks into it, so it costs a game nothing to be watched. While the gate's
access time is 0 too, none needs to be looked at.
"""

import contextlib
import functools
import os
import platform
import shutil
import tempfile
from pathlib import Path

from ...ai.errors import CopyError, InputError
from .bundle import INVENTORY
from .home import OUTSIDE
from .installed import quick_hash_of
from .inventory import Inventory
from .tracer import signature
from .variables import hash_of_variable

PLACEHOLDERS = "_placeholders"
_GATE = ".gate"
_LAID_OUT = "_laid_out.json"  # the inventory, from then on
# A bot may read all of a placeholder before the check after its batch.
LARGEST_PLACEHOLDER = 2**24
NAMES_SHOWN = 5
# It records access times, even where the disk is mounted with `noatime`.
_IN_MEMORY = Path("/dev/shm")


class Copy:
    """`top` is where games start. A folder without an inventory is a copy with nothing to check.

    The first process to open a folder lays it out, and must be alone in doing so.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, self.top, self.root = folder, folder, folder / OUTSIDE
        self.is_at_home, self._variables = False, dict[str, str]()
        self._watched: dict[str, str] = {}  # by path, where its placeholder lies
        self._outside, self._gate = {}, str(folder / PLACEHOLDERS / _GATE)
        if (folder / INVENTORY).exists():
            _lay_out(folder)
        if not (folder / _LAID_OUT).exists():
            return
        inventory = Inventory.model_validate_json((folder / _LAID_OUT).read_bytes())
        self.top, self._home = Path(f"{self.root}{inventory.top}"), inventory.top
        paths = [path for path, size in inventory.sizes.items() if size] + inventory.unlisted
        self._watched = {path: f"{folder / PLACEHOLDERS}{path}" for path in paths}
        self.is_at_home, self._variables = inventory.machine == platform.node(), inventory.variables
        self._outside = {p: f for p, f in inventory.outside.items() if self.is_at_home or f.is_data}

    def knows(self, path: str) -> bool:
        """Whether `check` looks after this file outside the copy."""
        return path in self._outside

    def check(self, owner: str = "") -> None:
        """Raise `CopyError` unless all games so far have found what they would find at home."""
        watched = self._watched if self._watched and _was_used(self._gate) else {}
        if missed := [path for path, place in watched.items() if _was_used(place)]:
            names = ", ".join(os.path.relpath(path, self._home) for path in missed[:NAMES_SHOWN])
            raise CopyError(
                f"a game needs {names}, which the trial game did not open, and which was therefore"
                " not copied. List it under `files`.",
                owner,
                missed,
            )
        for name in (n for n, digest in self._variables.items() if hash_of_variable(n) != digest):
            fate = "has another value" if hash_of_variable(name) else "is not set"
            raise CopyError(
                f"the code of a game or a bot names {name}, which {fate} on {platform.node()}. Set"
                " it there as it was, or hand the value over as an argument or an option. If it has"
                f' no effect on play, add "!{name}" to `files`.',
                owner,
            )
        for path, file in self._outside.items():
            if (now := signature(path)) == file.signature:
                continue
            if quick_hash_of(path) != file.hash:
                fate = "is not what it was" if now else "is missing"
                raise CopyError(
                    f"games use {path}, which {fate} on {platform.node()}. Put it back, or have it"
                    " copied by using a relative path. If it has no effect on play, add"
                    f' "!{path}" to `files`.',
                    owner,
                )
            self._outside[path] = file._replace(signature=now)


def top_of(folder: Path) -> Path:
    """Where games start in a folder, if it has been laid out. Unlike `Copy`, it changes nothing."""
    return Copy(folder).top if (folder / _LAID_OUT).exists() else folder


@functools.lru_cache(maxsize=2048)
def copy_in(folder: Path) -> Copy:
    return Copy(folder)


def _lay_out(folder: Path) -> None:
    """Move a folder's files to their places in the mirror, and add the placeholders."""
    inventory = Inventory.model_validate_json((folder / INVENTORY).read_bytes())
    root = folder / OUTSIDE
    top, has_outside = Path(f"{root}{inventory.top}"), root.exists()
    for file in filter(Path.is_file, (folder / name for name in inventory.private)):
        file.chmod(file.stat().st_mode & 0o700)
    entries = [entry for entry in folder.iterdir() if entry.name not in (OUTSIDE, INVENTORY)]
    top.mkdir(parents=True, exist_ok=True)
    for entry in entries:
        entry.replace(top / entry.name)
    if has_outside:
        (top / OUTSIDE).symlink_to(os.path.relpath(root, top))
    for path in inventory.folders:
        with contextlib.suppress(FileExistsError, NotADirectoryError):  # a build has made a file
            Path(f"{root}{path}").mkdir(parents=True, exist_ok=True)
    if inventory.sizes or inventory.unlisted or inventory.environments:
        _add_placeholders(inventory, root, _placeholder_folder(folder))
    (folder / INVENTORY).rename(folder / _LAID_OUT)


def _add_placeholders(inventory: Inventory, root: Path, store: Path) -> None:
    store.mkdir(exist_ok=True)
    (gate := store / _GATE).symlink_to(".")
    for path in sorted((*inventory.sizes, *inventory.unlisted, *inventory.environments)):
        placeholder, place = Path(f"{store}{path}"), Path(f"{root}{path}")
        placeholder.parent.mkdir(parents=True, exist_ok=True)
        if path not in inventory.sizes:
            placeholder.symlink_to(inventory.environments.get(path, "/nonexistent"))
        elif (size := inventory.sizes[path]) is None:
            placeholder.mkdir(exist_ok=True)
        else:
            placeholder.touch(0o755)
            os.truncate(placeholder, min(size, LARGEST_PLACEHOLDER))
        _mark_unused(placeholder)
        # A build may have made it, and what lies in a placeholder's folder needs no link.
        if place.parent.is_dir() and not os.path.lexists(place):
            place.symlink_to(inventory.environments.get(path) or f"{gate}{path}")
    _mark_unused(gate)
    gate.stat()
    if _was_used(str(gate)):
        _mark_unused(gate)
    else:  # this system does not record that a link was followed
        os.utime(gate, follow_symlinks=False)


def _placeholder_folder(folder: Path) -> Path:
    store = folder / PLACEHOLDERS
    if _records_reading(folder):
        return store
    if not (_IN_MEMORY.is_dir() and _records_reading(_IN_MEMORY)):
        raise InputError(
            f"{folder} is on a file system that records no access times, so nothing would show if a"
            " bot missed a file. Set TMPDIR to a folder on one that does."
        )
    for old in _IN_MEMORY.glob("tiltyard-placeholders-*"):
        with contextlib.suppress(OSError):
            if (old / ".copy").is_symlink() and not (old / ".copy").exists():
                shutil.rmtree(old)
    store.symlink_to(tempfile.mkdtemp(prefix="tiltyard-placeholders-", dir=_IN_MEMORY))
    (store / ".copy").symlink_to(folder.absolute())
    return store


def _records_reading(folder: Path) -> bool:
    with tempfile.NamedTemporaryFile(dir=folder, buffering=0) as probe:
        probe.write(b"0")
        _mark_unused(Path(probe.name))
        Path(probe.name).read_bytes()
        return _was_used(probe.name)


def _mark_unused(path: Path) -> None:
    os.utime(path, ns=(0, path.lstat().st_mtime_ns), follow_symlinks=False)


def _was_used(placeholder: str) -> bool:
    try:
        return os.lstat(placeholder).st_atime_ns != 0
    except FileNotFoundError:  # a bot has deleted it
        return False
