"""`bot`, `check` and `export`, which need no Ray."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tiltyard.ai.errors import InputError
from tiltyard.cli.main import app
from tiltyard.runner.catalogue import GAMES
from tiltyard.runner.programs.bot import ProgramBot
from tiltyard.runner.programs.games.hosted import HostedGame
from tiltyard.runner.programs.settings import Limits

ROOT = Path(__file__).parents[2]
TILTYARD = (sys.executable, "-m", "tiltyard.cli")
PYTHON = f"{shlex.quote(sys.executable)} -S"
GHOST = GAMES["ghost"]
needs_compiler = pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/runner/programs/fakes", tmp_path / "my bots"))
    return Path.cwd()


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def assert_plays_like_the_kernel(game, command, player, seeds, limits):
    hosted = HostedGame(game, limits)
    hosted.prepare(Path.cwd())
    opponent = ("random", {})
    for order in (1, -1):
        program = (ProgramBot("program", command=command), {})
        played = hosted.play(game.batch([program, opponent][::order], seeds))
        batch = game.batch([player, opponent][::order], seeds)
        kernel = game.play(batch)
        assert not played.faults
        assert played.scores.tolist() == kernel.scores.tolist()
        assert played.turns.tolist() == kernel.turns.tolist()
        for transcript in kernel.transcripts:
            assert played.transcripts[transcript.game].moves == transcript.moves
    hosted.close()


@pytest.mark.slow
@pytest.mark.parametrize("name", GAMES)
def test_default_as_a_program_plays_the_kernels_moves(folder, name):
    command = (*TILTYARD, "bot", name, "default")
    limits = Limits(start_up=120, turn=60, first_turn=60, game=3600)
    assert_plays_like_the_kernel(GAMES[name], command, ("default", {}), [5], limits)


@pytest.mark.slow
def test_a_genome_on_standby_plays_the_kernels_moves_with_no_time_to_start(folder):
    genes = {"enemy_attack_cost": 1.5}
    Path("champion.json").write_text(json.dumps({"game": "ghost", "genes": genes}))
    command = [*TILTYARD, "bot", "ghost", "champion.json", "--standby", "champion"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as server:
        try:
            assert server.stderr.readline().startswith(b"Ready")
            # The server is no child of the launcher, so a busy machine would count against it.
            limits = Limits(start_up=0, grace=10)
            assert_plays_like_the_kernel(
                GHOST, ("./champion",), ("default", genes), range(5), limits
            )
            assert subprocess.run("./champion", input=b"").returncode == 0
        finally:
            server.terminate()
    assert not Path("champion").exists()


@pytest.mark.slow
def test_the_bot_loads_no_more_compiled_code_once_it_has_begun_to_read():
    GHOST.prepare(Path())
    prompt = GHOST.referee(1, 2, {}).prompt(0)
    environment = os.environ | {"NUMBA_DEBUG_CACHE": "1", "PYTHONUNBUFFERED": "1"}
    loads, played = (
        subprocess.check_output([*TILTYARD, "bot", "ghost"], input=text, env=environment)
        for text in (b"", prompt.replace(b"\n", b"\r\n"))
    )
    assert b"data loaded" in loads
    assert played.removeprefix(loads).count(b"\n") == 1


@pytest.mark.slow
def test_standby_does_not_overwrite_another_file(folder):
    done = subprocess.run([*TILTYARD, "bot", "ghost", "--standby", "bot.py"], capture_output=True)
    assert done.returncode == 2
    assert "misbehaves on order" in Path("bot.py").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("example", ["python", pytest.param("cpp", marks=needs_compiler)])
def test_the_examples_follow_the_protocol(example):
    done = invoke("check", ROOT / f"examples/ghost-{example}/experiment.toml")
    assert (done.exit_code, done.stdout[:3]) == (0, "OK:")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("act", "explanation"),
    [
        ("garbage", ["at its answer 2: illegal move", "1 FACTORY 1", "FLY \\x1b"]),
        ("no-newline", ["timed out", "without a newline", "flush"]),
        ("crash", ["status 3", "stderr of seat 0:\n  out of ideas"]),
    ],
)
def test_check_explains_a_breach(folder, act, explanation):
    done = invoke("check", "ghost", f"cmd:{PYTHON} bot.py {act}")
    assert done.exit_code == 1
    assert all(text in done.stdout for text in explanation), done.stdout
    assert " lost the game at its answer " in done.stdout.splitlines()[-2]  # above the advice


@pytest.mark.slow
def test_check_tries_a_referee_too(folder):
    for act, status, text in [("fair", 0, "OK"), ("crash", 1, "the referee is confused")]:
        command = f"{PYTHON} referee.py json {act} {{SEED}} {{PLAYERS}}"
        Path("x.toml").write_text(f'referee = {{ command = "{command}", protocol = "cgarena" }}')
        done = invoke("check", "x.toml", f"cmd:{PYTHON} bot.py wait")
        assert done.exit_code == status
        assert text in done.stdout


@pytest.mark.parametrize("name", ["PATH", "a b"])
def test_a_gene_that_cannot_be_a_variable_is_refused(folder, name):
    Path("x.toml").write_text(f'game = "ghost"\ncommand = "sh"\n[genes]\n"{name}" = 1')
    with pytest.raises(InputError, match="Rename"):
        invoke("check", "x.toml")


@pytest.fixture
def export(tmp_path):
    genes = {"rate": 0.1 + 0.2, "depth": -3, "bold": True, "style": 'a "b" $c'}
    (tmp_path / "champion.json").write_text(json.dumps({"genes": genes}))
    return lambda format: invoke("export", tmp_path, "--format", format).stdout


@needs_compiler
def test_an_exported_header_compiles_to_the_same_values(export, tmp_path):
    (tmp_path / "genes.h").write_text(export("header"))
    claim = "rate == 0.1 + 0.2 && depth / 2 == -1 && bold && style[2] == '\"'"
    (tmp_path / "use.cpp").write_text(f'#include "genes.h"\nstatic_assert({claim}, "");')
    assert subprocess.call(["g++", "-fsyntax-only", tmp_path / "use.cpp"]) == 0


def test_exported_variables_and_arguments_survive_a_shell(export):
    script = export("env") + 'printf "%s|" "$rate" "$depth" "$bold" "$style"'
    assert subprocess.check_output(["sh", "-c", script]) == b'0.30000000000000004|-3|true|a "b" $c|'
    assert shlex.split(export("args"))[2:] == [
        "--depth",
        "-3",
        "--bold",
        "true",
        "--style",
        'a "b" $c',
    ]
