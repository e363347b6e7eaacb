"""Jobs on a cluster that somebody else has started, with an earlier release of Ray."""

import subprocess
import sys

import pytest
from image import older_ray

from tiltyard.cluster.connection.embedded import private_environment

RUN = "--games 200 --seed 3"


@pytest.mark.parametrize("behind", [1, 2])
def test_a_job_runs_and_comes_home(laptop, behind, tmp_path, within):
    folder, port = older_ray(behind), 8270 + behind
    token = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": "secret"}
    variables = private_environment(tmp_path) | token | {"PYTHONPATH": str(folder)}
    start = [sys.executable, "-m", "ray.scripts.scripts", "start", "--head", "--block"]
    flags = [f"--port={port + 100}", f"--dashboard-port={port}", "--num-cpus=1"]
    laptop.variables |= {"RAY_AUTH_TOKEN": "secret"}
    with (
        (log := tmp_path / "log").open("w") as output,
        subprocess.Popen(
            [*start, *flags], env=variables | {"PYTHONUNBUFFERED": "1"}, stdout=output
        ) as ray,
    ):
        try:
            within(180, f"{folder.name} is up", lambda: "Ray runtime started" in log.read_text())
            there = f"--address 127.0.0.1:{port}"
            laptop.run(f"submit duel.toml --option pause=0 {RUN} --queue --follow {there}")
            assert "200" in laptop.run(f"jobs list {there}")
            run = laptop.ask(f"jobs fetch --out {folder.name} {there}")["run"]
        finally:
            ray.terminate()
    assert laptop.rows(run) == laptop.rows_of_a_local_run(RUN)
