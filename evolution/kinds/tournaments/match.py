"""A match: the first player against the others, to a set length or until a test decides."""

import math

import numpy as np
from numpy.typing import NDArray

from ....analytics.samples import Samples
from ....analytics.stats.intervals import ELO_PER_LOGIT, Z95, Estimate, estimate, is_negligible
from ....analytics.stats.looks import Level
from ....analytics.stats.outcomes import Outcomes, first_points
from ....analytics.stats.sprt import Sprt
from ....analytics.verdict import Claim, Test, Verdict, judge
from ....analytics.wording import margin_text
from ...results import MatchResult
from ...run.fixtures import Plan
from ...run.roster import Roster
from ...run.state import State, keys
from ...run.tournament import Tournament
from ...spec.setup import Setup
from .pairings import Pairings
from .scoreboard import EVERY_LINE, Counts, Measure


class Match(Pairings, Tournament):
    """A test's LLR has a *weight*, which is below 1 if samples depend on each other or errors help.

    That is found anew whenever the weighted LLR reaches a bound, and while it is below 1, after
    each round. So where the test stops does not depend on how batches were cut.
    """

    KEYS = keys(weight="_weight", **Pairings.KEYS)

    def __init__(self, setup: Setup, games: int) -> None:
        experiment, players, seats = setup.experiment, setup.players, setup.seats
        self.roster, self.parallel_games = Roster(players), experiment.parallel_games
        lineups = self._lineups(len(players), seats)
        super().__init__(
            self.roster.players(), self.roster.labels, lineups, setup.openings, experiment.scoring
        )
        self.targets[:] = self._pairs_each = games // (seats * len(lineups))
        self._sprt, self._weight = experiment.sprt.test() if experiment.sprt else None, 1.0

    @property
    def level(self) -> Level:
        """A test is made for looking, so going on with one is no further look."""
        return Level(anytime=not self.finished) if self._sprt else super().level

    def note(self, plan: Plan, start: int, outcomes: Outcomes) -> int:
        """Only the pairs up to the one that decides the test count."""
        if not (test := self._sprt):
            return super().note(plan, start, outcomes)
        lines, taken = plan.memo["lines"][start : start + len(outcomes.ranks)], 0
        while taken < len(lines) and not self.decided:
            rest, counts = outcomes.pick(slice(taken, None)), self._samples.counts[0].copy()
            ends, points = self._coming_samples(lines[taken:], rest)
            fed = test.feed(counts, points, self._weight)
            at_bound = fed > 0 and test.stopped(counts, self._weight)
            pairs = int(ends[fed - 1]) + 1 if at_bound else len(rest.ranks)
            self.count(lines[taken : taken + pairs], rest.pick(slice(pairs)))
            taken += pairs
            if at_bound:
                self._decide(test)
        return taken

    def tell(self, round: int, plan: Plan, ranks: NDArray[np.int8]) -> None:
        super().tell(round, plan, ranks)
        if self._sprt and self._weight < 1 and not self.decided:
            self._decide(self._sprt)
        if self.scoreboard.objective.by_score:
            self.record_means(round, self.roster)
        else:
            self._rate(round)

    def headline(self) -> str:
        verdict = self.verdict()
        text = f"{verdict.player} {margin_text(verdict)}"
        if self._sprt and verdict.test:
            text += ", LLR {:.2f} ({:.2f}, {:.2f})".format(verdict.test.llr, *self._sprt.bounds)
        return text

    def verdict(self) -> Verdict:
        return self._measure().verdict

    def result(self) -> MatchResult:
        score, verdict = self._measure()
        settings = vars(self._sprt) if self._sprt else None
        return MatchResult(**score.model_dump(), proof=verdict, sprt=settings)

    def restore(self, state: State) -> None:
        super().restore(state)
        self.set_budget(self._pairs_each)

    @property
    def _samples(self) -> Samples:
        """Those of its verdict, in one row."""
        return self.scoreboard.samples

    @staticmethod
    def _lineups(players: int, seats: int) -> list[list[int]]:
        return [[0, *(1 + place % (players - 1) for place in range(seats - 1))]]

    def _coming_samples(self, lines: Counts, outcomes: Outcomes) -> tuple[Counts, Counts]:
        """For each new sample among these pairs: the pair that completes it, and its points."""
        new = np.flatnonzero(self.scoreboard.are_new(lines, outcomes))
        return new, first_points(outcomes.ranks[new])

    def _rate(self, round: int) -> None:
        """The first player at half its lead, and the others at minus half."""
        board = self.scoreboard
        lead = estimate(self._samples.counts[0], inflation=board.worth().inflation)
        sides = np.full(len(self.roster.named), -0.5)
        sides[0] = 0.5
        self.roster.record_elo(
            round, sides * lead.elo, sigma_of(lead, 0.5), int(board.record.sum())
        )

    def _measure(self) -> Measure:
        board, counts = self.scoreboard, self._samples.counts[0]
        worth = board.worth(self._samples)
        score, verdict = self.measure(EVERY_LINE, counts, worth)
        if len(board.labels) > 2:  # the score says nothing of any one of them
            rest = "its opponents on average" if len(board.lineups) > 1 else "the rest of its table"
            verdict = verdict.model_copy(update={"opponent": rest})
        if not (test := self._sprt):
            return Measure(score, verdict)
        llr = test.llr(counts) / worth.inflation
        share = self._share_of_strength(test, llr)
        decision = test.decision(llr * share) if self.decided else "undecided"
        return Measure(
            score,
            judge(
                Claim.NONE if decision == "undecided" else Claim(decision),
                worth.too_few,
                due_to_errors=test.decision(llr) != test.decision(llr * share)
                or 2 * score.errors > score.games,
                test=Test(elo0=test.elo0, elo1=test.elo1, model=test.model, llr=llr * share),
                **verdict.model_dump(exclude={"claim", "gain_proven", "reasons", "test"}),
            ),
        )

    def _decide(self, test: Sprt) -> None:
        """It also stops where errors account for all of an LLR that has reached a bound."""
        worth = self.scoreboard.worth(self._samples)
        llr = test.llr(self._samples.counts[0]) / worth.inflation
        share = self._share_of_strength(test, llr)
        self._weight = share / worth.inflation
        self.decided = test.decision(llr * (share or 1)) != "undecided"

    def _share_of_strength(self, test: Sprt, llr: float) -> float:
        """How much of the LLR is not due to errors. It grows in step with the score."""
        counts, from_errors = self._samples.counts[0], self.scoreboard.from_errors(EVERY_LINE)
        if from_errors * llr <= 0:
            return 1.0
        lead = estimate(counts)
        if is_negligible(from_errors, lead.score_low, lead.score_high):
            return 1.0
        distance = math.copysign(1, llr) * (lead.score - test.middle(counts))
        return 1 - abs(from_errors) / distance if distance > abs(from_errors) else 0.0


def sigma_of(lead: Estimate, share: float = 1) -> float:
    """The standard error of a share of a lead, as far as the `ratings` table can hold it."""
    return min(share * (lead.elo_high - lead.elo_low) / (2 * Z95), 4 * ELO_PER_LOGIT)
