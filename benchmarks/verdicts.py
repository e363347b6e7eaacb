"""Whether verdicts keep their level, by simulation with equal players.

    python benchmarks/verdicts.py watched|runs|books [--trials N]

Each map suits one player or the other. `share` is how much of a game's luck that is.
"""

import argparse
import itertools
from types import SimpleNamespace

import numpy as np
from threadpoolctl import threadpool_limits

from tiltyard.ai.game import Bot
from tiltyard.analytics.stats.intervals import Z95, estimate
from tiltyard.analytics.stats.outcomes import Outcomes, first_points
from tiltyard.analytics.verdict import Claim
from tiltyard.cluster.pool.sizing import TARGET_SECONDS
from tiltyard.evolution.kinds.arena.records import Records
from tiltyard.evolution.kinds.tournaments.match import Match
from tiltyard.evolution.run.roster import Player
from tiltyard.evolution.spec.experiment import Experiment
from tiltyard.evolution.stored.registry import Entry, Request

PLAYERS = [Player(label, Bot("default"), ()) for label in "ab"]
# No anytime interval is under 3 standard errors wide, so a smaller lead needs no closer look.
WORTH_A_LOOK = 2.5


def pairs_on(maps, share, rng, seeds=None):
    """Games that report only who won, so that no repeat can be told from its scores."""
    liking = rng.standard_normal(maps.max() + 1)[maps, None]
    won = np.sqrt(share) * liking + np.sqrt(1 - share) * rng.standard_normal((len(maps), 2)) > 0
    outcomes = Outcomes.void(len(maps), 2)
    outcomes.ranks[:] = np.stack([2 - won, 1 + won], axis=2)
    outcomes.scores[:] = 2 - outcomes.ranks
    outcomes.seeds[:] = (maps if seeds is None else seeds)[:, None]
    return outcomes


def watched(trials, games=100_000, every=100):
    """The shares of arenas that ever claim a lead, and that would with the usual intervals."""
    claims = usual = 0
    for trial in range(trials):
        rng, records = np.random.default_rng(trial), Records(2)
        records.take(
            [Request(added=[Entry(label=x, player="0" * 32, fingerprint="0" * 32) for x in "ab"])]
        )
        outcomes = pairs_on(rng.permutation(games // 2), 0, rng)
        leads, looks = first_points(outcomes.ranks) - 2, np.arange(every, games + 1, every) // 2
        errors = abs(leads.cumsum()[looks - 1]) / np.sqrt((leads**2).cumsum()[looks - 1])
        usual += errors.max() > Z95
        for before, now in itertools.pairwise([0, *looks[errors > WORTH_A_LOOK]]):
            records.add(np.tile([0, 1], (now - before, 1)), outcomes.pick(slice(before, now)))
            if records.verdict(records.ranking()).claim != Claim.NONE:
                claims += 1
                break
    return claims / trials, usual / trials


def match_on(outcomes, openings=None, **settings):
    """The result of the real `Match`."""
    experiment = Experiment(game="any", **settings)
    setup = SimpleNamespace(experiment=experiment, players=PLAYERS, seats=2, openings=openings)
    match = Match(setup, outcomes.ranks.size // 2)
    match.seed_matters()
    while plan := match.ask(0):
        match.note(plan, 0, outcomes.pick(plan.seed_places))
        match.in_flight -= len(plan)
    return match.result()


def coverage(make, trials, openings=None):
    """The shares of intervals that hold the truth, and of plain ones. Then the mean widening."""
    found = []
    for trial in range(trials):
        result = match_on(make(np.random.default_rng(trial)), openings)
        plain = estimate(result.pentanomial)
        widths = [own.score_high - own.score_low for own in (result, plain)]
        held = [own.score_low <= 0.5 <= own.score_high for own in (result, plain)]
        found.append([*held, widths[0] / widths[1] - 1])
    return np.mean(found, axis=0)


def in_runs(pairs, per_second, share, workers=1):
    """A referee deals one map for each second. A worker plays `per_second` pairs in that time."""

    def make(rng):
        ids, batch = np.arange(pairs), max(1, int(TARGET_SECONDS * per_second))
        turns = ids // (batch * workers) * batch + ids % batch
        return pairs_on((turns / per_second + rng.random()).astype(int), share, rng, seeds=ids)

    return make


def from_book(pairs, openings, share):
    return lambda rng: pairs_on(np.arange(pairs) % openings, share, rng)


def show_watched(trials):
    print(
        "Arenas with a false claim: {:.1%}. With the usual intervals: {:.1%}".format(
            *watched(trials)
        )
    )


def show_runs(trials):
    print("| pairs | pairs a second | workers | map's share | coverage | plain | wider by |")
    cases = [(pairs, 1, 0, 1) for pairs in (50, 500, 5000)]
    for pairs, rate, workers in (
        (500, 2, 1),
        (500, 25, 1),
        (500, 100, 1),
        (500, 5, 8),
        (5000, 25, 8),
        (5000, 500, 1),
        (50, 5, 1),
    ):
        cases += [(pairs, rate, share, workers) for share in (1, 0.5, 0.2, 0.05)]
    for pairs, rate, share, workers in cases:
        cells = " | ".join(
            map("{:.1%}".format, coverage(in_runs(pairs, rate, share, workers), trials))
        )
        print(f"| {pairs:,} | {rate} | {workers} | {share:.0%} | {cells} |", flush=True)


def show_books(trials):
    print("| pairs | openings | opening's share | coverage | plain | wider by |")
    for pairs, openings, share in itertools.product(
        (100, 2000), (2, 4, 10, 50, 1000), (0.9, 0.3, 0.02)
    ):
        found = coverage(from_book(pairs, openings, share), trials, openings)
        cells = " | ".join(map("{:.1%}".format, found))
        print(f"| {pairs:,} | {openings:,} | {share:.0%} | {cells} |", flush=True)


if __name__ == "__main__":
    parts = {"watched": show_watched, "runs": show_runs, "books": show_books}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--trials", type=int, default=1000)
    arguments = parser.parse_args()
    with threadpool_limits(1):
        parts[arguments.part](arguments.trials)
