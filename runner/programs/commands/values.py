"""Genes as the text that a program reads, and the floats that it may take for ints."""

import re
from collections.abc import Iterable, Mapping, Sequence

from ....ai.arrays import layout
from ....ai.genes import Gene, spell
from ...loop.failures import quote

MAX_NAMED = 3


def spelled(genes: Mapping[str, Gene], genome: Iterable[float]) -> dict[str, str]:
    """A gene that was written as `15` arrives as `15`, which every parser of numbers takes."""
    return {
        name: spell(int(number) if gene.looks_whole and not number % 1 else gene.decode(number))
        for (name, gene), number in zip(genes.items(), genome, strict=False)
    }


def with_arrays(genes: Mapping[str, Gene], genome: Sequence[float]) -> dict[str, str]:
    """As `spelled`, with each array as one text: its numbers row by row, between commas.

    Six digits keep the largest array within the 128 KiB that Linux allows a variable or argument.
    """
    texts = {}
    for name, gene, shape, columns in layout(genes):
        form = ".0f" if gene.type == "int" else ".6g"
        numbers = ",".join(format(number, form) for number in genome[columns] if shape)
        texts[name] = numbers or spelled({name: gene}, genome[columns])[name]
    return texts


def with_fractions(genes: Mapping[str, Gene], genome: Sequence[float]) -> tuple[float, ...]:
    """The genome, with a fraction in each float that looks whole and that training would move."""
    moved = list(genome)
    for at, gene in enumerate(genes.values()):
        if gene.looks_whole and gene.tune and not genome[at] % 1:
            up, down = min(gene.max - genome[at], 0.25), min(genome[at] - gene.min, 0.25)
            moved[at] += up if up >= down else -down
    return tuple(moved)


def fraction_advice(
    genes: Mapping[str, Gene], genome: Iterable[float], stderr: str, or_all: bool
) -> str:
    """For a program that failed: the fractions in floats that look whole, and the cure.

    It names those that `stderr` quotes. If it quotes none, `or_all` says whether to name all.
    """
    fractions = {
        name: text
        for name, text in spelled(genes, genome).items()
        if genes[name].looks_whole and float(text) % 1
    }
    numbers = set(re.findall(r"-?\d+\.\d+", stderr))
    named = [name for name, text in fractions.items() if text in numbers]
    if not (named := named or (list(fractions) if or_all else [])):
        return ""
    given = ", ".join(f"{quote(name)}={fractions[name]}" for name in named[:MAX_NAMED])
    return (
        f"It was given {given}{' and more' if len(named) > MAX_NAMED else ''}."
        ' If it reads a gene as a whole number, declare that gene with type = "int".'
    )
