"""The worker's side of the supervisor, which starts programs and ends them with their game."""

import contextlib
import marshal
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Iterable, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from ...loop.failures import Void
from ..commands.launch import Launch, memory_cap
from .supervisor_main import HEADER

_COMMAND = (sys.executable, "-I", "-S", str(Path(__file__).with_name("supervisor_main.py")))
_MAX_REPLY = 1 << 12
# In a trial game, the command of the tracer under which a new supervisor runs.
WRAPPER = ContextVar[Sequence[str]]("WRAPPER", default=())


class Supervisor:
    """One long-lived process, so that containment costs a game only a few messages."""

    def __init__(self, log: str = "", command: Sequence[str] = _COMMAND) -> None:
        """With the path of an `OpenLog`, it watches which files its programs open.

        Another `command` must hand its last three arguments to the `main` of `supervisor_main`.
        """
        # For launchers and logs. The supervisor removes it, even if the worker is killed.
        self.scratch = Path(tempfile.mkdtemp(prefix="tiltyard-", dir=_plain_temporary_folder()))
        self._socket, theirs = socket.socketpair()
        with theirs:
            process = subprocess.Popen(
                [*WRAPPER.get(), *command, str(theirs.fileno()), self.scratch, log],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                process_group=0,  # out of reach of whatever kills the worker's group
            )
        self.dismiss = weakref.finalize(self, _dismiss, self._socket, process, self.scratch)

    @property
    def on_duty(self) -> bool:
        return self.dismiss.alive

    def start(self, launches: Iterable[Launch], streams: Sequence[int]) -> list[int]:
        """Start programs, each on its stdin, stdout and stderr, and give their process ids."""
        plain = [(_capped(one), dict(one.environment), one.folder) for one in launches]
        reply = self._request(["start", plain], streams)
        if isinstance(reply, str):
            raise Void(reply)
        return reply

    def status(self, pid: int, patience: float = 0) -> int | None:
        """A program's exit status, negative for a signal, or None while it runs."""
        return self._request(["status", pid, patience])

    def count_opens(self) -> int:
        """The files that it has seen opened since the last call."""
        with contextlib.suppress(Void):  # the next game will say so
            return self._request(["count_opens"])
        return 0

    def sweep(self) -> None:
        """Kill and reap every program, with all that it started."""
        if self.on_duty:
            self._request(["sweep"])

    def _request(self, request: list[Any], streams: Sequence[int] = ()) -> Any:
        body = marshal.dumps(request)
        message = len(body).to_bytes(HEADER) + body
        try:
            sent = socket.send_fds(self._socket, [message], streams) if streams else 0
            if sent < len(message):
                self._socket.sendall(message[sent:])
            return marshal.loads(self._socket.recv(_MAX_REPLY))
        except (OSError, EOFError):
            self.dismiss()
            raise Void("the process that watches over the programs was killed") from None
        except BaseException:  # an interrupt: the next reply would answer the wrong request
            self.dismiss()
            raise


def _capped(launch: Launch) -> tuple[str, ...]:
    shell = launch.memory and ("/bin/sh", "-c", f'{memory_cap(launch.memory)} && exec "$@"', "sh")
    return (*(shell or ()), *launch.arguments)


def _dismiss(connection: socket.socket, process: subprocess.Popen[bytes], scratch: Path) -> None:
    connection.close()
    process.wait()
    shutil.rmtree(scratch, ignore_errors=True)  # in case it was killed


def _plain_temporary_folder() -> str:
    """Referees split a bot's command at spaces, and some hand it to a shell."""
    usual = tempfile.gettempdir()
    runnable = not os.statvfs(usual).f_flag & getattr(os, "ST_NOEXEC", 0)
    return usual if runnable and re.fullmatch(r"[\w/.+-]+", usual, re.ASCII) else "/tmp"
