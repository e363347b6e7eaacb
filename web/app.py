"""The web application over a folder of runs."""

from pathlib import Path
from typing import TYPE_CHECKING

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from . import arena, cluster, comparison, console, dashboard, games, replays, viewers
from .failures import explain_errors
from .guard import Guard
from .pages import STATIC
from .play import routes as play
from .play.table_manager import TableManager
from .run_index import RunIndex

if TYPE_CHECKING:
    from ..evolution.jobs.following import Follower

MAX_BODY_BYTES = 1_000_000


def create_app(
    runs: str | Path, guard: Guard | None = None, follower: "Follower | None" = None
) -> FastAPI:
    app = FastAPI(openapi_url=None, max_body_size=MAX_BODY_BYTES)
    app.state.index = RunIndex(runs)
    app.state.manager = TableManager(app.state.index)
    app.middleware("http")(guard or Guard())
    explain_errors(app)
    app.include_router(console.router)
    app.include_router(arena.router)
    app.include_router(games.router)
    app.include_router(comparison.router)
    app.include_router(dashboard.router)
    app.include_router(replays.router)
    app.include_router(viewers.router)
    app.include_router(play.router)
    app.state.follower = follower
    if follower:
        app.include_router(cluster.router)
        app.middleware("http")(cluster.show_tab)
    app.mount("/static", StaticFiles(directory=STATIC))
    return app
