"""A commit: one numbered file that names everything in a run."""

import json
import re
import zipfile
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, StringConstraints, ValidationError

from ..errors import RunError
from ..verdict import Candidate, Verdict
from . import snapshot
from .interface import PARTIAL, Store
from .migrations import upgraded_manifest
from .schemas import FORMAT

FOLDER = "manifests"
OWN_FILE = re.compile(rf"\d{{12}}(-[0-9a-f]{{8}})?\.(parquet|npz|json)|\.[0-9a-f]{{32}}{PARTIAL}")
FileName = Annotated[str, StringConstraints(pattern=r"^\w+/[\w-]+\.\w+$")]
TableName = Annotated[str, StringConstraints(pattern=r"^[a-z_]+$")]
Status = Literal["running", "stopped", "failed", "finished"]


class DataFile(BaseModel):
    """One Parquet file of a run."""

    name: FileName
    rows: int
    size: int  # in bytes, which shows a file that was cut short or replaced
    # A sealed file stays for good. The others will be merged and then deleted.
    sealed: bool


class RunInfo(BaseModel):
    """What a run is and how it stands."""

    run_id: str
    kind: str
    game: str
    seed: int
    status: Status = "running"
    error: str | None = None  # why it failed
    started_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    identity: dict[str, Any]  # what must be the same to resume
    # Whether a command may add players to those. This follows from the kind, and is not stored.
    takes_newcomers: bool = Field(default=False, exclude=True)
    # The hashes of files outside its copy that its games have used, though no trial game did.
    late_files: dict[str, str] = {}
    config: dict[str, Any]  # the experiment, with every default filled in
    version: int = 1  # of the game
    revisions: list[str] = []  # of the rules and bots that have played
    bots: dict[str, dict[str, Any]] = {}  # each bot's genes, in the order of `players.genes`
    # Under `contents/`: the digests of its programs, by player id, and of their game.
    kept_bots: dict[int, str] = {}
    kept_game: str | None = None
    effects: list[dict[str, Any]] = []
    planned: int | None = None  # games in all. A league that gains players outgrows its budget
    result: dict[str, Any] | None = None
    verdict: Verdict | None = None  # as it stood at this commit, or shortly before
    candidates: list[Candidate] = []  # of a race, likewise
    # By player id: labels that replace the stored ones, as when a checkpoint becomes the champion.
    labels: dict[int, str] = {}

    @property
    def pair_games(self) -> int:
        """The games in a pair: one for each seat, or the two cases of a game of one seat."""
        return max(self.config["players"], 2)


class Manifest(BaseModel):
    """One commit: the run, the files of its tables, and the file of the driver's state."""

    format: int = FORMAT
    number: int
    written_at: datetime
    run: RunInfo
    tables: dict[TableName, list[DataFile]] = {}
    state: FileName | None = None

    def rows(self, table: str) -> int:
        return sum(file.rows for file in self.tables.get(table, []))

    def names(self) -> set[str]:
        """Every file of this commit."""
        names = {file.name for files in self.tables.values() for file in files}
        return names | {manifest_name(self.number)} | ({self.state} if self.state else set())


def manifest_name(number: int) -> str:
    return f"{FOLDER}/{number:012}.json"


def newest_number(store: Store) -> int | None:
    names = (name for name in store.files(FOLDER) if re.fullmatch(r"\d{12}\.json", name))
    return max((int(name[:12]) for name in names), default=None)


def read_manifest(store: Store) -> Manifest | None:
    """The newest commit, or None where there is no run."""
    missing = None
    while (number := newest_number(store)) is not None:
        where = f"{store.location}/{manifest_name(number)}"
        try:
            return _parse(store.read(manifest_name(number)), where)
        except FileNotFoundError:  # the driver has replaced it since the listing
            if number == missing:
                raise RunError(f"{where} is listed but cannot be read") from None
            missing = number
    return None


def read_state(store: Store, manifest: Manifest) -> Any:
    """The driver's state at a commit. Raises `FileNotFoundError` once there is a later one."""
    data = store.read(str(manifest.state))
    try:
        return snapshot.unpack(data)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise RunError(f"{store.location}/{manifest.state} is damaged") from error


def _parse(data: bytes, where: str) -> Manifest:
    try:
        fields = json.loads(data)
        if fields["format"] <= FORMAT:
            return Manifest.model_validate(upgraded_manifest(fields))
    except (ValueError, KeyError, TypeError, ValidationError) as error:
        raise RunError(f"{where} is damaged, or is not a Tiltyard manifest") from error
    raise RunError(
        f"{where} is in format {fields['format']}, and this Tiltyard reads up to format {FORMAT}. "
        "Upgrade Tiltyard to open it."
    )
