"""Whether a race finds the best candidate, at what cost, and how often it names a false one.

    python benchmarks/race.py [finds] [best] [useless] [engines] [branches]

The first three simulate games of known strengths, through the real tournaments. The others run
the command, and need Debian's `stockfish`, and `g++`.
"""

import itertools
import json
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from command import TILTYARD, header, row, run_parts
from engines import program
from threadpoolctl import threadpool_limits

from tiltyard.ai.game import Bot
from tiltyard.analytics.stats.intervals import score_of
from tiltyard.analytics.stats.outcomes import Outcomes
from tiltyard.analytics.stats.sprt import Sprt
from tiltyard.evolution.kinds.race.tournament import USUAL_TEST, RaceTournament
from tiltyard.evolution.run.roster import Player
from tiltyard.evolution.spec.experiment import Experiment


class Unrated(RaceTournament):
    def _rate(self, round):
        """Ratings only inform, and would take half the time."""


def raced(elos, seed):
    """The winner's place or None, and the games. These have no draws."""
    players = [Player(str(at), Bot("default"), ()) for at in range(1 + len(elos))]
    setup = SimpleNamespace(experiment=Experiment(game="any"), players=players, seats=2)
    setup.openings, setup.identity = None, {"candidates": len(elos)}
    race, rng, plans = Unrated(setup, 10**9), np.random.default_rng(seed), []
    race.seed_matters()
    chances = np.array([0.5, *map(score_of, elos)])
    while plans := plans + list(iter(lambda: race.ask(0), None)):
        plan = plans.pop(0)
        won = rng.random((len(plan), 2)) < chances[plan.lineups[:, :1]]
        outcomes = Outcomes.void(len(plan), 2)
        outcomes.ranks[:] = np.stack([2 - won, 1 + won], axis=2)
        race.note(plan, 0, outcomes)
        race.tell(0, plan, outcomes.ranks)
    return race.race.leader, 2 * int(race.planned.sum())


def tested(elos, beta, seed):
    """The same for an SPRT of each, which share the race's chance of a false gain."""
    test = Sprt(0, USUAL_TEST.elo1, alpha=USUAL_TEST.alpha / len(elos), beta=beta)
    rng, accepted, games = np.random.default_rng(seed), [], 0
    for at, elo in enumerate(elos):
        counts = np.zeros(5, np.int64)
        games += 2 * test.feed(counts, 2 * rng.binomial(2, score_of(elo), 30_000))
        accepted += [at] if test.decision(test.llr(counts)) == "accepted" else []
    return max(accepted, key=elos.__getitem__, default=None), games


def lists_with(elos, trials):
    """The best stands in each place in turn."""
    return [np.roll(elos, seed).tolist() for seed in range(trials)]


def report(name, lists, outcomes):
    found = [
        at is not None and elos[at] == max(elos)
        for elos, (at, _) in zip(lists, outcomes, strict=True)
    ]
    games = np.array([games for _, games in outcomes])
    error = games.std() / len(games) ** 0.5
    row(name, f"{np.mean(found):.1%}", f"{games.mean():,.0f} ± {error:.0f}", f"{len(lists)}")


def finds(_):
    header("8 candidates, one of +20 Elo", "Found", "Games", "Trials")
    lists = lists_with([20] + [0] * 7, 800)
    report("Race", lists, [raced(elos, seed) for seed, elos in enumerate(lists)])
    for beta in 0.05, USUAL_TEST.beta:
        outcomes = [tested(elos, beta, seed) for seed, elos in enumerate(lists[:300])]
        report(f"8 SPRTs, beta {beta}", lists[:300], outcomes)


def best(_):
    header("Candidates' Elo", "The best wins", "Games", "Trials")
    for elos in [60, 20, 0, 0, 0, 0, 0, 0], [100, 60, 20, -40, -158]:
        lists = lists_with(elos, 120)
        report(str(elos), lists, [raced(elos, seed) for seed, elos in enumerate(lists)])


def useless(_):
    header("Useless candidates", "Races with a winner", "Games", "Trials")
    for candidates, trials in (8, 300), (100, 150):
        outcomes = [raced([0] * candidates, seed) for seed in range(trials)]
        share = np.mean([winner is not None for winner, _ in outcomes])
        games = np.mean([games for _, games in outcomes])
        row(f"{candidates}", f"{share:.1%}", f"{games:,.0f}", f"{trials}")


def engines(folder):
    moves = (
        ("e4", "d4", "c4", "Nf3", "g3", "e3"),
        ("e6", "d6", "c6", "g6"),
        ("h3", "a3", "Nc3", "b3"),
    )
    lines = itertools.product(*moves, ("h6", "a6", "Nf6", "b6"))
    (folder / "book.pgn").write_text("".join("1. {} {} 2. {} {} *\n".format(*x) for x in lines))
    text = 'game = "chess"\noptions = { book = "book.pgn", resign = "movecount=3 score=600" }\n'
    for name, nodes in {"base": 2000, "half": 1000, "more": 2200, "fourfold": 8000}.items():
        text += f'[engines.{name}]\ncommand = "{program("stockfish")}"\nnodes = {nodes}\n'
    (folder / "chess.toml").write_text(text)
    subprocess.run(
        [*TILTYARD, "race", "chess.toml", "base", "half", "more", "fourfold"], cwd=folder
    )


def branches(folder):
    example = Path(__file__).parents[1] / "examples/ghost-marked"
    shutil.copy(source := next(example.glob("*.cpp")), folder / "bot.cpp")
    git, code = "git -c user.name=a -c user.email=a@b", source.read_text()
    script = f"git init -qb main && git add bot.cpp && {git} commit -qm base"
    subprocess.run(script, shell=True, cwd=folder, check=True)
    for name, genes in BRANCHES.items():
        (folder / "bot.cpp").write_text(f"{code}// {name}\n")
        (folder / "genes.json").write_text(json.dumps({"genes": genes}))
        if genes:
            subprocess.run([*TILTYARD, "export", "genes.json", "--into", "bot.cpp"], cwd=folder)
        script = f"git checkout -qb {name} main && {git} commit -qam {name} && git checkout -q main"
        subprocess.run(script, shell=True, cwd=folder, check=True)
    players = [f"{name}=git:{name}:bot.cpp" for name in ("main", *BRANCHES)]
    subprocess.run([*TILTYARD, "race", "ghost", *players], cwd=folder)


BRANCHES = {"comment": {}, "hoard": {"RESERVE": 25}, "bold": {"RESERVE": 2}}

if __name__ == "__main__":
    with threadpool_limits(1):
        run_parts(finds, best, useless, engines, branches)
