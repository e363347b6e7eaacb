"""`tiltyard init`"""

import shlex
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..ai.errors import InputError
from .output import show

STARTERS = Path(__file__).with_name("starters")
EXPERIMENT = "experiment.toml"


class Starter(StrEnum):
    """The experiments that `init` can write."""

    python = "python"
    source = "source"
    program = "program"
    referee = "referee"
    chess = "chess"
    solver = "solver"


def init(
    kind: Annotated[
        Starter,
        Argument(
            case_sensitive=False,
            help="A game in Python; a source or program on a built-in game; a referee; engines; "
            "a solver of cases.",
        ),
    ] = Starter.python,
    out: Annotated[Path, Option(metavar="DIR", help="Default: the working folder.")] = Path(),
) -> None:
    """Write a commented experiment to start from."""
    sources = {out / EXPERIMENT: STARTERS / f"{kind}.toml"}
    if kind == Starter.python:
        sources[out / "game.py"] = STARTERS / "game.py"
    for target in sources:
        if target.exists():
            raise InputError(f"{target} exists already. Move it, or choose another --out.")
    out.mkdir(parents=True, exist_ok=True)
    for target, source in sources.items():
        target.write_bytes(source.read_bytes())
        show(f"Wrote {target}")
    command = "match" if kind == Starter.chess else "train"
    first = {
        Starter.python: "Try it",
        Starter.source: "Name your source in it, mark its constants, and then",
        Starter.solver: "Name your source, inputs and scorer in it, and then",
        Starter.chess: "Put your own engines and book into it, and then",
    }.get(kind, "Put your own commands and genes into it, and then")
    show(f"{first}: tiltyard {command} {shlex.quote(str(out / EXPERIMENT))}")
