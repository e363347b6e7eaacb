"""`tiltyard submit`"""

import shlex
import sys
from enum import StrEnum
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ..ai.errors import InputError
from ..analytics.store.locations import open_store
from . import flags
from .cluster import start_if_down
from .jobs import follow_to_end
from .match import Bounds, Model, sprt_table
from .output import say, show
from .reaching import ClusterFile, Url, cluster_name, open_cluster, reach

if TYPE_CHECKING:
    from ..evolution.jobs.submission import Pipeline
    from ..evolution.spec.setup import Setup

PIPELINE_COST = "Its log will estimate each stage's cost in core-hours."


class JobKind(StrEnum):
    """What a job can run."""

    train = "train"
    match = "match"
    league = "league"
    arena = "arena"
    pipeline = "pipeline"


Out = Annotated[
    str | None,
    Option("--out", metavar="DIR", help="The run's folder on the cluster, s3://… or gs://…."),
]
Workers = Annotated[
    int | None, Option(metavar="N", help="Exactly this many. Default: what the work can use.")
]


def submit(
    game: Annotated[
        str,
        Argument(metavar="GAME|FILE.toml|DIR", help="A game's name, an experiment or an arena."),
    ],
    entrants: flags.Entrants = None,
    kind: Annotated[JobKind, Option(case_sensitive=False, help="What to run.")] = JobKind.train,
    address: Url = None,
    cluster: ClusterFile = None,
    follow: Annotated[bool, Option("--follow", help="Show the log until the job ends.")] = False,
    optimizer: Annotated[str | None, Option(metavar="NAME", help="As for train.")] = None,
    bot: Annotated[str | None, Option(metavar="NAME", help="As for train.")] = None,
    start: Annotated[str | None, Option("--from", metavar="GENOME", help="As for train.")] = None,
    opponents: Annotated[
        list[str] | None, Option("--opponent", metavar="PLAYER", help="As for train.")
    ] = None,
    field: Annotated[list[str] | None, Option(metavar="PLAYER", help="As for train.")] = None,
    sprt: Bounds = None,
    sprt_model: Model = None,
    gauntlet: flags.Gauntlet = False,
    games: flags.Games = None,
    minutes: flags.Minutes = None,
    players: flags.Seats = None,
    options: flags.Options = None,
    limits: flags.Limits = None,
    seed: flags.Seed = None,
    seeds: flags.Seeds = None,
    parallel_games: flags.Parallel = None,
    workers: Workers = None,
    max_workers: Annotated[int | None, Option(metavar="N", help="At most this many.")] = None,
    max_hours: Annotated[float | None, Option(metavar="H", help="Stop after this long.")] = None,
    max_machine_hours: Annotated[
        float | None, Option(metavar="H", help="Stop once a cloud has billed this much.")
    ] = None,
    max_cost: Annotated[
        float | None, Option(metavar="MONEY", help="The same, by the prices in the cluster file.")
    ] = None,
    priority: Annotated[int, Option(metavar="N", help="A higher one gets its cores first.")] = 0,
    queue: Annotated[
        bool, Option("--queue", help="Wait for earlier jobs, and for any of higher priority.")
    ] = False,
    webhook: Annotated[
        str | None,
        Option(metavar="URL", envvar="TILTYARD_WEBHOOK", help="Post the outcome there, as JSON."),
    ] = None,
    up: Annotated[bool, Option("--up", help="Start the cluster if it is down.")] = False,
    out: Out = None,
    estimate: Annotated[
        bool, Option("--estimate", help="Only say what it may cost, and submit nothing.")
    ] = False,
    json: flags.Json = False,
) -> None:
    """Start a run on a cluster, where it goes on without this machine. Repeat it to resume."""
    from ..cluster.jobs.options import JobOptions
    from ..cluster.machines.file import checked
    from ..evolution.jobs import costs
    from ..evolution.jobs.submission import Submission

    if "://" in game:  # nothing else can be submitted from a bucket
        kind = JobKind.arena
    if kind == JobKind.train and entrants:
        raise InputError("training takes no players. Add --kind match or --kind league.")
    if kind != JobKind.match and (sprt or sprt_model or gauntlet):
        raise InputError(f"--{'gauntlet' if gauntlet else 'sprt'} needs --kind match")
    if kind == JobKind.train and seeds is not None:
        raise InputError("--seeds needs --kind match or --kind league")
    if kind != JobKind.train and (optimizer or bot or start or opponents or field):
        raise InputError("--optimizer, --bot, --from, --opponent and --field need --kind train")
    given = {"max_machine_hours": max_machine_hours, "max_cost": max_cost, "webhook": webhook}
    job_options = checked(JobOptions, given | {"priority": priority, "queue": queue}, "")
    name = cluster_name(address, cluster)
    machines = open_cluster(name) if name else None
    fleet = machines and machines.fleet()
    if (max_machine_hours or max_cost) and not (machines and machines.is_cloud):
        raise InputError("--max-machine-hours and --max-cost need --cluster with a cloud's file")
    run = {
        "entrants": entrants or None,
        "optimizer": optimizer,
        "bot": bot,
        "start": start,
        "opponents": opponents,
        "field": field,
        "sprt": sprt_table(sprt, sprt_model),
        "gauntlet": gauntlet or None,
        "players": players,
        "options": flags.parse_options(options),
        "limits": flags.parse_limits(limits),
        "seed": seed,
        "seeds": seeds,
        "minutes": minutes,
        "out": out,
    }
    effort = {"games": games, "parallel_games": parallel_games, "max_hours": max_hours}
    effort |= {"workers": workers, "max_workers": max_workers}
    if kind == JobKind.pipeline:
        submission, cost = _pipeline(game, run | effort), PIPELINE_COST
    else:
        setup = _setup(game, kind, run, effort)
        submission = Submission(setup, json)
        for remark in filter(None, (*setup.remarks, str(setup.files))):
            say(remark)
        if costs.can_be_timed(setup):
            say("Timing a few games here. A built-in game compiles first, once per machine.")
        cost = costs.estimate(setup, fleet)
    if estimate:
        show(dumps({"estimate": cost}) if json else cost)
        return
    say(cost)
    if name and machines:
        start_if_down(name, machines, up)
    with reach(address, cluster) as jobs:
        if machines:
            jobs.supervise(machines.is_cloud)
        if max_cost and not (
            (state := jobs.cluster()) and state.spending and state.spending.prices
        ):
            raise InputError(
                f"--max-cost needs `prices`. Add them to {name}, and repeat `cluster up`."
            )
        job = submission.send(jobs, job_options)
        show(dumps({"job": job}) if json else job)
        sys.stdout.flush()
        if follow:
            follow_to_end(jobs, jobs.get(job), sys.stderr if json else sys.stdout)
        elif not json:
            where = ["--address", address] if address else ["--cluster", cluster] if cluster else []
            command = shlex.join(["tiltyard", "jobs", "logs", job, "--follow", *where])
            say(f"Submitted. To watch it: {command}")


def _setup(game: str, kind: JobKind, run: dict[str, Any], effort: dict[str, Any]) -> "Setup":
    from ..evolution.kinds.arena.kind import set_up_arena
    from ..evolution.kinds.registry import set_up
    from ..evolution.spec.experiment import Experiment
    from ..evolution.spec.observing import observed

    if kind != JobKind.arena:
        experiment = Experiment.load(game, **run, **effort)
        return observed(set_up(kind.value, experiment.model_copy(update={"submitted": True})), say)
    if any(value is not None for value in run.values()):
        raise InputError(
            "an arena has its own folder, settings and bots. Its job takes only --games, "
            "--parallel-games, --workers, --max-workers and --max-hours."
        )
    place = game if "://" in game else Path(game).expanduser().absolute()
    return set_up_arena(open_store(place), **effort)


def _pipeline(game: str, settings: dict[str, Any]) -> "Pipeline":
    from ..evolution.jobs.submission import Pipeline
    from ..evolution.spec.experiment import Experiment

    given = {name: value for name, value in settings.items() if value is not None}
    if game.strip().lower() != "obelisk" or given.keys() - set(Pipeline._fields):
        raise InputError(
            "only obelisk has a pipeline, whose job takes --games, --seed, --workers and --out"
        )
    Experiment.load("obelisk", **given)  # checks the values
    games, seed, workers, out = map(given.get, Pipeline._fields)
    return Pipeline(games, seed, workers, out or f"obelisk-{seed or 0}")
