import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tiltyard.ai.genes import Gene
from tiltyard.ai.ghost.game import Ghost
from tiltyard.runner.programs.bot import ProgramBot
from tiltyard.runner.programs.games.hosted import HostedGame
from tiltyard.runner.programs.settings import Limits


@pytest.fixture
def folder(tmp_path):
    """A run's copy of the user's files, at a path with spaces."""
    return shutil.copytree(Path(__file__).with_name("fakes"), tmp_path / "my bots")


@pytest.fixture
def survivors(folder):
    """Lists the processes that work in the folder, as every program and its offspring does."""
    return lambda: [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(folder)]


@pytest.fixture
def fake():
    """A player for `BuiltinGame.batch`: the fake bot with an act, and genes at these defaults."""

    def player(act, *words, **genes):
        command = (sys.executable, "-S", "bot.py", act, *map(str, words))
        declared = {name: Gene.model_validate(value) for name, value in genes.items()}
        return ProgramBot(act, genes=declared, command=command), {}

    return player


@pytest.fixture
def ghost():
    return Ghost()


@pytest.fixture
def prepared(folder, survivors):
    """Prepares games, and checks at the end that they left no process and no descriptor."""
    games, descriptors = [], psutil.Process().num_fds()

    def prepare(game):
        games.append(game)
        game.prepare(folder)
        return game

    yield prepare
    assert not survivors()
    for game in games:
        game.close()
    assert psutil.Process().num_fds() <= descriptors


@pytest.fixture
def crowded_cpu():
    """This process and its new children share one CPU with a busy loop."""
    cpus = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cpus)])
    hog = subprocess.Popen([sys.executable, "-S", "-c", "while True: pass"])
    yield
    hog.kill()
    hog.wait()
    os.sched_setaffinity(0, cpus)


@pytest.fixture
def host(ghost, prepared):
    return lambda **limits: prepared(HostedGame(ghost, Limits(**limits)))
