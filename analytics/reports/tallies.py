"""What any run of games can show: endings, errors, seats, nodes, ratings and meetings."""

from collections.abc import Mapping

import pyarrow as pa

from ..store.leaderboard import with_elo
from ..store.manifest import RunInfo
from .digest import Digest, Part, Row

# Some optimisers make two of these for each pair. They have no rating and no name of their own.
PROBE = "probe"
_MOST_ENTRANTS = 1000  # any of whom a user may have called "probe"
NAMED = Part(
    "players",
    f"""SELECT player_id, label, generation, father_id, mother_id FROM file
        WHERE label <> '{PROBE}' OR player_id < {_MOST_ENTRANTS}""",
)
_LAST_RATING = """
    SELECT player_id, max(round) AS round, arg_max(mu, round) AS mu, arg_max(sigma, round) AS sigma,
           arg_max(games, round) AS games, arg_max(status, round) AS status,
           any_value(system) AS system
    FROM {} GROUP BY player_id
"""
_RATINGS = Part("ratings", _LAST_RATING.format("file"))
_GAMES = Part(
    "games",
    """SELECT phase, ending, node, count(*) AS games, sum(turns)::BIGINT AS turns,
              sum(seconds) AS seconds
       FROM file GROUP BY ALL""",
)
_SHARED_SEEDS = Part(
    "games",
    """SELECT sum(pairs)::BIGINT AS pairs, sum(pairs * pairs)::BIGINT AS squares
       FROM (SELECT count(DISTINCT pair_id) AS pairs FROM file GROUP BY seed)""",
)
_ERRORS = Part(
    "seats",
    """SELECT player_id, error, count(*) AS times, min(game_id) AS game_id
       FROM file WHERE error IS NOT NULL GROUP BY ALL""",
)
_MEETINGS = Part(
    "seats",
    """SELECT a.player_id, b.player_id AS opponent_id, count(*) AS meetings,
              count(DISTINCT game_id) AS games,
              sum(1 + sign(b.rank - a.rank))::BIGINT AS half_points
       FROM file a JOIN file b USING (game_id)
       WHERE a.player_id < b.player_id AND a.rank IS NOT NULL GROUP BY ALL""",
)


def named(digest: Digest) -> pa.Table:
    """The players that have a name, under their present labels."""
    labels = digest.run.labels
    return digest.table(
        """SELECT * REPLACE (
               coalesce(($2::VARCHAR[])[list_position($1::BIGINT[], player_id)], label) AS label
           ) FROM named""",
        [list(labels), list(labels.values())],
        named=NAMED,
    )


def endings(digest: Digest) -> list[Row]:
    return digest.rows(
        """SELECT ending, sum(games)::BIGINT AS games, sum(turns) / sum(games) AS turns
           FROM parts GROUP BY ending ORDER BY games DESC, ending""",
        parts=_GAMES,
    )


def phases(digest: Digest) -> list[str]:
    rows = digest.rows("SELECT DISTINCT phase FROM parts ORDER BY phase", parts=_GAMES)
    return [row["phase"] for row in rows]


def nodes(digest: Digest) -> list[Row]:
    """`rate` is games per second of one worker's time."""
    return digest.rows(
        """SELECT node, sum(games)::BIGINT AS games, sum(games) / nullif(sum(seconds), 0) AS rate
           FROM parts GROUP BY node ORDER BY games DESC, node""",
        parts=_GAMES,
    )


def pairs_per_seed(run: RunInfo) -> int:
    """Every lineup of a gauntlet or league, or both sides of a training's duel with opponents."""
    others = len(run.identity.get("players", ())) - 1
    if run.kind == "league":
        return (others + 1) * others // (2 if run.config["players"] == 2 else 1)
    if run.kind == "train":
        return 2 if others > run.identity.get("field", 0) else 1
    return others if run.identity.get("gauntlet") else 1


def _mean_pairs_per_seed(digest: Digest) -> float:
    """More of a training's pairs share their seeds, in its play-off and against a field."""
    if digest.run.kind != "train":
        return pairs_per_seed(digest.run)
    query = "SELECT coalesce(sum(squares) / sum(pairs), 1) AS mean FROM parts"
    return max(digest.rows(query, parts=_SHARED_SEEDS)[0]["mean"], pairs_per_seed(digest.run))


def seats(digest: Digest) -> list[Row]:
    """`counts[k]` is the number of pairs in which a seat came first k times.

    Up to `pairs_per_seed` of them share their luck.
    """
    run = digest.run
    size = int(run.config.get("players") or 1)  # without rotations, each game stands alone
    by_pair = f"""
        SELECT seat, firsts, count(*) AS pairs, sum(games)::BIGINT AS games
        FROM (
            SELECT seat, count(*) AS games, count_if(rank = 1)::INT AS firsts
            FROM file WHERE rank IS NOT NULL GROUP BY seat, game_id // {size}
        )
        GROUP BY ALL"""
    return digest.rows(
        """SELECT seat, sum(games)::BIGINT AS games, sum(firsts * pairs)::BIGINT AS firsts,
                  list(pairs ORDER BY firsts) AS counts, $2 AS pairs_per_seed
           FROM (
               SELECT seat, k AS firsts, sum(games * (firsts = k)::INT) AS games,
                      sum(pairs * (firsts = k)::INT)::BIGINT AS pairs
               FROM parts, range($1 + 1) AS every(k) GROUP BY seat, k
           )
           GROUP BY seat ORDER BY seat""",
        [size, _mean_pairs_per_seed(digest)],
        parts=Part("seats", by_pair),
    )


def errors(digest: Digest, most: int) -> list[Row]:
    """The most frequent, each with its first game and the `total` of all."""
    return digest.rows(
        f"""SELECT *, (sum(times) OVER ())::BIGINT AS total
            FROM (
                SELECT coalesce(label, '{PROBE}') AS label, error, sum(times)::BIGINT AS times,
                       min(game_id) AS game_id
                FROM parts LEFT JOIN named USING (player_id) GROUP BY ALL
            )
            ORDER BY times DESC, game_id, label LIMIT ?""",
        [most],
        parts=_ERRORS,
        named=named(digest),
    )


def error_count(digest: Digest) -> int:
    query = "SELECT coalesce(sum(times), 0)::BIGINT AS errors FROM parts"
    return digest.rows(query, parts=_ERRORS)[0]["errors"]


def rated(digest: Digest) -> pa.Table:
    """Every rated player, as in the view `leaderboard`."""
    last = f"SELECT *, '' AS run_id FROM ({_LAST_RATING.format('parts')})"
    return digest.table(
        f"FROM ({with_elo(last)}) JOIN named USING (player_id)",
        parts=_RATINGS,
        named=named(digest),
    )


def leaderboard(digest: Digest, players: pa.Table, most: int) -> list[Row]:
    """The first of the `rated` players, and the start and the champion wherever they stand."""
    return digest.rows(
        """WITH shown AS (
               (FROM players ORDER BY ranked_by DESC, player_id LIMIT $1)
               UNION FROM players WHERE status IN ('start', 'champion')
           )
           SELECT *, (
               SELECT count(*) FROM players p
               WHERE p.ranked_by > s.ranked_by
                  OR (p.ranked_by = s.ranked_by AND p.player_id <= s.player_id)
           ) AS place
           FROM shown s ORDER BY place""",
        [most],
        players=players,
    )


def rating_paths(
    digest: Digest, player_ids: list[int], steps: int, elo_now: Mapping[int, float]
) -> list[Row]:
    """These players' ratings as the run's games add up, at no more than about `steps` places.

    A stored Elo is above the mean of its round, which moves as players come and go. So each round
    is shifted until the players of `elo_now` stand, on average, where they stand now.
    """
    return digest.rows(
        """WITH played AS (
               SELECT round, sum(sum(games)) OVER (ORDER BY round)::BIGINT AS run_games
               FROM rounds GROUP BY round
           ), now AS (
               SELECT unnest($3::BIGINT[]) AS player_id, unnest($4::DOUBLE[]) AS elo
           ), shifts AS (
               SELECT round, sum((elo - mu) * games) / sum(games) AS shift
               FROM parts JOIN now USING (player_id) WHERE games > 0 GROUP BY round
           ), points AS (
               SELECT player_id, parts.round, run_games, mu + coalesce(shift, 0) AS mu, sigma,
                      run_games * $1 // max(run_games) OVER () AS step,
                      parts.round = min(parts.round) OVER (PARTITION BY player_id) AS is_first
               FROM parts LEFT JOIN shifts USING (round)
               ASOF JOIN played ON parts.round >= played.round
               WHERE games > 0 AND list_contains($2::BIGINT[], player_id)
           )
           SELECT player_id, list(run_games ORDER BY round) AS games, list(mu ORDER BY round) AS mu,
                  list(sigma ORDER BY round) AS sigma
           FROM (
               FROM points
               QUALIFY is_first OR round = max(round) OVER (PARTITION BY player_id, step)
           )
           GROUP BY player_id""",
        [steps, player_ids, list(elo_now), list(elo_now.values())],
        parts=Part("ratings", "SELECT round, player_id, mu, sigma, games FROM file"),
        rounds=Part("games", "SELECT round, count(*) AS games FROM file GROUP BY round"),
    )


def meetings(digest: Digest) -> dict[tuple[int, int], tuple[float, int]]:
    """The first player's score against the second, and the games that they shared."""
    rows = digest.rows(
        """SELECT player_id, opponent_id, sum(half_points) / sum(meetings) / 2 AS score,
                  sum(games)::BIGINT AS games
           FROM parts GROUP BY ALL""",
        parts=_MEETINGS,
    )
    found = {}
    for one, other, score, games in (row.values() for row in rows):
        found[one, other], found[other, one] = (score, games), (1 - score, games)
    return found
