"""The card that opens a run's pages. It renders the run's verdict, and decides nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from ..analytics.reports.digest import Row
from ..analytics.reports.gauntlet import OpponentLine
from ..analytics.store.manifest import RunInfo
from ..analytics.verdict import Claim, Verdict, stronger_opponents
from ..analytics.wording import explanation, field_verdict, headline, losses_text, warnings_beside
from ..evolution.kinds.arena.standings import ArenaResult

_TONES = {
    Claim.STRONGER: "good",
    Claim.ACCEPTED: "good",
    Claim.WEAKER: "bad",
    Claim.REJECTED: "bad",
    Claim.NONE: "warn",
}


class Card(NamedTuple):
    """What a page says of a run as a whole."""

    headline: str
    detail: str = ""
    tone: str = ""  # good, bad or warn
    verdict: Verdict | None = None
    score: Row | None = None  # a finished run's `Score`
    field: Row | None = None  # a training's `FieldResult`
    losses: str = ""  # a sentence on the opponents that a gauntlet's player is weaker than
    cause: str = ""  # of a failure
    warnings: tuple[str, ...] = ()

    @property
    def measures(self) -> bool:
        """Whether the run's games say anything of strength."""
        return not self.verdict or self.verdict.measures_strength

    @property
    def lead(self) -> Verdict | None:
        """The verdict, if it has an Elo to show."""
        return self.verdict if self.measures and self.verdict and self.verdict.games else None


def card_of(
    run: RunInfo, arena: ArenaResult | None = None, opponents: Sequence[OpponentLine] = ()
) -> Card | None:
    """An `arena` also knows of changes to its bots since the commit. A gauntlet has `opponents`."""
    if run.status == "failed":
        detail = "" if run.error else "It stored no reason. Repeat its command to see why."
        return Card("The run failed", detail, "bad", run.verdict, cause=run.error or "")
    if arena and arena.lack:
        return Card(*arena.lack, warnings=tuple(arena.warnings))
    if not (verdict := arena.proof if arena else run.verdict):
        return None
    result, lines, tone = run.result or {}, explanation(verdict), _TONES[verdict.claim]
    score = result.get("verification", result)
    if field := result.get("field") if verdict.measures_strength else None:
        lines.append(field_verdict(field["elo_low"], field["elo_high"]))
        # A gain over the start alone is no cause for green, if the field says the opposite.
        tone = "warn" if tone == "good" and field["elo_high"] < 0 else tone
    if arena and arena.where:
        lines.append(f"This is only on the games where {arena.where}")
    losses = ""
    if stronger := stronger_opponents(verdict, opponents):
        losses, tone = losses_text(verdict.player, stronger), "warn" if tone == "good" else tone
    warnings = arena.warnings if arena else result.get("warnings", [])
    return Card(
        headline(verdict, of_training=run.kind == "train"),
        " ".join(lines),
        tone,
        verdict,
        score if "wins" in score else None,
        field,
        losses,
        warnings=tuple(warnings_beside(verdict, warnings)),
    )
