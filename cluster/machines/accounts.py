"""Every machine of a cluster that costs money, and the ending of them.

Ray's providers see only those that run in the file's own region. A stopped one keeps its disk.
"""

import contextlib
import itertools
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from typing import Any

from ..states import Machine

CLUSTER_TAG = "ray-cluster-name"
ROLE_TAG, TYPE_TAG, STATE_TAG = "ray-node-type", "ray-user-node-type", "ray-node-status"
# A region that cannot be reached holds the others up for this long, twice.
CONNECT_SECONDS, READ_SECONDS = 5, 20


class Account:
    """The machines of one cluster. For a cloud that only Ray knows, those that Ray sees."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        self._config, self._name = config, config["cluster_name"]
        self.home = ""  # the region or zone of the file
        self.unreached: dict[str, str] = {}  # the other regions that did not answer, and why

    def machines(self, everywhere: bool = False) -> list[Machine]:
        provider = rays_provider(self._config)
        names = provider.non_terminated_nodes({})
        return [self._machine(name, provider.node_tags(name)) for name in names]

    def end(self, machines: Sequence[Machine]) -> None:
        rays_provider(self._config).terminate_nodes([machine.name for machine in machines])

    def address(self, machine: Machine) -> str:
        if machine.address:
            return machine.address
        provider = rays_provider(self._config)
        return (provider.internal_ip if self._is_internal else provider.external_ip)(machine.name)

    def key_file(self, machine: Machine) -> Path | None:
        """The SSH key that it was launched with, if the cloud tells."""
        return None

    @property
    def _is_internal(self) -> bool:
        return bool(self._config["provider"].get("use_internal_ips"))

    def _machine(self, name: str, tags: Mapping[str, str], **more: Any) -> Machine:
        kind = tags.get(TYPE_TAG, "")
        described = (self._config.get("available_node_types") or {}).get(kind, {})
        usual: dict[str, Any] = {"state": tags.get(STATE_TAG, "running")}
        usual |= {"cores": described.get("resources", {}).get("CPU") or None}
        known = {key: value for key, value in more.items() if value is not None}
        return Machine(name=name, role=tags.get(ROLE_TAG, ""), node_type=kind, **usual | known)


def open_account(config: Mapping[str, Any]) -> Account:
    return {"aws": _Aws, "gcp": _Gcp}.get(config["provider"]["type"], Account)(config)


def rays_provider(config: Mapping[str, Any]) -> Any:
    from ray.autoscaler._private.cli_logger import cli_logger
    from ray.autoscaler._private.providers import _get_node_provider

    cli_logger.configure(verbosity=0)  # or it logs each step where there is no terminal
    return _get_node_provider(dict(config["provider"]), config["cluster_name"])


class _Aws(Account):
    def __init__(self, config: Mapping[str, Any]) -> None:
        import boto3

        super().__init__(config)
        self.home, self._keys = config["provider"]["region"], dict[str, str]()
        self._session = boto3.Session(**config["provider"].get("aws_credentials", {}))
        self._clients: dict[str, Any] = {}

    def machines(self, everywhere: bool = False) -> list[Machine]:
        here = self._in_region(self.home)
        if not everywhere:
            return here
        regions = []
        with self._excused("the other regions"):
            listed = self._client(self.home).describe_regions()["Regions"]
            regions = sorted({region["RegionName"] for region in listed} - {self.home})
        for region in regions:
            self._client(region)  # a session is not for several threads
        with ThreadPoolExecutor(len(regions) or 1) as threads:
            return [*here, *itertools.chain(*threads.map(self._abroad, regions))]

    def end(self, machines: Sequence[Machine]) -> None:
        """Whatever becomes of one, the others are tried."""
        with contextlib.ExitStack() as each:
            for machine in reversed(machines):
                terminate = self._client(machine.place).terminate_instances
                each.callback(terminate, InstanceIds=[machine.name])

    def key_file(self, machine: Machine) -> Path | None:
        """Where Ray's launcher puts it."""
        return Path.home() / ".ssh" / f"{self._keys[machine.name]}.pem"

    def _client(self, region: str) -> Any:
        from botocore.config import Config

        if region not in self._clients:
            tries = {"total_max_attempts": 5 if region == self.home else 2}
            patience = Config(
                connect_timeout=CONNECT_SECONDS, read_timeout=READ_SECONDS, retries=tries
            )
            self._clients[region] = self._session.client("ec2", region, config=patience)
        return self._clients[region]

    def _abroad(self, region: str) -> list[Machine]:
        if region not in self.unreached:
            with self._excused(region):
                return self._in_region(region)
        return []

    @contextlib.contextmanager
    def _excused(self, where: str) -> Any:
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            yield
        except ClientError:
            pass  # an organisation may bar regions, and then nothing was started there either
        except BotoCoreError as error:
            self.unreached[where] = str(error)

    def _in_region(self, region: str) -> list[Machine]:
        states = ["pending", "running", "stopping", "stopped"]
        wanted = {f"tag:{CLUSTER_TAG}": [self._name], "instance-state-name": states}
        filters = [{"Name": name, "Values": values} for name, values in wanted.items()]
        pages = self._client(region).get_paginator("describe_instances").paginate(Filters=filters)
        return [self._found(found, region) for found in pages.search("Reservations[].Instances[]")]

    def _found(self, found: Mapping[str, Any], region: str) -> Machine:
        name, state, cpus = found["InstanceId"], found["State"]["Name"], found.get("CpuOptions")
        self._keys[name], is_running = found.get("KeyName", ""), state in ("pending", "running")
        return self._machine(
            name,
            {tag["Key"]: tag["Value"] for tag in found["Tags"]},
            state=None if is_running and region == self.home else state,
            place=region,
            type=found["InstanceType"],
            cores=cpus and cpus["CoreCount"] * cpus["ThreadsPerCore"],
            started_at=found["LaunchTime"],
            address=found.get("PrivateIpAddress" if self._is_internal else "PublicIpAddress"),
            is_running=is_running,
        )


class _Gcp(Account):
    def __init__(self, config: Mapping[str, Any]) -> None:
        from ray.autoscaler._private.gcp.node import GCPNodeType

        super().__init__(config)
        self._project = config["provider"]["project_id"]
        self.home = config["provider"]["availability_zone"]
        self._compute = rays_provider(config).resources[GCPNodeType.COMPUTE].resource
        self._instances = self._compute.instances()

    def machines(self, everywhere: bool = False) -> list[Machine]:
        wanted, machines = f"labels.{CLUSTER_TAG} = {self._name}", []
        request = self._instances.aggregatedList(project=self._project, filter=wanted)
        while request is not None:
            page = request.execute()
            self.unreached |= dict.fromkeys(page.get("unreachables", ()), "it did not answer")
            for zone, there in page.get("items", {}).items():
                zone = zone.rpartition("/")[2]
                machines += [self._found(found, zone) for found in there.get("instances", ())]
            request = self._instances.aggregatedList_next(request, page)
        return [machine for machine in machines if everywhere or machine.place == self.home]

    def end(self, machines: Sequence[Machine]) -> None:
        from googleapiclient.errors import HttpError

        begun, refusal = [], None
        for machine in machines:
            place = {"project": self._project, "zone": machine.place}
            try:
                begun.append(
                    (self._instances.delete(instance=machine.name, **place).execute(), place)
                )
            except HttpError as error:
                refusal = refusal if error.status_code == 404 else error
        for operation, place in begun:
            self._compute.zoneOperations().wait(operation=operation["name"], **place).execute()
        if refusal:
            raise refusal

    def _found(self, found: Mapping[str, Any], zone: str) -> Machine:
        # Google calls a machine that is stopped, and keeps its disk, terminated.
        state = found["status"].lower().replace("terminated", "stopped")
        is_running = state in ("provisioning", "staging", "running")
        size = found["machineType"].rpartition("/")[2]
        cores = next((int(part) for part in size.split("-") if part.isdecimal()), None)
        return self._machine(
            found["name"],
            found["labels"],
            state=None if is_running and zone == self.home else state,
            place=zone,
            type=size,
            cores=cores,
            started_at=datetime.fromisoformat(found["creationTimestamp"]),
            is_running=is_running,
        )
