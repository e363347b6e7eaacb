"""From an empty account to a champion, and back to no machine. Each test goes on from the last."""

import json
import re

import yaml
from image import USER

from tiltyard.cluster.machines.templates import template

IDLE_MINUTES = 1.5
RUN = "--games 3000 --seed 3"
jobs = []


def test_up_starts_a_head_in_the_default_vpc_and_says_little(cloud, laptop, cluster_file):
    said = laptop.run("cluster up cluster.yaml")
    [head] = cloud.instances()
    cloud.keep_libraries(head)
    assert len(said.splitlines()) < 16 and "/tmp" not in said
    assert head.subnet_id in cluster_file.read_text()


def test_a_job_grows_loses_a_machine_and_equals_a_local_run(cloud, laptop, cluster_file, within):
    jobs.append(job := laptop.ask(f"submit duel.toml --option pause=0.2 {RUN}")["job"])
    within(400, "two machines play", lambda: laptop.job(job)["workers"] == 4, pause=5)
    assert re.search(r"c7a\.4xlarge +\d+ +0:0\d:\d\d", laptop.run("cluster status cluster.yaml"))
    assert re.search(r"running .* [\d,]+/3,000 +[\d.]+ +0:0", laptop.run("jobs list"))
    cloud.end(cloud.instances("worker")[0])
    said = laptop.run("jobs logs --follow")
    assert "A worker was lost" in said and "USD" in said
    assert laptop.rows(laptop.ask("jobs fetch")["run"]) == laptop.rows_of_a_local_run(RUN)


def test_with_the_laptop_gone_every_machine_ends(cloud, cluster_file, within):
    within(30 + 90, "no worker is left", lambda: not cloud.instances("worker"))
    within(60 * IDLE_MINUTES + 30, "no machine is left", lambda: not cloud.instances())


def test_the_head_has_used_only_the_rights_of_its_role(cloud):
    role = yaml.safe_load(template("aws-account.yaml"))["Resources"]["HeadRole"]["Properties"]
    rules = role["Policies"][0]["PolicyDocument"]["Statement"]
    allowed = {action for rule in rules for action in rule["Action"]}
    assert {"ec2:RunInstances", "ec2:TerminateInstances"} <= cloud.heads_actions <= allowed


def test_the_bucket_answers_for_a_cluster_that_is_down(laptop, cluster_file):
    [job] = jobs
    assert "idle for 1.5 minutes, and ended itself" in laptop.run("cluster status cluster.yaml")
    assert (laptop.job(job)["status"], laptop.job(job)["games"]) == ("succeeded", 3000)
    assert re.search(r'"gain_proven": ?true', laptop.run("jobs logs"))
    assert laptop.ask("jobs fetch --out again")["games"] == 3000
    count = "'SELECT count(*) AS games FROM games' --format json --cluster cluster.yaml"
    assert json.loads(laptop.run(f"sql {job} {count}")) == [{"games": 3000}]
    laptop.run(f"report {job} --cluster cluster.yaml")
    assert (laptop.folder / f"{job}.html").stat().st_size


def test_submit_starts_it_again_and_a_cap_ends_it_with_its_runs_safe(
    cloud, laptop, cluster_file, within
):
    text = cluster_file.read_text().replace("max_machine_hours: 200", "max_machine_hours: 0.12")
    cluster_file.write_text(text.replace("idle_minutes: 1.5", "idle_minutes: 30"))
    submit = f"submit duel.toml --option pause=0.2 --out /home/{USER}/run --max-workers 1"
    assert "Add --up" in laptop.run(submit, status=1)
    job = laptop.ask(f"{submit} --up")["job"]
    within(0.12 * 3600, "no machine is left", lambda: not cloud.instances())
    assert "It reached its max_machine_hours" in laptop.run("cluster status cluster.yaml")
    fetched = laptop.ask(f"jobs fetch {job}")
    assert fetched["status"] == "stopped" and fetched["games"] >= laptop.job(job)["games"] > 0
