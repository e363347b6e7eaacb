"""How a match or a training went: strength, genes and descent."""

import heapq
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..store.manifest import RunInfo
from . import tallies
from .digest import Digest, Part, Row

Counts = NDArray[np.int64]  # pairs by their half points, as `intervals` takes them
STEPS = 50
GENE_STEPS = 30
# Fewer pairs than this measure a genome to hundreds of Elo at best.
FEWEST_PAIRS = 10
# Paths come from a sample: this many genomes of a file, and then this many for each step.
_GENOMES_PER_FILE, _GENOMES_PER_STEP, _GENOME_FILES = 2048, 100, 24


class Checkpoint(NamedTuple):
    """A training's best genome at some point, and its games against the start."""

    label: str
    games: int  # that the run had played before it
    counts: Counts  # against the start


def _first_players_pairs(seats: int) -> Part:
    """Stretches grow by a ratio, so that they fit a run of any length and never have to change."""
    return Part(
        "seats",
        f"""SELECT rival, floor(100 * ln(pair + 1)) AS stretch, points, count(*) AS pairs,
                   min(pair) AS first_pair
            FROM (
                SELECT game_id // {seats} AS pair, min(b.player_id) AS rival,
                       sum(1 + sign(b.rank - a.rank))::INT AS points
                FROM file a JOIN file b USING (game_id)
                WHERE a.player_id = 0 AND b.player_id > 0 AND a.rank IS NOT NULL GROUP BY pair
            )
            GROUP BY ALL""",
    )


def _gauntlet_seeds(digest: Digest, seats: int, lines: int) -> pa.Table:
    """As `_first_players_pairs`, but a sample is the pairs of a seed, which files may share."""
    full = seats * (seats - 1) * lines
    by_file = f"""
        SELECT if(meetings < {full}, seed, NULL) AS part_of, floor(100 * ln(seed + 1)) AS stretch,
               points, meetings, count(*) AS seeds, min(seed) AS first_seed
        FROM (
            SELECT game_id // {seats * lines} AS seed, count(*) AS meetings,
                   sum(1 + sign(b.rank - a.rank))::INT AS points
            FROM file a JOIN file b USING (game_id)
            WHERE a.player_id = 0 AND b.player_id > 0 AND a.rank IS NOT NULL GROUP BY ALL
        )
        GROUP BY ALL"""
    return digest.table(
        """SELECT stretch, points, seeds AS pairs, first_seed AS first_pair
           FROM parts WHERE part_of IS NULL
           UNION ALL
           SELECT stretch, round_even(sum(points) * ? / sum(meetings), 0)::INT, 1, part_of
           FROM parts WHERE part_of IS NOT NULL GROUP BY stretch, part_of""",
        [full],
        parts=Part("seats", by_file),
    )


def _no_counts(seats: int, lines: int = 1) -> Counts:
    return np.zeros(2 * seats * (seats - 1) * lines + 1, np.int64)


def games_per_sample(run: RunInfo) -> int:
    return run.config["players"] * tallies.pairs_per_seed(run)


def inflation(run: RunInfo) -> float:
    """How many of a match's stored samples are worth an independent one, by its verdict."""
    if not (run.verdict and run.verdict.discounts):
        return 1.0
    return max(run.verdict.games / games_per_sample(run) / max(run.verdict.samples, 1), 1)


def match_course(digest: Digest) -> list[Counts]:
    """The first player's counts so far, at even steps through a match, and last at its end."""
    seats = int(digest.run.config["players"])
    lines = tallies.pairs_per_seed(digest.run)
    rows = digest.rows(
        """SELECT list(points) AS points, list(pairs) AS pairs
           FROM (
               SELECT *, min(first_pair) OVER (PARTITION BY stretch) * ?
                         // (1 + max(first_pair) OVER ()) AS step
               FROM parts
           )
           GROUP BY step ORDER BY step""",
        [STEPS],
        parts=_gauntlet_seeds(digest, seats, lines) if lines > 1 else _first_players_pairs(seats),
    )
    counts, course = _no_counts(seats, lines), []
    for row in rows:
        np.add.at(counts, row["points"], row["pairs"])
        course.append(counts.copy())
    return course


def checkpoints(digest: Digest) -> list[Checkpoint]:
    """The best genomes of a training in their order, the champion among them."""
    seats = int(digest.run.config["players"])
    rows = digest.rows(
        """SELECT label, min(first_pair) AS first_pair, list(points) AS points, list(pairs) AS pairs
           FROM parts JOIN named ON player_id = rival
           WHERE rival >= ? GROUP BY rival, label ORDER BY rival""",
        [len(digest.run.identity["players"])],
        parts=_first_players_pairs(seats),
        named=tallies.named(digest),
    )
    found = []
    for row in rows:
        starts = _no_counts(seats)
        np.add.at(starts, row["points"], row["pairs"])
        found.append(Checkpoint(row["label"], row["first_pair"] * seats, starts[::-1]))
    return found


def generations(digest: Digest, players: pa.Table) -> list[Row]:
    """The ratings of a genetic run's own genomes, among the `rated` players."""
    return digest.rows(
        """SELECT min(generation) AS generation, avg(mu) AS mean,
                  quantile_cont(mu, [0.1, 0.9]) AS spread
           FROM (
               SELECT *, generation * ? // (1 + max(generation) OVER ()) AS step
               FROM players WHERE games > 0 AND status NOT IN ('start', 'opponent')
           )
           GROUP BY step ORDER BY step""",
        [2 * STEPS],
        players=players,
    )


def ancestors(players: pa.Table, player_id: int, most: int) -> list[Row]:
    """A player, and then its youngest ancestors among the `rated` players."""
    ids, rows = players["player_id"].to_numpy(), []
    waiting, seen = [-player_id], {player_id, None}
    while waiting and len(rows) < most:
        at = int((ids == -heapq.heappop(waiting)).argmax())
        rows += players.slice(at, 1).to_pylist()
        for parent in {rows[-1]["father_id"], rows[-1]["mother_id"]} - seen:
            seen.add(parent)
            heapq.heappush(waiting, -parent)
    return rows


def _genomes(positions: list[int]) -> Part:
    """With only these genes, since whole genomes of thousands would take gigabytes."""
    query = f"""SELECT player_id, generation, list_select(genes, {positions}::INT[]) AS genes
                FROM file ORDER BY hash(player_id) LIMIT {_GENOMES_PER_FILE}"""
    return Part("players", query, _GENOME_FILES)


def gene_paths(digest: Digest, wanted: Collection[str]) -> dict[str, list[Row]]:
    """For each of these that has varied: the `mean` and `spread` tried, or a choice's `shares`."""
    specs = next(iter(digest.run.bots.values()), {})  # the start's bot comes first
    choices = [at for at, spec in enumerate(specs.values(), 1) if spec["type"] == "choice"]
    positions = [at for at, name in enumerate(specs, 1) if name in wanted]
    rows = digest.rows(
        """WITH stepped AS (
               SELECT *, generation::BIGINT * $1 // (1 + max(generation) OVER ()) AS step
               FROM parts WHERE player_id >= $2
           ), sample AS (
               FROM stepped
               QUALIFY row_number() OVER (PARTITION BY step ORDER BY hash(player_id)) <= $3
           )
           SELECT position, round(avg(generation)) AS generation,
                  avg(value) AS mean, quantile_cont(value, [0.1, 0.9]) AS spread,
                  histogram(value) FILTER (list_contains($4::INT[], position)) AS shares
           FROM (
               SELECT step, generation, unnest(genes) AS value, unnest($5::INT[]) AS position
               FROM sample
           )
           GROUP BY position, step
           QUALIFY min(min(value)) OVER (PARTITION BY position)
                   < max(max(value)) OVER (PARTITION BY position)
           ORDER BY position, step""",
        [GENE_STEPS, len(digest.run.identity["players"]), _GENOMES_PER_STEP, choices, positions],
        parts=_genomes(positions),
    )
    names, paths = list(specs), defaultdict(list)
    for row in rows:
        paths[names[row["position"] - 1]].append(row)
    return dict(paths)
