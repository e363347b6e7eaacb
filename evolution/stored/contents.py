"""Files that a run keeps by their content: those of its game and its bots. None ever changes."""

import hashlib
from typing import Annotated, Self, TypeVar

from pydantic import BaseModel, StringConstraints, ValidationError

from ...analytics.errors import RunError
from ...analytics.store.interface import Store
from ...runner.files.bundle import Bundle
from ...runner.files.inventory import Inventory

CONTENTS = "contents"
Digest = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{32}$")]
M = TypeVar("M", bound=BaseModel)


def digest_of(data: bytes) -> Digest:
    return hashlib.sha256(data).hexdigest()[:32]


def keep(store: Store, data: bytes) -> Digest:
    store.write(f"{CONTENTS}/{(digest := digest_of(data))}", data)
    return digest


def kept(store: Store, digest: Digest) -> bytes:
    name = f"{CONTENTS}/{digest}"
    try:
        data = store.local_path(name).read_bytes()
    except FileNotFoundError:
        raise RunError(f"the run has lost {store.location}/{name}") from None
    if digest_of(data) != digest:
        raise RunError(f"{store.location}/{name} is damaged. Restore it from a copy.")
    return data


def parsed(model: type[M], data: bytes, where: str) -> M:
    try:
        return model.model_validate_json(data)
    except ValidationError as error:
        raise RunError(f"{where} is damaged, or was written by a later Tiltyard") from error


class KeptFiles(BaseModel):
    """A bundle whose files are stored in a run."""

    digests: dict[str, Digest]  # by relative path
    executable: list[str]

    @classmethod
    def of(cls, store: Store, files: Bundle) -> Self:
        """Versions of a bot share most of their files, which are stored once."""
        present = set(store.files(CONTENTS))
        digests = {name: digest_of(data) for name, data in files.contents.items()}
        for name, digest in digests.items():
            if digest not in present:
                present.add(keep(store, files.contents[name]))
        inventory = Inventory.of(files) if store.locks else None
        for name in inventory.private & digests.keys() if inventory else ():
            store.local_path(f"{CONTENTS}/{digests[name]}").chmod(0o600)
        return cls(digests=digests, executable=sorted(files.executable & digests.keys()))

    def read(self, store: Store) -> Bundle:
        contents = {name: kept(store, digest) for name, digest in self.digests.items()}
        return Bundle(contents, frozenset(self.executable))
