"""A race, as a kind of run."""

from ....ai.errors import InputError
from ...run.roster import Player
from ...spec.experiment import SprtSettings
from ...spec.reading import validated
from ...spec.resolver import Resolver
from ...spec.setup import Setup
from ..entrants import MAX_PLAYERS
from ..scheduled import ScheduledKind
from .tournament import RaceTournament, usual_games, usual_test


class RaceKind(ScheduledKind):
    """Its players are the base, the candidates and the opponents."""

    name, keys = "race", frozenset({"sprt"})

    def players(self, resolver: Resolver) -> list[Player]:
        experiment = resolver.experiment
        if not 2 <= len(experiment.entrants) <= MAX_PLAYERS:
            raise InputError(
                f"a race takes a base and from 1 to {MAX_PLAYERS - 1} candidates, as in "
                "`tiltyard race ghost quick a.json b.json`"
            )
        entrants = resolver.players(experiment.entrants, experiment.base("entrants"))
        taken = (player.label for player in entrants)
        return entrants + resolver.players(
            experiment.opponents, experiment.base("opponents"), taken
        )

    def compared(self, setup: Setup) -> list[Player]:
        return setup.players[: len(setup.experiment.entrants)]

    def complete(self, setup: Setup, resolver: Resolver) -> None:
        experiment, test = setup.experiment, usual_test(setup.experiment)
        if setup.table_seats == 1 and experiment.opponents:
            raise InputError("a game of one seat has no `opponents`")
        if experiment.scoring.by_score and experiment.sprt and experiment.sprt.model == "logistic":
            raise InputError("under a score, a race's bounds are in that score, or normalised")
        if experiment.sprt:
            given = experiment.sprt.model_dump(exclude_unset=True)
            usual = {"model": resolver.game.sprt_model, "beta": test.beta}
            test = validated(SprtSettings, usual | given, "sprt")
        if experiment.seeds is not None:
            setup.remarks.append("A race leaves `seeds` aside, as it needs seeds without end.")
        setup.experiment = experiment.model_copy(update={"sprt": test})
        setup.identity["candidates"] = len(experiment.entrants) - 1
        if self.budget(setup) < (least := self.fewest_games(setup)):
            raise InputError(f"--games must be at least {least} for each candidate to play")

    def lineups(self, setup: Setup) -> int:
        return setup.identity["candidates"] + bool(setup.experiment.opponents)

    def usual_games(self, setup: Setup) -> int:
        """A cap that a race all but never reaches."""
        return 20 * usual_games(setup)

    def outlook(self, setup: Setup, games: int) -> str:
        test, usual = setup.experiment.sprt or usual_test(setup.experiment), usual_games(setup)
        if test.model == "score":
            return ""
        cap = f" With only {games:,}, it can prove only a larger gain." if games < usual else ""
        return (
            f"This race looks for a gain of {test.elo1:g} rather than {test.elo0:g} {test.model} "
            f"Elo, which takes about {usual:,} games.{cap}"
        )

    def tournament(self, setup: Setup, games: int) -> RaceTournament:
        return RaceTournament(setup, games)
