"""Class-data sharing: Java maps a program's classes from an archive, instead of loading each."""

import contextlib
import os
import re
import subprocess
from collections.abc import Hashable, Sequence
from itertools import pairwise
from pathlib import Path

from ..commands.launch import Launch
from .short_games import ShortGames, home_of

# The start that lists its classes, and the one at which an archive has become worth half a second.
LISTING_START, ARCHIVING_START = 4, 30
MOST_ARCHIVES = 16  # of about 10 MB each
PATIENCE_SECONDS = 60

_CLASS_PATH_FLAGS = ("-cp", "-classpath", "--class-path", "-jar")
# Flags about sharing, those with which it is restricted, and files of further flags.
_OWN_SHARING = re.compile(r"-Xshare|-XX:.*(Shared|AOT|Archive)|-javaagent|-Xbootclasspath|@")
# Java would warn of an archive that does not fit on stdout, which is for answers.
_QUIET = "-Xlog:disable"


class ClassArchives:
    """One supervisor's. Whatever fails, such as on Java 8, leaves the command as it is."""

    def __init__(self, scratch: Path) -> None:
        self._scratch, self._short_games = scratch, ShortGames()
        self._lists: dict[Hashable, Path] = {}
        self._flags: dict[Hashable, Sequence[str]] = {}

    def applied_to(self, launch: Launch) -> Launch:
        java, *words = launch.arguments
        is_java = java.rpartition("/")[2] == "java"
        if not is_java or launch.memory or any(map(_OWN_SHARING.match, words)):
            return launch
        paths = (path for flag, path in pairwise(words) if flag in _CLASS_PATH_FLAGS)
        class_path = next(paths, "")
        key = java, class_path, home_of(launch)
        starts, listed = self._short_games.count_start(key), self._lists.get(key)
        if starts == LISTING_START and not listed and len(self._lists) < MOST_ARCHIVES:
            listed = self._lists[key] = self._scratch / f"classes-{len(self._lists)}.list"
            flag = f"-XX:DumpLoadedClassList={listed}"
            if _succeeds(launch, _QUIET, flag, "-version"):
                return launch._replace(arguments=(java, _QUIET, flag, *words))
        if starts == ARCHIVING_START and listed and key not in self._flags:
            self._flags[key] = _archive(launch, listed, class_path)
        return launch._replace(arguments=(java, *self._flags.get(key, ()), *words))


def _archive(launch: Launch, listed: Path, class_path: str) -> Sequence[str]:
    """The flags that use it. Java archives its own classes and those of jars, but no folder's."""
    use = f"-XX:SharedArchiveFile={listed.with_suffix('.jsa')}"
    with contextlib.suppress(FileNotFoundError):
        listed.write_bytes(listed.read_bytes().rpartition(b"\n")[0] + b"\n")  # it was killed
        dump = "-Xshare:dump", f"-XX:SharedClassListFile={listed}", use
        for own in [("-cp", class_path), ()] if class_path else [()]:
            check = "-Xshare:on", use, *own, "-version"
            if _succeeds(launch, *dump, *own) and _succeeds(launch, *check):
                return _QUIET, use, "-XX:-UsePerfData"
    return ()


def _succeeds(launch: Launch, *flags: str) -> bool:
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        subprocess.run(
            [launch.arguments[0], *flags],
            cwd=launch.folder,
            env=os.environ | dict(launch.environment),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PATIENCE_SECONDS,
            check=True,
        )
        return True
    return False
