"""A cluster of the user's own machines, each of which is set up and started from here, by SSH.

Ray's local provider would have the head do that, with a private key that opens all the others.
"""

import base64
import contextlib
import hashlib
import json
import re
import shlex
import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from ...ai.errors import InputError
from ..errors import ClusterDown, ClusterError
from ..jobs.client import Jobs
from ..jobs.head import Head, find_token, make_token
from ..shipping import node_requirements, package_files, pinned_requirements, zipped
from ..states import Machine
from . import ssh_node
from .file import Config, checked
from .interface import Cluster, Say
from .tunnel import SSH, tunnel

MAX_MACHINES = 256
SSH_FAILED = 255
ORDER_SECONDS, START_SECONDS = 120, 3600

Record = dict[str, Any]
T = TypeVar("T")


class Host(BaseModel):
    """One of a file's `machines`."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    host: str
    cores: int | None = Field(default=None, ge=0, le=4096)
    address: str | None = None  # of the head, as the others reach it

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        return {"host": given} if isinstance(given, str) else given

    @field_validator("host")
    @classmethod
    def _is_destination(cls, given: str) -> str:
        if not re.fullmatch(r"(ssh://)?(\w[\w.@+\\-]*@)?[\w\[][\w.:%\]-]*", given.strip()):
            raise ValueError(f"{given!r} is not USER@HOST, or a name that ssh knows")
        return given.strip()


class Provider(BaseModel):
    """The first machine is the head."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    type: Literal["ssh"]
    python: str = Field(pattern=r"^3\.(1[1-9]|[2-9]\d)(\.\d+)?$")
    machines: list[Host] = Field(min_length=1, max_length=MAX_MACHINES)

    @field_validator("machines")
    @classmethod
    def _each_once(cls, given: list[Host]) -> list[Host]:
        names = [machine.host.lower() for machine in given]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"{twice} is named twice")
        return given


class SshFile(BaseModel):
    """docs/own-machines.md describes every key."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    cluster_name: str = Field(pattern=r"^\w[\w.-]{0,40}$")
    provider: Provider
    setup_commands: list[str] = []


class Unreachable(ClusterError):
    """SSH cannot log in to a machine, which may just be off."""


class SshCluster(Cluster):
    """A `Cluster` that costs nothing, and so never ends by itself."""

    def __init__(self, file: Path, config: Config) -> None:
        if isinstance(version := config["provider"].get("python"), float):
            config["provider"]["python"] = f"{version:.2f}"
        self._file, self._command = checked(SshFile, config, str(file)), shlex.quote(str(file))
        self._head, *self._workers = self._hosts = self._file.provider.machines

    def up(self, say: Say) -> None:
        """Nodes that are up with the same settings are left as they are."""
        token, head = find_token() or make_token(), self._order(self._head, "report")
        if head and head["settings"] != self._settings(self._head):
            self._refuse_while_jobs_run()
            head = None
        head = head or self._start(self._head, token, None, say)

        def join(host: Host) -> None:
            record = self._order(host, "report") or {}
            if (record.get("settings"), record.get("head")) != (self._settings(host), head["head"]):
                self._start(host, token, head, say)

        for host, outcome in zip(self._workers, _on_each(self._workers, join), strict=True):
            if isinstance(outcome, ClusterError):
                say(
                    f"Warning: {outcome}\n"
                    f"The cluster goes on without {host.host}. Repeat `up` to add it."
                )

    def down(self, say: Say) -> None:
        outcomes = _on_each(self._hosts, lambda host: self._order(host, "stop"))
        for outcome in outcomes:
            if isinstance(outcome, Unreachable):
                say(f"Warning: {outcome}\nIf it is on, repeat `down` when it can be reached.")
            elif isinstance(outcome, ClusterError):
                raise outcome

    def machines(self) -> list[Machine]:
        records = _on_each(self._hosts, lambda host: self._order(host, "report"))
        machines = [*map(self._machine, self._hosts, records)]
        return machines if any(machine.is_running for machine in machines) else []

    @contextlib.contextmanager
    def reach(self) -> Iterator[Head]:
        if not (record := self._order(self._head, "report")):
            raise ClusterDown(self._command)
        with tunnel(self._head.host, record["port"]) as head:
            yield head

    def _machine(self, host: Host, record: Record | ClusterError | None) -> Machine:
        named: Record = {"name": host.host, "role": "head" if host is self._head else "worker"}
        if not isinstance(record, dict):
            return Machine(**named, state="unreachable" if record else "down", is_running=False)
        started_at = datetime.fromtimestamp(record["started_at"], UTC)
        known = {"cores": record["cores"], "address": record["address"], "started_at": started_at}
        return Machine(**named, state="up", **known)

    def _settings(self, host: Host) -> str:
        """Changes with whatever a node must be started afresh for."""
        file = self._file
        text = str([host, file.provider.python, file.setup_commands, pinned_requirements()])
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    def _refuse_while_jobs_run(self) -> None:
        with self.reach() as head:
            if active := [job.id for job in Jobs(head).all() if job.active]:
                raise InputError(
                    f"the head's settings have changed, and starting it afresh would kill "
                    f"{', '.join(active)}. Wait, or use `tiltyard jobs stop`."
                )

    def _start(self, host: Host, token: str, head: Record | None, say: Say) -> Record:
        """Ray needs the head's very release of Python on every node."""
        python = head["python"] if head else self._file.provider.python
        say(f"{host.host}: installing Python {python} and the libraries.")
        self._order(host, "stop")
        sent = {
            "requirements.txt": "\n".join(node_requirements()).encode(),
            "versions.txt": "\n".join(pinned_requirements()).encode(),
            "code.zip": zipped(package_files()),
        }
        script = [f'python={python}\nmkdir -p "$home"']
        for name, data in sent.items():
            script.append(
                f'base64 -d >"$home/{name}" <<END_\n{base64.encodebytes(data).decode()}END_'
            )
        script += [
            Path(__file__).with_name("install.sh").read_text(),
            "PATH=$home/venv/bin:$PATH",
        ]
        script += [f"sh -c {shlex.quote(command)}" for command in self._file.setup_commands]
        self._run(host, "\n".join(script), START_SECONDS)
        say(f"{host.host}: starting Ray.")
        order = {"head": head and head["head"], "token": token, "settings": self._settings(host)}
        record = self._order(host, "start", cores=host.cores, address=host.address, **order)
        if not record:
            raise ClusterError(f"on {host.host}: Ray ended as soon as it had started")
        return record

    def _order(self, host: Host, do: str, **details: Any) -> Record | None:
        """It goes by stdin, where no other user of the machine can see the token."""
        script = (
            f'[ -d "$home/code" ] || exit 0\ncd "$home/code"\nPYTHONPATH=$PWD ../venv/bin/python '
            f'-m {ssh_node.__name__} "$home" <<"END"\n{json.dumps({"do": do} | details)}\nEND'
        )
        output = self._run(host, script, START_SECONDS if do == "start" else ORDER_SECONDS)
        return json.loads(output.partition(f"\n{ssh_node.ANSWER}")[2] or "null")

    def _run(self, host: Host, script: str, seconds: float) -> str:
        """Machines may share one home folder, so each has its own folder in it."""
        folder = f"tiltyard/ssh/{self._file.cluster_name}-$(uname -n)"
        start = f'set -e\nhome="${{XDG_STATE_HOME:-$HOME/.local/state}}/{folder}"'
        try:
            done = subprocess.run(
                [*SSH, "--", host.host, "sh"],
                input=f"{{\n{start}\n{script}\n}} </dev/null\n",
                capture_output=True,
                text=True,
                errors="replace",
                timeout=seconds,
            )
        except subprocess.TimeoutExpired:
            raise Unreachable(f"{host.host} has not answered in {seconds:g} seconds") from None
        words = (done.stderr.strip() or done.stdout.strip())[-1500:]
        if done.returncode == SSH_FAILED:
            cure = " Log in by key, as after `ssh-copy-id`." if "Permission denied" in words else ""
            raise Unreachable(f"cannot reach {host.host}: {words}{cure}")
        if done.returncode:
            raise ClusterError(f"on {host.host}: {words or 'a setup command failed'}")
        return done.stdout


def _on_each(hosts: list[Host], work: Callable[[Host], T]) -> list[T | ClusterError]:
    def outcome(host: Host) -> T | ClusterError:
        try:
            return work(host)
        except ClusterError as error:
            return error

    with ThreadPoolExecutor(32) as threads:
        return list(threads.map(outcome, hosts))
