"""What a copy leaves out, and the taking along of what a trial game has opened."""

import os
import platform
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import BaseModel

from ...ai.errors import InputError
from .bundle import INVENTORY, MAX_FILES, Bundle, Dates
from .home import Home, holds_runs, is_environment, is_within
from .installed import hash_of, is_compiled, is_data, is_file, is_private
from .observation import Observation, siblings
from .tracer import signature

# Folders that no game has entered are listed until there are this many placeholders.
MOST_PLACEHOLDERS = 500
# A folder above or beside the top gets placeholders only if it has at most this many entries.
MOST_NEIGHBOURS = 64


class OutsideFile(NamedTuple):
    """A file that games use where it lies."""

    hash: str
    signature: str
    # Other machines need the very same data, but may have their own programs and packages.
    is_data: bool


class Inventory(BaseModel):
    """It travels among the files, as `INVENTORY`. All paths are absolute, as they are at home."""

    top: str
    machine: str = ""
    folders: set[str] = set()  # those that exist in the copy, even if they are empty
    opened: set[str] = set()  # the files that are there because a game opened them
    written: set[str] = set()  # those that a game writes, which therefore get no placeholder
    private: set[str] = set()  # the names of the files that only their owner may read
    sizes: dict[str, int | None] = {}  # of each placeholder, and None for a listed folder
    unlisted: list[str] = []  # folders whose entries are not known
    environments: dict[str, str] = {}  # where each virtual environment lies
    outside: dict[str, OutsideFile] = {}
    variables: dict[str, str] = {}  # as in an `Observation`

    @classmethod
    def of(cls, files: Bundle) -> Self | None:
        data = files.contents.get(INVENTORY)
        return cls.model_validate_json(data) if data else None

    def added_to(self, files: Bundle) -> Bundle:
        return files.plus({INVENTORY: self.model_dump_json().encode()})


def with_opened(files: Bundle, home: Home, seen: Observation) -> tuple[Bundle, Bundle]:
    """With the files that were opened, and then those alone."""
    earlier = inventory.opened if (inventory := Inventory.of(files)) else set()
    known = {*map(home.path_of, files.contents), *seen.opened}
    paths = seen.opened and seen.opened | siblings(seen.opened | earlier, seen.listed, known, home)
    originals = {home.name_of(p): Path(found) for p in sorted(paths) if (found := home.find(p))}
    for name, original in originals.items():
        is_todays = home.commit and is_within(str(original), home.repository)
        if is_todays and is_compiled(original):
            raise InputError(
                f"the bot of commit {home.commit[:7]} uses {name}, which was compiled in the"
                " working tree. Set `build` to make it for each commit, or list it under `files`."
            )
        is_taken = name in files.contents and home.path_of(name) not in earlier
        if is_taken and files.hashes([name])[name] != hash_of(original):
            raise InputError(f"{original} and another file would both be copied as {name}.")
    fresh = {name: path for name, path in originals.items() if name not in files.contents}
    taken = Bundle.read(fresh)
    committed = {name: Dates() for name, path in fresh.items() if home.is_committed(str(path))}
    files = files.joined(replace(taken, dates={**taken.dates, **committed}))
    return files, files.only(originals)


def with_inventory(files: Bundle, home: Home, seen: Observation) -> Bundle:
    """With a placeholder for all that a game could still find at home. It adds to any it has."""
    inventory = Inventory.of(files) or Inventory(top=home.top, machine=platform.node())
    inventory.opened |= seen.opened
    inventory.written |= seen.written - seen.opened
    taken = {home.path_of(name) for name in files.contents if name != INVENTORY}
    private = (path for path in taken if (original := home.find(path)) and is_private(original))
    inventory.private |= {*map(home.name_of, private)}
    used = (*taken, *seen.probed, *inventory.written, home.top)
    near = {*map(os.path.dirname, used), home.top}
    above = {str(f) for path in near for f in Path(path).parents if is_within(str(f), home.top)}
    small = (f for f in near if is_within(f, home.top) or len(home.entries(f)) <= MOST_NEIGHBOURS)
    inventory.folders |= {*filter(home.find, (*small, *above, *seen.listed))}
    inventory.folders |= {p for p in seen.written if Path(home.find(p) or os.devnull).is_dir()}
    _list_placeholders(inventory, home, taken | inventory.written)
    hashes = {own.witness: hash_of(own.witness) for own in seen.packages.values()} | seen.outside
    for path, digest in hashes.items():
        is_shared = path in seen.outside and is_data(Path(path))
        inventory.outside.setdefault(path, OutsideFile(digest, signature(path), is_shared))
    inventory.variables |= seen.variables
    return inventory.added_to(files)


def observed_late(paths: Iterable[str], home: Home) -> Observation:
    """Of placeholders that a game has used. An unlisted folder is then listed."""
    files = {path for path in paths if is_file(home.find(path) or "")}
    return Observation(opened=files, listed={*paths} - files)


def _list_placeholders(inventory: Inventory, home: Home, skipped: set[str]) -> None:
    inventory.sizes, inventory.unlisted, inventory.environments = {}, [], {}
    waiting = deque(home.entries(folder) for folder in sorted(inventory.folders))
    room = MOST_PLACEHOLDERS
    while waiting:
        if len(paths := waiting.popleft()) > MAX_FILES:
            raise InputError(
                f"{Path(paths[0]).parent} has over {MAX_FILES:,} entries, and a run must know them"
                " all. Move those that no game needs into another folder."
            )
        for path in paths:
            if path in skipped or path in inventory.folders or not (original := home.find(path)):
                continue
            if is_file(original):
                inventory.sizes[path] = Path(original).stat().st_size
            elif is_environment(original):
                inventory.environments[path] = original
            elif not Path(original).is_dir():
                continue
            elif _may_list(path, original, home) and len(below := home.entries(path)) <= room:
                inventory.sizes[path], room = None, room - len(below)
                waiting.append(below)
            else:
                inventory.unlisted.append(path)


def _may_list(path: str, original: str, home: Home) -> bool:
    is_hidden = Path(path).name.startswith(".")
    return is_within(path, home.top) and not (is_hidden or holds_runs(original))
