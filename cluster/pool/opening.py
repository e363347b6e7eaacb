"""Opening a pool. Ray is imported only here and now, since that alone takes a second."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..connection.session import in_users_session, ray_session
from ..cores import usable_cores
from ..task import Task

if TYPE_CHECKING:
    from .dispatch import Pool


@dataclass(frozen=True)
class Placement:
    """Where work runs and on how many workers. None of this changes a result."""

    address: str | None = None
    workers: int | None = None  # exactly this many
    min_workers: int = 0
    max_workers: int | None = None


@contextlib.contextmanager
def open_pool(
    task: Task, placement: Placement, waiting: Callable[[str], object] = lambda _: None
) -> "Iterator[Pool]":
    """`waiting` is told what it waits for, as long as Ray starts."""
    embedded = not placement.address and not in_users_session()
    fewest, most = placement.min_workers, placement.max_workers
    if placement.workers:
        fewest = most = placement.workers
    elif embedded:
        fitting = max(1, fewest, int(usable_cores() / task.needs.cpus))
        fewest = most = min(fitting, most or fitting)
    with ray_session(placement.address, fewest * task.needs.cpus, bool(task.needs.pip), waiting):
        from .dispatch import Pool
        from .workers import Workers

        workers = Workers(task, fewest, most, str(Path.home()) if embedded else None)
        with contextlib.closing(workers):
            yield Pool(task, workers)
