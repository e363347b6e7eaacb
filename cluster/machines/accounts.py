"""Every machine of a cluster that costs money, in any region, and the ending of them.

Ray's providers see only those that run in the file's own region. A stopped one keeps its disk.
"""

import contextlib
import itertools
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol

from .interface import Machine

CLUSTER_TAG = "ray-cluster-name"
KIND_TAG = "ray-node-type"


class Account(Protocol):
    """The machines of one cluster in a cloud account."""

    def machines(self) -> list[Machine]: ...

    def end(self, machines: Sequence[Machine]) -> None: ...


def open_account(provider: Any, config: Mapping[str, Any]) -> Account | None:
    """None for a cloud that only Ray knows."""
    kind = {"aws": _Aws, "gcp": _Gcp}.get(config["provider"]["type"])
    return kind and kind(provider, config)


class _Aws:
    def __init__(self, provider: Any, config: Mapping[str, Any]) -> None:
        import boto3

        self._name, self._home = config["cluster_name"], config["provider"]["region"]
        session = boto3.Session(**config["provider"].get("aws_credentials", {}))
        regions = provider.ec2.meta.client.describe_regions()["Regions"]
        names = {self._home, *(region["RegionName"] for region in regions)}
        self._clients: dict[str, Any] = {name: session.client("ec2", name) for name in names}

    def machines(self) -> list[Machine]:
        with ThreadPoolExecutor(len(self._clients)) as threads:
            return [*itertools.chain(*threads.map(self._in_region, self._clients))]

    def end(self, machines: Sequence[Machine]) -> None:
        for machine in machines:
            self._clients[machine.place].terminate_instances(InstanceIds=[machine.name])

    def _in_region(self, region: str) -> list[Machine]:
        from botocore.exceptions import ClientError

        states = ["pending", "running", "stopping", "stopped"]
        wanted = {f"tag:{CLUSTER_TAG}": [self._name], "instance-state-name": states}
        filters = [{"Name": name, "Values": values} for name, values in wanted.items()]
        pages = self._clients[region].get_paginator("describe_instances").paginate(Filters=filters)
        machines = []
        # An organisation may bar regions, and then nothing was started there either.
        excused = () if region == self._home else (ClientError,)
        with contextlib.suppress(*excused):
            for found in pages.search("Reservations[].Instances[]"):
                role = {tag["Key"]: tag["Value"] for tag in found["Tags"]}.get(KIND_TAG, "")
                machines.append(Machine(found["InstanceId"], role, found["State"]["Name"], region))
        return machines


class _Gcp:
    def __init__(self, provider: Any, config: Mapping[str, Any]) -> None:
        from ray.autoscaler._private.gcp.node import GCPNodeType

        self._name, self._project = config["cluster_name"], config["provider"]["project_id"]
        self._compute = provider.resources[GCPNodeType.COMPUTE].resource
        self._instances = self._compute.instances()

    def machines(self) -> list[Machine]:
        wanted, machines = f"labels.{CLUSTER_TAG} = {self._name}", []
        request = self._instances.aggregatedList(project=self._project, filter=wanted)
        while request is not None:
            page = request.execute()
            for zone, there in page.get("items", {}).items():
                for found in there.get("instances", ()):
                    # Google calls a machine that is stopped, and keeps its disk, terminated.
                    state = found["status"].lower().replace("terminated", "stopped")
                    role = found["labels"].get(KIND_TAG, "")
                    machines.append(Machine(found["name"], role, state, zone.rpartition("/")[2]))
            request = self._instances.aggregatedList_next(request, page)
        return machines

    def end(self, machines: Sequence[Machine]) -> None:
        places = [{"project": self._project, "zone": machine.place} for machine in machines]
        begun = [
            self._instances.delete(instance=machine.name, **place).execute()
            for machine, place in zip(machines, places, strict=True)
        ]
        for operation, place in zip(begun, places, strict=True):
            self._compute.zoneOperations().wait(operation=operation["name"], **place).execute()
