"""Starting a Python script by a fork, which takes a fraction of the time of starting Python."""

import contextlib
import marshal
import os
import re
import socket
import sys
import time
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path

from ..commands.launch import Launch
from .fork_server_main import HEADER, READY
from .short_games import ShortGames, home_of

MOST_SERVERS = 16
# A server's forks order a set of strings alike, so it is replaced after this many.
MOST_FORKS = 50
IDLE_SECONDS = PATIENCE_SECONDS = 30
FEWEST_STARTS = 8

_PYTHON = re.compile(r"python(3(\.\d+)?)?")
_MAIN = str(Path(__file__).with_name("fork_server_main.py"))

# Starts a process on these three streams, which lives on when a game ends.
StartServer = Callable[[Launch, Sequence[int]], object]


class _Server:
    def __init__(self) -> None:
        self.socket, self.theirs = socket.socketpair()
        self.socket.settimeout(PATIENCE_SECONDS)
        self.forks, self.used_at = 0, time.monotonic()

    def start(self, launch: Launch, script: int, start: StartServer) -> None:
        arguments = (*launch.arguments[:script], _MAIN, launch.arguments[script])
        with self.theirs:
            start(launch._replace(arguments=arguments), [self.theirs.fileno()] * 3)
        self._answer(0)

    def fork(self, launch: Launch, script: int, streams: Sequence[int]) -> int:
        self.forks, self.used_at = self.forks + 1, time.monotonic()
        added = {os.fsencode(k): os.fsencode(value) for k, value in launch.environment.items()}
        request = [*map(os.fsencode, launch.arguments[script:])], added, os.fsencode(launch.folder)
        body = marshal.dumps(request, 2)  # a version that every Python reads
        socket.send_fds(self.socket, [len(body).to_bytes(HEADER)], streams)
        self.socket.sendall(body)
        return int.from_bytes(self._answer(HEADER))

    def _answer(self, size: int) -> bytes:
        """What it says before `READY`."""
        answer, whole = b"", size + len(READY)
        while len(answer) < whole and (more := self.socket.recv(whole - len(answer))):
            answer += more
        if answer[size:] != READY:
            raise ConnectionError("the fork server has ended")
        return answer[:size]


class ForkServers:
    """One supervisor's. A script whose server fails is started as usual from then on."""

    def __init__(self) -> None:
        self._servers: dict[Hashable, _Server] = {}
        self._short_games, self._unfit = ShortGames(), set[Hashable]()

    def fork(self, launch: Launch, streams: Sequence[int], start: StartServer) -> int | None:
        """The id of a new child of the supervisor, or None if it is to start as usual."""
        if not (script := _place_of_script(launch)):
            return None
        # Python reads its own variables as it starts, and a fork can only add others.
        variables = [(k, k.startswith("PYTHON") and v) for k, v in launch.environment.items()]
        key = launch.arguments[: script + 1], home_of(launch), *variables
        if self._short_games.count_start(key) < FEWEST_STARTS or key in self._unfit:
            return None
        self._close_spent()
        with contextlib.suppress(OSError):
            if not (server := self._servers.get(key)):
                if len(self._servers) >= MOST_SERVERS:
                    return None
                server = self._servers[key] = _Server()
                server.start(launch, script, start)
            return server.fork(launch, script, streams)
        self._unfit.add(key)
        self._close(key)
        return None

    def close(self) -> None:
        for key in list(self._servers):
            self._close(key)

    def _close_spent(self) -> None:
        for key, server in list(self._servers.items()):
            if server.forks >= MOST_FORKS or time.monotonic() - server.used_at > IDLE_SECONDS:
                self._close(key)

    def _close(self, key: Hashable) -> None:
        if server := self._servers.pop(key, None):
            server.socket.close()  # which ends it


def _place_of_script(launch: Launch) -> int:
    """Among the arguments of a plain `python3 bot.py`. It is 0 for any other command."""
    program, *words = launch.arguments
    if (
        sys.platform != "linux"
        or launch.memory
        or not _PYTHON.fullmatch(program.rpartition("/")[2])
    ):
        return 0
    flags = int(words[:1] == ["-u"])
    is_script = words[flags:] and re.fullmatch(r"[^-].*\.py3?", words[flags])
    return 1 + flags if is_script else 0
