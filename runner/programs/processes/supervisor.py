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
from .class_archives import ClassArchives
from .fork_servers import ForkServers
from .supervisor_main import HEADER, STREAMS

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
        self._is_traced = bool(WRAPPER.get())  # a trial game must see a program's whole start
        self._fork_servers, self._class_archives = ForkServers(), ClassArchives(self.scratch)
        held = self._socket, self._fork_servers, process, self.scratch
        self.dismiss = weakref.finalize(self, _dismiss, *held)

    @property
    def on_duty(self) -> bool:
        return self.dismiss.alive

    def start(self, launches: Iterable[Launch], streams: Sequence[int]) -> list[int]:
        """Start programs, each on its stdin, stdout and stderr, and give their process ids."""
        if self._is_traced:
            return self._spawn(launches, streams)
        pids, spawned, their_streams = [], [], []
        for at, launch in enumerate(launches):
            own = streams[STREAMS * at : STREAMS * (at + 1)]
            pids.append(pid := self._fork_servers.fork(launch, own, self._start_server))
            if pid:
                self._request(["adopt", pid])
            else:
                spawned.append(self.with_class_archive(launch))
                their_streams += own
        others = iter(self._spawn(spawned, their_streams) if spawned else ())
        return [pid or next(others) for pid in pids]

    def with_class_archive(self, launch: Launch) -> Launch:
        """For one start. `start` does this itself."""
        return launch if self._is_traced else self._class_archives.applied_to(launch)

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

    def _spawn(self, launches: Iterable[Launch], streams: Sequence[int]) -> list[int]:
        plain = [(_capped(one), dict(one.environment), one.folder) for one in launches]
        reply = self._request(["start", plain], streams)
        if isinstance(reply, str):
            raise Void(reply)
        return reply

    def _start_server(self, launch: Launch, streams: Sequence[int]) -> None:
        self._request(["keep", *self._spawn([launch], streams)])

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


def _dismiss(
    connection: socket.socket, servers: ForkServers, process: subprocess.Popen[bytes], scratch: Path
) -> None:
    servers.close()
    connection.close()
    process.wait()
    shutil.rmtree(scratch, ignore_errors=True)  # in case it was killed


def _plain_temporary_folder() -> str:
    """Referees split a bot's command at spaces, and some hand it to a shell."""
    usual = tempfile.gettempdir()
    runnable = not os.statvfs(usual).f_flag & getattr(os, "ST_NOEXEC", 0)
    return usual if runnable and re.fullmatch(r"[\w/.+-]+", usual, re.ASCII) else "/tmp"
