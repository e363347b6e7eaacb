"""What takes a seat, and what keeps its time. Neither knows the rules."""

import time
from abc import ABC, abstractmethod
from typing import NamedTuple

from ...ai.protocol import Speaker
from .starvation import Thinking


class Agent(ABC):
    """A way to reach a player for one game. It raises `Failure` if that player cannot go on."""

    def new_game(self, seat: int) -> None:  # noqa: B027 - many need nothing
        """Get ready, before the first move of any seat."""

    @abstractmethod
    def move(self, prompt: bytes) -> bytes:
        """The line that answers a prompt of the rules, without its ending."""

    def close(self) -> None:  # noqa: B027 - many need nothing
        """Called after the game, however that ended."""


class Timekeeper:
    """One way of keeping a seat's time. This one sets no limit, and measures nothing."""

    def ask(self, agent: Agent, prompt: bytes) -> bytes:
        """The agent's move. Raises `Failure` if it comes too late."""
        return agent.move(prompt)

    def stop(self) -> Thinking | None:
        """After the game: how long the player ran and waited for a CPU, if that was measured."""
        return None


class Seat(NamedTuple):
    """A player in a game."""

    agent: Agent
    timekeeper: Timekeeper = Timekeeper()


class InProcessAgent(Agent):
    """One of the game's own bots."""

    def __init__(self, speaker: Speaker) -> None:
        self._speaker = speaker

    def move(self, prompt: bytes) -> bytes:
        return self._speaker.answer(iter(prompt.splitlines()))


class OwnClock(Timekeeper):
    """For a built-in bot that searches by the clock. Whenever it does not run, it waits."""

    def __init__(self) -> None:
        self._thinking = Thinking()

    def ask(self, agent: Agent, prompt: bytes) -> bytes:
        began, used = time.monotonic(), time.thread_time()
        line = agent.move(prompt)
        ran = time.thread_time() - used
        self._thinking.ran += ran
        self._thinking.waited += time.monotonic() - began - ran
        return line

    def stop(self) -> Thinking:
        return self._thinking
