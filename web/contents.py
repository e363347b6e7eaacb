"""What goes into a run's report: the parts that fit its kind and have something to show."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pyarrow as pa

from ..analytics.objective import Objective
from ..analytics.reports import plots, tallies, trends
from ..analytics.reports.digest import Digest, Row
from ..analytics.reports.gauntlet import OpponentLine, opponent_lines
from ..analytics.reports.plots import Figure
from ..analytics.stats.intervals import Z95, Estimate, estimate
from ..analytics.stats.looks import ANYTIME, ONE_LOOK
from ..analytics.stats.sprt import Sprt
from ..analytics.store.manifest import RunInfo
from ..analytics.wording import counted, one_sided
from ..evolution.display import TextTable
from ..evolution.kinds.arena.records import KIND as ARENA
from ..evolution.kinds.arena.records import snapshot_of
from ..evolution.kinds.arena.standings import ArenaResult, result_of
from ..evolution.results import Standing, table_of_means
from .genes import MOST_PATHS, gene_table
from .verdicts import Card, card_of

LEADERS = 16
TRAINING_LEADERS = 11
RATING_PATHS = 8
ERRORS = 10
ANCESTORS = 120
_BAND = "a band that holds at all times"
_START_AGAINST_ITSELF = Estimate(0, 0.5, 0.5, 0.5, 0, 0, 0, 0, 0.5)


class Plot(NamedTuple):
    """One plot of a report."""

    title: str
    caption: str
    figure: Figure


class Matrix(NamedTuple):
    """A table of head-to-head scores."""

    labels: list[str]
    cells: list[list[tuple[float, int] | None]]  # the row's score against the column, and games
    left_out: int = 0  # the players for whom it has no room


class GenePath(NamedTuple):
    """One gene's values over a training, with its plot."""

    name: str
    start: Any
    champion: Any
    effect: Row | None
    figure: Figure


@dataclass
class Contents:
    """The parts of one report. A part that is empty is left out."""

    card: Card | None = None
    strength: Plot | None = None
    llr: Plot | None = None
    family: Plot | None = None
    seats: Plot | None = None
    matrix: Matrix | None = None
    arena: ArenaResult | None = None
    means: TextTable | None = None
    rated: int = 0
    error_count: int = 0
    opponents: list[OpponentLine] = field(default_factory=list)
    leaders: list[Row] = field(default_factory=list)
    genes: list[GenePath] = field(default_factory=list)
    endings: list[Row] = field(default_factory=list)
    errors: list[Row] = field(default_factory=list)
    nodes: list[Row] = field(default_factory=list)
    phases: list[str] = field(default_factory=list)

    @property
    def measures(self) -> bool:
        return not self.card or self.card.measures


def gather_brief(digest: Digest) -> Contents:
    """The verdict, and what must be read beside it. A finished run needs no query for these."""
    run, contents = digest.run, Contents()
    if _has_elo(digest):
        contents.opponents = opponent_lines(digest)
    if run.kind == ARENA:
        contents.arena = result_of(digest.store, snapshot_of(digest.store, digest.manifest))
        contents.error_count = contents.arena.errors
    elif run.result and "errors" in run.result:
        contents.error_count = run.result["errors"]
    elif digest.manifest.rows("games"):
        contents.error_count = tallies.error_count(digest)
    contents.card = card_of(run, contents.arena, contents.opponents)
    return contents


def gather(digest: Digest) -> Contents:
    run, contents = digest.run, gather_brief(digest)
    if not digest.manifest.rows("games"):
        is_news = run.status == "failed" or contents.arena
        return contents if is_news else Contents()
    contents.endings, contents.phases = tallies.endings(digest), tallies.phases(digest)
    contents.errors = tallies.errors(digest, ERRORS)
    adders = {"train": _add_training, "match": _add_match, "league": _add_league}
    adders["race"] = lambda contents, digest: None  # its candidates are in its manifest
    if not _has_elo(digest):
        _add_means(contents, digest)
    else:
        adders.get(run.kind, _add_arena if contents.arena else _add_ratings)(contents, digest)
    # Elsewhere, as at people's tables, players do not take every seat in turn.
    if run.kind in adders:
        contents.card = contents.card or Card("No verdict yet", "Repeat its command to get one.")
        contents.nodes = tallies.nodes(digest)
        if run.config["players"] > 1 and (seats := tallies.seats(digest)):
            caption = "How often each seat came first, ties included, with 95% intervals."
            contents.seats = Plot("Seat advantage", caption, plots.seat_advantage(seats))
    if not contents.measures:
        contents.strength = contents.llr = contents.family = contents.seats = None
        contents.leaders, contents.opponents = [], []
    return contents


def _has_elo(digest: Digest) -> bool:
    config = digest.run.config
    return not (Objective.of(config).by_score or config.get("players") == 1)


def _add_means(contents: Contents, digest: Digest) -> None:
    """Under a score. Whatever is in Elo would go by ranks, and is left out."""
    run, objective = digest.run, Objective.of(digest.run.config)
    if run.kind == "train":
        contents.genes = _genes(digest)
    elif not objective.by_score:  # one seat, by ranks
        return
    elif run.kind == "league" and run.result:
        contents.means = table_of_means([Standing(**row) for row in run.result["standings"]])
    elif run.kind in ("league", "match") and len(run.identity["players"]) > 2:
        rows = [
            [row["label"], f"{objective.shown(row['value']):,.6g}", f"{row['games']:,}"]
            for row in _leaders(digest, tallies.rated(digest))
        ]
        contents.means = TextTable(["player", "mean", "games"], rows)


def _add_match(contents: Contents, digest: Digest) -> None:
    """The plots follow the stored games. The verdict says what each of them is worth."""
    run, labels = digest.run, [player["label"] for player in digest.run.identity["players"]]
    if len(labels) > 2 and not contents.opponents:
        contents.matrix = _matrix(labels, range(len(labels)), tallies.meetings(digest))
    if not (course := trends.match_course(digest)):
        return
    games = [int(counts.sum()) * trends.games_per_sample(run) for counts in course]
    inflation = trends.inflation(run)
    leads = [estimate(c, float(ANYTIME.z(c.sum() / inflation)), inflation) for c in course]
    contents.strength = _strength(
        f"The lead of {labels[0]} as the games add up, with {_BAND}.", games, leads
    )
    if run.config["sprt"]:
        test = Sprt(**run.config["sprt"])
        values = [test.llr(counts) / inflation for counts in course]
        caption = f"The evidence for {test.elo1:g} Elo over {test.elo0:g}. It stops at either line."
        contents.llr = Plot("LLR trace", caption, plots.llr(games, values, test.bounds))


def _strength(
    caption: str, games: list[int], leads: list[Estimate], labels: Sequence[str] = ()
) -> Plot:
    if any(one_sided(lead.elo_low, lead.elo_high) for lead in leads):
        caption += " An arrow marks a clean sweep: the Elo lies somewhere beyond it."
    return Plot("Strength over time", caption, plots.strength(games, leads, labels))


def _add_league(contents: Contents, digest: Digest) -> None:
    """A finished league has its stored standings. Until then, intervals hold at all times."""
    standings = {row["player"]: row for row in (digest.run.result or {}).get("standings", [])}
    leaders = _leaders(digest, tallies.rated(digest))
    for leader in leaders:
        margin = float(ANYTIME.z_of_error(leader["sigma"])) * leader["sigma"]
        leader |= {"low": leader["elo"] - margin, "high": leader["elo"] + margin}
        if own := standings.get(leader["label"]):
            leader |= {"value": own["elo"], "low": own["elo_low"], "high": own["elo_high"]}
    contents.leaders = [leader for leader in leaders if leader["games"]]
    _add_leaders(contents, digest, in_elo=True)


def _add_arena(contents: Contents, digest: Digest) -> None:
    arena = contents.arena
    assert arena
    contents.nodes = tallies.nodes(digest)
    contents.matrix = arena_matrix(arena)
    labels = {s.player_id: s.player for s in arena.rated}
    contents.strength = _rating_paths(digest, labels, {s.player_id: s.elo for s in arena.rated})


def arena_matrix(arena: ArenaResult) -> Matrix | None:
    labels = [standing.player for standing in arena.standings[:LEADERS]]
    places = range(len(labels))
    scores = {
        (one, other): (score, arena.meetings[one][other])
        for one in places
        for other in places
        if (score := arena.head_to_head[one][other]) is not None
    }
    return _matrix(labels, places, scores, len(arena.standings)) if scores else None


def _add_ratings(contents: Contents, digest: Digest) -> None:
    """For any other kind of run, whose few players are all rated."""
    contents.leaders = _leaders(digest, tallies.rated(digest))
    _add_leaders(contents, digest, in_elo=False)
    if contents.leaders and (first := contents.leaders[0])["games"] and not contents.card:
        detail = f"That is after {counted(first['games'], 'game')}. A rating is no proof."
        contents.card = Card(f"{first['label']} is first by rating", detail)


def _leaders(digest: Digest, players: pa.Table, most: int | None = None) -> list[Row]:
    """Each with its `value`, which is its Elo if it has one, and 1.96 sigma to either side."""
    leaders = tallies.leaderboard(digest, players, most or len(players))
    for leader in leaders:
        keys = ("mu", "sigma") if leader["elo"] is None else ("elo", "elo_sigma")
        value, sigma = (leader[key] for key in keys)
        leader |= {"value": value, "low": value - Z95 * sigma, "high": value + Z95 * sigma}
    return leaders


def _add_leaders(contents: Contents, digest: Digest, in_elo: bool) -> None:
    """The matrix and the plot of the first on the leaderboard."""
    contents.rated = len(contents.leaders)
    if labels := {row["player_id"]: row["label"] for row in contents.leaders}:
        ids = list(labels)[:LEADERS]
        names = [labels[id] for id in ids]
        contents.matrix = _matrix(names, ids, tallies.meetings(digest), len(labels))
        elo_now = {row["player_id"]: row["value"] for row in contents.leaders if in_elo}
        contents.strength = _rating_paths(digest, labels, elo_now)


def _rating_paths(digest: Digest, labels: dict[int, str], elo_now: dict[int, float]) -> Plot | None:
    """Without `elo_now`, the ratings are not in Elo."""
    ids = list(labels)[:RATING_PATHS]
    rows = tallies.rating_paths(digest, ids, trends.STEPS, elo_now) if ids else []
    paths = {row["player_id"]: row for row in rows}
    if not (shown := {labels[player]: paths[player] for player in ids if player in paths}):
        return None
    if elo_now:
        caption = f"Each player's Elo above today's mean, with {_BAND}."
        figure = plots.ratings(shown, "Elo", ANYTIME)
    else:
        caption = "Each player's rating, with a band of 1.96 sigma."
        figure = plots.ratings(shown, "rating (mu)", ONE_LOOK)
    if len(labels) > len(ids):
        caption += f" Only the first {len(ids)} of {len(labels):,} players are drawn."
    return Plot("Strength over time", caption, figure)


def _add_training(contents: Contents, digest: Digest) -> None:
    run, players = digest.run, tallies.rated(digest)
    contents.rated = len(players)
    contents.leaders = _leaders(digest, players, TRAINING_LEADERS)
    contents.genes = _genes(digest)
    if run.config["optimizer"] == "genetic":
        _add_breeding(contents, digest, players)
    elif bests := trends.checkpoints(digest):
        _add_checkpoints(contents, run, bests)
    if run.result and run.result["checks"]:
        contents.matrix = _verification_matrix(run.result)
    if not any(leader["games"] for leader in contents.leaders):
        contents.leaders = []


def _add_checkpoints(contents: Contents, run: RunInfo, bests: list[trends.Checkpoint]) -> None:
    points, verdict = [(0, _START_AGAINST_ITSELF, "start")], run.verdict
    for label, games, counts in bests:
        lead = estimate(counts)
        if verdict and label == verdict.player and not verdict.anytime:
            ends = verdict.model_dump(include={"elo", "elo_low", "elo_high"})
            points.append((games, lead._replace(**ends), label))
        elif lead.samples >= trends.FEWEST_PAIRS:
            points.append((games, lead, label))
    caption = "The best genome at each checkpoint against the start, with its 95% band."
    if thin := len(bests) + 1 - len(points):
        fewest = trends.FEWEST_PAIRS * run.pair_games
        caption += f" Those with under {fewest} games are left out: {thin} of {len(bests)}."
    if points[1:]:
        contents.strength = _strength(caption, *map(list, zip(*points, strict=True)))


def _add_breeding(contents: Contents, digest: Digest, players: pa.Table) -> None:
    by_status = {leader["status"]: leader for leader in contents.leaders}
    if not (generations := trends.generations(digest, players)):
        return
    figure = plots.generations(generations, by_status["start"]["mu"])
    caption = "The mean rating of each generation. The band holds the middle 80% of its genomes."
    contents.strength = Plot("Strength over time", caption, figure)
    heir = by_status.get("champion", contents.leaders[0])
    family = trends.ancestors(players, heir["player_id"], ANCESTORS + 1)
    if len(family) > 1:
        whose = "The champion" if "champion" in by_status else f"The first, {heir['label']},"
        which = "nearest ancestor" if len(family) > ANCESTORS else "ancestor"
        caption = f"{whose} and its {counted(len(family) - 1, which)}."
        contents.family = Plot("Family tree", caption, plots.family_tree(family))


def _genes(digest: Digest) -> list[GenePath]:
    run, genes, found = digest.run, gene_table(digest.run)[:MOST_PATHS], []
    paths = trends.gene_paths(digest, {gene.name for gene in genes})
    specs = run.bots[run.identity["players"][0]["bot"]]
    for gene in genes:
        if not (rows := paths.get(gene.name)):
            continue
        if specs[gene.name]["type"] == "choice":
            figure = plots.choice_gene(rows, specs[gene.name])
        else:
            figure = plots.number_gene(rows, specs[gene.name], gene.start, gene.champion)
        found.append(GenePath(gene.name, gene.start, gene.champion, gene.effect, figure))
    return found


def _verification_matrix(result: Row) -> Matrix:
    found = {}
    for score in (result["verification"], *result["checks"]):
        one, other = score["player"], score["opponent"]
        found[one, other] = score["score"], score["games"]
        found[other, one] = 1 - score["score"], score["games"]
    labels = list(dict.fromkeys(one for one, _ in found))
    # The start is named second, and reads best at the far end from the champion.
    shown = [labels[0], *reversed(labels[1:])][:LEADERS]
    return _matrix(shown, shown, found, len(labels))


def _matrix(
    labels: list[str], keys: Sequence[Any], scores: dict[Any, Any], players: int = 0
) -> Matrix:
    """`players` is the number of all, if these are only the first."""
    cells = [[scores.get((one, other)) for other in keys] for one in keys]
    return Matrix(labels, cells, max(players - len(labels), 0))
