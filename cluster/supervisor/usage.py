"""What Ray says of its nodes at this moment."""

from typing import NamedTuple


class Usage(NamedTuple):
    """`joined` are the cloud's names of the machines whose Ray is alive."""

    nodes: int
    cores: float
    busy_cores: float
    joined: frozenset[str]
    has_demand: bool  # whether anything waits for a machine


def read_usage(address: str) -> Usage:
    from ray.autoscaler.v2.sdk import get_cluster_status

    status = get_cluster_status(address)
    nodes = [*status.active_nodes, *status.idle_nodes]
    cores = sum(node.total_resources().get("CPU", 0) for node in nodes)
    busy = sum(node.used_resources().get("CPU", 0) for node in nodes)
    demands = status.resource_demands.ray_task_actor_demand
    has_demand = any(demand.bundles_by_count for demand in demands)
    return Usage(len(nodes), cores, busy, frozenset(node.instance_id for node in nodes), has_demand)
