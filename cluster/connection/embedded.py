"""A private Ray on loopback that ends with its driver, however the driver ends.

Ray runs under a keeper, this module as a program, which takes orders on its stdin. When the driver
says so, dies or leaves it to rest for too long, the keeper ends every process below it and removes
Ray's files.
"""

import contextlib
import math
import os
import secrets
import select
import shutil
import site
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Collection
from pathlib import Path

import psutil

from ..errors import ClusterError
from .ray_patches import SETTINGS, leave_out_unused_services

# Ray's defaults report usage, listen on every interface, and rebuild the environment under `uv`.
QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "off",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}
LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
# Sums that are split over threads round differently, and each worker has one core anyway.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Ray adds about 64 bytes to this path for its sockets, whose limit is 103 on macOS.
MAX_TEMP_PATH = 36
# How long the workers of a finished call may take to die.
DYING_SECONDS = 5
# A start is made again when one of Ray's processes dies, or nothing happens for this long.
ATTEMPTS, STALLED_SECONDS = 3, 180


class EmbeddedRay:
    """The driver's side. Ray is on its way up when this returns."""

    def __init__(self, cpus: float, pip: bool) -> None:
        """`pip` says whether it can give workers an environment of their own."""
        self.cpus, self.pip, self.token = math.ceil(cpus), pip, secrets.token_hex(32)
        self._address = ""
        self._launch()

    def address(self, waiting: Callable[[str], object] = lambda _: None) -> str:
        """Wait until Ray is up. `waiting` is told how it stands, about twice a second."""
        for attempt in range(1, ATTEMPTS + 1):
            self._address = self._address or self._await_start(waiting, attempt)
            if self._address:
                return self._address
            log = (self._folder / "log").read_text()[-2000:]
            self.end()
            if attempt < ATTEMPTS:
                self._launch()
        raise ClusterError(f"Ray did not start in {ATTEMPTS} attempts:\n{log}")  # pyright: ignore

    def rest(self, seconds: float) -> bool:
        """Clear away what a call left, and end unless woken in time. False if Ray is unfit."""
        return self._order(f"rest {seconds}")

    def wake(self) -> bool:
        """False if Ray has ended or died."""
        return self._order("wake")

    def end(self) -> None:
        if self._keeper.returncode is None:
            self._keeper.communicate(b"end\n")
        shutil.rmtree(self._folder, ignore_errors=True)  # the keeper may have been killed

    def _launch(self) -> None:
        self._folder = make_ray_folder()
        settings = SETTINGS | {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": self.token}
        arguments = [str(self.pip), str(self._folder), str(self.cpus)]
        with (self._folder / "log").open("w") as log:
            self._keeper = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, *arguments],
                env=private_environment(self._folder) | settings,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                bufsize=0,
                process_group=0,  # Ctrl-C is for the driver, which first commits
            )

    def _await_start(self, waiting: Callable[[str], object], attempt: int) -> str:
        """Each step of Ray's start leaves a log or a socket, so new files are progress."""
        assert self._keeper.stdout
        files, deadline = 0, math.inf
        while not select.select([self._keeper.stdout], [], [], 0.5)[0]:
            if (found := sum(len(names) for *_, names in os.walk(self._folder))) != files:
                files, deadline = found, time.monotonic() + STALLED_SECONDS
            if time.monotonic() > deadline:
                with (self._folder / "log").open("a") as log:
                    print(f"It made no progress for {STALLED_SECONDS} seconds.", file=log)
                return ""
            waiting("Starting Ray" + (f" again, attempt {attempt}" if attempt > 1 else ""))
        return self._answer()

    def _order(self, order: str) -> bool:
        assert self._keeper.stdin
        with contextlib.suppress(BrokenPipeError):
            self._keeper.stdin.write(f"{order}\n".encode())
        return bool(self._answer())

    def _answer(self) -> str:
        assert self._keeper.stdout
        return self._keeper.stdout.readline().decode().strip()


def private_environment(home: Path) -> dict[str, str]:
    """The variables under which Ray stays on loopback and contacts nothing outside."""
    # Without this file in its home, Ray asks the metadata addresses of three clouds.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    real_home = {
        "PYTHONUSERBASE": site.getuserbase(),
        "XDG_CACHE_HOME": str(Path.home() / ".cache"),
        "XDG_CONFIG_HOME": str(Path.home() / ".config"),
    }
    # Niceness would let any other process starve bots that play against a clock.
    private = {"HOME": str(home), "RAY_worker_niceness": "0"}
    # The user's own thread settings stand. Each library's variable would outrank OpenMP's.
    threads = {} if "OMP_NUM_THREADS" in os.environ else ONE_THREAD
    return real_home | threads | dict(os.environ) | QUIET | LOOPBACK | private


def make_ray_folder() -> Path:
    short = len(tempfile.gettempdir()) + len("/tilt-12345678") <= MAX_TEMP_PATH
    return Path(tempfile.mkdtemp(prefix="tilt-", dir=None if short else "/tmp"))


def end_descendants(root: psutil.Process, spared: Collection[psutil.Process] = ()) -> None:
    """Freeze first and kill then, so that nothing forks or is orphaned out of sight.

    `spared` are children of `root` that live on, with all below them.
    """
    frozen: set[psutil.Process] = set()
    while running := _descendants(root, spared) - frozen:
        for process in running:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.suspend()
        frozen |= running
    for process in frozen:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(frozen, timeout=1)


def _descendants(root: psutil.Process, spared: Collection[psutil.Process]) -> set[psutil.Process]:
    found = set(root.children()).difference(spared)
    for child in list(found):
        with contextlib.suppress(psutil.NoSuchProcess):
            found.update(child.children(recursive=True))
    return found


def adopt_orphans() -> None:
    if sys.platform == "linux":
        import ctypes

        set_child_subreaper = 36
        ctypes.CDLL(None).prctl(set_child_subreaper, 1, 0, 0, 0)  # orphans stay below us


class _Keeper:
    def __init__(self, folder: Path) -> None:
        self._folder, self._me, self._driver = folder, psutil.Process(), os.getppid()
        self._services: list[psutil.Process] = []
        self._failed = False
        self._answers = os.fdopen(os.dup(1), "w", buffering=1)
        os.dup2(2, 1)

    def keep(self, cpus: int, pip: bool) -> None:
        adopt_orphans()
        threading.Thread(target=self._start, args=[cpus, pip], daemon=True).start()
        try:
            self._obey()
        finally:
            end_descendants(self._me)
            if not self._failed:  # or the driver reads the log first
                shutil.rmtree(self._folder, ignore_errors=True)
            os._exit(0)

    def _start(self, cpus: int, pip: bool) -> None:
        address = ""
        try:
            import ray

            leave_out_unused_services(pip)
            context = ray.init(
                address="local",
                num_cpus=cpus,
                num_gpus=0,
                include_dashboard=False,
                object_store_memory=(cpus + 8) * 32 * 2**20,
                log_to_driver=False,
                _temp_dir=str(self._folder),
            )
            self._services = list(filter(_alive, self._me.children()))
            address = context.address_info["gcs_address"]  # pyright: ignore
        except Exception as error:
            print(error, file=sys.stderr, flush=True)
        print(address, file=self._answers)
        # Ray's processes are set to die with the thread that started them.
        threading.Event().wait()

    def _obey(self) -> None:
        """Returns when it is time to end."""
        # It stays open, since gRPC aborts if a socket gets the number 0.
        orders, deadline = os.fdopen(0, "rb", buffering=0, closefd=False), math.inf
        # A fork of the driver can hold the pipe open after the driver's death.
        while os.getppid() == self._driver and time.monotonic() < deadline:
            if not select.select([orders], [], [], 1)[0]:
                if not self._services and (dead := self._dead_service()):
                    print(f"Its {dead} died.", file=sys.stderr, flush=True)
                    self._failed = True
                    return
                continue
            match orders.readline().decode().split():
                case ["wake"] if all(map(_alive, self._services)):
                    deadline = math.inf
                case ["rest", seconds] if self._clear_away():
                    deadline = time.monotonic() + float(seconds)
                case _:
                    return
            print("done", file=self._answers)

    def _dead_service(self) -> str | None:
        for child in self._me.children():
            with contextlib.suppress(psutil.NoSuchProcess):
                if child.name() in ("gcs_server", "raylet") and not _alive(child):
                    return child.name()
        return None

    def _clear_away(self) -> bool:
        """End what the workers started, which falls to us as they die, and remove their files."""
        deadline = time.monotonic() + DYING_SECONDS
        while any(map(_has_worker, self._services)):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.02)
        end_descendants(self._me, self._services)
        shutil.rmtree(self._folder / "session_latest" / "tiltyard", ignore_errors=True)
        return True


def _alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _has_worker(service: psutil.Process) -> bool:
    """A worker counts until it is reaped, for only then are its children surely ours."""
    try:
        return any(child.name().startswith("ray::Worker") for child in service.children())
    except psutil.NoSuchProcess:  # one has just gone, so look again
        return _alive(service)


if __name__ == "__main__":
    _Keeper(Path(sys.argv[2])).keep(int(sys.argv[3]), sys.argv[1] == "True")
