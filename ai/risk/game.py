"""Risk, as the catalogue sees it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ..builtin import BuiltinGame
from ..champions import trained
from ..game import Batch, Bot, Results
from ..genes import Value, gene
from ..protocol import Clock, Referee, Speaker
from . import genes

DEFAULT = Bot(
    "default",
    "Searches chains of conquests with exact battle odds, and stops before it is spread thin",
    genes.SEARCH_GENES,
    genes.SEARCH,
)
CLASSIC = Bot(
    "classic",
    "The course entry as its report describes it: one action ahead, by fronts and material",
    genes.CLASSIC_GENES,
    genes.CLASSIC,
)
BOTS = (
    DEFAULT,
    trained(DEFAULT, "risk.json"),
    CLASSIC,
    CLASSIC.variant("original", "`classic` with the slips of its program", genes.ORIGINAL_SLIPS),
    Bot("attacker", "Reinforces its front, and attacks while it can", strategy=genes.ATTACKER),
    Bot("heuristic", "Always takes the first legal action", strategy=genes.HEURISTIC),
    Bot("donothing", "Plays at random, but never attacks", strategy=genes.DO_NOTHING),
    Bot("random", "Takes any legal action", strategy=genes.RANDOM),
)
OPTIONS = {"max_actions": gene(5000, 1, 100_000, "Actions by all seats, after which it is a tie")}
TEN_MINUTES = 600.0


class Risk(BuiltinGame):
    """Risk, with its bots and its kernel."""

    name = "risk"
    version = 1
    about = "Conquer 42 territories with dice, cards and continents"
    max_seats = 6
    bots: Mapping[str, Bot] = {bot.name: bot for bot in BOTS}
    options = OPTIONS
    endings = genes.ENDINGS
    clock = Clock(first_turn=TEN_MINUTES, turn=TEN_MINUTES, game=TEN_MINUTES)

    def prepare(self, folder: Path) -> None:
        """One action compiles all that a whole game needs."""
        self.play(self.batch([("default", {})] * self.min_seats, [0], {"max_actions": 1}))

    def run_kernel(self, batch: Batch, results: Results) -> None:
        from .kernel import play_batch

        max_actions = int(self.option_record(batch.options)["max_actions"][0])
        play_batch(batch, self.players(batch), max_actions, results)

    def referee(self, seed: int, seats: int, options: Mapping[str, Value]) -> Referee:
        from .protocol import RiskReferee

        return RiskReferee(seed, seats, int(self.option_record(options)["max_actions"][0]))

    def speaker(self, player: NDArray[Any], seed: int, seat: int) -> Speaker:
        from .protocol import RiskSpeaker

        return RiskSpeaker(player, seed, seat)
