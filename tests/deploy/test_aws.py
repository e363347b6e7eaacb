"""`cluster init`, `up`, `status` and `down` on AWS, through Ray's launcher and against moto."""

import json
import subprocess
from pathlib import Path

import boto3
import pytest
import yaml
from botocore.exceptions import EndpointConnectionError

from tiltyard.ai.errors import InputError
from tiltyard.cli import cluster as commands
from tiltyard.cli.cluster_init import Kind, init
from tiltyard.cli.reaching import open_cluster
from tiltyard.cluster.errors import ClusterError
from tiltyard.cluster.machines import accounts
from tiltyard.cluster.machines.preparation import reporting, steps_in

DEPLOY = Path(__file__).parents[2] / "deploy"

pytestmark = pytest.mark.slow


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


def test_the_aws_file_goes_from_an_empty_account_to_spot_workers_and_back(account, tmp_path, capfd):
    file = str(account.file)
    with pytest.raises(ClusterError, match=r"has started, but runs no job.*costs money"):
        commands.up(file)  # no job server answers
    assert len(capfd.readouterr().err.splitlines()) < 8

    [head] = account.instances().values()
    assert head["IamInstanceProfile"]["Arn"].endswith("/tiltyard-head")
    assert "InstanceLifecycle" not in head
    calls = (tmp_path / "calls").read_text()
    for expected in ("versions.txt", "requirements.txt", ".ray/auth_token", "s3://tiltyard-runs"):
        assert expected in calls
    assert f"-i {tmp_path}/.ssh/{head['KeyName']}.pem" in calls.splitlines()[-1]  # of the tunnel
    groups = [group["GroupId"] for group in head["SecurityGroups"]]
    [group] = account.ec2.describe_security_groups(GroupIds=groups)["SecurityGroups"]
    open_ports = [(r["FromPort"], r["ToPort"]) for r in group["IpPermissions"] if r["IpRanges"]]
    assert open_ports == [(22, 22)]

    actions = scale_up_and_down(config := json.loads((tmp_path / "head.json").read_text()), count=3)
    assert {"ec2:RunInstances", "ec2:TerminateInstances"} <= actions <= allowed_actions()
    workers = [i for i in account.instances().values() if i["InstanceId"] != head["InstanceId"]]
    spot = [(worker["InstanceLifecycle"], "IamInstanceProfile" in worker) for worker in workers]
    assert spot == [("spot", False)] * 2
    for name in account.instances():
        ask = {"InstanceId": name, "Attribute": "instanceInitiatedShutdownBehavior"}
        answer = account.ec2.describe_instance_attribute(**ask)
        assert answer["InstanceInitiatedShutdownBehavior"]["Value"] == "terminate"
    capfd.readouterr()
    commands.status(file, json=True)
    machines = json.loads(capfd.readouterr().out)["machines"]
    assert [machine["type"] for machine in machines] == ["m7a.large", "c7a.4xlarge", "c7a.4xlarge"]

    assert_set_up_once(config)
    assert_up_asks_first(account, capfd)
    commands.down(file)  # the head does not answer, but the bucket tells that no run is on its disk
    assert not account.instances() and not account.instances("stopped")


def assert_set_up_once(config):
    """As the head's autoscaler reads the file that the launcher has left it."""
    from ray.autoscaler._private.util import prepare_config

    steps = prepare_config(config)["worker_setup_commands"]
    assert sum("apt-get install" in step for step in steps) == 1


def assert_up_asks_first(account, capfd):
    """No job server answers, so nobody knows whether a job is at work."""
    for instance_type, replaced in (("m7a.large", False), ("m7a.xlarge", True)):
        with pytest.raises(InputError, match="add --yes"):
            commands.up(account.edited("m7a.large", instance_type))
        warnings = capfd.readouterr().err
        assert "any job at work will be killed" in warnings
        assert ("it will be replaced, with its disk" in warnings) == replaced


def test_a_head_whose_setup_fails_is_ended_in_the_commands_words(account, tmp_path):
    failing = subprocess.run(
        ["bash", "-c", reporting("echo no mirror; false")], capture_output=True
    )
    assert [step.output for step in steps_in(failing.stdout.decode())] == [None, "no mirror"]
    (tmp_path / "broken").write_bytes(failing.stdout)
    with pytest.raises(
        ClusterError, match="`echo no mirror; false` failed: no mirror\nThe whole log"
    ):
        commands.up(str(account.file))
    assert not account.instances()


def test_init_takes_the_default_vpc_and_the_clusters_own_region(account, tmp_path):
    ec2 = boto3.client("ec2", "eu-west-1")
    vpc = ec2.create_vpc(CidrBlock="10.9.0.0/16")["Vpc"]["VpcId"]
    ec2.create_subnet(VpcId=vpc, CidrBlock="10.9.0.0/24")
    for file in ("first.yaml", "again.yaml"):
        init(Kind.aws, name="other", region="EU-west-1", out=tmp_path / file)
    text = (tmp_path / "again.yaml").read_text()
    assert text == (tmp_path / "first.yaml").read_text() and "us-east-2" not in text
    [stack] = boto3.client("cloudformation", "eu-west-1").describe_stacks()["Stacks"]
    assert f"s3://{stack['Outputs'][0]['OutputValue']}/runs" in text and "other-head" in text
    for kind in yaml.safe_load(text)["available_node_types"].values():
        subnets = ec2.describe_subnets(SubnetIds=kind["node_config"]["SubnetIds"])["Subnets"]
        assert {subnet["DefaultForAz"] for subnet in subnets} == {True}


def test_machines_that_are_stopped_or_in_another_region_are_shown_and_ended(account, capfd):
    file, worker = str(account.file), account.launch("worker")
    stopped, abroad = account.launch("head"), account.launch("head", "eu-west-1")
    account.ec2.stop_instances(InstanceIds=[stopped])
    unrelated = account.launch("head", cluster="another")
    commands.status(file)
    shown = capfd.readouterr().out
    assert f"{stopped} is stopped in us-east-2" in shown
    assert f"{abroad} is running in eu-west-1" in shown
    assert "no machines" not in shown
    for command in (commands.up, commands.down):
        with pytest.raises(InputError, match="add --yes"):
            command(file)
    assert worker not in account.instances()  # whose end needs no consent
    assert len(open_cluster(file).strays(print)) == 2
    commands.down(file, yes=True)
    assert not open_cluster(file).strays(print) and not account.instances("stopped")
    assert list(account.instances()) == [unrelated]


def test_down_spares_only_a_silent_head_that_has_a_run_on_its_disk(account):
    file, head, _ = str(account.file), account.launch("head"), account.launch("worker")
    (bucket := open_cluster(file).bucket()).write(".jobs/duel", b"/home/ubuntu/run")
    with pytest.raises(InputError, match=f"still up, and costing money: {head}\\."):
        commands.down(file)
    assert list(account.instances()) == [head]
    bucket.delete(".jobs/duel")


def test_down_goes_on_past_a_region_and_a_refusal(account, monkeypatch, capfd):
    in_region, end, refusals = accounts._Aws._in_region, accounts._Aws.end, [OSError("throttled")]

    def unreachable(self, region):
        if region != self.home:
            raise EndpointConnectionError(endpoint_url=region)
        return in_region(self, region)

    def refusing_once(self, machines):
        if refusals:
            raise refusals.pop()
        end(self, machines)

    monkeypatch.setattr(accounts._Aws, "_in_region", unreachable)
    monkeypatch.setattr(accounts._Aws, "end", refusing_once)
    account.launch("head"), account.launch("worker")
    commands.down(str(account.file))
    assert not account.instances()
    assert "cannot look for machines in eu-west-1" in capfd.readouterr().err
