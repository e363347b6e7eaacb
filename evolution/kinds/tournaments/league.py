"""A league: every player against every other, ranked by a Bradley-Terry fit."""

import math

import numpy as np
from numpy.typing import NDArray

from ....ai.errors import InputError
from ....analytics.ranking import Ranking
from ....analytics.stats.crosstable import Crosstable
from ....analytics.stats.intervals import estimate, scores_of
from ....analytics.stats.outcomes import Outcomes
from ....analytics.verdict import Verdict
from ....analytics.wording import lead_text
from ...results import LeagueResult, LeagueStanding, add_means
from ...run.fixtures import Plan
from ...run.roster import Roster
from ...run.state import State, keys
from ...run.tournament import Tournament
from ...spec.setup import Setup
from .pairings import Pairings
from .scoreboard import Counts

# A larger league takes longer to fit than a round to play, so its ratings are stored less often:
# when its games have quadrupled, and whenever each pairing has played so many more pairs.
MOST_PAIRINGS_RATED_EACH_ROUND, PAIRS_BETWEEN_RATINGS = 500, 8


class League(Pairings, Tournament):
    """All pairings play the same seeds."""

    KEYS = keys(crosstable="_crosstable", **Pairings.KEYS)

    def __init__(self, setup: Setup, games: int) -> None:
        experiment, players, seats = setup.experiment, setup.players, setup.seats
        self.roster, self.parallel_games = Roster(players), experiment.parallel_games
        # A newcomer's pairings come last, so those of a stored league keep their places.
        pairings = [(old, new) for new in range(len(players)) for old in range(new)]
        if seats > 2:  # one meets copies of the other, so each must take both parts
            pairings = [way for a, b in pairings for way in ((a, b), (b, a))]
        lineups = [[one, *[many] * (seats - 1)] for one, many in pairings]
        if games < seats * len(lineups):
            raise InputError(
                f"{len(players)} players need at least {seats * len(lineups):,} games for all to "
                "meet. Raise --games."
            )
        super().__init__(
            self.roster.players(), self.roster.labels, lineups, setup.openings, experiment.scoring
        )
        self.targets[:] = self._pairs_each = games // (seats * len(lineups))
        self._crosstable = Crosstable(seats)
        self._crosstable.grow(len(players))

    def count(self, lines: Counts, outcomes: Outcomes) -> None:
        is_new, lineups = self.scoreboard.add(lines, outcomes), self.scoreboard.lineups[lines]
        self._crosstable.add(
            lineups, outcomes.ranks, outcomes.faults, outcomes.seeds.max(1), is_new
        )

    def tell(self, round: int, plan: Plan, ranks: NDArray[np.int8]) -> None:
        super().tell(round, plan, ranks)
        if not (self.finished or self._are_ratings_due(len(plan))):
            return
        if self.scoreboard.objective.by_score:
            self.record_means(round, self.roster)
            return
        table = self._ranking().table
        self.roster.record_elo(round, table.elo, table.sigma, self._crosstable.games.copy())

    def headline(self) -> str:
        return lead_text(self.verdict())

    def verdict(self) -> Verdict:
        return self._verdict_of(self._ranking())

    def result(self) -> LeagueResult:
        board, ranking = self.scoreboard, self._ranking()
        counts, order, table = board.by_player(), ranking.order, ranking.table
        means = self.score_table()
        order = means.order if board.objective.by_score else order
        both_ways = counts + counts.transpose(1, 0, 2)[..., ::-1]
        points, pairs = both_ways @ scores_of(counts), both_ways.sum(axis=2)
        standings = [
            LeagueStanding(
                player=board.labels[player],
                elo=table.elo[player],
                elo_low=table.elo_low[player],
                elo_high=table.elo_high[player],
                games=self._crosstable.games[player],
                errors=self._crosstable.errors[player],
            )
            for player in order
        ]
        for standing, own in zip(standings, both_ways.sum(axis=1)[order], strict=True):
            if board.seats == 2:
                standing.pentanomial = own.tolist()
                standing.normalised_elo = estimate(own).normalised_elo
        add_means(standings, order, means, board.objective.by_score)
        return LeagueResult(
            games=int(board.record.sum()),
            errors=int(board.errors.sum()),
            voids=int(board.voids.sum()),
            standings=standings,
            head_to_head=[
                [points[a, b] / pairs[a, b] if pairs[a, b] else None for b in order] for a in order
            ],
            warnings=[] if board.objective.by_score else board.cycle_warnings(board.worth()),
            proof=self._verdict_of(ranking),
        )

    def restore(self, state: State) -> None:
        blank = self.state()
        board = _with_newcomers(
            state["scoreboard"], blank["scoreboard"], "record", "errors", "voids"
        )
        grown = _with_newcomers(state, blank, "targets", "planned", "first_places")
        super().restore(grown | {"scoreboard": board})
        if len(state["targets"]) < len(self.targets):  # a newcomer has something new to play
            self.decided, self.in_flight = False, 0 if state["decided"] else self.in_flight
        self.set_budget(self._pairs_each)

    def _are_ratings_due(self, new_pairs: int) -> bool:
        """It goes by the pairs and not by the clock, so that a run's rows repeat."""
        pairings, told = len(self.targets), int(self.planned.sum()) - self.in_flight

        def ratings_by(pairs: int) -> int:
            return int(math.log(max(pairs, 1), 4) + pairs / (PAIRS_BETWEEN_RATINGS * pairings))

        is_small = pairings <= MOST_PAIRINGS_RATED_EACH_ROUND
        return is_small or ratings_by(told) > ratings_by(told - new_pairs)

    def _ranking(self) -> Ranking:
        return Ranking(self._crosstable, self.scoreboard.worth(), self.level)

    def _verdict_of(self, ranking: Ranking) -> Verdict:
        board = self.scoreboard
        games, samples = int(board.record.sum()), int(board.samples.counts.sum())
        verdict = ranking.verdict(board.labels, games, samples, self.exhausted)
        return self.score_table().applied_to(verdict, board.labels, board.seats)


def _with_newcomers(stored: State, blank: State, *names: str) -> State:
    """These arrays gain blank rows for the pairings of players that have joined since."""
    return stored | {n: np.concatenate([stored[n], blank[n][len(stored[n]) :]]) for n in names}
