"""The program that starts, reports and ends the node on one machine of an SSH cluster.

It reads an order as JSON, and prints the node's record, which is null if the node is down.
"""

import json
import os
import platform
import socket
import sys
import time
from pathlib import Path
from typing import Any

from ..connection.embedded import LOOPBACK
from ..cores import usable_cores
from ..errors import ClusterError
from .interface import free_ports
from .keeper import GCS_PORT, KeptNode, head_flags, node_flags

ANSWER = "Node: "


def _start(node: KeptNode, order: dict[str, Any]) -> None:
    """`head` is the address of the head's Ray, or None to be the head."""
    head, cores = order["head"], usable_cores()
    record = {"settings": order["settings"], "python": platform.python_version()}
    if head:
        host, _, port = head.rpartition(":")
        with socket.create_connection((host.strip("[]"), int(port)), 15) as connection:
            address, flags = connection.getsockname()[0], node_flags() | {"address": head}
    else:
        address = order["address"] or os.environ["SSH_CONNECTION"].split()[2]
        gcs, record["port"] = free_ports(GCS_PORT, 0)
        head = f"[{address}]:{gcs}" if ":" in address else f"{address}:{gcs}"
        flags, cores = head_flags(gcs, record["port"]), max(cores - 1, 1)  # one is for the driver
    cores = cores if order["cores"] is None else order["cores"]
    flags |= {"node-ip-address": address, "num-cpus": cores}
    record |= {"head": head, "address": address, "cores": cores, "started_at": time.time()}
    variables = dict.fromkeys(LOOPBACK, "1") | {"RAY_AUTH_TOKEN": order["token"]}
    variables["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    node.start(lambda _: flags, variables, record)


if __name__ == "__main__":
    kept, given = KeptNode(Path(sys.argv[1])), json.load(sys.stdin)
    try:
        if given["do"] in ("start", "stop"):
            with kept.locked():
                kept.stop()
                if given["do"] == "start":
                    _start(kept, given)
    except ClusterError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"cannot join the head at {given.get('head')}: {error}")
    print(f"\n{ANSWER}{json.dumps(kept.record())}")
