"""A file while it is rewritten, and the definitions in it that come to depend on a gene."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ..marks import Mark
from ..tokens import BOM, Code, Edit

T = TypeVar("T")
Variables = Mapping[str, str]  # by gene, the environment variable that carries it


class Draft:
    """`draft[at]` is what will stand in the place of a token."""

    def __init__(self, code: Code, marks: Iterable[Mark]) -> None:
        self.code, self.marks = code, list(marks)
        self.head = self.tail = ""
        self.keeps_link_order = False  # true if its start-up code may use another file's
        self._changed: dict[int, str] = {}

    def __getitem__(self, at: int) -> str:
        return self._changed.get(at, self.code[at].text)

    def __setitem__(self, at: int, text: str) -> None:
        self._changed[at] = text

    def replace(self, tokens: range, text: str = "") -> None:
        for at in tokens:
            self[at] = text * (at == tokens.start) + "\n" * self.code[at].text.count("\n")

    def is_marked(self, tokens: range) -> bool:
        return any(mark.tokens.start in tokens for mark in self.marks)

    def in_one_line(self, tokens: range) -> str:
        code = self.code
        return "".join(
            (" " if code[at].start > code[at - 1].end else "") + self[at] for at in tokens
        )

    def text(self) -> str:
        code = self.code
        edits = (Edit(code[at].start, code[at].end, text) for at, text in self._changed.items())
        text = code.edited(edits)
        return (self.head + text.removeprefix(BOM) if self.head else text) + self.tail


Drafts = dict[Path, Draft]


@dataclass(frozen=True, eq=False)
class Definition:
    """Of something that a compiler works out, such as a constant, a macro or a `const fn`."""

    draft: Draft
    name: str
    tokens: range
    mentions: Collection[str]
    scope: range | None = None  # the block of a local one

    def reaches(self, draft: Draft, at: int) -> bool:
        return self.scope is None or (draft is self.draft and at in self.scope)


def reached(starts: Iterable[T], following: Callable[[T], Iterable[T]]) -> set[T]:
    """The starts, all that follows any of them, and so on."""
    found = set(starts)
    unread = list(found)
    while unread:
        new = set(following(unread.pop())) - found
        found |= new
        unread += new
    return found


def dependent(definitions: Iterable[Definition]) -> set[Definition]:
    """Those that hold a mark, or mention one that does. Names are not resolved, only compared."""
    found, users = set(), defaultdict(list)
    for definition in definitions:
        if definition.draft.is_marked(definition.tokens):
            found.add(definition)
        for name in definition.mentions:
            users[name].append(definition)
    return reached(
        found, lambda used: (u for u in users[used.name] if used.reaches(u.draft, u.tokens.start))
    )
