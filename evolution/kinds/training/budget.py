"""How a training's budget is shared among its phases, and how much of it is in flight."""

import math
from dataclasses import dataclass

from ...optimizers.registry import OptimizerKind
from ...run.state import Stored, keys
from ...spec.setup import Setup

VERIFY_SHARE = 0.2
MOST_VERIFY_GAMES = 100_000
FEWEST_INPUTS = 30  # whose share makes enough samples for a proof
CHECKPOINT_SHARE = 0.03
# Checkpoints part the search evenly. A small budget has fewer, so that each has about these pairs.
FEWEST_CHECKPOINTS, MOST_CHECKPOINTS, CHECKPOINT_PAIRS = 3, 9, 10
# Of what verification leaves. With fewer pairs than the least, a play-off would only toss a coin.
PLAY_OFF_SHARE = 0.06
FEWEST_PLAY_OFF_PAIRS, MOST_PLAY_OFF_PAIRS = 40, 15_000
# Games in flight are planned without each other's results, so more of them cost strength.
SHARE_IN_FLIGHT = 0.05
FEWEST_IN_FLIGHT = 32
MOST_DRAWN_IN_FLIGHT, MOST_LISTED_IN_FLIGHT = 10_000_000, 100_000
# A population lists each genome once for many games. It grows with the games in flight, so a
# larger share than this would leave a long run too few generations.
SHARE_IN_FLIGHT_OF_POPULATION = 0.01
MOST_LISTED = 1_000_000  # whatever the user asks for, since the driver holds their genomes
# With three rounds out, two keep the workers busy while the third is learnt from and replaced.
LAG = 3
# More in flight make more rounds, since no worker is fed while one is learnt from.
LARGEST_ROUND = 2**17


def default_parallel_games(games: int, games_per_pair: int, kind: OptimizerKind) -> int:
    """The games in flight for a training budget of `games`, as whole rounds of whole pairs."""
    most = MOST_DRAWN_IN_FLIGHT if kind.recipes else MOST_LISTED_IN_FLIGHT
    if kind.rated:
        most = max(most, min(games * SHARE_IN_FLIGHT_OF_POPULATION, MOST_LISTED))
    wanted = min(games * SHARE_IN_FLIGHT, most)
    step = LAG * games_per_pair
    return step * max(int(wanted // step), -(-FEWEST_IN_FLIGHT // step))


def pace(parallel_games: int, games_per_pair: int) -> tuple[int, int]:
    """The pairs in a round and the rounds in flight: at most `parallel_games`, or one pair."""
    pairs = max(1, parallel_games // games_per_pair)
    lag = max(min(LAG, pairs), -(-pairs // LARGEST_ROUND))
    return pairs // lag, lag


def held_out(setup: Setup) -> int | None:
    """The input files of a solver that only its verification gets."""
    return int(VERIFY_SHARE * setup.openings) if setup.table_seats == 1 and setup.openings else None


def verify_pairs(pairs: int, seats: int, verify_games: int | None) -> int:
    usual = min(pairs * seats * VERIFY_SHARE, MOST_VERIFY_GAMES)
    return max(1, int((verify_games or usual) // seats))


@dataclass
class BudgetSplit(Stored):
    """Counted in pairs, or in duels where the name says so."""

    KEYS = keys("budget", "asked", "duels_asked", "duels_in_all", "train_until", "unverified")
    KEYS |= keys("next_checkpoint", "checkpoint_every", "checkpoint_pairs", "forgone", "play_off")

    pairs_per_duel: int
    has_play_off: bool = True
    budget: int = 0
    asked: int = 0
    duels_asked: int = 0
    duels_in_all: int = 0
    train_until: int = 0
    next_checkpoint: int = 0
    checkpoint_every: int = 0
    checkpoint_pairs: int = 0
    unverified: int = 0  # what extensions have trained on since the champion was verified
    forgone: int = 0  # what a phase that finished early has left unplayed
    play_off: int = 0  # what the play-off may still ask for. Verification gets what it leaves

    @property
    def training(self) -> bool:
        return self.train_until - self.asked >= self.pairs_per_duel

    @property
    def verification(self) -> int:
        return self.budget - self.train_until - self.forgone - self.play_off

    def extend(self, budget: int, verify: int, proof: int) -> bool:
        """Go on after a verification of `proof` pairs. Says whether another will replace it.

        That takes one at least as large, and as much training before it. Until an extension has
        room for both, it only trains.
        """
        left, self.forgone = budget - self.asked, 0
        affordable = min(verify, left, (self.unverified + left) // 2)
        if anew := affordable >= min(proof, verify):
            self.raise_to(budget, affordable)
            self.unverified = 0
        else:
            self.budget = self.train_until = self.next_checkpoint = budget
            self.play_off = 0
            self.duels_in_all = self.duels_asked + left // self.pairs_per_duel
            self.unverified += left
        return anew

    def raise_to(self, budget: int, verify: int) -> None:
        """Share out what is left of a budget."""
        training, self.forgone = budget - self.asked - verify, 0
        play_off = min(int(training * PLAY_OFF_SHARE), MOST_PLAY_OFF_PAIRS)
        self.play_off = play_off if self.has_play_off and play_off >= FEWEST_PLAY_OFF_PAIRS else 0
        training -= self.play_off
        self.budget, self.train_until = budget, self.asked + training
        checking = training * CHECKPOINT_SHARE
        count = min(max(int(checking // CHECKPOINT_PAIRS), FEWEST_CHECKPOINTS), MOST_CHECKPOINTS)
        self.checkpoint_every = math.ceil(training / (count + 1))
        self.next_checkpoint = self.asked + self.checkpoint_every
        self.checkpoint_pairs = max(1, round(checking / count))
        for_duels = max(training - self.checkpoint_pairs * count, training // 2)
        self.duels_in_all = self.duels_asked + max(1, for_duels // self.pairs_per_duel)

    def next_round(self, most_duels: int) -> tuple[int, int]:
        """The duels that the next round has room for, and its pairs for a checkpoint if due."""
        room = self.train_until - self.asked
        due = self.next_checkpoint <= self.asked and room >= self.checkpoint_pairs + 2
        checkpoint = self.checkpoint_pairs * due
        return min(most_duels, (room - checkpoint) // self.pairs_per_duel), checkpoint

    def spend(self, duels: int, checkpoint_pairs: int) -> None:
        self.next_checkpoint += self.checkpoint_every * bool(checkpoint_pairs)
        self.asked += duels * self.pairs_per_duel + checkpoint_pairs
        self.duels_asked += duels
        if not self.training:  # what is too little for a duel goes to verification
            self.train_until = self.asked

    def spend_on_play_off(self, pairs: int) -> None:
        self.play_off -= pairs
        self.train_until = self.asked = self.asked + pairs

    def end_verification(self) -> None:
        """One that had nothing new to play has ended early."""
        self.forgone = max(self.budget - self.asked, 0)

    def end_training(self) -> None:
        self.forgone, self.train_until = self.train_until - self.asked, self.asked
