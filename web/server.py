"""Listening on an address, with the guard that the address calls for."""

import ipaddress
import re
import secrets
import socket
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import uvicorn

from ..ai.errors import InputError
from .app import create_app
from .guard import Guard

if TYPE_CHECKING:
    from ..evolution.jobs.following import Follower


class Server:
    """Holds its port from the start, so `url` can be opened as soon as it is known."""

    def __init__(
        self,
        runs: str | Path,
        host: str = "127.0.0.1",
        port: int = 0,
        token: str | None = None,
        hosts: Iterable[str] = (),
        follower: "Follower | None" = None,
    ) -> None:
        if token is not None and not re.fullmatch(r"[\w.~-]{16,}", token, re.ASCII):
            raise InputError("a token needs 16 or more letters, digits, `-`, `_`, `.` or `~`.")
        self._socket = _listen(host, port)
        address, port = self._socket.getsockname()[:2]
        names = {name.lower() for name in (host, *hosts)}
        if hosts or not ipaddress.ip_address(address).is_loopback:
            token = token or secrets.token_urlsafe(24)
            names.add(socket.gethostname().lower())
        if ipaddress.ip_address(address).is_unspecified:
            host = socket.gethostname()
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{port}"
        self.link = f"{self.url}/?token={token}" if token else f"{self.url}/"
        self.app = create_app(runs, Guard(token, frozenset(names)), follower)
        self._server = uvicorn.Server(
            uvicorn.Config(self.app, log_level="warning", timeout_graceful_shutdown=3)
        )

    def run(self) -> None:
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}, port {port}: {error.strerror}. "
            "Choose another --host or --port."
        ) from error
    # Connections inherit this. Without it, an answer's body waits 40 ms for its headers' ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
