"""A candidate's games on fresh seeds: against the start, any proven champion, and any field."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from ....analytics.objective import Objective
from ....analytics.stats.intervals import lower_bound
from ....analytics.stats.outcomes import Outcomes
from ....analytics.verdict import Reason, Verdict
from ....analytics.wording import lead_text
from ...results import MatchResult, Score
from ...run.fixtures import Plan
from ...run.state import State
from ...run.tournament import Rounds
from ..tournaments.scoreboard import Measure
from .budget import BudgetSplit
from .champions import START, Champions
from .field import TwinPairings
from .result import FieldResult, PlayOffResult
from .seating import Rows, Seating

# Among the named players, one of the user's `field` gets so many times an opponent's games.
FIELD_WEIGHT = 4
# There are several checks, so each must be this many standard errors out before it warns.
WARNING_Z = 2.6


class Findings(BaseModel):
    """What a champion's verification has shown. It stands until another champion is handed in."""

    verification: MatchResult
    field: FieldResult | None
    checks: list[Score]
    warnings: list[str]
    play_off: PlayOffResult | None = None
    pairs: int  # that the verification had
    asked: int  # the pairs that the run had asked for by its end
    challenge: Score | None = None  # of a later candidate that has not replaced it
    challenger: int | None = None  # that candidate's row


class Verification(Rounds):
    """Its players are `Champions.everyone`. `sides` has the two rows of each line.

    The first line is the candidate against the start. If a proven champion stands, the candidate
    meets it on the second. Then come the candidate and the start against each named player.
    """

    pairings: TwinPairings

    def __init__(
        self,
        split: BudgetSplit,
        champions: Champions,
        seating: Seating,
        openings: int | None,
        objective: Objective,
    ) -> None:
        self._split, self._champions = split, champions
        self._seating, self._openings, self._objective = seating, openings, objective
        self._named = range(1, len(champions.ladder.roster.named))
        self._outsiders = self._named[seating.opponents :]  # the user's `field`
        self.sides: Rows | None = None  # until it has begun
        self.looks = 0  # the verifications that the run has begun

    @property
    def candidate(self) -> int:
        assert self.sides is not None
        return int(self.sides[0, 0])

    def begin(self, candidate: int, champion: int | None) -> None:
        """The start, the champion and the named players together get equal shares of the games."""
        pairs, named = self._split.verification, np.array(self._named, np.int32)
        own = [START] if champion is None or pairs < 2 else [START, champion]
        weights = np.where(np.isin(named, self._outsiders), FIELD_WEIGHT, 1)
        seeds = pairs // (len(own) + 1) // 2 * weights // max(weights.sum(), 1)
        named, seeds = named[seeds > 0], seeds[seeds > 0]
        checks = [(ours, row) for row in named for ours in (candidate, START)]
        self.line_up(np.array([*((candidate, row) for row in own), *checks], np.int32))
        shares = [len(part) for part in np.array_split(range(pairs - 2 * seeds.sum()), len(own))]
        self.pairings.targets[:] = [*shares, *seeds.repeat(2)]
        # No earlier pair has had a place beyond its id.
        places = self._split.asked + np.cumsum([0, *shares, *seeds])[:-1]
        self.pairings.first_places[:] = [*places[: len(own)], *places[len(own) :].repeat(2)]
        self.looks = self.pairings.look = self.looks + 1

    def line_up(self, sides: Rows) -> None:
        champions, self.sides = self._champions, sides
        lines = {(ours, row): line for line, (ours, row) in enumerate(sides.tolist())}
        rivals = [row for row in self._outsiders if (START, row) in lines]
        rivals = rivals or [row for row in self._named if (START, row) in lines]
        self.pairings = TwinPairings(
            champions.ladder.roster.players(champions.bests),
            self._labels(),
            self._seating.against_copies(*sides.T).tolist(),
            self._openings,
            self._objective,
            twins=[(lines[self.candidate, row], lines[START, row]) for row in rivals],
        )

    def ask(self, round: int) -> Plan | None:
        if plan := self.pairings.ask(round):
            self._split.asked += len(plan)
        return plan

    def note(self, plan: Plan, start: int, outcomes: Outcomes) -> int:
        return self.pairings.note(plan, start, outcomes)

    def tell(self, round: int, plan: Plan, ranks: NDArray[np.int8]) -> None:
        self.pairings.tell(round, plan, ranks)

    def shrink(self, pairs: int) -> None:
        """Play at most so many more."""
        planned, left = self.pairings.planned, self.pairings.targets - self.pairings.planned
        self.pairings.lower_targets(planned + left * min(pairs, left.sum()) // max(left.sum(), 1))

    def headline(self) -> str:
        return f"verifying: {lead_text(self.verdict())}"

    def verdict(self) -> Verdict:
        """Of the candidate against the start."""
        verdict = self._measures([0])[0].verdict
        if not self.pairings.finished:
            return verdict.without_claim(Reason.UNFINISHED)
        if verdict.measures_strength and self._is_unchanged:
            return verdict.without_claim(Reason.UNCHANGED)
        return verdict

    def challenge(self, champion: int) -> Measure | None:
        """The candidate against the champion, if they have met."""
        assert self.sides is not None
        return self._measures([1])[0] if self.sides[1:2, 1].tolist() == [champion] else None

    def findings(self, play_off: PlayOffResult | None) -> Findings:
        main, *checks = (measure.score for measure in self._measures())
        verdict, field = self.verdict(), self.pairings.lead()
        if field and self._is_unchanged:
            field.gain_proven = False
        return Findings(
            verification=MatchResult(**main.model_dump(), proof=verdict),
            field=field,
            checks=checks,
            warnings=self._warnings([main, *checks]),
            play_off=play_off,
            pairs=int(self.pairings.targets.sum()),
            asked=self._split.asked,
        )

    def state(self) -> State:
        pairings = None if self.sides is None else self.pairings.state()
        return {"pairings": pairings, "sides": self.sides, "looks": self.looks}

    def restore(self, state: State) -> None:
        self.looks = state["looks"]
        if state["pairings"]:
            self.line_up(state["sides"])
            self.pairings.restore(state["pairings"])

    @property
    def _is_unchanged(self) -> bool:
        return self._champions.is_start(self._champions.everyone()[self.candidate].genome)

    def _labels(self) -> list[str]:
        return [best.label for best in self._champions.everyone()]

    def _measures(self, lines: Sequence[int] | None = None) -> list[Measure]:
        pairings, board = self.pairings, self.pairings.scoreboard
        board.labels, worth = self._labels(), board.worth()
        lines = lines or range(len(board.lineups))
        return [
            pairings.measure(slice(at, at + 1), board.samples.counts[at], worth) for at in lines
        ]

    def _warnings(self, scores: list[Score]) -> list[str]:
        assert self.sides is not None
        if self._objective.by_score:  # these go by ranks
            return []
        board, found = self.pairings.scoreboard, []
        worth = board.worth()
        counts = board.samples.counts / worth.inflation
        lines = {(ours, row): line for line, (ours, row) in enumerate(self.sides.tolist())}
        for row in (row for row in self._named if (START, row) in lines):
            ours, theirs = lines[self.candidate, row], lines[START, row]
            if _is_worse(counts[ours], counts[theirs]):
                found.append(
                    f"a regression: against {scores[ours].opponent} the champion scores "
                    f"{scores[ours].score:.1%}, and the start {scores[theirs].score:.1%}."
                )
        return found + board.cycle_warnings(worth)


def _is_worse(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """Two intervals of z / √2 errors part when their difference is about z errors out."""
    z = WARNING_Z / math.sqrt(2)
    return 1 - lower_bound(ours[::-1], z) < lower_bound(theirs, z)
