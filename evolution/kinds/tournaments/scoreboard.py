"""The results of fixed lineups, each scored for its first player."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....analytics.gains import Gains, claim_of_gain
from ....analytics.objective import Objective
from ....analytics.samples import Samples, Worth
from ....analytics.stats import bradley_terry
from ....analytics.stats.intervals import estimate, score_from_errors
from ....analytics.stats.looks import Level
from ....analytics.stats.outcomes import Outcomes, first_points, is_void, most_points
from ....analytics.stats.repeats import Repeats
from ....analytics.verdict import Claim, Verdict, claim_of, judge
from ...results import Score, figures_of
from ...run.state import Stored, keys

MAX_CYCLES_SHOWN = 5
EVERY_LINE = slice(None)
Counts = NDArray[np.int64]
Mask = NDArray[np.bool_]


class Measure(NamedTuple):
    """A score, and the verdict that its interval gives."""

    score: Score
    verdict: Verdict


class Scoreboard(Stored):
    """A *line* is the row of a lineup. `labels` names the players that the lineups refer to."""

    KEYS = keys("samples", "repeats", "record", "errors", "voids", "gains")

    def __init__(
        self,
        lineups: NDArray[np.int32],
        labels: Sequence[str],
        openings: int | None,
        objective: Objective,
    ) -> None:
        self.lineups, self.labels = lineups, labels
        lines, self.seats = lineups.shape
        self.samples = Samples(lines, most_points(self.seats), openings)
        self.objective, self.gains = objective, Gains(lines, objective)
        self.repeats = Repeats(self.seats)
        self.repeats.grow(lines)
        self.record = np.zeros((lines, 3), np.int64)  # games won, drawn and lost
        self.errors = np.zeros((lines, self.seats), np.int64)
        self.voids = np.zeros(lines, np.int64)

    @property
    def exhausted(self) -> bool:
        """Whether no line has anything new to play."""
        return bool(self.exhausted_lines(len(self.lineups)).all())

    def exhausted_lines(self, lines_in_play: int) -> Mask:
        return self.samples.exhausted(self._starts(), lines_in_play)

    def are_new(self, lines: Counts, outcomes: Outcomes) -> Mask:
        """What `add` would give."""
        is_new = ~is_void(outcomes.ranks)
        is_new[is_new] = self.repeats.are_new(lines[is_new], outcomes.pick(is_new))
        return is_new

    def add(self, lines: Counts, outcomes: Outcomes) -> Mask:
        """Count pairs, in their order. Says which are evidence: neither void nor played before."""
        counts = ~is_void(outcomes.ranks)
        if np.count_nonzero(outcomes.faults):
            np.add.at(self.errors, lines, outcomes.faults.sum(axis=1))
        if not counts.all():
            np.add.at(self.voids, lines[~counts], self.seats)
            lines, outcomes = lines[counts], outcomes.pick(counts)
        if len(lines):
            ranks = outcomes.ranks
            counts[counts] = is_new = self.repeats.add(lines, outcomes)
            self.samples.add(lines, first_points(ranks), outcomes.seeds[:, 0], is_new)
            self.gains.add(lines[is_new], self.objective.values(outcomes).pick(is_new))
            result = 1 + np.sign(ranks[:, :, 0] - ranks[:, :, 1:].min(axis=2))
            np.add.at(self.record, (lines[:, None], result), 1)
        return counts

    def worth(self, samples: Samples | None = None) -> Worth:
        """Of its own samples, or of others that are made from its pairs."""
        return (samples or self.samples).worth(self._starts())

    def from_errors(self, lines: slice) -> float:
        """What errors have added to the score of the first player of these lines."""
        own, *others = self.errors[lines].sum(axis=0).tolist()
        return score_from_errors(own, sum(others), int(self.record[lines].sum()), self.seats)

    def measure(
        self, lines: slice, counts: Counts, worth: Worth, level: Level, exhausted: bool
    ) -> Measure:
        """Of lines that have one first player, whose samples are `counts`."""
        lineups, (wins, draws, losses) = self.lineups[lines], self.record[lines].sum(0).tolist()
        own_errors, *other_errors = self.errors[lines].sum(axis=0).tolist()
        samples, games = counts.sum() / worth.inflation, wins + draws + losses
        z, from_errors = float(level.z(samples)), self.from_errors(lines)
        as_played = lead = estimate(counts, z, worth.inflation)
        if from_errors:
            lead = estimate(counts, z, worth.inflation, from_errors)
        # The lines of one first player share their seeds.
        scores = self.gains.of(lines, z, worth.inflation * len(lineups))
        rest = dict.fromkeys(lineups[:, 1:].ravel().tolist())
        score = Score(
            player=self.labels[int(lineups[0, 0])],
            opponent=", ".join(self.labels[row] for row in rest),
            games=games,
            wins=wins,
            draws=draws,
            losses=losses,
            errors=own_errors + sum(other_errors),
            voids=int(self.voids[lines].sum()),
            pentanomial=self.samples.counts[lines].sum(0).tolist() if self.seats == 2 else None,
            **lead._asdict(),
            **figures_of(scores),
        )
        would_claim = claim_of(as_played.elo_low, as_played.elo_high) != Claim.NONE
        claim = claim_of(lead.elo_low, lead.elo_high)
        due_to_errors = (would_claim and lead != as_played) or 2 * score.errors > games
        if scores and self.objective.by_score:  # under which a failure has its price
            claim = claim_of_gain(scores, samples)
            due_to_errors = 2 * score.errors > games
        verdict = judge(
            claim,
            worth.too_few,
            due_to_errors,
            scores=scores,
            **score.model_dump(include={"player", "opponent", "games"}),
            **score.model_dump(include={"elo", "elo_low", "elo_high"}),
            samples=round(samples),
            discounts=worth.discounts,
            errors=own_errors,
            opponent_errors=sum(other_errors),
            exhausted=exhausted,
            **level._asdict(),
        )
        return Measure(score, verdict)

    def by_player(self) -> Counts:
        """The counts of lineups of two players each, as `bradley_terry` takes them."""
        first, second, by_line = self.lineups[:, 0], self.lineups[:, 1], self.samples.counts
        counts = np.zeros((len(self.labels), len(self.labels), by_line.shape[1]), np.int64)
        upper = first < second
        counts[first[upper], second[upper]] = by_line[upper]
        counts[second[~upper], first[~upper]] += by_line[~upper, ::-1]
        return counts

    def cycle_warnings(self, worth: Worth) -> list[str]:
        cycles = bradley_terry.cycles(self.by_player() / worth.inflation)[:MAX_CYCLES_SHOWN]
        return [
            f"a cycle: {a} beats {b}, {b} beats {c}, and {c} beats {a}. "
            "No single rating describes these three."
            for a, b, c in ([self.labels[row] for row in cycle] for cycle in cycles)
        ]

    def _starts(self) -> int | None:
        """A game with openings says itself how many it has."""
        return None if self.samples.openings else self.repeats.starts()
