"""`tiltyard cluster init`"""

import shlex
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..ai.errors import InputError
from .output import say, show


class Kind(StrEnum):
    """The machines that a cluster can be made of."""

    aws = "aws"
    gcp = "gcp"
    ssh = "ssh"
    slurm = "slurm"


def init(
    kind: Annotated[Kind, Argument(case_sensitive=False, help="Where the machines are.")],
    hosts: Annotated[
        list[str] | None, Argument(metavar="[USER@HOST...]", help="For ssh. The first is the head.")
    ] = None,
    name: Annotated[str, Option(help="Tells it from your other clusters.")] = "tiltyard",
    region: Annotated[str | None, Option(help="For aws. Default: your profile's.")] = None,
    project: Annotated[str | None, Option(metavar="ID", help="For gcp.")] = None,
    zone: Annotated[str | None, Option(help="For gcp. Default: us-central1-a.")] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Default: cluster.yaml, or tiltyard.sbatch.")
    ] = None,
) -> None:
    """Write the file that describes a cluster. For AWS, also make its bucket and its role."""
    from ..cluster.machines import templates

    given = {"USER@HOST": hosts, "--region": region, "--project": project, "--zone": zone}
    takes = {Kind.ssh: {"USER@HOST"}, Kind.aws: {"--region"}, Kind.gcp: {"--project", "--zone"}}
    if odd := [word for word in given if given[word] and word not in takes.get(kind, ())]:
        raise InputError(f"`cluster init {kind}` takes no {odd[0]}")
    file = out or Path("tiltyard.sbatch" if kind == Kind.slurm else "cluster.yaml")
    script = file.with_name(f"{file.stem}-project.sh")
    for path in (file, script) if kind == Kind.gcp else (file,):
        if path.exists():
            raise InputError(f"{path} is there already. Remove it, or choose another --out.")
    steps = [f"tiltyard cluster up {shlex.quote(str(file))}"]
    match kind:
        case Kind.aws:
            texts = {file: templates.aws_file(name, region, say)}
        case Kind.gcp:
            texts = dict(zip((file, script), templates.gcp_files(name, project, zone), strict=True))
            steps[:0] = ["gcloud auth application-default login", f"sh {shlex.quote(str(script))}"]
        case Kind.ssh if hosts:
            texts = {file: templates.ssh_file(name, hosts)}
        case Kind.ssh:
            raise InputError(
                "name the machines, as in: tiltyard cluster init ssh me@desk1 me@desk2"
            )
        case Kind.slurm:
            texts = {file: templates.slurm_file(name)}
            steps = [f"sbatch {shlex.quote(str(file))} train FILE.toml"]
    file.parent.mkdir(parents=True, exist_ok=True)
    for path, text in texts.items():
        path.write_text(text)
    show(f"Wrote {' and '.join(map(str, texts))}.")
    if kind == Kind.gcp and project is None:
        show("Put your project's id in the place of each CHANGE-ME, which --project does for you.")
    for step in steps:
        show(f"Next: {step}")
