"""docs/tutorial.md, typed into a shell. Each command must print what the page shows."""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/tutorial.md").read_text()
BOT = ROOT / "examples/ghost-marked/bot.cpp"

# What depends on the machine, or on how busy it is.
MASKS = {
    r"[\d,.]+ a second, \S+ core-hours": "SPEED",
    r"-[0-9a-f]{8}(-[0-9a-f]{4})?\b": "-HASH",
    r"/\S+/tiltyard-runs": "RUNS",
    r"127\.0\.0\.1:\d+": "ADDRESS",
    r"(?m)^Warning: .*\bCPU\b.*\n": "",
}


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.S)


def steps():
    """Each command, with the lines that a backslash continues, and the output below it."""
    return re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks("console")), re.M)


def masked(text):
    for pattern, mask in MASKS.items():
        text = re.sub(pattern, mask, text)
    return text


def elided_like(shown, printed):
    """`printed`, with `...` in place of the lines that the page leaves out in that way."""
    pattern = "(?:.*\n)*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", shown)))
    return shown if re.fullmatch(pattern, printed) else printed


@pytest.fixture
def shell(tmp_path):
    """Runs a line in a folder with the bot, as a user with a home and a cluster of their own."""
    folder = tmp_path / "mybot"
    folder.mkdir()
    shutil.copy(BOT, folder)
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("RAY_", "TILTYARD_R"))}
    environment = inherited | {
        "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
        "HOME": str(tmp_path),
        "XDG_STATE_HOME": str(tmp_path / "state"),
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),
    }

    def run(line):
        return subprocess.run(
            line, shell=True, cwd=folder, env=environment, input="", capture_output=True, text=True
        )

    yield run
    run("tiltyard cluster down local --yes")


def test_the_page_quotes_the_bot_as_it_is():
    [quoted] = blocks("cpp")
    assert quoted in BOT.read_text()


def test_the_readme_shows_a_verdict_of_the_tutorial():
    [verdict] = re.findall(r"```console\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    assert verdict in blocks("console")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
def test_each_command_prints_what_the_page_shows(shell):
    assert len(steps()) == PAGE.count("\n$ ") > 0
    for command, output in steps():
        done = shell(command)
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
        shown = masked(output)
        assert elided_like(shown, masked(done.stdout)) == shown, command
