"""A gauntlet's first player against each of its opponents."""

from typing import NamedTuple

import numpy as np

from ..stats.intervals import estimate, score_from_errors
from ..stats.looks import ANYTIME
from ..stats.outcomes import most_points
from ..verdict import Claim, claim_of
from . import trends
from .digest import Digest, Part


class OpponentLine(NamedTuple):
    """The first player's record, score and Elo against one opponent, with a 95% interval."""

    opponent: str
    wins: int
    draws: int
    losses: int
    errors: int  # of both sides
    score: float
    elo: float
    elo_low: float
    elo_high: float

    @property
    def claim(self) -> Claim:
        return claim_of(self.elo_low, self.elo_high)


def opponent_lines(digest: Digest) -> list[OpponentLine]:
    """Those of the run's result. Until there is one, their intervals hold at all times."""
    run = digest.run
    if not run.identity.get("gauntlet"):
        return []
    if stored := (run.result or {}).get("opponents"):
        return [OpponentLine(*(line[key] for key in OpponentLine._fields)) for line in stored]
    seats, inflation, lines = int(run.config["players"]), trends.inflation(run), []
    rows = digest.rows(
        """SELECT rival, list(points) AS points, list(pairs) AS pairs,
                  sum(COLUMNS('^(wins|draws|losses|own_errors|errors)$'))::BIGINT
           FROM parts GROUP BY rival ORDER BY rival""",
        parts=_pairs(seats),
    )
    for rival, points, pairs, wins, draws, losses, own, errors in (row.values() for row in rows):
        counts = np.bincount(points, pairs, most_points(seats) + 1)
        z = float(ANYTIME.z(counts.sum() / inflation))
        from_errors = score_from_errors(own, errors - own, wins + draws + losses, seats)
        lead = estimate(counts, z, inflation, from_errors)
        figures = lead.score, lead.elo, lead.elo_low, lead.elo_high
        label = run.identity["players"][rival]["label"]
        lines.append(OpponentLine(label, wins, draws, losses, errors, *figures))
    return lines


def _pairs(seats: int) -> Part:
    """By opponent and by the first player's half points in a pair."""
    return Part(
        "seats",
        f"""WITH games AS (
                SELECT game_id // {seats} AS pair, min(b.player_id) AS rival,
                       sum(1 + sign(b.rank - a.rank)) AS points,
                       sign(min(b.rank) - min(a.rank)) AS result,
                       max((a.error IS NOT NULL)::INT) AS own_errors, count(b.error) AS errors
                FROM file a JOIN file b USING (game_id)
                WHERE a.player_id = 0 AND b.player_id > 0 AND a.rank IS NOT NULL GROUP BY game_id
            ), pairs AS (
                SELECT min(rival) AS rival, sum(points)::INT AS points,
                       count_if(result > 0) AS wins, count_if(result = 0) AS draws,
                       count_if(result < 0) AS losses, sum(own_errors) AS own_errors,
                       sum(own_errors + errors) AS errors
                FROM games GROUP BY pair
            )
            SELECT rival, points, count(*) AS pairs,
                   sum(COLUMNS(* EXCLUDE (rival, points)))::BIGINT
            FROM pairs GROUP BY rival, points""",
    )
