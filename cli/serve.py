"""`tiltyard serve`"""

import contextlib
from typing import Annotated

from typer import Argument, Option

from ..ai.errors import InputError
from .reaching import open_cluster


def serve(
    runs: Annotated[
        str | None, Argument(metavar="[RUNS]", help="A run, or a folder of runs.")
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, Option(help="Any address but loopback needs a token.")] = "127.0.0.1",
    token: Annotated[
        str | None,
        Option(envvar="TILTYARD_TOKEN", help="By default a new one, where one is needed."),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Another name by which browsers reach this server."),
    ] = None,
    cluster: Annotated[
        str | None,
        Option(metavar="FILE|local", help="Show this cluster and its runs. RUNS is a job's id."),
    ] = None,
) -> None:
    """Show runs in a browser, live: reports, games, replays, SQL, and play against the bots."""
    from ..web.server import Server

    if not (runs or cluster):
        raise InputError("name a run or a folder of runs, or give --cluster")
    with contextlib.ExitStack() as stack:
        follower = None
        if cluster:
            from ..evolution.jobs.following import Follower

            follower = stack.enter_context(Follower(cluster, open_cluster(cluster), runs))
        place = follower.place if follower else str(runs)
        server = Server(place, host, port, token, allow_host or (), follower)
        print(server.link, flush=True)
        server.run()
