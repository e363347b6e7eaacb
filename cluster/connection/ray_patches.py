"""Every change that Tiltyard makes to Ray's private parts.

They are made only to the release on which they were tested. `tests/cluster/test_ray_patches.py`
names each symbol, so that it shows what another release has moved.
"""

import contextlib
import importlib
import socket
import time
from collections.abc import Iterator, Mapping
from typing import Any

TESTED_RELEASE = "2.61"
HOUR = 3600
# Ray gives each step of its start a few seconds. A keeper watches it instead.
_PATIENT_START = {
    "RAY_gcs_server_port_wait_time_s": HOUR,
    "RAY_gcs_server_request_timeout_seconds": HOUR,
    "RAY_gcs_rpc_server_connect_timeout_s": HOUR,
    "RAY_py_gcs_connect_timeout_s": HOUR,
    "RAY_raylet_start_wait_time_s": HOUR,
    "RAY_worker_register_timeout_seconds": 600,
    "RAY_agent_register_timeout_ms": 1000 * HOUR,
    "RAY_DASHBOARD_STARTUP_TIMEOUT_S": HOUR,
    "RAY_DASHBOARD_SUBPROCESS_MODULE_WAIT_READY_TIMEOUT": HOUR,
}
# On a single machine, a node that answers late is only busy.
_PATIENT_NODE = {
    "RAY_gcs_rpc_server_reconnect_timeout_s": HOUR,
    "RAY_health_check_timeout_ms": 120_000,
}
# With one node, to give it up as dead would only end the run.
_ALONE = {"RAY_health_check_failure_threshold": 10**6}
# Ray keeps used objects for a second, to free them on all nodes together. Meanwhile new ones
# take other pages of the store, about 100 MiB in a fast run.
_FREE_AT_ONCE = {"RAY_free_objects_period_milliseconds": 0}
_UNWATCHED = {"RAY_enable_metrics_collection": 0, "RAY_task_events_report_interval_ms": 0}
# Ray's timers, of a tenth of a second or so, take 1% of a core. One node needs few of them.
_SLOW_TIMERS = {
    "RAY_event_stats": 0,
    "RAY_memory_monitor_refresh_ms": 1000,
    "RAY_object_manager_timer_freq_ms": 1000,
    "RAY_raylet_report_resources_period_milliseconds": 1000,
    "RAY_kill_idle_workers_interval_ms": 5000,
    "RAY_local_fs_monitor_interval_ms": 5000,
    "RAY_raylet_check_gc_period_milliseconds": 5000,
    "RAY_gcs_pull_resource_loads_period_milliseconds": 30_000,
    "RAY_health_check_period_ms": 30_000,
    "RAY_report_worker_backlog_interval_ms": 30_000,
}
PATIENT_START, PATIENT_NODE, SETTINGS = (
    {name: str(value) for name, value in settings.items()}
    for settings in (
        _PATIENT_START,
        _PATIENT_NODE,
        _PATIENT_START | _PATIENT_NODE | _ALONE | _FREE_AT_ONCE | _UNWATCHED | _SLOW_TIMERS,
    )
)
_BY_PIPE = {"RAY_enable_pipe_based_agent_to_parent_health_check": "1"}
NO_PORT = -1
_DASHBOARD_AGENTS_PORTS = (
    "metrics_agent_port",
    "metrics_export_port",
    "dashboard_agent_listen_port",
)


def is_tested_release() -> bool:
    import ray

    return ray.__version__.startswith(f"{TESTED_RELEASE}.")


def start_patiently(unused_agent: bool = False) -> None:
    """Told its agents' ports, a raylet does not wait for them. It would abort after 15 seconds."""
    if not is_tested_release():
        return
    from ray._private import services

    start_raylet, get_node = services.start_raylet, services.get_node

    def with_ports(*arguments: Any, **settings: Any) -> Any:
        with contextlib.ExitStack() as held:
            for name in ("runtime_env_agent_port", *_DASHBOARD_AGENTS_PORTS):
                spare = held.enter_context(socket.create_server(("127.0.0.1", 0)))
                settings[name] = spare.getsockname()[1]
        settings |= dict.fromkeys(_DASHBOARD_AGENTS_PORTS, NO_PORT) if unused_agent else {}
        return start_raylet(*arguments, **settings)

    def patiently(*arguments: Any) -> Any:
        while True:
            with contextlib.suppress(RuntimeError):  # the raylet has yet to register
                return get_node(*arguments)
            time.sleep(0.02)

    services.start_raylet, services.get_node = with_ports, patiently


def leave_out_unused_services(pip: bool) -> None:
    """The dashboard, autoscaler, log relay and agents are most of Ray's start-up time."""
    if not is_tested_release():
        return
    from ray._private import node, services, utils

    for service in ("start_api_server", "start_monitor", "start_log_monitor"):
        setattr(node.Node, service, lambda *_, **__: None)
    utils.get_dashboard_dependency_error = ImportError  # pyright: ignore - it imports them all
    start_process = services.start_ray_process
    unused = ["dashboard"] if pip else ["dashboard", "runtime_env"]

    def without_agents(command: list[str], *arguments: Any, **settings: Any) -> Any:
        if command[0] == services.RAYLET_EXECUTABLE:
            # The last flag counts. An agent must run, and end when the raylet closes its stdin.
            command = [*command, *(f"--{agent}_agent_command=sh -c cat" for agent in unused)]
            command.append(f"--dashboard_agent_listen_port={NO_PORT}")
            settings["env_updates"] = (settings.get("env_updates") or {}) | _BY_PIPE
        return start_process(command, *arguments, **settings)

    services.start_ray_process = without_agents
    start_patiently(unused_agent=True)


@contextlib.contextmanager
def quiet_driver(loopback: bool) -> Iterator[None]:
    """Ray reads two settings on import, which the user may have done already.

    It would also print alarms about waiting workers and lost nodes on stdout, where results go.
    They are routine to a pool, which reports what matters.
    """
    if not is_tested_release():
        yield
        return
    from ray._private import ray_constants, worker

    constants = {"RAY_ENABLE_UV_RUN_RUNTIME_ENV": False}
    constants |= {"ENABLE_RAY_CLUSTER": False} if loopback else {}
    silence = {"print_to_stdstream": lambda *_, **__: None, "_worker_logs_enabled": False}
    with changed(vars(ray_constants), constants), changed(vars(worker), silence):
        yield


def reload_token() -> None:
    """Ray reads its token once per process, but each embedded Ray has its own."""
    if is_tested_release():
        raylet: Any = importlib.import_module("ray._raylet")
        raylet.Config.initialize("")
        raylet.AuthenticationTokenLoader.instance().reset_cache()


@contextlib.contextmanager
def changed(mapping: Any, changes: Mapping[str, Any]) -> Iterator[None]:
    before = {key: mapping[key] for key in changes if key in mapping}
    mapping.update(changes)
    try:
        yield
    finally:
        for key in changes:
            mapping.pop(key, None)
        mapping.update(before)
