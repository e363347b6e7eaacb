"""An arena's table and its verdict, from its records."""

import numpy as np

from ....analytics.ranking import Ranking
from ....analytics.stats.crosstable import Crosstable
from ....analytics.store.interface import Store
from ....analytics.wording import counted, doubts, headline, one_sided
from ...display import Block, TextTable
from ...results import ComparisonResult, Standing, matrix_note
from ...stored.registry import Status
from .records import Records, Snapshot, newest_snapshot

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
    meetings: list[list[int]]  # how often the row has met the column, without repeats
    where: str | None = None  # the condition that its games meet
    all_games: int = 0

    @property
    def rated(self) -> list[ArenaStanding]:
        """The bots whose Elo says something. That of a bot that is alone in the mean is zero."""
        found = [s for s in self.standings if s.games and not s.reason]
        return found if len(found) > 1 else []

    @property
    def have_met(self) -> bool:
        """Whether any two of its bots have."""
        return any(map(any, self.meetings))

    @property
    def leader(self) -> ArenaStanding | None:
        """The first bot that is rated, and is not benched."""
        return next(iter(self.rated), None) if self.proof.measures_strength else None

    @property
    def lack(self) -> tuple[str, str] | None:
        """What it lacks for a verdict, as a headline, and what to do about that."""
        if len(self.standings) < 2:
            return "The arena needs two bots", "Add some with `tiltyard arena add`."
        if self.proof.games:
            return None
        if self.where:
            return "Too few games meet the condition", "Two bots must have played such games."
        return headline(self.proof, False), "Play some with `tiltyard arena run`."

    def verdict_lines(self, of_training: bool = False) -> list[str]:
        return ["{}. {}".format(*self.lack)] if self.lack else super().verdict_lines()

    def summary(self) -> list[Block]:
        if not self.standings:
            return [f"{self.run} has no bots. `tiltyard arena add` adds some."]
        header = ["place", "player", "Elo", "95%", "over next", "95%", "games", "errors", "status"]
        rows, rated = [], {s.player_id for s in self.rated}
        for place, s in enumerate(self.standings, 1):
            cells = s.cells() if s.player_id in rated else ["-", ""] * 2
            rows.append([str(place), s.player, *cells, f"{s.games:,}", f"{s.errors:,}", s.status])
        places = range(min(len(rows), MATRIX_SHOWN))
        matrix = TextTable(
            ["score (meetings) against place", *(str(place + 1) for place in places)],
            [[self.standings[a].player, *(self._score(a, b) for b in places)] for a in places],
        )
        whole = self.model_copy(update={"games": self.all_games - self.voids})
        subset = f"On the {self.games:,} of {counted(self.all_games, 'game')} where {self.where}"
        provisional = ", ".join(s.player for s in self.standings if s.provisional and s.games)
        return [
            *([subset, ""] if self.where else []),
            TextTable(header, rows),
            *(["", matrix, *matrix_note(len(rows), MATRIX_SHOWN)] if self.have_met else []),
            "",
            *([f"Provisional: {provisional} ({PROVISIONAL})."] if provisional else []),
            *(f"{s.player} is benched: {s.reason}" for s in self.standings if s.reason),
            *self.verdict_lines(),
            *([*self.warning_lines(), whole.run_line()] if self.all_games else []),
        ]

    def _score(self, one: int, other: int) -> str:
        score = self.head_to_head[one][other]
        return "-" if score is None else f"{score:.1%} ({self.meetings[one][other]:,})"


def show(store: Store, where: str | None = None) -> ArenaResult:
    snapshot = newest_snapshot(store)
    if where is None:
        return result_of(store, snapshot)
    from .subset import crosstable_where

    table, games, all_games = crosstable_where(store, where, snapshot.records.table.seats)
    # The games are of the same commit or a later one, so the bots must be of a later one still.
    result = result_of(store, newest_snapshot(store), table, games)
    return result.model_copy(update={"where": where, "all_games": all_games})


def result_of(
    store: Store, snapshot: Snapshot, subset: Crosstable | None = None, games: int | None = None
) -> ArenaResult:
    """Of all its games, or of so many `games` in a `subset`."""
    records = snapshot.records
    table = records.table if subset is None else subset
    table.grow(len(records.registry.entries))
    ranking = records.ranking(subset) if len(table) else None
    standings = _standings(ranking, table, records) if ranking else []
    verdict = records.verdict(ranking, games)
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
        meetings=table.meetings()[np.ix_(order, order)].tolist(),
        games_per_second=records.games / snapshot.seconds if snapshot.seconds else 0,
        core_hours=snapshot.core_seconds / 3600,
        warnings=doubts(verdict) + records.starvation.warnings(records.games),
        proof=verdict,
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
