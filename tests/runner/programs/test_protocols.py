"""A plug-in's agent speaks a protocol of its own, and meets any other player."""

import ast
import sys
from pathlib import Path

import pytest

from tiltyard.analytics.store.locations import open_store
from tiltyard.evolution.api import InputError, connect, match
from tiltyard.evolution.inspect.check import check
from tiltyard.evolution.inspect.replay import replay
from tiltyard.evolution.kinds.arena import founding
from tiltyard.evolution.kinds.arena.kind import set_up_arena
from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.spec.experiment import Experiment
from tiltyard.evolution.stored.players import KeptPlayer

EXAMPLE = Path(__file__).parents[3] / "examples/gtp/tiltyard_go.py"
ENGINE = """
import sys, time
act = sys.argv[1]
for line in sys.stdin:
    if not line.startswith("genmove"):
        print("? unacceptable size\\n" if act == "refuse" else "=\\n", flush=True)
    elif act == "flood":
        while True:
            print("= pass")
    elif act == "trickle":
        while True:
            print("= pass", flush=True)
            time.sleep(0.1)
    else:
        print("=", act, end="\\r\\n\\r\\n", flush=True)
"""


@pytest.fixture(autouse=True)
def go(install, tmp_path, monkeypatch):
    install.example("gtp")
    monkeypatch.chdir(tmp_path)
    Path("engine.py").write_text(ENGINE)


def scripted(act):
    return f"gtp:{sys.executable} -S engine.py {act}"


def test_the_example_is_short_and_needs_only_the_public_face():
    nodes = ast.walk(ast.parse(text := EXAMPLE.read_text()))
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert {name for name in modules if "tiltyard" in name} == {"tiltyard.ai.plugin"}
    assert len(text.splitlines()) <= 200


def test_gnugo_beats_a_bot_in_python(debian_game, shared_ray):
    command = f"{debian_game('gnugo')} --mode gtp --level 1 --chinese-rules --capture-all-dead"
    result = match("go", f"gnugo=gtp:{command}", "default", games=2, workers=1)
    assert (result.wins, result.errors) == (2, 0)
    with connect(result.run) as database:
        assert database.sql("SELECT min(turns) FROM games").fetchall()[0][0] > 40
    assert "GoState" in list(replay(result.run, 0).positions())[-1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("act", "error"),
    [
        ("pass", ""),
        ("resign", ""),
        ("refuse", "bad output: it answered `boardsize 9` with '? unacceptable size'"),
        ("Z99", "illegal move: 'Z99' is not among"),
        ("flood", "bad output: over 10,000 lines in one turn"),
        ("trickle", "timed out: no answer within 1 s"),
    ],
)
def test_an_engine_that_misbehaves_forfeits(act, error):
    checked = check(Experiment.load("go", limits={"first_turn": 1}), scripted(act))
    assert (checked.error or "").startswith(error) and bool(checked.error) == bool(error)
    assert not (checked.void or checked.warnings)


@pytest.mark.slow
def test_an_arena_keeps_the_protocol_of_its_bot():
    founding.new(store := open_store("arena"), "go")
    plain = scripted("pass").replace("gtp:", "cmd:")
    added = founding.add(store, [scripted("pass"), plain], Path.cwd())
    game = set_up_arena(store).game
    bots = [KeptPlayer.read(store, entry.player).playable(game, store) for entry, _ in added]
    assert [bot.protocol for bot in bots] == ["gtp", ""]


def test_an_experiments_command_may_name_a_protocol_but_only_one_of_its_game():
    experiment = Experiment.load("go", command=scripted("{x}"), genes={"x": ["pass", "resign"]})
    assert set_up("train", experiment).players[0].bot.protocol == "gtp"
    with pytest.raises(InputError, match="unknown bot 'gtp:"):
        set_up("match", Experiment.load("ghost", entrants=["default", scripted("pass")]))
