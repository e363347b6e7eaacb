"""A cluster that a file describes for Ray's launcher."""

import contextlib
import copy
import os
import re
import shlex
import sys
import time
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from ...ai.errors import InputError
from ...analytics.store.interface import Store
from ...analytics.store.locations import open_store
from ..billing import Fleet
from ..errors import ClusterDown, ClusterError
from ..jobs.head import USUAL_PORT, Head
from ..states import Machine
from .accounts import Account, open_account, rays_provider
from .file import Config, bucket_of, fleet_of, head_variable, spending_of
from .interface import Cluster, Say, state_folder
from .launcher import launch
from .preparation import completed, own_key
from .tunnel import tunnel

# A machine that was being launched as the head ended shows only after a while.
SWEEPS, SWEEP_SECONDS = 6, 3


class CloudCluster(Cluster):
    """A `Cluster` on a cloud's machines."""

    is_cloud = True

    def __init__(self, file: Path, config: Config) -> None:
        self._file, self._config, self._command = file, config, shlex.quote(str(file))

    def up(self, say: Say) -> None:
        with self._explained():
            config = completed(self._config)
        had_head = self._head()
        log = state_folder() / f"up-{re.sub(r'[^A-Za-z0-9]', '-', config['cluster_name'])}.log"
        try:
            launch(config, log, say)
        except BaseException:
            if not had_head and self._head():
                say("The head did not get ready, so it is ended again.")
                self.down(say)
            raise

    def down(self, say: Say, everywhere: bool = False, spared: Sequence[Machine] = ()) -> None:
        """The head goes first, since it would start more workers."""
        left, fault, names = [], "", {machine.name for machine in spared}
        for _ in range(SWEEPS):
            try:
                with self._explained():
                    found = self._account.machines(everywhere)
                    if not (left := [m for m in found if m.name not in names]):
                        return
                    say(f"Ending {', '.join(machine.name for machine in left)}.")
                    self._account.end(sorted(left, key=lambda machine: machine.role != "head"))
            except ClusterError as error:
                fault = f" {error}"
            time.sleep(SWEEP_SECONDS)
        names = ", ".join(machine.name for machine in left) or "some machines"
        raise ClusterError(f"{names} may still cost money. Repeat the command.{fault}")

    def machines(self) -> list[Machine]:
        with self._explained():
            running = [machine for machine in self._account.machines() if machine.is_running]
        return sorted(running, key=lambda machine: (machine.role, machine.name))

    def strays(self, say: Say) -> list[Machine]:
        """Any others that cost money: the stopped, and those where the cluster no longer is."""
        with self._explained():
            found, home = self._account.machines(everywhere=True), self._account.home
        for place, fault in self._account.unreached.items():
            say(f"Warning: cannot look for machines in {place}: {fault}")
        return [machine for machine in found if not machine.is_running or machine.place != home]

    def is_abroad(self, machine: Machine) -> bool:
        return machine.place != self._account.home

    def outdated(self) -> bool:
        """Whether `up` would replace the head that runs, as its settings have changed."""
        if not (head := self._head()):
            return False
        with self._explained():
            from ray.autoscaler._private.commands import _should_create_new_head
            from ray.autoscaler._private.util import hash_launch_conf

            config = self._bootstrapped()
            kind, provider = config["head_node_type"], rays_provider(config)
            node = config.get("head_node", {}) | config["available_node_types"][kind]["node_config"]
            provider.non_terminated_nodes({})  # reads the tags
            settings = hash_launch_conf(node, config["auth"])
            return _should_create_new_head(head.name, settings, kind, provider)

    @contextlib.contextmanager
    def reach(self) -> Iterator[Head]:
        if not (head := self._head()):
            raise ClusterDown(self._command, self.machines())
        auth = self._config.get("auth") or {}
        with self._explained():
            host, key = self._account.address(head), self._key_file(head)
        # Clouds hand one address to many machines, so a key is remembered by the machine's name.
        options = [f"-oHostKeyAlias={head.name}", "-l", auth.get("ssh_user", "ubuntu")]
        options.append(f'-oUserKnownHostsFile="{state_folder() / "known_hosts"}"')
        options += ["-oIdentitiesOnly=yes", "-i", str(Path(key).expanduser())] if key else []
        if proxy := auth.get("ssh_proxy_command"):
            options.append(f"-oProxyCommand={proxy}")
        with tunnel(host, USUAL_PORT, options) as reached:
            yield reached

    def bucket(self) -> Store | None:
        if region := head_variable(self._config, "AWS_REGION"):
            os.environ["AWS_REGION"] = region  # which need not be that of the user's profile
        return open_store(place) if (place := bucket_of(self._config)) else None

    def fleet(self) -> Fleet | None:
        with self._explained():
            return fleet_of(self._config)

    def idle_minutes(self) -> float | None:
        return spending_of(self._config).idle_minutes if bucket_of(self._config) else None

    @cached_property
    def _account(self) -> Account:
        return open_account(self._config)

    def _head(self) -> Machine | None:
        return next((machine for machine in self.machines() if machine.role == "head"), None)

    def _key_file(self, head: Machine) -> str | Path | None:
        """Never from Ray's cache of settings, which may have the key of an earlier head."""
        if given := (self._config.get("auth") or {}).get("ssh_private_key"):
            return given
        if self._config["provider"]["type"] == "gcp":
            return own_key()
        return self._account.key_file(head) or self._bootstrapped()["auth"].get("ssh_private_key")

    def _bootstrapped(self) -> Config:
        """It also creates what an account lacks, so it is only for a cluster that has a head."""
        from ray.autoscaler._private.commands import _bootstrap_config

        return _bootstrap_config(copy.deepcopy(completed(self._config)), no_config_cache=True)

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        from jsonschema import ValidationError

        cloud = self._config["provider"]["type"]
        try:
            with contextlib.redirect_stdout(sys.stderr):
                yield
        except ImportError as error:
            raise missing_libraries(cloud) from error
        except ValidationError as error:
            raise InputError(f"{self._file}: {error.message}") from error
        except InputError as error:
            raise InputError(f"{self._file}: {error}") from error
        except KeyError as error:
            raise InputError(f"{self._file} lacks the key {error}") from error
        except Exception as error:  # each cloud's library has a family of its own
            raise ClusterError(f"cannot use {self._file} on {cloud}: {error}") from error


def missing_libraries(cloud: str) -> InputError:
    return InputError(
        f"this needs the {cloud} libraries. Install Tiltyard with the extra `{cloud}`, as in: "
        f"pip install '.[{cloud}]'"
    )
