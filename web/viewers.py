"""A game's own viewer. It is foreign code that shows what bots wrote, so it gets a sandbox."""

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import HTMLResponse

from .replays import frames_of
from .run_index import NamedRun

# Without `allow-same-origin` it cannot act as the user, even in a tab of its own. Nothing loads.
POLICY = (
    "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline' blob:; "
    "style-src 'unsafe-inline'; img-src data: blob:; font-src data:; connect-src data: blob:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)

router = APIRouter()


@router.get("/runs/{name}/games/{game_id}/viewer")
def viewer(run: NamedRun, game_id: int) -> Response:
    if not (make_page := frames_of(run, game_id).game.viewer):
        raise HTTPException(404, f"game {game_id} has no viewer of its own")
    return HTMLResponse(make_page(), headers={"Content-Security-Policy": POLICY})
