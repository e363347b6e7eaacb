"""Whether `compare` finds a weakness on some maps, how often it makes one up, and how fast it is.

    python benchmarks/compare.py [finds] [speed]

The maps have ten notes. A match of 2,000 games is 1,000 seeds, each played from both seats.
"""

from datetime import UTC, datetime

import numpy as np
from command import TILTYARD, header, row, run_parts, seconds_of

from tiltyard.analytics.stats.intervals import score_of
from tiltyard.analytics.stats.splits import Note, find_splits
from tiltyard.analytics.store.locations import open_store
from tiltyard.analytics.store.manifest import RunInfo
from tiltyard.analytics.store.schemas import table, table_of_rows
from tiltyard.analytics.store.writer import Writer
from tiltyard.evolution.run.maps import Maps, map_notes

TRIALS = 1000
# Each is a fifth of the maps.
PLANTED = {
    "The highest of 5 counts": ("count0", lambda x: x == 4),
    "One of 5 words": ("word0", lambda x: x == "c"),
    "The top of a number": ("number0", lambda x: x > 0.8),
    "The middle of a number": ("number0", lambda x: abs(x - 0.43) < 0.1),
}


def maps(rng, seeds):
    notes = {f"count{at}": rng.integers(0, 5, seeds) * 1.0 for at in range(4)}
    notes |= {f"number{at}": rng.random(seeds).round(3) for at in range(4)}
    return notes | {f"word{at}": rng.choice([*"abcde"], seeds) for at in range(2)}


def splits(trial, planted, elo):
    """`elo` is the lead on all other maps."""
    columns, chances = maps(rng := np.random.default_rng(trial), 1000), np.full(1000, score_of(elo))
    if planted:
        chances[planted[1](columns[planted[0]])] = score_of(elo - 100)
    notes = {key: Note(*np.unique(x, return_inverse=True)[::-1]) for key, x in columns.items()}
    return find_splits(rng.binomial(2, chances) / 2 - 0.5, np.full(1000, 2.0), notes)


def finds(_):
    header("100 Elo weaker on", "Found", "Another note is named")
    for name, planted in PLANTED.items():
        named = [{split.note for split in splits(trial, planted, 0)} for trial in range(TRIALS)]
        found, other = [planted[0] in x for x in named], [bool(x - {planted[0]}) for x in named]
        row(name, f"{np.mean(found):.1%}", f"{np.mean(other):.1%}")
    for elo in 0, 400:
        false = np.mean([bool(splits(trial, None, elo)) for trial in range(TRIALS)])
        row(f"None, at a lead of {elo} Elo", "", f"{false:.1%}")


def made_up_league(folder, players, games):
    """With five notes on each game, as Ghost has."""
    rng, config = np.random.default_rng(0), {"players": 2}
    info = RunInfo(run_id="x", kind="league", game="x", seed=0, identity={}, config=config)
    info.status, info.started_at = "finished", datetime.now(UTC)
    lineups = np.array([(a, b) for b in range(players) for a in range(b)])
    with Writer(open_store(folder)) as writer:
        labels = [(at, f"v{at}", "genome", "x", 0, None, None, []) for at in range(players)]
        writer.add({"players": table_of_rows("players", labels)})
        for ids in np.array_split(np.arange(games), 10):
            pairs, won = ids // 2, rng.random(len(ids)) < 0.5
            seeds, seated = (
                pairs // len(lineups) * 7919 % (2**31 - 1),
                lineups[pairs % len(lineups)],
            )
            seated[1::2], ranks = seated[1::2, ::-1], np.stack([2 - won, 1 + won], 1).ravel()
            same = {
                "round": 0,
                "phase": "match",
                "turns": 9,
                "ending": "over",
                "node": "",
                "seconds": 0.0,
            }
            seats = {"seat": np.tile([0, 1], len(ids)), "player_id": seated.ravel(), "error": None}
            writer.add({"games": table("games", game_id=ids, pair_id=pairs, seed=seeds, **same)})
            writer.add(
                {
                    "seats": table(
                        "seats", game_id=ids.repeat(2), rank=ranks, score=2.0 - ranks, **seats
                    )
                }
            )
            noted = Maps.of({f"note{at}": seeds % (11 + 10 * at) for at in range(5)})
            for rows in map_notes([noted], [len(ids)], ids, None):
                writer.add({"notes": rows})
            writer.commit(info, {})
        writer.wait()


def speed(folder):
    header("A million games", "The whole command, s (median of 5)", "Of which `--version`")
    start = np.median([seconds_of([*TILTYARD, "--version"]) for _ in range(5)])
    for name, players in {"Of the two": 2, "Of a league of 3": 3, "Of a league of 10": 10}.items():
        made_up_league(folder / name, players, 1_000_000)
        command = [*TILTYARD, "compare", folder / name, "v0", "v1"]
        row(name, f"{np.median([seconds_of(command) for _ in range(5)]):.2f}", f"{start:.2f}")


if __name__ == "__main__":
    run_parts(finds, speed)
