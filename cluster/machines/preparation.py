"""What `up` adds to a cloud's file: a watchdog on each machine, and commands that report."""

import base64
import copy
import email
import math
import re
import shlex
import subprocess
from collections.abc import Iterator, Mapping
from email.message import Message
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from pathlib import Path
from typing import Any, NamedTuple

from ..shipping import node_requirements, pinned_requirements
from .file import Config, bucket_of, spending_of
from .interface import state_folder

# `up` puts these on every node. The files in deploy/ install this machine's versions, or, if those
# do not exist for the node's platform and Python, any that meet the requirements.
VERSIONS, REQUIREMENTS = "~/tiltyard-versions.txt", "~/tiltyard-requirements.txt"
# By role: the process without which a machine is of no use, and the seconds that it may be missing.
# A raylet ends a minute after its head. The brackets keep a search from finding itself.
WATCHED = {"head": ("tiltyard.cli.head.[s]upervise", 300), "worker": ("raylet/[r]aylet", 30)}
BEGUN, FAILED = "tiltyard-command-begun", "tiltyard-command-failed"
MAX_OUTPUT = 1200  # bytes, from its end
_MARK = re.compile(rf"\b({BEGUN}|{FAILED}) ([\w+/=]+)(?: ([\w+/=]*))? *\.")
_COLOURS = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")


class Step(NamedTuple):
    """A command that has begun on a machine or, if it has `output`, failed there."""

    command: str
    output: str | None

    def __str__(self) -> str:
        command = " ".join(self.command.split())
        command = command if len(command) <= 90 else f"{command[:87]}..."
        return command if self.output is None else f"`{command}` failed: {self.output}"


def steps_in(log: str) -> Iterator[Step]:
    """The commands of many machines write into one log, so each report is a single word."""
    for mark, *words in _MARK.findall(log):
        command, output = (base64.b64decode(word).decode(errors="replace") for word in words)
        output = plain(output).strip() or "It printed nothing."
        yield Step(command, output if mark == FAILED else None)


def plain(text: str) -> str:
    return _COLOURS.sub("", text).replace("\r\n", "\n")


def completed(config: Config) -> Config:
    """The file as Ray's launcher gets it."""
    from ray.autoscaler._private.util import prepare_config, validate_config

    merged = prepare_config(copy.deepcopy(config))
    validate_config(merged)
    config = copy.deepcopy(config)
    # The launcher puts `setup_commands` before the others, and the autoscaler does so again.
    config |= {key: merged[key] for key in merged if key.endswith("_commands")}
    config["setup_commands"], kinds = [], config.get("available_node_types", {})
    for part in (config, *kinds.values()):
        part |= {key: [*map(reporting, part[key])] for key in part if key.endswith("_commands")}
    config["file_mounts"] = (config.get("file_mounts") or {}) | _lists_of_libraries()
    for name, kind in kinds.items():
        role = "head" if name == config.get("head_node_type") else "worker"
        script = watchdog(role, spending_of(config).setup_minutes)
        if config["provider"]["type"] == "aws":
            _add_to_aws(
                kind["node_config"], script, keeps_runs=role == "head" and not bucket_of(config)
            )
        elif config["provider"]["type"] == "gcp":
            _add_to_gcp(kind["node_config"], script, config.get("auth", {}))
    if config["provider"]["type"] == "gcp":
        config.setdefault("auth", {}).setdefault("ssh_private_key", str(own_key()))
    return config


def reporting(command: str) -> str:
    """It says when it begins, and how it has failed. Its own text, which Ray logs, says neither."""
    name = base64.b64encode(command.encode() or b" ").decode()
    output = f'$(tail -c {MAX_OUTPUT} "$log" | base64 | tr -d "\\n")'
    return (
        f'echo "{BEGUN}" "{name}."; log=$(mktemp); (\n{command}\n) >"$log" 2>&1 </dev/null; '
        f'status=$?; cat "$log"; [ $status = 0 ] || echo " {FAILED}" "{name} {output}."; '
        "exit $status"
    )


def watchdog(role: str, setup_minutes: float) -> str:
    process, grace = WATCHED[role]
    values = {"PROCESS": process, "SETUP": math.ceil(60 * setup_minutes), "GRACE": grace}
    script = Path(__file__).with_name("watchdog.sh").read_text()
    return re.sub("@([A-Z]+)@", lambda found: str(values[found[1]]), script)


def own_key() -> Path:
    """For Google Cloud, where Ray would add a key of its own to the whole project."""
    if not (key := state_folder() / "gcp-key").exists():
        command = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "tiltyard", "-f", key]
        subprocess.run(command, check=True, stdin=subprocess.DEVNULL)
    return key


def _lists_of_libraries() -> dict[str, str]:
    mounts = {}
    for name, lines in (REQUIREMENTS, node_requirements()), (VERSIONS, pinned_requirements()):
        mounts[name] = str(state_folder() / Path(name).name)
        Path(mounts[name]).write_text("".join(f"{line}\n" for line in lines))
    return mounts


def _add_to_aws(machine: Config, script: str, keeps_runs: bool) -> None:
    """cloud-init runs a boothook early in every boot. It tells a plain part's kind by its start."""
    parts: list[Message] = [MIMEText(script, "cloud-boothook")]
    if given := machine.get("UserData"):
        is_mime = given.lstrip().lower().startswith(("content-type:", "mime-version:"))
        parts.append(email.message_from_string(given.lstrip()) if is_mime else MIMEText(given))
    # A boundary by chance would make the head's settings look changed.
    machine["UserData"] = MIMEMultipart(boundary="=tiltyard=", _subparts=parts).as_string()
    machine.setdefault("InstanceInitiatedShutdownBehavior", "stop" if keeps_runs else "terminate")


def _add_to_gcp(machine: Config, script: str, auth: Mapping[str, Any]) -> None:
    metadata = machine.get("metadata", {})
    items = {item["key"]: item["value"] for item in metadata.get("items", ())}
    scripts = filter(None, (script, items.get("startup-script")))
    items["startup-script"] = "#!/bin/sh\n" + "".join(
        f'file=$(mktemp); printf %s {shlex.quote(text)} >"$file"; chmod +x "$file"; "$file"\n'
        for text in scripts
    )
    if "ssh_private_key" not in auth:
        public = own_key().with_suffix(".pub").read_text().strip()
        keys = (items.get("ssh-keys"), f"{auth.get('ssh_user', 'ubuntu')}:{public}")
        items["ssh-keys"] = "\n".join(filter(None, keys))
    machine["metadata"] = metadata | {"items": [{"key": k, "value": v} for k, v in items.items()]}
