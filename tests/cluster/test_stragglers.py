"""The pool on a fake clock, with workers whose games take as long as a test says."""

import itertools
import pickle
from types import SimpleNamespace

import pytest

from tiltyard.cluster.pool import dispatch as pools
from tiltyard.cluster.pool.worker import Answer
from tiltyard.cluster.task import Needs

NEVER = float("inf")


class Call:
    def __init__(self, seconds, ends):
        self.seconds, self.ends = seconds, ends


class Worker:
    def __init__(self, cluster):
        self.node, self.batches, self.since, self.leaving = "", [], 0, False
        self.actor = SimpleNamespace(run=SimpleNamespace(remote=lambda *_: cluster.start()))


class Cluster:
    """The clock, Ray, the workers and the source. It has one batch, after quick ones."""

    def __init__(self, workers, lengths):
        self.now, self.waiting, self.remaining = 0, 1, 1
        self.calls, self._lengths = [], iter(lengths)
        self.ready = [Worker(self) for _ in range(workers)]
        self.starting = self.dead_on_start = {}

    def start(self):
        seconds = next(self._lengths)
        self.calls.append(Call(seconds, self.now + seconds))
        return self.calls[-1]

    def monotonic(self):
        return self.now

    def wait(self, calls, timeout, num_returns=1):
        self.now += timeout
        ended = [call for call in calls if call.ends <= self.now]
        return ended, [call for call in calls if call not in ended]

    def get(self, call):
        return pickle.dumps(Answer({}, call.seconds))

    def resize(self, useful, seconds_left):
        pass

    def take(self, units):
        self.waiting = 0
        return range(1)


@pytest.fixture
def play(monkeypatch):
    def play(workers, lengths, deterministic=False):
        cluster = Cluster(workers, lengths)
        monkeypatch.setattr(pools, "time", cluster)
        monkeypatch.setattr(pools, "ray", cluster)
        pool = pools.Pool(SimpleNamespace(needs=Needs(deterministic=deterministic)), cluster)
        pool.timing.add(1, 1.0)
        while not pool.poll(cluster, timeout=10):
            assert cluster.now < 100_000, f"none of {len(cluster.calls)} copies was accepted"
        return cluster

    return play


@pytest.mark.parametrize("workers", [2, 3, 100])
@pytest.mark.parametrize(("seconds", "copies"), [(50, 1), (200, 2), (900, 3), (3600, 4)])
def test_games_that_become_much_longer_are_accepted(play, workers, seconds, copies):
    """The copies get 60, 240, 960 and 3,840 seconds."""
    cluster = play(workers, itertools.repeat(seconds))
    assert len(cluster.calls) <= copies
    assert cluster.now <= 2 * seconds


def test_a_copy_that_stalls_as_well_is_replaced_too(play):
    assert play(3, [NEVER, NEVER, 1]).now <= 60 + 240 + 40


def test_games_that_may_differ_do_not_race(play):
    cluster = play(2, [100, 200])
    assert cluster.now >= cluster.calls[1].ends


def test_of_two_equal_games_the_first_answer_counts(play):
    assert play(3, [100, 200], deterministic=True).now == 100
