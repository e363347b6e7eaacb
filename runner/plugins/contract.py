"""What a plug-in's game must declare. It is checked on loading, before any run begins."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ...ai.game import MAX_SEATS, Bot, Game
from ...ai.genes import Gene

# Names are typed in any letter case, and stand in paths and URLs.
_NAME = re.compile(r"[a-z][a-z0-9_-]{0,49}")
_NAME_RULE = "up to 50 small letters, digits, - and _, starting with a letter"


def flaws(game: Any, name: str) -> Iterator[str]:
    """Each ends a sentence about the game. Ask only for the first, as the later checks need it."""
    if not isinstance(game, Game):
        yield f"is {game!r:.80}, but must be a `Game` of tiltyard.ai.plugin, or such a class"
    if not all(map(_NAME.fullmatch, name.split(":", 1))):  # as in `kaggle:halite`
        yield f"needs an entry point whose name has {_NAME_RULE}"
    if (own := getattr(game, "name", None)) != name:
        yield f"has the `name` {own!r}, but must have its entry point's, {name!r}"
    if not 2 <= game.min_seats <= game.max_seats <= MAX_SEATS:
        yield f"has {game.min_seats} to {game.max_seats} seats, but games have 2 to {MAX_SEATS}"
    if not isinstance(bots := getattr(game, "bots", {}), Mapping):
        yield "must have its `bots` in a dict, by name"
    yield from (f"has no bot called {name!r}" for name in game.required_bots if name not in bots)
    for key, bot in bots.items():
        if type(bot) is not Bot or bot.name != key or not _NAME.fullmatch(key):
            yield f"must have under {key!r} a plain `Bot` of that name, which has {_NAME_RULE}"
        yield from _undeclared("gene", bot.genes)
    yield from _undeclared("option", game.options)
    yield from (
        f"has no `{key}`" for key in game.required_attributes if not getattr(game, key, None)
    )
    if game.clock_gene and all(game.clock_gene not in bot.genes for bot in bots.values()):
        yield f"has the `clock_gene` {game.clock_gene!r}, which none of its bots has"


def _undeclared(kind: str, genes: Mapping[str, Any]) -> Iterator[str]:
    for name, gene in genes.items():
        if type(gene) is not Gene:
            yield f"must declare its {kind} {name!r} with `gene` or `choice`"
