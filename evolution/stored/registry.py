"""Who is in an arena. It changes by numbered requests, which anyone may add while the driver runs.

A request is created only if its number is free, and is checked against all before it. So every
reader comes to the same register, and only the driver commits.
"""

import itertools
import uuid
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from ...ai.errors import InputError, unknown
from ...analytics.store.interface import Store
from .contents import Digest, parsed

REQUESTS = "requests"
Status = Literal["playing", "paused", "benched", "removed"]


class Entry(BaseModel):
    """A bot. Its place in the registry is its `player_id`."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    label: str
    player: Digest  # of its `KeptPlayer`
    # The same for two that play alike, whatever they were called.
    fingerprint: Digest = Field(validation_alias="likeness", serialization_alias="likeness")
    status: Status = "playing"
    reason: str | None = None  # why it is benched


class Request(BaseModel):
    """One change to an arena: bots to add, and new statuses by player id."""

    added: list[Entry] = []
    changed: dict[int, Status] = {}
    # A bucket takes an equal file under the same name for one's own earlier attempt.
    token: str = Field(default_factory=lambda: uuid.uuid4().hex)


class BotRegistry(BaseModel):
    """An arena's bots by player id, after so many requests."""

    entries: list[Entry] = []
    requests: int = 0  # those that it has taken in

    def take(self, requests: Iterable[Request]) -> None:
        for request in requests:
            self.entries += request.added
            for player, status in request.changed.items():
                self.entries[player].status, self.entries[player].reason = status, None
            self.requests += 1

    def submit(self, store: Store, make: Callable[[], Request]) -> Request:
        """`make` is called again if another request gets in first. An empty one is not stored."""
        while True:
            self.take(requests_after(store, self.requests))
            request = make()
            if not (request.added or request.changed):
                return request
            if store.create(_name(self.requests), request.model_dump_json().encode()):
                self.take([request])
                return request

    def having(self, *statuses: Status) -> list[int]:
        return [at for at, entry in enumerate(self.entries) if entry.status in statuses]

    def find(self, label: str) -> int:
        """A removed bot's label is free for another, which it then stands for."""
        order = [*self.having("removed"), *self.having("playing", "paused", "benched")]
        known = {self.entries[at].label: at for at in order}
        alike = [at for name, at in known.items() if name.lower() == label.strip().lower()]
        if label in known or len(alike) == 1:
            return known[label] if label in known else alike[0]
        if not known:
            raise InputError("the arena has no bots yet. `tiltyard arena add` adds some.")
        raise unknown("label", label, known)


def requests_after(store: Store, taken: int) -> Iterator[Request]:
    for name in map(_name, itertools.count(taken)):
        try:
            data = store.read(name)
        except FileNotFoundError:
            return
        yield parsed(Request, data, f"{store.location}/{name}")


def _name(number: int) -> str:
    return f"{REQUESTS}/{number:012}.json"
