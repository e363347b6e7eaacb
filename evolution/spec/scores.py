"""An experiment's scores: its reference, and the cases of a solver."""

import re
from pathlib import Path
from typing import Any

from ...ai.errors import InputError
from ...runner.files.bundle import MAX_FILES, Files, joined
from ...runner.programs.commands.parsing import parse_command
from ...runner.programs.settings import Cases, Limits
from ...runner.specs import SolverSpec
from .reading import read_json


def read_reference(path: Path) -> dict[str, Any]:
    """An object of scores by seed, as pahcer's `best_scores.json` is."""
    scores = read_json(path)
    if not (isinstance(scores, dict) and all(map(str.isdecimal, scores))):
        raise InputError(f'{path} must hold scores by seed, as in {{"0": 1250, "1": 980}}')
    return {str(int(seed)): score for seed, score in scores.items()}


def solver_spec(cases: Cases, base: Path, limits: Limits, is_built: bool) -> SolverSpec:
    """If `is_built`, a program that is not there may be one that `build` makes."""
    given = cases.model_dump(include={"generator", "scorer", "interactive"}, exclude_none=True)
    commands = {key: parse_command(text, base, not is_built) for key, text in given.items()}
    inputs = _inputs(cases.input, base) if cases.input else {}
    return SolverSpec(
        name="solver",
        files=joined(inputs, *(command.files for command in commands.values())),
        cases=cases,
        commands={key: command.arguments for key, command in commands.items()},
        inputs=tuple(inputs),
        limits=limits,
    )


def _inputs(pattern: str, base: Path) -> Files:
    """In the order of the numbers in their names."""
    pattern = re.sub(r"(?i)\{seed[^{}]*\}", "*", pattern.replace("\\", "/"))
    if Path(pattern).is_absolute() or ".." in Path(pattern).parts:
        raise InputError(f"cases.input: {pattern!r} must lie inside the experiment's folder")
    found = base.glob(f"{pattern}/*" if (base / pattern).is_dir() else pattern)
    files = {p.relative_to(base).as_posix(): p for p in found if p.is_file() and p.name[0] != "."}
    if not 0 < len(files) <= MAX_FILES:
        raise InputError(
            f"cases.input: {len(files):,} files in {base} match {pattern!r}. "
            f"From 1 to {MAX_FILES:,} must."
        )
    names = sorted(files, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(20), name))
    return {name: files[name] for name in names}
