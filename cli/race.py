"""`tiltyard race`"""

from typing import Annotated

from typer import Argument, Option

from . import flags
from .match import Model, sprt_table
from .output import conclude, resumable

DecideAll = Annotated[
    bool, Option("--all", help="Go on until every candidate is proven or rejected.")
]


def race(
    game: flags.Game,
    entrants: Annotated[
        list[str] | None,
        Argument(metavar="BASE CANDIDATE...", help="Players, as for match. The first is the base."),
    ] = None,
    opponents: Annotated[
        list[str] | None,
        Option(
            "--opponent", metavar="PLAYER", help="Measure the base and all candidates on these."
        ),
    ] = None,
    sprt: Annotated[
        tuple[float, float] | None,
        Option(metavar="ELO0 ELO1", help="Look for a gain of ELO1, not ELO0. Default: 0 20."),
    ] = None,
    sprt_model: Model = None,
    decide_all: DecideAll = False,
    games: Annotated[int | None, Option(metavar="N", help="Play at most so many games.")] = None,
    minutes: flags.Minutes = None,
    players: flags.Seats = None,
    objective: flags.Objective = None,
    options: flags.Options = None,
    limits: flags.Limits = None,
    seed: flags.Seed = None,
    parallel_games: flags.Parallel = None,
    workers: flags.Workers = None,
    out: flags.Out = None,
    address: flags.Address = None,
    require_gain: flags.RequireGain = False,
    markdown: flags.Markdown = False,
    json: flags.Json = False,
) -> None:
    """Find the best of several candidates, and prove it against the base."""
    from ..evolution import api

    form = flags.form(json, markdown)
    with resumable():
        result = api.race(
            game,
            *entrants or (),
            opponents=opponents,
            sprt=sprt_table(sprt, sprt_model),
            decide_all=decide_all or None,
            games=games,
            minutes=minutes,
            players=players,
            objective=objective,
            options=flags.parse_options(options),
            limits=flags.parse_limits(limits),
            seed=seed,
            parallel_games=parallel_games,
            workers=workers,
            out=out,
            address=address,
        )
    conclude(result, form, require_gain)
