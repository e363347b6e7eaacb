"""`cluster init`, where it needs no account."""

import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from tiltyard.cli.main import app
from tiltyard.cli.reaching import open_cluster


@pytest.fixture
def init(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(app, ["cluster", "init", *words])


def test_gcp_gets_a_file_and_a_script_that_agree_on_every_name(init):
    assert (
        init("GCP", "--project", "my-game", "--zone", "europe-west4-b", "--name", "yard").exit_code
        == 0
    )
    text, script = Path("cluster.yaml").read_text(), Path("cluster-project.sh").read_text()
    gcloud = 'gcloud() { echo "$@"; }\n'
    calls = subprocess.check_output(["sh", "-c", gcloud + script], text=True)
    for name in ("yard-head@my-game.iam.gserviceaccount.com", "gs://my-game-yard", "europe-west4"):
        assert name in text and name in calls
    assert "regions/europe-west4/subnetworks/yard\n" in text and "subnets create yard " in calls
    assert yaml.safe_load(text)["provider"]["availability_zone"] == "europe-west4-b"
    assert open_cluster("cluster.yaml").fleet().cores == 16


def test_an_ssh_file_opens_as_it_is_saved_on_windows(init):
    assert init("ssh", "me@desk1", " desk2 ", "ssh://you@desk3:2222").exit_code == 0
    file = Path("cluster.yaml")
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    hosts = [machine.host for machine in open_cluster("cluster.yaml")._hosts]
    assert hosts == ["me@desk1", "desk2", "ssh://you@desk3:2222"]


def test_the_batch_script_is_valid_and_names_this_python(init):
    assert init("slurm").exit_code == 0
    done = subprocess.run(["bash", "tiltyard.sbatch"], capture_output=True, text=True)
    assert (done.returncode, done.stderr[:14]) == (2, "Name a command")
    assert sys.executable in Path("tiltyard.sbatch").read_text()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["ssh"], "name the machines"),
        (["ssh", "--", "-oProxyCommand=x"], "is not USER@HOST"),
        (["ssh", "me@desk; reboot"], "is not USER@HOST"),
        (["ssh", "desk", "DESK"], "desk is named twice"),
        (["slurm", "--region", "x"], "takes no --region"),
        (["slurm", "--name", "My Yard"], "--name takes"),
        (["gcp", "--project", "$(id)"], "--project takes"),
        (["gcp", "--zone", "us-central1"], "--zone takes"),
        (["slurm", "--out", "mine"], "is there already"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(init, words, message):
    Path("mine").write_text("mine")
    assert message in str(init(*words).exception)
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("mine", "mine")]
