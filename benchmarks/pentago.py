"""Pentago's figures in the manual: `python benchmarks/pentago.py [--scale 0.1]`.

Each opening is played twice, with the colours exchanged. Times are CPU times of the bots' moves.
"""

import argparse
import time
from dataclasses import dataclass

import numpy as np
from scipy import stats

from tiltyard.ai.pentago.game import Pentago
from tiltyard.ai.pentago.kernel import choose
from tiltyard.ai.pentago.mind import new_mind
from tiltyard.ai.pentago.protocol import PentagoReferee
from tiltyard.engine import bits
from tiltyard.engine.pentago import rules
from tiltyard.engine.rng import new_stream

GAME = Pentago()
MIND = new_mind()
FIRST_SEED = 2_000_000_000
FIRST_LEGAL = "first legal move"
# Two players, the number of pairs of games, and the length of the random opening.
MATCHES = [
    ((FIRST_LEGAL, {}), ("random", {}), 5000, 0),
    (("classic", {}), ("random", {}), 500, 4),
    (("default", {}), ("random", {}), 500, 4),
    (("default", {}), ("classic", {}), 250, 4),
    (("default", {}), ("classic", {"nodes": 10_000_000}), 25, 4),
]


@dataclass
class Contender:
    """A player, and what its moves have cost so far."""

    bot: str
    genes: dict
    seconds: float = 0.0
    leaves: int = 0

    def __post_init__(self):
        if self.bot != FIRST_LEGAL:
            self.record = GAME.players(GAME.batch([(self.bot, self.genes)], []))[0]

    def __str__(self):
        return " ".join([self.bot, *(f"{name}={value}" for name, value in self.genes.items())])

    def move(self, state, rng):
        if self.bot == FIRST_LEGAL:
            return rules.SWAPS * bits.lowest(rules.empty_cells(state))
        began = time.process_time()
        choice = choose(MIND, state, self.record, rng)
        self.seconds += time.process_time() - began
        self.leaves += choice.leaves
        return choice.move


def white_score(seated, seed, opening_moves):
    state = PentagoReferee(seed, opening_moves).state
    rngs = [new_stream(seed, 1 + seat) for seat in range(2)]
    while state["result"] == rules.UNFINISHED:
        seat = state["turn"] % 2
        rules.play(state, seated[seat].move(state, rngs[seat]))
    return rules.points(state["result"], rules.WHITE)


def interval(pairs):
    """A 95% interval on the mean of the pairs' scores, which is not empty after a clean sweep.

    It is Clopper and Pearson's, for as many coin tosses as would have the same variance.
    """
    mean, variance = pairs.mean(), pairs.var()
    tosses = len(pairs) * (mean * (1 - mean) / variance if variance else 1)
    won, lost = tosses * mean, tosses * (1 - mean)
    low = stats.beta.ppf(0.025, won, lost + 1) if won else 0
    high = stats.beta.ppf(0.975, won + 1, lost) if lost else 1
    return low, high


def match(first, second, pairs, opening_moves):
    scores = np.array(
        [
            (
                white_score((first, second), seed, opening_moves),
                1 - white_score((second, first), seed, opening_moves),
            )
            for seed in range(FIRST_SEED, FIRST_SEED + pairs)
        ]
    )
    tally = "-".join(str((scores == points).sum()) for points in (1, 0.5, 0))
    low, high = interval(scores.mean(axis=1))
    print(f"{first} against {second}: {tally}, {scores.mean():.1%} ({low:.1%} to {high:.1%})")
    for side in (first, second):
        if side.leaves:
            print(
                f"  {side}: {1e3 * side.seconds / scores.size:.1f} ms a game,"
                f" {side.leaves / side.seconds / 1e6:.1f} million leaves a second"
            )


def self_play(bot, games):
    batch = GAME.batch([(bot, {})] * 2, range(FIRST_SEED, FIRST_SEED + games))
    began = time.process_time()
    results = GAME.play(batch)
    rate = games / (time.process_time() - began)
    white, drawn = results.scores[:, 0].mean(), (results.scores[:, 0] == 0.5).mean()
    print(f"{bot} against itself: {rate:.0f} games a second, White {white:.0%}, {drawn:.0%} drawn")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="a factor on the number of games")
    scale = parser.parse_args().scale

    began = time.process_time()
    GAME.play(GAME.batch([("random", {})] * 2, [0]))
    print(f"compiled or loaded in {time.process_time() - began:.1f} s")
    for first, second, pairs, opening_moves in MATCHES:
        match(Contender(*first), Contender(*second), max(1, round(pairs * scale)), opening_moves)
    self_play("default", max(1, round(400 * scale)))


if __name__ == "__main__":
    main()
