"""The interface of whatever decides who plays whom: a match, a league or a training.

It is asked and told in an order that depends on nothing but its own answers. How batches are cut
and when they arrive therefore changes no result.
"""

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ...analytics.stats.outcomes import Outcomes
from ...analytics.store.interface import Store
from ...analytics.store.manifest import RunInfo
from ...analytics.verdict import Verdict
from .drawn import Sampler
from .fixtures import Plan
from .roster import Roster
from .state import State


class Rounds(Protocol):
    """A tournament, or one phase of it."""

    def ask(self, round: int) -> Plan | None:
        """None while it waits for results, and at the end."""

    def note(self, plan: Plan, start: int, outcomes: Outcomes) -> int:
        """See a batch as it arrives. Gives the number of its pairs that count: all, or a first few.

        Unless it is `in_order`, neither `ask` nor `tell` may depend on the order of these calls.
        """
        return len(outcomes.ranks)

    def tell(self, round: int, plan: Plan, ranks: NDArray[np.int8]) -> None:
        """Learn from a whole round. Rounds come in order."""

    def headline(self) -> str: ...

    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...


class Tournament(Rounds, Protocol):
    """Plans rounds of pairs, learns from their results, and gives a verdict."""

    roster: Roster
    parallel_games: int | None  # None where there is plenty for any cluster
    sampler: Sampler | None = None  # of plans that have drawn pairs
    in_order: bool = False  # whether `note` must see pairs in the order of their ids
    decided: bool = False  # true once the games still in flight can change nothing
    over_budget: bool = False  # true after `restore` with less of a budget than it had planned for

    @property
    def unplanned(self) -> int:
        """Pairs that it expects to ask for later."""
        ...

    def attach(self, store: Store, info: RunInfo) -> None:
        """Called once, before any game, with the run that stores it."""

    def describe(self, info: RunInfo) -> Mapping[str, bytes]:
        """Before a commit: bring `info` up to date, and give any files to write beside the run."""
        return {}

    def take_measures(
        self, plan: Plan, start: int, outcomes: Outcomes, notes: Mapping[str, NDArray[np.float64]]
    ) -> None:
        """See a batch with its numeric notes, if its plan's memo has the key `MEASURES`."""

    def seed_matters(self) -> None:
        """Control games have shown that pairs which end alike are no repeats."""
        ...

    def cancel(self, plan: Plan, start: int) -> None:
        """If it is `over_budget`: the pairs from `start` on go unplayed, and are told as void."""

    def shrink(self) -> None:
        """After that, with no round left in flight: make do with the smaller budget."""

    def verdict(self) -> Verdict:
        """As it stands now."""
        ...

    def result(self) -> Any: ...
