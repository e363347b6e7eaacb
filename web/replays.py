"""The replay viewer's page, and its frames, which are sent a stretch at a time."""

import threading
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import JSONResponse

from ..ai.errors import InputError
from ..ai.game import Move
from ..analytics.store.interface import Store
from ..analytics.store.manifest import read_manifest
from ..evolution.inspect.replay import Replay, replay
from ..evolution.people.records import HUMAN
from .boards import Board, board_for
from .boards.steps import frame, play, seat_names, text_of, told, with_sequels
from .pages import folder_of, page
from .run_index import NamedRun

FRAMES_AT_ONCE = 100
GAMES_KEPT = 8

router = APIRouter()


class ReplayFrames:
    """A replay that draws frames on demand. Frame `n` shows the position after `n` steps."""

    def __init__(self, game: Replay) -> None:
        self.game = game
        self._everyone = range(len(game.seats))
        self._lock = threading.Lock()
        self._board, self._played = self._set_up(), 0

    def summary(self) -> dict[str, Any]:
        game, board = self.game, self._set_up()
        names = seat_names([seat.label for seat in game.seats])
        return {
            "game": game.run.game,
            "seed": game.shown_seed,
            "turns": game.length,
            "ending": game.ending,
            "steps": len(game.turns),
            "frames_at_once": FRAMES_AT_ONCE,
            "board": board and {"layout": board.layout(), "step_seconds": board.step_seconds},
            "has_viewer": game.viewer is not None,
            "seats": [
                {"name": name, "rank": s.rank, "score": s.score, "error": s.error}
                for name, s in zip(names, game.seats, strict=True)
            ],
            "remarks": game.remarks,
            "changed": game.changed,
            "notes": game.notes,
            "stderr": list(game.stderr.items()),
        }

    def frames(self, start: int) -> list[dict[str, Any]]:
        steps = range(start, min(start + FRAMES_AT_ONCE, len(self.game.turns) + 1))
        with self._lock:
            if 0 < self._played >= start:  # the rules only run forwards
                self._board, self._played = self._set_up(), 0
            return [self._frame(step) for step in steps]

    def _set_up(self) -> Board[Any] | None:
        if self.game.referee and (board := board_for(self.game.run.game)):
            return board(self.game.referee())
        return None

    @cached_property
    def _texts(self) -> list[str]:
        """The positions of a game that has no board, as its referee describes them."""
        return list(self.game.positions())

    def _frame(self, step: int) -> dict[str, Any]:
        board, moves = self._board, self.game.turns[step - 1] if step else []
        if board is None:
            given = [_as_given(move) for move in moves]
            return {"moves": given, "headline": "", "text": self._texts[step]}
        for turn in self.game.turns[self._played : max(0, step - 1)]:
            for move in turn:
                play(board, move)
        legal = [play(board, move) for move in moves]
        self._played = step
        shown = [
            told(board, move, self._everyone) if taken else self._forfeit(move)
            for move, taken in zip(moves, legal, strict=True)
        ]
        is_last = step == len(self.game.turns)
        if is_last:
            board.conclude(self.game.ending, [seat.rank for seat in self.game.seats])
        return frame(board, with_sequels(shown, board.sequels()), self._everyone, is_last)

    def _forfeit(self, move: Move) -> dict[str, Any]:
        if move.line is not None:
            text = f"forfeits by answering {text_of(move.line)}"
        else:
            text = "resigns" if self.game.run.kind == HUMAN else "gives no answer"
        return {"seat": move.seat, "line": None, "text": text}


@router.get("/runs/{name}/games/{game_id}")
def replay_page(name: str, run: NamedRun, game_id: int) -> Response:
    """It comes at once, since the first replay of a game may have to wait for the compiler."""
    return page(f"Game {game_id} of {folder_of(name)}", script="replay.js", style="replay.css")


@router.get("/api/runs/{name}/games/{game_id}")
def summary(run: NamedRun, game_id: int) -> Response:
    return JSONResponse(frames_of(run, game_id).summary())


@router.get("/api/runs/{name}/games/{game_id}/frames")
def frames(run: NamedRun, game_id: int, start: Annotated[int, Query(ge=0)] = 0) -> Response:
    return JSONResponse(frames_of(run, game_id).frames(start))


def frames_of(run: Store, game_id: int) -> ReplayFrames:
    manifest = read_manifest(run)
    try:
        return _reel(run.location, manifest and manifest.run.started_at, game_id)
    except InputError as error:
        raise HTTPException(404, str(error)) from None


@lru_cache(GAMES_KEPT)
def _reel(location: str, _started_at: datetime | None, game_id: int) -> ReplayFrames:
    """The time tells a run from an earlier one in the same folder."""
    return ReplayFrames(replay(location, game_id))


def _as_given(move: Move) -> dict[str, Any]:
    line = None if move.line is None else text_of(move.line)
    return {"seat": move.seat, "line": line, "text": "(no answer)" if line is None else line}
