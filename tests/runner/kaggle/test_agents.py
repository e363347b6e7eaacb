"""How submissions are loaded, kept apart and timed."""

import subprocess
import sys
import textwrap
from pathlib import Path

import psutil
import pytest

from tiltyard.ai.errors import GameError, InputError
from tiltyard.runner.catalogue import find_game
from tiltyard.runner.kaggle import package
from tiltyard.runner.programs.bot import ProgramBot
from tiltyard.runner.programs.settings import Limits


@pytest.fixture
def play(kaggle, tmp_path):
    """Games of these sources, or of the environment's own agents. ConnectX has four moves."""

    def games(*codes, name="connectx", seeds=(0,), limits={}, **options):  # noqa: B006
        players = []
        for seat, code in enumerate(codes):
            (main := tmp_path / str(seat) / "main.py").parent.mkdir(exist_ok=True)
            main.write_text(textwrap.dedent(code))
            players.append(code if code.isalpha() else main)
        options = ({"opening": 0} if name == "connectx" else {}) | {"episodeSteps": 5} | options
        with kaggle.hosted(name, tmp_path, **limits) as game:
            return game.play(kaggle.batch_of(game, players, seeds, **options))

    return games


def lines(results, game=0):
    return [move.line for move in results.transcripts[game].moves]


def test_modules_of_one_name_are_not_shared_and_no_state_outlives_a_game(play, tmp_path):
    for seat in (0, 1):
        (tmp_path / str(seat)).mkdir()
        (tmp_path / str(seat) / "files.py").write_text(f"COLUMN = {3 * seat}")
    code = """
        import files, math
        def act(observation):
            math.calls = getattr(math, "calls", 0) + 1
            return files.COLUMN + math.calls
    """
    results = play(code, code, seeds=[0, 1])
    assert lines(results, 0) == lines(results, 1) == [b"1", b"4", b"2", b"5"]


def test_the_last_callable_is_called_as_on_kaggle(play):
    code = """
        assert "__file__" not in globals()
        def agent(observation, configuration):
            return 0
        class Later:
            def __call__(self, seen, configuration):
                assert configuration["__raw_path__"].endswith("/0/main.py")
                assert seen.remainingOverageTime == seen["remainingOverageTime"] == 60
                return configuration.columns - 1
        last = Later()
    """
    assert lines(play(code, "def act(): return 2")) == [b"6", b"2"] * 2


def test_only_the_environment_that_is_played_is_imported(play):
    code = """
        import sys
        from kaggle_environments import make
        def act():
            print(*{m.split(".")[2] for m in sys.modules if "ments.envs." in m})
            return make("connectx").configuration.inarow
    """
    results = play(code, "random", episodeSteps=2)
    assert (lines(results), results.transcripts[0].stderr) == ([b"4"], {0: "connectx\n"})
    assert package.PACKAGE not in sys.modules


def test_an_agents_dice_follow_the_seed_and_the_seat(play):
    code = """
        import random
        def act():
            print(random.random())
            return 0
    """
    results = play(code, code, seeds=[5, 6, 5], episodeSteps=3)
    first, other, again = (transcript.stderr for transcript in results.transcripts)
    assert first == again
    assert len({*first.values(), *other.values()}) == 4


def test_the_environments_own_agents_forget_their_last_game(play):
    results = play("greedy", "default", name="hungry_geese", seeds=[1, 2, 1], episodeSteps=20)
    assert lines(results, 0) == lines(results, 2) != lines(results, 1)
    assert not results.faults


def test_overage_is_spent_until_it_runs_out(play):
    code = """
        import time
        def act(seen):
            print(seen.remainingOverageTime)
            time.sleep(0.45)
            return seen.step % 7
    """
    results = play(code, "def act(): return 6", episodeSteps=9, actTimeout=0.05, overage=1)
    left = [float(line) for line in results.transcripts[0].stderr[0].split()]
    assert left[0] == 1
    assert left[1:] == pytest.approx([0.6, 0.2], abs=0.15)
    assert results.faults[0].error.startswith("timed out: no answer within 0.05 s and the 0.")


def test_an_agent_that_hangs_is_ended_while_the_others_play_on(play, tmp_path):
    hanging = f"""
        import os, time
        def act():
            open({str(tmp_path / "pid")!r}, "w").write(str(os.getpid()))
            time.sleep(1000)
    """
    watching = f"""
        import time
        def act(seen):
            time.sleep(0.02)
            pid = open({str(tmp_path / "pid")!r}).read()
            print(open(f"/proc/{{pid}}/stat").read().split()[2])
            return []
    """
    results = play(hanging, watching, name="orbit_wars", limits={"turn": 0.2}, overage=0)
    assert [fault.seat for fault in results.faults] == [0]
    assert results.transcripts[0].stderr[1].split()[-1] == "Z"
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))


def test_printing_does_no_harm(play):
    code = """
        import os
        def act():
            print("x" * 3_000_000)
            os.write(1, b"5\\n")
            return 1
    """
    results = play(code, code)
    assert lines(results) == [b"1"] * 4
    assert len(results.transcripts[0].stderr[0]) == 8192


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("x = 1", "defines no function"),
        ("def act(:", "SyntaxError"),
        ("import no_such_module", "No module named 'no_such_module'"),
        ("import os\ndef act(): os._exit(7)", "crashed: exited with status 7"),
        ("def act(): return 'x' * 2**21", "bad output: a line of over 1 MiB"),
        ("def act(): return 1.5", "illegal move: 1.5 is not of type 'integer'"),
        ("def act(): return 7", "illegal move: Invalid column: 7"),
    ],
)
def test_a_broken_agent_loses_with_a_reason(play, code, error):
    results = play(code, "def act(): return 0")
    assert error in results.faults[0].error
    assert (results.scores.tolist(), results.ranks.tolist()) == ([[-1, 0]], [[2, 1]])


def test_memory_can_be_capped(play):
    results = play("def act(): return len(bytearray(2**30))", "random", limits={"memory_mb": 200})
    assert "MemoryError" in results.faults[0].error


def test_an_action_that_breaks_the_interpreter_voids_the_game(play):
    results = play("def act(): return [5]", "starter", name="orbit_wars")
    assert not results.ranks.any()
    assert results.notes[0].value.startswith("Kaggle's interpreter failed with TypeError")


def test_a_program_in_another_language_is_refused():
    with pytest.raises(GameError, match="A submission is in Python"):
        find_game("kaggle:halite").check_node([ProgramBot("bot", command=("./bot",))])


def test_without_the_package_the_games_are_listed_and_say_how_to_install_it(monkeypatch):
    monkeypatch.setattr(package, "PACKAGE", "not_installed")
    with pytest.raises(InputError, match="lacks it") as refusal:
        find_game("kaggle:halite").under(Limits())
    makefile = (Path(__file__).parents[3] / "Makefile").read_text()
    assert str(refusal.value).partition("pip install")[2] in makefile


def test_the_fork_server_imports_nothing_large():
    code = "import sys, tiltyard.runner.kaggle.fork_server; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-P", "-c", code], text=True).split()
    assert not {"numpy", "pydantic", "jsonschema"} & set(imported)


def test_the_environments_own_agents_are_not_taken_for_one_bot():
    from tiltyard.evolution.kinds.registry import set_up
    from tiltyard.evolution.spec.experiment import Experiment
    from tiltyard.evolution.spec.same_builds import same_builds

    experiment = Experiment.load("kaggle:hungry_geese", entrants=["greedy", "random", "random"])
    setup = set_up("league", experiment)
    [warning] = same_builds(setup.players, setup.identity["players"], setup.files)
    assert warning.startswith("random#2 and random are the same bot")
