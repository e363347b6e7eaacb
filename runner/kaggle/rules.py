"""An episode as the `Referee` of the game loop. Prompts and answers are lines of JSON.

The loop knows a run's players, its *sides*. At a table of four between two players, each side has
two of Kaggle's seats, and is waited for twice in a step.
"""

import json
from collections.abc import Callable, Mapping
from statistics import fmean
from typing import Any

from ...ai.genes import Value
from ...ai.protocol import Breach, Outcome
from ..loop.failures import Void, quote
from .environments import Environment
from .episode import ERROR, INVALID, Episode
from .messages import marshalled
from .starts import opening, table_size

FINISHED, FORFEIT = "finished", "forfeit"
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Rules:
    """`on_state` is called with the episode at its start, and after each of its steps."""

    def __init__(
        self,
        environment: Environment,
        seed: int,
        sides: int,
        options: Mapping[str, Value],
        on_state: Callable[[Episode], object] = lambda _: None,
    ) -> None:
        self._environment, self._sides, self._on_state = environment, sides, on_state
        self._actions, self._failures = dict[int, Any](), dict[int, str]()
        self._ending, self.seats = FINISHED, table_size(seed, sides, options)
        try:
            self.episode = Episode(environment, seed, self.seats, options)
        except Exception as error:
            raise Void(f"Kaggle's interpreter cannot set the game up: {_said(error)}") from error
        on_state(self.episode)
        self._due, self.opening = self.episode.active(), opening(seed, options)
        for column in self.opening:
            self._actions[self._due[0]] = column
            self._answered(self._due[0])

    def waiting(self) -> list[int]:
        return [seat % self._sides for seat in self._due]

    def seat_of(self, side: int) -> int:
        """Kaggle's seat, for which this side answers next."""
        return self._due[self.waiting().index(side)]

    def prompt(self, seat: int) -> bytes:
        return f"{_encode(self.episode.observation(self.seat_of(seat)))}\n".encode()

    def answer(self, seat: int, line: bytes) -> None:
        at, template = self.seat_of(seat), self.episode.template
        try:
            action = template.completed(json.loads(line))
            flaw = template.flaw_of(action)
        except (ValueError, RecursionError):
            action, flaw = None, "the answer cannot be read as JSON"
        if flaw:
            self._failures[at] = INVALID
        else:
            self._actions[at] = action
        self._answered(at)
        if flaw := flaw or self.episode.refusals.pop(at, None):
            self._ending = FORFEIT
            raise Breach(flaw)

    def forfeit(self, seat: int) -> None:
        self._failures[at := self.seat_of(seat)], self._ending = ERROR, FORFEIT
        self._answered(at)

    def outcome(self) -> Outcome:
        failed, sides = self._environment.failed_score, self._sides
        rewards = [failed if reward is None else reward for reward in self.episode.rewards()]
        scores = tuple(fmean(rewards[side::sides]) for side in range(sides))
        return Outcome(scores, len(self.episode.steps) - 1, self._ending)

    def describe(self) -> str:
        renderer = self.episode.template.modules.environment.renderer
        return renderer(self.episode.state, self.episode).rstrip()

    def _answered(self, seat: int) -> None:
        self._due.remove(seat)
        if self._due:
            return
        try:
            self.episode.step(self._actions, self._failures)
        except Exception as error:  # `env.run` raises it too, and gives no rewards
            raise Void(
                f"Kaggle's interpreter failed with {_said(error)}, on the actions"
                f" {quote(_encode(self._actions))}"
            ) from error
        self._actions, self._failures, self._due = {}, {}, self.episode.active()
        self._on_state(self.episode)


class MarshalledRules(Rules):
    """For agents' processes. Writing floats as text would take longer than the rules do."""

    def prompt(self, seat: int) -> bytes:
        return marshalled(self.episode.observation(self.seat_of(seat)))


def _said(error: Exception) -> str:
    return quote(f"{type(error).__name__}: {error}")
