"""The kinds of run that begin from an experiment alone, by name. An arena is made beforehand."""

from ..spec.experiment import Experiment
from ..spec.setup import Setup
from .entrants import LeagueKind, MatchKind
from .race.kind import RaceKind
from .train import TrainKind

KINDS = {kind.name: kind for kind in (TrainKind(), MatchKind(), LeagueKind(), RaceKind())}


def set_up(kind: str, experiment: Experiment) -> Setup:
    return KINDS[kind].set_up(experiment)
