"""The pages for playing, and the requests that they make."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse, RedirectResponse
from pydantic import BaseModel, ConfigDict, Field

from ...runner.catalogue import GAMES
from ..boards.steps import seat_names
from ..pages import page
from ..run_index import Runs
from . import lineup
from .saves import Overtaken
from .screen import BURST_MOVES, Screen
from .table import TableSetup
from .table_manager import TableManager

MAX_LINE = 200


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    with app.state.manager.attended():
        yield


router = APIRouter(lifespan=_lifespan)


def _hall(request: Request) -> TableManager:
    return request.app.state.manager


Tables = Annotated[TableManager, Depends(_hall)]


class Action(BaseModel):
    """`answers` is that of the view on screen, so that a second click or tab plays nothing."""

    model_config = ConfigDict(extra="forbid")

    do: Literal["play", "resign", "hand_over", "take_back", "look", "run_bots"]
    answers: int
    line: str = Field(default="", max_length=MAX_LINE, pattern=r"^[ -~]*$")
    stretch: str | None = None
    most: int = Field(default=BURST_MOVES, ge=1, le=BURST_MOVES)  # answers for `run_bots`
    has_log: bool = False  # whether the page needs only the log's steps after `answers`


@router.get("/play")
def lobby_page() -> Response:
    return page("Play", tab="play", script="play.js", style="play.css")


@router.get("/play/{id}")
def table_page(id: str, manager: Tables) -> Response:
    if replay := manager.replay_url(id):
        return RedirectResponse(replay, 303)
    return page("Play", tab="play", script="play-table.js", style="play.css")


@router.get("/api/play")
def lobby(runs: Runs, manager: Tables) -> Response:
    found = runs.scan()
    games = [
        {
            "name": name,
            "about": (game := GAMES[name]).about,
            "min_seats": game.min_seats,
            "max_seats": game.max_seats,
            "options": {
                key: option.model_dump() | {"default": board.options.get(key, option.default)}
                for key, option in game.options.items()
            },
            "opponents": [
                {
                    "name": opponent.label,
                    "about": game.bots[str(opponent.bot)].about if not opponent.source else "",
                    "strengths": list(lineup.strengths(game, opponent)),
                }
                for opponent in lineup.opponents(game, found).values()
            ],
        }
        for name, board in lineup.playable().items()
    ]
    return JSONResponse({"games": games, "tables": _unfinished(manager)})


@router.get("/api/tables")
def tables(manager: Tables) -> Response:
    return JSONResponse({"tables": _unfinished(manager)})


@router.post("/api/play")
def open_table(request: lineup.TableRequest, runs: Runs, manager: Tables) -> Response:
    return JSONResponse({"id": manager.open(lineup.set_up(request, runs.scan()))})


@router.get("/api/play/{id}")
def table(id: str, manager: Tables) -> Response:
    with manager.sit(id) as screen:
        board = screen.table.board
        view = screen.view() | _public(screen.table.setup)
        view["board"] = {"layout": board.layout(), "step_seconds": board.step_seconds}
    return JSONResponse(view | {"result": manager.result(id)})


@router.post("/api/play/{id}")
def act(id: str, action: Action, manager: Tables) -> Response:
    with manager.sit(id) as screen:
        # A deserted game moves on by itself.
        if action.answers != len(screen.table.moves) and not screen.table.deserted:
            raise Overtaken
        _carry_out(action, screen)
        view = screen.view(action.answers if action.has_log else 0)
    return JSONResponse(view | {"result": manager.result(id)})


@router.post("/api/play/{id}/abandon")
def abandon(id: str, manager: Tables) -> Response:
    manager.abandon(id)
    return JSONResponse({})


def _carry_out(action: Action, screen: Screen) -> None:
    match action.do:
        case "look":
            screen.look()
        case "run_bots":
            screen.play_bots(action.most)
        case "take_back":
            screen.table.end_stretches()
        case _ if screen.seat is None:
            raise HTTPException(409, "No answer is due from the person at the screen.")
        case "play":
            screen.table.take(action.line.encode())
        case "resign":
            screen.table.take(None)
        case "hand_over":
            screen.table.hand_over(action.stretch)


def _unfinished(manager: TableManager) -> list[dict[str, Any]]:
    return [
        {"id": id, "answers": len(saved.moves), **_public(saved.setup)}
        for id, saved in manager.unfinished().items()
    ]


def _public(setup: TableSetup) -> dict[str, Any]:
    """Not the seed, which would give the dice away."""
    names = seat_names([seat.label for seat in setup.seats])
    seats = [{"name": n, "person": not s.bot} for n, s in zip(names, setup.seats, strict=True)]
    return {"game": setup.game, "seats": seats, "began": setup.began.isoformat()}
