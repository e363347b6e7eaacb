"""Programs that never flush."""

import os
import shutil
import subprocess
import sys

import pytest

from tiltyard.runner.programs.bot import ProgramBot
from tiltyard.runner.programs.commands.parsing import parse_command
from tiltyard.runner.programs.games.refereed import RefereedGame
from tiltyard.runner.programs.settings import Limits, RefereeSettings

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        sys.platform != "linux" or not (shutil.which("gcc") and shutil.which("stdbuf")),
        reason="needs gcc and stdbuf on Linux",
    ),
]
IN_C = """#include <stdio.h>
int main() {
    int n;
    for (scanf("%*d %d", &n); n--;) scanf("%*d %*d %*d");
    while (scanf("%d", &n) == 1) {
        while (n--) scanf("%*d %*s %*d %*d %*d %*d %*d");
        printf("WAIT\\n");
    }
}"""
IN_PYTHON = """import sys
for block, line in enumerate(sys.stdin):
    for _ in range(int(line) if block else 0):
        next(sys.stdin)
    if block > 1:
        print("WAIT")
"""
# Unlike the usual fake, it waits for each answer before it sends more.
REFEREE = """import json, select, subprocess, sys
errors = []
for command in sys.argv[1:]:
    bot = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
    bot.stdin.write(b"0\\n0\\n0\\n")
    errors.append(int(not select.select([bot.stdout], [], [], 10)[0]))
print(json.dumps({"ranks": [0, 0], "errors": errors}))
"""


@pytest.fixture
def program(folder, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)

    def player(kind):
        if kind == "python":
            (folder / "starter.py").write_text(IN_PYTHON)
            return ProgramBot(kind, command=(sys.executable, "-S", "starter.py")), {}
        (folder / "starter.c").write_text(IN_C)
        flags = ["-fsanitize=address"] if kind == "sanitised" else []
        if subprocess.call(["gcc", "-w", *flags, "-o", "starter", "starter.c"], cwd=folder):
            pytest.skip(f"gcc cannot build it with {flags}")
        return ProgramBot(kind, command=("./starter",)), {}

    return player


@pytest.mark.parametrize("kind", ["c", "sanitised", "python"])
def test_a_program_that_never_flushes_plays_a_built_in_game(kind, program, host, ghost):
    player = program(kind)
    assert not host(turn=1).play(ghost.batch([player, player], [1])).faults


@pytest.mark.parametrize("kind", ["c", "python"])
def test_a_referee_that_starts_it_hears_it_too(kind, program, prepared, folder, ghost):
    (folder / "patient.py").write_text(REFEREE)
    settings = RefereeSettings(command="python3 patient.py {PLAYERS}", protocol="json")
    game = prepared(
        RefereedGame(settings, parse_command(settings.command, folder).arguments, Limits())
    )
    results = game.play(ghost.batch([program(kind)] * 2, [1]))
    assert (results.ranks.tolist(), results.faults) == ([[1, 1]], [])


def test_what_the_user_has_set_is_kept(host, ghost, folder, monkeypatch):
    mine = {"LD_PRELOAD": "libm.so.6", "PYTHONUNBUFFERED": "", "ASAN_OPTIONS": "detect_leaks=0"}
    for name, value in mine.items():
        monkeypatch.setenv(name, value)
    program = ProgramBot("env", command=("sh", "-c", "env > seen")), {}
    host().play(ghost.batch([program, ("random", {})], [1]))
    seen = dict(line.partition("=")[::2] for line in (folder / "seen").read_text().splitlines())
    assert {name: seen[name].split(os.pathsep)[0] for name in mine} == mine
