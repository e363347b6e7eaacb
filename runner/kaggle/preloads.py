"""Which modules the fork server imports for a bot."""

import functools
import re

from ...ai.game import Bot
from ..programs.bot import ProgramBot
from ..sources.source import Source
from .package import PACKAGE, module_name

# These take long to import, and are safe to fork until they are used.
SLOW_PACKAGES = {PACKAGE, "numba", "numpy", "pandas", "scipy", "sklearn", "torch"}
# Agents often use these of the standard library, and a short game would notice their import.
SLOW_STANDARD = {"copy", "dataclasses", "decimal", "heapq", "logging", "pickle", "statistics"}
_IMPORT = re.compile(rb"^[ \t]*(?:from[ \t]+([\w.]+)|import[ \t]+([\w., \t]+))", re.MULTILINE)


def preloads(bot: Bot, environment: str) -> frozenset[str]:
    if not isinstance(bot, ProgramBot):
        return frozenset([module_name(environment)])
    names = _imported_by(bot.source) if bot.source else frozenset[str]()
    if PACKAGE in names:  # for `make`
        names |= {f"{PACKAGE}.core", module_name(environment)}
    # NumPy imports this only on its first use, which would be too late to seed it.
    return names | {"numpy.random"} if "numpy" in names else names


@functools.lru_cache(maxsize=256)
def _imported_by(source: Source) -> frozenset[str]:
    codes = (code for name, code in (source.files | source.data).items() if name.endswith(".py"))
    lists = (one or several for code in codes for one, several in _IMPORT.findall(code))
    names = (part.strip().partition(" ")[0] for text in lists for part in text.decode().split(","))
    return frozenset(n for n in names if n.partition(".")[0] in SLOW_PACKAGES | SLOW_STANDARD)
