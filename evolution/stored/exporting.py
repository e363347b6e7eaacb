"""Giving a stored program's files back."""

from pathlib import Path

from ...ai.errors import InputError
from ...runner.files.bundle import INVENTORY
from ...runner.sources.exporting import export_into
from ...runner.sources.project import Project
from .lookup import StoredPlayer


def write_files(player: StoredPlayer, folder: Path) -> list[str]:
    """As its author wrote them, with its genes in their marks. Gives their names."""
    if not (program := player.kept.program):
        raise InputError(f"{player.label} is one of its game's own bots. Leave out --out.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not empty. Choose a new folder.")
    files = program.files.read(player.store)
    for more in filter(None, (program.data, program.as_written)):
        files = files.joined(more.read(player.store))
    files = files.without([INVENTORY])
    for name in files.contents:
        if not (folder / name).resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{player.label} has a file outside its own folder: {name}")
    files.install(folder)
    if program.as_written and program.main in files.contents:
        genes = {name: player.kept.genes[name] for name in program.marks}
        export_into(Project.read(folder / program.main, program.main), genes)
    return list(files.contents)
