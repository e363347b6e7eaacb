"""The games of an arena, as a run's loop asks for them.

Unlike a tournament, it plans only a little ahead and keeps no plan: a pair gets its id and its seed
when a worker takes it. So a bot that is added plays at once, and one that is paused plays no more.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....analytics.store.encoding import Rows
from ....analytics.store.manifest import RunInfo
from ....analytics.store.schemas import table
from ....analytics.wording import elo_text, lead_text
from ....runner.programs.bot import ProgramBot
from ...run.move_space import MoveSpace
from ...run.played import Played
from ...run.run import Run
from ...run.state import State, Stored, keys
from ...run.throttle import Throttle
from ...spec.setup import Setup
from ...stored.registry import Request, requests_after
from . import bench
from .bot_cache import BotCache
from .matchmaker import Matchmaker, round_size, take_seeds
from .records import Records
from .request_watcher import RequestWatcher
from .score_matchmaker import neighbours
from .task import ArenaFixtures, Refusal

# The moves of each program's first games are stored, since its games cannot be played again.
KEPT_GAMES = 100
# Each bot adds this share to the space for moves, so that the newest have their losses stored too.
SPACE_PER_BOT = 0.1
# Ratings are stored each time that the games since the bots last changed have grown by this.
RATING_STEP = 1.25
FIRST_RATING = 16  # pairs
_ENDLESS = 2**40


class _Pairs(NamedTuple):
    """Those that have an id, and no result yet."""

    ids: NDArray
    places: NDArray  # in the arena's seeds
    lineups: NDArray

    def pick(self, which: NDArray[np.bool_] | slice) -> "_Pairs":
        return _Pairs(*(column[which] for column in self))

    def joined(self, other: "_Pairs") -> "_Pairs":
        return _Pairs(*map(np.concatenate, zip(self, other, strict=True)))


class Arena(Stored):
    """A `Workload` whose bots come and go while it plays."""

    KEYS = keys(
        next_pair="_next_pair",
        next_place="_next_place",
        round="_round",
        since="_since",
        strikes="_strikes",
    )

    def __init__(self, setup: Setup, run: Run, say: Callable[[str], None]) -> None:
        experiment, seats = setup.experiment, setup.seats
        self._run, self._store, self._say, self._seats = run, run.writer.store, say, seats
        self._seeding, self._moves_mb = setup.seeding, experiment.moves_mb
        self._move_space = MoveSpace(run.writer, self._moves_mb, seats)
        self._least_round = (experiment.parallel_games or 0) // (2 * seats)
        self._next_pair = self._round = self._since = self._rated_at = self._workers = 0
        self._next_place, self._strikes = np.zeros((0, 0), np.int32), np.zeros(0, np.int64)
        self._planned = np.zeros((0, seats), np.int32)
        # Those with a worker, and those that came back unplayed or that an earlier driver lost.
        self._flying = self._again = _Pairs(np.arange(0), np.arange(0), self._planned)
        self.records = Records(
            seats, (run.work or {}).get("records"), setup.openings, experiment.scoring
        )
        if run.work:
            self.restore(run.work)
            self._again = _Pairs(*run.work["unfinished"])
        self._round += 1  # ratings were stored after the last state was taken
        self._rng = np.random.default_rng([experiment.seed, self._next_pair])
        self._matchmaker, self._watcher = Matchmaker(), RequestWatcher(self._store)
        self._judging, self.is_exhausted = Throttle(), False
        self._bots = BotCache(self._store, setup.game, self.records.registry)
        self._endless = not experiment.games
        self._left = experiment.games // seats if experiment.games else _ENDLESS  # pairs to send
        self._active = np.array(self.records.registry.having("playing"), np.intp)
        self.take_requests()
        self._plan()

    @property
    def can_play(self) -> bool:
        return len(self._active) > 1 and not self.is_exhausted

    @property
    def waiting(self) -> int:
        return min(len(self._planned) + len(self._again.ids), self._left) * self.can_play

    @property
    def remaining(self) -> int:
        return len(self._flying.ids) + self._left * self.can_play

    @property
    def games(self) -> tuple[int, int]:
        return self.records.games, 0 if self._endless else self.remaining * self._seats

    @property
    def finished(self) -> bool:
        return not (self._endless or self.remaining)

    def take(self, units: int) -> ArenaFixtures:
        units = min(units, self._left)
        pairs = self._take_again(units) if len(self._again.ids) else self._take_planned(units)
        self._flying, self._left = self._flying.joined(pairs), self._left - len(pairs.ids)
        seats, first = np.arange(self._seats), int(pairs.ids[0])
        seeds = self._seeding.at(pairs.places)
        ids, lineups = np.unique(pairs.lineups, return_inverse=True)
        bots, bot_of, genomes = self._bots.seated(ids)
        is_new = self.records.table.games[ids] < KEPT_GAMES
        is_new &= [self._bots.bot(at).kind == ProgramBot.kind for at in ids.tolist()]
        kept = pairs.ids[is_new[lineups].any(axis=1)][: KEPT_GAMES // self._seats]
        players = lineups.astype(np.int32), ids.astype(np.int64), bot_of, genomes
        games = frozenset((kept[:, None] * self._seats + seats).ravel().tolist())
        share = 1 + SPACE_PER_BOT * len(self.records.registry.entries)
        self._move_space.megabytes = share * self._moves_mb
        keeps = self._move_space.keeps()
        return ArenaFixtures(self._round, "match", first, seeds, *players, bots, games, keeps=keeps)

    def accept(self, fixtures: ArenaFixtures, played: Played | Refusal) -> list[Rows]:
        at = self._flying.ids - fixtures.first_pair
        landed = (at >= 0) & (at < len(fixtures))
        pairs, self._flying = self._flying.pick(landed), self._flying.pick(~landed)
        if isinstance(played, Played):
            self._count(pairs.lineups, played)
            return [played]
        self._again, self._left = self._again.joined(pairs), self._left + len(pairs.ids)
        ids, (name, reason) = fixtures.player_ids.tolist(), played
        self._bench({at: reason for at in ids if self._bots.bot(at).name == name})
        return []

    def review(self, workers: int) -> str | None:
        self._workers = workers
        self._take_in(self._watcher.collect(self.records.registry.requests))
        self._plan()
        if self._since >= max(FIRST_RATING, RATING_STEP * self._rated_at):
            self._store_ratings()
        return None

    def take_requests(self) -> None:
        """Now, whereas `review` takes them as they turn up."""
        self._take_in(requests_after(self._store, self.records.registry.requests))

    def headline(self) -> str:
        if self.is_exhausted:
            return "waiting for a new bot, since the games only repeat"
        if not self.can_play:
            return "waiting for two bots that can play"
        ranking, newest = self.records.ranking(), self._active[-1]
        verdict, label = self.records.verdict(ranking), self.records.labels[newest]
        if (
            verdict.gain
            or label in (verdict.player, verdict.opponent)
            or not self.records.table.games[newest]
        ):
            return lead_text(verdict)
        own = elo_text(*(float(column[newest]) for column in ranking.table[:3]))  # pyright: ignore[reportArgumentType]
        return f"{lead_text(verdict)}; newest {label}, {own}"

    def describe(self, info: RunInfo) -> Mapping[str, bytes]:
        info.planned = None if self._endless else info.planned
        if info.status != "running":
            self._store_ratings()
        with self._judging.turn(forced=info.status != "running") as is_due:
            if is_due:
                ranking = self.records.ranking() if len(self.records.table) else None
                info.verdict = self.records.verdict(ranking)
        return {}

    def state(self) -> State:
        unfinished = list(self._again.joined(self._flying))
        return super().state() | {"records": self.records.state(), "unfinished": unfinished}

    def restore(self, state: State) -> None:
        for key, attribute in self.KEYS.items():
            setattr(self, attribute, state[key])

    def _take_in(self, requests: Iterable[Request]) -> None:
        entries = self.records.registry.entries
        for request in list(requests):
            first = len(entries)
            rows = self._bots.enrol(request.added, first, self._run.info)
            self.records.take([request])
            self._run.writer.add(rows)
            self._next_place = np.pad(self._next_place, (0, len(request.added)))
            self._strikes = np.pad(self._strikes, (0, len(request.added)))
            self._strikes[list(request.changed)] = 0
            self._changed([*range(first, len(entries)), *request.changed])

    def _bench(self, reasons: dict[int, str]) -> None:
        entries = self.records.registry.entries
        if ids := [at for at in reasons if entries[at].status == "playing"]:
            for at in ids:
                entries[at].status, entries[at].reason = "benched", reasons[at]
            self._changed(ids)

    def _changed(self, ids: list[int]) -> None:
        for entry in (self.records.registry.entries[at] for at in ids):
            self._say(
                f"{entry.label} is {entry.status}{f': {entry.reason}' if entry.reason else '.'}"
            )
        self._active = np.array(self.records.registry.having("playing"), np.intp)
        self._planned, self._since, self._rated_at = self._planned[:0], 0, 0
        self.is_exhausted = False

    def _plan(self) -> None:
        size = max(round_size(self._since, self._workers), self._least_round)
        ahead = len(self._planned) + len(self._flying.ids)
        if self.can_play and ahead <= size and len(self._planned) < self._left:
            if self.records.is_exhausted():
                self.is_exhausted, self._planned = True, self._planned[:0]
                return
            self._round += 1
            more = self._lineups(min(size, self._left - len(self._planned)))
            self._planned = np.concatenate([self._planned, more])

    def _lineups(self, pairs: int) -> NDArray[np.int32]:
        table, ahead = self.records.table, np.concatenate([self._planned, self._flying.lineups])
        stale = self.records.stale_pairings()
        if means := self.records.score_table():
            lineups = neighbours(means, self._active, stale, (pairs, self._seats), self._rng)
        else:
            lineups = self._matchmaker.lineups(table, self._active, ahead, pairs, self._rng, stale)
        # The matchmaker soon loses interest in a bot that only fails, which would never be benched.
        suspects = self._active[self._strikes[self._active] >= table.games[self._active].clip(1)]
        for lineup, bot in zip(lineups[1:], np.setdiff1d(suspects, [*ahead.flat]), strict=False):
            if bot not in lineup:
                lineup[0] = bot
        return np.sort(lineups, axis=1) if self._seats == 2 else lineups

    def _take_planned(self, units: int) -> _Pairs:
        lineups, self._planned = np.split(self._planned, [units])
        ids = self._next_pair + np.arange(len(lineups))
        self._next_pair += len(lineups)
        return _Pairs(ids, take_seeds(lineups, self._next_place), lineups)

    def _take_again(self, units: int) -> _Pairs:
        """Consecutive ones. If a bot of one no longer plays, its id goes to another table."""
        ids = self._again.ids[:units]
        count = int((ids == ids[0] + np.arange(len(ids))).cumprod().sum())
        pairs, self._again = self._again.pick(slice(count)), self._again.pick(slice(count, None))
        if (stale := ~np.isin(pairs.lineups, self._active).all(axis=1)).any():
            pairs.lineups[stale] = self._lineups(int(stale.sum()))
            pairs.places[stale] = take_seeds(pairs.lineups[stale], self._next_place)
        return pairs

    def _count(self, lineups: NDArray[np.int32], played: Played) -> None:
        records, outcomes = self.records, played.outcomes()
        if played.seed_matters:
            records.repeats.varied = True
        records.add(lineups, outcomes)
        records.starvation.see(played, lambda at: records.labels[at], self._workers)
        self._since += len(lineups)
        self._bench(bench.strike(self._strikes, records.table.games, lineups, outcomes, played))

    def _store_ratings(self) -> None:
        games, entries = self.records.table.games, self.records.registry.entries
        self._rated_at, ids = self._since, np.flatnonzero(games)
        if len(ids):
            own, means = self.records.ranking().table, self.records.score_table()
            rows = table(
                "ratings",
                round=np.full(len(ids), self._round, np.int32),
                player_id=ids,
                mu=(means.values if means else own.elo)[ids],
                sigma=0.0 if means else own.sigma[ids],
                games=games[ids],
                status=[entries[at].status for at in ids],
                system="mean" if means else "bradley-terry",
            )
            self._run.writer.add({"ratings": rows})
            self._round += 1
