"""`tiltyard export`"""

import math
import shlex
import sys
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ..ai.errors import InputError
from ..runner.programs.commands.names import cpp_names, flag_names, shell_names
from .output import say, show

if TYPE_CHECKING:
    from ..ai.genes import Value
    from ..evolution.stored.lookup import StoredPlayer

MAX_RENAMES_SHOWN = 10


class Format(StrEnum):
    """What `export` can write."""

    header = "header"
    c = "c"
    env = "env"
    args = "args"
    openbench = "openbench"
    pgn = "pgn"
    positions = "positions"


OF_GAMES = (Format.pgn, Format.positions)


def export(
    given: Annotated[
        str,
        Argument(
            metavar="GENOME|RUN|run:DIR:LABEL", help="A genome file, a run, or one of its players."
        ),
    ],
    format: Annotated[Format | None, Option(case_sensitive=False, help="Default: header.")] = None,
    into: Annotated[
        Path | None, Option(metavar="SOURCE", help="Rewrite this source's marked constants.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write a stored program's files to this folder.")
    ] = None,
) -> None:
    """Give a genome back in another form, a stored bot as its files, or a run's games as text."""
    if sum(map(bool, (into, format, out))) > 1:
        raise InputError("give either --into or --format or --out")
    if format in OF_GAMES:
        from ..evolution.inspect.records import write_records

        sys.stdout.writelines(write_records(given, str(format)))
    elif given.lower().startswith("run:"):
        from ..evolution.stored.lookup import stored_player

        _export_player(stored_player(given, Path.cwd()), format, into, out)
    elif out:
        raise InputError(f"--out takes a stored bot, as in run:{given}:LABEL")
    else:
        _export_genome(Path(given), format or Format.header, into)


def _export_player(
    player: "StoredPlayer", format: Format | None, into: Path | None, out: Path | None
) -> None:
    from ..ai.arrays import whole
    from ..ai.genes import encode
    from ..evolution.stored.exporting import write_files

    kept, program = player.kept, player.kept.program
    if out:
        names = write_files(player, out.expanduser())
        assert program
        show(f"Wrote {len(names):,} of {player.label}'s files to {out}.")
        if program.build:
            show(f"It is built there with: {program.build}")
        show(f"It starts with: {shlex.join(program.run)}")
        if loose := kept.genes.keys() - (program.marks if program.as_written else ()):
            show(f"Its files do not hold {len(loose):,} of its genes. --format env prints them.")
    elif not kept.genes:
        raise InputError(f"{player.label} has no genes. For its files, add --out DIR.")
    elif into:
        _write_into(into, kept.genes, kept.genes, [])
    else:
        specs = player.run.bots.get(kept.bot) or {n: g.model_dump() for n, g in kept.specs.items()}
        genes = whole(kept.specs, encode(kept.specs, kept.genes)) if kept.specs else kept.genes
        _print_genes(genes, format or Format.header, specs)


def _export_genome(genome: Path, format: Format, into: Path | None) -> None:
    from ..ai.arrays import loose
    from ..evolution.spec.exported import engine_options, exported_genes, specs_in_run
    from ..evolution.spec.genome_file import GenomeFile

    path = genome / "champion.json" if genome.is_dir() else genome
    file = GenomeFile.read(path)
    for gene, value in loose(file.genes).items():
        if isinstance(value, float) and not math.isfinite(value):
            raise InputError(f"gene {gene} is {value}, but must be a finite number")
    if file.verified is not None:  # a training wrote it
        say(file.what_is_proven())
    if into:
        from ..runner.sources.marks import read_marks
        from ..runner.sources.project import Project

        marks = read_marks(Project.read(into.expanduser(), str(into)))
        _write_into(into, loose(file.genes), exported_genes(path), engine_options(path, marks))
    elif format == Format.openbench:
        _print_genes(exported_genes(path), format, specs_in_run(path))
    else:
        _print_genes(file.genes, format, {})


def _print_genes(genes: Mapping[str, Any], format: Format, specs: Mapping[str, Any]) -> None:
    from . import formats

    if format == Format.openbench:
        print(*formats.openbench_lines(genes, specs), sep="\n")
        return
    name, write = {
        Format.header: (cpp_names, formats.cpp_header),
        Format.c: (cpp_names, formats.c_header),
        Format.env: (shell_names, formats.variables),
        Format.args: (flag_names, formats.flags),
    }[format]
    print(*write(genes, names := name(genes)), sep="\n")
    if renames := [f"{gene!r} is {name}" for gene, name in names.items() if name != gene]:
        more = len(renames) - MAX_RENAMES_SHOWN
        shown = ", ".join(renames[:MAX_RENAMES_SHOWN]) + (
            f", and {more:,} more" if more > 0 else ""
        )
        print(f"Renamed to suit the format: {shown}", file=sys.stderr)


def _write_into(
    source: Path, genes: "Mapping[str, Value]", tuned: "Mapping[str, Value]", options: list[str]
) -> None:
    """`options` are the genes that an engine was sent, and that no source holds."""
    from ..ai.genes import spell
    from ..runner.sources.exporting import differing, export_into
    from ..runner.sources.project import Project

    project = Project.read(source.expanduser(), str(source))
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
