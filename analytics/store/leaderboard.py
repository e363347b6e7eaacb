"""Each player's last rating in Elo, and the figure that ranks it, for the view and the pages."""

# The Elo in one point of mu, from the slope of each system's chance of winning near an even game.
_ELO_PER_MU = "CASE system WHEN 'trueskill' THEN 47.0 WHEN 'weng-lin' THEN 29.5 ELSE 1 END"


def with_elo(last_ratings: str) -> str:
    """A query that adds `elo`, `elo_sigma` and `ranked_by` to one row of `ratings` for each player.

    A training's Elo is over its start. People's games have no start, and so no Elo. A Bradley-Terry
    fit ranks by its Elo, and `mean` by its score. The others rank by three sigma less than mu.
    """
    return f"""
        SELECT *,
               CASE system WHEN 'bradley-terry' THEN mu WHEN 'mean' THEN NULL
               ELSE ({_ELO_PER_MU})::DOUBLE * (
                   mu - max(mu) FILTER (status = 'start') OVER (PARTITION BY run_id)
               ) END AS elo,
               ({_ELO_PER_MU})::DOUBLE * sigma AS elo_sigma,
               CASE WHEN system IN ('bradley-terry', 'mean') THEN mu
                   ELSE coalesce(elo - 3 * elo_sigma, mu - 3 * sigma) END AS ranked_by
        FROM ({last_ratings})"""
