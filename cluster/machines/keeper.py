"""A Ray node that outlives the command that started it, and can be ended without `ray stop`.

`ray stop` would end every Ray on the machine, and a head alone would leave its processes behind.
So the node runs under a keeper, this module as a program, which ends whatever is below it.
"""

import contextlib
import fcntl
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import psutil

from ..connection.embedded import (
    ATTEMPTS,
    STALLED_SECONDS,
    adopt_orphans,
    end_descendants,
    make_ray_folder,
    private_environment,
)
from ..connection.ray_patches import PATIENT_START, start_patiently
from ..errors import ClusterError
from ..jobs import arrival
from .interface import free_ports

GCS_PORT = 6379
# The keeper usually ends in a second or two. After this long, it is done for it.
STOP_SECONDS = 15
# A node that has lost its head, as a sleeping desktop does, tries so often and so long to rejoin.
REJOIN_PAUSE, REJOIN_SECONDS = 10, 24 * 3600
STARTED = "Ray runtime started"  # as `ray start` says

Flags = Mapping[str, object]  # of `ray start`. True stands for one without a value


def node_flags() -> dict[str, object]:
    """No port is fixed, so that another Ray can run beside it."""
    return {
        "dashboard-agent-listen-port": 0,
        "min-worker-port": 0,
        "max-worker-port": 0,
        "num-gpus": 0,
    }


def head_flags(gcs_port: int, http_port: int) -> dict[str, object]:
    """Its job server is only on loopback."""
    [client] = free_ports(0)
    ports = {"port": gcs_port, "dashboard-port": http_port, "ray-client-server-port": client}
    return node_flags() | ports | {"head": True, "dashboard-host": "127.0.0.1"}


class KeptNode:
    """`home` has its record and its log."""

    def __init__(self, home: Path) -> None:
        self.home, self._record, self._log = home, home / "cluster.json", home / "log"

    def record(self) -> dict[str, Any] | None:
        """What `start` was given to remember, or None if the node is down."""
        return json.loads(self._record.read_text()) if self._keeper() else None

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        self.home.mkdir(parents=True, exist_ok=True)
        with (self.home / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def start(
        self,
        flags: Callable[[Path], Flags],
        variables: Mapping[str, str],
        remembered: Mapping[str, Any],
    ) -> None:
        """Returns once Ray is up. `flags` is given the folder for Ray's files."""
        for _ in range(ATTEMPTS):
            folder = make_ray_folder()
            given = {"temp-dir": folder, **flags(folder)}
            words = [f"--{k}" if v is True else f"--{k}={v}" for k, v in given.items()]
            own = {arrival.HOME: str(Path.home()), "RAY_AUTH_MODE": "token"}
            with self._log.open("w") as log:
                keeper = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__, str(folder), *words],
                    env=private_environment(self.home) | PATIENT_START | own | dict(variables),
                    cwd=self.home,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            record = {"pid": keeper.pid, "folder": str(folder), **remembered}
            self._record.write_text(json.dumps(record))
            with contextlib.ExitStack() as on_failure:
                on_failure.callback(self.stop)
                if self._has_started(keeper, folder):
                    on_failure.pop_all()
                    return
        last = [line for line in self._log.read_text(errors="replace").splitlines() if line][-1:]
        raise ClusterError(
            f"Ray did not start in {ATTEMPTS} attempts: {''.join(last)}\nIts log is {self._log}"
        )

    def stop(self) -> None:
        if keeper := self._keeper():
            keeper.terminate()
            deadline = time.monotonic() + STOP_SECONDS
            while self._keeper() and time.monotonic() < deadline:
                time.sleep(0.1)
        if keeper := self._keeper():
            with contextlib.suppress(psutil.NoSuchProcess):
                keeper.suspend()
                end_descendants(keeper)
                keeper.kill()
            shutil.rmtree(json.loads(self._record.read_text())["folder"], ignore_errors=True)
        self._record.unlink(missing_ok=True)

    def _keeper(self) -> psutil.Process | None:
        with contextlib.suppress(FileNotFoundError, ValueError, psutil.Error):
            record = json.loads(self._record.read_text())
            process = psutil.Process(record["pid"])
            if record["folder"] in process.cmdline():  # a process id is used again
                return process
        return None

    def _has_started(self, keeper: "subprocess.Popen[bytes]", folder: Path) -> bool:
        """Each step of Ray's start leaves a log or a socket, so new files are progress."""
        files, deadline = -1, 0.0
        while keeper.poll() is None:
            if STARTED in self._log.read_text(errors="replace"):
                return True
            if (found := sum(len(names) for *_, names in os.walk(folder))) != files:
                files, deadline = found, time.monotonic() + STALLED_SECONDS
            if time.monotonic() > deadline:
                break
            time.sleep(0.25)
        return False


def _keep(folder: str, flags: list[str]) -> None:
    adopt_orphans()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    head = next((flag.partition("=")[2] for flag in flags if flag.startswith("--address=")), None)
    with contextlib.suppress(KeyboardInterrupt):
        while True:
            ray = subprocess.Popen([sys.executable, "-uP", "-m", _MODULE, "ray", *flags])
            while os.wait()[0] != ray.pid:
                pass  # an orphan has ended
            end_descendants(psutil.Process())
            has_joined = STARTED in Path("log").read_text(errors="replace")
            if not (head and has_joined and _comes_back(head)):
                break
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    end_descendants(psutil.Process())
    shutil.rmtree(folder, ignore_errors=True)


def _comes_back(head: str) -> bool:
    host, _, port = head.rpartition(":")
    for _ in range(REJOIN_SECONDS // REJOIN_PAUSE):
        time.sleep(REJOIN_PAUSE)
        with (
            contextlib.suppress(OSError),
            socket.create_connection((host.strip("[]"), int(port)), 5),
        ):
            return True
    return False


_MODULE = __spec__.name if __spec__ else __name__

if __name__ == "__main__" and sys.argv[1] == "ray":
    from ray.scripts import scripts

    start_patiently()
    sys.argv[1:2] = ["start", "--block"]
    scripts.main()
elif __name__ == "__main__":
    _keep(sys.argv[1], sys.argv[2:])
