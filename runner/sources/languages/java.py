"""Java: the classes that a file uses. Its name need not be that of its public class."""

from collections.abc import Iterator
from pathlib import Path

from ....ai.errors import InputError
from ..tokens import Code, encoded
from .language import Codes, Language, Recipe, existing

KINDS = ("class", "interface", "enum", "record")
_JAVAC = "javac -encoding UTF-8 -nowarn -d classes "
_BUILD = _JAVAC + "{sources}"
_RUN = "java -XX:+UseSerialGC -cp classes {class}"  # a game has one CPU


def for_quick_starts(build: str) -> str:
    """Java would write the code for each `+` of strings as the bot runs, in a sixth of its start.

    With the flag, `+` does what the language specifies, so it stays out of the command that
    identifies a source. Without it, Java 9 to 18 print an operand too late (JDK-8273914).
    """
    return build.replace(_JAVAC, f"{_JAVAC}-XDstringConcat=inline ")


def _needs(file: Path, codes: Codes) -> Iterator[Path]:
    code = codes[file]
    root = file.parent.joinpath(*[".."] * len(_package(code)))
    folders = [file.parent]
    for at in code.where("import"):
        parts = [part for part in code.texts(at + 1, code.find(at, ";")) if part != "."]
        parts = parts[parts[:1] == ["static"] :]
        folders += [root.joinpath(*parts[:length]) for length in range(1, len(parts))]
    # An older version beside it may declare the same classes, and is no part of this bot.
    declared = {known[at].text for known in codes.values() for at in classes(known)}
    used = {token.text for token in code.tokens if token.kind == "word"} - declared
    for folder in dict.fromkeys(folders):
        yield from existing(path for path in sorted(folder.glob("*.java")) if path.stem in used)


def _package(code: Code) -> list[str]:
    return code.texts(1, code.find(0, ";"))[::2] if code[0].text == "package" else []


def classes(code: Code) -> list[int]:
    """The tokens that name them."""
    named = (at + 1 for at in code.where(*KINDS) if code[at - 1].text != ".")
    return [at for at in named if code[at].kind == "word"]


def _recipe(codes: Codes) -> Recipe:
    (main, code), *_ = codes.items()
    bodies = {code.find(at, "{"): code[at].text for at in classes(code)}
    mains = [at for at in code.where("main") if code.texts(at - 1, at + 2) == ["void", "main", "("]]
    if not mains:
        raise InputError(f"{main.name} has no method `main`. Name the file that has.")
    nests = [[bodies.get(outer, "") for outer in _around(code, at)][::-1] for at in mains]
    nest = min(nests, key=lambda nest: (nest not in (["Player"], [main.stem]), len(nest)))
    changed: dict[Path, bytes | None] = {file: _in_utf8(known) for file, known in codes.items()}
    units = list(codes)
    for at in code.where("public"):
        public = bodies.get(code.find(at, "{")) if code.parent(at) < 0 else None
        if public and public != units[0].stem:
            units[0] = main.with_name(f"{public}.java")
            changed |= {main: None, units[0]: _in_utf8(code)}
    return Recipe(_BUILD, _RUN, units, changed, ".".join([*_package(code), "$".join(nest)]))


def _around(code: Code, at: int) -> Iterator[int]:
    while (at := code.parent(at)) >= 0:
        yield at


def _in_utf8(code: Code) -> bytes:
    """javac takes neither a BOM nor a stray byte, even in a comment."""
    return encoded(code.text).decode("utf-8-sig", errors="replace").encode()


JAVA = Language("java", "java", (".java",), _needs, _recipe)
