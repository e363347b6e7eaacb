"""The files that `cluster init` writes, from those in deploy/."""

import json
import re
import shlex
import sys
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from ...ai.errors import InputError
from ..errors import ClusterError
from .cloud import missing_libraries
from .file import PLACEHOLDER, checked
from .interface import Say
from .ssh import Provider

USUAL_NAME = "tiltyard"
AWS_REGION, GCP_REGION, GCP_ZONE = "us-east-2", "us-central1", "us-central1-a"  # as in the files
STACK_POLL_SECONDS = 3


def template(file: str, name: str = USUAL_NAME) -> str:
    """Without the lines that only say how to fill it in."""
    if not re.fullmatch(r"[a-z][a-z0-9-]{0,18}[a-z0-9]", name):
        raise InputError(f"--name takes 2 to 20 small letters, digits and dashes, not {name!r}")
    text = files("tiltyard.deploy").joinpath(file).read_text()
    text = re.sub(r"^# By hand: .*\n", "", text, flags=re.MULTILINE)
    # The cluster's name, and what is named after it.
    named = r"(?<=cluster_name: )tiltyard|(?<=NAME=|name=)tiltyard|(?<=works/)tiltyard"
    return re.sub(rf"{named}|tiltyard(?=-head|/runs)", name, text)


def ssh_file(name: str, hosts: Sequence[str]) -> str:
    python = "{}.{}".format(*sys.version_info)
    provider = checked(Provider, {"type": "ssh", "python": python, "machines": hosts}, "")
    lines = "".join(f"    - {{ host: {json.dumps(each.host)} }}\n" for each in provider.machines)
    text = template("ssh.yaml", name).replace('"3.12"', f'"{python}"')
    return text.replace(f"    - {{ host: {PLACEHOLDER} }}\n", lines)


def slurm_file(name: str) -> str:
    """It uses this Python, which the nodes must see at the same path."""
    return template("slurm.sbatch", name).replace(PLACEHOLDER, shlex.quote(sys.executable))


def gcp_files(name: str, project: str | None, zone: str | None) -> tuple[str, str]:
    """The cluster file, and the script that prepares the project."""
    zone = (zone or GCP_ZONE).strip().lower()
    project = project and project.strip().lower()
    if project and not re.fullmatch(r"[a-z][a-z0-9-]{4,28}[a-z0-9]", project):
        raise InputError(f"--project takes a project's id, such as my-project-123, not {project!r}")
    if not re.fullmatch(r"[a-z]+-[a-z]+\d+-[a-z]", zone):
        raise InputError(f"--zone takes a zone, such as {GCP_ZONE}, not {zone!r}")

    def filled(file: str) -> str:
        place = zone.rpartition("-")[0]
        text = re.sub(f"{GCP_REGION}(-a)?", lambda x: zone if x[1] else place, template(file, name))
        return text.replace(PLACEHOLDER, project or PLACEHOLDER)

    return filled("gcp.yaml"), filled("gcp-project.sh")


def aws_file(name: str, region: str | None, say: Say) -> str:
    """It also makes the cluster's bucket and role, which cost nothing while they are empty."""
    text = template("aws.yaml", name)
    try:
        import boto3
        from botocore.exceptions import BotoCoreError, ClientError
    except ImportError as error:
        raise missing_libraries("aws") from error
    try:
        region = (region or "").strip().lower() or boto3.Session().region_name or AWS_REGION
        session = boto3.Session(region_name=region)
        subnets = _default_subnets(session.client("ec2"), region)
        _allow_spot_machines(session.client("iam"), say)
        say(f"Making the stack `{name}` in {region}, with a bucket and the head's role.")
        bucket = _make_stack(session.client("cloudformation"), name)
    except (BotoCoreError, ClientError) as error:
        raise ClusterError(f"cannot prepare the AWS account: {error}") from error
    text = text.replace(PLACEHOLDER, bucket).replace(AWS_REGION, region)
    line = f"      SubnetIds: [{', '.join(subnets)}] # of the default VPC\n"
    return text.replace("    node_config:\n", f"    node_config:\n{line}")


def _default_subnets(ec2: Any, region: str) -> list[str]:
    """Left to itself, Ray takes any VPC that has a public subnet, such as one in production."""
    found = ec2.describe_subnets(Filters=[{"Name": "default-for-az", "Values": ["true"]}])
    if not (subnets := sorted(found["Subnets"], key=lambda subnet: subnet["AvailabilityZone"])):
        raise ClusterError(
            f"{region} has no default VPC. Make one: aws ec2 create-default-vpc --region {region}"
        )
    return [subnet["SubnetId"] for subnet in subnets]


def _allow_spot_machines(iam: Any, say: Say) -> None:
    from botocore.exceptions import ClientError

    try:
        iam.create_service_linked_role(AWSServiceName="spot.amazonaws.com")
    except ClientError as error:
        if error.response["Error"]["Code"] not in ("InvalidInput", "EntityAlreadyExists"):
            say(f"Warning: the account may be unable to start spot machines: {error}")


def _make_stack(stacks: Any, name: str) -> str:
    """Gives its bucket. A stack that is there already is brought up to date."""
    from botocore.exceptions import ClientError, WaiterError

    settings = {
        "StackName": name,
        "TemplateBody": files("tiltyard.deploy").joinpath("aws-account.yaml").read_text(),
        "Parameters": [{"ParameterKey": "ClusterName", "ParameterValue": name}],
        "Capabilities": ["CAPABILITY_NAMED_IAM"],
    }
    wanted = "stack_create_complete"
    try:
        stack = stacks.create_stack(**settings, OnFailure="DELETE")["StackId"]
    except stacks.exceptions.AlreadyExistsException:
        stack, wanted = name, "stack_update_complete"
        if "Tiltyard" not in stacks.describe_stacks(StackName=name)["Stacks"][0].get(
            "Description", ""
        ):
            raise InputError(
                f"the stack `{name}` is not Tiltyard's. Choose another --name."
            ) from None
        try:
            stacks.update_stack(**settings)
        except ClientError as error:
            if "No updates" not in str(error) and "already exists" not in str(error):
                raise
            wanted = ""
    try:
        if wanted:
            pace = {"Delay": STACK_POLL_SECONDS, "MaxAttempts": 600 // STACK_POLL_SECONDS}
            stacks.get_waiter(wanted).wait(StackName=stack, WaiterConfig=pace)
    except WaiterError as error:
        events = stacks.describe_stack_events(StackName=stack)["StackEvents"]
        reasons = [e.get("ResourceStatusReason") for e in events if "FAILED" in e["ResourceStatus"]]
        raise ClusterError(
            f"the stack `{name}` failed: {reasons[-1] if reasons else error}\n"
            "If another region has a cluster of this name, choose another --name."
        ) from error
    return stacks.describe_stacks(StackName=stack)["Stacks"][0]["Outputs"][0]["OutputValue"]
