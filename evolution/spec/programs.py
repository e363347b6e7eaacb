"""Outside programs and referees, as an experiment names them."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from ...ai.arrays import layout
from ...ai.errors import InputError
from ...ai.genes import Gene, spell
from ...runner.files.bundle import Bundle, Files, absolute, place
from ...runner.files.installed import is_file
from ...runner.programs.bot import ProgramBot
from ...runner.programs.commands import placeholders
from ...runner.programs.commands.names import RESERVED_VARIABLE, environment_names
from ...runner.programs.commands.options import check_options
from ...runner.programs.commands.parsing import java_program, parse_command
from ...runner.sources.source import Source
from ...runner.specs import RefereeSpec
from .experiment import Experiment
from .genes import declared_genes

_IMPORTED_BY_NAME = (".class", ".so", ".py", ".js")


def program(text: str, base: Path, experiment: Experiment) -> ProgramBot:
    genes = program_genes(experiment)
    placeholders.check_build(experiment.build or "")
    placeholders.check_program(text, [name for name, *_ in layout(genes)])
    command = parse_command(text, base, must_exist=not experiment.build)
    name, home = f"cmd:{text.strip()}", command.home(base, experiment.files)
    return ProgramBot(name, genes=genes, command=command.arguments, files=command.files, home=home)


def program_genes(experiment: Experiment) -> dict[str, Gene]:
    """A program has the experiment's genes, unless those are a built-in's."""
    genes = declared_genes(experiment) if experiment.has_program or experiment.game is None else {}
    _check_genes({name: gene for name, gene, *_ in layout(genes)})
    return genes


def referee_spec(experiment: Experiment) -> RefereeSpec:
    referee = experiment.referee
    assert referee
    check_options(experiment.options)
    placeholders.check_referee(referee.command, referee.protocol == "json", experiment.options)
    placeholders.check_referee(referee.seed or "", takes_players=False)
    command = parse_command(
        referee.command, experiment.base("referee"), must_exist=not experiment.build
    )
    first_file = Path(next(iter(command.files), command.arguments[0])).stem
    return RefereeSpec(
        name=java_program(command.arguments) or first_file,
        files=command.files | _named(experiment),
        settings=referee,
        arguments=command.arguments,
        limits=experiment.limits,
        first_file=first_file,
    )


def builds_referee(experiment: Experiment, commit: Source, files: Bundle) -> bool:
    """Whether the referee names something that `build` makes, other than the bot.

    `commit` has run that build, and so shows what it makes. `files` are the working tree's.
    """
    if not experiment.referee:
        return bool(experiment.cases)
    command = parse_command(experiment.referee.command, experiment.base("referee"), False)
    program = os.path.normpath(command.arguments[0])
    is_missing = command.arguments[0].startswith(".") and program not in files.contents
    if is_missing or not commit.receipt:
        return True
    scripts = (files.contents[name] for name in command.files)
    texts = [text.decode("latin-1") for text in scripts if b"\0" not in text]
    text = " ".join([*command.arguments, *texts])
    products = {*commit.cached().products} - {*map(os.path.normpath, commit.run)}
    names = (
        p.name.partition(".")[0] if p.suffix in _IMPORTED_BY_NAME else str(p)
        for p in map(Path, products)
    )
    return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) for name in names)


def unplaced_options(experiment: Experiment) -> list[str]:
    """Remarks on a referee's options, since nothing can check their names."""
    referee, names = experiment.referee, environment_names(experiment.options)
    return [
        f"The referee's command holds no {{{name}}}, so it gets that option only as ${variable}."
        for name, variable in names.items()
        if referee and not any(f"{{{n}}}" in referee.command for n in (name, variable))
    ]


def _named(experiment: Experiment) -> Files:
    """The files that options name by relative paths, which a referee opens in the run's copy."""
    folder = experiment.base("referee")
    texts = (text for text in experiment.options.values() if isinstance(text, str))
    paths = (absolute(folder / text) for text in texts if not text.startswith(("/", "..")))
    return {place(path, folder): path for path in paths if is_file(path)}


def _check_genes(genes: Mapping[str, Gene]) -> None:
    for name, gene in genes.items():
        if RESERVED_VARIABLE.fullmatch(name) or name.split() != [name]:
            raise InputError(
                f"a program gets its genes as environment variables, and {name!r} cannot be one."
                " Rename it, using letters, digits and _."
            )
        if any("\0" in spell(choice) for choice in gene.choices):
            raise InputError(f"gene {name}: a program cannot be given a NUL character")
