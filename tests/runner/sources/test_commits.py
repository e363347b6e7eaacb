"""`git:REV`, in real repositories."""

import subprocess

import pytest

from tiltyard.ai.errors import InputError
from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.run.identity import compare
from tiltyard.evolution.spec.experiment import Experiment

pytestmark = pytest.mark.slow
# Without the check of its syntax, even the half-written version is taken.
UNCHECKED = {"languages": {"python": {"build": ""}}}


def git(*words):
    person = ("-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false")
    return subprocess.check_output(["git", *person, *words], text=True).strip()


@pytest.fixture(autouse=True)
def history(write, monkeypatch, folder):
    """Two commits, a staged version, and a half-written one. The bot is in a folder of its own."""
    git("init", "-q")
    write({"mine/bot.py": "from word import WORD\nprint(WORD)"})
    for word in ("first", "second", "staged"):
        write({"mine/word.py": f"WORD = '{word}'"})
        git("add", ".")
        if word != "staged":
            git("commit", "-qm", word)
    write({"mine/word.py": "WORD = ("})
    monkeypatch.chdir(folder / "mine")


def everything(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


@pytest.mark.parametrize(
    ("spec", "keys"),
    [
        ("git:HEAD~1", {"source": "bot.py"}),
        ("git:HEAD~1", {"command": "python3 bot.py"}),
        ("git:HEAD~1:bot.py", {}),
        ("old=GIT:HEAD^{/first}:mine/bot.py", {}),
    ],
)
def test_a_commit_plays_and_nothing_in_the_repository_is_touched(spec, keys, bot, printed, folder):
    before = everything(folder)
    assert printed(bot(spec, **keys)) == "first\n"
    assert everything(folder) == before


def test_a_commit_is_built_by_the_experiments_own_build(write, bot, printed):
    write({"bot.c": '#include <stdio.h>\nint main() { puts("old"); }'})
    git("add", "bot.c")
    git("commit", "-qm", "In C")
    write({"bot.c": "oops"})
    keys = {"command": "./bot", "build": "gcc -o bot bot.c", "files": ["bot.c"]}
    assert printed(bot("git:HEAD", **keys)) == "old\n"


def test_a_bare_revision_is_one_of_the_source_named_beside_it(printed):
    experiment = Experiment.load("ghost", entrants=["git:HEAD", "new=src:bot.py"], **UNCHECKED)
    old, _ = set_up("match", experiment).players
    assert old.label == f"git:HEAD@{git('rev-parse', 'HEAD')[:7]}"
    assert printed(old.bot) == "second\n"


def test_a_commit_stays_the_same_player_when_its_name_changes():
    def league(*entrants):
        return set_up("league", Experiment.load("ghost", entrants=entrants, source="bot.py"))

    stored = type("Stored", (), {"run": league("git:HEAD", "random").info(), "format": 2})
    git("commit", "-qm", "third")
    same, moved = league("git:HEAD~1", "random"), league("git:HEAD", "random")
    assert not compare(stored, same.info(), same.originals).differences
    assert compare(stored, moved.info(), moved.originals).differences


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("git:", "name a commit"),
        ("git:HEAD", "as in git:HEAD:bot.cpp"),
        ("git:HEAD~9:bot.py", "no commit 'HEAD~9'"),
        ("git:--all:bot.py", "no commit '--all'"),
        ("git:HEAD:gone.py", "has no file gone.py"),
        ("git:HEAD:../../bot.py", "in no git repository"),
    ],
)
def test_a_mistake_names_its_cause(spec, cause, bot):
    with pytest.raises(InputError, match=cause):
        bot(spec)
