"""Ray's launcher, with its hundreds of lines in a log and a few on the screen."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from ..connection.embedded import QUIET
from ..errors import ClusterError
from .file import Config
from .interface import Say
from .preparation import plain, steps_in

# Ray's words, and ours.
STAGES = {
    "Acquiring an up-to-date head node": "Launching the head.",
    "Waiting for SSH to become available": "Waiting for the head to answer SSH.",
}
LAST_LINES = 6


def launch(config: Config, log: Path, say: Say) -> None:
    """Start the head, or set it up again and start its Ray afresh."""
    failure = None
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file, log.open("w") as written:
        yaml.safe_dump(config, file)
        file.flush()
        ray = [
            sys.executable,
            "-uP",
            "-m",
            "ray.scripts.scripts",
            "up",
            "--yes",
            "--no-config-cache",
        ]
        with subprocess.Popen(
            [*ray, file.name],
            env=os.environ | QUIET | {"RAY_UP_enable_autoscaler_v2": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        ) as launcher:
            try:
                for line in map(plain, launcher.stdout or ()):
                    print(line, end="", file=written, flush=True)
                    for stage in filter(line.__contains__, STAGES):
                        say(STAGES[stage])
                    for step in steps_in(line):
                        if step.output is None:
                            say(f"On the head: {step}")
                        else:
                            failure = f"on the head, {step}"
            except BaseException:
                launcher.kill()
                raise
    if launcher.returncode:
        lines = [line.strip() for line in log.read_text().splitlines() if line.strip()]
        failure = failure or "Ray's launcher failed:\n" + "\n".join(lines[-LAST_LINES:])
        raise ClusterError(f"{failure}\nThe whole log is {log}")
