"""The default optimiser. It goes through stages, and the results of each choose the next.

    scouting ─┬─ steep ─────────────────────────► climb
              └─ survey ─┬─ cycles ─────────────► response
                         ├─ none, few genes ────► climb
                         └─ none, many genes ───► scan

On a middling budget, the survey is a single scan that takes all of it. A small budget goes to an
ascent instead of all these or, in a game of one seat, to a regression or a climb.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict

from ...run.state import State
from ..interface import Budget, Optimizer
from ..probes import Probes, Recipe
from ..space import Floats, Space
from . import regression
from .ascent import Ascent
from .climb import Climb
from .regression import Regression
from .scan import Response, Scan
from .scouting import Scouting
from .steps import Steps
from .survey import Survey

# A budget is small with fewer duels than these, or than these for each gene.
FEW_DUELS, FEW_DUELS_PER_GENE = 4500, 200
# With more genes than this, a probe that strays far in some of them would be no contest.
MOST_GENES_SCANNED = 128
# With so few, a budget can place each gene more finely than a scan's levels.
FEW_GENES = 8
SCOUTING_DUELS, SCOUTING_SHARE = 100, 0.05
# A survey takes this share of the budget, if that is enough for two scans.
SURVEY_SHARE, MOST_SCANS, SCAN_DUELS_PER_GENE = 0.4, 4, 200
MOST_REGRESSION_DUELS = 2 * FEW_DUELS  # it keeps every case, so a budget that grows outgrows it
MEETING_SHARE, MOST_MEETING_DUELS = 0.04, 10_000


def is_small(genes: int, duels: int) -> bool:
    """Whether a budget goes to an ascent."""
    return duels < max(FEW_DUELS, FEW_DUELS_PER_GENE * genes)


def needs_play_off(genes: int, duels: int) -> bool:
    """An ascent's answer has had to overcome the start, on more games than a play-off has."""
    return not is_small(genes, duels)


class AutoSettings(BaseModel):
    """There is nothing to set."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class Stage(NamedTuple):
    """What a stage is made from. It is stored as a list, so its order is part of the format."""

    name: str
    began: int  # duels before it
    length: int | None = None  # None lasts as long as the budget, even one that grows
    scans: int = 0  # of a survey
    meeting: int = 0  # the last duels of a survey
    origin: Floats | None = None  # in the place of the start
    field: Floats | None = None  # of a response


class Auto:
    """The default `Optimizer`."""

    def __init__(self, space: Space, budget: Budget, settings: AutoSettings) -> None:
        self._space, self._budget, self._asked, self._told = space, budget, 0, 0
        self._enter(self._first_stage())

    def ask(self, duels: int, rng: np.random.Generator) -> Probes | Recipe | None:
        if isinstance(self._method, Ascent) and (first := self._first_stage()).name != "ascent":
            if self._told < self._asked:
                return None
            self._enter(first)  # the budget has grown
        elif isinstance(self._method, Regression) and self._asked >= MOST_REGRESSION_DUELS:
            if self._told < self._asked:
                return None
            self._enter(Stage("climb", self._asked, origin=self._method.best()))
        while (length := self._stage.length) is not None:
            if left := self._stage.began + length - self._asked:
                duels = min(duels, left)
                break
            if self._told < self._asked:
                return None
            self._advance()
        if probes := self._method.ask(duels, rng):
            self._asked += len(probes)
        return probes

    def tell(
        self, probes: Probes | Recipe, scores: Floats, signals: Mapping[str, Floats] = {}
    ) -> None:
        """`signals` are further measures of the duels, for an ascent or a regression."""
        if isinstance(self._method, Ascent):
            assert isinstance(probes, Steps)
            self._method.tell(probes, scores, signals)
        elif isinstance(self._method, Regression):
            assert isinstance(probes, Probes)
            self._method.tell(probes, scores, signals)
        else:
            self._method.tell(probes, scores)
        self._told += len(scores)

    def best(self) -> Floats:
        return self._method.best()

    def state(self) -> State:
        stage = [list(self._stage), self._method.state()]
        return {"stage": stage, "duels": [self._asked, self._told]}

    def restore(self, state: State) -> None:
        (stage, method), (self._asked, self._told) = state["stage"], state["duels"]
        self._enter(Stage(*stage))
        self._method.restore(method)
        ends = self._stage.began + (self._stage.length or 0)
        if isinstance(self._method, Survey) and ends > self._budget.pairs:  # which has shrunk
            self._pool(self._method)

    def _first_stage(self) -> Stage:
        genes, left = len(self._space), self._budget.pairs - self._asked
        if is_small(genes, left):
            if not self._budget.is_one_seat:
                return Stage("ascent", self._asked)
            # A solver's scores say enough for a model, and its start may be far from the best.
            return Stage("regression" if regression.suits(self._space) else "climb", self._asked)
        if genes > MOST_GENES_SCANNED:
            return Stage("climb", self._asked)
        return Stage("scouting", self._asked, min(SCOUTING_DUELS, int(SCOUTING_SHARE * left)))

    def _advance(self) -> None:
        ended, now = self._method, self._told
        if not isinstance(ended, Survey):
            steep = isinstance(ended, Scouting) and ended.steep
            self._enter(Stage("climb", now) if steep else self._survey())
        # A response compares its probes within a round, which must have room for that.
        elif ended.cyclic() and self._budget.round_pairs > 1:
            self._enter(Stage("response", now, origin=ended.best(), field=ended.field))
        elif len(self._space) <= FEW_GENES and self._budget.pairs > 2 * now:
            self._enter(Stage("climb", now, origin=ended.best()))
        else:
            self._pool(ended)

    def _pool(self, survey: Survey) -> None:
        self._enter(Stage("scan", self._stage.began))
        assert isinstance(self._method, Scan)
        self._method.pool(survey.scans)

    def _survey(self) -> Stage:
        left = max(self._budget.pairs - self._told, 1)
        duels = int(SURVEY_SHARE * left)
        scans = min(duels // (SCAN_DUELS_PER_GENE * len(self._space)), MOST_SCANS)
        if scans < 2:
            return Stage("survey", self._told, left, scans=1)
        # Opponents are a field already, and the sides of a duel against them never meet.
        meeting = min(int(MEETING_SHARE * left), MOST_MEETING_DUELS) * self._budget.self_play
        return Stage("survey", self._told, duels + meeting, scans, meeting)

    def _enter(self, stage: Stage) -> None:
        self._stage, duels = stage, stage.length or max(self._budget.pairs - stage.began, 1)
        space = self._space if stage.origin is None else self._space.starting_at(stage.origin)
        if stage.name == "scouting":
            self._method: Optimizer | Regression = Scouting(space)
        elif stage.name == "ascent":
            self._method = Ascent(space, self._budget._replace(pairs=duels))
        elif stage.name == "regression":
            self._method = Regression(space)
        elif stage.name == "survey":
            self._method = Survey(space, duels - stage.meeting, stage.scans)
        elif stage.name == "scan":
            self._method = Scan(space, duels)
        elif stage.field is not None:
            self._method = Response(space, duels, stage.field)
        else:
            self._method = Climb(space, self._budget._replace(pairs=duels))
