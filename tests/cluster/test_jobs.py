"""Jobs on one real autoscaling cluster, through the command line as a user would type it."""

import contextlib
import json
import os
import re
import site
import subprocess
import threading
import time
import venv
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import psutil
import pytest
import requests

from tiltyard.ai.obelisk.model import SHAPES, read_model
from tiltyard.analytics.store.locations import open_store
from tiltyard.analytics.store.sql import connect
from tiltyard.cluster.jobs.client import Jobs
from tiltyard.cluster.jobs.head import Head
from tiltyard.evolution.kinds.arena import standings

PATIENCE = 400
NODES = 2

GAME = """
import os, random, time

def play(players, seed, brake):
    time.sleep(0.1 * os.path.exists(brake))
    dice = random.Random(seed)
    return [dice.gauss(0, 1) - (player["x"] - 2) ** 2 for player in players]
"""
REFEREE = """#!/bin/sh
echo "{\\"ranks\\": [$($1), $($2)]}"
"""
ROWS = """SELECT run_id, game_id, round, phase, seed, seat, player_id, rank, score
FROM games JOIN seats USING (run_id, game_id) ORDER BY game_id, seat"""

pytestmark = pytest.mark.slow


def thin_python(folder):
    """A Python with the packages of this one, in an environment that only points to them.

    For a job's `pip`, Ray copies the cluster's environment without its bytecode. Ours has 2 GB.
    """
    venv.create(folder, symlinks=True)
    lines = (f"import site; site.addsitedir({path!r})\n" for path in site.getsitepackages())
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "tests.pth").write_text("".join(lines))
    return folder / "bin/python"


class User:
    """Someone with a home folder and a local cluster of their own."""

    def __init__(self, home, python):
        self.home, self.python = home, python
        inherited = {
            k: v for k, v in os.environ.items() if not k.startswith(("RAY_", "TILTYARD_R"))
        }
        self.environment = inherited | {
            "HOME": str(home),
            "XDG_STATE_HOME": str(home / "state"),
            "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),
        }

    def run(self, *words, **variables):
        return subprocess.run(
            [self.python, "-m", "tiltyard.cli", *map(str, words)],
            cwd=self.home,
            env=self.environment | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )

    def ask(self, *words):
        done = self.run(*words, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def write(self, name, text, mode=0o644):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(mode)
        return path

    def start_cluster(self):
        self.cluster = self.ask("cluster", "up", "local", "--nodes", NODES, "--cpus", 1)
        self.there = ("--address", self.cluster["address"])
        self.jobs = Jobs(Head(self.cluster["address"], (self.home / ".ray/auth_token").read_text()))

    def processes(self):
        record = json.loads((self.home / "state/tiltyard/local/cluster.json").read_text())
        keeper = psutil.Process(record["pid"])
        return [keeper, *keeper.children(recursive=True)]

    @contextlib.contextmanager
    def serving(self):
        serve = [self.python, "-m", "tiltyard.cli", "serve", "--cluster", "local", "--port", "0"]
        with subprocess.Popen(serve, env=self.environment, stdout=subprocess.PIPE) as server:
            try:
                link = server.stdout.readline().decode().strip()
                until(lambda: ">Report</a>" in requests.get(f"{link}cluster").text)
                yield link
            finally:
                server.terminate()

    def workers(self):
        return sum(machine.role == "worker" for machine in self.jobs.head.machines())


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("a home"), thin_python(tmp_path_factory.mktemp("env")))
    user.start_cluster()
    yield user
    user.run("cluster", "down", "local")


@pytest.fixture
def webhook():
    """A server that keeps what is posted to it."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.reports.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.reports = f"http://127.0.0.1:{server.server_port}/secret", []
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield server
        server.shutdown()


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(1)


def arguments(process):
    with contextlib.suppress(psutil.Error):
        return process.cmdline()
    return []


def duel(user):
    """An experiment whose games are slow while the user has a file called `brake`."""
    user.write("elsewhere/duel.py", GAME)
    return (
        f'game = "../elsewhere/duel.py:play"\ngames = 4000\noptions.brake = "{user.home}/brake"\n'
        "genes.x = { default = 1.0, min = 0.0, max = 4.0 }\n"
    )


def test_a_cluster_begins_as_a_head_alone_on_loopback(user):
    status = user.ask("cluster", "status", "local")
    assert [machine["role"] for machine in status["machines"]] == ["head"]
    ours = {process.pid for process in user.processes()}
    listeners = [c for c in psutil.net_connections() if c.pid in ours and c.status == "LISTEN"]
    assert {c.laddr.ip.removeprefix("::ffff:") for c in listeners} == {"127.0.0.1"}
    assert "up already" in user.run("cluster", "up", "local").stderr


def test_a_wrong_or_missing_token_is_refused_with_the_cure(user):
    wrong = user.run("jobs", "list", *user.there, RAY_AUTH_TOKEN="wrong")
    missing = user.run("jobs", "list", *user.there, RAY_AUTH_TOKEN_PATH=str(user.home / "none"))
    assert (wrong.returncode, missing.returncode) == (2, 2)
    assert "refuses your token" in wrong.stderr
    assert "needs a token" in missing.stderr


@pytest.mark.timeout(3 * PATIENCE)
def test_a_job_scales_up_stops_resumes_and_equals_a_run_on_one_worker(user, webhook):
    brake = user.write("brake", "")
    user.write("start.json", '{"genes": {"x": 0.5}}')
    experiment = user.write("work/duel.toml", duel(user))
    run = (experiment, "--from", "start.json", "--seed", 7)
    first = user.ask("submit", *run, *user.there)["job"]
    until(lambda: f"/s on {NODES}," in user.jobs.log(user.jobs.get(first)))
    assert user.workers() == NODES
    [listed] = user.ask("jobs", "list", *user.there)["jobs"]
    assert listed["games"] + listed["games_left"] == 4000 and listed["seconds_left"] > 0

    queued = ("--kind", "match", "default", "start.json", "--games", 2, "--queue", "--out", "next")
    second = user.ask("submit", experiment, *queued, "--webhook", webhook.url, *user.there)["job"]
    until(lambda: f"Waiting for {first}" in user.jobs.log(user.jobs.get(second)))
    with user.serving() as link:
        page = requests.get(f"{link}cluster").text
        assert "queued" in page and "Busy cores over time" in page and ">Report</a>" in page
        assert "4,000 games" in requests.get(f"{link}cluster/jobs/{first}").text
        assert requests.post(f"{link}cluster/jobs/{first}/stop").ok
    assert user.ask("jobs", "stop", first, *user.there)["status"] == "stopped"
    until(lambda: webhook.reports)
    assert webhook.reports[0].items() >= {"job": second, "status": "succeeded", "games": 2}.items()
    count = user.run("sql", second, "SELECT count(*) AS n FROM games", "--cluster", "local")
    assert count.stdout.split()[-1] == "2", count.stderr
    stopped = user.ask("jobs", "fetch", first, *user.there)
    assert stopped["status"] == "stopped"
    assert 0 < stopped["games"] < 4000

    brake.unlink()
    again = user.run("submit", *run, "--follow", *user.there)
    assert f"resuming after {stopped['games']:,} games" in again.stdout, again.stderr
    fetched = user.home / user.ask("jobs", "fetch", "--cluster", "local")["run"]
    listed = user.ask("jobs", "list", *user.there)["jobs"]
    assert [job["status"] for job in listed] == ["stopped", "succeeded", "succeeded"]
    assert listed[-1]["verdict"] == "The gain is proven"

    direct = ("--address", user.cluster["ray_address"], "--workers", 1, "--out", "direct")
    champion = user.home / user.ask("train", *run, *direct)["champion"]
    assert (fetched / "champion.json").read_text() == champion.read_text()
    assert connect(fetched).sql(ROWS).fetchall() == connect(champion.parent).sql(ROWS).fetchall()


def test_programs_arrive_runnable_though_git_ignores_them_and_are_built_there(user):
    user.write("rank", "0")
    user.write("arena/.gitignore", "*\n")
    user.write("arena/referee", REFEREE, 0o755)
    user.write("arena/strong.in", "#!/bin/sh\ncat ~/rank\n", 0o755)
    user.write("outside/weak", "#!/bin/sh\necho 1\n", 0o755)
    experiment = user.write(
        "arena/match.toml",
        'referee = { command = "./referee {P1} {P2}", protocol = "json" }\n'
        'files = ["strong.in"]\nbuild = "cp strong.in strong"\n'
        'entrants = ["cmd:./strong", "cmd:../outside/weak"]\n',
    )
    flags = ("--kind", "match", "--games", 6, "--out", "by name", "--json", "--follow")
    done = user.run("submit", experiment, *flags, *user.there)
    assert done.returncode == 0, done.stderr
    assert list(json.loads(done.stdout)) == ["job"]
    result = json.loads(done.stderr.splitlines()[-1])
    assert (result["wins"], result["errors"]) == (6, 0)
    assert result["run"] == str(user.home / "tiltyard-runs/by name")


def test_an_arena_plays_as_a_job_and_takes_a_source_meanwhile(user):
    user.write("yard/referee", REFEREE, 0o755)
    keys = 'referee = { command = "./referee {P1} {P2}", protocol = "json" }'
    user.ask("arena", "new", "standing", user.write("yard/yard.toml", keys))
    user.ask("arena", "add", "standing", "second=cmd:echo 1", "third=cmd:echo 2")
    job = user.ask("submit", "standing", "--kind", "arena", "--workers", 1, *user.there)["job"]
    store = open_store(user.home / "standing")
    until(lambda: standings.show(store).games)
    user.ask("arena", "add", "standing", f"src:{user.write('first.py', 'print(0)')}")
    (user.home / "first.py").unlink()
    until(lambda: standings.show(store).standings[0].player == "first")
    assert user.ask("jobs", "stop", job, *user.there)["status"] == "stopped"
    assert user.ask("arena", "show", "standing")["errors"] == 0


def test_obelisks_pipeline_is_a_job_whose_model_comes_home(user):
    words = ("obelisk", "--kind", "pipeline", "--games", 40, "--workers", 1, "--follow")
    done = user.run("submit", *words, *user.there)
    assert done.returncode == 0, done.stdout + done.stderr
    fetched = user.home / user.ask("jobs", "fetch", *user.there)["run"]
    assert connect(fetched).sql("SELECT count(DISTINCT game_id) FROM labels").fetchall() == [(40,)]
    assert read_model(fetched).keys() == SHAPES.keys()


def test_a_plugin_trains_as_a_job_on_nodes_that_lack_it_just_as_it_does_here(user, install):
    path = f"{install.example('plugin')}{os.pathsep}{os.environ.get('PYTHONPATH', '')}"
    run = ("nim", "--games", 600, "--workers", 1)
    done = user.run("submit", *run, "--follow", *user.there, PYTHONPATH=path)
    assert "The gain is proven" in done.stdout, done.stderr
    fetched = user.home / user.ask("jobs", "fetch", *user.there)["run"]
    done = user.run("train", *run, "--out", "nim", PYTHONPATH=path)
    assert done.returncode == 0, done.stderr
    assert connect(fetched).sql(ROWS).fetchall() == connect(user.home / "nim").sql(ROWS).fetchall()


def test_a_trial_game_names_what_a_node_lacks_before_any_game_counts(user):
    user.write("lacking/referee", "#!/bin/sh\nexec absent-java -jar referee.jar\n", 0o755)
    experiment = user.write(
        "lacking/match.toml",
        'referee = { command = "./referee {P1} {P2}", protocol = "json" }\n'
        'entrants = ["cmd:true", "cmd:false"]\n',
    )
    done = user.run("submit", experiment, "--kind", "match", "--follow", *user.there)
    assert done.returncode == 1
    assert re.search(r"a trial game .* on node .*absent-java: not found", done.stderr), done.stderr


def test_a_driver_that_crashes_keeps_no_machine_alive(user, webhook):
    """Meanwhile, as the nodes wait out their idle time, another job reaches its max_hours."""
    user.write("brake", "")
    experiment = user.write("work/crash.toml", f"min_workers = {NODES}\n{duel(user)}")
    job = user.ask("submit", experiment, "--out", "crashed", "--webhook", webhook.url, *user.there)[
        "job"
    ]
    until(lambda: f"/s on {NODES}," in user.jobs.log(user.jobs.get(job)))
    [driver] = [p for p in user.processes() if arguments(p)[3:] == ["head", "play", job, "--json"]]
    driver.kill()

    late = user.run("submit", experiment, "--max-hours", 1e-9, "--follow", *user.there)
    assert "stopped at max_hours, after 0 games and 0 core-hours" in late.stdout, late.stderr
    until(lambda: user.workers() == 0)
    status = user.ask("cluster", "status", "local")
    assert status["workers"] == 0
    assert [job["status"] for job in status["jobs"][-2:]] == ["failed", "stopped"]
    assert [report["summary"] for report in webhook.reports] == ["Its driver crashed."]


def test_down_names_the_runs_not_fetched_and_leaves_no_process(user):
    processes = user.processes()
    done = user.run("cluster", "down", "local")
    assert done.returncode == 0, done.stderr
    warned = set(re.findall(r"tiltyard-runs/(.*) has not been fetched", done.stderr))
    assert warned - {"crashed"} == {"by name", "next"}  # the crash may have come before any commit
    assert not [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]
    assert not user.ask("cluster", "status", "local")["up"]
