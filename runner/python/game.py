"""A user's own game, as a Python function."""

import contextlib
import random
import signal
import time
import traceback
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...ai.arrays import layout, shaped
from ...ai.builtin import fields
from ...ai.errors import GameError, GameTimeout, InputError
from ...ai.game import MAX_SEATS, Batch, Bot, Fault, Game, Results, Transcript, rank
from ...ai.genes import Gene
from ..files.late import watching_python
from ..loop.failures import quote
from ..programs.games.table import KEPT_GAMES, REFEREE
from ..programs.processes.stderr import TAIL
from . import functions
from .functions import FunctionInFile, PickledFunction
from .printed import Printed, quoted

# Loading may take this long even where games must be quicker: large libraries import slowly.
LOAD_SECONDS = 30


class _Overdue(BaseException):
    """Not an `Exception`, so that the game's own handlers let it through."""


class PythonGame(Game):
    """Calls `play(players, seed, **options)` for each game, or once for a whole batch."""

    # Nothing but `players` shows that a function can seat more than the two of a training.
    max_seats, usual_most_seats = MAX_SEATS, 2
    may_seat_one = True
    timeout: float

    def __init__(
        self,
        name: str,
        function: FunctionInFile | PickledFunction,
        genes: Mapping[str, Gene],
        batched: bool,
        timeout: float,
    ) -> None:
        self.name, self.timeout = name, timeout  # pyright: ignore[reportIncompatibleVariableOverride]
        self.bots = {"default": Bot("default", "the genes at their defaults", genes)}
        self.warms_up = batched
        self._layout, self.function, self._batched = list(layout(genes)), function, batched

    def prepare(self, folder: Path) -> None:
        self._folder, self._printed = folder, Printed()
        signal.signal(signal.SIGALRM, _raise_overdue)
        with self._printed.capturing():
            self._load(max(self.timeout, LOAD_SECONDS))
            self._printed_on_load = self._printed.take()

    def play(self, batch: Batch) -> Results:
        results = Results.empty(batch, ("finished",))
        tails: dict[int, str] = {}
        with self._printed.capturing(), watching_python():
            try:
                (self._play_together if self._batched else self._play_each)(batch, results, tails)
            except GameError as error:
                raise type(error)(f"{error}{quoted(self._printed.take())}") from error
        if not (finite := np.isfinite(results.scores).all(axis=1)).all():
            game = int(finite.argmin())
            raise GameError(
                f"the game with seed {batch.seeds[game]} returned {results.scores[game].tolist()}, "
                "but scores must be finite numbers, not NaN or infinity"
                + quoted(tails.get(0 if self._batched else game, ""))
            )
        results.ranks = rank(results.scores)
        results.transcripts += self._kept(batch, tails, results.faults)
        return results

    def _load(self, seconds: float) -> None:
        try:
            with _alarm(seconds):
                self._play = self.function.load(self._folder)
        except _Overdue as error:
            raise InputError(
                f"{self.name} did not load within {seconds:g} seconds. If it does take that long, "
                f"raise game_timeout. It was here:\n{self._trace(error, summary=False)}"
                + quoted(self._printed.take())
            ) from None
        except (Exception, SystemExit) as error:
            raise InputError(
                f"{self.name} failed to load:\n{self._trace(error)}{quoted(self._printed.take())}"
            ) from error

    def _kept(self, batch: Batch, tails: dict[int, str], faults: list[Fault]) -> list[Transcript]:
        """For the games whose stderr a program would keep. Game 0's begins with the loading."""
        ids, sampled = batch.game_ids, [*batch.sampled(), *(fault.game for fault in faults)]
        if ids[0] == 0 and self._printed_on_load:
            tails = tails | {0: (self._printed_on_load + tails.get(0, ""))[-TAIL:]}
        return [
            Transcript(game, [], {REFEREE: tail})
            for game, tail in tails.items()
            if ids[game] < KEPT_GAMES or game in sampled
        ]

    def _play_each(self, batch: Batch, results: Results, tails: dict[int, str]) -> None:
        players = [self._named(genome) for genome in batch.genomes.tolist()]
        for game, seats in enumerate(batch.seats.tolist()):
            seed, started = int(batch.seeds[game]), time.perf_counter()
            try:
                with self._watched(seed, f"the game with seed {seed}") as what:
                    scores = self._play([dict(players[p]) for p in seats], seed, **batch.options)
            except GameError as error:
                if len(seats) > 1:  # nothing says whose fault it is
                    raise
                is_late, last = isinstance(error, GameTimeout), quote(str(error).splitlines()[-1])
                results.faults.append(
                    Fault(game, 0, "timed out" if is_late else f"crashed: {last}")
                )
                tails[game] = f"{self._printed.take()}{error}"[-TAIL:]
            else:
                results.scores[game] = _checked(scores, (len(seats),), what)
            results.seconds[game] = time.perf_counter() - started
            if tail := self._printed.take():
                tails[game] = tail

    def _named(self, genome: list[float]) -> dict[str, Any]:
        """Arrays are tuples, so that one game cannot change them for the next."""
        return {
            name: _frozen(shaped(gene, shape, genome[at]))
            if shape
            else gene.decode(genome[at.start])
            for name, gene, shape, at in self._layout
        }

    def _play_together(self, batch: Batch, results: Results, tails: dict[int, str]) -> None:
        types = [(name, fields({name: gene})[0][1], shape) for name, gene, shape, _ in self._layout]
        players = np.empty(len(batch.genomes), types)
        for name, _, shape, columns in self._layout:
            players[name] = batch.genomes[:, columns].reshape(-1, *shape)
        seed, started = int(batch.seeds[0]), time.perf_counter()
        with self._watched(seed, f"the batch that starts with seed {seed}") as what:
            scores = self._play(players[batch.seats], batch.seeds.copy(), **batch.options)
        results.scores[:] = _checked(scores, batch.seats.shape, what)
        results.seconds[:] = (time.perf_counter() - started) / len(batch)
        if tail := self._printed.take():
            tails[0] = tail

    @contextlib.contextmanager
    def _watched(self, seed: int, what: str) -> Iterator[str]:
        """Seeds the global generators, limits the time, and reports the user's traceback."""
        random.seed(seed)
        np.random.seed(seed)
        try:
            with _alarm(self.timeout):
                yield what
        except _Overdue as error:
            raise GameTimeout(
                f"{what} did not return within {self.timeout:g} seconds. If games do take that "
                f"long, raise game_timeout. It was here:\n{self._trace(error, summary=False)}"
            ) from None
        except (Exception, SystemExit) as error:
            raise GameError(f"{what} failed:\n{self._trace(error)}") from error

    def _trace(self, error: BaseException, summary: bool = True) -> str:
        """The traceback without our own frames, and with paths as the user knows them."""
        trace = traceback.TracebackException.from_exception(error)
        ours = (__file__, functions.__file__, contextlib.__file__, "<frozen importlib")
        trace.stack[:] = [frame for frame in trace.stack if not frame.filename.startswith(ours)]
        text = "".join(trace.format() if summary else trace.stack.format())
        return text.replace(f"{self._folder}/", "").rstrip() + functions.cure(error)


@contextlib.contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _frozen(rows: list[Any]) -> tuple[Any, ...]:
    return tuple(map(_frozen, rows) if isinstance(rows[0], list) else rows)


def _raise_overdue(*_: object) -> None:
    raise _Overdue


def _checked(scores: Any, shape: tuple[int, ...], what: str) -> NDArray[np.float64]:
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        if (array := np.asarray(scores, np.float64)).shape == shape:
            return array
        if (*array.shape, 1) == shape and scores is not None:  # one seat's score needs no list
            return array[..., None]
    wanted = f"{shape[0]} scores, one per player" if len(shape) == 1 else f"an array of {shape}"
    raise GameError(f"{what} returned {scores!r:.200}, but must return {wanted}")
