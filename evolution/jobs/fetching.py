"""Bringing a job's run home: through the cluster's HTTP address, or from its bucket."""

import contextlib
import hashlib
import os
import re
import tempfile
import time
import zipfile
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import IO

from ...ai.errors import InputError
from ...analytics.errors import RunError, StorageError
from ...analytics.store.interface import Store
from ...analytics.store.locations import open_store
from ...analytics.store.manifest import Manifest, manifest_name, newest_number, read_manifest
from ...cluster.errors import ClusterError
from ...cluster.jobs import arrival
from ...cluster.jobs.client import JobList, Jobs, answer
from ...cluster.jobs.history import History
from ...cluster.machines.interface import state_folder
from ..kinds.arena.contents import CONTENTS
from ..kinds.arena.registry import REQUESTS
from .ledger import Places, cluster_runs, run_of

# How long the head keeps an archive for a client that has vanished.
OFFER_SECONDS = 6 * 3600
INVENTORY_SECONDS = 45
SAVED = "from-head"  # the folder in the bucket for copies of the runs on the head's disk
_ARENAS = (REQUESTS, CONTENTS)
# What a run holds outside its commits.
_BESIDE = re.compile(rf"(({'|'.join(_ARENAS)})/)?[^./][^/]*")


def fetch(jobs: JobList, job: str, out: str | None, is_kept: bool = True) -> tuple[str, Manifest]:
    """Copy the newest commit of a job's run to `out`, and give its place and that commit.

    Only a copy that is kept makes the run safe to lose with the head.
    """
    if isinstance(jobs, History):
        source = in_bucket(jobs, job)
        store = open_store(out or _usual_folder(source.location))
        return store.location, copy_run(source, store)
    assert isinstance(jobs, Jobs)
    with tempfile.TemporaryFile() as file:
        with jobs.short_job(["offer", "--", job], OFFER_SECONDS) as (offer, offered):
            if "refusal" in offered:
                raise InputError(offered["refusal"])
            manifest = Manifest.model_validate(offered["manifest"])
            store = open_store(out or _usual_folder(offered["run"]))
            _check_replaceable(store, manifest)
            jobs.head.download(str(offer.node), offered["archive"], file)
        try:
            with zipfile.ZipFile(file) as archive:
                _unpack(archive, manifest, store, is_kept)
        except zipfile.BadZipFile as error:
            raise ClusterError("the run was damaged on its way. Fetch it again.") from error
    return store.location, manifest


def in_bucket(history: History, job: str) -> Store:
    """A job's run, or the copy of it, as a cluster that is down has left it."""
    if "://" in (run := run_of(job, history.runs)).location:
        return run
    if "://" in (saved := history.state(history.get(job)).run):
        return open_store(saved)
    raise InputError(f"the run of {job} was only on the head, in {run.location}")


def copy_run(source: Store, target: Store) -> Manifest:
    with tempfile.TemporaryFile() as file:
        manifest = _pack(source, file)
        with zipfile.ZipFile(file) as archive:
            _unpack(archive, manifest, target)
    return manifest


class Saving:
    """On a cloud's head: copies the runs on its disk to the cluster's bucket, if it has one."""

    def __init__(self) -> None:
        self._runs = cluster_runs()
        self._places, self._on_disk = Places(self._runs), list[str]()
        self._copied: dict[str, str] = {}  # by the stamp of the commit

    def __call__(self) -> dict[str, str | None]:
        """Gives each run that has games, with the place of its newest commit in the bucket."""
        with contextlib.suppress(StorageError):
            self._on_disk = self._places.on_disk()
        return {run: self._saved(run, last) for run, last in _with_games(self._on_disk).items()}

    def _saved(self, run: str, last: Manifest) -> str | None:
        if "://" in self._runs.location and _stamp(last) not in self._copied:
            name = f"{SAVED}/{last.run.started_at:%Y%m%d-%H%M%S}/{Path(run).name}"
            with contextlib.suppress(StorageError, RunError, InputError):
                copy_run(open_store(run), target := self._runs.child(name))
                self._copied[_stamp(last)] = target.location
        return self._copied.get(_stamp(last))


def unfetched(jobs: Jobs) -> list[str]:
    """The runs on the head's own disk whose newest commit is neither here nor in its bucket."""
    with jobs.short_job(["inventory"], INVENTORY_SECONDS) as (_, stamps):
        return [run for run, stamp in stamps.items() if not _receipt(f"{stamp}.kept").exists()]


def offer(job: str) -> None:
    """On the head: put a job's run where Ray serves files, until this short job is stopped."""
    with tempfile.NamedTemporaryFile(dir=os.environ[arrival.LOGS], suffix=".zip") as file:
        try:
            store = run_of(job)
            manifest = _pack(store, file)
        except (InputError, RunError) as error:
            return answer({"refusal": str(error)})
        file.flush()
        described = manifest.model_dump(mode="json")
        answer({"run": store.location, "archive": Path(file.name).name, "manifest": described})
        return time.sleep(OFFER_SECONDS)


def inventory() -> None:
    """On the head: answer with the runs that only its disk has, and their newest commits."""
    unsafe = [run for run, saved in Saving()().items() if not saved]
    answer({run: _stamp(last) for run, last in _with_games(unsafe).items()})


def _with_games(runs: Iterable[str]) -> dict[str, Manifest]:
    found = {run: read_manifest(open_store(run)) for run in runs}
    return {run: last for run, last in found.items() if last and "games" in last.tables}


def _usual_folder(run: str) -> Path:
    from ..run.identity import RUNS_FOLDER

    return Path(RUNS_FOLDER, PurePosixPath(run).name)


def _pack(store: Store, file: IO[bytes]) -> Manifest:
    """Zip one commit, and the files beside it, while its driver may be going on."""
    while manifest := read_manifest(store):
        sealed = {data.name for files in manifest.tables.values() for data in files if data.sealed}
        # In this order, a request that is packed has its bots packed too.
        listed = [f"{folder}/{name}" for folder in _ARENAS for name in store.files(folder)]
        beside = set(filter(_BESIDE.fullmatch, [*store.files(""), *listed]))
        try:
            passing = {name: store.read(name) for name in (manifest.names() | beside) - sealed}
        except FileNotFoundError as error:
            if newest_number(store) == manifest.number:
                raise RunError(f"the run at {store.location} has lost a file: {error}") from error
            continue
        with zipfile.ZipFile(file, "w") as archive:
            for name, data in passing.items():
                archive.writestr(name, data)
            for name in sealed:
                archive.writestr(name, store.read(name))
        return manifest
    raise RunError(f"there is no run at {store.location} yet. See `tiltyard jobs logs`.")


def _unpack(
    archive: zipfile.ZipFile, manifest: Manifest, store: Store, is_kept: bool = True
) -> None:
    """The manifest comes last, so that an interrupted fetch leaves the earlier one whole."""
    if not store.lock():
        raise RunError(f"a driver is writing to {store.location}. Choose another --out.")
    try:
        beside = sorted(filter(_BESIDE.fullmatch, archive.namelist()))
        arenas = [name for name in beside if "/" in name]
        old, commit = _check_replaceable(store, manifest, beside), manifest_name(manifest.number)
        _check_requests(archive, store)
        data = sorted(manifest.names() - {commit})
        for name in dict.fromkeys((*data, *arenas, commit, *beside)):
            store.write(name, archive.read(name))
        for name in old.names() - manifest.names() if old else ():
            store.delete(name)
    finally:
        store.unlock()
    _receipt(_stamp(manifest)).touch()
    if is_kept:
        _receipt(f"{_stamp(manifest)}.kept").touch()


def _check_requests(archive: zipfile.ZipFile, store: Store) -> None:
    """A bot that was added to an arena's copy would be lost."""
    for name in filter(_BESIDE.fullmatch, (f"{REQUESTS}/{n}" for n in store.files(REQUESTS))):
        if name not in archive.namelist() or archive.read(name) != store.read(name):
            raise InputError(
                f"the bots of {store.location} have changed since it was fetched. "
                "Choose another --out."
            )


def _check_replaceable(store: Store, new: Manifest, beside: Iterable[str] = ()) -> Manifest | None:
    """Give the commit that is there. Only an untouched, earlier fetch of this run may go."""
    old = read_manifest(store)
    if old is None:
        if clashes := sorted(set(beside) & set(store.files(""))):
            raise InputError(
                f"{store.location} holds a {clashes[0]} but no run. Choose another --out."
            )
    elif _stamp(old) != _stamp(new) and not (
        old.run.started_at == new.run.started_at
        and old.number < new.number
        and _receipt(_stamp(old)).exists()
    ):
        raise InputError(
            f"{store.location} holds another run, or one that has gone on since it was fetched. "
            "Choose another --out."
        )
    return old


def _stamp(manifest: Manifest) -> str:
    """Tells one commit from every other."""
    text = f"{manifest.run.run_id} {manifest.number} {manifest.written_at.isoformat()}"
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _receipt(stamp: str) -> Path:
    folder = state_folder() / "fetched"
    folder.mkdir(exist_ok=True)
    return folder / stamp
