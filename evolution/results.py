"""What `match` and `league` hand back, and what all results share. `--json` prints these."""

import itertools
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, computed_field, model_serializer

from ..analytics.score_table import ScoreTable
from ..analytics.stats.intervals import ELO_LIMIT
from ..analytics.stats.sprt import Decision
from ..analytics.verdict import Claim, Gain, Reason, Verdict, stronger_opponents
from ..analytics.wording import (
    amounts,
    counted,
    elo_text,
    errors_text,
    explanation,
    gain_text,
    headline,
    losses_text,
    means_text,
    one_sided,
    rate_text,
    voids_text,
    warnings_beside,
)
from .display import Block, TextTable, as_html, as_text

WIDEST_MATRIX = 20
PAIR_COLUMNS = ["nElo", "Ptnml(0-2)"]  # as engine authors know them


def figures_of(scores: Gain | None) -> dict[str, float]:
    """As a result has them."""
    if not scores:
        return {}
    gains = set() if scores.objective == "rank" else {"gain", "gain_low", "gain_high"}
    return scores.model_dump(include={"mean", "opponent_mean", *gains})


class Score(BaseModel):
    """The first player's result against the rest of its table, with 95% intervals."""

    player: str
    opponent: str
    games: int  # wins, draws and losses; void games are counted apart
    wins: int
    draws: int
    losses: int
    score: float
    score_low: float
    score_high: float
    elo: float
    elo_low: float
    elo_high: float
    normalised_elo: float
    normalised_elo_low: float = -ELO_LIMIT
    normalised_elo_high: float = ELO_LIMIT
    superiority: float
    errors: int
    voids: int
    pentanomial: list[int] | None = None  # with two seats: its pairs of 0, ½, 1, 1½ and 2 points
    # The game's own scores, if those say more than who won. The gain, only if it is the objective.
    mean: float | None = None
    opponent_mean: float | None = None
    gain: float | None = None
    gain_low: float | None = None
    gain_high: float | None = None

    def __str__(self) -> str:
        if not (self.gain is None or self.gain_low is None or self.gain_high is None):
            return f"a gain of {gain_text(self.gain, self.gain_low, self.gain_high, '[{}, {}]')}"
        elo = elo_text(self.elo, self.elo_low, self.elo_high, 1, "[{}, {}]")
        return f"{self.score:.1%} [{self.score_low:.1%}, {self.score_high:.1%}], {elo}"


class RunResult(BaseModel):
    """What the results of all kinds of run have."""

    run: str = ""
    games: int
    errors: int
    voids: int
    games_per_second: float = 0
    core_hours: float = 0
    warnings: list[str] = []
    proof: Verdict

    def locate(self, run: str, games_per_second: float, core_hours: float) -> None:
        """Say where it is stored, and what it has cost."""
        self.run, self.games_per_second, self.core_hours = run, games_per_second, core_hours

    def summary(self) -> list[Block]:
        """What the command prints, and a notebook shows."""
        return [*self.verdict_lines(), *self.warning_lines(), self.run_line()]

    def verdict_lines(self, of_training: bool = False) -> list[str]:
        return [f"{headline(self.proof, of_training)}.", *explanation(self.proof)]

    def warning_lines(self) -> list[str]:
        lines = []
        if self.errors:
            lines.append(f"Errors: {errors_text(self.errors)}. See `seats.error`.")
        if self.voids:
            lines.append(f"Void: {voids_text(self.voids)}. See `notes`.")
        return lines + [f"Warning: {text}" for text in warnings_beside(self.proof, self.warnings)]

    def run_line(self) -> str:
        rate = f"{rate_text(self.games_per_second)} a second, " if self.games_per_second else ""
        cost = f"{counted(self.games, 'game')}, {rate}{self.core_hours:.3g} core-hours"
        return f"Run: {self.run} ({cost})"

    def __repr__(self) -> str:
        return as_text(self.summary())

    __str__ = __repr__

    def _repr_html_(self) -> str:
        return as_html(self.summary())


class SearchResult(RunResult):
    """Of a training or a race. Its JSON repeats what its `proof` says of the one that it found."""

    @computed_field
    @property
    def gain_proven(self) -> bool:
        return self.proof.gain_proven

    @model_serializer(mode="wrap")
    def _with_scores(self, serialise: Any) -> dict[str, Any]:
        return serialise(self) | figures_of(self.proof.scores)


class ComparisonResult(RunResult):
    """That of a match, a league or an arena."""

    @computed_field
    @property
    def look(self) -> int:
        return self.proof.look

    @computed_field
    @property
    def repeats(self) -> bool:
        return Reason.REPEATS in self.proof.discounts


class MatchResult(ComparisonResult, Score):
    """The first player against the others."""

    sprt: dict[str, Any] | None = None  # the test's settings
    opponents: list[Score] | None = None  # a gauntlet's lines, of which the rest is the total

    @computed_field
    @property
    def gain_proven(self) -> bool:
        return self.proof.gain_proven

    @computed_field
    @property
    def llr(self) -> float | None:
        return self.proof.test and self.proof.test.llr

    @computed_field
    @property
    def verdict(self) -> Decision | None:
        """That of the sequential test, if there is one."""
        decisions: dict[Claim, Decision] = {Claim.ACCEPTED: "accepted", Claim.REJECTED: "rejected"}
        return self.proof.test and decisions.get(self.proof.claim, "undecided")

    @model_serializer(mode="wrap")
    def _without_absent_parts(self, serialise: Any) -> dict[str, Any]:
        return {key: value for key, value in serialise(self).items() if value is not None}

    __str__ = Score.__str__

    def summary(self) -> list[Block]:
        can_go_on = Reason.TOO_CLOSE in self.proof.reasons and self.sprt
        more = ["A larger --games goes on."] if can_go_on and not self.proof.exhausted else []
        figures = self._table() if self.opponents else self.figures()
        return [*figures, "", *super().summary(), *more]

    def verdict_lines(self, of_training: bool = False) -> list[str]:
        lines = super().verdict_lines()
        if lost := stronger_opponents(self.proof, self.opponents or ()):
            lines.append(losses_text(self.player, lost))
        return lines

    def figures(self) -> list[Block]:
        wins, draws = counted(self.wins, "win"), counted(self.draws, "draw")
        record = f"{wins}, {draws}, {counted(self.losses, 'loss', 'losses')}"
        lines: list[Block] = [f"{self.player} against {self.opponent}: {record}"]
        if self.proof.gain or not self.proof.measures_strength:
            return lines
        lines.append(f"Score {self}, with 95% intervals")
        if self.pentanomial:
            ends = self.normalised_elo_low, self.normalised_elo_high
            spread = " [{:+.1f}, {:+.1f}]".format(*ends) if max(map(abs, ends)) < ELO_LIMIT else ""
            lines.append(
                f"Pairs, Ptnml(0-2): {self.pentanomial}. Normalised Elo {self.normalised_elo:+.1f}"
                f"{spread}, LOS {self.superiority:.1%}"
            )
        return [*lines, means_text(self.proof.scores)] if self.proof.scores else lines

    def _table(self) -> list[Block]:
        header = [f"{self.player} against", "wins", "draws", "losses", "errors"]
        header.append("score, with 95% intervals")
        rows = [_line(score.opponent, score) + _pair_cells(score) for score in self.opponents or ()]
        total = _line("total", self)
        if self.pentanomial:
            header += PAIR_COLUMNS
            # A sample of the total is several pairs, so its normalised Elo is of another scale.
            total += ["", str(self.pentanomial)]
        return [TextTable(header, [*rows, total])]


class Standing(BaseModel):
    """Elo above the league's mean."""

    player: str
    elo: float
    elo_low: float
    elo_high: float
    games: int
    errors: int
    mean: float | None = None  # of the game's own scores
    # Under a score: over the next in the table, from their own games.
    gain: float | None = None
    gain_low: float | None = None
    gain_high: float | None = None


def add_means(
    standings: Sequence[Standing], order: Sequence[int], table: ScoreTable, by_score: bool
) -> None:
    for standing, player, below in itertools.zip_longest(standings, order, order[1:]):
        standing.mean = table.mean(player)
        if by_score and below is not None and (gain := table.gain(player, below)):
            standing.gain, standing.gain_low, standing.gain_high = (
                gain.gain,
                gain.gain_low,
                gain.gain_high,
            )


def table_of_means(standings: Sequence[Standing]) -> TextTable:
    """The standings under a score."""
    widths = [
        s.gain_high - s.gain_low
        for s in standings
        if s.gain_high is not None and s.gain_low is not None
    ]
    rows = [
        [
            str(place),
            s.player,
            "-" if s.mean is None else amounts([s.mean], min(widths, default=0))[0],
            "-"
            if s.gain is None
            else gain_text(s.gain, s.gain_low or 0, s.gain_high or 0, "[{}, {}]"),
            f"{s.games:,}",
            f"{s.errors:,}",
        ]
        for place, s in enumerate(standings, 1)
    ]
    return TextTable(["place", "player", "mean", "over next, 95%", "games", "errors"], rows)


class LeagueStanding(Standing):
    """With two seats, also its pairs against all the others."""

    pentanomial: list[int] | None = None
    normalised_elo: float | None = None


class LeagueResult(ComparisonResult):
    """Everyone against everyone. The verdict is on the first against the second."""

    standings: list[LeagueStanding]  # strongest first
    head_to_head: list[list[float | None]]  # the row's score against the column, in that order

    def summary(self) -> list[Block]:
        if self.proof.gain:
            return [table_of_means(self.standings), "", *super().summary()]
        standings = [
            [
                str(place),
                s.player,
                f"{s.elo:+.0f}",
                one_sided(s.elo_low, s.elo_high) or f"[{s.elo_low:+.0f}, {s.elo_high:+.0f}]",
                f"{s.games:,}",
                f"{s.errors:,}",
                *_pair_cells(s),
            ]
            for place, s in enumerate(self.standings, 1)
        ]
        scores = [
            [s.player, *("-" if x is None else f"{x:.1%}" for x in row[:WIDEST_MATRIX])]
            for s, row in zip(self.standings, self.head_to_head, strict=True)
        ]
        header = ["place", "player", "Elo", "95%", "games", "errors"]
        if self.standings[0].pentanomial:
            header += PAIR_COLUMNS
        if None not in (means := [s.mean for s in self.standings]):
            header.append("mean score")
            for row, mean in zip(standings, means, strict=True):
                row.append(f"{mean:,.4g}" if abs(mean or 0) < 1000 else f"{mean:,.0f}")
        return [
            TextTable(header, standings),
            "",
            TextTable(
                ["score against place", *(row[0] for row in standings[:WIDEST_MATRIX])], scores
            ),
            *matrix_note(len(standings), WIDEST_MATRIX),
            "",
            *super().summary(),
        ]


def matrix_note(players: int, shown: int) -> list[str]:
    """Under a head-to-head matrix that has no room for all."""
    note = f"Only the first {shown} of {players:,} places. `--json` has all."
    return [note] if players > shown else []


def _line(name: str, score: Score) -> list[str]:
    counts = score.wins, score.draws, score.losses, score.errors
    return [name, *(f"{count:,}" for count in counts), str(score)]


def _pair_cells(of: Score | LeagueStanding) -> list[str]:
    return [f"{of.normalised_elo:+.1f}", str(of.pentanomial)] if of.pentanomial else []
