"""A bot as its files and commands. It needs nothing more of the folder that it came from."""

import hashlib
import json
import shutil
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from ..files.bundle import Bundle
from ..files.copy import Copy, copy_in
from ..files.home import Home
from . import cache
from .genome_copies import copy_for
from .languages.c import as_compiled
from .languages.java import for_quick_starts
from .links import link_to_home

INSTALLED = "_sources"  # in a run's copy of the user's files


class Source(BaseModel):
    """It can be pickled, and stored with `to_bytes`. Equal sources have the same `digest`."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, ser_json_bytes="base64", val_json_bytes="base64"
    )

    name: str  # for messages only
    files: dict[str, bytes]  # by their relative paths
    executable: tuple[str, ...] = ()
    # Those among them that only a string in its code names. `built` keeps what the build embeds,
    # and of the others only the hashes. If a game opens one, it comes along as `data`.
    named: tuple[str, ...] = ()
    left_out: dict[str, str] = {}
    build: str = ""  # a shell command, run among the files
    run: tuple[str, ...]  # the arguments that then start the bot there
    marks: tuple[str, ...] = ()  # the genes that it reads in place of marked constants
    # Where marks were rewritten: those files as their author wrote them, and the main one's name.
    as_written: dict[str, bytes] = {}
    main: str = ""
    receipt: cache.Receipt | None = None  # once it has been built
    # What it opens as it plays, with its inventory. This is no part of its build or its digest.
    data: dict[str, bytes] = {}
    executable_data: tuple[str, ...] = ()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls.model_validate_json(data)

    def to_bytes(self) -> bytes:
        return self.model_dump_json().encode()

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"Source({self.name!r}, {self.digest})"

    @cached_property
    def hashes(self) -> dict[str, str]:
        """Those of its files and, under absolute paths, of all else that its build read."""
        outside = self.receipt.outside if self.receipt else {}
        own = Bundle(self.files).hashes(self.files) | self.left_out
        return dict(sorted(own.items())) | outside

    @cached_property
    def digest(self) -> str:
        whole = json.dumps([self.hashes, sorted(self.executable), self.build, self.run])
        return hashlib.sha256(whole.encode()).hexdigest()[:16]

    @cached_property
    def key(self) -> str:
        """Equal for sources that can share a copy."""
        whole = json.dumps([self.digest, self.data_files.hashes(self.data)])
        return hashlib.sha256(whole.encode()).hexdigest()[:16]

    @property
    def data_files(self) -> Bundle:
        return Bundle(self.data, frozenset(self.executable_data))

    def changed(self, **fields: Any) -> Self:
        """Unlike `model_copy`, it works its hashes out anew."""
        return self.model_validate({n: getattr(self, n) for n in type(self).model_fields} | fields)

    def with_data(self, files: Bundle) -> Self:
        return self.changed(data={**files.contents}, executable_data=sorted(files.executable))

    def built(self) -> Self:
        """With the receipt of its build. Raises `InputError` with the compiler's words."""
        source = self._without(self.named)
        try:
            build = source.cached()
        except cache.BuildError:
            if not self.named:
                raise
            inputs = self.cached().inputs
            source = self._without({*self.named} - {*(inputs.opened if inputs else self.named)})
            build = source.cached()
        return source.changed(receipt=build.receipt)

    def _without(self, names: Collection[str]) -> Self:
        kept = {name: data for name, data in self.files.items() if name not in names}
        left_out = self.left_out | Bundle(self.files).hashes(names)
        return self.changed(files=kept, named=(), left_out=left_out)

    def cached(self) -> cache.Build:
        """Its build on this machine, which is made if need be."""
        files = Bundle(as_compiled(self.files), frozenset(self.executable))
        return cache.built(files, for_quick_starts(self.build), self.name, self.receipt)

    def copy_under(self, folder: Path) -> Copy:
        """A copy of its build and its data, so that no game alters the cache."""
        own = folder / INSTALLED / self.key
        if not self.has_copy_under(folder):
            build = self.cached()
            own.parent.mkdir(parents=True, exist_ok=True)
            with cache.locked(own.with_suffix(".lock")):
                if not self.has_copy_under(folder):
                    shutil.rmtree(own, ignore_errors=True)
                    build.copy_to(own)
                    self.data_files.install(own)
                    Copy(own)
                    own.with_suffix(".ready").touch()
        return copy_in(own)

    def has_copy_under(self, folder: Path) -> bool:
        return (folder / INSTALLED / f"{self.key}.ready").exists()

    def installed(self, folder: Path) -> Path:
        """Where it plays, given the run's copy of the user's files."""
        return self.copy_under(folder).top

    def installed_for(self, genome: Sequence[float], folder: Path, seats: int) -> Path:
        """As `installed`, but for this genome alone."""
        return copy_for(genome, self.installed(folder), seats)

    def kept_copy(self, genome: Sequence[float], home: Home) -> Path:
        """Where one genome plays outside any run. It stays in the cache, beside the build."""
        name = hashlib.sha256(json.dumps([home, *genome]).encode()).hexdigest()[:16]
        link_to_home(folder := self.installed(self.cached().folder / name), home)
        return folder
