"""A race's rounds, and its verdicts."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....analytics.gains import SAMPLES, SQUARES
from ....analytics.samples import Worth
from ....analytics.stats.intervals import (
    ELO_PER_LOGIT,
    NORMALISED_ELO_PER_DEVIATION,
    Z95,
    elo_of,
    is_negligible,
)
from ....analytics.stats.leads import MOST_LOPSIDED, elo_of_lead, lead_of
from ....analytics.stats.looks import ANYTIME
from ....analytics.stats.outcomes import Outcomes
from ....analytics.stats.race import Hypotheses, Race, Status
from ....analytics.store.manifest import RunInfo
from ....analytics.verdict import Candidate, Claim, Reason, Test, Verdict, judge
from ....analytics.wording import lead_text
from ...results import figures_of
from ...run.fixtures import Plan
from ...run.roster import Roster
from ...run.state import Stored, keys
from ...run.throttle import Throttle
from ...run.tournament import Tournament
from ...spec.experiment import Experiment, SprtSettings
from ...spec.setup import Setup
from ..tournaments.scoreboard import Counts, Mask
from .board import BASE, RaceBoard
from .result import RaceResult

# `benchmarks/race.py` measures how often this finds a gain of 20 Elo, and at what cost.
USUAL_TEST = SprtSettings(elo0=0, elo1=20, beta=0.07)
PAIR_VARIANCE = 1 / 8  # of two games without draws
# Games in flight were chosen without the results of the others, so they are few.
SHARE_IN_FLIGHT, FEWEST_IN_FLIGHT, ROUNDS_IN_FLIGHT = 1 / 80, 64, 3
REACH_BEYOND = 1.5  # under a score, a lead may be so many times the largest so far
RATING_STEP = 1.05  # ratings are stored each time that the games have grown by this


def usual_test(experiment: Experiment) -> SprtSettings:
    """Scores come in any unit, so the gain that it looks for is a share of their scatter."""
    return USUAL_TEST.model_copy(
        update={"model": "normalised"} if experiment.scoring.by_score else {}
    )


def usual_games(setup: Setup) -> int:
    """To two digits, for a race in which one candidate has the gain that it looks for."""
    test, candidates = setup.experiment.sprt or USUAL_TEST, setup.identity["candidates"]
    test = USUAL_TEST if test.model == "score" else test
    per_game = ((test.elo1 - test.elo0) / (2 * ELO_PER_LOGIT)) ** 2 / 2
    games = (math.log(candidates / test.alpha) + candidates) / per_game
    return int(float(f"{games * (3 if setup.experiment.opponents else 1):.2g}"))


class RaceTournament(Stored, Tournament):
    """Its budget is a cap. The rounds in flight when the last test closes are still played."""

    KEYS = keys("race", "board", "planned", "in_flight", "rated_at", "by_errors")
    in_order = True

    def __init__(self, setup: Setup, games: int) -> None:
        experiment, candidates = setup.experiment, setup.identity["candidates"]
        self._test, self._decides_all = (
            experiment.sprt or usual_test(experiment),
            experiment.decide_all,
        )
        self.roster, self._seats, self._most = Roster(setup.players), setup.seats, games
        usual = max(int(SHARE_IN_FLIGHT * usual_games(setup)), FEWEST_IN_FLIGHT)
        self.parallel_games = experiment.parallel_games or usual
        self._round_pairs = max(self.parallel_games // self._seats // ROUNDS_IN_FLIGHT, 1)
        self._by_score = experiment.scoring.by_score
        self.race = Race(candidates, self._test.alpha, self._test.beta)
        self.board = RaceBoard(setup, self.roster.labels)
        self.planned, self.in_flight = np.zeros((2, 1 + candidates), np.int64)  # pairs, by player
        # Those whose evidence has reached its bound, but only through the errors of others.
        self.by_errors = np.zeros(candidates, np.bool_)
        self.rated_at, self._judging = 0, Throttle()

    @property
    def unplanned(self) -> int:
        test = self._hypotheses()
        return min(self.race.expected_samples(self._in_doubt(test), test), self._room)

    def ask(self, round: int) -> Plan | None:
        # With opponents, each pair of a candidate may need one of the base.
        pairs = min(self._round_pairs, self._room // (1 + self.board.has_opponents))
        if pairs < 1 or self.in_flight[1:].sum() + pairs > ROUNDS_IN_FLIGHT * self._round_pairs:
            return None
        if not (among := self._in_doubt(test := self._hypotheses())).any():
            return None
        more = np.r_[0, self.race.share_out(pairs, among, self.in_flight[1:], test)]
        if self.board.has_opponents:
            more[BASE] = (self.planned + more).max() - self.planned[BASE]
        players = np.arange(len(more)).repeat(more)
        steps = np.arange(len(players)) + (self.planned + more - more.cumsum())[players]
        self.planned += more
        self.in_flight += more
        lineups = self.board.scoreboard.lineups[self.board.lines(players, steps)]
        memo = {"players": players, "leads": np.full(len(players), np.nan)}
        return Plan("match", *self.roster.players(), lineups, memo=memo, seed_places=steps)

    def note(self, plan: Plan, start: int, outcomes: Outcomes) -> int:
        assert plan.seed_places is not None
        part = slice(start, start + len(outcomes.ranks))
        players, steps = plan.memo["players"][part], plan.seed_places[part]
        if start == 0:  # before the board knows anything of this round
            plan.memo["test"] = list(self._hypotheses())
        plan.memo["leads"][part] = self.board.add(players, steps, outcomes)
        return len(outcomes.ranks)

    def tell(self, round: int, plan: Plan, ranks: NDArray[np.int8]) -> None:
        players, leads = plan.memo["players"], plan.memo["leads"]
        self.in_flight -= np.bincount(players, minlength=len(self.in_flight))
        counts, race = ~np.isnan(leads), self.race
        # Under a score, the sizes of this round's leads bound its stakes. Their signs do not count.
        test = self._hypotheses() if self._by_score else Hypotheses(*plan.memo["test"])
        race.add(players[counts] - 1, leads[counts], test)
        at_bound = race.is_open & (race.for_gain >= race.to_accept)
        if at_bound.any() or (race.is_open & (race.against_gain >= race.to_reject)).any():
            inflation, shares = self.board.scoreboard.worth().inflation, np.ones(len(at_bound))
            for candidate in np.flatnonzero(at_bound).tolist():
                shares[candidate] = self._share_of_strength(candidate, test)
            self.by_errors |= (shares == 0) & (not self._by_score)
            race.decide(
                shares / inflation, ~at_bound / inflation if self._by_score else 1 / inflation
            )
        told = int((self.planned - self.in_flight).sum())
        if told >= RATING_STEP * self.rated_at or not self.in_flight.any():
            self.rated_at = told
            self._rate(round)

    def seed_matters(self) -> None:
        self.board.scoreboard.repeats.varied = True

    def headline(self) -> str:
        left = np.count_nonzero(self._in_doubt(self._hypotheses()))
        return f"{left} of {len(self.by_errors)} in doubt, {lead_text(self.verdict())}"

    def describe(self, info: RunInfo) -> Mapping[str, bytes]:
        with self._judging.turn(forced=info.status != "running") as is_due:
            if is_due:
                info.candidates = self._candidates()
        return {}

    def verdict(self) -> Verdict:
        """On the winner, or else on the candidate that is nearest to a proof."""
        return self._verdict_on(self._first(), self.board.scoreboard.worth())

    def result(self) -> RaceResult:
        board, labels, candidates = self.board.scoreboard, self.roster.labels, self._candidates()
        warnings, scores = [], self.board.base_scores()
        if not self._by_score and (np.maximum(scores, 1 - scores) > MOST_LOPSIDED).all():
            warnings.append("the opponents are too weak or too strong to tell the players apart.")
        return RaceResult(
            games=int(board.record.sum()),
            errors=int(board.errors.sum()),
            voids=int(board.voids.sum()),
            base=labels[BASE],
            opponents=labels[1 + len(candidates) :],
            winner=next((c.player for c in candidates if c.status == Status.WINNER), None),
            candidates=candidates,
            reached_cap=bool(self._in_doubt(self._hypotheses()).any()),
            warnings=warnings,
            proof=self.verdict(),
        )

    @property
    def _room(self) -> int:
        return max(self._most // self._seats - int(self.planned.sum()), 0)

    def _in_doubt(self, test: Hypotheses) -> Mask:
        may_play = ~(self.by_errors | self.board.exhausted())
        return self.race.in_doubt(test, may_play, self._decides_all)

    def _hypotheses(self) -> Hypotheses:
        board, elos = self.board, (self._test.elo0, self._test.elo1)
        variance = PAIR_VARIANCE * 2 / self._seats * (1 + board.has_opponents)
        reach = board.reach
        if self._by_score:
            gains = board.gains
            reach = REACH_BEYOND * gains.ends.max(initial=0) or 1e-12
            variance = gains.sums[SQUARES].sum() / max(gains.sums[SAMPLES].sum(), 1) or 1e-24
        if self._test.model == "score":
            low, high = elos
        elif self._test.model == "logistic":
            low, high = (lead_of(elo, board.base_scores()) for elo in elos)
        else:
            unit = np.sqrt(self.race.variances(variance)) / NORMALISED_ELO_PER_DEVIATION
            low, high = (elo * unit for elo in elos)
        return Hypotheses(low, high, reach, variance)

    def _share_of_strength(self, candidate: int, test: Hypotheses) -> float:
        """How much of the evidence for a gain is not due to errors. It grows with the lead.

        Under a score errors have their price, but a proof waits until rare ones are ruled out.
        """
        if self._by_score:
            gain = self.board.gains.of([candidate], Z95)
            return (
                float(gain.gain_low > np.broadcast_to(test.low, self.by_errors.shape)[candidate])
                if gain
                else 0
            )
        if (from_errors := self.board.from_errors(candidate)) <= 0:
            return 1.0
        margin = self.board.interval(candidate, Z95, 1).margin
        if is_negligible(from_errors, -margin, margin):
            return 1.0
        distance = (self.race.means - (test.low + test.high) / 2)[candidate]
        return 1 - from_errors / distance if distance > from_errors else 0.0

    def _first(self) -> int:
        race, leader = self.race, self.race.leader
        promise = np.where(race.samples > 0, race.for_gain - race.against_gain, -np.inf)
        return int(promise.argmax()) if leader is None else leader

    def _candidates(self) -> list[Candidate]:
        """In the order in which they were named."""
        worth, found = self.board.scoreboard.worth(), []
        for at, status in enumerate(self.race.statuses(self._hypotheses())):
            proof = self._verdict_on(at, worth)
            figures: dict[str, Any] = proof.model_dump(
                include=set(Candidate.model_fields)
            ) | figures_of(proof.gain)
            is_void = status != Status.REJECTED and not proof.measures_strength
            found.append(
                Candidate(**figures, status=Status.UNDECIDED if is_void else status, proof=proof)
            )
        return found

    def _verdict_on(self, candidate: int, worth: Worth) -> Verdict:
        race, board, test = self.race, self.board, self._test
        scoreboard, lines = board.scoreboard, board.lines_of(1 + candidate)
        samples = race.samples[candidate] / worth.inflation
        elo, low, high, _ = board.interval(
            candidate, z := float(ANYTIME.z(samples)), worth.inflation
        )
        scores = board.gains.of([candidate], z, worth.inflation)
        claim = Claim.REJECTED if race.rejected[candidate] else Claim.NONE
        if race.accepted[candidate]:
            claim, proven = Claim.ACCEPTED, self._proven_lead(candidate)
            if scores and self._by_score:
                scores.gain_low = max(scores.gain_low, min(proven, scores.gain))
            else:
                low = max(low, min(elo_of_lead(proven, board.base_scores()), elo))
        for_gain, against_gain = race.for_gain[candidate], race.against_gain[candidate]
        llr = (for_gain if for_gain > against_gain else -against_gain) / worth.inflation
        games, (own, *others) = scoreboard.record[lines].sum(), scoreboard.errors[lines].sum(axis=0)
        verdict = judge(
            claim,
            worth.too_few,
            due_to_errors=self.by_errors[candidate] or 2 * (own + sum(others)) > games,
            player=self.roster.labels[1 + candidate],
            opponent=self.roster.labels[BASE],
            elo=elo,
            elo_low=low,
            elo_high=high,
            games=games,
            samples=round(samples),
            discounts=worth.discounts,
            errors=own,
            opponent_errors=sum(others),
            anytime=True,
            exhausted=bool(board.exhausted()[candidate] and race.is_open[candidate]),
            test=Test(elo0=test.elo0, elo1=test.elo1, model=test.model, llr=llr),
            candidates=len(race.samples),
            scores=scores,
        )
        return verdict.without_claim(Reason.ERRORS) if self.by_errors[candidate] else verdict

    def _proven_lead(self, candidate: int) -> float:
        """The highest null hypothesis against which the same bets would have reached the bound."""
        race, inflation = self.race, self.board.scoreboard.worth().inflation
        spare = max(race.for_gain[candidate] - inflation * race.to_accept, 0)
        low = np.broadcast_to(self._hypotheses().low, race.samples.shape)[candidate]
        lead = low + spare / race.staked[candidate]
        gain = self.board.gains.of([candidate], Z95) if self._by_score else None
        return min(lead, gain.gain_low) if gain else lead

    def _rate(self, round: int) -> None:
        """The base stands at 0, and each opponent where the base's score puts it."""
        race, board, scores = self.race, self.board, self.board.base_scores()
        lineups, played = board.scoreboard.lineups, board.scoreboard.record.sum(axis=1)
        games: Counts = np.bincount(lineups[:, :2].ravel(), played.repeat(2)).astype(np.int64)
        if self._by_score:
            self.roster.record_means(round, np.r_[0, race.means], games[: 1 + len(race.means)])
            return
        slope = lead_of(1, scores)
        errors = np.sqrt(race.variances(PAIR_VARIANCE) / np.maximum(race.samples, 1)) / slope
        means = race.sums / (race.samples + 1)  # which keeps a sweep finite
        elo = [0, *(np.clip(elo_of_lead(mean, scores), -1000, 1000) for mean in means)]
        sigma = [0, *errors]
        if board.has_opponents:
            met = np.maximum(played[board.lines_of(BASE)], 1)
            elo += [-elo_of(score) for score in scores]
            sigma += [*(ELO_PER_LOGIT / np.sqrt(met * scores * (1 - scores)))]
        self.roster.record_elo(round, np.array(elo, np.float64), np.array(sigma), games)
