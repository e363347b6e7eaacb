"""Reading a cluster file."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from ...ai.errors import InputError, unknown
from ..billing import Fleet, Spending

PLACEHOLDER = "CHANGE-ME"
MAX_FILE_BYTES = 2**20
RAYS_IDLE_MINUTES, RAYS_MOST_MACHINES = 5, 2  # where a file says nothing

Config = dict[str, Any]
Model = TypeVar("Model", bound=BaseModel)


def read_cluster_file(file: Path) -> Config:
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{file} is over {MAX_FILE_BYTES >> 20} MiB. Is it the right file?")
        config = yaml.safe_load(file.read_bytes())
    except OSError as error:
        raise InputError(
            f"cannot read {file}: {error.strerror}. Name a cluster file, or `local`. "
            "`tiltyard cluster init` writes one."
        ) from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{file} is not valid YAML: {error}") from error
    match config:
        case {"cluster_name": str(), "provider": {"type": str()}}:
            if PLACEHOLDER in str(config):
                raise InputError(f"{file} is not filled in: replace each {PLACEHOLDER} in it")
            return config
    raise InputError(f"{file} is no cluster file: it needs `cluster_name` and `provider.type`")


def checked(model: type[Model], given: Any, where: str) -> Model:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        if first["type"] == "extra_forbidden":
            raise InputError(f"{where}: {unknown('key', key, model.model_fields)}") from None
        fault = first["msg"].removeprefix("Value error, ")
        raise InputError(": ".join(filter(None, (where, key, fault)))) from None


def spending_of(config: Mapping[str, Any]) -> Spending:
    """Ray leaves `metadata` to other programs."""
    metadata, kinds = config.get("metadata"), config.get("available_node_types") or {}
    given = metadata.get("tiltyard") if isinstance(metadata, dict) else None
    spending = checked(Spending, given or {}, "metadata.tiltyard")
    if (spending.prices or spending.max_cost) and spending.prices.keys() != set(kinds):
        raise InputError(
            f"metadata.tiltyard: `prices` needs a price for each of {', '.join(kinds)}"
        )
    return spending


def head_variable(config: Mapping[str, Any], name: str) -> str | None:
    """As the commands that start the head's Ray set it."""
    commands = " ".join(map(str, config.get("head_start_ray_commands") or ()))
    found = re.findall(rf"""\b{name}=(?:"([^"]*)"|'([^']*)'|([^\s;]*))""", commands)
    return "".join(found[-1]) if found else None


def bucket_of(config: Mapping[str, Any]) -> str | None:
    place = head_variable(config, "TILTYARD_RUNS") or ""
    return place if "://" in place else None


def fleet_of(config: Mapping[str, Any]) -> Fleet | None:
    """By the largest kind of worker machine. None if the file does not give its cores."""
    kinds, head = config.get("available_node_types") or {}, config.get("head_node_type", "")
    cores = {name: kinds[name].get("resources", {}).get("CPU") for name in kinds if name != head}
    if not cores or not all(cores.values()):
        return None
    worker = max(cores, key=lambda name: cores[name])
    most = config.get("max_workers", RAYS_MOST_MACHINES)
    most = min(most, sum(kinds[name].get("max_workers", most) for name in cores))
    idle = 60 * config.get("idle_timeout_minutes", RAYS_IDLE_MINUTES)
    return Fleet(spending_of(config), head, worker, cores[worker], most, idle) if most else None
