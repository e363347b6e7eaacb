"""A bot that is a folder or a `.tar.gz`, with a `main.py` at its top, as Kaggle takes them."""

import gzip
import hashlib
import os
import shutil
import tarfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO

from ...ai.errors import InputError
from ...engine.sources import cache_folder
from ..files.bundle import MAX_BYTES, MAX_FILES
from ..files.installed import is_file
from ..loop.failures import quote

MAIN = "main.py"
SUFFIXES = (".tar.gz", ".tgz")
_MAX_HEADER = 2**20  # which holds a long name
_CHUNK = 2**16


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES) and is_file(path)


def main_file(path: Path, name: str) -> Path:
    """That of a folder or an archive. Any other path is given back. `name` is for messages."""
    if is_archive(path):
        return _unpacked(path, name) / MAIN
    return path / MAIN if is_file(path / MAIN) else path


def label_of(path: Path) -> str:
    if is_file(path / MAIN):
        return path.resolve().name
    return path.stem.removesuffix(".tar") if is_archive(path) else path.stem


def _unpacked(archive: Path, name: str) -> Path:
    """Into the cache, under its hash. A folder there is always whole."""
    spare = cache_folder() / "archives" / f"unpacking-{os.getpid()}"
    try:
        if archive.stat().st_size > MAX_BYTES:
            raise _too_large(name)
        with archive.open("rb") as file:
            folder = spare.with_name(hashlib.file_digest(file, "sha256").hexdigest()[:16])
        if not (folder / MAIN).exists():
            shutil.rmtree(spare, ignore_errors=True)
            spare.mkdir(parents=True)
            _unpack(archive, spare, name)
            _require_main(spare, name)
            if not (folder / MAIN).exists():  # another command may have been quicker
                spare.rename(folder)
    except (OSError, EOFError, ValueError, RecursionError, tarfile.TarError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or str(error)
        raise InputError(f"cannot unpack {name}: {quote(reason)}. Is it a whole .tar.gz?") from None
    finally:
        shutil.rmtree(spare, ignore_errors=True)
    return folder


class _Limited(gzip.GzipFile):
    """`tarfile` reads a header whole, whatever size that claims."""

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= _MAX_HEADER or self.tell() > 2 * MAX_BYTES:
            raise tarfile.ReadError("it has headers that are too large")
        return super().read(size)


def _unpack(archive: Path, folder: Path, name: str) -> None:
    size = 0
    with _Limited(archive) as stream, tarfile.open(fileobj=stream, mode="r:") as tar:
        for count, member in enumerate(tar, 1):
            size += member.size
            if count > MAX_FILES or size > MAX_BYTES:
                raise _too_large(name)
            path, shown = PurePosixPath(member.name), quote(member.name)
            if path.is_absolute() or ".." in path.parts:
                raise InputError(f"{name} holds {shown}, which would lie outside its folder.")
            if member.isdir():
                (folder / path).mkdir(parents=True, exist_ok=True)
            elif member.isfile() and (data := tar.extractfile(member)):
                _write(data, folder / path, is_executable=bool(member.mode & 0o100))
            else:
                raise InputError(
                    f"{name} holds {shown}, which is a link or a device. Pack only files and"
                    " folders, as `tar --dereference --hard-dereference` does."
                )
        while stream.read(_CHUNK):  # the checksum comes last
            continue


def _write(data: IO[bytes], path: Path, is_executable: bool) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        shutil.copyfileobj(data, file, _CHUNK)
    path.chmod(0o755 if is_executable else 0o644)


def _require_main(folder: Path, name: str) -> None:
    if not is_file(folder / MAIN):
        deeper = [quote(str(path.relative_to(folder))) for path in folder.glob(f"*/{MAIN}")]
        hint = f", but has {deeper[0]}. Pack it from within that folder" if deeper else ""
        raise InputError(f"{name} has no {MAIN} at its top{hint}.")


def _too_large(name: str) -> InputError:
    return InputError(f"{name} holds more than {MAX_FILES:,} files or {MAX_BYTES >> 20} MiB.")
