"""The local cluster's worker nodes, as Ray's autoscaler starts them."""

from typing import Any

from ray.autoscaler._private.fake_multi_node.node_provider import FakeMultiNodeProvider

from ..connection.ray_patches import leave_out_unused_services


class LocalProvider(FakeMultiNodeProvider):
    """Its nodes start as patiently as an embedded Ray. Only the head needs a dashboard's agent."""

    def __init__(self, *arguments: Any) -> None:
        leave_out_unused_services(pip=True)
        super().__init__(*arguments)
