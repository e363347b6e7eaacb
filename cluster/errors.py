"""What goes wrong with a cluster."""

from collections.abc import Sized


class ClusterError(RuntimeError):
    """Ray or a node cannot do the work. The message names the cause."""


class ClusterDown(ClusterError):
    """It has no head. `name` is as the user would type it."""

    def __init__(self, name: str, workers: Sized = ()) -> None:
        what = f"has lost its head, and has {len(workers)} more machines" if workers else "is down"
        super().__init__(f"the cluster {what}. Start it: tiltyard cluster up {name}")


class OutOfTime(ClusterError):
    """A run has reached its `max_hours`, or a job a cap on its bill."""
