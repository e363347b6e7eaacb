"""`tiltyard report`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .output import show
from .reaching import OfCluster, readable_runs

FILE = "report.html"


def report(
    run: Annotated[str, Argument(metavar="RUN", help="A run's folder, or its place in a bucket.")],
    out: Annotated[
        Path | None,
        Option(metavar="FILE", dir_okay=False, help=f"Instead of RUN/{FILE}, or ID.html."),
    ] = None,
    cluster: OfCluster = None,
) -> None:
    """Write a run's report as one HTML file that works offline."""
    from ..analytics.store.locations import open_store
    from ..web.report import Reporter, standalone

    with readable_runs(run, cluster) as place:
        page = standalone(Reporter(store := open_store(place)).report()).encode()
    out = out or (Path(f"{run.strip()}.html") if cluster else None)
    folder, name = (open_store(out.parent), out.name) if out else (store, FILE)
    folder.write(name, page)
    show(f"{folder.location}/{name}")
