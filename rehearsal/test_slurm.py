"""A run on two nodes of Debian's Slurm. Tiltyard is installed in a folder that they share."""

import subprocess
import sys
from pathlib import Path

import pytest
from image import USER, WHEELS
from machines import PUBLIC, Machine

RUN = "--games 400 --seed 3"
NODES = {"node1": "10.0.0.21", "node2": "10.0.0.22"}
SETTINGS = """ClusterName=rehearsal
SlurmctldHost=node1
ProctrackType=proctrack/linuxproc
StateSaveLocation=/var/spool
SlurmdSpoolDir=/var/spool/slurmd
SlurmdLogFile=/var/log/slurmd.log
SlurmctldLogFile=/var/log/slurmctld.log
MailProg=/bin/true
ReturnToService=2
NodeName=node[1-2] CPUs=1
PartitionName=all Nodes=ALL Default=YES
"""
CHECKOUT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def nodes(laptop):
    """Gives a function that runs a command on the first node, as the user, in the shared folder."""
    hosts = "127.0.0.1 localhost\n" + "".join(f"{a} {name}\n" for name, a in NODES.items())
    files = {"etc/slurm/slurm.conf": SETTINGS, "etc/hosts": hosts, "etc/munge/munge.key": "k" * 64}
    files["etc/slurm/cgroup.conf"] = "CgroupPlugin=cgroup/v1\n"  # v2 would need systemd
    laptop.folder.chmod(0o777)
    machines = [
        Machine(name, address, f"{PUBLIC}.{address[-2:]}", "", files, shared=laptop.folder).boot()
        for name, address in NODES.items()
    ]
    munge = "mkdir -p /run/munge /var/spool/slurmd /var/log/munge /var/lib/munge"
    munge += "; chmod 600 /etc/munge/munge.key; munged --force"
    for machine, daemons in zip(machines, ("slurmctld; slurmd", "slurmd"), strict=True):
        machine.run(f"({munge}; {daemons}) >/var/log/start 2>&1")

    def run(command):
        return machines[0].run(
            f"cd /shared && setpriv --reuid {USER} --regid {USER} --clear-groups env HOME=/home/{USER} sh -c '{command}' 2>&1"
        )

    source, pip = Path.home() / "source", [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps"]
    subprocess.run(
        ["git", "-C", CHECKOUT, "checkout-index", "-a", f"--prefix={source}/"], check=True
    )
    subprocess.run([*pip, "--no-index", "-f", WHEELS, "-w", laptop.folder, source], check=True)
    run("python3 -m venv env && env/bin/pip install -q --no-index --find-links /wheels uv")
    run("env/bin/uv pip install -q --python env --offline --find-links /wheels tiltyard*.whl")
    yield run
    for machine in machines:
        machine.cut_power()


def test_a_batch_job_plays_on_both_nodes_and_equals_a_local_run(laptop, nodes):
    print(nodes("env/bin/tiltyard cluster init slurm"))
    nodes(f"sbatch --wait tiltyard.sbatch train duel.toml --option pause=0.2 --out run {RUN}")
    print((laptop.folder / "slurm-1.out").read_text())
    assert laptop.rows("run") == laptop.rows_of_a_local_run(RUN)
    assert "2" in laptop.run("sql run 'SELECT count(DISTINCT node) AS n FROM games' --format csv")


def test_a_command_that_fails_fails_the_batch_job(nodes):
    assert nodes("sbatch -Q --wait --nodes 1 tiltyard.sbatch train absent.toml; echo $?") == "2\n"
