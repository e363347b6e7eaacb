"""A run keeps its programs: they play again as `run:DIR:LABEL`, are exported, and replay a game."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tiltyard.analytics.store.sql import connect
from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.spec.experiment import Experiment
from tiltyard.evolution.spec.observing import observed

PYTHON = f"{shlex.quote(sys.executable)} -S"
# Each seat bids once. The seed adds to the first one's bid.
REFEREE = """
import json, subprocess, sys
*bots, seed = sys.argv[1:]
bids = [int(subprocess.check_output(bot)) for bot in bots]
bids[0] += int(seed) % 5
print(json.dumps({"ranks": [int(bid < max(bids)) for bid in bids], "errors": [0, 0]}))
"""
BOT = """import sys
BID = 2  # tune: 0..9
print("first words", "." * 20_000, file=sys.stderr)
print(BID + int(open("bonus.txt").read()))
"""

pytestmark = pytest.mark.usefixtures("shared_ray")


def rows(run, query):
    with connect(run) as database:
        return database.sql(query).fetchall()


def scores(run):
    return rows(run, "SELECT game_id, seat, rank FROM seats ORDER BY ALL")


@pytest.fixture
def bidding(command, monkeypatch, tmp_path):
    monkeypatch.setenv("TILTYARD_CACHE", str(tmp_path / "cache"))
    referee = f"{PYTHON} referee.py %P1% %P2% %SEED%"
    keys = f'referee = {{ command = "{referee}", protocol = "json" }}\n'
    for name, text in {
        "referee.py": REFEREE,
        "bot.py": BOT,
        "bonus.txt": "1",
        "x.toml": keys,
    }.items():
        Path(name).write_text(text)
    Path("four.json").write_text('{"bot": "src:bot.py", "genes": {"BID": 4}}')


def test_a_stored_program_plays_as_it_was_and_its_files_come_back(bidding, command):
    flags = "--games=10", "--workers=1", "--out"
    command("match", "x.toml", "four.json", f"old=cmd:{PYTHON} bot.py", *flags, "a:run")
    Path("bot.py").write_text("print(0)")
    Path("bonus.txt").write_text("9")
    command("match", "x.toml", "run:a:run:four", "run:a:run:OLD", *flags, "again")
    assert scores("again") == scores("a:run")

    command("export", "run:again:four", "--out", "my bot")
    assert Path("my bot/bot.py").read_text() == BOT.replace("= 2", "= 4")
    assert Path("my bot/bonus.txt").read_text() == "1"
    assert command("export", "run:again:four", "--format=env") == "BID=4\n"
    assert "not empty" in command("export", "run:again:old", "--out", "my bot", status=2)

    command("arena", "new", "arena", "x.toml")
    command("arena", "add", "arena", "run:a:run:old")
    command("export", "run:arena:old", "--out", "old")
    assert sorted(path.name for path in Path("old").iterdir()) == ["bonus.txt", "bot.py"]
    assert "It has four, old" in command("match", "x.toml", "run:again:x", "four.json", status=2)


def test_a_program_with_a_hidden_file_is_not_stored(bidding, command):
    Path("secret.py").write_text("open('.env').read(); print(1)")
    Path(".env").write_text("KEY=hunter2")
    command("match", "x.toml", "src:bot.py", "src:secret.py", "--games=2", "--out=run")
    assert not any(b"hunter2" in file.read_bytes() for file in Path("run/contents").iterdir())
    assert "hidden or private" in command("export", "run:run:secret", "--out=x", status=2)


def test_a_built_in_bot_of_a_run_is_a_player(run_here, tmp_path, command):
    run_here(tmp_path / "run", "train", "ghost", bot="quick", games=400)
    names = "run:run:champion", "run/champion.json"
    setup = observed(set_up("match", Experiment.load("ghost", entrants=names)))
    assert "are the same bot" in setup.warnings[0]
    assert "plays ghost" in command("match", "risk", "run:run:start", "default", status=2)


@pytest.fixture
def ghosts(command, monkeypatch, tmp_path):
    """A quick program that begins with more on stderr than a run stores."""
    if not shutil.which("g++"):
        pytest.skip("it needs g++")
    code = (Path(__file__).parents[2] / "examples/ghost-marked/bot.cpp").read_text()
    loud = 'static int loud = (fprintf(stderr, "first words %20000s\\n", ""), 0);'
    Path("bot.cpp").write_text(f"#include <cstdio>\n{loud}\n{code}")


def test_losses_are_kept_first_and_the_rest_is_played_again(ghosts, command, monkeypatch, tmp_path):
    """Each side's first 1,000 games are always kept, so this run begins after those."""
    from tiltyard.evolution.run import move_space, scheduler

    def begin(self, begin=scheduler.Scheduler.begin):
        self._next_pair = self._next_pair or 600
        return begin(self)

    monkeypatch.setattr(scheduler.Scheduler, "begin", begin)
    monkeypatch.setattr(move_space, "SHARE_FOR_ALL", 0)
    Path("bold.json").write_text('{"bot": "src:bot.cpp", "genes": {"RESERVE": 13}}')
    command("match", "ghost", "src:bot.cpp", "bold.json", "--games=24", "--out=run")
    found = rows(
        "run",
        "SELECT rank > 1, game_id IN (SELECT game_id FROM moves), game_id FROM seats"
        " WHERE player_id = 0 ORDER BY ALL",
    )
    assert {row[:2] for row in found} == {(False, False), (True, True)}
    said = command("replay", "run", found[0][2])
    assert "Turn 1:" in said and "with the stored result" in said and "first words" in said
    assert "first words" not in command("replay", "run", found[-1][2])
    assert "first words" in command("replay", "run", found[-1][2], "--again")

    monkeypatch.setenv("TILTYARD_CACHE", str(tmp_path / "somebody else's"))
    command("replay", "run", found[0][2], status=1)


def test_two_sources_that_differ_by_a_comment_are_the_same_build(ghosts):
    git = "git -c user.name=a -c user.email=a@b"
    script = f"git init -q; git add bot.cpp; {git} commit -qm a; echo '// idea' >> bot.cpp"
    subprocess.run(f"{script}; cp bot.cpp copy.cpp", shell=True, check=True)
    Path("other.cpp").write_text(Path("bot.cpp").read_text().replace("first words", "other"))
    names = "src:bot.cpp", "old=git:HEAD:bot.cpp", "src:copy.cpp", "src:other.cpp"
    setup = observed(set_up("league", Experiment.load("ghost", entrants=names)))
    assert [text.partition(" are the same build")[0] for text in setup.warnings] == [
        "old and bot",
        "copy and bot",
    ]


def test_each_side_of_a_branch_has_its_own_net_options_and_clock(command, engines, tmp_path):
    nets = {name: f'uci.EvalFile = "{name}.nnue"\n' for name in ("dev", "base")}
    file = engines(
        dev=("", nets["dev"] + 'nodes = 2\nuci.Hash = 3\nbuild = "sed -i s/cp_0/cp_9/ engine.py"'),
        base=("", nets["base"] + 'git = "HEAD"'),
    )
    reads = "'EvalFile' in line and print('net', open(line.split()[-1]).read(), file=LOG.open('a'))"
    code = Path("engine.py").read_text()
    Path("engine.py").write_text(
        code.replace("for line in sys.stdin:", f"for line in sys.stdin:\n    {reads}")
    )
    for name in nets:
        Path(f"{name}.nnue").write_text(f"of {name}")
    git = "git init -q && git add engine.py && git -c user.name=a -c user.email=a@b commit -qm a"
    subprocess.run(git, shell=True, check=True)
    command("race", file, "base", "dev=git:HEAD", "--games=4", "--out", run := tmp_path / "run")
    for name, nodes in ("dev", 2), ("base", 1):
        assert set(engines.heard(name, "net")) == {f"net of {name}"}
        assert f"go nodes {nodes}" in engines.heard(name, "go")
    query = """SELECT DISTINCT label, moves.score, depth, seconds IS NOT NULL FROM moves
        JOIN seats USING (game_id, seat) JOIN players USING (player_id)
        WHERE step > 1 ORDER BY ALL"""
    assert rows(run, query) == [("base", 0, 7, True), ("dev", 9, 7, True)]
    lines = [
        line.split(" | ") for line in command("export", run, "--format=positions").splitlines()
    ]
    assert len(lines) == len(rows(run, "FROM moves WHERE score IS NOT NULL"))
    assert {(fen.split()[1], score) for fen, score, _ in lines} == {
        *[("w", "0"), ("b", "0"), ("w", "9"), ("b", "-9")]
    }

    Path("base.nnue").write_text("of today")
    Path("base.log").write_text("")
    stored = f"run:{run}:base", f"run:{run}:dev"
    result = json.loads(command("match", file, *stored, "--games=2", "--option=nodes=5", "--json"))
    assert not result["errors"] and set(engines.heard("base", "net")) == {"net of base"}
    assert "go nodes 5" in engines.heard("base", "go") and "go nodes 5" not in engines.heard("dev")


def test_the_workflow_fails_a_pull_request_that_changes_nothing(bidding, tmp_path):
    workflow = yaml.safe_load((Path(__file__).parents[2] / "examples/ci/strength.yml").read_text())
    [script] = [s["run"] for s in workflow["jobs"]["strength"]["steps"] if "shell" in s]
    Path("experiment.toml").write_text(f'source = "bot.py"\n{Path("x.toml").read_text()}')
    commit = "git -c user.name=a -c user.email=a@b commit -q --allow-empty -m a"
    subprocess.run(f"git init -q; git add .; {commit}; {commit}", shell=True, check=True)
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    variables = {"PATH": path, "GITHUB_RUN_ID": "20123456789", "GITHUB_STEP_SUMMARY": "summary.md"}
    script = script.replace("--games 40000", "--games 4 --workers 1")
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", script], env=os.environ | variables)
    assert done.returncode == 3
    assert "base and new are the same build" in Path("summary.md").read_text()
