"""The list of runs, and each run's live report."""

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import FileResponse, HTMLResponse

from ..analytics.errors import RunError
from ..analytics.store.manifest import newest_number
from ..evolution.spec.genome_file import CHAMPION
from .pages import page
from .report import PLOTLY, standalone
from .run_index import Runs, run_url

router = APIRouter()


@router.get("/")
def list_runs(runs: Runs) -> Response:
    found, damaged = [], {}
    for name, store in runs.scan().items():
        try:
            found.append(runs.brief(name, store)._asdict() | {"url": run_url(name)})
        except RunError as error:
            if newest_number(store) is not None:  # else it has just been deleted
                damaged[name] = str(error)
    found.sort(key=lambda run: (run["status"] == "running", run["manifest"].written_at))
    values = {"found": found[::-1], "damaged": damaged, "location": runs.root.location}
    return page("Runs", script="live.js", style="dashboard.css", template="runs.html", **values)


@router.get("/runs/{name}")
def show_run(runs: Runs, name: str) -> Response:
    values = runs.values(name) | {"champion_url": f"{run_url(name)}/{CHAMPION}"}
    title = values["folder"]
    return page(title, script="live.js", style="dashboard.css", template="run.html", **values)


@router.get(f"/runs/{{name}}/{CHAMPION}")
def download_champion(runs: Runs, name: str) -> Response:
    report = runs.report(name)
    if report.champion is None:
        raise HTTPException(404, f"The run {report.folder} has no {CHAMPION}.")
    return Response(report.champion, media_type="application/json")


@router.get("/runs/{name}/report.html")
def download_report(runs: Runs, name: str) -> Response:
    return HTMLResponse(
        standalone(runs.report(name)), headers={"Content-Disposition": "attachment"}
    )


@router.get("/static/plotly.js")
def plotly() -> Response:
    return FileResponse(str(PLOTLY), headers={"Cache-Control": "max-age=3600"})
