import os
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest

from tiltyard.ai.game import Batch
from tiltyard.ai.genes import encode
from tiltyard.evolution.spec.experiment import Experiment
from tiltyard.evolution.spec.games import resolve
from tiltyard.runner.programs.commands.launch import seat_launch

COMPILERS = {".c": "gcc", ".cpp": "g++", ".rs": "rustc", ".java": "javac", ".js": "node"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder, whose path has a space. Each test has a cache of its own."""
    (tmp_path / "my bot").mkdir()
    monkeypatch.chdir(tmp_path / "my bot")
    # Not through TILTYARD_CACHE, which would have the games compiled again too.
    monkeypatch.setattr(
        "tiltyard.runner.sources.cache.cache_folder", lambda: tmp_path / "the cache"
    )
    return Path.cwd()


@pytest.fixture
def write():
    """Writes files, and gives the first one's name. It skips the test if that has no compiler."""

    def files(texts):
        for name, text in texts.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            data = text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode()
            Path(name).write_bytes(data)
        main = next(iter(texts))
        if not shutil.which(compiler := COMPILERS.get(Path(main).suffix, "python3")):
            pytest.skip(f"needs {compiler}")
        return main

    return files


@pytest.fixture
def bot():
    def bot_of(spec="default", **keys):
        return resolve(Experiment.load("ghost", **keys)).player(spec, Path.cwd()).bot

    return bot_of


@pytest.fixture
def printed(tmp_path):
    """What a bot prints when it is started as for a game."""

    def run(bot, genes={}, given=""):  # noqa: B006
        batch = Batch.of([(bot, encode(bot.genes, genes))], [0], {})
        launch = seat_launch(
            batch, 0, 0, bot.start_folder_of(batch.genomes[0], tmp_path / "run"), None
        )
        variables = os.environ | launch.environment
        return subprocess.check_output(
            launch.arguments, cwd=launch.folder, env=variables, input=given, text=True
        )

    return run
