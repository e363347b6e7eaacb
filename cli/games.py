"""`tiltyard games`"""

import json as jsonlib
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from ..evolution.display import printable
from . import flags
from .output import show, show_table

if TYPE_CHECKING:
    from ..ai.game import Game
    from ..ai.genes import Gene


def games(
    game: Annotated[str | None, Argument(metavar="[GAME]")] = None, json: flags.Json = False
) -> None:
    """List the built-in games and plug-ins, or one game's bots, genes and options."""
    from ..runner.catalogue import find_game

    if not game:
        _list_games(json)
    elif json:
        print(jsonlib.dumps(_described(find_game(game))))
    else:
        _show_game(find_game(game))


def _list_games(as_json: bool) -> None:
    from ..runner.catalogue import all_games

    found, errors = all_games()
    if as_json:
        print(jsonlib.dumps({name: _described(game) for name, game in found.items()}))
    else:
        rows = ([g.name, g.seats_in_words, ", ".join(g.bots), g.about] for g in found.values())
        show_table(["game", "players", "bots", "about"], rows)
    for error in errors:
        print(f"Warning: {printable(str(error))}", file=sys.stderr)


def _show_game(game: "Game") -> None:
    show(f"{game.name}, for {game.seats_in_words} players. {game.about}\n")
    if keys := game.engine_keys():
        show_table(["option", "about"], keys["options"].items())
        show(f"\nIts players are the [engines.NAME] of a file, with: {', '.join(keys['engines'])}.")
        return
    show_table(
        ["bot", "genes", "about"],
        ([b.name, str(len(b.genes)), b.about] for b in game.bots.values()),
    )
    # Bots that differ only in their defaults share a table.
    families: dict[tuple[str, ...], list[str]] = {}
    for bot in game.bots.values():
        families.setdefault(tuple(bot.genes), []).append(bot.name)
    for genes, names in families.items():
        if genes:
            show()
            _show_genes("gene", {name: game.bots[name].genes for name in names})
    if game.options:
        show()
        _show_genes("option", {"default": game.options})


def _show_genes(kind: str, by_bot: Mapping[str, Mapping[str, "Gene"]]) -> None:
    from ..ai.genes import spell

    rows = []
    for name, gene in next(iter(by_bot.values())).items():
        defaults = (genes[name].default for genes in by_bot.values())
        marks = (", log" if gene.scale == "log" else "") + (
            ", not tuned" if kind == "gene" and not gene.tune else ""
        )
        shown = (f"{x:.4g}" if isinstance(x, float) else spell(x) for x in defaults)
        rows.append([name, *shown, gene.allowed + marks, gene.about])
    show_table([kind, *by_bot, "values", "about"], rows)


def _described(game: "Game") -> dict[str, Any]:
    def dumped(genes: Mapping[str, "Gene"]) -> dict[str, Any]:
        return {name: gene.model_dump(exclude_none=True) for name, gene in genes.items()}

    return {
        "about": game.about,
        "players": [game.min_seats, game.max_seats],
        "bots": {b.name: {"about": b.about, "genes": dumped(b.genes)} for b in game.bots.values()},
        "options": dumped(game.options),
    } | {
        name: {key: {"about": about} for key, about in keys.items()}
        for name, keys in game.engine_keys().items()
    }
