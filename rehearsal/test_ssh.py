"""A cluster of two desktops, one of which is off at first. Each test goes on from the last."""

import json
import subprocess
from pathlib import Path

import pytest
from image import USER
from machines import PUBLIC, Machine

RUN = "--games 600 --seed 3"


@pytest.fixture(scope="module")
def desks(laptop):
    """Their user may not use sudo, and has no uv."""
    (key := Path.home() / ".ssh/id_ed25519").parent.mkdir(exist_ok=True)
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    public, files = key.with_suffix(".pub").read_text(), {"etc/sudoers": ""}
    desks = [Machine(f"desk{n}", f"10.0.0.{n}", f"{PUBLIC}.{n}", public, files) for n in (11, 12)]
    laptop.variables["TILTYARD_CLUSTER"] = "cluster.yaml"
    laptop.run(f"cluster init ssh {' '.join(f'{USER}@{desk.public}' for desk in desks)}")
    yield desks
    for desk in desks:
        desk.cut_power()


def rays(desk):
    return desk.run("grep -las 'raylet/[r]aylet' /proc/*/cmdline || true").split()


def test_a_machine_that_is_off_is_skipped(laptop, desks, within):
    desks[0].boot()
    within(30, "sshd listens", lambda: ":22" in desks[0].run("ss -tln"))
    assert f"goes on without {USER}@{desks[1].public}" in laptop.run("cluster up cluster.yaml")
    assert "unreachable" in laptop.run("cluster status cluster.yaml")


def test_it_joins_a_job_later_and_the_rows_equal_a_local_runs(laptop, desks, within):
    job = laptop.ask(f"submit duel.toml --option pause=0.3 {RUN}")["job"]
    desks[1].boot()
    within(30, "sshd listens", lambda: ":22" in desks[1].run("ss -tln"))
    laptop.run("cluster up cluster.yaml")
    within(120, "both play", lambda: laptop.job(job)["workers"] > 1, pause=3)
    laptop.run("jobs logs --follow")
    query = "'SELECT count(DISTINCT node) AS nodes FROM games' --format json --cluster cluster.yaml"
    assert json.loads(laptop.run(f"sql {job} {query}")) == [{"nodes": 2}]
    assert laptop.rows(laptop.ask("jobs fetch")["run"]) == laptop.rows_of_a_local_run(RUN)


def test_no_private_key_has_travelled_and_only_ssh_reaches_the_job_server(desks):
    secret = (Path.home() / ".ssh/id_ed25519").read_text().splitlines()[2]
    for desk in desks:
        search = ["grep", "-rlF", "--exclude-dir=.cache", "--exclude-dir=venv", secret, desk.disk]
        assert not subprocess.run(search, capture_output=True).stdout
    [record] = desks[0].home.glob(".local/state/tiltyard/ssh/*/cluster.json")
    listeners = desks[0].run(f"ss -Htln sport = {json.loads(record.read_text())['port']}")
    assert [line.split()[3].rpartition(":")[0] for line in listeners.splitlines()] == ["127.0.0.1"]


def test_down_ends_its_own_ray_and_no_other(laptop, desks, within):
    [venv] = desks[1].home.glob(".local/state/tiltyard/ssh/*/venv")
    quiet = "RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=off RAY_AUTH_MODE=disabled"
    ray = f"/{venv.relative_to(desks[1].disk)}/bin/ray start --head --include-dashboard=false"
    start = f"cd; echo {{}} >ray_bootstrap_config.yaml; {quiet} {ray} >/dev/null 2>&1"
    subprocess.run(["ssh", f"{USER}@{desks[1].public}", start], check=True)
    assert [len(rays(desk)) for desk in desks] == [1, 2]
    laptop.run("cluster down cluster.yaml")
    assert [len(rays(desk)) for desk in desks] == [0, 1]
    assert not laptop.ask("cluster status cluster.yaml")["up"]
