"""The first code of a job on the head. It needs only Ray, so that it can say what else is missing.

As a program, it checks the cluster and then runs the module that its first argument names.
"""

import json
import os
import runpy
import sys
from collections.abc import Iterable, Iterator
from importlib import metadata

JOB_CONFIG = "RAY_JOB_CONFIG_JSON_ENV_VAR"
# How Ray passes on `worker_process_setup_hook`. That key itself acts only once a driver connects.
HOOK = "__RAY_WORKER_PROCESS_SETUP_HOOK_ENV_VAR"
REQUIREMENTS = "TILTYARD_REQUIREMENTS"
PYTHON = "TILTYARD_PYTHON"
ADDRESS = "TILTYARD_RAY_ADDRESS"
LOGS = "TILTYARD_RAY_LOGS"
SERVER = "TILTYARD_JOB_SERVER"
# Set on the local cluster, where Ray has a private home, and jobs need the user's own.
HOME = "TILTYARD_USERS_HOME"
OLDEST_PYTHON = (3, 11)


def describe_head() -> None:
    """Ray calls this in the process that starts a job's command, which inherits the variables.

    The `python` on the head's PATH need not be Ray's, and the address that Ray hands to a job is
    a guess wherever two clusters share a machine.
    """
    from ray._private import worker

    node = worker.global_worker.node
    assert node
    os.environ[PYTHON] = sys.executable
    os.environ[ADDRESS] = str(node.gcs_address)
    os.environ[LOGS] = node.get_logs_dir_path()
    # In a worker, `node.webui_url` has the usual port, whichever the job server has.
    server = node.get_gcs_client().internal_kv_get(b"dashboard", namespace=b"dashboard")
    os.environ[SERVER] = server.decode()


def unmet(requirements: Iterable[str]) -> Iterator[str]:
    from packaging.requirements import Requirement

    for needed in map(Requirement, requirements):
        try:
            version = metadata.version(needed.name)
        except metadata.PackageNotFoundError:
            yield f"{needed} (it has none)"
        else:
            if not needed.specifier.contains(version, prereleases=True):
                yield f"{needed} (it has {version})"


def _give_workers_only_the_code() -> None:
    """Workers get the user's files with their task, and would else download them twice."""
    config = json.loads(os.environ[JOB_CONFIG])
    config["runtime_env"] = {"py_modules": config["runtime_env"]["py_modules"]}
    os.environ[JOB_CONFIG] = json.dumps(config)


def _arrive() -> None:
    missing = list(unmet(json.loads(os.environ[REQUIREMENTS])))
    if sys.version_info < OLDEST_PYTHON:
        missing.insert(0, "Python {}.{} or later".format(*OLDEST_PYTHON))
    if missing:
        sys.exit(
            f"Error: the cluster's {sys.executable} needs {', '.join(missing)}. "
            "Install this Tiltyard on every node, or repeat `tiltyard cluster up`."
        )
    _give_workers_only_the_code()
    if HOME in os.environ:
        os.environ["HOME"] = os.environ[HOME]
    runpy.run_module(sys.argv.pop(1), run_name="__main__")


if __name__ == "__main__":
    _arrive()
