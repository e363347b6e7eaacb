"""How one seat's program is started: its genes as arguments and as environment variables."""

import os
import re
import shlex
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ....ai.game import Batch
from .names import environment_names
from .values import with_arrays

PLACEHOLDER = re.compile(r"\{([^{}\s]+)\}")
SEED_VARIABLE = "TILTYARD_SEED"
SEAT_VARIABLE = "TILTYARD_SEAT"


class Launch(NamedTuple):
    """All that it takes to start one process."""

    arguments: tuple[str, ...]
    environment: Mapping[str, str]  # on top of the worker's
    folder: str
    memory: int | None = None  # bytes


def seat_launch(batch: Batch, game: int, seat: int, folder: Path, memory_mb: int | None) -> Launch:
    player = batch.seats[game, seat]
    bot: Any = batch.bot(player)  # importing `ProgramBot` would slow the start of `tiltyard bot`
    environment = {SEED_VARIABLE: str(batch.seeds[game]), SEAT_VARIABLE: str(seat)}
    memory = memory_of(memory_mb)
    if not bot.genes:
        return Launch(bot.command, environment, str(folder), memory)
    genes = with_arrays(bot.genes, batch.genomes[player].tolist())
    variables = {name: genes[gene] for gene, name in environment_names(genes).items()}
    arguments = filled_in(bot.command, variables | genes)
    return Launch(arguments, variables | environment, str(folder), memory)


def memory_of(megabytes: int | None) -> int | None:
    """macOS counts all of a process's addresses, which are gigabytes, and refuses a lower limit."""
    return None if sys.platform == "darwin" else megabytes and megabytes << 20


def filled_in(words: Iterable[str], known: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(PLACEHOLDER.sub(lambda found: known.get(found[1], found[0]), w) for w in words)


def memory_cap(size: int) -> str:
    """For a shell. Not `-v`: Java and Go reserve gigabytes of addresses that they never use."""
    return f"ulimit -d {size >> 10}"


def write_launcher(launch: Launch, path: Path) -> str:
    """Write a script that becomes the program, for a referee that starts the bots itself.

    Every value is quoted, so that it arrives as one argument, letter for letter.
    """
    lines = ["#!/bin/sh", f"cd {shlex.quote(launch.folder)} || exit"]
    if launch.memory:
        lines.append(memory_cap(launch.memory))
    lines += [f"export {shlex.quote(f'{k}={v}')}" for k, v in launch.environment.items()]
    lines.append(f'exec {shlex.join(launch.arguments)} "$@"\n')
    path.write_bytes(os.fsencode("\n".join(lines)))
    path.chmod(0o700)
    return str(path)
