"""The optimisers, by the name that an experiment gives them."""

from collections.abc import Callable
from typing import NamedTuple

from pydantic import BaseModel

from .auto.around import Around
from .auto.draws import Challenges, Duels
from .auto.optimizer import Auto, AutoSettings, needs_play_off
from .auto.steps import Steps
from .cmaes import Cmaes, CmaesSettings
from .genetic import Genetic, GeneticSettings
from .interface import Optimizer
from .probes import Recipe
from .sharing import Sharing, SharingSettings
from .spsa import Perturbations, Spsa, SpsaSettings


class OptimizerKind(NamedTuple):
    """`make` takes a space, a budget and settings; if `rated`, also the run's `GenePool`."""

    make: Callable[..., Optimizer]
    settings: type[BaseModel]
    rated: bool = False
    # By genes and duels. Not where the population is wanted, or the search can choose by itself.
    play_off: Callable[[int, int], bool] = lambda genes, duels: True
    recipes: tuple[type[Recipe], ...] = ()  # with which games in flight cost little memory


OPTIMIZERS = {
    "auto": OptimizerKind(
        Auto, AutoSettings, play_off=needs_play_off, recipes=(Steps, Duels, Challenges, Around)
    ),
    "spsa": OptimizerKind(Spsa, SpsaSettings, recipes=(Perturbations,)),
    "cmaes": OptimizerKind(Cmaes, CmaesSettings),
    "genetic": OptimizerKind(Genetic, GeneticSettings, rated=True),
    "sharing": OptimizerKind(Sharing, SharingSettings, rated=True, play_off=lambda *_: False),
}
