"""A UCI engine in a seat, and the two ways of keeping its time."""

from collections.abc import Callable
from typing import Any

from ...ai.plugin import Agent
from ..loop.agent import Timekeeper
from ..loop.starvation import Thinking
from ..programs.processes.delays import Delays
from .clock import Clock, go_words
from .scores import Score, last_score
from .settings import Search
from .uci import EngineFault, UciEngine, go_command


class UciAgent(Agent):
    """`searches` has the score and the milliseconds of each of its moves."""

    def __init__(self, get_ready: Callable[[], UciEngine], search: Search) -> None:
        self._get_ready, self.threads = get_ready, search.threads
        self.go = go_command(search.nodes, search.depth)  # without the clocks
        self.searches: list[tuple[Score | None, int]] = []
        self.thought = 0  # milliseconds, with those that were excused

    def new_game(self, seat: int) -> None:
        self.engine = self._get_ready()

    def move(self, prompt: bytes) -> bytes:
        """Without a clock."""
        text, used = self.engine.search(f"{prompt.decode()}\n{self.go}", self.engine.limit.turn)
        self.thought += used
        return self.played(text, used)

    def played(self, text: str, milliseconds: int) -> bytes:
        self.searches.append((last_score(self.engine.said), milliseconds))
        return text.encode()


class GameLimit(Timekeeper):
    """For an engine without a clock, which only the experiment's `[limits]` bind."""

    def ask(self, agent: Any, prompt: bytes) -> bytes:
        line = agent.move(prompt)
        if (limit := agent.engine.limit.game) and agent.thought > 1000 * limit:
            raise EngineFault("time_forfeit", f"timed out: used up its {limit:g} s for the game")
        return line


class ChessClock(Timekeeper):
    """No flag falls for the time in which the machine kept a move from a CPU."""

    def __init__(
        self, clocks: list[Clock | None], seat: int, excuse: Callable[[int, int], None]
    ) -> None:
        """`excuse` is told of the seat and the milliseconds, whenever that has saved a move."""
        self._clocks, self._seat, self._excuse = clocks, seat, excuse
        self._watched: tuple[UciAgent, Delays] | None = None

    def ask(self, agent: Any, prompt: bytes) -> bytes:
        engine, clock = agent.engine, self._clocks[self._seat]
        self._watched = self._watched or (agent, Delays(engine.process.pid, agent.threads))
        delays = self._watched[1]
        assert clock
        engine.synchronise(prompt.decode())
        go = agent.go + go_words(self._clocks, self._seat)
        delays.mark()
        text, used = engine.search_by_clock(go, clock.allowance)
        agent.thought += used
        if used > clock.allowance:
            used -= (excused := round(1000 * delays.since_mark(used / 1000)))
            if used > clock.allowance:
                message = f"lost on time: took {used / 1000:g} s with {clock.left / 1000:g} s left"
                raise EngineFault("time_forfeit", message)
            self._excuse(self._seat, excused)
        clock.charge(used)
        return agent.played(text, used)

    def stop(self) -> Thinking | None:
        if not self._watched:
            return None
        agent, delays = self._watched
        thinking = delays.thinking(agent.thought / 1000)
        delays.close()
        return thinking
