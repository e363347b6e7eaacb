"""Tiltyard from Python. docs/python.md has examples.

`game` is a built-in game's name, an experiment file, "file.py:function" or a function. Keyword
arguments are an experiment's keys, and override the file's. `start` stands for the key `from`.
"""

from typing import Any

from ..ai.errors import GameError, InputError
from ..analytics.store.sql import connect
from .driver import drive
from .inspect.comparison.compare import compare
from .kinds.race.result import RaceResult
from .kinds.registry import set_up
from .kinds.training.result import TrainResult
from .results import LeagueResult, MatchResult
from .run.progress import Progress
from .spec.experiment import Experiment, GameName, PlayerName

__all__ = ["GameError", "InputError", "compare", "connect", "league", "match", "race", "train"]


def train(game: GameName, *, progress: bool = True, **settings: Any) -> TrainResult:
    """Tune a bot's genes, and verify the champion against the starting genome on fresh seeds."""
    return drive(set_up("train", Experiment.load(game, **settings)), Progress(progress))


def match(
    game: GameName, *entrants: PlayerName, progress: bool = True, **settings: Any
) -> MatchResult:
    """Play the first entrant against the others: as a gauntlet, if they do not fit one table.

    `sprt=(elo0, elo1)` stops once that is decided.
    """
    experiment = Experiment.load(game, entrants=entrants or None, **settings)
    return drive(set_up("match", experiment), Progress(progress))


def league(
    game: GameName, *entrants: PlayerName, progress: bool = True, **settings: Any
) -> LeagueResult:
    """Play every entrant against every other. With one more, it plays only the missing games."""
    experiment = Experiment.load(game, entrants=entrants or None, **settings)
    return drive(set_up("league", experiment), Progress(progress))


def race(
    game: GameName, *entrants: PlayerName, progress: bool = True, **settings: Any
) -> RaceResult:
    """Find the best of the entrants after the first, and prove it against that one, the base."""
    experiment = Experiment.load(game, entrants=entrants or None, **settings)
    return drive(set_up("race", experiment), Progress(progress))
