"""The constants that a comment such as `// tune: 9..40` makes genes of."""

import bisect
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...ai.errors import InputError
from ...ai.genes import MAX_GENES, Gene
from .declared import Declarations, kind_of
from .literals import Literal
from .project import Project
from .tokens import Code, Token

MAX_WHOLE = 2**53  # a genome is made of floats
MAX_QUOTED = 160

_OPENS = re.compile(r"tune\s*(:|$)|tune\s+(?=([-+.\d]+\w*|false)\s*\.\.)", re.IGNORECASE)
_WITHIN = re.compile(r"\btune\s*:(?=\s*([-+.]*\d|false\s*\.\.))", re.IGNORECASE)
_BOUND = r"[-+]?\.?\d(?>(?:[eE][-+]|[\w']|\.(?!\.))*)"  # not `*+`: see `tokens`
_RANGE = re.compile(
    rf"\s*(?P<low>{_BOUND})\s*\.\.(?!\.)=?\s*(?P<high>{_BOUND})"
    r"(?:[\s,]*\(?(?P<scale>log|linear)\b\)?)?\s*(?:[-,;(#/–—]+\s*(?!\s*\d)(?P<about>.*))?",
    re.IGNORECASE,
)
_SWITCH = re.compile(
    r"\s*(?:(?:0|false)\s*\.\.=?\s*(?:1|true)|true\s*\.\.\s*false)?\s*"
    r"(?:[-,;(#/–—]+\s*(?!\s*\d)(?P<about>.*))?",
    re.IGNORECASE,
)
# A shell that starts the bot gives these variables values of its own.
_SHELLS_OWN = {"_", "BASHPID", "LINENO", "OPTIND", "PPID", "PS4", "SHLVL"}
_KEY = re.compile(r"""["']?[\w$]+["']?""")
_ENDS = (";", ",", ")", "}")
_OPERATORS = {*"+-*/%&|^<>?.", "==", "!="}
_PYTHON_BLOCKS = {"if", "elif", "else", "for", "while", "try", "except", "finally", "with", "case"}
_SIZED = re.compile(r"([iu])(8|16|32|64|size)|(u?)int(?:_least|_fast(?=8))?(8|16|32|64)_t")


@dataclass(frozen=True)
class Mark:
    """A marked constant. Its `literal` has the type with which its name is declared."""

    name: str
    gene: Gene
    literal: Literal
    text: str  # the literal as code of that type
    file: Path
    tokens: range  # the literal's, with its sign
    line: int
    place: str  # the file and line, for messages


class _Unclear(Exception):
    pass


def read_marks(project: Project) -> dict[str, Mark]:
    marks: dict[str, Mark] = {}
    declarations = Declarations(project.codes.values())
    for file, code in project.codes.items():
        starts, unused = [token.start for token in code.tokens], _switched_off(code)
        for comment in code.comments:
            stop = bisect.bisect(starts, comment.start)
            first = bisect.bisect_left(code.tokens, comment.line, hi=stop, key=lambda t: t.line)
            said = _what_it_says(comment, after_code=first < stop)
            if said is None or any(comment.line in lines for lines in unused):
                continue
            place = f"{project.shown(file)}, line {comment.line}"
            try:
                at, tokens, written = _constant(code, range(first, stop))
                name, declared = code[at].text.strip("\"'"), declarations.type_of(code, at)
                literal = _as_declared(written, declared, code.syntax)
                gene = _gene(literal, *said, code.syntax)
                _check_room(gene, literal, declared, code.syntax)
                if name in _SHELLS_OWN:
                    raise _Unclear(f"a shell would change the variable {name}. Rename it")
                if name in marks:
                    raise _Unclear(f"{name} is marked in {marks[name].place} too. Rename one")
                if len(marks) == MAX_GENES:
                    raise _Unclear(f"a bot can have {MAX_GENES:,} marks, and this is one more")
            except _Unclear as fault:
                raise InputError(f"{place}: {fault}.\n{quoted(code, comment.line)}") from None
            text = "".join(code.texts(tokens.start, tokens.stop))
            text = text if literal is written else literal.spell(literal.value)
            marks[name] = Mark(name, gene, literal, text, file, tokens, comment.line, place)
    return marks


def quoted(code: Code, line: int) -> str:
    text = code.line(line).encode(errors="replace").decode().strip("\ufeff \t")
    return f"    {text[:MAX_QUOTED]}{'...' if len(text) > MAX_QUOTED else ''}"


def _what_it_says(comment: Token, after_code: bool) -> tuple[str, str] | None:
    """What follows `tune:`, and what comes before it. Code that is commented out has no marks."""
    text, is_block = comment.text, comment.text.startswith("/*")
    text = (text.removesuffix("*/") if is_block else text).lstrip("/*#!<").strip()
    text = text.encode(errors="replace").decode()
    if is_block and not (after_code and len(text.splitlines()) == 1):
        return None
    found = _OPENS.match(text) or (after_code and not is_block and _WITHIN.search(text))
    return (text[found.end() :], text[: found.start()].strip(" \t/#,;.-(")) if found else None


def _switched_off(code: Code) -> list[range]:
    """The lines under an `#if 0`."""
    spans, open = [], []
    for at in code.where("#") if code.syntax == "c" else ():
        word = code[at + 1].text
        if word in ("else", "elif", "endif") and open and (start := open.pop()):
            spans.append(range(start, code[at].line))
        if word in ("if", "ifdef", "ifndef", "else", "elif"):
            is_off = code[at + 2].text == "0" and code[at + 3].line != code[at].line
            open.append(code[at].line * is_off)
    return spans


def _constant(code: Code, line: range) -> tuple[int, range, Literal]:
    """The token of its name, those of its value, and that value."""
    numbers = [at for at in line if code[at].kind == "number"]
    numbers = numbers or [at for at in line if Literal.read(code[at].text, code.syntax)]
    if not line:
        raise _Unclear("this mark has no constant. Put it at the end of its constant's line")
    if len(numbers) != 1:
        raise _Unclear(
            f"a marked line must hold one number or switch, and this has {len(numbers) or 'none'}."
            " Give the constant a line of its own, as in NAME = 5"
        )
    (at,) = numbers
    tokens = range(at - (code[at - 1].text in ("-", "+")), at + 1)
    if not (literal := Literal.read("".join(code.texts(tokens.start, at + 1)), code.syntax)):
        raise _Unclear(f"cannot tune a number that is written {code[at].text[:40]}")
    if (name := next(_names(code, tokens.start - 1, at + 1, line.start), None)) is None:
        raise _Unclear("the number must be the whole value of a name, as in NAME = 5")
    return name, tokens, literal


def _names(code: Code, before: int, after: int, first: int) -> Iterator[int]:
    """The token of the name that is given what stands between two tokens, if any."""
    left, name, right = code[before].text, before - 1, code[after]
    new_line = right.line != code[after - 1].line
    ends = right.text in _ENDS or (new_line and right.text not in _OPERATORS)
    if code.texts(before - 2, before) == ["#", "define"] and new_line:
        yield before
    elif (left, right.text) in (("(", ")"), ("{", "}")):
        yield from _names(code, before - 1, after + 1, first)
        typed = code[before - 2].kind == "word" and code[before - 2].text not in ("return", "else")
        if code.syntax == "c" and code[name].kind == "word" and typed:
            yield name
    elif left == "=" and ends:
        colons = [at for at in range(first, before) if code[at].text == ":"]
        annotated = code.syntax in ("rust", "python") and code[first].text not in _PYTHON_BLOCKS
        if annotated and colons and not {*code.texts(colons[-1], before)} & {*",;=(){"}:
            name = colons[-1] - 1
        if code[name].kind == "word":
            yield name
    elif (
        left == ":"
        and ends
        and code[before - 2].text in ("{", ",")
        and _KEY.fullmatch(code[name].text)
    ):
        yield name


def _as_declared(literal: Literal, declared: frozenset[str], syntax: str) -> Literal:
    kind, value = kind_of(declared), literal.value
    if literal.is_switch or syntax == "rust":  # Rust converts no literal
        return literal
    if kind == "bool":
        if value not in (0, 1):
            raise _Unclear(f"it is declared as a switch, which cannot hold {value}")
        return Literal(bool(value), "", str(int(value)), "")
    if kind in ("single", "double") and literal.is_whole:
        return Literal(float(value), "", "", "f" if kind == "single" and syntax != "python" else "")
    if kind == "int" and not literal.is_whole and syntax == "c":
        if value % 1:
            raise _Unclear(f"it is declared as a whole number, which cannot hold {value}")
        is_long = declared & {"long", "size_t", "int64_t", "uint64_t"}
        return Literal(int(value), "", str(int(value)), "LL" if is_long else "")
    return literal


def _gene(literal: Literal, text: str, remark: str, syntax: str) -> Gene:
    if literal.is_switch:
        if not (found := _SWITCH.fullmatch(text)):
            raise _Unclear("this is a switch. Write its mark as `tune: false..true`")
        about = (found["about"] or "").rstrip(")") or remark
        return Gene.model_validate({"default": literal.value, "about": about})
    found = _RANGE.fullmatch(text)
    bounds = [Literal.read(found[end], syntax) for end in ("low", "high")] if found else []
    if not (found and bounds[0] and bounds[1]):
        raise _Unclear("cannot read this mark. Write it as `tune: 9..40` or `tune: 0.1..10 log`")
    low, high, value = bounds[0].value, bounds[1].value, literal.value
    scale = "log" if (found["scale"] or "").lower() == "log" else "linear"
    if low > high:
        raise _Unclear(f"the range runs backwards. Write {found['high']}..{found['low']}")
    if literal.is_whole and (low % 1 or high % 1):
        raise _Unclear(
            f"{value} is a whole number, so its bounds must be too. For a float, declare it as"
            f" one, or where no type is declared write {value}.0"
        )
    if not low <= value <= high:
        raise _Unclear(f"{value} lies outside its range, {found['low']}..{found['high']}")
    if scale == "log" and low <= 0 <= high:
        raise _Unclear("with `log`, the bounds must be both above or both below 0")
    if max(-low, high) > (largest := MAX_WHOLE if literal.is_whole else 1e38):
        raise _Unclear(f"the bounds must lie within ±{largest:.4g}")
    about = (found["about"] or "").rstrip(")") or remark
    kind = "int" if literal.is_whole else "float"
    return Gene(default=value, min=low, max=high, type=kind, scale=scale, about=about)


def _check_room(gene: Gene, literal: Literal, declared: frozenset[str], syntax: str) -> None:
    """A value that the type cannot hold would wrap, or not compile once it is exported."""
    if not literal.is_whole or syntax in ("python", "javascript"):
        return
    suffix = literal.suffix.strip("_").lower()
    types = [(word, "Narrow the range") for word in (*sorted(declared), suffix)]
    if syntax != "rust" and not {*suffix} & {*"lz"}:
        types.append(("uint32_t" if suffix else "int32_t", "Narrow it, or give the number an L"))
    for word, cure in types:
        is_wide = word == "char" and syntax == "java"
        low, high = _room("u16" if is_wide else word, "unsigned" in declared)
        if gene.min < low or gene.max > high:
            raise _Unclear(
                f"its type holds {low:,} to {high:,}, and the range does not fit. {cure}"
            )


def _room(word: str, unsigned: bool) -> tuple[int, int]:
    bits = {"byte": 8, "short": 16, "char": 8}.get(word, 64)
    unsigned |= word in ("size_t", "u", "ul", "ull", "lu", "llu", "uz")
    if sized := _SIZED.fullmatch(word):
        bits, unsigned = int((sized[2] or sized[4]).replace("size", "64")), word[0] == "u"
    return (0, 2**bits - 1) if unsigned else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
