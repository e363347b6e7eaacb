"""What `train` hands back, and its summary."""

import shlex
from typing import Any, Literal

from pydantic import BaseModel

from ....ai.arrays import Values, loose
from ....ai.genes import spell
from ....analytics.verdict import Gain, Reason
from ....analytics.wording import (
    EFFECTS_CANNOT_TELL,
    amounts,
    counted,
    effect_interval,
    effect_words,
    elo_text,
    field_verdict,
    gain_text,
    means_text,
)
from ...display import Block, TextTable
from ...results import MatchResult, Score, SearchResult
from ...spec.genome_file import CANDIDATE, CHAMPION

SUMMARY_LINES = 15
WARNINGS_SHOWN = 3
Direction = Literal["on", "off", "higher", "lower", "between", "choice"]


class GeneEffect(BaseModel):
    """The Elo between a gene's best and worst value, among those that training explored.

    It is negative where the lowest value is the best, or where a switch harms.
    """

    gene: str
    elo: float
    elo_low: float
    elo_high: float
    matters: bool  # whether the interval excludes zero
    direction: Direction | None = None  # where the best value lies, if the gene matters
    best: str | None = None
    gain: float | None = None  # under a score: the same in its unit
    gain_low: float | None = None
    gain_high: float | None = None


class FieldResult(BaseModel):
    """The champion's Elo against a field, less the start's, with a 95% interval."""

    opponents: list[str]
    games: int  # of the champion and the start together
    score: float
    start_score: float
    elo: float
    elo_low: float
    elo_high: float
    gain_proven: bool
    scores: Gain | None = None  # under a score: the champion's own, and the start's

    @property
    def ends(self) -> tuple[float, float]:
        own = self.scores
        return (own.gain_low, own.gain_high) if own else (self.elo_low, self.elo_high)

    def __str__(self) -> str:
        if own := self.scores:
            return f"{gain_text(own.gain, *self.ends)}. {means_text(own)}"
        elo = elo_text(self.elo, self.elo_low, self.elo_high, 1)
        return f"{elo}: {self.score:.1%} against the start's {self.start_score:.1%}"


class PlayOffResult(BaseModel):
    """Who raced for the title, and who won."""

    finalists: list[str]  # the optimiser's last answer first
    winner: str

    def __str__(self) -> str:
        is_answer = self.winner == self.finalists[0]
        which = "the optimiser's last answer" if is_answer else "an earlier genome"
        return f"A play-off among {len(self.finalists)} finalists chose {which}."


class TrainResult(SearchResult):
    """The champion, and what is proven of it."""

    champion: str  # the path of its genome file
    genes: Values
    start_genes: Values
    verification: MatchResult  # the champion against the starting genome
    field: FieldResult | None = None  # only with `field` or `opponents`
    play_off: PlayOffResult | None = None
    checks: list[Score]  # the champion and the start against each of those
    # An extension's best genome against the champion, if that is not proven the better.
    challenge: Score | None = None
    effects: list[GeneEffect]

    def locate(self, run: str, games_per_second: float, core_hours: float) -> None:
        super().locate(run, games_per_second, core_hours)
        self.verification.locate(run, games_per_second, core_hours)
        self.champion = f"{run}/{CHAMPION}"

    def summary(self) -> list[Block]:
        """The verdict, what changed and the next command, in at most `SUMMARY_LINES`."""
        top, warnings = self._verdict_lines(), self.warning_lines()
        if hidden := warnings[WARNINGS_SHOWN:]:
            warnings = [*warnings[:WARNINGS_SHOWN], f"--details has {len(hidden)} more."]
        end = [*warnings, self.run_line(), self._next_step()]
        return [*top, *self._changes(SUMMARY_LINES - len(top) - len(end)), *end]

    def details(self) -> list[Block]:
        """All that there is to say, with the verdict last."""
        rows = [
            [c.player, c.opponent, f"{c.games:,}", str(c)]
            for c in (self.verification, *self.checks)
        ]
        return [
            self._gene_table(self._by_importance()),
            EFFECTS_CANNOT_TELL,
            "",
            *([str(self.play_off)] if self.play_off else []),
            TextTable(["on fresh seeds", "against", "games", "score, with 95% intervals"], rows),
            "",
            *self._verdict_lines(),
            *self.warning_lines(),
            self.run_line(),
            self._next_step(),
        ]

    def _verdict_lines(self) -> list[str]:
        lines = self.verdict_lines(of_training=True)
        if (field := self.field) and self.proof.measures_strength:
            lines.append(f"{field_verdict(*field.ends)} {field}.")
        if challenge := self.challenge:
            lead = elo_text(challenge.elo, challenge.elo_low, challenge.elo_high)
            lead = lead if challenge.gain is None else str(challenge)
            lines.append(
                f"The champion stands, as {CANDIDATE} is not proven better. Against the champion, "
                f"it has {lead}."
            )
        return lines

    def _changes(self, room: int) -> list[Block]:
        start, champion = loose(self.start_genes), loose(self.genes)
        telling = [
            e for e in self._by_importance() if e.matters or start[e.gene] != champion[e.gene]
        ]
        if not telling:
            return ["No gene has changed."]
        rows = room - 4  # for the table's header, its rule and two empty lines
        if len(self.effects) <= rows:
            return ["", self._gene_table(self._by_importance()), ""]
        if len(telling) <= rows:
            return ["", self._gene_table(telling), ""]
        shown = telling[: max(rows - 1, 0)]
        more = f"--details lists {counted(len(telling) - len(shown), 'more gene')}."
        return ["", self._gene_table(shown), more, ""] if shown else [more]

    def _by_importance(self) -> list[GeneEffect]:
        return sorted(self.effects, key=lambda effect: (not effect.matters, -abs(effect.elo)))

    def _gene_table(self, effects: list[GeneEffect]) -> TextTable:
        rows, genomes = [], [loose(self.start_genes), loose(self.genes)]
        for effect in effects:
            values, stored = (_short(genes[effect.gene]) for genes in genomes), effect.model_dump()
            interval = "[{:+}, {:+}]".format(*effect_interval(stored))
            size = f"{effect.elo:+z.0f}"
            if effect.gain is not None:
                low, high = stored["gain_low"], stored["gain_high"]
                size, *ends = amounts((effect.gain, low, high), high - low, "+")
                interval = "[{}, {}]".format(*ends)
            rows.append([effect.gene, *values, size, interval, effect_words(stored)])
        name = "effect in Elo" if self.effects[0].gain is None else "effect"
        return TextTable(["gene", "start", "champion", name, "95%", "finding"], rows)

    def _next_step(self) -> str:
        if self.gain_proven:
            return f"Next: tiltyard export {shlex.quote(self.champion)}"
        if {Reason.TOO_CLOSE, Reason.UNCHANGED}.intersection(self.proof.reasons):
            return f"Next: the same command with --games {4 * self.games}, which trains on."
        return f"Next: tiltyard report {shlex.quote(self.run)}"


def _short(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else spell(value)
