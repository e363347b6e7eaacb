"""Players that have to wait for a CPU. Only processes of these tests are ever slowed."""

import shlex
import sys
import threading
import time
from dataclasses import replace

import numpy as np
import pytest

from tiltyard.runner.catalogue import GAMES
from tiltyard.runner.loop.starvation import Thinking, starved_seats
from tiltyard.runner.programs.commands.parsing import parse_command
from tiltyard.runner.programs.games.hosted import HostedGame
from tiltyard.runner.programs.games.refereed import RefereedGame
from tiltyard.runner.programs.settings import Limits, RefereeSettings

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and CPU affinity")


def starved(results):
    """The seats that each game's note names."""
    return {
        note.game: starved_seats(note.value) for note in results.notes if note.key == "cpu_starved"
    }


def test_it_takes_a_fifth_of_a_players_time():
    assert [Thinking(ran=4, waited=waited).starved for waited in (0.9, 1.1)] == [False, True]


def test_a_hosted_program_that_thinks_is_noted(host, ghost, fake, crowded_cpu):
    batch = ghost.batch([fake("wait"), fake("think", 0.1)], [7])
    assert starved(host(turn=5).play(batch)) == {0: [1]}


@pytest.mark.slow
@pytest.mark.parametrize("act", [("nap", 0.3), ("dawdle", 0.002), ("slow-start", 0.3), ("wait",)])
def test_a_program_that_sleeps_or_answers_at_once_is_not(host, ghost, fake, crowded_cpu, act):
    results = host(turn=5).play(ghost.batch([fake(*act), fake("wait")], [7]))
    assert (starved(results), results.faults) == ({}, [])


@pytest.mark.slow
def test_a_program_that_is_stopped_for_a_while_is_noted(host, ghost, fake, survivors, wait_for):
    def pause():
        (bot,) = wait_for(lambda: [p for p in survivors() if p.cpu_times().user > 0.05])
        bot.suspend()
        time.sleep(0.4)
        bot.resume()

    pauser = threading.Thread(target=pause)
    pauser.start()
    results = host(turn=20).play(ghost.batch([fake("think", 0.5), ("default", {})], [7]))
    pauser.join()
    assert starved(results) == {0: [0]}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("style", "protocol"),
    [
        ("new fair", "brutaltester"),
        ("old fair", "brutaltester-old"),
        ("json fair 1 {P1} {P2}", "json"),
    ],
)
def test_under_a_referee_the_thinker_is_noted_and_the_sleeper_is_not(
    prepared, folder, ghost, fake, crowded_cpu, style, protocol
):
    text = f"{shlex.quote(sys.executable)} -S referee.py {style}"
    settings = RefereeSettings(command=text, protocol=protocol)
    game = prepared(RefereedGame(settings, parse_command(text, folder).arguments, Limits(turn=5)))
    results = game.play(ghost.batch([fake("nap", 0.3), fake("think", 0.6)], [7]))
    assert starved(results) == {0: [1]}


@pytest.fixture(scope="module")
def pentago():
    game = GAMES["pentago"]
    game.play(game.batch([("default", {"seconds": 0.001}), ("default", {})], [0]))  # compiles
    return game


def test_a_built_in_bot_is_noted_only_if_it_has_a_clock(pentago, prepared, fake, crowded_cpu):
    players = [("default", {"seconds": 0.05}), ("default", {}), fake("quit")]
    batch = pentago.batch(players, [3, 3, 3])
    batch = replace(batch, seats=np.array([[2, 2], [1, 1], [1, 0]], np.int32))
    assert starved(prepared(HostedGame(pentago, Limits())).play(batch)) == {2: [1]}


def test_a_built_in_bot_with_a_clock_is_noted_against_a_program(
    pentago, prepared, fake, crowded_cpu
):
    batch = pentago.batch([("default", {"seconds": 0.3}), fake("quit")], [3])
    assert starved(prepared(HostedGame(pentago, Limits())).play(batch)) == {0: [0]}


def test_a_bot_that_has_its_cpu_is_not_noted(pentago, monkeypatch):
    """No machine can promise that, so the wall clock is the thread's own."""
    monkeypatch.setattr(time, "monotonic", time.thread_time)
    monkeypatch.setattr(
        "tiltyard.runner.loop.starvation.LEAST_SECONDS", 0
    )  # however briefly it got to run
    results = HostedGame(pentago, Limits()).play(
        pentago.batch([("default", {"seconds": 0.02}), ("default", {})], [3])
    )
    assert results.turns[0] > 2
    assert starved(results) == {}
