"""A cluster's head, as its HTTP API shows it.

Ray's own client has no time-outs, takes a second to import, and lets RAY_ADDRESS override the
address that it is given.
"""

import contextlib
import os
import secrets
from collections.abc import Iterator
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit

import requests

from ...ai.errors import InputError
from ..errors import ClusterError
from ..states import Machine

USUAL_PORT = 8265
CONNECT_SECONDS = 5
GREETING_SECONDS = 15
ANSWER_SECONDS = 120
DOWNLOAD_SECONDS = 6 * 3600
RAY_RELEASES = 3  # a head may run our minor release of Ray, or one of those just before it


def token_file() -> Path:
    return Path(os.environ.get("RAY_AUTH_TOKEN_PATH") or Path.home() / ".ray" / "auth_token")


def find_token() -> str | None:
    """The user's token, from where Ray itself looks."""
    token = os.environ.get("RAY_AUTH_TOKEN", "").strip()
    if not token and token_file().exists():
        token = token_file().read_text("utf-8-sig", errors="replace").strip()
    if not (token.isascii() and token.isprintable()):
        raise InputError(f"RAY_AUTH_TOKEN or {token_file()} must hold one line of plain text")
    return token or None


def make_token() -> str:
    token, file = secrets.token_hex(32), token_file()
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    file.touch(mode=0o600)
    file.write_text(token)
    return token


def oldest_ray() -> str:
    """As a requirement."""
    return "ray>={}.{}".format(*_ray_releases()[0])


def _ray_releases() -> list[tuple[str, str]]:
    major, minor = metadata.version("ray").split(".")[:2]
    return [(major, str(int(minor) - behind)) for behind in reversed(range(RAY_RELEASES))]


class Head:
    """A client of the head's HTTP API."""

    def __init__(self, address: str, token: str | None) -> None:
        """Fails at once unless a Ray of a fitting release answers there and accepts the token."""
        self.url, self.patience = _url(address), ANSWER_SECONDS
        self._session = requests.Session()
        # A proxy could not reach a tunnel, and has no business seeing its token.
        self._session.trust_env = urlsplit(self.url).hostname not in ("127.0.0.1", "localhost")
        if token:
            self._session.headers["Authorization"] = f"Bearer {token}"
        self._check_version()

    def ask(self, method: str, path: str, **options: Any) -> requests.Response:
        """The answer, which is a success or 404."""
        options.setdefault("timeout", (CONNECT_SECONDS, self.patience))
        with self._explained():
            response = self._session.request(method, self.url + path, **options)
        if response.status_code in (401, 403):
            given = "refuses your" if "Authorization" in self._session.headers else "needs a"
            raise InputError(
                f"the cluster at {self.url} {given} token. "
                f"Put the cluster's own in RAY_AUTH_TOKEN or in {token_file()}."
            )
        if not response.ok and response.status_code != 404:
            raise ClusterError(
                f"{self.url} answered {response.status_code}: {response.text[-500:]}"
            )
        return response

    def machines(self) -> list[Machine]:
        """The living nodes, the head first."""
        query = {"filter_keys": "state", "filter_predicates": "=", "filter_values": "ALIVE"}
        answer = self.ask("GET", "/api/v0/nodes", params=query | {"limit": 10_000, "detail": True})
        machines = [
            Machine(
                name=node["node_id"][-8:],
                role="head" if node["is_head_node"] else "worker",
                state="up",
                cores=node["resources_total"].get("CPU", 0),
                started_at=datetime.fromtimestamp(node["start_time_ms"] / 1000, UTC),
                address=node["node_ip"],
            )
            for node in answer.json()["data"]["result"]["result"]
        ]
        return sorted(machines, key=lambda machine: (machine.role, machine.name))

    def has_file(self, node: str, name: str) -> bool:
        """In a node's folder of logs."""
        answer = self.ask("GET", "/api/v0/logs", params={"node_id": node, "glob": name})
        return answer.ok and any(answer.json()["data"]["result"].values())

    def download(self, node: str, name: str, target: IO[bytes]) -> None:
        """Copy a file from a node's folder of logs, the only one that Ray serves."""
        query = {"node_id": node, "filename": name, "lines": -1, "timeout": DOWNLOAD_SECONDS}
        response = self.ask("GET", "/api/v0/logs/file", params=query, stream=True)
        with self._explained(), response:
            response.raise_for_status()
            target.writelines(response.iter_content(2**20))

    def _check_version(self) -> None:
        answer = self.ask("GET", "/api/version", timeout=(CONNECT_SECONDS, GREETING_SECONDS))
        try:
            theirs, releases = str(answer.json()["ray_version"]), _ray_releases()
        except (ValueError, KeyError, TypeError):
            raise ClusterError(f"{self.url} answers, but is not the job server of Ray") from None
        if tuple(theirs.split(".")[:2]) not in releases:
            ours = " to ".join(map(".".join, (releases[0], releases[-1])))
            raise ClusterError(
                f"the cluster at {self.url} runs Ray {theirs}, and this Tiltyard needs {ours}. "
                "Install this Tiltyard on every node, and start Ray again."
            )

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except requests.RequestException as error:
            fault = "timed out" if isinstance(error, requests.Timeout) else "failed"
            raise ClusterError(
                f"cannot reach Ray's job server at {self.url}: the connection {fault}. "
                f"Is the cluster up, and is that its HTTP port (usually {USUAL_PORT})?"
            ) from error


def _url(address: str) -> str:
    address = address.strip()
    with contextlib.suppress(ValueError):
        parts = urlsplit(address if "://" in address else f"http://{address}")
        if parts.scheme in ("http", "https") and parts.hostname and address != "auto":
            port = "" if parts.port or "://" in address else f":{USUAL_PORT}"
            return f"{parts.scheme}://{parts.netloc}{port}{parts.path.rstrip('/')}"
    raise InputError(
        f"--address takes the URL of Ray's job server, such as http://127.0.0.1:{USUAL_PORT}, "
        f"not {address!r}"
    )
