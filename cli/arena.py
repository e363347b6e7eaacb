"""`tiltyard arena`"""

import sys
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from ..analytics.store.locations import open_store
from ..evolution.display import printable
from . import flags
from .output import show as say
from .output import show_json, show_result

if TYPE_CHECKING:
    from ..evolution.stored.registry import Entry, Status

app = Typer(help="A standing league, whose bots come and go while it plays.", no_args_is_help=True)

Folder = Annotated[str, Argument(metavar="DIR", help="The arena's folder, s3://… or gs://….")]
Players = Annotated[
    list[str],
    Argument(
        metavar="PLAYER...",
        help="src:FILE, git:REV, cmd:COMMAND, a bot or a genome file. LABEL=PLAYER names it.",
    ),
]
Labels = Annotated[list[str], Argument(metavar="LABEL...", help="As `show` lists them.")]


@app.command()
def new(
    folder: Folder,
    game: flags.Game,
    players: flags.Seats = None,
    objective: flags.Objective = None,
    options: flags.Options = None,
    limits: flags.Limits = None,
    seed: flags.Seed = None,
    json: flags.Json = False,
) -> None:
    """Make an arena. It keeps the experiment and a copy of the game's files."""
    from ..evolution.kinds.arena import founding

    store = open_store(folder)
    parsed = {"options": flags.parse_options(options), "limits": flags.parse_limits(limits)}
    experiment = founding.new(
        store, game, players=players, objective=objective, seed=seed, **parsed
    )
    for remark in founding.remarks(experiment):
        print(printable(remark), file=sys.stderr)
    say(dumps({"run": store.location}) if json else f"Made the arena {store.location}.")


@app.command()
def add(
    folder: Folder, players: Players, limits: flags.Limits = None, json: flags.Json = False
) -> None:
    """Build bots and store them as they are now. A running arena plays them at once."""
    from ..evolution.kinds.arena import founding

    added = founding.add(open_store(folder), players, Path.cwd(), flags.parse_limits(limits))
    if json:
        _report([entry for entry, _ in added], json)
        return
    for entry, is_new in added:
        there = f"The arena has this bot already: {entry.label}, which is {entry.status}."
        say(f"Added {entry.label}." if is_new else there)


@app.command()
def run(
    folder: Folder,
    games: Annotated[
        int | None, Option(metavar="N", help="Stop after this many more. Default: at Ctrl-C.")
    ] = None,
    parallel_games: flags.Parallel = None,
    workers: flags.Workers = None,
    address: flags.Address = None,
    json: flags.Json = False,
) -> None:
    """Play the games that tell most: of new bots, close rivals and the top of the table."""
    from ..evolution.driver import drive
    from ..evolution.kinds.arena.kind import set_up_arena
    from ..evolution.run.progress import Progress

    where = {"parallel_games": parallel_games, "workers": workers, "address": address}
    setup = set_up_arena(open_store(folder), games=games, **where)
    try:
        result = drive(setup, Progress(shown=True))
    except KeyboardInterrupt:
        print("Stopped. `tiltyard arena show` has the table.", file=sys.stderr)
        raise
    (show_json if json else show_result)(result)


@app.command()
def show(
    folder: Folder,
    where: Annotated[
        str | None,
        Option(metavar="CONDITION", help='Only these games, in SQL, as in "factories > 11".'),
    ] = None,
    json: flags.Json = False,
) -> None:
    """Show the table, with 95% intervals."""
    from threadpoolctl import threadpool_limits

    from ..evolution.kinds.arena import standings

    with threadpool_limits(1):  # the cores are busy with games, and threads would wait for them
        result = standings.show(open_store(folder), where)
    (show_json if json else show_result)(result)


@app.command()
def pause(folder: Folder, labels: Labels, json: flags.Json = False) -> None:
    """Give these bots no more games. They stay in the table."""
    _set_status(folder, labels, "paused", json)


@app.command()
def resume(folder: Folder, labels: Labels, json: flags.Json = False) -> None:
    """Let paused, benched or removed bots play again."""
    _set_status(folder, labels, "playing", json)


@app.command()
def remove(folder: Folder, labels: Labels, json: flags.Json = False) -> None:
    """Take these bots out of the table. Their games stay, and count for the others."""
    _set_status(folder, labels, "removed", json)


def _set_status(folder: str, labels: list[str], status: "Status", json: bool) -> None:
    from ..evolution.kinds.arena.records import set_status

    _report(set_status(open_store(folder), labels, status), json)


def _report(entries: "list[Entry]", json: bool) -> None:
    if json:
        print(dumps({"players": [{"player": e.label, "status": e.status} for e in entries]}))
    else:
        say("\n".join(f"{entry.label} is {entry.status}." for entry in entries))
