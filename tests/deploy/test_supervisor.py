"""What a cloud's supervisor does to moto's machines. Only the head's Ray is made up."""

import json
from datetime import UTC, datetime, timedelta

import pytest
import yaml

from tiltyard.analytics.store.locations import open_store
from tiltyard.cli.reaching import recall
from tiltyard.cluster.jobs.client import Job
from tiltyard.cluster.jobs.history import History
from tiltyard.cluster.machines.file import bucket_of
from tiltyard.cluster.states import ClusterState, JobState
from tiltyard.cluster.supervisor import cloud
from tiltyard.cluster.supervisor.autoscaler import FILE
from tiltyard.cluster.supervisor.usage import Usage
from tiltyard.evolution.jobs.overview import remarks_on

pytestmark = pytest.mark.slow

QUOTA = (
    "2026-01-01 10:00:00,000\tINFO node_provider.py:506 -- Failed to launch 5 nodes of type worker:"
    " Node Launch Exception (MaxSpotInstanceCountExceeded): Max spot instance count exceeded\n"
)


class Head:
    """Its jobs, its runs, its clock and its supervisor."""

    def __init__(self, account, monkeypatch, **spending):
        self.home, self.name = account.file.parent, account.launch("head")
        self.statuses, self.runs, self.time = {}, {}, datetime.now(UTC)
        self.cluster = ClusterState(written_at=self.time)
        config = yaml.safe_load(account.file.read_text())
        config["metadata"]["tiltyard"] |= spending
        (self.home / FILE).write_text(json.dumps(config))
        monkeypatch.setattr(cloud, "now", lambda: self.time)
        monkeypatch.setattr(cloud, "SAVE_SECONDS", 0)
        safekeeping = cloud.Safekeeping(History(open_store(bucket_of(config))), lambda: self.runs)
        self._supervisor = cloud.CloudSupervisor(self, self.home, self.home, safekeeping)
        self._began = self.time

    def look(self, minutes=0, joined=(), busy=0):
        self.time += timedelta(minutes=minutes)
        usage = Usage(
            1 + len(joined), 16 * len(joined), busy, frozenset({self.name, *joined}), True
        )
        self._supervisor.look(self.cluster, usage, self.all())

    def limit(self):
        return json.loads((self.home / FILE).read_text())["max_workers"]

    def all(self):
        labels = {"kind": "train"}
        return [Job(id, s, self._began, 1, labels, None, "") for id, s in self.statuses.items()]

    def stop_all(self, jobs):
        self.statuses |= {job.id: "stopped" for job in jobs}
        return self.all()

    def state(self, job):
        return JobState(games=7)

    def log(self, job):
        return f"the log of {job.id}"


def test_it_ends_after_30_idle_minutes_but_not_before_its_runs_are_safe(account, monkeypatch):
    head, worker = Head(account, monkeypatch), account.launch("worker")
    head.statuses["duel"] = "running"
    head.look(joined=[worker], busy=16)
    head.look(minutes=45, joined=[worker], busy=16)
    head.look(minutes=29)  # the job only waits now
    assert len(account.instances()) == 2
    head.runs = {"/home/ubuntu/run": None}
    head.look(minutes=2)
    assert list(account.instances()) == [head.name]
    assert "no bucket has a copy of /home/ubuntu/run" in remarks_on(head.cluster)[-1]
    head.runs = {"/home/ubuntu/run": "s3://bucket/run"}
    head.look()
    assert not account.instances()
    with recall(None, str(account.file)) as jobs:
        job = jobs.newest()
        assert (job.status, jobs.state(job).games, jobs.log(job)) == (
            "stopped",
            7,
            "the log of duel",
        )
        assert "It was idle for 30 minutes" in remarks_on(jobs.cluster())[-1]


def test_the_bill_counts_whole_machines_and_its_cap_ends_them(account, monkeypatch):
    head = Head(account, monkeypatch, prices={"head": 1, "worker": 10}, max_cost=20)
    gone, worker = account.launch("worker"), account.launch("worker")
    head.look(minutes=30, busy=1)
    account.ec2.terminate_instances(InstanceIds=[gone])
    head.look(minutes=30, busy=1)
    bill = head.cluster.bill
    assert (bill.machine_hours, bill.cost) == pytest.approx((2.5, 16), rel=0.03)
    head.runs = {"/home/ubuntu/run": None}
    head.look(minutes=30, busy=1)
    assert worker not in account.instances() and head.name in account.instances()
    head.statuses["late"] = "running"
    head.look()
    assert (head.limit(), head.statuses["late"]) == (0, "stopped")


def test_after_three_machines_that_fail_no_more_are_started_until_another_job(account, monkeypatch):
    head = Head(account, monkeypatch)
    head.statuses["duel"] = "running"

    def comes_and_goes(state):
        name = account.launch("worker")
        account.ec2.create_tags(Resources=[name], Tags=[{"Key": "ray-node-status", "Value": state}])
        head.look()
        account.ec2.terminate_instances(InstanceIds=[name])
        head.look()

    for state in ("update-failed", "setting-up", "update-failed"):  # one is only pre-empted
        comes_and_goes(state)
    assert (head.limit(), head.cluster.failed_jobs) == (8, [])
    comes_and_goes("update-failed")
    assert (head.limit(), head.cluster.failed_jobs) == (0, ["duel"])
    head.statuses = {"duel": "failed", "next": "running"}
    head.look()
    assert head.limit() == 8


def test_a_refusal_is_told_in_the_clouds_words_even_if_it_is_read_half_written(
    account, monkeypatch
):
    head = Head(account, monkeypatch)
    for text in (QUOTA[:-9], QUOTA):
        assert not head.cluster.problem
        (head.home / "monitor.log").write_text(text)
        head.look()
    assert head.cluster.problem.text.endswith(
        "(MaxSpotInstanceCountExceeded): Max spot instance count exceeded"
    )
