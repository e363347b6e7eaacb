"""An agent in a seat, under Kaggle's clock: `actTimeout` a turn, and a bank of overage."""

import contextlib
import os
import signal
import time
from collections.abc import Callable, Mapping
from typing import Any

from ...ai.protocol import Clock
from ..loop.agent import Agent
from ..loop.failures import Failure
from ..programs.processes.process import Process
from ..programs.processes.stopwatch import GLANCE
from ..programs.settings import Limits
from .messages import framed, marshalled


class Submission(Agent):
    """It keeps its own time, since each observation tells the agent what overage is left."""

    def __init__(
        self, process: Process, configuration: Mapping[str, Any], limits: Limits, overage: float
    ) -> None:
        turn = limits.turn or configuration["actTimeout"]
        self._clock = limits.clock(Clock(turn, turn))
        self._process, self._overage = process, overage
        self._limit, self._start_up = self._clock.first_turn, limits.start_up
        self._unsent = framed(marshalled({**configuration, "actTimeout": turn}), overage)
        # Timing a turn to its very end costs more than a quick answer does.
        self._is_slow = False

    def move(self, prompt: bytes) -> bytes:
        process, whole = self._process, self._clock.game
        process.send(self._unsent + framed(prompt, self._overage))
        allowed, before, began = self._limit + self._overage, process.charged, time.monotonic()
        left = allowed if whole is None else min(allowed, whole - before)
        try:
            line = process.read_line(left, self._start_up, self._is_slow or whole is not None)
        except TimeoutError:
            line = None
        if line is None or (used := process.charged - before) > left:
            self._stop()
            if left < allowed:
                raise Failure(f"timed out: used up its {whole:g} s for the game")
            raise Failure(
                f"timed out: no answer within {self._limit:g} s"
                f" and the {self._overage:.3g} s of overage that it had left"
            )
        self._overage -= max(0.0, used - self._limit)
        self._is_slow = time.monotonic() - began > GLANCE
        self._unsent, self._limit, self._start_up = b"", self._clock.turn, 0
        return line

    def _stop(self) -> None:
        """The others may play on, and it would take their CPU."""
        if self._process.is_running:
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)


class Side(Agent):
    """One player's agents by their seats. `due` gives the seat whose answer is wanted."""

    def __init__(self, agents: Mapping[int, Agent], due: Callable[[], int]) -> None:
        self._agents, self._due = agents, due

    def move(self, prompt: bytes) -> bytes:
        return self._agents[self._due()].move(prompt)
