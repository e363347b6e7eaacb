"""Kaggle's package, imported without its `__init__.py`, which would load every environment.

Agents' processes import this module, so it needs only the standard library.
"""

import functools
import re
import sys
import threading
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

PACKAGE, DISTRIBUTION = "kaggle_environments", "kaggle-environments"
VERSIONS = ">=1.33,<2"
INSTALL = f'pip install --no-deps "{DISTRIBUTION}{VERSIONS}"'
# What `__init__.py` takes from `core`.
_OF_CORE = ("Agent", "environments", "evaluate", "make", "register")
_PARTS = ("agents", "html_renderer", "interpreter", "renderer", "specification")
_IMPORTING = threading.Lock()


class Modules(NamedTuple):
    """The parts of the package that one environment needs."""

    core: Any
    utils: Any
    environment: Any


def folder() -> Path | None:
    """Where the package is installed, if it is."""
    spec = find_spec(PACKAGE)
    return Path(spec.origin).parent if spec and spec.origin else None


def installed_version() -> str:
    """Empty if the package is not installed."""
    from importlib import metadata  # slow, and most agents never ask

    try:
        return metadata.version(DISTRIBUTION) if folder() else ""
    except metadata.PackageNotFoundError:
        return ""


def version_number() -> int:
    """1.33.3 is 1033003."""
    major, minor, patch, *_ = map(int, [*re.findall(r"\d+", installed_version()), 0, 0, 0])
    return (major * 1000 + minor) * 1000 + patch


def module_name(environment: str) -> str:
    return f"{PACKAGE}.envs.{environment}.{environment}"


def parts_of(module: ModuleType) -> dict[str, Any]:
    """An environment as `register` and `Environment` take it."""
    return {part: getattr(module, part) for part in _PARTS}


def import_bare(environment: str) -> None:
    """From now on the package imports at once, and its `make` knows only this environment."""
    spec = find_spec(PACKAGE)
    assert spec

    def attribute(name: str) -> Any:
        if name == "__version__":
            return installed_version()
        if name not in _OF_CORE:
            raise AttributeError(f"module {PACKAGE!r} has no attribute {name!r}")
        core = import_module(f"{PACKAGE}.core")
        core.register(environment, parts_of(import_module(module_name(environment))))
        return getattr(core, name)

    sys.modules[PACKAGE] = package = module_from_spec(spec)
    vars(package)["__getattr__"] = attribute


@functools.cache
def modules(environment: str) -> Modules:
    """It leaves no trace in `sys.modules`, so that the user's own code finds the whole package."""
    names = f"{PACKAGE}.core", f"{PACKAGE}.utils", module_name(environment)
    with _IMPORTING:
        if PACKAGE in sys.modules:
            return Modules(*map(import_module, names))
        import_bare(environment)
        try:
            return Modules(*map(import_module, names))
        finally:
            for name in [name for name in sys.modules if name.partition(".")[0] == PACKAGE]:
                del sys.modules[name]
