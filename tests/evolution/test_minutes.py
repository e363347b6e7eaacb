"""A budget in minutes becomes one in games, once."""

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from tiltyard.analytics.stats.intervals import provable_elo
from tiltyard.analytics.store.locations import open_store
from tiltyard.analytics.store.manifest import read_manifest
from tiltyard.evolution import pacing
from tiltyard.evolution.api import InputError, league, match, train
from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.spec.experiment import Experiment

SLEEPER = """
import random, time
def play(players, seed):
    time.sleep(0.02)
    return [random.gauss(p["power"], 1) for p in players]
"""


def config(result):
    return read_manifest(open_store(result.run)).run.config


def test_the_measured_rate_is_never_above_what_the_games_allow(experiment, shared_ray):
    setup = set_up("train", Experiment.load(experiment(code=SLEEPER), workers=2))
    assert 0 < pacing._games_per_second(setup, 0.2) <= 2 / 0.02


def test_the_rate_is_measured_with_one_thread_as_the_run_is_played(
    experiment, shared_ray, monkeypatch
):
    threads = set()

    def measure(*_):
        threads.update(library["num_threads"] for library in threadpool_info())
        return 1

    monkeypatch.setattr(pacing, "_games_per_second", measure)
    with threadpool_limits(2):
        match(experiment(), "default", {"power": 2}, minutes=0.001, workers=1)
    assert threads == {1}


def test_a_training_stores_its_games_and_is_the_one_of_that_budget(
    experiment, shared_ray, monkeypatch, stored_rows, capsys
):
    rates = [0.5, 1]  # so low that no delay changes the first two digits of the games
    monkeypatch.setattr(pacing, "_games_per_second", lambda *_: rates.pop(0))
    first = train(file := experiment("games = 10"), minutes=20.05, workers=1)
    assert (first.games, config(first)["games"], first.verification.games) == (600, 600, 120)
    assert (
        "600 games.\nThe verification of 120 games can prove a gain of about 89"
        in capsys.readouterr().err
    )
    assert train(file, minutes=20.05, workers=1).games == 600 and rates == [1]
    assert stored_rows(train(file, games=600, out="same", workers=1).run) == stored_rows(first.run)
    longer = train(file, minutes=25, workers=1)
    assert (longer.run, longer.games, config(longer)["minutes"]) == (first.run, 1500, 25)


@pytest.mark.parametrize(("play", "fewest"), [(match, 4), (league, 6)])
def test_too_little_time_still_lets_all_players_meet(experiment, shared_ray, play, fewest):
    result = play(experiment(), "default", {"power": 2}, {"power": 3}, minutes=0.001, workers=1)
    assert result.games == fewest


def test_a_run_has_one_budget(experiment):
    assert Experiment.load(experiment("minutes = 5"), games=10).minutes is None
    with pytest.raises(InputError, match="either in `games` or in `minutes`"):
        Experiment.load("ghost", games=10, minutes=1)
    with pytest.raises(InputError, match="a list of seeds is a budget"):
        set_up("match", Experiment.load("ghost", entrants=["quick"] * 2, seeds="1", minutes=1))


def test_the_provable_lead_is_2_8_standard_errors():
    assert provable_elo(10_000) == pytest.approx(2.8 * 3.474, abs=0.01)
