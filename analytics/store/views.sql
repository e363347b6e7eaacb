-- Views over the stored tables. docs/sql.md describes their columns.

CREATE VIEW genes AS
SELECT run_id, player_id, gene, value,
       CASE WHEN len(choices) > 0 THEN choices[CAST(value AS INTEGER) + 1] END AS choice
FROM (
    SELECT run_id, player_id, bot,
           unnest(genes) AS value, generate_subscripts(genes, 1) AS position
    FROM players
)
JOIN gene_specs USING (run_id, bot, position);

CREATE VIEW head_to_head AS
-- In a game of one seat, two players meet in a pair.
WITH meetings AS NOT MATERIALIZED (
    SELECT run_id, player_id, rank, CASE WHEN is_alone THEN game_id // 2 ELSE game_id END AS meeting
    FROM seats JOIN (SELECT run_id, (config->>'players') = '1' AS is_alone FROM runs) USING (run_id)
)
SELECT run_id, player_id, us.label AS label, opponent_id, them.label AS opponent,
       games, wins, draws, losses, (wins + draws / 2) / (wins + draws + losses) AS score
FROM (
    SELECT run_id, a.player_id, b.player_id AS opponent_id,
           count(DISTINCT meeting) AS games,
           count(*) FILTER (a.rank < b.rank) AS wins,
           count(*) FILTER (a.rank = b.rank) AS draws,
           count(*) FILTER (a.rank > b.rank) AS losses
    FROM meetings a JOIN meetings b USING (run_id, meeting)
    WHERE a.player_id <> b.player_id AND a.rank IS NOT NULL
    GROUP BY ALL
)
JOIN players us USING (run_id, player_id)
JOIN (SELECT run_id, player_id AS opponent_id, label FROM players) them USING (run_id, opponent_id);

CREATE VIEW by_seed AS
SELECT run_id, seed, player_id, label, games, errors, score, best, seconds,
       CASE WHEN errors = games THEN 0 WHEN score = best THEN 1
               WHEN lower_is_better THEN best / score ELSE score / best END AS relative
FROM (
    SELECT *, CASE WHEN lower_is_better THEN min(score) OVER own ELSE max(score) OVER own END AS best
    FROM (
        SELECT run_id, seed, player_id, count(*) AS games, count(error) AS errors,
               avg(score) FILTER (error IS NULL) AS score, avg(seconds) AS seconds
        FROM games JOIN seats USING (run_id, game_id) WHERE rank IS NOT NULL GROUP BY ALL
    )
    JOIN (SELECT run_id, player_id, label FROM players) USING (run_id, player_id)
    JOIN (SELECT run_id, coalesce((config->>'lower_is_better')::BOOLEAN, false) AS lower_is_better
          FROM runs) USING (run_id)
    WINDOW own AS (PARTITION BY run_id, seed)
);
