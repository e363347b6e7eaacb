"""A real autoscaling cluster on this machine: Ray's autoscaler on its fake multi-node provider."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...ai.errors import InputError
from ..connection.ray_patches import PATIENT_NODE
from ..cores import usable_cores
from ..errors import ClusterDown
from ..jobs.head import USUAL_PORT, Head, find_token, make_token
from ..states import Machine
from .interface import Cluster, Say, free_ports, state_folder
from .keeper import GCS_PORT, Flags, KeptNode, head_flags

PROVIDER = f"{__package__}.local_provider.LocalProvider"
# The provider insists on these two.
HEAD_ID = "f" * 51 + "00000"
HEAD_TYPE = "ray.head.default"
USUAL_NODES = 2
IDLE_SECONDS = 15
OBJECT_STORE_BYTES = 1024 * 2**20


class LocalCluster(Cluster):
    """A `Cluster` whose nodes are processes on this machine."""

    is_here = True

    def __init__(self, nodes: int | None = None, cpus: int | None = None) -> None:
        """At most `nodes` worker nodes of `cpus` each. By default two share this machine."""
        self._nodes = nodes or USUAL_NODES
        self._cpus = cpus or max(1, usable_cores() // self._nodes)
        self._head = KeptNode(state_folder() / "local")

    def up(self, say: Say) -> None:
        with self._head.locked():
            if self._head.record():
                raise InputError("the local cluster is up already. See `tiltyard cluster status`.")
            gcs, http, *metrics = free_ports(GCS_PORT, USUAL_PORT, 0, 0)

            def flags(folder: Path) -> Flags:
                (config := folder / "cluster.yaml").write_text(json.dumps(self._config(gcs)))
                sizes = {"num-cpus": 0, "object-store-memory": OBJECT_STORE_BYTES}
                return head_flags(gcs, http) | sizes | {"autoscaling-config": config}

            addresses = {"address": f"http://127.0.0.1:{http}", "ray_address": f"127.0.0.1:{gcs}"}
            say("Starting Ray.")
            self._head.start(flags, _variables(*metrics), {"addresses": addresses})

    def down(self, say: Say) -> None:
        self._head.stop()

    def machines(self) -> list[Machine]:
        if not self._head.record():
            return []
        with self.reach() as head:
            return head.machines()

    @contextlib.contextmanager
    def reach(self) -> Iterator[Head]:
        yield Head(self.addresses()["address"], find_token())

    def addresses(self) -> dict[str, str]:
        """`address` is for `submit` and `jobs`, and `ray_address` for `train` and its kin."""
        if not (record := self._head.record()):
            raise ClusterDown("local")
        return record["addresses"]

    def _config(self, gcs_port: int) -> dict[str, Any]:
        # An external provider gets no defaults.
        commands = ("initialization", "setup", "head_setup", "worker_setup")
        commands += ("head_start_ray", "worker_start_ray")
        resources = {"CPU": self._cpus, "object_store_memory": OBJECT_STORE_BYTES}
        return {
            "cluster_name": "local",
            "max_workers": self._nodes,
            "idle_timeout_minutes": IDLE_SECONDS / 60,
            "provider": {
                "type": "external",  # as `fake_multinode` it needs a file that Ray's wheel lacks
                "module": PROVIDER,
                "gcs_address": f"127.0.0.1:{gcs_port}",
                "use_node_id_as_ip": True,
                "disable_node_updaters": True,
                "disable_launch_config_check": True,
                "launch_multiple": True,
            },
            "head_node_type": HEAD_TYPE,
            "available_node_types": {
                HEAD_TYPE: {"resources": {"CPU": 0}, "node_config": {}, "max_workers": 0},
                "worker": {"resources": resources, "node_config": {}, "max_workers": self._nodes},
            },
            "file_mounts": {},
            "cluster_synced_files": [],
        } | {f"{name}_commands": [] for name in commands}


def _variables(autoscaler_metrics_port: int, dashboard_metrics_port: int) -> dict[str, str]:
    return PATIENT_NODE | {
        "RAY_AUTH_TOKEN": find_token() or make_token(),
        "RAY_FAKE_CLUSTER": "1",
        "RAY_enable_autoscaler_v2": "1",
        "RAY_CLOUD_INSTANCE_ID": HEAD_ID,
        "RAY_OVERRIDE_NODE_ID_FOR_TESTING": HEAD_ID,
        "AUTOSCALER_UPDATE_INTERVAL_S": "1",
        "AUTOSCALER_METRIC_PORT": str(autoscaler_metrics_port),
        "DASHBOARD_METRIC_PORT": str(dashboard_metrics_port),
    }
