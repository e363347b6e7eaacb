"""One build that plays every genome of a marked source."""

import bisect
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from ...ai.errors import InputError
from .cache import BuildError
from .marks import Mark, quoted
from .project import Project
from .rewriting.c import rewrite_c, rewrite_cpp
from .rewriting.draft import Draft, Variables
from .rewriting.java import rewrite_java
from .rewriting.rust import rewrite_rust
from .rewriting.scripts import rewrite_javascript, rewrite_python
from .source import Source
from .tokens import Code, encoded

_REWRITERS = {
    "c": rewrite_c,
    "cpp": rewrite_cpp,
    "rust": rewrite_rust,
    "java": rewrite_java,
    "python": rewrite_python,
    "javascript": rewrite_javascript,
}
_ERROR = re.compile(r"\berror(?:\[\w+\])?: (.*)")
_PLACE = re.compile(r"([^/\n>]+?\.[\w+]+):(\d+)")
# What a line that needs a constant looks like. The first that fits is the cause.
_USES = {
    r"^\s*#\s*(el)?if\b": "in a condition of the preprocessor",
    r"\bcase\b": "as a case label",
    r"\benum\b": "as a value of an enum",
    r"=>|\bmatches!|\bif let\b": "as a pattern",
    r"^\s*@\w": "in an annotation",
    r"\[[^\]]*\w[^\]]*\]": "as an array's size",
    r"<.*>": "as a template's argument",
}


def reading_genes(project: Project, marks: Mapping[str, Mark], variables: Variables) -> Project:
    """The private copy, which reads each marked constant from its environment variable."""
    # Marked files are linked, and so initialised, ahead of those that may read their constants.
    files = [project.main, *(mark.file for mark in marks.values()), *project.codes]
    drafts = {
        file: Draft(project.codes[file], (mark for mark in marks.values() if mark.file == file))
        for file in dict.fromkeys(files)
    }
    _REWRITERS[project.language.name](drafts, variables)
    if any(draft.keeps_link_order for draft in drafts.values()):
        drafts = {file: drafts[file] for file in project.codes} | drafts
    syntax = project.language.syntax
    return replace(project, codes={f: Code(encoded(d.text()), syntax) for f, d in drafts.items()})


def blame(
    project: Project,
    marks: Mapping[str, Mark],
    variables: Variables,
    pack: Callable[[Project], Source],
) -> InputError:
    """Why the private copy does not build. The compiler decides, by trying fewer marks."""

    def failure(count: int) -> BuildError | None:
        some = dict(list(marks.items())[:count])
        try:
            pack(reading_genes(project, some, variables) if some else project).built()
        except BuildError as error:
            return error
        return None

    if error := failure(0):
        return error
    count = bisect.bisect(range(len(marks)), False, lo=1, key=lambda n: bool(failure(n)))
    mark, said = list(marks.values())[count - 1], (failure(count) or BuildError("")).said
    message = f"{mark.place}: {mark.name} cannot be tuned, as it must be known at compile time."
    if use := _use(project, mark, said):
        code, line = project.codes[use[0]], use[1]
        how = next((how for form, how in _USES.items() if re.search(form, code.line(line))), "")
        where = f"Line {line}" + (f" of {project.shown(use[0])}" if use[0] != mark.file else "")
        message += f" {where} needs it {how}".rstrip() + f":\n{quoted(code, line)}"
    words = found[1] if (found := _ERROR.search(said)) else said
    return InputError(
        f"{message}\nTake the mark off, or give that use a constant of its own."
        f" With a variable in its place, the compiler says: {words}"
    )


def _use(project: Project, mark: Mark, said: str) -> tuple[Path, int] | None:
    """The first line that the compiler complains of, other than a definition of a macro."""
    by_name = {file.name: file for file in project.codes}
    for name, number in _PLACE.findall(said[said.rfind("\n", 0, said.find("error")) + 1 :]):
        file, line = by_name.get(name.strip()), int(number)
        file = file or (project.main if name.endswith(".java") else None)
        if file and not re.match(r"\s*#\s*define", project.codes[file].line(line)):
            return file, line
    return None
