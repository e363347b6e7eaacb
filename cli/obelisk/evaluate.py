"""`tiltyard obelisk evaluate`"""

from json import dumps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ...evolution.run.progress import Progress
from .. import flags
from ..output import show, show_table
from .numbers import MAX_PLAYOUTS, Seed

COLUMNS = ["action", "loss", "std. error", "behind best", "std. error", "wins"]


def evaluate(
    players: Annotated[Path, Argument(metavar="PLAYERS.json", help="[names, states, history]")],
    constraints: Annotated[
        Path | None, Option(metavar="FILE", help="Forced first actions: [[seat, action], ...]")
    ] = None,
    samples: Annotated[
        int, Option(metavar="N", min=2, max=MAX_PLAYOUTS, help="Playouts per action.")
    ] = 1000,
    model: Annotated[str, Option(metavar="DIR", help="What `train` wrote.")] = "shipped",
    options: flags.Options = None,
    seed: Seed = 0,
    workers: flags.Workers = None,
    address: flags.Address = None,
    json: flags.Json = False,
) -> None:
    """Rank each player's actions in a position, by Monte Carlo with the network."""
    from ...ai.obelisk.model import read_model
    from ...evolution.obelisk import advice
    from ...evolution.obelisk.scenario import read_scenario
    from ...evolution.spec.experiment import Experiment
    from ...evolution.spec.games import resolve

    given = flags.parse_options(options)
    experiment = Experiment.load("obelisk", options=given, workers=workers, address=address)
    scenario = read_scenario(players, constraints, resolve(experiment).options)
    trials = advice.Trials(scenario, read_model(model), seed)
    report = advice.evaluate(trials, samples, experiment, Progress(True))
    if json:
        print(dumps(report))
    else:
        _show_advice(report)


def _show_advice(report: dict[str, Any]) -> None:
    show(f"Turn {report['turn']}, {report['samples']:,} playouts per action. Lower loss is better.")
    for player in report["players"]:
        forced = f", forced to play {player['forced']}" if player["forced"] else ""
        show(f"\n{player['seat']} {player['name']}: {player['status']}{forced}")
        if player["actions"]:
            show_table(COLUMNS, map(_row, player["actions"]))


def _row(valued: dict[str, Any]) -> list[str]:
    figures = (f"{valued[name]:.3f}" for name in ("loss", "error", "gap", "gap_error"))
    return [valued["action"], *figures, f"{valued['wins']:.0%}"]
