"""deploy/aws.yaml through Ray's launcher and AWS provider, against moto.

moto's machines have made-up addresses, so `ssh` and `rsync` are scripts that only take notes.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import boto3
import pytest
import yaml
from moto.server import ThreadedMotoServer

from tiltyard.ai.errors import InputError
from tiltyard.cli import cluster as commands
from tiltyard.cluster.machines.cloud import CloudCluster

DEPLOY = Path(__file__).parents[2] / "deploy"
REGION = "us-east-2"
NOTE_TAKER = """#!/bin/sh
echo "$(basename "$0") $*" >> "$HOME/calls"
for word; do case $word in */ray-bootstrap-*) cp "$word" "$HOME/head.json";; esac; done
"""


@pytest.fixture
def account(tmp_path, monkeypatch):
    """An empty account and a home folder. Gives the stack's outputs once it is created."""
    # moto's EC2 takes two seconds to import, which each process would spend on collecting.
    from moto.ec2.models.availability_zones_and_regions import RegionsAndZonesBackend
    from moto.ec2.models.instance_types import InstanceTypeBackend
    from ray.autoscaler._private import providers
    from ray.autoscaler._private.aws import utils

    providers._clear_provider_cache()  # these remember an earlier server's address
    utils.resource_cache.cache_clear()
    utils.client_cache.cache_clear()
    # moto takes a second to build each region that is asked about.
    regions = [r for r in RegionsAndZonesBackend.regions if r.name in (REGION, "eu-west-1")]
    monkeypatch.setattr(RegionsAndZonesBackend, "describe_regions", lambda *_: regions)
    # Ray asks for all instance types again and again, and moto takes seconds to list a thousand.
    types = [t for t in InstanceTypeBackend.instance_types if "7a." in t["InstanceType"]]
    monkeypatch.setattr(InstanceTypeBackend, "instance_types", types)
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    for name in [name for name in os.environ if name.startswith(("AWS_", "RAY_AUTH"))]:
        monkeypatch.delenv(name)
    for tool in ("ssh", "rsync"):
        (tmp_path / tool).write_text(NOTE_TAKER)
        (tmp_path / tool).chmod(0o755)
    variables = {
        "AWS_ENDPOINT_URL": "http://{}:{}".format(*server.get_host_and_port()),
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_DEFAULT_REGION": REGION,
        "MOTO_EC2_LOAD_DEFAULT_AMIS": "false",
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
    } | dict.fromkeys(("HOME", "TMPDIR", "XDG_STATE_HOME"), str(tmp_path))
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(boto3, "DEFAULT_SESSION", None)
    stacks = boto3.client("cloudformation")
    template = (DEPLOY / "aws-account.yaml").read_text()
    stacks.create_stack(StackName="t", TemplateBody=template, Capabilities=["CAPABILITY_NAMED_IAM"])
    yield {
        o["OutputKey"]: o["OutputValue"] for o in stacks.describe_stacks()["Stacks"][0]["Outputs"]
    }
    stacks.delete_stack(StackName="t")
    server.stop()


def instances(state):
    wanted = [{"Name": "instance-state-name", "Values": [state]}]
    found = boto3.client("ec2").describe_instances(Filters=wanted)["Reservations"]
    return [instance for reservation in found for instance in reservation["Instances"]]


def scale_up_and_down(config, count):
    """Starts workers and ends one as the head's autoscaler does. Gives the actions that it took."""
    from ray.autoscaler._private.aws.node_provider import AWSNodeProvider

    provider, actions = AWSNodeProvider(config["provider"], config["cluster_name"]), set()
    for ec2 in (provider.ec2, provider.ec2_fail_fast):
        ec2.meta.client.meta.events.register(
            "before-call", lambda model, **_: actions.add(f"ec2:{model.name}")
        )
    tags = {"ray-node-type": "worker"}
    for _ in range(count):
        provider.create_node(config["available_node_types"]["worker"]["node_config"], tags, 1)
    first, *_ = provider.non_terminated_nodes(tags)
    provider.set_node_tags(first, {"ray-node-status": "up-to-date"})
    provider.terminate_node(first)
    return set(actions)


def allowed_actions():
    role = yaml.safe_load((DEPLOY / "aws-account.yaml").read_bytes())["Resources"]["HeadRole"]
    [policy] = role["Properties"]["Policies"]
    return {action for rule in policy["PolicyDocument"]["Statement"] for action in rule["Action"]}


@pytest.mark.slow
def test_the_aws_file_goes_from_an_empty_account_to_spot_workers_and_back(account, tmp_path, capfd):
    file = Path(cluster_file(tmp_path, account))
    up = subprocess.run(
        [sys.executable, "-m", "tiltyard.cli", "cluster", "up", file, "--json"],
        capture_output=True,
        text=True,
    )
    assert up.returncode == 0, up.stderr
    assert json.loads(up.stdout) == {"cluster": str(file)}

    [head] = instances("running")
    assert head["IamInstanceProfile"]["Arn"].endswith("/tiltyard-head")
    assert "InstanceLifecycle" not in head
    calls = (tmp_path / "calls").read_text()
    for expected in (
        "versions.txt",
        "requirements.txt",
        ".ray/auth_token",
        f"s3://{account['Bucket']}/runs",
    ):
        assert expected in calls
    groups = [group["GroupId"] for group in head["SecurityGroups"]]
    [group] = boto3.client("ec2").describe_security_groups(GroupIds=groups)["SecurityGroups"]
    assert [(r["FromPort"], r["ToPort"]) for r in group["IpPermissions"] if r["IpRanges"]] == [
        (22, 22)
    ]

    actions = scale_up_and_down(json.loads((tmp_path / "head.json").read_text()), count=3)
    assert {"ec2:RunInstances", "ec2:TerminateInstances"} <= actions <= allowed_actions()
    workers = [i for i in instances("running") if i["InstanceId"] != head["InstanceId"]]
    assert [(w["InstanceLifecycle"], "IamInstanceProfile" in w) for w in workers] == [
        ("spot", False)
    ] * 2
    assert [machine.role for machine in CloudCluster(file).machines()] == [
        "head",
        "worker",
        "worker",
    ]

    assert_set_up_once(json.loads((tmp_path / "head.json").read_text()))
    assert_up_asks_first(tmp_path, account, capfd)
    # No job server answers, so nobody knows what the head's disk holds.
    with pytest.raises(InputError, match="still up"):
        commands.down(str(file))
    assert len(instances("running")) == 3
    commands.down(str(file), yes=True)
    assert (len(instances("terminated")), instances("running"), instances("stopped")) == (4, [], [])


def cluster_file(tmp_path, account, old="", new=""):
    text = (DEPLOY / "aws.yaml").read_text().replace("CHANGE-ME", account["Bucket"])
    (file := tmp_path / "my cluster.yaml").write_text(text.replace(old, new))
    return str(file)


def assert_set_up_once(config):
    """As the head's autoscaler reads the file that the launcher has left it."""
    from ray.autoscaler._private.util import prepare_config

    steps = prepare_config(config)["worker_setup_commands"]
    assert sum("apt-get install" in step for step in steps) == 1


def assert_up_asks_first(tmp_path, account, capfd):
    """No job server answers, so nobody knows whether a job is at work."""
    for instance_type, replaced in (("m7a.large", False), ("m7a.xlarge", True)):
        with pytest.raises(InputError, match="add --yes"):
            commands.up(cluster_file(tmp_path, account, "m7a.large", instance_type))
        warnings = capfd.readouterr().err
        assert "any job at work will be killed" in warnings
        assert ("it will be replaced, with its disk" in warnings) == replaced


@pytest.mark.slow
def test_machines_that_are_stopped_or_in_another_region_are_shown_and_ended(
    account, tmp_path, capfd
):
    def launch(region, cluster):
        tags = {"ray-cluster-name": cluster, "ray-node-type": "head"}
        tagged = [
            {"ResourceType": "instance", "Tags": [{"Key": k, "Value": tags[k]} for k in tags]}
        ]
        ec2 = boto3.client("ec2", region)
        launched = ec2.run_instances(
            ImageId="ami-1", MinCount=1, MaxCount=1, TagSpecifications=tagged
        )
        return launched["Instances"][0]["InstanceId"]

    stopped, abroad = launch(REGION, "tiltyard"), launch("eu-west-1", "tiltyard")
    boto3.client("ec2").stop_instances(InstanceIds=[stopped])
    unrelated, file = launch(REGION, "another"), cluster_file(tmp_path, account)
    commands.status(file)
    shown = capfd.readouterr().out
    assert f"{stopped} is stopped in {REGION}" in shown
    assert f"{abroad} is running in eu-west-1" in shown
    assert "no machines" not in shown
    for command in (commands.up, commands.down):
        with pytest.raises(InputError, match="add --yes"):
            command(file)
    assert len(CloudCluster(Path(file)).strays()) == 2
    commands.down(file, yes=True)
    assert CloudCluster(Path(file)).strays() == instances("stopped") == []
    assert [instance["InstanceId"] for instance in instances("running")] == [unrelated]
