"""An arena's table on the games that meet a condition."""

from datetime import datetime
from functools import lru_cache

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import RedirectResponse

from ..analytics.errors import RunError
from ..evolution.kinds.arena.standings import ArenaResult
from .console import LIMITS, turn_to_query
from .contents import arena_matrix
from .pages import page
from .query_process import OutOfTime
from .run_index import Runs, run_url
from .subset_process import subset
from .verdicts import card_of

REMEMBERED_SUBSETS = 16

router = APIRouter()


@router.get("/runs/{name}/where")
def show_subset(runs: Runs, name: str, condition: str = "") -> Response:
    values = runs.values(name)
    if not values["contents"].arena:
        raise HTTPException(404, f"The run {values['folder']} is no arena.")
    if not condition.strip():
        return RedirectResponse(run_url(name), 303)
    version = values["manifest"].written_at, values["requests"]
    try:
        answer = _subset(runs.find(name).location, version, condition)
    except OutOfTime as error:
        answer = str(error)
    if isinstance(answer, str):
        values |= {"result": None, "refusal": answer}
    else:
        card = card_of(values["run"], answer)
        values |= {"result": answer, "card": card, "matrix": arena_matrix(answer)}
    values |= {"condition": condition, "script": "live.js", "style": "dashboard.css"}
    return page(values["folder"], template="subset.html", **values)


@lru_cache(REMEMBERED_SUBSETS)
def _subset(location: str, _version: tuple[datetime, int], condition: str) -> ArenaResult | str:
    """The table, or why there is none. An open page costs nothing until the arena changes."""
    try:
        with turn_to_query():
            return subset(location, condition, LIMITS)
    except OutOfTime:
        raise
    except RunError as error:
        return str(error)
