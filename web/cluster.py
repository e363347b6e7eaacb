"""The page of a cluster, and of each job's log."""

from typing import TYPE_CHECKING, Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from starlette.middleware.base import RequestResponseEndpoint

from ..analytics.reports import plots
from ..cluster.errors import ClusterError
from ..cluster.states import ClusterState
from ..evolution.jobs.overview import machine_cells, problem_of, remarks_on
from .pages import MORE_TABS, page
from .run_index import Runs, run_url

if TYPE_CHECKING:
    from ..evolution.jobs.following import Follower

MAX_LOG = 100_000  # characters, from its end
LIVE = {"tab": "cluster", "script": "live.js", "style": "dashboard.css"}

router = APIRouter()


def _follower(request: Request) -> "Follower":
    return request.app.state.follower


Followed = Annotated[Any, Depends(_follower)]


async def show_tab(request: Request, proceed: RequestResponseEndpoint) -> Response:
    MORE_TABS.set((("Cluster", "/cluster"),))
    return await proceed(request)


@router.get("/cluster")
def show_cluster(follower: Followed, runs: Runs) -> Response:
    view = follower.view
    state, problem = view.state, problem_of(view.state)
    if state and not view.is_up:
        state = state.model_copy(update={"machines": [], "ends_at": None, "unsafe_runs": []})
    values = {
        "name": follower.name,
        "view": view,
        "problem": problem,
        "remarks": [remark for remark in remarks_on(state) if remark != problem],
        "machines": machine_cells(state.machines) if state else [],
        "figures": _figures(state) if state and state.samples else {},
        "reports": _reports(follower, runs),
    }
    return page("Cluster", template="cluster.html", **LIVE, **values)


@router.get("/cluster/jobs/{id}")
def show_job(follower: Followed, runs: Runs, id: str) -> Response:
    view = follower.view
    if not (listed := next((each for each in view.jobs if each.job.id == id), None)):
        raise HTTPException(404, f"The cluster has no job called {id!r}.")
    try:
        log = follower.log(id)
    except ClusterError as error:
        raise HTTPException(502, str(error)) from error
    values = {"view": view, "listed": listed, "log": log[-MAX_LOG:], "is_cut": len(log) > MAX_LOG}
    return page(id, template="job.html", reports=_reports(follower, runs), **LIVE, **values)


@router.post("/cluster/jobs/{id}/stop")
def stop_job(follower: Followed, id: str) -> Response:
    try:
        follower.stop(id)
    except ClusterError as error:
        raise HTTPException(502, str(error)) from error
    return RedirectResponse("/cluster", 303)


def _figures(state: ClusterState) -> dict[str, plots.Figure]:
    at, machines, cores, busy = zip(*state.samples, strict=True)
    moments = [f"{moment.astimezone():%Y-%m-%d %H:%M:%S}" for moment in at]
    return {
        "machines": plots.usage(moments, {"machines": machines}, "machines"),
        "cores": plots.usage(moments, {"busy": busy, "all": cores}, "cores"),
    }


def _reports(follower: "Follower", runs: Runs) -> dict[str, str]:
    """The address of each job's report, where this server has its run."""
    urls = {store.location: run_url(name) for name, store in runs.scan().items()}
    return {job: urls[place] for job, place in dict(follower.places).items() if place in urls}
