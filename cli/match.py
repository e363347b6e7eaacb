"""`tiltyard match`"""

from typing import Annotated

from typer import Option

from . import flags
from .output import conclude, resumable

Bounds = Annotated[
    tuple[float, float] | None,
    Option(metavar="ELO0 ELO1", help="Stop once the lead is shown to be ELO1 or only ELO0."),
]
Model = Annotated[
    str | None,
    Option("--sprt-model", metavar="NAME", help="logistic, or normalised, as for chess."),
]


def sprt_table(bounds: tuple[float, float] | None, model: str | None) -> dict[str, object] | None:
    given = {"elo0": bounds[0], "elo1": bounds[1]} if bounds else {}
    return {**given, **({"model": model} if model else {})} or None


def match(
    game: flags.Game,
    entrants: flags.Entrants = None,
    sprt: Bounds = None,
    sprt_model: Model = None,
    gauntlet: flags.Gauntlet = False,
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
    require_gain: flags.RequireGain = False,
    markdown: flags.Markdown = False,
    json: flags.Json = False,
) -> None:
    """Play the first player against the others, at one table or as a gauntlet."""
    from ..evolution import api

    form = flags.form(json, markdown)
    with resumable():
        result = api.match(
            game,
            *entrants or (),
            sprt=sprt_table(sprt, sprt_model),
            gauntlet=gauntlet or None,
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
    conclude(result, form, require_gain)
