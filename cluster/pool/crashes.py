"""What a worker leaves on its node when it crashes, hangs or exits, and the reading of it."""

import contextlib
import faulthandler
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, NoReturn

import ray

from ...runner.files.copy import top_of
from ...runner.files.installed import OWN_FOLDERS
from ...runner.python.printed import Printed, left_in, quoted

MAX_TRACE = 4000
# Ray adds a stack of bare addresses to the stderr of a worker that crashes.
_RAYS_REPORT = re.compile(r"\*\*\* SIG\w+ received at time=.*", re.DOTALL)


class Crash(NamedTuple):
    """What a dead worker left behind: its traceback, its output, and what it was doing."""

    trace: str  # the user's part of the traceback, if there is one
    printed: str  # ready for the end of a message
    loading: bool  # it died as it loaded the user's game

    @property
    def hung(self) -> bool:
        return self.trace.startswith("Timeout")

    def explain(self, rays_error: str) -> str:
        if self.hung:
            takes = "it does" if self.loading else "games do"
            what = f"it did not return. If {takes} take that long, raise game_timeout."
        else:
            what = "its worker died."
        reason = self.trace or rays_error.rpartition("Worker exit type:")[2].strip()
        return f"{what}\n{reason}{self.printed}"


class CrashLog:
    """The worker's side. It takes over the process's fatal signals and its `os._exit`."""

    def __init__(self, folder: Path, name: str) -> None:
        self._file = (folder / f"{name}.log").open("w")
        self._loading = folder / f"{name}.loading"
        Printed.path = folder / f"{name}.out"
        faulthandler.enable(self._file, all_threads=False)
        self._pid, self._exit = os.getpid(), os._exit
        os._exit = self._exit_with_trace

    @contextlib.contextmanager
    def deadline(self, seconds: float | None) -> Iterator[None]:
        if seconds:  # needs no GIL, so it also ends a loop in compiled code
            faulthandler.dump_traceback_later(seconds, exit=True, file=self._file)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()

    @contextlib.contextmanager
    def loading(self, seconds: float) -> Iterator[None]:
        self._loading.touch()
        with self.deadline(seconds):
            yield
        self._loading.unlink()

    def _exit_with_trace(self, status: int) -> NoReturn:
        try:
            if os.getpid() == self._pid:  # a forked child ends this way when all is well
                print(f"os._exit({status}) was called.", file=self._file, flush=True)
                faulthandler.dump_traceback(self._file, all_threads=False)
        finally:
            self._exit(status)


def node_folder(pool: str) -> Path:
    context = ray.get_runtime_context()
    session = Path(context.get_temp_dir(), context.get_session_name())
    return session / "tiltyard" / f"{pool}-{context.get_node_id()[-8:]}"


def examine(pool: str, name: str) -> Crash:
    """Runs on the node on which the worker died."""
    folder = node_folder(pool)
    text = (folder / f"{name}.log").read_text(errors="replace")
    text = text.replace(f"{top_of(folder / 'files')}/", "")
    lines = text.partition("Extension modules:")[0].splitlines()
    ours = [f"{Path(__file__).parents[2]}/{folder}/" for folder in OWN_FOLDERS]
    ours += ["/ray/", "<frozen importlib"]
    users = (line for line in lines if line and not any(place in line for place in ours))
    printed = quoted(_RAYS_REPORT.sub("", left_in(folder / f"{name}.out")))
    return Crash("\n".join(users)[:MAX_TRACE], printed, (folder / f"{name}.loading").exists())
