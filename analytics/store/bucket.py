"""A run's files in an S3 or Google Cloud Storage bucket."""

import configparser
import contextlib
import hashlib
import os
import time
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

import obstore
from obstore.exceptions import AlreadyExistsError, BaseError
from obstore.store import GCSStore, S3Store

from ..errors import RunError, StorageError
from .folder import Folder

# A wrong address should fail at once, but a run that is under way should sit out an outage.
IMPATIENT = {"max_retries": 4, "retry_timeout": timedelta(seconds=10)}
PATIENT = {"max_retries": 60, "retry_timeout": timedelta(minutes=4)}
LONGEST_PAUSE = 10
# obstore gives a whole request 30 seconds. A file gets as long again for each of these parts, which
# is what a line of 2 Mbit/s carries in that time for each of a commit's eight uploads.
REQUEST_SECONDS, PART_BYTES = 30, 2**20
# By what obstore's message holds, since it has one kind of error for nearly everything.
CURES = {
    "configured region": "it is in another region. Name that one in AWS_REGION.",
    "404 Not Found": "there is no such bucket. Create it first.",
    "403 Forbidden": "access is denied. Your credentials need to list, read, write and delete.",
    "token request": "found no valid credentials. Run `gcloud auth application-default login`.",
}


class Bucket:
    """A `Store` under a prefix of a bucket."""

    locks = False

    def __init__(self, url: str) -> None:
        scheme, _, path = url.strip().partition("://")
        self._scheme, self._parts = scheme.lower(), [part for part in path.split("/") if part]
        if self._scheme not in ("s3", "gs") or not self._parts or {".", ".."} & {*self._parts}:
            raise RunError(
                f"cannot keep runs at {url}: use a folder, s3://BUCKET/PATH or gs://BUCKET/PATH"
            )
        self.location = f"{self._scheme}://{'/'.join(self._parts)}"
        self._connect(IMPATIENT)
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tiltyard"
        self.key = hashlib.sha256(self.location.encode()).hexdigest()[:16]
        self._copies = Folder(cache / "buckets" / self.key)

    def child(self, name: str) -> "Bucket":
        return Bucket(f"{self.location}/{name}")

    def files(self, folder: str) -> list[str]:
        with self._explained():
            listing = obstore.list_with_delimiter(self._store, folder)
        return sorted(item["path"].rpartition("/")[2] for item in listing["objects"])

    def folders(self) -> list[str]:
        with self._explained():
            return sorted(obstore.list_with_delimiter(self._store)["common_prefixes"])

    def read(self, name: str) -> bytes:
        with self._explained():
            answer = obstore.get(self._store, name)
            if (size := answer.meta["size"]) > PART_BYTES:
                answer = obstore.get(self._store_for(size), name)
            return bytes(answer.bytes())

    def read_part(self, name: str, start: int, stop: int) -> bytes:
        """Of an immutable file. It is kept on this machine, as the next query may want it too."""
        with contextlib.suppress(FileNotFoundError):
            return self._copies.read(f"{name}.{start}-{stop}")
        with self._explained():
            data = bytes(
                obstore.get_range(self._store_for(stop - start), name, start=start, end=stop)
            )
        self._copies.write(f"{name}.{start}-{stop}", data)
        return data

    def sizes(self, names: list[str]) -> list[int]:
        with self._explained():
            if len(names) < 2:
                return [obstore.head(self._store, name)["size"] for name in names]
            listing = obstore.list_with_delimiter(self._store, names[0].rpartition("/")[0])
        found = {item["path"]: item["size"] for item in listing["objects"]}
        if missing := [name for name in names if name not in found]:
            raise FileNotFoundError(f"{self.location}/{missing[0]}")
        return [found[name] for name in names]

    def local_path(self, name: str) -> Path:
        if not self._copies.local_path(name).exists():
            self._copies.write(name, self.read(name))
        return self._copies.local_path(name)

    def write(self, name: str, data: bytes) -> None:
        with self._explained():
            obstore.put(self._store_for(len(data)), name, data, use_multipart=False)

    def create(self, name: str, data: bytes) -> bool:
        """obstore does not repeat a conditional write that timed out, as it may have worked."""
        deadline, pause = time.monotonic() + self._retries["retry_timeout"].total_seconds(), 0.1
        while True:
            try:
                return self._create_once(name, data)
            except StorageError as error:
                if time.monotonic() > deadline or any(c in str(error) for c in CURES.values()):
                    raise
            time.sleep(pause)
            pause = min(2 * pause, LONGEST_PAUSE)

    def delete(self, name: str) -> None:
        with self._explained(), contextlib.suppress(FileNotFoundError):
            obstore.delete(self._store, name)

    def lock(self) -> bool:
        self._connect(PATIENT)
        return True

    def unlock(self) -> None:
        pass

    def abandoned(self) -> bool:
        return False

    def _create_once(self, name: str, data: bytes) -> bool:
        with self._explained():
            try:
                obstore.put(self._store_for(len(data)), name, data, mode="create")
            except AlreadyExistsError:
                # obstore says so for S3's 409 too, which means only: try again.
                with contextlib.suppress(FileNotFoundError):
                    return self.read(name) == data  # a retry meets its own first attempt
                raise StorageError(f"cannot use {self.location}: writes keep colliding") from None
        return True

    def _connect(self, retries: Any) -> None:
        self._retries, self._stores = retries, dict[int, Any]()
        self._settings = _s3_settings() if self._scheme == "s3" else {}
        self._store = self._store_for(0)

    def _store_for(self, size: int) -> Any:
        """One that waits long enough for so many bytes. Each is twice as patient as the last."""
        factor = 2 ** (size // PART_BYTES).bit_length()
        if factor not in self._stores:
            self._stores[factor] = self._open(factor)
        return self._stores[factor]

    def _open(self, factor: int) -> Any:
        kind, settings = S3Store if self._scheme == "s3" else GCSStore, dict(self._settings)
        if factor > 1:
            timeout = {"timeout": timedelta(seconds=factor * REQUEST_SECONDS)}
            settings["client_options"] = settings.get("client_options", {}) | timeout
        # Not as a URL, whose path would end at a # or a ?.
        bucket, prefix = self._parts[0], "/".join(self._parts[1:]) or None
        with self._explained():
            return kind(bucket, prefix=prefix, retry_config=self._retries, **settings)

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except BaseError as error:
            said = str(error).partition("\n")[0]
            reason = next((cure for sign, cure in CURES.items() if sign in said), said)
            raise StorageError(f"cannot use {self.location}: {reason}") from error


def _s3_settings() -> dict[str, Any]:
    """obstore reads keys from the environment, but knows nothing of profiles or single sign-on."""
    endpoint = os.environ.get("AWS_ENDPOINT_URL") or os.environ.get("AWS_ENDPOINT", "")
    settings: dict[str, Any] = {}
    if endpoint.startswith("http://"):
        settings["client_options"] = {"allow_http": True}
    if "AWS_ACCESS_KEY_ID" in os.environ:
        return settings | _region_of_profile()
    try:
        from botocore.exceptions import BotoCoreError
        from obstore.auth.boto3 import Boto3CredentialProvider
    except ImportError:
        raise RunError(
            "s3:// needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or else boto3 to find your "
            "credentials. In Tiltyard's folder, run: pip install '.[aws]'"
        ) from None
    try:
        # boto3 hands out keys that last at least another ten minutes.
        provider = Boto3CredentialProvider(ttl=timedelta(minutes=9))
    except (ValueError, BotoCoreError) as error:
        raise RunError("found no AWS credentials for s3://. Run `aws configure`.") from error
    if "AWS_REGION" in os.environ:  # it outranks the profile's, but boto3 does not read it
        provider.config.pop("region", None)
    return settings | {"credential_provider": provider}


def _region_of_profile() -> dict[str, str]:
    """AWS's own tools take the keys from the environment, and the region from their file."""
    if os.environ.keys() & {"AWS_REGION", "AWS_DEFAULT_REGION"}:
        return {}
    path = Path(os.environ.get("AWS_CONFIG_FILE") or "~/.aws/config").expanduser()
    profile, file = os.environ.get("AWS_PROFILE") or "default", configparser.RawConfigParser()
    try:
        file.read(path, "utf-8-sig")
    except (configparser.Error, UnicodeError) as error:
        raise RunError(f"cannot read the region in {path}: {error}") from error
    regions = (file.get(name, "region", fallback="") for name in (f"profile {profile}", profile))
    return next(({"region": region} for region in regions if region), {})
