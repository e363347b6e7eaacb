"""A server's tables. Each is a file until its game is over, and then a game of the people's run."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from fastapi import HTTPException

from ...ai.errors import InputError
from ...ai.game import Move
from ...ai.protocol import Breach
from ...analytics.errors import RunError, StorageError
from ..run_index import RunIndex
from . import results
from .saves import Gone, Overtaken, Saved, Saves
from .screen import Screen
from .table import PlayTable, TableSetup

MAX_OPEN = 200
FINISHED_KEPT = 20
# Between two bursts of a game that the server plays out, so that requests get their turn.
BREATH_SECONDS = 0.02
RETRY_SECONDS = 5
ENDED = "That game has ended already, and is stored and rated."


@dataclass
class Place:
    """A table in memory. Its screen is set up by the first request that needs it."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    screen: Screen | None = None
    number: int = 0  # of the save that the screen goes on from
    saved: int = 0  # moves
    result: dict[str, Any] | None = None
    playing_out: bool = False


class TableManager:
    """Opens, finds and closes the tables at which people play."""

    def __init__(self, index: RunIndex) -> None:
        self._index = index
        self._places: dict[str, Place] = {}
        self._recording = threading.Lock()
        self._closed = threading.Event()

    @property
    def _saves(self) -> Saves:
        return Saves(self._index.home)

    @contextmanager
    def attended(self) -> Iterator[None]:
        """While the server runs. It takes up the games that an earlier one was playing out."""
        threading.Thread(target=self._take_up, name="tables", daemon=True).start()
        try:
            yield
        finally:
            self._closed.set()

    def open(self, setup: TableSetup) -> str:
        if len(self._saves.ids()) >= MAX_OPEN:
            raise InputError(f"{MAX_OPEN} games are under way. Finish or abandon one first.")
        for id in [id for id, place in list(self._places.items()) if place.result][:-FINISHED_KEPT]:
            self._places.pop(id, None)
        id = secrets.token_hex(8)
        self._saves.begin(id, Saved(setup=setup))
        return id

    def unfinished(self) -> dict[str, Saved]:
        found = self._saves.all()
        return dict(sorted(found.items(), key=lambda item: item[1].setup.began, reverse=True))

    def replay_url(self, id: str) -> str | None:
        return None if id in self._saves.ids() else results.replay_url(self._index, id)

    def abandon(self, id: str) -> None:
        """Refused for a game that has been stored, whichever server has finished it."""
        with self._places.get(id, Place()).lock:
            if id not in self._saves.ids():
                raise HTTPException(409, ENDED) if self.replay_url(id) else Gone()
            self._saves.remove(id)
            self._places.pop(id, None)

    @contextmanager
    def sit(self, id: str) -> Iterator[Screen]:
        """The table's screen, for this request alone. What is played on it is saved."""
        place = self._place(id)
        with place.lock:
            screen = self._current(id, place)
            try:
                yield screen
            finally:
                self._save(id, place, screen.table)
            if screen.table.deserted and screen.table.due is not None and not place.playing_out:
                place.playing_out = True
                threading.Thread(target=self._play_out, args=(id, place), daemon=True).start()

    def result(self, id: str) -> dict[str, Any] | None:
        """Store the game if it is over. If that fails, the next call tries again."""
        place = self._place(id)
        with place.lock:
            table = place.screen and place.screen.table
            if place.result or not table or table.due is not None or len(table.moves) > place.saved:
                return place.result
            with self._recording:
                result = results.store(self._index, id, table)
            if "error" not in result:
                self._saves.remove(id)
                place.result = result
            return result

    def _place(self, id: str) -> Place:
        if id not in self._places and id not in self._saves.ids():
            raise Gone
        return self._places.setdefault(id, Place())

    def _current(self, id: str, place: Place) -> Screen:
        """The screen in memory, unless another server has saved the table since."""
        newest = place.number if place.result else self._saves.newest(id)
        if newest is None:
            self._places.pop(id, None)
        if place.screen is None or newest != place.number:
            place.screen = None
            place.number, saved = self._saves.read(id, newest)
            place.screen, place.saved = _restore(saved), len(saved.moves)
        return place.screen

    def _save(self, id: str, place: Place, table: PlayTable) -> None:
        if len(table.moves) == place.saved:
            return
        moves = [(seat, None if line is None else line.decode()) for seat, line in table.moves]
        saved = Saved(setup=table.setup, moves=moves, helped=table.helped, deserted=table.deserted)
        try:
            self._saves.replace(id, place.number, saved)
        except Overtaken:
            place.screen = None
            raise
        place.number, place.saved = place.number + 1, len(moves)

    def _take_up(self) -> None:
        with suppress(RunError, StorageError):  # the first request will report it
            for id, saved in self.unfinished().items():
                if saved.deserted:
                    with suppress(HTTPException):
                        with self.sit(id):
                            pass
                        self.result(id)

    def _play_out(self, id: str, place: Place) -> None:
        """Let the bots finish a game that all people are out of, and store it."""
        pause = BREATH_SECONDS
        while not place.result and not self._closed.wait(pause):
            try:
                with self.sit(id) as screen:
                    screen.play_bots()
                pause = RETRY_SECONDS if self.result(id) else BREATH_SECONDS
            except (Overtaken, StorageError):
                pause = RETRY_SECONDS
            except (HTTPException, InputError):  # it is gone, or a visit will say what is wrong
                break
        place.playing_out = False


def _restore(saved: Saved) -> Screen:
    moves = [Move(seat, None if line is None else line.encode()) for seat, line in saved.moves]
    try:
        screen = Screen(saved.setup, moves)
    except (Breach, InputError, IndexError):
        raise HTTPException(
            409, f"The rules of {saved.setup.game} have changed, so this game cannot go on."
        ) from None
    screen.table.helped.update(saved.helped)
    return screen
