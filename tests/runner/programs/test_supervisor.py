import os
import pickle
import signal
import subprocess
import sys
import tempfile
import time

import psutil
import pytest

from tiltyard.runner.programs.games.refereed import RefereedGame
from tiltyard.runner.programs.processes.supervisor import Supervisor
from tiltyard.runner.programs.settings import Limits, RefereeSettings

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a subreaper")

WORKER = "import pickle, sys; game, batch = pickle.load(sys.stdin.buffer); game.play(batch)"


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def kill_alone(worker):
    worker.kill()


def kill_group(worker):
    os.killpg(worker.pid, signal.SIGKILL)


def kill_with_children(worker):
    """As Ray ends an actor."""
    for child in psutil.Process(worker.pid).children():
        child.kill()
    worker.kill()


def interrupt(worker):
    worker.send_signal(signal.SIGINT)


@pytest.mark.slow
@pytest.mark.parametrize("kill", [kill_alone, kill_group, kill_with_children, interrupt])
def test_nothing_outlives_a_killed_worker(kill, ghost, fake, folder, survivors, tmp_path):
    command = (sys.executable, "referee.py", "new", "fair")
    game = RefereedGame(RefereeSettings(command="fake"), command, Limits(referee=600))
    game.prepare(folder)
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    worker = subprocess.Popen(
        [sys.executable, "-c", WORKER],
        stdin=subprocess.PIPE,
        process_group=0,
        env=os.environ | {"TMPDIR": str(scratch)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with worker.stdin:
        pickle.dump((game, ghost.batch([fake("spawn-hang"), fake("wait")], [1])), worker.stdin)
    eventually((folder / "spawned").exists)
    programs = survivors()
    assert len(programs) == 4  # the referee, the bot, its child and its grandchild
    assert list(scratch.iterdir())
    kill(worker)
    worker.wait()
    eventually(lambda: not any(program.is_running() for program in programs))
    eventually(lambda: not list(scratch.iterdir()))


def test_a_bot_that_kills_its_parent_escapes_nothing_and_stops_nothing(
    host, ghost, fake, survivors
):
    game = host(turn=5)
    results = game.play(ghost.batch([fake("parricide"), fake("wait")], [1]))
    assert results.ranks.tolist() == [[0, 0]]
    assert not survivors()
    assert game.play(ghost.batch([fake("wait")] * 2, [1])).ranks.tolist() == [[1, 1]]


def test_launchers_stay_out_of_a_temporary_folder_with_spaces(folder, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    supervisor = Supervisor()
    assert " " not in str(supervisor.scratch)
    supervisor.dismiss()
    assert not supervisor.scratch.exists()
