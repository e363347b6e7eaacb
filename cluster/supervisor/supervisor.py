"""The supervisor's loop. If it fails for good, the watchdog of a cloud's head ends that machine."""

import faulthandler
import os
import time
import traceback
from pathlib import Path

from ..jobs import arrival
from ..jobs.client import Jobs, answer
from ..states import CLUSTER_FILE, ClusterState, Sample, now, post
from .cloud import CloudSupervisor, Safekeeping
from .usage import read_usage

PAUSE_SECONDS = 5
# It gives up when no look has succeeded for this long, or when one hangs for this long.
FAILING_SECONDS, HANGING_SECONDS = 600, 3600
MOST_SAMPLES = 720


def supervise(jobs: Jobs, safekeeping: Safekeeping | None) -> None:
    """Runs until it is stopped. Only a cloud has `safekeeping`."""
    logs, state = Path(os.environ[arrival.LOGS]), ClusterState(written_at=now())
    cloud = safekeeping and CloudSupervisor(jobs, Path.home(), logs, safekeeping)
    succeeded_at = None
    while True:
        faulthandler.dump_traceback_later(HANGING_SECONDS, exit=True)
        try:
            _look(state, jobs, cloud)
            post(state, logs / CLUSTER_FILE)
            if succeeded_at is None:
                answer("ready")
            succeeded_at = time.monotonic()
        except Exception:
            if succeeded_at is None or time.monotonic() - succeeded_at > FAILING_SECONDS:
                raise
            traceback.print_exc()
        time.sleep(PAUSE_SECONDS)


def _look(state: ClusterState, jobs: Jobs, cloud: CloudSupervisor | None) -> None:
    usage, state.written_at = read_usage(os.environ[arrival.ADDRESS]), now()
    if cloud:
        others = [job for job in jobs.every() if job.labels.get("tiltyard") != "supervisor"]
        cloud.look(state, usage, others)
    else:
        state.machines = jobs.head.machines()
    machines = sum(machine.is_running for machine in state.machines)
    add_sample(state.samples, Sample(now(), machines, usage.cores, usage.busy_cores))


def add_sample(samples: list[Sample], sample: Sample) -> None:
    """Only the ends of a steady stretch are kept. Past the limit, the older half is thinned."""
    if len(samples) > 1 and samples[-2][1:] == samples[-1][1:] == sample[1:]:
        samples.pop()
    samples.append(sample)
    if len(samples) > MOST_SAMPLES:
        del samples[1 : MOST_SAMPLES // 2 : 2]
