"""`tiltyard cluster`"""

import contextlib
import shlex
import sys
from json import dumps
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer, confirm

from ..ai.errors import InputError
from ..analytics.errors import RunError, StorageError
from ..cluster.errors import ClusterError
from . import cluster_init, flags
from .jobs import show_jobs
from .output import say, show, show_table
from .reaching import is_local, open_cluster

if TYPE_CHECKING:
    from ..cluster.machines.cloud import CloudCluster
    from ..cluster.machines.interface import Cluster
    from ..cluster.states import Machine

# `down` waits this long for any answer of the head.
DOWN_SECONDS = 20
UNANSWERED = (ClusterError, InputError, RunError, StorageError)
MAX_LOCAL_NODES = 32

app = Typer(help="Start, inspect and end a cluster.", no_args_is_help=True)
app.command()(cluster_init.init)

Name = Annotated[str, Argument(metavar="FILE|local", help="A cluster file, or this machine.")]
Nodes = Annotated[
    int | None,
    Option(
        metavar="N", min=1, max=MAX_LOCAL_NODES, help="For local: the cap on nodes. Default: 2."
    ),
]
Cpus = Annotated[
    int | None, Option(metavar="N", min=1, max=1024, help="For local: the CPUs of each node.")
]

Yes = Annotated[bool, Option("--yes", "-y", help="Even if runs would be lost.")]


@app.command()
def up(
    name: Name, nodes: Nodes = None, cpus: Cpus = None, yes: Yes = False, json: flags.Json = False
) -> None:
    """Start a head. It starts workers when jobs need them, and ends idle ones."""
    from ..cluster.machines.cloud import CloudCluster
    from ..cluster.machines.local import LocalCluster

    if (nodes or cpus) and not is_local(name):
        raise InputError(f"--nodes and --cpus are for `local`. Edit {name} instead.")
    cluster = LocalCluster(nodes, cpus) if is_local(name) else open_cluster(name)
    if isinstance(cluster, CloudCluster) and not _agreed(
        _risks_of_up(cluster), yes, "Go on anyway?"
    ):
        raise InputError("nothing was changed. To go on all the same, add --yes.")
    _start(cluster)
    addresses = cluster.addresses() if isinstance(cluster, LocalCluster) else {}
    if json:
        print(dumps({"cluster": name} | addresses))
        return
    note = f"Its job server is {addresses['address']}. It runs" if addresses else "It runs"
    end = f"`tiltyard cluster down {shlex.quote(name)}`"
    if isinstance(cluster, CloudCluster):
        note = "Its head costs money"
        end += (
            f", or until it has been idle for {idle:g} minutes"
            if (idle := cluster.idle_minutes())
            else ""
        )
    show(f"The cluster is up. {note} until {end}.")
    show(f"Next: tiltyard submit FILE.toml --cluster {shlex.quote(name)}")


@app.command()
def status(name: Name, json: flags.Json = False) -> None:
    """Show a cluster's machines, its bill and its jobs."""
    from ..cluster.jobs.client import Jobs
    from ..cluster.jobs.history import History
    from ..evolution.jobs.overview import list_jobs, machine_cells, remarks_on

    cluster, jobs, state = open_cluster(name), None, None
    machines, strays = cluster.machines(), _strays(cluster)
    try:
        if machines:
            with cluster.reach() as head:
                jobs, state = list_jobs(asked := Jobs(head)), asked.cluster()
        elif bucket := cluster.bucket():
            state = History(bucket).cluster()
            state = state and state.model_copy(update={"ends_at": None, "unsafe_runs": []})
    except UNANSWERED as error:  # the machines cost money all the same
        _warn(f"cannot list the jobs: {error}")
    if json:
        fields = {
            "up": bool(machines),
            "workers": sum(each.role == "worker" and each.is_running for each in machines),
            "machines": [each.model_dump(mode="json") for each in machines + strays],
            "jobs": [each.as_json() for each in jobs or ()],
            "problem": state and state.problem and state.problem.text,
        }
        known = state.model_dump(mode="json") if state else {}
        print(dumps(fields | {key: known.get(key) for key in ("bill", "ends_at", "ended")}))
        return
    if cells := machine_cells(machines + strays):
        show_table(list(cells[0]), [list(row.values()) for row in cells])
    else:
        show("The cluster is down: it has no machines.")
    for stray in strays:
        show(f"Not in use, but it costs money until `down`: {_described(stray)}.")
    for remark in remarks_on(state):
        show(remark)
    if jobs is not None:
        show()
        show_jobs(jobs)


@app.command()
def down(name: Name, yes: Yes = False) -> None:
    """Stop a cluster's jobs, and end all its machines."""
    from ..cluster.machines.cloud import CloudCluster

    cluster = open_cluster(name)
    if not isinstance(cluster, CloudCluster):
        for run in _wind_up(cluster, sure=True)[0]:
            _warn(f"{run} has not been fetched, and stays on the head.")
        cluster.down(say)
        show("The cluster is down: it has no machines.")
        return
    strays, heads = cluster.strays(say), [m for m in cluster.machines() if m.role == "head"]
    # One in another region may belong to another file with the same `cluster_name`, and a head's
    # disk may have the only copy of a run. Without consent, all the others are still ended.
    doubtful = [stray for stray in strays if cluster.is_abroad(stray) or stray.role == "head"]
    warnings = [f"{_described(stray)}, and will be ended with its disk." for stray in doubtful]
    spared = [] if _agreed(warnings, yes) else doubtful
    if heads:
        unfetched, fault = _wind_up(cluster, yes)
        warnings = [
            f"{run} has not been fetched, and will be lost with the head." for run in unfetched
        ]
        if fault and not _is_all_in_bucket(cluster):
            warnings.append(f"cannot look for runs that only the head's disk has: {fault}")
        spared += [] if _agreed(warnings, yes) else heads
    cluster.down(say, any(map(cluster.is_abroad, strays)), spared)
    if spared:
        raise InputError(
            f"still up, and costing money: {', '.join(machine.name for machine in spared)}. "
            "Use `tiltyard jobs fetch`, or add --yes."
        )
    show("The cluster is down: it has no machines.")


def start_if_down(name: str, cluster: "Cluster", sure: bool) -> None:
    """Without a terminal, it is started only if `sure`."""
    if any(machine.role == "head" and machine.is_running for machine in cluster.machines()):
        return
    price = ", and its head then costs money" if cluster.is_cloud else ""
    question = f"The cluster is down. It can be started now{price}. Start it?"
    if not (sure or (sys.stdin.isatty() and confirm(question, default=True, err=True))):
        raise ClusterError(
            f"the cluster is down. Add --up, or start it: tiltyard cluster up {shlex.quote(name)}"
        )
    _start(cluster)


def _start(cluster: "Cluster") -> None:
    """The supervisor is a job, so its start proves that the cluster can run one."""
    from ..cluster.jobs.client import Jobs

    cluster.up(say)
    say("Checking that the head runs a job.")
    try:
        with cluster.reach() as head:
            Jobs(head).supervise(cluster.is_cloud)
    except ClusterError as error:
        price = " It costs money until `cluster down`." if cluster.is_cloud else ""
        raise ClusterError(f"the head has started, but runs no job: {error}{price}") from error


def _risks_of_up(cluster: "CloudCluster") -> list[str]:
    """On a cluster that is up, the launcher starts Ray afresh, and may replace the head."""
    from ..cluster.jobs.client import Jobs
    from ..evolution.jobs.fetching import unfetched

    risks = [f"{_described(stray)}. It costs money until `down`." for stray in cluster.strays(say)]
    if not any(machine.role == "head" for machine in cluster.machines()):
        return risks
    if replaced := cluster.outdated():
        risks.append("the head's settings have changed, so it will be replaced, with its disk.")
    try:
        with cluster.reach() as head:
            active = [job.id for job in Jobs(head).all() if job.active]
            lost = unfetched(Jobs(head)) if replaced and not active else []
    except (ClusterError, InputError) as error:
        return [*risks, f"any job at work will be killed, and the head cannot be asked: {error}"]
    if active:
        raise InputError(
            f"the cluster is up, and starting it afresh would kill {', '.join(active)}. "
            "Wait, or use `tiltyard jobs stop`."
        )
    return risks + [f"{run} has not been fetched, and will be lost." for run in lost]


def _wind_up(cluster: "Cluster", sure: bool) -> tuple[list[str], str]:
    """Stop the jobs. Gives the runs that only the head has, or else why it cannot tell."""
    from ..cluster.errors import ClusterDown
    from ..cluster.jobs.client import Jobs
    from ..cluster.jobs.history import History
    from ..evolution.jobs.fetching import unfetched

    try:
        with cluster.reach() as head:
            head.patience, jobs = DOWN_SECONDS, Jobs(head)
            active = [job for job in jobs.all() if job.active]
            warnings = [f"{job.id} is still {job.status}, and will be stopped." for job in active]
            # A stopped job loses nothing, so only a person is asked.
            if not _agreed(warnings, sure or not sys.stdin.isatty()):
                sys.exit("The cluster is still up.")
            stopped = jobs.stop_all(active)
            if bucket := cluster.bucket():
                with contextlib.suppress(RunError, StorageError):
                    for job in stopped:
                        History(bucket).keep(job, jobs.state(job), jobs.log(job))
            if _is_all_in_bucket(cluster):
                return [], ""
            say("Looking for runs that only the head has.")
            return unfetched(jobs), ""
    except ClusterDown:
        return [], ""
    except UNANSWERED as error:
        _warn(f"the head does not answer: {error}")
        return [], str(error)


def _is_all_in_bucket(cluster: "Cluster") -> bool:
    from ..evolution.jobs.ledger import Places

    with contextlib.suppress(*UNANSWERED):
        return bool(bucket := cluster.bucket()) and not Places(bucket).on_disk()
    return False


def _strays(cluster: "Cluster") -> list["Machine"]:
    from ..cluster.machines.cloud import CloudCluster

    return cluster.strays(say) if isinstance(cluster, CloudCluster) else []


def _described(stray: "Machine") -> str:
    return f"the {stray.role or 'machine'} {stray.name} is {stray.state} in {stray.place}"


def _agreed(warnings: list[str], sure: bool, question: str = "End it anyway?") -> bool:
    for warning in warnings:
        _warn(warning)
    return sure or not warnings or (sys.stdin.isatty() and confirm(question, err=True))


def _warn(text: str) -> None:
    say(f"Warning: {text}")
