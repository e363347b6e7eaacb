"""What `up` adds to a cloud's file, in real shells."""

import email
import shutil
import subprocess
import sys

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from tiltyard.ai.errors import InputError
from tiltyard.cluster.machines import preparation
from tiltyard.cluster.machines.file import spending_of
from tiltyard.cluster.machines.preparation import completed, reporting, steps_in
from tiltyard.cluster.machines.templates import template


@settings(max_examples=15)
@given(st.text("a.é界$`'\"\\%(;", min_size=1))
def test_a_failing_command_is_reported_with_its_own_words(words):
    command = "cat; printenv WORDS >&2; exit 7 # a comment"
    done = subprocess.run(
        ["bash", "-c", reporting(command)],
        env={"WORDS": words, "PATH": "/usr/bin:/bin"},
        capture_output=True,
    )
    assert done.returncode == 7 and not [*steps_in(reporting(command))]
    assert [*steps_in(done.stdout.decode())] == [(command, None), (command, words)]


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize(("lives_for", "ends_after"), [(0, 12), (20, 20 + 6)])
def test_the_watchdog_powers_off_without_its_process(tmp_path, monkeypatch, lives_for, ends_after):
    """In steps of 5 seconds. Its PATH has nothing but `grep` and these two, which are made up."""
    name = f"{tmp_path.name}-{lives_for}"
    monkeypatch.setitem(preparation.WATCHED, "worker", (f"{name}.[s]upervise", 30))
    steps = f"read n <n; echo $((n + 1)) >n; [ $n != {lives_for} ] || {{ echo >in; read x <out; }}"
    for tool, text in {"sleep": steps, "poweroff": "kill $PPID"}.items():
        (tmp_path / tool).write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / tool).chmod(0o755)
    (tmp_path / "grep").symlink_to(shutil.which("grep"))
    (tmp_path / "n").write_text("0\n")
    subprocess.run(["mkfifo", "in", "out"], cwd=tmp_path, check=True)
    (tmp_path / "watchdog").write_text(preparation.watchdog("worker", setup_minutes=1))
    with (
        subprocess.Popen(["sh", "-c", "read x <in", name, "supervise"], cwd=tmp_path) as watched,
        subprocess.Popen(["/bin/sh", "watchdog", "watch"], cwd=tmp_path, env={"PATH": tmp_path}),
    ):
        watched.wait()
        (tmp_path / "out").write_text("\n")
    assert int((tmp_path / "n").read_text()) == ends_after


def aws(old="", new=""):
    return yaml.safe_load(template("aws.yaml").replace(old, new))


def test_a_file_of_an_earlier_release_gets_the_watchdog_and_keeps_its_user_data(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    config = aws("TILTYARD_RUNS=s3://CHANGE-ME/runs", "")
    del config["metadata"]
    config["available_node_types"]["worker"]["node_config"]["UserData"] = "#!/bin/sh\necho é"
    assert spending_of(config).idle_minutes == 30 and completed(config) == completed(config)
    head, worker = (
        kind["node_config"] for kind in completed(config)["available_node_types"].values()
    )
    hook, own = email.message_from_string(worker["UserData"]).get_payload()
    assert hook.get_content_type() == "text/cloud-boothook" and "raylet" in hook.get_payload()
    assert own.get_payload(decode=True).decode() == "#!/bin/sh\necho é"
    # Without a bucket, the head's disk has the only copy of each run.
    assert [each["InstanceInitiatedShutdownBehavior"] for each in (head, worker)] == [
        "stop",
        "terminate",
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("idle_minutes", "idle_minute", "Did you mean 'idle_minutes'"),
        ("idle_minutes: 30", "idle_minutes: 0", "idle_minutes: Input should be greater than 0"),
        ("# max_cost", "max_cost", "a price for each of head, worker"),
        ("# prices: { head: 0.12,", "prices: {", "a price for each of head, worker"),
    ],
)
def test_a_cap_that_would_not_hold_is_refused(old, new, message):
    with pytest.raises(InputError, match=message):
        spending_of(aws(old, new))
