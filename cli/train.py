"""`tiltyard train`"""

from typing import Annotated

from typer import Option

from . import flags
from .output import conclude, resumable


def train(
    game: flags.Game,
    optimizer: Annotated[
        str | None, Option(metavar="NAME", help="auto (the default), spsa, cmaes or genetic.")
    ] = None,
    bot: Annotated[str | None, Option(metavar="NAME", help="A bot, or src:FILE, to tune.")] = None,
    start: Annotated[
        str | None, Option("--from", metavar="GENOME", help="Start from this genome file.")
    ] = None,
    opponents: Annotated[
        list[str] | None,
        Option("--opponent", metavar="PLAYER", help="Train against these, not in self-play."),
    ] = None,
    field: Annotated[
        list[str] | None,
        Option(metavar="PLAYER", help="Verify against these too. Training never meets them."),
    ] = None,
    games: flags.Games = None,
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
    details: Annotated[
        bool, Option("--details", help="Print every gene and every check, not only the summary.")
    ] = False,
    require_gain: flags.RequireGain = False,
    markdown: flags.Markdown = False,
    json: flags.Json = False,
) -> None:
    """Tune a bot's genes, and verify the champion on fresh seeds."""
    from ..evolution import api

    form = flags.form(json, markdown)
    with resumable():
        result = api.train(
            game,
            optimizer=optimizer,
            bot=bot,
            start=start,
            opponents=opponents,
            field=field,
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
    conclude(result, form, require_gain, result.details() if details else ())
