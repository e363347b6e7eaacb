"""What `race` hands back."""

from ....analytics.stats.race import Status
from ....analytics.verdict import Candidate
from ....analytics.wording import candidate_finding, in_order_of_merit, margin_text
from ...display import Block, TextTable
from ...results import SearchResult


class RaceResult(SearchResult):
    """`proof` is on the winner, or else on the candidate that came nearest."""

    base: str
    opponents: list[str]  # none if the candidates met the base
    winner: str | None
    candidates: list[Candidate]  # in the order in which they were named
    reached_cap: bool  # whether a larger budget would go on

    def summary(self) -> list[Block]:
        header = ["candidate", "status", "games", "errors", f"over {self.base}, 95%", "finding"]
        rows = [_row(candidate) for candidate in in_order_of_merit(self.candidates)]
        lines = self.verdict_lines()
        if self.opponents:
            lines.append(f"Both played the same seeds against {', '.join(self.opponents)}.")
        if self.reached_cap:
            lines.append("The race has reached its cap. A larger --games goes on.")
        elif any(candidate.status == Status.BEHIND for candidate in self.candidates):
            lines.append("To test those that are behind to the end, repeat the command with --all.")
        return [TextTable(header, rows), "", *lines, *self.warning_lines(), self.run_line()]


def _row(candidate: Candidate) -> list[str]:
    proof = candidate.proof
    gain = margin_text(proof) if proof.measures_strength else "-"
    counts = f"{candidate.games:,}", f"{candidate.errors:,}"
    return [candidate.player, candidate.status, *counts, gain, candidate_finding(candidate)]
