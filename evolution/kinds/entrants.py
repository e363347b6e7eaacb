"""A match and a league, as kinds of run. Both play the entrants that the user names."""

import hashlib
import json

from ...ai.errors import InputError
from ...analytics.stats.intervals import provable_elo
from ..run.roster import Player
from ..run.run import Run
from ..spec.experiment import SprtSettings
from ..spec.reading import validated
from ..spec.resolver import Resolver
from ..spec.seeds import listed_seeds
from ..spec.setup import Setup
from .scheduled import ScheduledKind
from .tournaments.gauntlet import Gauntlet
from .tournaments.league import League
from .tournaments.match import Match

MAX_PLAYERS = 256


class EntrantsKind(ScheduledKind):
    """Its lineups are fixed, so it can play a list of seeds."""

    def players(self, resolver: Resolver) -> list[Player]:
        entrants = resolver.experiment.entrants or list(resolver.experiment.engines)
        if not 2 <= len(entrants) <= MAX_PLAYERS:
            raise InputError(
                f"a {self.name} takes from 2 to {MAX_PLAYERS} players, not {len(entrants)}, "
                f"as in `tiltyard {self.name} ghost default quick`"
            )
        return resolver.players(entrants, resolver.experiment.base("entrants"))

    def compared(self, setup: Setup) -> list[Player]:
        return setup.players

    def complete(self, setup: Setup, resolver: Resolver) -> None:
        """A list of seeds is the budget. `--games` may cut it short, but a file's is set aside."""
        if (experiment := setup.experiment).seeds is None:
            return
        if experiment.minutes:
            raise InputError("a list of seeds is a budget already. Leave out `minutes`.")
        setup.listed_seeds = seeds = listed_seeds(experiment.seeds, experiment.base("seeds"))
        if (starts := setup.game.traits.starts) and max(seeds) >= starts.size:
            raise InputError(f"{starts.what}, numbered from 0, so there is no seed {max(seeds)}")
        digest = hashlib.sha256(json.dumps(seeds).encode()).hexdigest()[:16]
        setup.identity["seeds"] = f"a list of {len(seeds)}, {digest}"
        most = len(seeds) * setup.seats * self.lineups(setup)
        games = experiment.games if experiment.games and "games" in experiment.overridden else most
        if games > most:
            raise InputError(f"these seeds make {most:,} games, not {games:,}. Leave out --games.")
        setup.experiment = experiment.model_copy(update={"games": games})


class MatchKind(EntrantsKind):
    """It is a gauntlet if the user says so, or if its players do not fit one table."""

    name, keys = "match", frozenset({"sprt"})

    def usual_seats(self, resolver: Resolver, players: int) -> int:
        return players if _share_a_table(resolver, players) else resolver.game.min_seats

    def complete(self, setup: Setup, resolver: Resolver) -> None:
        experiment, players = setup.experiment, len(setup.players)
        if experiment.sprt and experiment.scoring.by_score:
            raise InputError(
                "under a score, a sequential test is a race: `tiltyard race GAME OLD NEW`"
            )
        if (sprt := experiment.sprt) and "model" not in sprt.model_fields_set:
            given = sprt.model_dump() | {"model": resolver.game.sprt_model}
            sprt = validated(SprtSettings, given, "sprt")
            setup.experiment = experiment.model_copy(update={"sprt": sprt})
        if players > 2 and not _share_a_table(resolver, players):
            setup.identity["gauntlet"] = True
        elif players > 2 and not experiment.players:
            setup.remarks.append(
                f"All {players} play at one table. For one opponent at a time, add --gauntlet."
            )
        super().complete(setup, resolver)
        if self.budget(setup) < (least := self.fewest_games(setup)):
            raise InputError(f"--games must be at least {least} to meet each opponent")

    def lineups(self, setup: Setup) -> int:
        return len(setup.players) - 1 if "gauntlet" in setup.identity else 1

    def usual_games(self, setup: Setup) -> int:
        usual = 2 * (setup.openings or 500) if setup.table_seats == 1 else 1000
        return max(usual * self.lineups(setup), 100_000 if setup.experiment.sprt else 0)

    def outlook(self, setup: Setup, games: int) -> str:
        if setup.experiment.sprt or setup.experiment.scoring.by_score:
            return ""
        return f"{games:,} games can prove a lead of about {provable_elo(games):.0f} Elo or more."

    def tournament(self, setup: Setup, games: int) -> Match:
        return (Gauntlet if "gauntlet" in setup.identity else Match)(setup, games)


class LeagueKind(EntrantsKind):
    """Every entrant against every other."""

    name, takes_newcomers = "league", True

    def lineups(self, setup: Setup) -> int:
        """With over two seats, a pairing has two."""
        return _pairings(len(setup.players)) * (1 if setup.seats == 2 else 2)

    def usual_games(self, setup: Setup) -> int:
        each = 2 * setup.openings if setup.table_seats == 1 and setup.openings else 200
        return _pairings(len(setup.players)) * max(each, 2 * setup.seats)

    def stored_budget(self, setup: Setup, run: Run) -> int:
        """Unless the user names a budget, a newcomer plays as much as the rest."""
        games, stored = super().stored_budget(setup, run), run.writer.manifest
        if not (run.work and stored) or setup.experiment.games:
            return games
        before = len(stored.run.identity["players"])
        return games * _pairings(len(setup.players)) // _pairings(before)

    def tournament(self, setup: Setup, games: int) -> League:
        return League(setup, games)


def _share_a_table(resolver: Resolver, players: int) -> bool:
    experiment, game = resolver.experiment, resolver.game
    most = experiment.players or game.usual_most_seats or game.max_seats
    fits = players <= most and (experiment.players or players) not in game.barred_seats
    return fits and not experiment.gauntlet


def _pairings(players: int) -> int:
    return players * (players - 1) // 2
