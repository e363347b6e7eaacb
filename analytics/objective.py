"""What makes one player better than another: its ranks, or its scores in one of three ways."""

import math
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from .stats.outcomes import Outcomes

Floats = NDArray[np.float64]
Name = Literal["rank", "score", "log-score", "relative"]

# Under `log-score`, a failed case counts as so many times worse than the worst other at its table.
FAILED_LOG_FACTOR = 10


class Values(NamedTuple):
    """By pair, and turned so that higher is better."""

    own: Floats  # the mean of one side
    others: Floats
    at_stake: Floats  # what one failed case would take from a side
    are_results: NDArray[np.bool_]  # whether its scores say no more than who won

    def pick(self, pairs: Any) -> "Values":
        return Values._make(column[pairs] for column in self)

    @property
    def leads(self) -> Floats:
        return self.own - self.others


class Objective(BaseModel):
    """Its fields are keys of an experiment. docs/scores.md describes them."""

    model_config = ConfigDict(frozen=True, extra="ignore")

    objective: Name = "rank"
    lower_is_better: bool = False
    failed_score: float | None = None
    unseen_failures: float = 0.1
    reference: dict[int, float] = {}  # by seed
    players: int | None = None

    @classmethod
    def of(cls, config: dict[str, Any]) -> Self:
        """From an experiment's keys, as a run stores them."""
        usual = "score" if config.get("players") == 1 else "rank"
        return cls.model_validate(config | {"objective": config.get("objective") or usual})

    @property
    def by_score(self) -> bool:
        return self.objective != "rank"

    @property
    def sign(self) -> int:
        return -1 if self.lower_is_better else 1

    def misfit(self, scores: Floats) -> NDArray[np.bool_]:
        """The scores that it cannot use. Under `log-score`, a 0 is a failed case."""
        if self.objective == "log-score" and self.lower_is_better:
            return scores <= 0
        return scores < 0 if self.objective in ("log-score", "relative") else scores != scores

    def shown(self, value: float) -> float:
        """A mean of values, as users know it."""
        return value if self.objective == "relative" else self.sign * value

    def values(
        self, outcomes: Outcomes, own: Any = slice(1), others: Any = slice(1, None)
    ) -> Values:
        """Of two sides, each given by its places in the lineup."""
        scores, (values, at_stake) = outcomes.scores, self.by_place(outcomes)
        sides = (values[..., side].mean(axis=(1, 2)) for side in (own, others))
        are_results = ((2 * scores == np.rint(2 * scores)) & (np.abs(scores) <= 1)).all(axis=(1, 2))
        return Values(*sides, at_stake, are_results)  # pyright: ignore[reportCallIssue]

    def by_place(self, outcomes: Outcomes) -> tuple[Floats, Floats]:
        """The values by pair, game and place, and by pair what is at stake."""
        scores, failed = outcomes.scores, outcomes.faults
        if not self.by_score:
            return self.sign * scores, np.zeros(len(scores))
        if self.players == 1:  # both games of a pair hold both cases, and only one has each fault
            failed = failed | failed[:, ::-1]
        if self.objective == "log-score":
            failed = failed | (scores <= 0)
        with np.errstate(divide="ignore", invalid="ignore"):
            values, of_failure = self._values(scores, failed, outcomes.seeds)
        values = np.where(failed, of_failure, values)
        at_stake = np.abs(values.max(axis=2) - of_failure[..., 0]).mean(axis=1)
        return values, at_stake if self.players == 1 else at_stake / scores.shape[1]

    def _values(self, scores: Floats, failed: Any, seeds: Any) -> tuple[Floats, Floats]:
        """Those of the scores, and by game that of a failed case."""
        stated, sign = self.failed_score, self.sign
        if self.objective == "relative":
            best = sign * np.where(failed, -np.inf, sign * scores).max(axis=2, keepdims=True)
            if self.reference:
                known = np.array([self.reference.get(s, np.nan) for s in seeds.ravel().tolist()])
                best = np.where(np.isnan(known), best.ravel(), known).reshape(best.shape)

            def relative(own: Any) -> Floats:
                ratios = np.where(own == best, 1, (own / best) ** sign)
                return np.nan_to_num(ratios, nan=0, posinf=1) * np.isfinite(best)

            return relative(scores), np.zeros_like(best) if stated is None else relative(stated)
        is_log = self.objective == "log-score"
        values = sign * (np.log(scores) if is_log else scores)
        worst = np.where(failed, np.inf, values).min(axis=2, keepdims=True)
        worst[np.isinf(worst)] = 0  # all have failed
        if stated is not None:
            return values, np.full_like(worst, sign * (math.log(stated) if is_log else stated))
        return values, worst - (math.log(FAILED_LOG_FACTOR) if is_log else np.abs(worst))


RANKS = Objective()
