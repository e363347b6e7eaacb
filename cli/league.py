"""`tiltyard league`"""

from . import flags
from .output import resumable, show_json, show_result


def league(
    game: flags.Game,
    entrants: flags.Entrants = None,
    games: flags.Games = None,
    minutes: flags.Minutes = None,
    players: flags.Seats = None,
    objective: flags.Objective = None,
    options: flags.Options = None,
    limits: flags.Limits = None,
    seed: flags.Seed = None,
    seeds: flags.Seeds = None,
    parallel_games: flags.Parallel = None,
    workers: flags.Workers = None,
    out: flags.Out = None,
    address: flags.Address = None,
    json: flags.Json = False,
) -> None:
    """Play everyone against everyone. Name one more later, and only its games are played."""
    from ..evolution import api

    with resumable():
        result = api.league(
            game,
            *entrants or (),
            games=games,
            minutes=minutes,
            players=players,
            objective=objective,
            options=flags.parse_options(options),
            limits=flags.parse_limits(limits),
            seed=seed,
            seeds=seeds,
            parallel_games=parallel_games,
            workers=workers,
            out=out,
            address=address,
        )
    (show_json if json else show_result)(result)
