"""The `tiltyard` command. Commands import what they need when they run, so that it starts fast."""

import gc
import signal
import sys
from typing import Annotated, NoReturn

import typer

from ..ai.errors import GameError, InputError
from ..analytics.errors import RunError, StorageError
from ..cluster.errors import ClusterError
from ..evolution.display import printable
from . import (
    arena,
    bot,
    check,
    cluster,
    compare,
    export,
    games,
    head,
    init,
    jobs,
    league,
    match,
    obelisk,
    race,
    replay,
    report,
    serve,
    sql,
    submit,
    train,
)

app = typer.Typer(
    help="Make a game bot stronger, and prove it.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(games.games)
app.command()(init.init)
app.command()(train.train)
app.command()(match.match)
app.command()(race.race)
app.command()(league.league)
app.add_typer(arena.app, name="arena")
app.command()(compare.compare)
app.command()(sql.sql)
app.command()(report.report)
app.command()(replay.replay)
app.command()(serve.serve)
app.command()(bot.bot)
app.command()(check.check)
app.command()(export.export)
app.add_typer(obelisk.app, name="obelisk")
app.command()(submit.submit)
app.add_typer(jobs.app, name="jobs")
app.add_typer(cluster.app, name="cluster")
app.add_typer(head.app, name="head", hidden=True)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"tiltyard {version('tiltyard')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def main() -> None:
    # `kill`, and stopping a job, end a run as cleanly as Ctrl-C does. Typer exits with 130.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    try:
        app(prog_name="tiltyard")
    except (InputError, RunError) as error:
        _fail(error, 2)
    except (GameError, StorageError, ClusterError, OSError) as error:
        _fail(error, 1)
    finally:
        gc.freeze()  # or Python would go through every library's objects as it ends


def _fail(error: Exception, status: int) -> NoReturn:
    print(f"Error: {printable(str(error))}", file=sys.stderr)
    sys.exit(status)
