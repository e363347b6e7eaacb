"""A job that waits its turn or calls a webhook. Its driver is a child, whose crash it reports."""

import html
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from typing import Any

import requests

from ..errors import ClusterError
from .client import STOPPED, Job, Jobs
from .running import RunningJob

PAUSE_SECONDS = 3
# All of these fit into the time that a stopped job is given.
WEBHOOK_TRIES, WEBHOOK_SECONDS = 3, 4
MAX_MESSAGE = 1900  # Discord takes 2,000 characters


def ahead_of(job: Job, jobs: Iterable[Job]) -> list[Job]:
    """The jobs at work that have a higher priority, or the same and were submitted earlier."""

    def place(job: Job) -> tuple[object, ...]:
        return -job.priority, job.started_at, job.id

    return sorted(
        (other for other in jobs if other.active and place(other) < place(job)), key=place
    )


def drive_in_turn(running: RunningJob, jobs: Jobs, command: Sequence[str]) -> int:
    """Gives the exit status of the command, which is a module and its arguments."""
    options = running.options
    try:
        if options.queue:
            _wait_for_turn(running, jobs)
        # Ray stops a job by a signal to each of its processes. This one waits for the driver.
        signal.signal(signal.SIGTERM, lambda *_: None)
        status = subprocess.call([sys.executable, "-m", *command])
    except KeyboardInterrupt:
        running.post(is_queued=False, doing="")
        status = STOPPED
    if options.webhook:
        _call(options.webhook, _report(jobs, options.id, status))
    return status if status >= 0 else 128 - status


def _wait_for_turn(running: RunningJob, jobs: Jobs) -> None:
    while ahead := ahead_of(jobs.get(running.options.id), jobs.all()):
        if (doing := f"Waiting for {ahead[-1].id}") != running.state.doing:
            print(f"{doing}.", file=sys.stderr, flush=True)
            running.post(is_queued=True, doing=doing)
        time.sleep(PAUSE_SECONDS)
    running.post(is_queued=False, doing="")


def _report(jobs: Jobs, id: str, exit_status: int) -> dict[str, object]:
    """`text` is what Slack shows, and `content` what Discord does."""
    status = {0: "succeeded", STOPPED: "stopped"}.get(exit_status, "failed")
    report: dict[str, object] = {"job": id, "status": status}
    try:
        job = jobs.get(id)
        state = jobs.state(job)
        said = jobs.error(job) or "Its driver crashed." if status == "failed" else state.doing
        report |= {"run": state.run, "games": state.games, "summary": said}
    except ClusterError:
        said = ""
    message = f"Tiltyard's job {id} {status}. {said}".strip()[:MAX_MESSAGE]
    shown = {"text": html.escape(message, quote=False), "content": message}
    return report | shown | {"allowed_mentions": {"parse": []}}


def _call(url: str, report: dict[str, Any]) -> None:
    for tries_left in reversed(range(WEBHOOK_TRIES)):
        try:
            answer = requests.post(url, json=report, timeout=WEBHOOK_SECONDS)
            if answer.ok:
                return
            fault = f"it answered {answer.status_code}"
        except requests.RequestException as error:
            fault = type(error).__name__  # its message would show the URL
        if tries_left:
            time.sleep(1)
        else:
            print(f"Warning: the webhook could not be called: {fault}.", file=sys.stderr)
