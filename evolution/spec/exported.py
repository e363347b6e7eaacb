"""The genes of a genome file that `export --into` writes."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from ...ai.arrays import loose
from ...ai.errors import InputError
from ...ai.genes import Value
from ...analytics.store.locations import open_store
from ...analytics.store.manifest import read_manifest
from ...runner.catalogue import find_game, game_names
from .genome_file import GenomeFile


def exported_genes(path: Path) -> dict[str, Value]:
    """Of a champion, those that were tuned. Of a file that a person wrote, all."""
    file = GenomeFile.read(path)
    if file.tuned is not None:
        names = file.tuned
    elif file.verified is None or len(file.genes) == 1:
        names = list(file.genes)
    else:
        names = _tuned_in_run(path)
    return loose({name: value for name, value in file.genes.items() if name in names})


def engine_options(path: Path, marks: Collection[str]) -> list[str]:
    """The genes that an engine was sent as options, beside its marks. No source holds those."""
    file = GenomeFile.read(path)
    is_engines = file.game in game_names() and find_game(file.game or "").engine_keys()
    options = [name for name in file.genes if name not in marks]
    return options if is_engines and len(options) < len(file.genes) else []


def specs_in_run(champion: Path) -> dict[str, Any]:
    """The types and bounds of its genes, which only its run has."""
    manifest, bot = (
        read_manifest(open_store(champion.resolve().parent)),
        GenomeFile.read(champion).bot,
    )
    if not manifest:
        raise InputError(f"{champion} has no bounds for its genes. Name it in its run's folder.")
    return manifest.run.bots.get(bot or "") or next(iter(manifest.run.bots.values()))


def _tuned_in_run(champion: Path) -> list[str]:
    manifest = read_manifest(open_store(champion.resolve().parent))
    if not (manifest and manifest.run.effects):
        raise InputError(
            f"{champion} does not say which of its genes were tuned, and the others would undo"
            ' your own edits. Add their names to it, as in "tuned": ["DEPTH", "GREED"].'
        )
    return [effect["gene"] for effect in manifest.run.effects]
