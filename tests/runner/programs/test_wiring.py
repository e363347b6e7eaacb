"""Turns that compiled code plays come out as those that Python plays."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tiltyard.ai.game import STARVED
from tiltyard.engine.records import JIT_IS_OFF
from tiltyard.runner.programs.bot import ProgramBot
from tiltyard.runner.programs.games.agents import Program
from tiltyard.runner.programs.processes import process

pytestmark = pytest.mark.skipif(JIT_IS_OFF, reason="Python then plays every turn")


@pytest.fixture
def both_ways(host, monkeypatch):
    """Gives the results, and how many answers were asked for in Python although wired."""
    monkeypatch.setattr(process.Process, "is_new", True)  # however busy the machine

    def told(results):
        notes = [note for note in results.notes if note.key != STARVED]
        columns = results.scores, results.ranks, results.turns, results.endings
        return [c.tolist() for c in columns], results.faults, notes, results.transcripts

    def play(batch):
        game, asked, ask = host(first_turn=20, turn=20), [], Program.ask
        monkeypatch.setattr(Program, "ask", lambda *words: asked.append(1) or ask(*words))
        wired, in_python = game.play(batch), len(asked)
        game._wiring = None
        assert told(wired) == told(game.play(batch))
        return wired, in_python

    return play


@pytest.mark.parametrize(
    "act",
    [
        ("crlf",),
        ("deaf",),
        ("crash",),
        ("garbage",),
        ("binary",),
        ("nap", 0.05),
        ("chatter", 3000),
        ("stutter", "x" * 500),
        ("stutter", "é"),
    ],
    ids=lambda act: act[0],
)
def test_an_unusual_turn_is_handed_back_with_nothing_lost(both_ways, ghost, fake, act):
    results, _ = both_ways(ghost.batch([fake("wait"), fake(*act)], [7]))
    assert bool(results.faults) == (act[0] in ("crash", "garbage", "binary"))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
def test_real_games_need_python_for_few_turns(both_ways, ghost, folder):
    source = Path(__file__).parents[3] / "examples/ghost-cpp/bot.cpp"
    subprocess.run(["g++", source, "-o", folder / "real"], check=True)
    results, in_python = both_ways(
        ghost.batch([(ProgramBot("real", command=("./real",)), {})] * 2, range(5))
    )
    moves = [move for transcript in results.transcripts for move in transcript.moves]
    assert any(b"MOVE" in move.line for move in moves)
    assert in_python < len(moves) / 2
