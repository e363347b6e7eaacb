"""What goes wrong on AWS, and that none of it runs up a bill. Each test goes on from the last."""

import json

import pytest
from cloud import QUOTA_WORDS

from tiltyard.cluster.supervisor.cloud import MOST_FAILED_MACHINES

IDLE_MINUTES = 30
SUBMIT = "submit duel.toml --option pause=0.2 --games 3000"
# As with a mirror that has lost a package.
BROKEN = {"var/lib/dpkg/status": ""}
APTS_WORDS = "Unable to locate package"

pytestmark = pytest.mark.usefixtures("cluster_file")


def stored_games(laptop, job):
    query = "'SELECT count(*) AS games FROM games' --format json --cluster cluster.yaml"
    return json.loads(laptop.run(f"sql {job} {query}"))[0]["games"]


def test_a_head_whose_setup_fails_is_ended_in_the_commands_words(cloud, laptop, cluster_file):
    text = cluster_file.read_text().replace("python3-venv g++", "no-such-package")
    cluster_file.with_name("broken.yaml").write_text(text)
    assert f"{APTS_WORDS} no-such-package" in laptop.run("cluster up broken.yaml", status=1)
    assert not cloud.instances()


def test_a_quota_reaches_the_user_within_a_minute(cloud, laptop, within):
    laptop.run("cluster up cluster.yaml")
    cloud.keep_libraries(*cloud.instances())
    cloud.quota = 0
    laptop.run(SUBMIT)
    within(60, "the log has AWS's words", lambda: QUOTA_WORDS in laptop.run("jobs logs"), pause=3)
    for command in ("jobs list", "cluster status cluster.yaml"):
        said = laptop.run(command)
        assert QUOTA_WORDS in said and "Waiting for a machine" in said
    assert "the game" not in laptop.run("jobs logs")


def test_a_failing_setup_is_told_within_a_minute_and_fails_the_job(cloud, laptop, within):
    cloud.quota, cloud.faults, before = 8, BROKEN, len(cloud.machines)
    within(120, "a machine is launched", lambda: cloud.instances("worker"))
    within(60, "the log has apt's words", lambda: APTS_WORDS in laptop.run("jobs logs"), pause=5)
    said = laptop.run("jobs logs --follow", status=1)
    assert APTS_WORDS in said.partition("no more are started")[2]
    within(60, "no worker is left", lambda: not cloud.instances("worker"))
    assert len(cloud.machines) - before <= MOST_FAILED_MACHINES + 1  # one may be on its way


def test_a_crashed_driver_leaves_no_worker_and_loses_no_commit(cloud, laptop, within):
    cloud.faults = {}
    job = laptop.ask(f"{SUBMIT} --max-workers 2")["job"]
    within(300, "it plays", lambda: laptop.job(job)["games"] > 100, pause=5)
    games, [head] = stored_games(laptop, job), cloud.instances("head")
    cloud.machines[head.id].run(
        f"kill -9 $(grep -las '[p]lay.{job}' /proc/*/cmdline | cut -d/ -f3)"
    )
    within(30 + 60, "no worker is left", lambda: not cloud.instances("worker"))
    assert laptop.job(job)["status"] == "failed"
    assert stored_games(laptop, job) >= games > 0


def test_workers_end_themselves_when_the_head_is_lost(cloud, laptop, within):
    job = laptop.ask(f"{SUBMIT} --max-workers 2")["job"]
    within(300, "it plays", lambda: laptop.job(job)["workers"], pause=5)
    games = stored_games(laptop, job)
    cloud.end(*cloud.instances("head"))
    assert "has lost its head" in laptop.run("jobs stop", status=1)
    within(300, "no machine is left", lambda: not cloud.instances())
    assert stored_games(laptop, job) >= games > 0


def test_a_machine_that_never_gets_ready_ends_itself(cloud, laptop, cluster_file, within):
    """The laptop goes to sleep in the middle of `up`."""
    text = cluster_file.read_text().replace("idle_minutes: 30", "setup_minutes: 0.5")
    cluster_file.with_name("stuck.yaml").write_text(text.replace("cloud-init status", "sleep 999;"))
    with laptop.start("cluster up stuck.yaml") as up:
        within(120, "the head is launched", cloud.instances)
        up.kill()
    within(30 + 20, "no machine is left", lambda: not cloud.instances())


def test_down_ends_a_head_that_hangs(cloud, laptop, within):
    laptop.run("cluster up cluster.yaml")
    [head] = cloud.instances()
    cloud.machines[head.id].run(
        "kill -STOP $(grep -las 'gcs/[g]cs_' /proc/*/cmdline | cut -d/ -f3)"
    )
    with laptop.start("cluster down cluster.yaml") as down:
        within(90, "no machine is left", lambda: not cloud.instances())
    assert down.returncode == 0
