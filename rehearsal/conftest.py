import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tiltyard.analytics.store.sql import connect

# It sleeps, so that a job can be long without keeping the processor busy.
GAME = """
import random, time

def play(players, seed, pause):
    time.sleep(pause)
    dice = random.Random(seed)
    return [dice.gauss(0, 1) - (player["x"] - 2) ** 2 for player in players]
"""
EXPERIMENT = 'game = "duel.py:play"\ngenes.x = { default = 1.0, min = 0.0, max = 4.0 }\n'
ROWS = """SELECT game_id, round, phase, seed, seat, player_id, rank, score
FROM games JOIN seats USING (run_id, game_id) ORDER BY game_id, seat"""


class Laptop:
    """Runs the installed command in a folder with an experiment, `duel.toml`."""

    def __init__(self, folder):
        self.folder, self.variables = folder, {"AWS_EC2_METADATA_DISABLED": "true"}
        (folder / "duel.py").write_text(GAME)
        (folder / "duel.toml").write_text(EXPERIMENT)

    def run(self, command, status=0):
        """Gives all that it printed."""
        done = self._run(command)
        assert done.returncode == status, done.stdout + done.stderr
        print(f"$ tiltyard {command}\n{done.stderr}{done.stdout}", end="")
        return done.stderr + done.stdout

    def ask(self, command):
        done = self._run(f"{command} --json")
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    def job(self, id):
        [job] = [job for job in self.ask("jobs list")["jobs"] if job["job"] == id]
        return job

    def rows(self, run):
        with connect(self.folder / run) as database:
            return database.sql(ROWS).fetchall()

    def rows_of_a_local_run(self, flags):
        return self.rows(self.ask(f"train duel.toml --option pause=0 --workers 1 {flags}")["run"])

    def start(self, command, **pipes):
        words = [Path(sys.executable).with_name("tiltyard"), *shlex.split(command)]
        place = {"cwd": self.folder, "env": os.environ | self.variables}
        return subprocess.Popen(words, stdin=subprocess.DEVNULL, text=True, **place, **pipes)

    def _run(self, command):
        with self.start(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            output = process.communicate()
        return subprocess.CompletedProcess(command, process.returncode, *output)


def pytest_configure():
    if "REHEARSAL" not in os.environ:
        pytest.exit("These tests start machines. Run them with `make rehearse`.")


@pytest.fixture(scope="module")
def laptop(request):
    (folder := Path.home() / f"my {request.path.stem}").mkdir()
    return Laptop(folder)


@pytest.fixture(scope="session")
def within():
    """Waits for a condition, fails after so many seconds, and prints how long it took."""

    def wait(seconds, what, condition, pause=1):
        began = time.monotonic()
        while not (value := condition()):
            assert time.monotonic() - began < seconds, f"not within {seconds} s: {what}"
            time.sleep(pause)
        print(f"[{time.monotonic() - began:.0f} s of {seconds}] {what}")
        return value

    return wait


@pytest.fixture(scope="session")
def cloud():
    from cloud import Cloud

    return Cloud()


@pytest.fixture(scope="module")
def cluster_file(cloud, laptop, request):
    """A cluster of its own on AWS, of two small machines that end soon. Gives its file."""
    from cloud import ENDPOINT, REGION

    keys = {"AWS_ACCESS_KEY_ID": "laptop", "AWS_SECRET_ACCESS_KEY": "secret"}
    laptop.variables |= ENDPOINT | keys | {"TILTYARD_CLUSTER": "cluster.yaml"}
    laptop.run(f"cluster init aws --region {REGION} --name {request.path.stem.replace('_', '-')}")
    text = (file := laptop.folder / "cluster.yaml").read_text()
    for old, new in [
        ("max_workers: 8", "max_workers: 2"),
        ("CPU: 16", "CPU: 2"),
        ("idle_timeout_minutes: 3", "idle_timeout_minutes: 0.5"),
        ("idle_minutes: 30", f"idle_minutes: {request.module.IDLE_MINUTES}"),
        ("# prices:", "prices:"),
    ]:
        assert old in text
        text = text.replace(old, new)
    file.write_text(text)
    yield file
    for instance in cloud.instances():
        cloud.end(instance)
