"""The files in deploy/ against the schemas of the programs that read them."""

import json
import subprocess
import sys
from importlib import metadata
from importlib.resources import files
from pathlib import Path

import jsonschema
import pytest
import yaml
from ray.autoscaler._private.util import prepare_config, validate_config

from tiltyard.ai.errors import InputError
from tiltyard.cli.reaching import open_cluster
from tiltyard.cluster.machines.preparation import REQUIREMENTS, completed

DEPLOY = Path(__file__).parents[2] / "deploy"
CLOUDS = ("aws.yaml", "gcp.yaml")


def load(name):
    return yaml.safe_load((DEPLOY / name).read_bytes())


@pytest.mark.parametrize("name", CLOUDS)
def test_a_cloud_file_is_valid_for_rays_launcher_and_scales_from_an_idle_head(name):
    config = prepare_config(load(name))
    validate_config(config)
    head, worker = (config["available_node_types"][kind] for kind in ("head", "worker"))
    assert (head["resources"]["CPU"], worker["min_workers"]) == (0, 0)
    assert worker["max_workers"] == config["max_workers"]
    assert config["auth_mode"] == "token"
    assert any(REQUIREMENTS in command for command in config["worker_setup_commands"])
    assert "nightly" not in str(config) and "ray-wheels" not in str(config)


def test_every_kind_of_node_gets_the_settings_of_node_env():
    lines = (DEPLOY / "node.env").read_text().splitlines()
    settings = {line for line in lines if not line.startswith(("#", "RAY_AUTH_MODE"))}
    starts = [
        load(c)[f"{kind}_start_ray_commands"][-1] for c in CLOUDS for kind in ("head", "worker")
    ]
    for text in (*starts, (DEPLOY / "Dockerfile").read_text()):
        assert settings <= set(text.split())


def as_json_schema(part, schemas):
    """A schema of Google's discovery format, with unknown keys forbidden."""
    part = schemas[part["$ref"]] if "$ref" in part else part
    schema = {key: part[key] for key in ("type", "enum") if part.get(key, "any") != "any"}
    if "items" in part:
        schema["items"] = as_json_schema(part["items"], schemas)
    if "properties" in part:
        inner = {name: as_json_schema(p, schemas) for name, p in part["properties"].items()}
        schema |= {"properties": inner, "additionalProperties": False}
    return schema


def test_gcp_machines_are_valid_for_the_api_and_have_their_own_key(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    config = completed(load("gcp.yaml"))
    # Given a key, Ray adds none to the project.
    public = Path(f"{config['auth']['ssh_private_key']}.pub").read_text().strip()
    document = files("googleapiclient") / "discovery_cache/documents/compute.v1.json"
    instance = as_json_schema({"$ref": "Instance"}, json.loads(document.read_bytes())["schemas"])
    validator = jsonschema.Draft7Validator(instance)
    for kind in config["available_node_types"].values():
        validator.validate(kind["node_config"])
        items = {item["key"]: item["value"] for item in kind["node_config"]["metadata"]["items"]}
        assert items["ssh-keys"] == f"ubuntu:{public}" and "poweroff" in items["startup-script"]
    assert not validator.is_valid({"scheduling": {"provisioningModel": "CHEAP"}})


def test_the_compose_file_is_valid_and_publishes_only_on_loopback():
    schema = files("check_jsonschema") / "builtin_schemas/vendor/compose-spec.json"
    compose = load("compose.yaml")
    jsonschema.validate(compose, json.loads(schema.read_bytes()))
    ports = [port for service in compose["services"].values() for port in service.get("ports", ())]
    assert ports == ["127.0.0.1:8265:8265"]


@pytest.mark.slow
def test_the_aws_stack_is_valid_for_cloudformation():
    lint = [sys.executable, "-c", "from cfnlint.runner import main; main()", "--include-checks=I"]
    done = subprocess.run(
        [*lint, "-t", DEPLOY / "aws-account.yaml"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_kuberay_is_told_the_release_of_ray_that_the_image_has():
    stated = load("kuberay.yaml")["spec"]["rayClusterSpec"]["rayVersion"]
    assert stated.split(".")[:2] == metadata.version("ray").split(".")[:2]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("aws.yaml", "not filled in"),
        ("gcp.yaml", "not filled in"),
        ("ssh.yaml", "not filled in"),
        ("compose.yaml", "no cluster file"),
        ("absent.yaml", "cannot read"),
    ],
)
def test_a_file_that_cannot_start_a_cluster_is_refused_before_any_cloud_is_asked(name, message):
    with pytest.raises(InputError, match=message):
        open_cluster(str(DEPLOY / name))
