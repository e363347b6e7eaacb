"""The arena's matchmaking and intervals on bots of known strength, and the time of `show`.

    python benchmarks/arena.py placing|coverage|show [--trials N]

A newcomer is *placed* when it stands on the right side of every bot whose true strength differs
from its own by 20 Elo or more. A rule needs the games after which 90% of newcomers are placed. It
is *rated* when the root mean square error of its Elo over its five closest rivals is under 25.
All rules get the same bots, as many games before the newcomer, and the same fit.
"""

import argparse
import copy
import itertools
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.special import log_ndtr
from threadpoolctl import threadpool_limits

from tiltyard.analytics.ranking import Ranking
from tiltyard.analytics.samples import Worth
from tiltyard.analytics.stats.bradley_terry import Fit
from tiltyard.analytics.stats.crosstable import Crosstable
from tiltyard.analytics.stats.intervals import ELO_PER_LOGIT
from tiltyard.analytics.stats.looks import ANYTIME
from tiltyard.analytics.store.locations import open_store
from tiltyard.evolution.kinds.arena import founding
from tiltyard.evolution.kinds.arena.arena import Arena
from tiltyard.evolution.kinds.arena.kind import set_up_arena
from tiltyard.evolution.kinds.arena.matchmaker import Matchmaker, round_size, take_seeds
from tiltyard.evolution.run.loop import Loop
from tiltyard.evolution.run.progress import Progress
from tiltyard.evolution.run.run import open_run

MARGIN, PLACED = 20, 0.9
RIVALS, RATED = 5, 25
BOTS, GAMES_PER_BOT = 20, 2000
# Newcomers are tried one by one on each field: so many, for up to so many pairs.
CLOSE, DISTANT = (80, 512), (15, 8192)
MAPS = 2**14


class World:
    """Any two bots score as their Elo says, over all maps. A share of a bot's luck is the map's."""

    def __init__(self, rng, seats=2, map_share=0.0):
        self.rng, self.map_share, self.elo = rng, map_share, np.zeros(0)
        self.liking, self.seeds = np.zeros((MAPS, 0)), rng.integers(2**31 - 1, size=MAPS)
        self.table, self.next_place = Crosstable(seats), np.zeros((0, 0), np.int32)

    def join(self, elo):
        self.elo, self.next_place = np.append(self.elo, elo), np.pad(self.next_place, (0, len(elo)))
        self.liking = np.hstack([self.liking, self.rng.standard_normal((MAPS, len(elo)))])
        self.table.grow(len(self.elo))

    def play(self, lineups, same_seeds=True):
        pairs, seats = lineups.shape
        fresh = self.rng.integers(MAPS, size=pairs)
        places = take_seeds(lineups, self.next_place) % MAPS if same_seeds else fresh
        luck = self.rng.standard_normal((pairs, seats, seats)) * np.sqrt(1 - self.map_share)
        luck += self.liking[places[:, None], lineups][:, None] * np.sqrt(self.map_share)
        form = self.elo[lineups][:, None] / ELO_PER_LOGIT - np.log(-log_ndtr(luck))
        ranks = 1 + (form[..., None, :] > form[..., None]).sum(axis=-1)
        self.table.add(lineups, ranks, np.zeros_like(ranks), self.seeds[places])


class Ours:
    """As in a run on two workers: each round is planned while the last one is still in flight."""

    def __init__(self):
        self.matchmaker, self.bots = Matchmaker(), 0

    def play(self, world, pairs):
        table = world.table
        if len(table) != self.bots:
            self.bots, self.since = len(table), 0
            self.planned = np.zeros((0, table.seats), np.int32)
        while pairs:
            if len(self.planned) <= (size := round_size(self.since, workers=2)):
                active = np.arange(self.bots)
                more = self.matchmaker.lineups(table, active, self.planned, size, world.rng)
                self.planned = np.concatenate([self.planned, more])
            count = min(pairs, max(1, len(self.planned) - size))
            played, self.planned = np.split(self.planned, [count])
            world.play(played)
            self.since, pairs = self.since + count, pairs - count


class Rule:
    """A rule that needs no results, only the games so far. It draws a new seed for each pair."""

    def __init__(self, choose):
        self.choose = choose

    def play(self, world, pairs):
        while pairs:
            lineups = self.choose(2 * world.table.totals()[0], pairs, world.rng)
            world.play(lineups, same_seeds=False)
            pairs -= len(lineups)


def any_two(bots, pairs, rng, first=None):
    first = rng.integers(bots, size=pairs) if first is None else first
    return np.column_stack([first, (first + rng.integers(1, bots, pairs)) % bots])


def round_robin(games, pairs, rng):
    """All against all, in a random order, again and again."""
    return rng.permutation(np.column_stack(np.triu_indices(len(games), 1)))[:pairs]


def gauntlet(games, pairs, rng):
    """A round robin that plays only what is missing: the pairings with the fewest games."""
    pairings = round_robin(games, None, rng)
    played = games[*pairings.T]
    return pairings[played == played.min()][:pairs]


def psyleague(games, pairs, rng):
    """Its defaults: a bot with under 200 games, or else any, against a random other."""
    if (lacking := 200 - games.sum(axis=1)).max() <= 0:
        return any_two(len(games), pairs, rng)
    first = np.full(min(pairs, int(lacking.max()) // 2), lacking.argmax())
    return any_two(len(games), len(first), rng, first)


def cgarena(games, pairs, rng):
    """Its default, v2: the pairing with the fewest games while under 100, and then any two."""
    if games[np.triu_indices(len(games), 1)].min() < 100:
        return gauntlet(games, pairs, rng)
    return any_two(len(games), pairs, rng)


RULES = {"arena": Ours} | {
    rule.__name__: lambda rule=rule: Rule(rule)
    for rule in (round_robin, gauntlet, psyleague, cgarena)
}
# The next bot's Elo: a version that is about 20 above the last, or an unrelated bot.
FIELDS = {
    "versions": lambda rng, elo: (elo[-1] if len(elo) else 0) + rng.normal(20, 40),
    "unrelated": lambda rng, elo: rng.normal(0, 150),
}


def newcomers_errors(world):
    """Whether it is misplaced, and the square of its error against its rivals."""
    truth, strengths = world.elo[-1] - world.elo[:-1], Fit(*world.table.totals()).strengths
    leads = (strengths[-1] - strengths[:-1]) * ELO_PER_LOGIT
    rivals = np.argsort(abs(truth))[:RIVALS]
    misplaced = ((leads * truth <= 0) & (abs(truth) >= MARGIN)).any()
    return misplaced, (leads - truth)[rivals].mean() ** 2


def games_needed(rule, field, trials, map_share=0.0, bots=BOTS):
    """To be placed, and to be rated. The bots come one by one, with as many games after each."""
    newcomers, most_pairs = DISTANT if rule in ("round_robin", "psyleague") else CLOSE
    marks = np.unique(np.geomspace(most_pairs / 32, most_pairs, 11).round().astype(int))
    errors = []
    for trial in trials:
        strengths = np.random.default_rng([trial, 1])
        world, player = World(np.random.default_rng(trial), 2, map_share), RULES[rule]()
        for bot in range(bots):
            world.join([FIELDS[field](strengths, world.elo)])
            player.play(world, GAMES_PER_BOT // 2 * (bot > 0))
        for _ in range(newcomers):
            later, chooser = copy.deepcopy((world, player), {id(world.rng): world.rng})
            later.join([FIELDS[field](strengths, world.elo)])
            for pairs in np.diff(marks, prepend=0).tolist():
                chooser.play(later, pairs)
                errors.append(newcomers_errors(later))
    means = np.reshape(errors, (-1, len(marks), 2)).mean(axis=0).T
    return [
        np.exp(np.interp(-goal, -np.minimum.accumulate(mean), np.log(2 * marks), right=np.inf))
        for mean, goal in zip(means, (1 - PLACED, RATED**2), strict=True)
    ]


def coverage(bots, seats, map_share, pairs, trials):
    """The shares of intervals that hold the truth: of all bots, the newest, and leads.

    Then the table's stretch, which is the slope of its Elo on the truth, and that of a plain fit.
    """
    held, slopes = [], np.zeros(3)
    for trial in range(trials):
        rng = np.random.default_rng(trial)
        world, arena, elo = World(rng, seats, map_share), Ours(), rng.normal(20, 40, bots).cumsum()
        for size, share in ((max(2, bots // 2), 0.4), (max(2, bots - 1), 0.5), (bots, 0.1)):
            world.join(elo[len(world.elo) : size])
            arena.play(world, round(share * pairs))
        ranking, played = (
            Ranking(world.table, Worth(), ANYTIME, is_arena=True),
            world.table.games > 0,
        )
        own, in_mean = ranking.table, ~ranking.provisional
        truth = elo - elo[in_mean].mean()
        inside = (own.elo_low <= truth) & (truth <= own.elo_high)
        spans = [
            lead.elo_low <= elo[bot] - elo[lead.rival] <= lead.elo_high
            for bot, lead in zip(ranking.order, ranking.leads, strict=False)
        ]
        held.append([inside.mean(), inside[-1], np.mean(spans)])
        plain = Fit(*world.table.totals()).strengths * ELO_PER_LOGIT
        slopes += np.array([own.elo, plain, elo])[:, played] @ (elo[played] - elo[played].mean())
    return (*np.mean(held, axis=0), *(slopes[:2] / slopes[2] - 1))


def show_placing(trials):
    print(f"| Field | Map's share | Games until | {' | '.join(RULES)} |")
    for field, share in itertools.product(FIELDS, (0, 0.3)):
        needed = np.transpose([games_needed(rule, field, range(trials), share) for rule in RULES])
        for goal, row in zip(("placed", "rated"), needed, strict=True):
            cells = " | ".join(f"{games:,.0f}" if games < np.inf else "more" for games in row)
            print(f"| {field} | {share:.0%} | {goal} | {cells} |", flush=True)


def show_coverage(trials):
    print("| Bots | Seats | Map's share | Pairs | All | The newest | Leads | Stretch | Plain |")
    for (bots, seats), (share, pairs) in itertools.product(
        ((2, 2), (10, 2), (30, 2), (10, 4)), ((0, 100), (0, 3000), (0.5, 3000))
    ):
        held = " | ".join(f"{part:.1%}" for part in coverage(bots, seats, share, pairs, trials))
        print(f"| {bots} | {seats} | {share:.0%} | {pairs:,} | {held} |", flush=True)


GAME = """
import numpy as np

def play(players, seeds):
    return players["elo"] / 173.7 + np.random.default_rng(seeds[0]).gumbel(size=players.shape)
"""


def large_arena(folder, bots=200, games=1_000_000):
    """Played in this process. Each game has a note `size`."""
    (folder / "game.py").write_text(GAME)
    (file := folder / "game.toml").write_text(
        'game = "game.py:play"\nbatch = true\ngenes.elo = { default = 0.0, min = -1e4, max = 1e4 }'
    )
    founding.new(store := open_store(folder / "arena"), str(file))
    founding.add(store, [{"elo": e} for e in np.random.default_rng(0).normal(0, 150, bots)], folder)
    setup = set_up_arena(store, games=games)
    task = setup.kind.task(setup)
    setup.files.install(folder / "copy")
    task.prepare(folder / "copy", "here")
    task.game.maps = lambda batch: {"size": batch.seeds % 10}
    with open_run(store, setup.info()) as run:
        loop = Loop(run, arena := Arena(setup, run, lambda _: None), Progress(False))
        while not arena.finished:
            batch = arena.take(arena.waiting)
            for rows in arena.accept(batch, task.run(batch)):
                run.writer.add(rows)
            arena.review(workers=2)
            if run.writer.due:
                loop.commit("running")
        loop.commit("stopped")
    return store.location


def show_time(trials):
    with tempfile.TemporaryDirectory() as folder:
        arena = large_arena(Path(folder))
        for flags in ([], ["--json"], ["--where", "size > 4"]):
            seconds = []
            for _ in range(trials):
                began = time.perf_counter()
                command = [sys.executable, "-m", "tiltyard.cli", "arena", "show", arena, *flags]
                subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
                seconds.append(time.perf_counter() - began)
            print(f"{' '.join(['show', *flags])}: {statistics.median(seconds):.2f} s", flush=True)


if __name__ == "__main__":
    parts = {
        "placing": (show_placing, 12),
        "coverage": (show_coverage, 200),
        "show": (show_time, 7),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--trials", type=int)
    arguments = parser.parse_args()
    part, usual_trials = parts[arguments.part]
    with threadpool_limits(1):
        part(arguments.trials or usual_trials)
