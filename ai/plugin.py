"""All that a plug-in needs of Tiltyard. docs/plugins.md shows how it fits together."""

from ..runner.engine_game import (
    UNBOUNDED,
    Desk,
    EngineGame,
    EngineTable,
    Notes,
    Record,
    Settings,
    Take,
    Terms,
    flat,
    nested,
)
from ..runner.loop.agent import Agent
from ..runner.loop.failures import Failure
from ..runner.programs.bot import ProgramBot
from ..runner.programs.games.agents import Program, ProgramAgent
from .builtin import BuiltinGame
from .errors import GameError, InputError
from .game import (
    Batch,
    Bot,
    Fault,
    Game,
    Move,
    Note,
    Results,
    Starts,
    Transcript,
    fingerprint_of,
    rank,
)
from .genes import Gene, Option, Value, choice, decode, gene
from .protocol import Breach, Clock, Follower, Outcome, Referee, Speaker
from .turn_game import Turn, TurnGame

__all__ = [
    "UNBOUNDED",
    "Agent",
    "Batch",
    "Bot",
    "Breach",
    "BuiltinGame",
    "Clock",
    "Desk",
    "EngineGame",
    "EngineTable",
    "Failure",
    "Fault",
    "Follower",
    "Game",
    "GameError",
    "Gene",
    "InputError",
    "Move",
    "Note",
    "Notes",
    "Option",
    "Outcome",
    "Program",
    "ProgramAgent",
    "ProgramBot",
    "Record",
    "Referee",
    "Results",
    "Settings",
    "Speaker",
    "Starts",
    "Take",
    "Terms",
    "Transcript",
    "Turn",
    "TurnGame",
    "Value",
    "choice",
    "decode",
    "fingerprint_of",
    "flat",
    "gene",
    "nested",
    "rank",
]
