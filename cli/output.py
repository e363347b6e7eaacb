"""Printing results: plain text that reads the same on a terminal and in a file."""

import contextlib
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from ..evolution.display import TextTable, as_text, printable

if TYPE_CHECKING:
    from ..evolution.results import RunResult


def show(text: str = "") -> None:
    print(printable(text))


def say(text: str) -> None:
    """Progress and warnings, which are no part of the result."""
    print(printable(text), file=sys.stderr)


def show_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(as_text([TextTable(header, list(rows))]))


def show_result(result: "RunResult") -> None:
    print(as_text(result.summary()))


def show_json(result: "RunResult") -> None:
    for warning in result.warnings:
        print(f"Warning: {printable(warning)}", file=sys.stderr)
    print(result.model_dump_json())


@contextlib.contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        print("Stopped. Repeat the command to resume.", file=sys.stderr)
        raise
