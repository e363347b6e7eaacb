"""How commands are told which cluster is meant."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ..ai.errors import InputError
from ..cluster.errors import ClusterDown

if TYPE_CHECKING:
    from ..cluster.jobs.client import JobList, Jobs
    from ..cluster.machines.interface import Cluster

Url = Annotated[
    str | None,
    Option("--address", metavar="URL", help="Ray's job server, such as http://127.0.0.1:8265."),
]
ClusterFile = Annotated[
    str | None,
    Option("--cluster", metavar="FILE|local", help="A cluster. Default: $TILTYARD_CLUSTER."),
]
OfCluster = Annotated[
    str | None,
    Option("--cluster", metavar="FILE|local", help="Take the id of one of its jobs for the run."),
]


def is_local(name: str) -> bool:
    return name.strip().lower() == "local"


def open_cluster(name: str) -> "Cluster":
    if is_local(name):
        from ..cluster.machines.local import LocalCluster

        return LocalCluster()
    from ..cluster.machines.cloud import CloudCluster
    from ..cluster.machines.file import read_cluster_file
    from ..cluster.machines.ssh import SshCluster

    config = read_cluster_file(file := Path(name).expanduser())
    return (SshCluster if config["provider"]["type"] == "ssh" else CloudCluster)(file, config)


def cluster_name(address: str | None, cluster: str | None) -> str | None:
    """None if there is an address instead, or neither."""
    if address and cluster:
        raise InputError("give --address or --cluster, not both")
    return None if address else cluster or os.environ.get("TILTYARD_CLUSTER")


@contextlib.contextmanager
def reach(address: str | None, cluster: str | None) -> "Iterator[Jobs]":
    from ..cluster.jobs.client import Jobs
    from ..cluster.jobs.head import Head, find_token

    if name := cluster_name(address, cluster):
        with open_cluster(name).reach() as head:
            yield Jobs(head)
    elif address:
        yield Jobs(Head(address, find_token()))
    else:
        raise InputError(
            "name a cluster with --address URL, --cluster FILE or --cluster local. "
            "`tiltyard cluster up local` starts one on this machine."
        )


@contextlib.contextmanager
def recall(address: str | None, cluster: str | None) -> "Iterator[JobList]":
    """As `reach`, but a cloud's cluster that is down has left its jobs in its bucket."""
    from ..cluster.jobs.history import History

    with contextlib.ExitStack() as stack:
        try:
            jobs = stack.enter_context(reach(address, cluster))
        except ClusterDown:
            if not (bucket := open_cluster(str(cluster_name(address, cluster))).bucket()):
                raise
            jobs = History(bucket)
        yield jobs


@contextlib.contextmanager
def readable_runs(runs: str, cluster: str | None) -> Iterator[str]:
    """Where this machine can read the runs. With a cluster, `runs` is the id of a job."""
    if not cluster:
        yield runs
        return
    from ..evolution.jobs.mirror import Mirror

    with recall(None, cluster) as jobs, Mirror(open_cluster(cluster)) as mirror:
        yield mirror.place_of(jobs, runs.strip())
