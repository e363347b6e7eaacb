"""`tiltyard export`"""

import json
import math
import shlex
import sys
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ..ai.errors import InputError
from ..evolution.display import printable
from ..runner.programs.commands.names import cpp_names, flag_names, shell_names
from .output import show

if TYPE_CHECKING:
    from ..ai.genes import Value

INT_RANGE = range(-(2**31) + 1, 2**31)
LONG_RANGE = range(-(2**63) + 1, 2**63)
MAX_RENAMES_SHOWN = 10
KINDS = ("bool", "const char*", "int", "long long", "double")  # an array takes the last that it has


class Format(StrEnum):
    """What `export` can write."""

    header = "header"
    env = "env"
    args = "args"
    pgn = "pgn"


NAMES = {Format.header: cpp_names, Format.env: shell_names, Format.args: flag_names}


def export(
    given: Annotated[str, Argument(metavar="GENOME|RUN", help="A genome file, or a run's folder.")],
    format: Annotated[Format | None, Option(case_sensitive=False, help="Default: header.")] = None,
    into: Annotated[
        Path | None, Option(metavar="SOURCE", help="Rewrite this source's marked constants.")
    ] = None,
) -> None:
    """Write a genome into its source, print it in another form, or print a run's games as PGN."""
    if into and format:
        raise InputError("give either --into or --format")
    if format and format not in NAMES:
        from ..evolution.inspect.records import write_records

        sys.stdout.writelines(write_records(given, format))
    else:
        _export_genome(Path(given), format or Format.header, into)


def _export_genome(genome: Path, format: Format, into: Path | None) -> None:
    from ..ai.arrays import loose
    from ..ai.genes import spell
    from ..evolution.spec.genome_file import GenomeFile

    path = genome / "champion.json" if genome.is_dir() else genome
    file = GenomeFile.read(path)
    genes = file.genes
    for gene, value in loose(genes).items():
        if isinstance(value, float) and not math.isfinite(value):
            raise InputError(f"gene {gene} is {value}, but must be a finite number")
    if file.verified is not None:  # a training wrote it
        print(printable(file.what_is_proven()), file=sys.stderr)
    if into:
        _write_into(into, loose(genes), path)
        return
    names = NAMES[format](genes)
    texts = {g: ",".join(map(spell, loose({g: value}).values())) for g, value in genes.items()}
    if format == Format.header:
        print("#pragma once\n", *(_constant(g, names[g], v) for g, v in genes.items()), sep="\n")
    elif format == Format.env:
        print(*(f"{names[g]}={shlex.quote(text)}" for g, text in texts.items()), sep="\n")
    else:
        print(*(shlex.join([f"--{names[g]}", text]) for g, text in texts.items()))
    if renames := [f"{gene!r} is {name}" for gene, name in names.items() if name != gene]:
        more = len(renames) - MAX_RENAMES_SHOWN
        shown = ", ".join(renames[:MAX_RENAMES_SHOWN]) + (
            f", and {more:,} more" if more > 0 else ""
        )
        print(f"Renamed to suit the format: {shown}", file=sys.stderr)


def _write_into(source: Path, genes: "Mapping[str, Value]", file: Path) -> None:
    from ..ai.genes import spell
    from ..evolution.spec.exported import engine_options, exported_genes
    from ..runner.sources.exporting import differing, export_into
    from ..runner.sources.marks import read_marks
    from ..runner.sources.project import Project

    project, tuned = Project.read(source.expanduser(), str(source)), exported_genes(file)
    options = engine_options(file, read_marks(project))
    changes = export_into(project, {name: x for name, x in tuned.items() if name not in options})
    for mark, old, edit in changes:
        show(f"{mark.place}: {mark.name} was {old} and is now {edit.text}")
    if not changes:
        show(f"{source} has these values already.")
    for name in options:
        show(f"{name} is no mark. If it is an option, set it to {spell(genes[name])} yourself.")
    for mark in differing(project, {name: x for name, x in genes.items() if name not in tuned}):
        stays, played = spell(mark.literal.value), spell(genes[mark.name])
        show(f"{mark.place}: {mark.name} was not tuned and stays {stays}. It played as {played}.")


def _constant(gene: str, name: str, value: "Value | list[Any]") -> str:
    from ..ai.arrays import unpacked

    shape, items = unpacked(gene, value)
    kind = max(map(_kind, items), key=KINDS.index)
    sizes, remark = (
        "".join(f"[{n}]" for n in shape),
        f"  // {json.dumps(gene)}" if name != gene else "",
    )
    return f"constexpr {kind} {name}{sizes} = {_literal(value, kind)};{remark}"


def _kind(value: "Value") -> str:
    if type(value) is int and value in LONG_RANGE:
        return "int" if value in INT_RANGE else "long long"
    return {bool: "bool", str: "const char*"}.get(type(value), "double")


def _literal(value: "Value | list[Any]", kind: str, indent: str = "") -> str:
    if not isinstance(value, list):
        return json.dumps(value, ensure_ascii=False) + (
            ".0" if kind == "double" and type(value) is int else ""
        )
    parts = [_literal(part, kind, f"{indent}    ") for part in value]
    if isinstance(value[0], list):
        return "{\n" + "".join(f"{indent}    {part},\n" for part in parts) + indent + "}"
    return "{" + ", ".join(parts) + "}"
