"""Pentago-Swap as a game of the catalogue."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..builtin import BuiltinGame
from ..champions import trained
from ..game import Batch, Bot, Results
from ..genes import Value, gene
from ..protocol import Clock, Referee, Speaker
from .genes import CLASSIC, CLASSIC_GENES, DEFAULT, DEFAULT_GENES, ENDINGS, RANDOM

_DEFAULT = Bot(
    "default", "Iterative deepening over every line that swaps can make", DEFAULT_GENES, DEFAULT
)
BOTS = [
    _DEFAULT,
    trained(_DEFAULT, "pentago.json"),
    Bot("classic", "The course report's alpha-beta over streaks", CLASSIC_GENES, CLASSIC),
    Bot("random", "Any legal move, each as likely", strategy=RANDOM),
]
CENTRES = (7, 10, 25, 28)  # cells, row by row


class Pentago(BuiltinGame):
    """Pentago-Swap, with its bots and its kernel."""

    name = "pentago"
    version = 1
    about = "Pentago-Swap: place a stone, swap two quadrants, make five in a line"
    endings = ENDINGS
    clock = Clock(first_turn=30, turn=2)
    clock_gene = "seconds"

    def __init__(self) -> None:
        self.bots = {bot.name: bot for bot in BOTS}
        self.options = {
            "opening_moves": gene(4, 0, 8, "Random moves played before the players take over")
        }

    def run_kernel(self, batch: Batch, results: Results) -> None:
        from .kernel import play_batch

        play_batch(batch, self.players(batch), self._opening_moves(batch.options), results)

    def maps(self, batch: Batch) -> Mapping[str, NDArray[Any]]:
        """The board after the random opening, and the stones on its quadrants' centres."""
        from ...engine.pentago.notation import write_board
        from .protocol import PentagoReferee

        moves, (seeds, games) = (
            self._opening_moves(batch.options),
            np.unique(batch.seeds, return_inverse=True),
        )
        boards = [write_board(PentagoReferee(seed, moves).state) for seed in seeds.tolist()]
        centres = [sum(board[cell] != "." for cell in CENTRES) for board in boards]
        return {"opening": np.array(boards)[games], "centres": np.array(centres)[games]}

    def referee(self, seed: int, seats: int, options: Mapping[str, Value]) -> Referee:
        from .protocol import PentagoReferee

        return PentagoReferee(seed, self._opening_moves(options))

    def speaker(self, player: NDArray[Any], seed: int, seat: int) -> Speaker:
        from .protocol import PentagoSpeaker

        return PentagoSpeaker(player, seed, seat)

    def _opening_moves(self, options: Mapping[str, Value]) -> int:
        return int(self.option_record(options)["opening_moves"][0])
