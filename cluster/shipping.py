"""Tiltyard's own code, packed so that Ray can ship it. Nodes need only its dependencies."""

import io
import zipfile
from collections.abc import Mapping
from importlib import metadata
from importlib.resources import files
from pathlib import Path

from ..runner.files.installed import OWN_FOLDERS


def package_files() -> dict[str, bytes]:
    """Every file of the package, by its name in a wheel."""
    contents = {}
    for folder in OWN_FOLDERS:
        root = Path(str(files(f"tiltyard.{folder}")))
        for path in sorted(root.rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                contents[f"tiltyard/{folder}/{path.relative_to(root)}"] = path.read_bytes()
    return contents


def stage_package(parent: Path) -> Path:
    """Copy the package to `parent/tiltyard`."""
    for name, data in package_files().items():
        (parent / name).parent.mkdir(parents=True, exist_ok=True)
        (parent / name).write_bytes(data)
    return parent / "tiltyard"


def zipped(contents: Mapping[str, bytes]) -> bytes:
    """Without dates, so that the same files give the same bytes and are uploaded only once."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in contents.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def requirements(extra: str = "") -> list[str]:
    """What the package depends on, or else one of its extras."""
    lines = (line.partition("; extra == ") for line in metadata.requires("tiltyard") or ())
    return [requirement for requirement, _, name in lines if name.strip("\"'") == extra]


def node_requirements() -> list[str]:
    """With the extras of Tiltyard's own plug-ins, as far as those are installed here."""
    from packaging.requirements import Requirement

    games = metadata.distribution("tiltyard").entry_points.select(group="tiltyard.games")
    extras = (line for game in games for line in requirements(game.name))
    return requirements() + [
        x for x in extras if [*metadata.distributions(name=Requirement(x).name)]
    ]


def pinned_requirements() -> list[str]:
    """The same at the versions installed here, since an optimiser's path can depend on them."""
    from packaging.requirements import Requirement
    from packaging.specifiers import SpecifierSet

    pins = [Requirement(line) for line in node_requirements()]
    for pin in pins:
        pin.specifier = SpecifierSet(f"=={metadata.version(pin.name)}")
    return [str(pin) for pin in pins]
