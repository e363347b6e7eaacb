"""What a run has proven. It is decided here and stored, and every output only renders it."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any, Literal, Protocol, Self

from pydantic import BaseModel, ConfigDict

from .stats.intervals import ELO_LIMIT
from .stats.race import Status


class Claim(StrEnum):
    """What is proven of a player against an opponent."""

    STRONGER = "stronger"
    WEAKER = "weaker"
    ACCEPTED = "accepted"  # by a sequential test
    REJECTED = "rejected"
    NONE = "none"


class Reason(StrEnum):
    """Why nothing is claimed, or why games are worth less than their number."""

    TOO_CLOSE = "too_close"  # the interval includes zero, or the test has reached no bound
    UNFINISHED = "unfinished"  # a champion has yet to be verified
    UNCHANGED = "unchanged"  # the champion is the starting genome
    LOST_OWN_GAMES = "lost_own_games"  # a table's leader did not win against the second
    NO_GAMES = "no_games"
    ERRORS = "errors"  # crashes, time-outs or illegal moves could account for the result
    REPEATS = "repeats"
    FEW_OPENINGS = "few_openings"
    RUNS = "runs"  # games that were played one after another are too alike


# With one of these, the games say nothing about strength.
WITHHOLDING = frozenset(
    {Reason.NO_GAMES, Reason.ERRORS, Reason.REPEATS, Reason.FEW_OPENINGS, Reason.RUNS}
)


class Test(BaseModel):
    """A sequential test: whether the lead is `elo1`, or only `elo0`."""

    elo0: float
    elo1: float
    model: Literal["logistic", "normalised"]
    llr: float


class Verdict(BaseModel):
    """docs/statistics.md describes every field."""

    model_config = ConfigDict(frozen=True)

    claim: Claim = Claim.NONE
    gain_proven: bool = False
    reasons: tuple[Reason, ...] = ()  # empty unless the claim is "none"
    player: str = ""
    opponent: str = ""
    elo: float = 0  # the player's lead, with its 95% interval
    elo_low: float = -ELO_LIMIT
    elo_high: float = ELO_LIMIT
    games: int = 0
    samples: int = 0  # the independent samples that those games are worth
    discounts: tuple[Reason, ...] = ()  # why those are fewer than the pairs played
    errors: int = 0  # the player's own
    opponent_errors: int = 0
    look: int = 1
    anytime: bool = False  # whether the interval holds at all times, as that of a live run does
    exhausted: bool = False  # whether the run has stopped because it had nothing new to play
    test: Test | None = None
    candidates: int | None = None  # in a race, those that share the test's chance of a false gain

    @property
    def measures_strength(self) -> bool:
        return not WITHHOLDING.intersection(self.reasons)

    def without_claim(self, *reasons: Reason) -> Self:
        return self.model_copy(
            update={"claim": Claim.NONE, "gain_proven": False, "reasons": reasons}
        )


class Candidate(BaseModel):
    """How one candidate of a race stands. Its figures are those of its `proof`."""

    player: str
    status: Status
    games: int
    errors: int
    elo: float
    elo_low: float
    elo_high: float
    proof: Verdict


def judge(claim: Claim, too_few: bool, due_to_errors: bool, **figures: Any) -> Verdict:
    """`claim` is that of the interval or of the test, which allow for errors and discounts.

    `due_to_errors` says that errors decided most games, or would have made a claim if they counted.
    """
    verdict = Verdict(**figures)
    if not verdict.games:
        return verdict.without_claim(Reason.NO_GAMES)
    # A bot that always crashes also makes the games repeat, and is then the cause to name.
    if (claim == Claim.NONE or too_few) and due_to_errors:
        return verdict.without_claim(Reason.ERRORS)
    if too_few:
        return verdict.without_claim(*verdict.discounts)
    if claim == Claim.NONE:
        return verdict.without_claim(Reason.TOO_CLOSE)
    # A test with a negative `elo0` asks only whether a change is harmless.
    gains = claim == Claim.ACCEPTED and verdict.test is not None and verdict.test.elo0 >= 0
    return verdict.model_copy(
        update={"claim": claim, "gain_proven": gains or claim == Claim.STRONGER}
    )


def claim_of(elo_low: float, elo_high: float) -> Claim:
    if elo_low > 0:
        return Claim.STRONGER
    return Claim.WEAKER if elo_high < 0 else Claim.NONE


class AgainstOne(Protocol):
    """The result of a gauntlet's first player against one opponent."""

    @property
    def opponent(self) -> str: ...
    @property
    def elo_high(self) -> float: ...


def stronger_opponents(total: Verdict, lines: Iterable[AgainstOne]) -> list[str]:
    """The opponents in a gauntlet that have proven a lead of their own."""
    return [line.opponent for line in lines if line.elo_high < 0 and total.measures_strength]
