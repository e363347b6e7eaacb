"""A build ends with the process that began it, and leaves nothing."""

import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

pytestmark = pytest.mark.slow
# It leaves a file in its folder and one among the temporary files, and then hangs.
BUILD = "touch half; mktemp; {} sleep 600 & echo $$ $! > '{}'; wait"
NAMING = """
import pathlib, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell ignores it in a background job
from tiltyard.evolution.spec.experiment import Experiment
from tiltyard.evolution.spec.games import resolve
experiment = Experiment.load("ghost", languages={"python": {"build": sys.argv[2]}})
resolve(experiment).player(sys.argv[1], pathlib.Path.cwd())
"""


def is_running(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture
def building(write, tmp_path, wait_for):
    """Gives a process whose build hangs, and the ids of that build's own processes."""
    write({"bot.py": ""})
    person = "-c user.name=A -c user.email=a@example.com -c commit.gpgsign=false"
    subprocess.run(f"git init -q; git add .; git {person} commit -qm A", shell=True, check=True)
    (tmp_path / "tmp").mkdir()
    places = {"TILTYARD_CACHE": str(tmp_path / "the cache"), "TMPDIR": str(tmp_path / "tmp")}
    file, started = tmp_path / "pids", []

    def start(spec):
        build = BUILD.format("setsid" if sys.platform == "linux" else "", file)
        words = [sys.executable, "-c", NAMING, spec, build]
        process = subprocess.Popen(words, env=os.environ | places, start_new_session=True)
        pids = wait_for(lambda: file.exists() and [*map(int, file.read_text().split())])
        started.extend(map(psutil.Process, pids))
        return process, pids

    yield start
    for process in started:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


@pytest.mark.parametrize("spec", ["src:bot.py", "git:HEAD:bot.py"])
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_an_orphaned_build_ends_and_leaves_nothing(spec, number, building, wait_for, tmp_path):
    process, pids = building(spec)
    os.killpg(process.pid, number) if spec.startswith("git") else process.send_signal(number)
    process.wait()
    wait_for(lambda: not any(map(is_running, pids)))
    wait_for(lambda: not [*tmp_path.glob("the cache/builds/*"), *tmp_path.glob("tmp/*")])


def test_the_next_build_removes_what_a_power_cut_has_left(building, bot, tmp_path, wait_for):
    process, _ = building("src:bot.py")
    everything = [psutil.Process(process.pid), *psutil.Process(process.pid).children(True)]
    for act in (psutil.Process.suspend, psutil.Process.kill):
        for each in everything:
            with contextlib.suppress(psutil.NoSuchProcess):
                act(each)
    process.wait()
    wait_for(lambda: not any(is_running(each.pid) for each in everything))
    assert list(tmp_path.rglob("half"))
    bot("src:bot.py")
    assert not list(tmp_path.rglob("half"))


def test_what_a_build_leaves_running_is_ended(write, bot, tmp_path, wait_for):
    build = f"sleep 600 & echo $! > '{tmp_path}/pid'"
    bot(f"src:{write({'bot.py': ''})}", languages={"python": {"build": build}})
    wait_for(lambda: not is_running(int(Path(tmp_path, "pid").read_text())))
