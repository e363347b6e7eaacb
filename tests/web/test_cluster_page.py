"""The pages of a cluster and its jobs. tests/cluster/test_jobs.py follows a real cluster."""

import threading
from dataclasses import replace
from datetime import timedelta

from playwright.sync_api import expect

from tiltyard.cluster.billing import Bill, Spending
from tiltyard.cluster.jobs.client import Job
from tiltyard.cluster.states import ClusterState, JobState, Machine, Problem, Sample, now
from tiltyard.evolution.jobs.following import View
from tiltyard.evolution.jobs.overview import Listed

PHONE, LAPTOP = {"width": 390, "height": 800}, {"width": 1366, "height": 650}
MARKUP = "<b>quota</b>"


def listed(id, status, **state):
    return Listed(Job(id, status, now(), 90, {}, None, ""), JobState(**state))


class MadeUpFollower:
    """A cloud's cluster at work. A job stops only once `may_stop` is set."""

    def __init__(self, run):
        self.name, self.places, self.may_stop = "cloud.yaml", {"duel-1": run}, threading.Event()
        self.lines = [f"line {number} {MARKUP}" for number in range(200)]
        machine = {"state": "running", "type": "c7a.16xlarge", "cores": 64, "started_at": now()}
        state = ClusterState(
            written_at=now(),
            machines=[
                Machine(name=f"i-0123456789abcdef{number}", role=role, **machine)
                for number, role in enumerate(("head", "worker"))
            ],
            samples=[Sample(now() - timedelta(minutes=9 - n), n, 64 * n, 60 * n) for n in (1, 2)],
            spending=Spending(max_cost=20),
            bill=Bill(machine_hours=1.5, cost=4.2, currency="USD"),
            problem=Problem(at=now(), text=f"VcpuLimitExceeded: {MARKUP}"),
            ends_at=now() + timedelta(minutes=30),
        )
        jobs = (
            listed("broken-0", "failed", games=1, doing=f"{MARKUP} failed. See `tiltyard check`."),
            listed("duel-1", "running", games=120, games_left=880, games_per_second=40),
            listed("next-2", "running", is_queued=True, doing="Waiting for duel-1"),
        )
        self.view = View(True, state, jobs)

    def log(self, id):
        return "\n".join(self.lines)

    def stop(self, id):
        self.may_stop.wait(60)
        jobs = (
            Listed(replace(job, status="stopped") if job.id == id else job, state)
            for job, state in self.view.jobs
        )
        self.view = self.view._replace(jobs=tuple(jobs))


def test_a_cluster_is_followed_from_its_work_to_its_end(
    page, serve, store_match, tmp_path, refresh, flaws, no_plots
):
    follower = MadeUpFollower(str(store_match(tmp_path / "duel")))
    badges = page.locator("#jobs .badge")
    page.set_viewport_size(PHONE)
    page.goto(serve(tmp_path, follower=follower))
    page.get_by_role("link", name="Cluster").click()
    expect(badges).to_have_text(["queued", "running", "failed"])
    expect(page.locator("#problem")).to_contain_text(f"VcpuLimitExceeded: {MARKUP}")
    expect(page.locator("#jobs")).to_contain_text(f"{MARKUP} failed. See tiltyard check.")
    expect(page.locator("#jobs")).to_contain_text("120 of 1,000 games")
    expect(page.locator("#bill")).to_contain_text("1.5 machine-hours (4.20 USD)")
    expect(page.locator("#machines tbody tr")).to_have_count(2)
    expect(page.get_by_role("link", name="Report")).to_have_attribute("href", "/runs/duel")
    assert flaws() == []
    assert page.evaluate("typeof Plotly") == "object"

    page.get_by_role("link", name="duel-1").click()
    expect(page.locator("#log")).to_contain_text(f"line 199 {MARKUP}")
    follower.lines.append("the newest line")
    refresh()
    expect(page.locator("#log")).to_contain_text("the newest line")
    for size in (PHONE, LAPTOP):
        page.set_viewport_size(size)
        log = page.locator("#log pre").bounding_box()
        assert log["y"] < 0 < log["y"] + log["height"] <= size["height"]
        assert flaws() == []

    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("button", name="Stopping…")).to_be_visible()
    with page.expect_response(lambda response: response.request.method == "POST"):
        follower.may_stop.set()
    refresh()
    expect(page.locator("#heading .badge")).to_have_text("stopped")

    page.get_by_role("link", name="Cluster").click()
    expect(badges).to_have_text(["queued", "stopped", "failed"])
    at_work = (listed("duel-3", "running"),)
    follower.view = View(False, follower.view.state, at_work, "no answer. Try `cluster status`.")
    refresh()
    expect(page.locator("#error code")).to_have_text("cluster status")
    expect(badges).to_have_text(["last seen running"])
    expect(page.locator(".pulse, #machines, #jobs button")).to_have_count(0)
    follower.view = View()
    refresh()
    expect(page.locator("#down code")).to_have_text("tiltyard cluster up cloud.yaml")
