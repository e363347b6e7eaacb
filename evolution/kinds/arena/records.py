"""What an arena knows of its bots and their games, as sums. `show` needs nothing else."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....ai.errors import InputError
from ....analytics.errors import RunError
from ....analytics.gains import Gains
from ....analytics.objective import RANKS, Objective, Values
from ....analytics.ranking import Ranking
from ....analytics.samples import Samples
from ....analytics.score_table import ScoreTable
from ....analytics.stats.crosstable import Crosstable
from ....analytics.stats.looks import ANYTIME
from ....analytics.stats.outcomes import Outcomes, is_void
from ....analytics.stats.repeats import Repeats
from ....analytics.store.interface import Store
from ....analytics.store.manifest import Manifest, newest_number, read_manifest, read_state
from ....analytics.verdict import Reason, Verdict
from ...run.migrations import upgraded
from ...run.starvation import Starvation
from ...run.state import State, Stored, keys
from ...stored.registry import BotRegistry, Entry, Request, Status, requests_after

KIND = "arena"


class Records(Stored):
    """`samples` and `repeats` have the crosstable's rows. A pair counts for its oldest and newest
    bot.
    """

    KEYS = keys("games", "voids", "starvation", "repeats", "samples", crosstable="table")

    def __init__(
        self,
        seats: int,
        state: State | None = None,
        openings: int | None = None,
        objective: Objective = RANKS,
    ) -> None:
        self.registry, self.table = BotRegistry(), Crosstable(seats)
        self.games = self.voids = 0  # all games, and the void ones
        self.starvation, self.repeats = Starvation(), Repeats(seats)
        self.samples = Samples(0, 2 * seats, openings)
        self.gains = Gains(0, objective)  # only under a score
        if state and objective.by_score:
            self.gains.restore(state["gains"])
        if state:
            self.registry = BotRegistry.model_validate(state["register"])
            self.restore(state)

    @property
    def labels(self) -> list[str]:
        return [entry.label for entry in self.registry.entries]

    def state(self) -> State:
        gains = {"gains": self.gains.state()} if self.gains.objective.by_score else {}
        return super().state() | {"register": self.registry.model_dump()} | gains

    def take(self, requests: Iterable[Request]) -> None:
        self.registry.take(requests)
        self.table.grow(len(self.registry.entries))

    def add(self, lineups: NDArray[np.int32], outcomes: Outcomes) -> None:
        is_new = ~is_void(outcomes.ranks)
        self.games += lineups.size
        self.voids += int((~is_new).sum()) * self.table.seats
        if is_new.any():
            is_new[is_new] = self._add_samples(lineups[is_new], outcomes.pick(is_new))
        self.table.add(lineups, outcomes.ranks, outcomes.faults, outcomes.seeds.max(axis=1), is_new)

    def stale_pairings(self) -> NDArray[np.bool_]:
        """By bot and bot: whether they have nothing new to play."""
        bots = len(self.registry.having("playing"))
        is_stale = self.samples.exhausted(self._starts(), bots * (bots - 1) // 2)
        stale = np.zeros((len(self.table),) * 2, np.bool_)
        stale[*self.table.pairings[np.flatnonzero(is_stale)].T] = True
        return stale | stale.T

    def is_exhausted(self) -> bool:
        """Whether the playing bots have nothing new to play."""
        playing = self.registry.having("playing")
        if len(playing) < 2 or not self.table.games[playing].all():
            return False
        stale = self.stale_pairings()
        if self.table.seats == 2:
            return bool((stale | np.eye(len(stale), dtype=bool))[np.ix_(playing, playing)].all())
        met = self.table.pairings[np.flatnonzero(self.samples.counts.any(axis=1))]
        met = met[np.isin(met, playing).all(axis=1)]
        return bool(len(met) and stale[*met.T].all())

    def ranking(self, subset: Crosstable | None = None) -> Ranking:
        """A removed bot's games still count for the others. A benched one is not in the mean."""
        statuses = np.array([entry.status for entry in self.registry.entries])
        shown, in_mean = statuses != "removed", np.isin(statuses, ("playing", "paused"))
        worth = self.samples.worth(self._starts())
        if subset is not None:  # stored games do not say which of them are repeats
            repeats = self.samples.repeated.sum() / max(self.samples.counts.sum(), 1)
            worth = worth._replace(inflation=worth.inflation * (1 + repeats))
        table = self.table if subset is None else subset
        return Ranking(table, worth, ANYTIME, shown, in_mean, is_arena=True)

    def score_table(self, subset: tuple[NDArray, Gains] | None = None) -> ScoreTable | None:
        """None under ranks. A subset has its own pairings and gains."""
        if not self.gains.objective.by_score:
            return None
        self.gains.grow(len(self.table.pairings))
        shown = np.array([entry.status != "removed" for entry in self.registry.entries], np.bool_)
        worth, (pairings, gains) = (
            self.samples.worth(self._starts()),
            subset or (self.table.pairings, self.gains),
        )
        return ScoreTable(len(self.table), pairings, gains, worth, ANYTIME, shown)

    def verdict(
        self,
        ranking: Ranking | None,
        subset_games: int | None = None,
        means: ScoreTable | None = None,
    ) -> Verdict:
        if not ranking:
            return Verdict(anytime=True).without_claim(Reason.NO_GAMES)
        games, samples = self.games - self.voids, int(self.samples.counts.sum())
        if subset_games is not None:
            games, samples = subset_games, subset_games // self.table.seats
        verdict = ranking.verdict(self.labels, games, samples, self.is_exhausted())
        means = means or self.score_table()
        return means.applied_to(verdict, self.labels, self.table.seats) if means else verdict

    def _add_samples(self, lineups: NDArray[np.int32], outcomes: Outcomes) -> NDArray[np.bool_]:
        """Says which pairs are new."""
        pairs, ranks = np.arange(len(lineups)), outcomes.ranks
        oldest, newest = lineups.argmin(axis=1), lineups.argmax(axis=1)
        rows = self.table.rows(lineups[pairs, oldest], lineups[pairs, newest])
        if len(self.table.pairings) > len(self.samples.counts):
            self.samples.grow(len(self.table.pairings))
            self.repeats.grow(len(self.table.pairings))
        points = (1 + np.sign(ranks[pairs, :, newest] - ranks[pairs, :, oldest])).sum(axis=1)
        is_new = self.repeats.add(rows, outcomes)
        self.samples.add(rows, points, outcomes.seeds[:, 0], is_new)
        if self.gains.objective.by_score:
            self.gains.grow(len(self.table.pairings))
            self.gains.add(
                rows[is_new],
                oldest_over_newest(lineups, outcomes, self.gains.objective).pick(is_new),
            )
        return is_new

    def _starts(self) -> int | None:
        return None if self.samples.openings else self.repeats.starts()


def oldest_over_newest(lineups: NDArray, outcomes: Outcomes, objective: Objective) -> Values:
    """Each with all its copies."""
    values, at_stake = objective.by_place(outcomes)
    sides = (lineups == pick(lineups, axis=1, keepdims=True) for pick in (np.min, np.max))
    own, others = (np.average(values.mean(axis=1), axis=1, weights=side) for side in sides)
    return Values(own, others, at_stake, np.zeros(len(own), np.bool_))


class Snapshot(NamedTuple):
    """A commit of an arena, with the requests that have come since."""

    manifest: Manifest
    records: Records
    seconds: float
    core_seconds: float


def arena_manifest(store: Store) -> Manifest:
    if not (manifest := read_manifest(store)):
        raise InputError(
            f"there is no arena at {store.location}. `tiltyard arena new DIR GAME` makes one."
        )
    if manifest.run.kind != KIND:
        raise InputError(f"{store.location} is no arena: it was made by `{manifest.run.kind}`")
    return manifest


def snapshot_of(store: Store, manifest: Manifest) -> Snapshot:
    """Raises `FileNotFoundError` once the driver has made its next commit."""
    state = upgraded(read_state(store, manifest), KIND)
    records = Records(
        manifest.run.pair_games,
        state["work"].get("records"),
        objective=Objective.of(manifest.run.config),
    )
    records.take(requests_after(store, records.registry.requests))
    core_seconds = max(state["core_seconds"], state["busy_seconds"])
    return Snapshot(manifest, records, state["seconds"], core_seconds)


def newest_snapshot(store: Store) -> Snapshot:
    while True:
        manifest = arena_manifest(store)
        try:
            return snapshot_of(store, manifest)
        except FileNotFoundError as error:
            if newest_number(store) == manifest.number:
                raise RunError(f"the run at {store.location} has lost a file: {error}") from error


def set_status(store: Store, labels: Iterable[str], status: Status) -> list[Entry]:
    """Pause, resume or remove bots. If a label is unknown, none changes."""
    registry, labels = newest_snapshot(store).records.registry, list(labels)

    def make() -> Request:
        ids = [at for at in map(registry.find, labels) if registry.entries[at].status != status]
        return Request(changed=dict.fromkeys(ids, status))

    registry.submit(store, make)
    return [registry.entries[at] for at in dict.fromkeys(map(registry.find, labels))]
