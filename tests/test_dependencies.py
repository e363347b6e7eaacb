"""pyproject.toml against what the code imports."""

import ast
import functools
import sys
import tomllib
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tiltyard.runner.files.installed import OWN_FOLDERS

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]
FOR_USERS = ("aws", "chess", "gcp", "learn")


def declared(*extras):
    lines = [*PROJECT["dependencies"], *(line for extra in extras for line in EXTRAS[extra])]
    return {canonicalize_name(Requirement(line).name) for line in lines}


@functools.cache
def imported(*folders):
    """The distributions that the code imports, at the top of a file or inside a function."""
    paths, modules = [path for folder in folders for path in (ROOT / folder).rglob("*.py")], set()
    for node in (node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))):
        if isinstance(node, ast.Import):
            modules.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            modules.add(node.module)
    tops = {module.partition(".")[0] for module in modules} - {*sys.stdlib_module_names, "tiltyard"}
    tops -= {path.stem for path in paths if "samples" in path.parts}  # a sample bot's own modules
    owners = metadata.packages_distributions()
    return {canonicalize_name(owners.get(top, [top])[0]) for top in tops}


def test_what_the_package_imports_is_declared():
    assert imported(*OWN_FOLDERS) - declared(*FOR_USERS) == set()


def test_what_the_tests_import_is_declared():
    assert imported("tests") - declared(*FOR_USERS, "dev") == set()


def test_every_dependency_is_imported_or_has_another_use():
    """Ray runs pip, and the pages take plotly's script."""
    assert declared() - imported(*OWN_FOLDERS) == {"pip", "plotly"}
