"""Asks a tournament for rounds, cuts them into batches, and tells it the results in order."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...analytics.store.encoding import Rows
from ...analytics.store.manifest import RunInfo
from ...analytics.store.schemas import Tables
from ...analytics.wording import doubts
from .drawn import BlockRows, Order
from .failures import FailureWatch
from .fixtures import MEASURES, Fixtures, Plan, SampledPairs, Seeding
from .move_space import MoveSpace
from .played import Played
from .starvation import Starvation
from .state import State, Stored, by_key, keys
from .throttle import Throttle
from .tournament import Tournament

# With games of uneven length, a worker needs about this many planned to stay busy.
GAMES_PER_WORKER = 10
# The stored keys of a plan's fields, in their order.
PLAN_KEYS = (
    "phase",
    "player_ids",
    "bot_of",
    "genomes",
    "lineups",
    "seed_from",
    "memo",
    "seed_places",
    "drawn",
)


@dataclass
class _Round:
    plan: Plan
    order: Order  # the drawn pairs
    listed: Fixtures  # and those after them
    ranks: NDArray[np.int8]
    done: NDArray[np.bool_]
    missing: int

    def part(self, start: int, stop: int) -> Fixtures | Order:
        if start < (drawn := len(self.order)):
            return self.order.part(start, stop)
        return self.listed.part(start - drawn, stop - drawn)


class Scheduler(Stored):
    """The pool's source of batches. Everything that it holds is in `state`, or can be replayed."""

    KEYS = keys(
        "tournament",
        games="_done",
        starvation="_starvation",
        next_round="_next_round",
        next_pair="_next_pair",
    )

    def __init__(
        self, tournament: Tournament, seeding: Seeding, warnings: Sequence[str] = ()
    ) -> None:
        self.tournament, self.failures, self._warnings = tournament, FailureWatch(), warnings
        self._seats, self._seeding = seeding.seats, seeding
        self._done = self._workers = 0  # games that count, and the pool's workers
        self._starvation, self._judging = Starvation(), Throttle()
        self.move_space: MoveSpace | None = None  # of a run with programs
        self._rounds: dict[int, _Round] = {}
        self.waiting = self._next_round = self._next_pair = self._unfinished = 0
        self._queue: deque[tuple[int, int, int]] = deque()  # round, start, stop
        self._early: dict[int, Played] = {}  # by first pair, until their turn

    @property
    def finished(self) -> bool:
        return not self._rounds

    @property
    def remaining(self) -> int:
        return self._unfinished + self.tournament.unplanned

    @property
    def games(self) -> tuple[int, int]:
        return self._done, self.remaining * self._seats

    def begin(self) -> list[Tables]:
        """Plan the first rounds, or the next after `restore`. Gives the rows to store."""
        self.tournament.roster.enrol_named()
        if self.tournament.over_budget:
            self._cancel_rounds()
        self._plan()
        return self.tournament.roster.drain()

    def take(self, units: int) -> Fixtures | Order:
        number, start, stop = self._queue.popleft()
        # Even parts, rather than full ones and a crumb.
        parts = -(-(stop - start) // units)
        end = start - (-(stop - start) // parts)
        if end < stop:
            self._queue.appendleft((number, end, stop))
        self.waiting -= end - start
        work = self._rounds[number].part(start, end)
        if self.move_space and isinstance(work, Fixtures) and work.phase != "train":
            return replace(work, keeps=self.move_space.keeps())
        return work

    def example(self) -> Fixtures | Order | None:
        """A pair that is planned, without taking it."""
        return next((round.part(0, 1) for round in self._rounds.values()), None)

    def accept(self, work: Fixtures | Order, played: Played) -> list[Rows]:
        """Take in a finished batch, and give the rows that are now ready to be stored."""
        self.failures.see(played)
        if self.tournament.in_order:
            self._early[played.first_pair], ready = played, []
            while self._rounds and (turn := self._first_unfinished()) in self._early:
                ready += self._count(self._early.pop(turn))
        else:
            ready = self._count(played)
        return [*ready, *self.tournament.roster.drain()]

    def review(self, workers: int) -> str | None:
        self.failures.check()
        self._workers = workers
        planned, each = self.tournament.parallel_games, max(GAMES_PER_WORKER, 2 * self._seats)
        if planned and workers > 1 and planned < each * workers:
            return (
                f"Warning: this run plans {planned:,} games at a time, which keeps about "
                f"{max(1, planned // each):,} workers busy. For more, start a run with a larger "
                f"--parallel-games, about {each} per worker."
            )
        return None

    def headline(self) -> str:
        failed = f" | {self.failures.failed:,} failed" if self.failures.failed else ""
        return self.tournament.headline() + failed

    def describe(self, info: RunInfo) -> Mapping[str, bytes]:
        with self._judging.turn(forced=info.status != "running") as is_due:
            if is_due:
                info.verdict = self.tournament.verdict()
        return self.tournament.describe(info)

    def result(self) -> Any:
        result = self.tournament.result()
        starved = self._starvation.warnings(self._done)
        result.warnings = [*doubts(result.proof), *self._warnings, *result.warnings, *starved]
        return result

    def state(self) -> State:
        rounds = [
            [number, r.order.first_pair, by_key(PLAN_KEYS, r.plan), r.ranks, r.done]
            for number, r in self._rounds.items()
        ]
        return super().state() | {
            "rounds": rounds,
            "next_player_id": self.tournament.roster.next_id,
        }

    def restore(self, state: State) -> None:
        self.tournament.roster.next_id = state["next_player_id"]
        super().restore(state)
        for number, first_pair, plan, ranks, done in state["rounds"]:
            plan["drawn"] = SampledPairs(*plan["drawn"])
            self._open(number, first_pair, Plan(*(plan[key] for key in PLAN_KEYS)), ranks, done)

    def _first_unfinished(self) -> int:
        oldest = next(iter(self._rounds.values()))
        return oldest.order.first_pair + int(oldest.done.argmin())

    def _cancel_rounds(self) -> None:
        """Give up every pair that has no result yet. Ids after the last result are used again."""
        rounds = [(number, round, round.order.first_pair) for number, round in self._rounds.items()]
        ends = [
            first + int(np.flatnonzero(r.done)[-1]) + 1 for _, r, first in rounds if r.done.any()
        ]
        self._next_pair = max(ends, default=rounds[0][2] if rounds else self._next_pair)
        for _, round, first in rounds:
            self.tournament.cancel(round.plan, max(self._next_pair - first, 0))
        for number, round, _ in rounds:
            self.tournament.tell(number, round.plan, round.ranks)
        self._drop_rounds()
        self.tournament.shrink()

    def _drop_rounds(self) -> None:
        self._rounds.clear()
        self._queue.clear()
        self._early.clear()
        self.waiting = self._unfinished = 0

    def _plan(self) -> None:
        while (plan := self.tournament.ask(self._next_round)) is not None:
            ranks = np.zeros((len(plan), self._seats, self._seats), np.int8)
            self._open(self._next_round, self._next_pair, plan, ranks, np.zeros(len(plan), bool))
            self._next_round += 1
            self._next_pair += len(plan)

    def _open(self, number: int, first_pair: int, plan: Plan, ranks: Any, done: Any) -> None:
        drawn, players = plan.drawn, (plan.player_ids, plan.bot_of, plan.genomes)
        first_listed = first_pair + drawn.pairs
        seeds = self._seeding.of(plan.phase).at(plan.places(first_listed))
        listed = Fixtures(number, plan.phase, first_listed, seeds, plan.lineups, *players)
        order = Order(number, plan.phase, first_pair, 0, drawn.pairs, drawn, self._seeding)
        missing = len(plan) - int(np.count_nonzero(done))
        self._rounds[number] = _Round(plan, order, listed, ranks, done, missing)
        for first, part in (0, done[: drawn.pairs]), (drawn.pairs, done[drawn.pairs :]):
            edges = (first + np.flatnonzero(np.diff(part, prepend=True, append=True))).tolist()
            self._queue += ((number, *gap) for gap in zip(edges[::2], edges[1::2], strict=True))
        self.waiting += missing
        self._unfinished += missing

    def _count(self, played: Played) -> list[Rows]:
        number, outcomes = played.origin.round, played.outcomes()
        round = self._rounds[number]
        start = played.first_pair - round.order.first_pair
        if played.seed_matters:
            self.tournament.seed_matters()
        if MEASURES in round.plan.memo:
            self.tournament.take_measures(round.plan, start, outcomes, played.numeric_notes())
        kept = self.tournament.note(round.plan, start, outcomes)
        rows: list[Rows] = [*self._first_seen(round, start, start + kept)]
        round.ranks[start : start + kept] = outcomes.ranks[:kept]
        round.done[start : start + kept] = True
        round.missing -= kept
        self._done += kept * self._seats
        self._unfinished -= kept
        if self.tournament.decided:
            played = played.first(kept)
            self.tournament.tell(number, round.plan, round.ranks[: start + kept])
            self._drop_rounds()
        self._starvation.see(played, self.tournament.roster.label_of, self._workers)
        while self._rounds and not self._rounds[oldest := next(iter(self._rounds))].missing:
            round = self._rounds.pop(oldest)
            self.tournament.tell(oldest, round.plan, round.ranks)
            if self.tournament.decided:
                self._drop_rounds()
            self._plan()
        return [*rows, played]

    def _first_seen(self, round: _Round, start: int, stop: int) -> Iterator[BlockRows]:
        """A block's players are stored with the first of its pairs to come back."""
        drawn, sampler = round.plan.drawn, self.tournament.sampler
        if sampler and start < drawn.pairs:
            for first in range(start - start % drawn.block, stop, drawn.block):
                if not round.done[first : min(first + drawn.block, drawn.pairs)].any():
                    yield BlockRows(sampler, drawn, first // drawn.block, round.order.round)
