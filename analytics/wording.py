"""Intervals and rates in words, the same on a page and in a terminal."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .stats.intervals import ELO_LIMIT
from .stats.looks import z_at
from .stats.race import Status
from .verdict import Candidate, Claim, Gain, Reason, Verdict

NAMES_SHOWN = 5
EFFECTS_CANNOT_TELL = (
    "Not proven is not dead: such a gene may be worth as much as the ends of its interval. An "
    "effect is a mean over the genomes tried, so it can miss genes that work only together."
)
SCORE_NAMES = {"rank": "score", "score": "score", "log-score": "log score"}
SCORE_NAMES["relative"] = "relative score"
_NO_CHECKPOINT = (
    "There are no figures until a checkpoint has played the best genome against the start."
)
_DISCOUNTS = {
    Reason.FEW_OPENINGS: (
        "there are too few openings for so many games, and the games from one opening are alike",
        "Give the game more openings, such as a larger `book`, or more input files.",
    ),
    Reason.REPEATS: (
        "the games repeat, and a game that is played again counts once",
        "Make the game depend on its seed, for instance by a random opening.",
    ),
    Reason.RUNS: (
        "the games come in runs, and those that were played together are alike",
        "A referee or bot that seeds itself from the clock should use the game's seed.",
    ),
}


def one_sided(low: float, high: float) -> str | None:
    """All that can be said of an Elo with no bound on one side, as after a clean sweep."""
    match low > -ELO_LIMIT, high < ELO_LIMIT:
        case True, False:
            return f"at least {math.floor(low):+,}"
        case False, True:
            return f"at most {math.ceil(high):+,}"
        case False, False:
            return "unknown"
    return None


def elo_text(elo: float, low: float, high: float, digits: int = 0, form: str = "({} to {})") -> str:
    if bound := one_sided(low, high):
        return f"{bound} Elo"
    middle, *ends = (f"{value:+z,.{digits}f}" for value in (elo, low, high))
    return f"{middle} Elo {form.format(*ends)}"


def amounts(values: Iterable[float], step: float, sign: str = "") -> list[str]:
    """Scores, with the decimals that show a tenth of this step."""
    decimals = min(max(1 - math.floor(math.log10(step)), 0), 9) if step > 0 else 2
    return [f"{value:{sign}z,.{decimals}f}" for value in values]


def gain_text(gain: float, low: float, high: float, form: str = "({} to {})") -> str:
    middle, *ends = amounts((gain, low, high), high - low, "+")
    return f"{middle} {form.format(*ends)}"


def means_text(gain: Gain) -> str:
    means = amounts((gain.mean, gain.opponent_mean), gain.gain_high - gain.gain_low)
    return "Mean {}: {} against {}".format(SCORE_NAMES[gain.objective], *means)


def margin_text(verdict: Verdict, digits: int = 0) -> str:
    """The player's lead with its interval, in the unit of the claim."""
    if gain := verdict.gain:
        lead = gain_text(gain.gain, gain.gain_low, gain.gain_high)
        return f"{lead} in {SCORE_NAMES[gain.objective]}"
    return elo_text(verdict.elo, verdict.elo_low, verdict.elo_high, digits)


def rate_text(rate: float) -> str:
    """With at least two digits, so that a slow run does not seem to stand still."""
    decimals = max(0, 1 - math.floor(math.log10(rate))) if rate > 0 else 0
    return f"{rate:,.{decimals}f}"


def hours_text(seconds: float) -> str:
    """To two digits."""
    return rate_text(float(f"{seconds / 3600:.2g}"))


def counted(number: int, thing: str, plural: str = "") -> str:
    return f"{number:,} {thing if number == 1 else plural or thing + 's'}"


def errors_text(errors: int) -> str:
    return counted(errors, "crash, time-out or illegal move", "crashes, time-outs or illegal moves")


def voids_text(voids: int) -> str:
    return f"{counted(voids, 'game, which counts', 'games, which count')} for nobody"


def losses_text(player: str, opponents: Sequence[str]) -> str:
    """For a gauntlet, whose total says nothing of any one opponent."""
    names = ", ".join(opponents[:NAMES_SHOWN])
    more = f" and {len(opponents) - NAMES_SHOWN:,} more" if opponents[NAMES_SHOWN:] else ""
    return f"In their own games, {player} is weaker than {names}{more}."


def field_verdict(low: float, high: float) -> str:
    if low > 0:
        return "A gain against the field is proven."
    if high < 0:
        return "Against the field, the champion is weaker than the start."
    return "No gain against the field is proven."


def headline(verdict: Verdict, of_training: bool) -> str:
    """The verdict in a few words, without a full stop."""
    player, opponent, reasons = verdict.player, verdict.opponent, verdict.reasons
    if Reason.UNFINISHED in reasons:
        return "Not verified yet"
    if Reason.NO_GAMES in reasons and verdict.anytime:
        return f"No games yet between {player} and {opponent}" if player else "No games yet"
    if not verdict.measures_strength:
        return "No verdict on strength"
    if verdict.candidates:
        return _race_headline(verdict)
    if verdict.test:
        decision = "undecided" if verdict.claim == Claim.NONE else verdict.claim
        return f"SPRT {decision}: {player} against {opponent}"
    if of_training and verdict.claim != Claim.WEAKER:
        return "The gain is proven" if verdict.gain_proven else "No gain is proven"
    if verdict.claim != Claim.NONE:
        return f"{player} is {verdict.claim} than {opponent}"
    yet = " yet" if verdict.anytime else ""
    return f"No difference is proven{yet} between {player} and {opponent}"


def _race_headline(verdict: Verdict) -> str:
    if verdict.claim != Claim.ACCEPTED:
        return f"No candidate is proven stronger than {verdict.opponent}"
    how = "stronger" if verdict.gain_proven else "not much weaker"
    return f"{verdict.player} is the best candidate, and {how} than {verdict.opponent}"


def candidate_finding(candidate: Candidate) -> str:
    """What its status means."""
    proof, test = candidate.proof, candidate.proof.test
    assert test
    unit = "Elo" if test.model == "logistic" else "normalised Elo"
    unit = "in score" if test.model == "score" else unit
    if Reason.ERRORS in proof.reasons or 2 * proof.errors > proof.games:
        return "errors decided its games"
    if proof.exhausted:
        return "its games only repeat"
    if proof.claim == Claim.ACCEPTED:
        return "stronger" if proof.gain_proven else f"gains more than {test.elo0:g} {unit}"
    if candidate.status == Status.BEHIND:
        return "not clearly above the winner"
    if (proof.gain.gain_high if proof.gain else proof.elo_high) < 0:
        return "weaker"
    is_rejected = candidate.status == Status.REJECTED
    return f"gains less than {test.elo1:g} {unit}" if is_rejected else "too few games to tell"


def in_order_of_merit(candidates: Iterable[Candidate]) -> list[Candidate]:
    order = (Status.WINNER, Status.PROVEN, Status.UNDECIDED, Status.BEHIND, Status.REJECTED)
    return sorted(candidates, key=lambda c: (order.index(c.status), -(c.gain or c.elo)))


def explanation(verdict: Verdict) -> list[str]:
    """The sentences that follow the headline."""
    if not verdict.measures_strength:
        return [doubt[0].upper() + doubt[1:] for doubt in doubts(verdict)]
    if not verdict.games:
        return [_NO_CHECKPOINT] if Reason.UNFINISHED in verdict.reasons else []
    lead = margin_text(verdict, 1)
    level = "95% at all times" if verdict.anytime else "95%"
    games = counted(verdict.games, "game")
    lines = [f"{verdict.player} against {verdict.opponent}: {lead}, {level}, from {games}."]
    if gain := verdict.gain:
        lines.append(f"{means_text(gain)}.")
        if gain.unless_failures and verdict.claim == Claim.NONE:
            lines.append(
                "A failure too rare to have been seen could undo this. Play more games or, if "
                "neither player can fail, set unseen_failures = 0."
            )
    if (verdict.candidates or 0) > 1 and verdict.claim == Claim.ACCEPTED:
        lines.append(f"The proof allows for having tried {verdict.candidates} candidates.")
    elif (test := verdict.test) and not verdict.candidates:
        lines.append(
            f"The LLR for {test.elo1:g} rather than {test.elo0:g} {test.model} Elo is "
            f"{test.llr:.2f}. The test goes by that, and not by the interval."
        )
    if Reason.UNCHANGED in verdict.reasons:
        lines.append("The search found nothing better, so the champion is the starting genome.")
    if Reason.LOST_OWN_GAMES in verdict.reasons:
        lines.append(f"But in their own games, {verdict.player} did not beat {verdict.opponent}.")
    if Reason.UNFINISHED in verdict.reasons:
        lines.append("Only the whole verification, on fresh seeds, is proof.")
    return lines


def doubts(verdict: Verdict) -> list[str]:
    """Whatever has voided the verdict or widened its interval. Each begins in lower case."""
    if Reason.NO_GAMES in verdict.reasons:
        return [] if verdict.anytime else ["every game was void."]
    if Reason.ERRORS in verdict.reasons:
        # In an arena, one of the two may have made its errors in far more games.
        fit = max(verdict.errors, verdict.opponent_errors) <= verdict.games
        games = f", in {counted(verdict.games, 'game')}" if fit else ""
        return [
            f"errors could account for the result: {verdict.player} made {verdict.errors:,} and "
            f"{verdict.opponent} {verdict.opponent_errors:,}{games}."
        ]
    found = []
    if causes := [words for reason, words in _DISCOUNTS.items() if reason in verdict.discounts]:
        (cause, cure), worth = causes[0], counted(verdict.samples, "independent sample")
        stop = (
            " The run has stopped, since it had nothing new to play." if verdict.exhausted else ""
        )
        found.append(f"{cause}. {counted(verdict.games, 'game')} are worth {worth}.{stop} {cure}")
    elif verdict.exhausted:
        found.append("the games repeat, so the run has stopped: it had nothing new to play.")
    if (own := verdict.scores) and not verdict.gain and _point_apart(verdict.elo, own):
        found.append(
            f"the scores point the other way than the ranks. {means_text(own)}. If your contest "
            'adds scores up, set objective = "score".'
        )
    if verdict.look > 1 and not verdict.anytime:
        found.append(
            f"this is a repeated look, number {verdict.look}, so its intervals are "
            f"{z_at(verdict.look) / z_at(1) - 1:.0%} wider. `match --sprt` needs no such allowance."
        )
    return found


def _point_apart(elo: float, scores: Gain) -> bool:
    return (elo > 0 and scores.gain_high < 0) or (elo < 0 and scores.gain_low > 0)


def warnings_beside(verdict: Verdict, warnings: Iterable[str]) -> list[str]:
    """The verdict's doubts and these warnings, except what its `explanation` says already."""
    own = doubts(verdict)
    others = [warning for warning in warnings if warning not in own]
    return own + others if verdict.measures_strength else others


def effect_words(effect: Mapping[str, Any]) -> str:
    """Which way a gene helps. `effect` is a row of the view `effects`."""
    if not effect["matters"]:
        return "not proven"
    best = effect["best"]
    words = {
        "on": "on helps",
        "off": "on harms",
        "higher": "higher helps",
        "lower": "lower helps",
        "between": f"best near {best}",
        "choice": f"{best} is best",
    }
    return words.get(effect["direction"], "matters")


def effect_interval(effect: Mapping[str, Any]) -> tuple[int, int]:
    """In whole Elo. It excludes zero just if the gene matters, even after rounding."""
    low, high = math.floor(effect["elo_low"]), math.ceil(effect["elo_high"])
    if not effect["matters"]:
        return low, high
    return (max(low, 1), high) if effect["elo"] > 0 else (low, min(high, -1))


def lead_text(verdict: Verdict) -> str:
    """For a line of progress."""
    if not verdict.games or not verdict.measures_strength:
        return "no verdict yet"
    return f"{verdict.player} {margin_text(verdict)} against {verdict.opponent}"
