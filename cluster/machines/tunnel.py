"""SSH, and a tunnel through it to a head's job server."""

import contextlib
import subprocess
from collections.abc import Iterator, Sequence
from typing import Any

from ..errors import ClusterError
from ..jobs.head import Head, find_token
from .interface import free_ports

# The first value of an option counts, so these outrank the user's own settings.
SSH = ["ssh", "-T", "-oBatchMode=yes", "-oConnectTimeout=15", "-oServerAliveInterval=15"]
SSH += ["-oControlPath=none", "-oStrictHostKeyChecking=accept-new", "-oForwardAgent=no"]


@contextlib.contextmanager
def tunnel(host: str, port: int, options: Sequence[str] = ()) -> Iterator[Head]:
    """`port` is the job server's, on the host's loopback."""
    [here] = free_ports(0)
    forward = ["-L", f"127.0.0.1:{here}:127.0.0.1:{port}", "-oExitOnForwardFailure=yes"]
    # `cat` ends with our end of the pipe, so that not even `kill -9` leaves the tunnel open.
    command = [*SSH, *forward, *options, "--", host, "echo open; cat"]
    pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # In its own group, so that after Ctrl-C there is still a way to tidy up on the head.
    with subprocess.Popen(command, **pipes, text=True, process_group=0) as ssh:
        assert ssh.stdout and ssh.stderr
        try:
            if not any(line.strip() == "open" for line in ssh.stdout):
                raise ClusterError(f"cannot reach the head by SSH: {ssh.stderr.read().strip()}")
            yield Head(f"http://127.0.0.1:{here}", find_token())
        finally:
            ssh.terminate()
