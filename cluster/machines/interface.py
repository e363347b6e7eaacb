"""The cluster interface: machines that Tiltyard can start, reach and end."""

import os
import socket
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ...analytics.store.interface import Store
    from ..billing import Fleet
    from ..jobs.head import Head
    from ..states import Machine

Say = Callable[[str], object]


class Cluster:
    """Machines that can be started, listed, reached and ended together."""

    is_cloud = False  # and so the head's disk goes with the head
    is_here = False  # whether the head's disk is this machine's

    def up(self, say: Say) -> None:
        raise NotImplementedError

    def down(self, say: Say) -> None:
        raise NotImplementedError

    def machines(self) -> list["Machine"]:
        """Those that belong to it now. None if the cluster is down."""
        raise NotImplementedError

    def reach(self) -> "AbstractContextManager[Head]":
        """Raises `ClusterDown` if it has no head."""
        raise NotImplementedError

    def bucket(self) -> "Store | None":
        """Where it keeps its runs, if that outlasts its machines."""
        return None

    def fleet(self) -> "Fleet | None":
        return None


def state_folder() -> Path:
    """Where this machine keeps what it knows of clusters."""
    base = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
    folder = Path(base, "tiltyard").absolute()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def free_ports(*preferred: int) -> list[int]:
    """Each of these ports on loopback, or another in its place if it is taken or 0."""
    ports = []
    with ExitStack() as held:
        for port in preferred:
            try:
                listener = socket.create_server(("127.0.0.1", port))
            except OSError:
                listener = socket.create_server(("127.0.0.1", 0))
            ports.append(held.enter_context(listener).getsockname()[1])
    return ports
