"""How many cores this process may use."""

import contextlib
import math
import os
from pathlib import Path


def usable_cores(root: Path = Path("/")) -> int:
    """Those that it may run on, or fewer under a CPU quota, as containers and CI runners have."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, int(min(cores or 1, _quota(root))))


def _quota(root: Path) -> float:
    """The least of its control group and those above it, in either version of Linux's cgroups."""
    least, groups = math.inf, root / "sys/fs/cgroup"
    with contextlib.suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controllers and "cpu" not in controllers.split(","):
                continue
            names = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
            own = Path(path.lstrip("/"))
            for group in (groups / controllers / folder for folder in (own, *own.parents)):
                with contextlib.suppress(OSError, ValueError):  # no quota is "max" or -1
                    time, period = map(
                        int, " ".join((group / n).read_text() for n in names).split()
                    )
                    least = min(least, time / period) if time > 0 else least
    return least
