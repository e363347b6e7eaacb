"""AWS as moto has it. Its machines have made-up addresses, so `ssh` and `rsync` only take notes."""

import logging
import os
import tempfile

import boto3
import pytest
from moto.server import ThreadedMotoServer

from tiltyard.cli.cluster_init import Kind, init
from tiltyard.cluster.machines import cloud

REGION = "us-east-2"
NOTE_TAKER = """#!/bin/sh
echo "$(basename "$0") $*" >> "$HOME/calls"
for word; do case $word in */ray-bootstrap-*) cp "$word" "$HOME/head.json";; esac; done
case $* in *apt-get*) [ ! -e "$HOME/broken" ] || exec cat "$HOME/broken" /absent;; esac
"""


@pytest.fixture
def account(tmp_path, monkeypatch):
    """An account after `cluster init aws`, and a home folder with `my cluster.yaml`."""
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
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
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
    monkeypatch.setenv("AWS_REGION", REGION)  # so that it is put back
    monkeypatch.setattr(cloud, "SWEEP_SECONDS", 0)
    init(Kind.aws, out=tmp_path / "my cluster.yaml")
    yield Account(tmp_path / "my cluster.yaml")
    for region in regions:
        ec2 = boto3.client("ec2", region.name)
        for name in instances(ec2, "running") | instances(ec2, "stopped"):
            ec2.terminate_instances(InstanceIds=[name])
    boto3.client("cloudformation").delete_stack(StackName="tiltyard")
    server.stop()


def instances(ec2, state):
    wanted = [{"Name": "instance-state-name", "Values": [state]}]
    found = ec2.describe_instances(Filters=wanted)["Reservations"]
    return {each["InstanceId"]: each for reservation in found for each in reservation["Instances"]}


class Account:
    def __init__(self, file):
        self.file, self.ec2 = file, boto3.client("ec2")

    def instances(self, state="running"):
        return instances(self.ec2, state)

    def edited(self, old, new):
        text = self.file.read_text()
        assert old in text
        (file := self.file.with_name("edited.yaml")).write_text(text.replace(old, new))
        return str(file)

    def launch(self, role, region=REGION, cluster="tiltyard"):
        tags = {"ray-cluster-name": cluster, "ray-node-type": role, "ray-user-node-type": role}
        tagged = {"ResourceType": "instance", "Tags": [{"Key": k, "Value": tags[k]} for k in tags]}
        launched = boto3.client("ec2", region).run_instances(
            ImageId="ami-1", MinCount=1, MaxCount=1, TagSpecifications=[tagged]
        )
        return launched["Instances"][0]["InstanceId"]
