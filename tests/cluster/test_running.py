"""A job's driver and its turn, as far as they need no cluster."""

from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiltyard.cluster.billing import Bill
from tiltyard.cluster.errors import ClusterError, OutOfTime
from tiltyard.cluster.jobs import arrival, running
from tiltyard.cluster.jobs.client import Job, Jobs
from tiltyard.cluster.jobs.options import JobOptions
from tiltyard.cluster.jobs.waiting import ahead_of
from tiltyard.cluster.states import CLUSTER_FILE, ClusterState, Problem, Sample, now, post
from tiltyard.cluster.supervisor.supervisor import MOST_SAMPLES, add_sample

START = datetime(2026, 1, 1, tzinfo=UTC)


@pytest.fixture
def supervisor_says(tmp_path, monkeypatch):
    monkeypatch.setenv(arrival.LOGS, str(tmp_path))
    monkeypatch.setattr(running, "PAUSE_SECONDS", 0)
    return lambda **state: post(ClusterState(written_at=now(), **state), tmp_path / CLUSTER_FILE)


def test_a_job_tells_each_new_problem_once_and_fails_with_the_last(supervisor_says, capsys):
    supervisor_says(problem=Problem(at=START, text="of an earlier job"))
    (job := running.RunningJob(JobOptions(id="ours"))).check()
    for failed in ([], ["another"]):
        supervisor_says(problem=Problem(at=now(), text="no quota"), failed_jobs=failed)
        job.check()
    assert capsys.readouterr().err == "no quota\n"
    supervisor_says(problem=Problem(at=now(), text="no mirror"), failed_jobs=["ours"])
    with pytest.raises(ClusterError, match=r"no more are started\. no mirror"):
        job.check()


def test_a_jobs_cap_counts_from_its_own_start(supervisor_says):
    supervisor_says(bill=Bill(machine_hours=50, cost=100, currency="EUR"))
    (job := running.RunningJob(JobOptions(max_cost=3))).check()
    supervisor_says(bill=Bill(machine_hours=52, cost=103.5, currency="EUR"))
    with pytest.raises(OutOfTime, match=r"at max_cost, after 2\.0 machine-hours \(3\.50 EUR\)"):
        job.check()


@given(st.lists(st.integers(-2, 2), min_size=1, max_size=8))
def test_queued_jobs_go_one_at_a_time_by_priority_and_then_by_age(priorities):
    waiting = [
        Job(str(at), "running", START + timedelta(at), 0, {"priority": str(priority)}, None, "")
        for at, priority in enumerate(priorities)
    ]
    order = []
    while waiting:
        [first] = [job for job in waiting if not ahead_of(job, waiting)]
        order.append(int(first.id))
        waiting.remove(first)
    assert order == sorted(range(len(priorities)), key=lambda at: -priorities[at])


def test_a_job_that_ray_has_revived_after_its_deletion_is_not_listed():
    revived = {"submission_id": "x", "status": "STOPPED", "start_time": None}
    head = SimpleNamespace(ask=lambda *_: SimpleNamespace(json=lambda: [revived]))
    assert Jobs(head).every() == []


def test_a_head_that_runs_no_short_job_is_given_up_without_waiting_for_it():
    asked, pending = [], {"submission_id": "x", "status": "PENDING", "start_time": 0, "logs": ""}

    def ask(method, path, **_):
        asked.append((method, path.rpartition("/")[2]))
        return SimpleNamespace(ok=True, json=lambda: pending)

    with (
        pytest.raises(ClusterError, match="not run a job of ours in 0 seconds"),
        Jobs(SimpleNamespace(ask=ask)).short_job(["inventory"], 0),
    ):
        pass
    assert asked[-1] == ("POST", "stop")


def test_the_history_of_usage_keeps_its_ends_and_its_size():
    samples = []
    for minute in range(5000):
        busy = minute if minute < 4000 else 0
        add_sample(samples, Sample(START + timedelta(minutes=minute), 1, 16, busy))
    minutes = [(sample.at - START) / timedelta(minutes=1) for sample in samples]
    assert len(samples) <= MOST_SAMPLES and minutes[:1] + minutes[-3:] == [0, 3999, 4000, 4999]
