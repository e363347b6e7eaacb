"""The task that workers run for the driver: fixtures in, results out."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...ai.errors import GameError
from ...ai.game import VOID, Batch, Bot, Game, Results, Transcript, rank
from ...ai.genes import Value
from ...analytics.objective import RANKS, Objective
from ...analytics.stats.repeats import has_many_digits
from ...analytics.store.schemas import Tables, table, table_of_rows
from ...cluster.task import Needs
from ...runner.files.copy import Copy
from ...runner.files.late import LateFiles
from ...runner.loop.moves import Moves
from ...runner.programs.bot import programs_among
from ...runner.programs.games.node_check import try_programs
from ...runner.specs import GameSpec
from .control import CONTROL_PAIR, seed_matters
from .drawn import Order, Sampler
from .fixtures import Fixtures, rotations
from .maps import Maps
from .one_seat import as_two_seats, failed_seats
from .played import Origin, Played, record
from .reuse import Reuse


@dataclass
class GameTask:
    """A `Task` that plays a game's fixtures."""

    spec: GameSpec
    bots: tuple[Bot, ...]
    options: Mapping[str, Value]
    needs: Needs
    example: Fixtures | Order | None = None  # played once and forgotten, if the game warms up
    sampler: Sampler | None = None
    control_seeds: Sequence[int] = ()
    objective: Objective = RANKS
    reuse: Reuse | None = None  # only in a game of one seat
    node: str = ""
    _copy: Copy | None = None  # once it has been prepared
    _late: LateFiles | None = None

    @cached_property
    def game(self) -> Game:
        """Only a worker loads it."""
        return self.spec.load_from(self._copy.top) if self._copy else self.spec.load()

    def prepare(self, folder: Path, node: str) -> None:
        self.node = node
        if self.sampler:
            self.sampler.check()
        self._copy = Copy(folder)
        self._late = LateFiles(self._copy)
        with checking(self._copy, self.bots), self._watching(self.bots):
            self.game.prepare(self._copy.top)
            self.game.check_node(self.bots)
            if self.game.warms_up and self.example:
                self.game.play(batch := self.batch(self._fixtures(self.example)))
                self.game.maps(batch)

    def check_node(self) -> None:
        if self.example and self.game.needs_trial:
            seeds = self._fixtures(self.example).seeds[0, : self.objective.players]
            with checking(self._copy, self.bots):
                try_programs(self.game, self.bots, self.options, seeds, self.node)

    def run(self, work: Fixtures | Order) -> Played:
        fixtures = self._fixtures(work)
        return self.play(fixtures, self.batch(fixtures))

    def batch(self, fixtures: Fixtures) -> Batch:
        seats, keeps = fixtures.lineups.shape[1], fixtures.keeps
        table = 1 if self.objective.players == 1 else seats
        losses = keeps and np.tile(
            rotations(seats)[:, :table] < keeps.losses_of, (len(fixtures), 1)
        )
        return Batch(
            game_ids=fixtures.first_pair * seats + np.arange(len(fixtures) * seats),
            seeds=fixtures.seeds.flatten(),
            seats=fixtures.lineups[:, rotations(seats)].reshape(-1, seats)[:, :table].copy(),
            bots=self.bots,
            # Ray hands out read-only arrays, for which Numba would compile everything again.
            bot_of=fixtures.bot_of.copy(),
            genomes=fixtures.genomes.copy(),
            options=self.options,
            keeps_all=bool(keeps and keeps.every_game),
            keeps_losses=losses,
        )

    def play(self, fixtures: Fixtures, batch: Batch) -> Played:
        bots = [batch.bots[at] for at in np.unique(batch.bot_of)]
        with checking(self._copy, bots), self._watching(bots):
            if self.reuse and fixtures.phase != "train":  # whose genomes never come again
                results = self.reuse.play(batch, self.game.play)
            else:
                results = self.game.play(batch)
        results, seats = self._under_objective(batch, results), fixtures.lineups.shape[1]
        _void_whole_pairs(results)
        games, seated = np.zeros(len(batch), record(seats)), fixtures.lineups[:, rotations(seats)]
        games["seed"], games["player_ids"] = (
            batch.seeds,
            fixtures.player_ids[seated.reshape(-1, seats)],
        )
        games["scores"], games["ranks"] = results.scores, results.ranks
        games["turns"], games["ending"] = results.turns, results.endings
        games["seconds"] = results.seconds
        if results.fingerprints is not None:
            games["fingerprint"] = results.fingerprints
        origin = Origin(fixtures.round, fixtures.phase, self.node, results.ending_names)
        details = _details(batch, results)
        copies = (copy for _, copy in _copies(self._copy, self.bots))
        late = self._late.news(copies) if self._late else {}
        first, faults = fixtures.first_pair, results.faults
        maps, records = Maps.of(self.game.maps(batch)), games.tobytes()
        played = Played(
            origin,
            first,
            seats,
            records,
            faults,
            details,
            late_files=late,
            maps=maps,
            is_one_seat=self.objective.players == 1,
        )
        # One pair decides, so that the answer is the same however batches are cut.
        at = CONTROL_PAIR - fixtures.first_pair
        if 0 <= at < len(fixtures) and not has_many_digits(played.outcomes().scores[[at]]).any():
            player, seconds = int(fixtures.lineups[at, 0]), float(results.seconds.max())
            matters = seed_matters(self.game, batch, player, self.control_seeds, seconds)
            return played._replace(seed_matters=matters)
        return played

    def _under_objective(self, batch: Batch, results: Results) -> Results:
        objective, is_one_seat = self.objective, self.objective.players == 1
        if not (is_one_seat or objective.by_score or objective.lower_is_better):
            return results
        results = as_two_seats(batch, results, objective) if is_one_seat else results
        failed, counts = (
            failed_seats(results, is_one_seat),
            results.ranks.all(axis=1, keepdims=True),
        )
        for game, seat in np.argwhere(objective.misfit(results.scores) & ~failed & counts)[:1]:
            raise GameError(
                f"the game with seed {batch.seeds[game]} gave {results.scores[game, seat]:g}, "
                f'and objective = "{objective.objective}" needs scores above 0'
            )
        if is_one_seat or objective.lower_is_better:
            results.ranks = (
                rank(np.where(failed, -np.inf, objective.sign * results.scores)) * counts
            )
        return results

    def _watching(self, bots: Sequence[Bot]) -> contextlib.AbstractContextManager[None]:
        if self._late and all(bot.is_traced for bot in programs_among(bots)):
            return self._late.watching()
        return contextlib.nullcontext()

    def _fixtures(self, work: Fixtures | Order) -> Fixtures:
        if isinstance(work, Fixtures):
            return work
        assert self.sampler
        return work.fixtures(self.sampler)


@contextlib.contextmanager
def checking(copy: Copy | None, bots: Iterable[Bot]) -> Iterator[None]:
    """Check the run's copy and the bots' own afterwards. A missed file explains any other error."""
    try:
        yield
    finally:
        for owner, own in _copies(copy, bots):
            own.check(owner)


def _copies(copy: Copy | None, bots: Iterable[Bot]) -> Iterator[tuple[str, Copy]]:
    """Those that have been made on this node, each after its owner."""
    if copy:
        yield "", copy
        for source in (bot.source for bot in programs_among(bots) if bot.source):
            if source.has_copy_under(copy.top):
                yield source.key, source.copy_under(copy.top)


def _void_whole_pairs(results: Results) -> None:
    """Half a pair would favour whoever had the better seat in the game that counted."""
    seats = results.ranks.shape[1]
    void = (results.ranks[:, 0] == 0).reshape(-1, seats).any(axis=1).repeat(seats)
    results.ending_names = (*results.ending_names, VOID)
    results.endings[void] = results.ending_names.index(VOID)
    results.ranks[void] = 0


def _details(batch: Batch, results: Results) -> Tables:
    ids, kept = batch.game_ids, results.transcripts
    rows = {
        "notes": [(ids[note.game], *note[1:]) for note in results.notes],
        "stderr": [(ids[t.game], *tail) for t in kept for tail in t.stderr.items()],
    }
    tables = {name: table_of_rows(name, found) for name, found in rows.items() if found}
    return tables | ({"moves": _moves(ids, kept)} if any(t.moves for t in kept) else {})


def _moves(ids: NDArray[np.int64], transcripts: Sequence[Transcript]) -> pa.Table:
    seats, lines = [], []
    for moves in (transcript.moves for transcript in transcripts if transcript.moves):
        own = moves.columns() if isinstance(moves, Moves) else list(zip(*moves, strict=True))
        seats += own[0]
        lines += own[1]
    lengths = np.array([len(transcript.moves) for transcript in transcripts])
    games = ids[[transcript.game for transcript in transcripts]].repeat(lengths)
    steps = np.arange(len(games)) - (lengths.cumsum() - lengths).repeat(lengths)
    return table("moves", game_id=games, step=steps.astype(np.int32), seat=seats, line=lines)
