"""A game between programs as a run keeps it, and whether this user's own command has stored it."""

import contextlib
from pathlib import Path

from pydantic import BaseModel

from ...engine.sources import cache_folder
from ...runner.specs import StoredSpec
from .contents import Digest, KeptFiles


class KeptGame(BaseModel):
    """The game, with the files and the build of its referee."""

    game: StoredSpec
    files: KeptFiles
    build: str | None = None


def mark_as_own(digest: Digest) -> None:
    """Whoever can write to a run's folder can put any program there. These are the user's own."""
    with contextlib.suppress(OSError):
        (mark := _mark(digest)).parent.mkdir(parents=True, exist_ok=True)
        mark.touch()


def is_own(digest: Digest) -> bool:
    return _mark(digest).exists()


def _mark(digest: Digest) -> Path:
    return cache_folder() / "own-programs" / digest
