"""Source code as tokens: enough to tell code from comments and strings, and to match brackets."""

import bisect
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

BOM = "\ufeff"
CLOSERS = {"(": ")", "[": "]", "{": "}"}

_LINE_END = re.compile(r"\r\n?|\n")
_QUOTED = r""""(?:\\\r\n|\\.|[^"\\\r\n])*+"|'(?:\\\r\n|\\.|[^'\\\r\n])*+'"""
_TRIPLE = r'"""(?:\\.|[^\\])*?"""'
_SLASHES = r"//[^\r\n]*|/\*.*?(?:\*/|\Z)"
# A dot ends a number where a range or a method follows: `0..9`, `1.max(x)`.
# Before Python 3.11.5, as in Debian 12, `*+` goes wrong after a branch that fails halfway.
_NUMBER = r"(?:0[xX]\w*(?:'\w+)*|\.?\d(?>(?:[eE][-+]\d|'\w|\w|\.(?!\.|[a-ce-zA-Z_]{2}))*))"


def _grammar(comment: str, string: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?P<comment>{comment})|(?P<string>{string})|(?P<number>{_NUMBER})|(?P<word>[\w$]+)"
        rf"|(?P<sign>::|\.\.=?|->|=>|[-+*/%&|^=!]=|[^\s{BOM}])",
        re.DOTALL,
    )


_GRAMMARS = {
    "c": _grammar(
        rf"//(?:\\\r?\n|[^\r\n])*+|{_SLASHES}",
        rf'(?:u8|[uUL])?R"(?P<fence>[^\s()\\]{{0,16}})\(.*?\)(?P=fence)"|(?:u8|[uUL])?(?:{_QUOTED})',
    ),
    "rust": _grammar(
        r"//[^\r\n]*|/\*",
        r"""[bc]?r(?P<fence>\#*)".*?"(?P=fence)|"(?:\\.|[^"\\])*+"|'(?:\\.[^'\r\n]*|[^'\\])'""",
    ),
    "java": _grammar(_SLASHES, f"{_TRIPLE}|{_QUOTED}"),
    "python": _grammar(r"\#[^\r\n]*", f"{_TRIPLE}|{_TRIPLE.replace(chr(34), chr(39))}|{_QUOTED}"),
    "javascript": _grammar(rf"\A\#![^\r\n]*|{_SLASHES}", _QUOTED),
}
_NESTING = re.compile(r"/\*|\*/")
_TEMPLATE_PART = re.compile(r"[`}](?>(?:\\.|\$(?!\{)|[^`\\$]+)*)(?:`|\$\{|\Z)", re.DOTALL)
_REGEX = re.compile(r"/(?>(?:\\.|\[(?:\\.|[^\]\\\r\n])*+\]|[^/\\\[\r\n])+)/")
_BEFORE_REGEX = {*"(,=:[!&|?{};+-*%<>~^", "=>", "==", "!=", "return", "typeof", "case"}


class Token(NamedTuple):
    """`start` and `end` are its offsets in the text."""

    kind: str  # comment, string, number, word or sign
    text: str
    start: int
    end: int
    line: int


class Edit(NamedTuple):
    """Replaces the characters from `start` to `end` with `text`."""

    start: int
    end: int
    text: str


_NOTHING = Token("", "", 0, 0, 0)


class Code:
    """One file. Bytes that are not UTF-8 pass through `edited` as they are."""

    def __init__(self, data: bytes, syntax: str) -> None:
        self.syntax, self.text = syntax, data.decode(errors="surrogateescape")
        self._line_starts = [0, *(found.end() for found in _LINE_END.finditer(self.text))]
        every = list(self._scan())
        self.tokens = [token for token in every if token.kind != "comment"]
        self.comments = [token for token in every if token.kind == "comment"]

    def __getitem__(self, at: int) -> Token:
        """An empty token stands before the first and after the last."""
        return self.tokens[at] if 0 <= at < len(self.tokens) else _NOTHING

    def __len__(self) -> int:
        return len(self.tokens)

    def texts(self, start: int, stop: int) -> list[str]:
        return [token.text for token in self.tokens[max(start, 0) : stop]]

    def where(self, *texts: str) -> list[int]:
        return [at for at, token in enumerate(self.tokens) if token.text in texts]

    def line(self, number: int) -> str:
        bounds = [*self._line_starts[number - 1 : number + 1], len(self.text), len(self.text)]
        return self.text[bounds[0] : bounds[1]].rstrip("\r\n")

    def strings(self) -> Iterator[str]:
        return (token.text[1:-1] for token in self.tokens if token.kind == "string")

    def closer(self, at: int) -> int:
        return self._brackets[0].get(at, len(self))

    def parent(self, at: int) -> int:
        """The innermost bracket that is open at a token, or -1."""
        return self._brackets[1][at] if 0 <= at < len(self) else -1

    def find(self, at: int, *texts: str) -> int:
        """The next of these outside further brackets, or else the end of those that are open."""
        while at < len(self) and self[at].text not in (*texts, *CLOSERS.values()):
            at = self.closer(at) + 1 if self[at].text in CLOSERS else at + 1
        return min(at, len(self))

    def edited(self, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
        """The text between two offsets, with the edits that lie there. They must not overlap."""
        parts, end = [], len(self.text) if end is None else end
        for edit in sorted(dict.fromkeys(edits), key=lambda edit: edit[:2]):
            if start <= edit.start and edit.end <= end:
                parts += [self.text[start : edit.start], edit.text]
                start = edit.end
        return "".join(parts) + self.text[start:end]

    @cached_property
    def _brackets(self) -> tuple[dict[int, int], list[int]]:
        closers, parents, open = {}, [], [-1]
        for at, token in enumerate(self.tokens):
            if token.text == CLOSERS.get(self[open[-1]].text):
                closers[open.pop()] = at
            parents.append(open[-1])
            if token.text in CLOSERS:
                open.append(at)
        return closers, parents

    def _scan(self) -> Iterator[Token]:
        grammar, text, end, before = _GRAMMARS[self.syntax], self.text, 0, ";"
        braces: list[bool] = []  # whether each is the `${` of a template
        while found := grammar.search(text, end):
            kind, (start, end) = str(found.lastgroup), found.span()
            if found[0] == "/*" and self.syntax == "rust":
                end = _end_of_nested_comment(text, start)
            elif self.syntax == "javascript" and kind == "sign":
                in_template = found[0] == "`" or (found[0] == "}" and braces and braces.pop())
                inner = _TEMPLATE_PART if in_template else before in _BEFORE_REGEX and _REGEX
                if inner and (literal := inner.match(text, start)):
                    kind, end = "string", literal.end()
                if text[end - 1] == "{":
                    braces.append(kind == "string")
            line = bisect.bisect_right(self._line_starts, start)
            yield Token(kind, text[start:end], start, end, line)
            before = before if kind == "comment" else text[start:end]


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _end_of_nested_comment(text: str, start: int) -> int:
    depth = 0
    for found in _NESTING.finditer(text, start):
        depth += 1 if found[0] == "/*" else -1
        if not depth:
            return found.end()
    return len(text)
