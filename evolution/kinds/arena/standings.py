"""An arena's table and its verdict, from its records."""

from typing import TYPE_CHECKING

import numpy as np

from ....analytics.ranking import Ranking
from ....analytics.stats.crosstable import Crosstable
from ....analytics.store.interface import Store
from ....analytics.wording import doubts, one_sided
from ...display import Block, TextTable
from ...results import ComparisonResult, Standing, add_means, table_of_means
from ...stored.registry import Status
from .records import Records, Snapshot, newest_snapshot

if TYPE_CHECKING:
    from .subset import Subset

MATRIX_SHOWN = 8
PROVISIONAL = "known far less well than the rest, so left out of the mean and of others' leads"


class ArenaStanding(Standing):
    """`lead` is the Elo over `lead_over`, which is known better than either's own."""

    player_id: int
    status: Status
    reason: str | None  # why it is benched
    provisional: bool
    lead_over: str | None = None  # the next bot below it that is not provisional
    lead: float | None = None
    lead_low: float | None = None
    lead_high: float | None = None

    def cells(self) -> list[str]:
        """Its Elo and its lead, each with its interval."""
        own = self.games and (self.elo, self.elo_low, self.elo_high)
        lead = self.lead is not None and (self.lead, self.lead_low, self.lead_high)
        return [cell for ends in (own, lead) for cell in (_cells(*ends) if ends else ("-", ""))]


class ArenaResult(ComparisonResult):
    """Its intervals hold at all times."""

    standings: list[ArenaStanding]  # strongest first
    head_to_head: list[list[float | None]]  # the row's score against the column, in that order
    where: str | None = None  # the condition that its games meet
    all_games: int = 0
    objective: str = "rank"

    def summary(self) -> list[Block]:
        if not self.standings:
            return [f"{self.run} has no bots. `tiltyard arena add` adds some."]
        header = ["place", "player", "Elo", "95%", "over next", "95%", "games", "errors", "status"]
        rows = [
            [str(place), s.player, *s.cells(), f"{s.games:,}", f"{s.errors:,}", s.status]
            for place, s in enumerate(self.standings, 1)
        ]
        scores = [
            [s.player, *("-" if x is None else f"{x:.1%}" for x in row[:MATRIX_SHOWN])]
            for s, row in zip(self.standings[:MATRIX_SHOWN], self.head_to_head, strict=False)
        ]
        matrix = TextTable(
            ["score against place", *(row[0] for row in rows[:MATRIX_SHOWN])], scores
        )
        whole = self.model_copy(update={"games": self.all_games - self.voids})
        subset = f"On the {self.games:,} of {self.all_games:,} games where {self.where}"
        provisional = ", ".join(s.player for s in self.standings if s.provisional and s.games)
        end = [*self.verdict_lines(), *self.warning_lines(), whole.run_line()]
        tables = [TextTable(header, rows), *(["", matrix] if self.games else [])]
        if self.objective != "rank":
            means, statuses = table_of_means(self.standings), (s.status for s in self.standings)
            rows = [[*row, status] for row, status in zip(means.rows, statuses, strict=True)]
            tables = [TextTable([*means.header, "status"], rows)]
        return [
            *([subset, ""] if self.where else []),
            *tables,
            "",
            *([f"Provisional: {provisional} ({PROVISIONAL})."] if provisional else []),
            *(f"{s.player} is benched: {s.reason}" for s in self.standings if s.reason),
            *(end if self.all_games else ["No games yet. `tiltyard arena run` plays."]),
        ]


def show(store: Store, where: str | None = None) -> ArenaResult:
    snapshot = newest_snapshot(store)
    if where is None:
        return result_of(store, snapshot)
    from .subset import crosstable_where

    subset = crosstable_where(store, where)
    # The games are of the same commit or a later one, so the bots must be of a later one still.
    result = result_of(store, newest_snapshot(store), subset)
    return result.model_copy(update={"where": where, "all_games": subset.all_games})


def result_of(store: Store, snapshot: Snapshot, subset: "Subset | None" = None) -> ArenaResult:
    """Of all its games, or of a subset."""
    records, games = snapshot.records, subset and subset.games
    table = subset.table if subset else records.table
    table.grow(len(records.registry.entries))
    ranking = records.ranking(subset and table) if len(table) else None
    standings = _standings(ranking, table, records) if ranking else []
    if means := records.score_table(subset and (table.pairings, subset.gains)):
        by_id = {standing.player_id: standing for standing in standings}
        blank = dict.fromkeys(("lead_over", "lead", "lead_low", "lead_high")) | {
            "provisional": False
        }
        standings = [by_id[at].model_copy(update=blank) for at in means.order]
        add_means(standings, means.order, means, by_score=True)
    verdict = records.verdict(ranking, games, means)
    order = [standing.player_id for standing in standings]
    samples, points = (total[np.ix_(order, order)] for total in table.totals())
    scores = np.ma.divide(points, samples)  # masked, and so None, for two that have not met
    return ArenaResult(
        run=store.location,
        games=records.games - records.voids if games is None else games,
        all_games=records.games,
        errors=int(table.errors.sum()),
        voids=records.voids,
        standings=standings,
        head_to_head=scores.tolist(),
        games_per_second=records.games / snapshot.seconds if snapshot.seconds else 0,
        core_hours=snapshot.core_seconds / 3600,
        warnings=doubts(verdict) + records.starvation.warnings(records.games),
        proof=verdict,
        objective=records.gains.objective.objective,
    )


def _standings(ranking: Ranking, table: Crosstable, records: Records) -> list[ArenaStanding]:
    entries, standings = records.registry.entries, []
    for at in ranking.order:
        standings.append(
            ArenaStanding(
                player=entries[at].label,
                elo=ranking.table.elo[at],
                elo_low=ranking.table.elo_low[at],
                elo_high=ranking.table.elo_high[at],
                games=table.games.item(at),
                errors=table.errors.item(at),
                player_id=at,
                status=entries[at].status,
                reason=entries[at].reason,
                provisional=ranking.provisional.item(at),
            )
        )
    for standing, lead in zip(standings, ranking.leads, strict=False):
        standing.lead_over = entries[lead.rival].label
        standing.lead, standing.lead_low, standing.lead_high = lead.elo, lead.elo_low, lead.elo_high
    return standings


def _cells(elo: float, low: float | None, high: float | None) -> tuple[str, str]:
    assert low is not None and high is not None
    return f"{elo:+z.0f}", one_sided(low, high) or f"[{low:+z.0f}, {high:+z.0f}]"
