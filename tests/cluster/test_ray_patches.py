"""Each private part of Ray that Tiltyard changes or reads. A new release may have moved any."""

import pkgutil

import pytest
import ray

from tiltyard.cluster.connection import ray_patches

CHANGED = [
    "ray._private.node:Node.start_api_server",
    "ray._private.node:Node.start_monitor",
    "ray._private.node:Node.start_log_monitor",
    "ray._private.utils:get_dashboard_dependency_error",
    "ray._private.services:start_raylet",
    "ray._private.services:start_ray_process",
    "ray._private.services:get_node",
    "ray._private.ray_constants:RAY_ENABLE_UV_RUN_RUNTIME_ENV",
    "ray._private.ray_constants:ENABLE_RAY_CLUSTER",
    "ray._private.worker:print_to_stdstream",
    "ray._private.worker:_worker_logs_enabled",
]
READ = [
    "ray._private.services:RAYLET_EXECUTABLE",
    "ray._private.worker:global_worker",
    "ray._private.node:Node.get_logs_dir_path",
    "ray._private.node:Node.webui_url",
    "ray._raylet:Config.initialize",
    "ray._raylet:AuthenticationTokenLoader.reset_cache",
    "ray.autoscaler._private.commands:_bootstrap_config",
    "ray.autoscaler._private.commands:_should_create_new_head",
    "ray.autoscaler._private.fake_multi_node.node_provider:FakeMultiNodeProvider",
    "ray.autoscaler._private.gcp.node:GCPNodeType",
    "ray.autoscaler._private.providers:_get_node_provider",
    "ray.autoscaler._private.util:hash_launch_conf",
    "ray.autoscaler._private.util:prepare_config",
    "ray.autoscaler._private.util:validate_config",
    "ray.autoscaler.v2.sdk:get_cluster_status",
]


def test_the_installed_release_is_the_tested_one_and_has_every_symbol():
    assert ray_patches.is_tested_release()
    assert all(pkgutil.resolve_name(symbol) is not None for symbol in CHANGED + READ)


@pytest.mark.parametrize("version", ["2.62.0", "2.610.0"])
def test_another_release_is_left_as_it_is(monkeypatch, version):
    monkeypatch.setattr(ray, "__version__", version)
    before = [*map(pkgutil.resolve_name, CHANGED)]
    ray_patches.leave_out_unused_services(pip=False)
    ray_patches.start_patiently()
    with ray_patches.quiet_driver(loopback=True):
        assert [*map(pkgutil.resolve_name, CHANGED)] == before
