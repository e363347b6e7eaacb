"""From one file on a disk to all that its bot is made of."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, field_validator

from ...ai.errors import InputError
from ..files.bundle import Bundle, Files, absolute, wanted
from .languages.c import CPP, C
from .languages.java import JAVA
from .languages.language import Codes, Language, existing
from .languages.rust import RUST
from .languages.scripts import JAVASCRIPT, PYTHON
from .source import Source
from .tokens import Code, encoded

LANGUAGES = {language.name: language for language in (C, CPP, RUST, JAVA, PYTHON, JAVASCRIPT)}
MAX_CODE_BYTES = 16 * 2**20
MAX_CODE_FILES = 2_000

SUFFIXES = {suffix: language for language in LANGUAGES.values() for suffix in language.suffixes}
_PLACEHOLDER = re.compile(r"""(?<!\$)(["']?)\{(sources?|class)\}\1""")
_DATA_NAME = re.compile(r"(?!/)[^\0\n]{1,200}\.(?!(log|out|err)$)\w{1,12}")


class Commands(BaseModel):
    """An experiment's `[languages.NAME]`. What is left out stays as it usually is."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    build: str | None = None
    run: str | None = None

    @field_validator("build", "run")
    @classmethod
    def _without_nul(cls, command: str | None) -> str | None:
        if "\0" in (command or ""):
            raise ValueError("a command cannot hold a NUL character")
        return command

    @field_validator("run")
    @classmethod
    def _has_words(cls, command: str | None) -> str | None:
        if command is not None and not shlex.split(command):
            raise ValueError("name a program, as in ./bot")
        return command


@dataclass(frozen=True)
class Project:
    """A source's main file, and all the code that it needs."""

    name: str  # as the user wrote it
    language: Language
    codes: Codes

    @classmethod
    def read(cls, main: Path, name: str) -> Self:
        if not existing([main]):
            folder = os.path.isdir(main)  # noqa: PTH112 - Path.is_dir raises on a very long word
            fault = "is a folder. Name the bot's main file" if folder else "does not exist"
            raise InputError(f"the source {name} {fault}.")
        if not (language := SUFFIXES.get(main.suffix.lower())):
            raise InputError(
                f"cannot tell the language of {name}. A source ends in one of"
                f" {' '.join(SUFFIXES)}, and any other program is written cmd:COMMAND."
            )
        codes: dict[Path, Code] = {}
        files, size = [absolute(main)], 0
        try:
            for file in files:
                size += file.stat().st_size
                if size > MAX_CODE_BYTES or len(files) > MAX_CODE_FILES:
                    raise InputError(
                        f"{name} has more code than the limit of {MAX_CODE_FILES:,} files and"
                        f" {MAX_CODE_BYTES >> 20} MiB. Build it yourself, and write cmd:COMMAND."
                    )
                codes[file] = Code(_text_of(file), language.syntax)
                files += [f for f in dict.fromkeys(language.needs(file, codes)) if f not in files]
        except OSError as error:
            raise InputError(f"cannot read {error.filename}: {error.strerror}") from error
        return cls(name, language, codes)

    @property
    def main(self) -> Path:
        return next(iter(self.codes))

    def shown(self, file: Path) -> str:
        """A file's name for messages."""
        beside = os.path.relpath(file, self.main.parent)
        return self.name if file == self.main else os.path.normpath(Path(self.name).parent / beside)

    def top(self, listed: Files) -> Path:
        """The folder that holds all of its files, where the bot starts."""
        own = (*self.codes, *self.language.recipe(self.codes).changed, *dict(self._data()).values())
        folders = [file.parent for file in own if file.is_absolute()]
        for name, file in list(listed.items())[:1]:
            if self.main.is_relative_to(base := absolute(file).parents[name.count("/")]):
                folders.append(base)
        return Path(os.path.commonpath(folders))

    def source(self, languages: Mapping[str, Commands], listed: Files) -> Source:
        """`listed` are an experiment's `files`, which keep their places in the copy."""
        recipe = self.language.recipe(self.codes)
        own = {file: encoded(code.text) for file, code in self.codes.items()} | {**recipe.changed}
        data = dict(self._data())
        top = self.top(listed)

        def place(file: Path) -> str:
            return (top / file).relative_to(top).as_posix()

        # The bot starts at the top, and may look for its data there or beside its code.
        at_top = {name: file for name, file in data.items() if not name.startswith("..")}
        others = Bundle.read(at_top | {place(file): file for file in data.values()} | listed)
        files = {**others.contents} | {place(file): text for file, text in own.items()}
        words = {
            "source": [f"./{place(self.main if self.main in recipe.units else recipe.units[0])}"],
            "sources": [f"./{place(unit)}" for unit in recipe.units],
            "class": [recipe.main_class],
        }

        def filled(given: str | None, usual: str) -> str:
            command = usual if given is None else given
            return _PLACEHOLDER.sub(lambda found: shlex.join(words[found[2]]), command)

        commands = languages.get(self.language.name, Commands())
        return Source(
            name=self.name,
            main=place(self.main),
            files={name: text for name, text in sorted(files.items()) if text is not None},
            executable=tuple(sorted(others.executable - set(map(place, own)))),
            named=tuple(sorted(others.contents.keys() - {*listed, *map(place, own)})),
            build=filled(commands.build, recipe.build),
            run=tuple(shlex.split(filled(commands.run, recipe.run))),
        )

    def _data(self) -> Iterator[tuple[str, Path]]:
        """The files that a string in the code names, which its build may embed."""
        for file, code in self.codes.items():
            for text in filter(_DATA_NAME.fullmatch, dict.fromkeys(code.strings())):
                for path in existing([file.parent / text, self.main.parent / text])[:1]:
                    if path not in self.codes and wanted(path):
                        yield os.path.relpath(path, self.main.parent), path


def _text_of(file: Path) -> bytes:
    data = file.read_bytes()
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise InputError(f"{file} is in UTF-16, which compilers do not read. Save it as UTF-8.")
    return data
