"""Lines and tables, as text for a terminal, HTML for a notebook and Markdown for a code review."""

import html
import itertools
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rich.cells import cell_len

_NUMBER = re.compile(r"[-+]?[\d,]*\.?\d+(e[-+]\d+)?%?|NULL|-|")
_MARKUP = re.compile(r"[\\`*_\[\]<>|#~&$]|:(?=//)|(?<=www)\.")
_LIST_MARK = re.compile(r"^(\d*)([-+.)])(?= |-|$)")


class TextTable(NamedTuple):
    """A header and rows of text."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]


Block = str | TextTable  # an empty line parts two paragraphs


def printable(text: str) -> str:
    """Labels and bots' messages must not steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def as_text(blocks: Iterable[Block]) -> str:
    return "\n".join(_text_table(b) if isinstance(b, TextTable) else printable(b) for b in blocks)


def as_html(blocks: Iterable[Block]) -> str:
    parts = []
    for _, run in itertools.groupby(blocks, lambda block: (type(block), bool(block))):
        alike = list(run)
        parts += [_html_table(block) for block in alike if isinstance(block, TextTable)]
        if lines := [html.escape(printable(b)) for b in alike if b and isinstance(b, str)]:
            parts.append(f"<p>{'<br>'.join(lines)}</p>")
    # Without these classes, Jupyter takes what lies between two dollar signs for a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def as_markdown(blocks: Iterable[Block]) -> str:
    """Each line is a paragraph. Tables are GitHub's."""
    parts = (
        _markdown_table(block) if isinstance(block, TextTable) else _markdown(block)
        for block in blocks
    )
    return "\n\n".join(filter(None, parts))


def _markdown(text: str) -> str:
    """It stays text: no markup, no link and no mention of a person."""
    line = printable(text).replace("\n", " ").strip()
    return _LIST_MARK.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", line)).replace("@", "@&#8203;")


def _markdown_table(table: TextTable) -> str:
    columns = [
        [_markdown(name), "--:" if right else "---", *map(_markdown, cells)]
        for (name, *cells), right in _columns(table)
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*columns, strict=True))


def _columns(table: TextTable) -> list[tuple[Sequence[str], bool]]:
    """Each column's name and cells, and whether it is of numbers, which are set to the right."""
    lines = [
        [printable(cell).replace("\n", "\\n") for cell in row]
        for row in (table.header, *table.rows)
    ]
    return [(cells, all(map(_NUMBER.fullmatch, cells[1:]))) for cells in zip(*lines, strict=True)]


def _text_table(table: TextTable) -> str:
    columns = []
    for (name, *cells), right in _columns(table):
        width = max(map(cell_len, (name, *cells)))
        padded = ((cell, " " * (width - cell_len(cell))) for cell in (name, "-" * width, *cells))
        columns.append([pad + cell if right else cell + pad for cell, pad in padded])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def _html_table(table: TextTable) -> str:
    columns = []
    for (name, *cells), right in _columns(table):
        style = f'style="text-align: {"right" if right else "left"}"'
        head = f"<th {style}>{html.escape(name)}</th>"
        columns.append([head, *(f"<td {style}>{html.escape(cell)}</td>" for cell in cells)])
    head, *rows = (f"<tr>{''.join(line)}</tr>" for line in zip(*columns, strict=True))
    return f"<table><thead>{head}</thead><tbody>{''.join(rows)}</tbody></table>"
