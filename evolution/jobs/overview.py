"""A cluster's jobs, machines and bill in words, for the terminal and the dashboard alike."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from ...analytics.wording import rate_text
from ...cluster.jobs.client import Job, JobList
from ...cluster.states import ClusterState, JobState, Machine, now
from ..run.progress import duration


class Listed(NamedTuple):
    """A job, with what its driver has posted."""

    job: Job
    state: JobState

    @property
    def status(self) -> str:
        return "queued" if self.job.active and self.state.is_queued else self.job.status

    @property
    def seconds_left(self) -> float | None:
        return self.state.seconds_left if self.job.active else None

    def cells(self) -> dict[str, str]:
        job, state = self
        games = f"{state.games:,}" if state.games or state.games_left else ""
        return {
            "job": job.id,
            "status": self.status + (f" (priority {job.priority})" if job.priority else ""),
            "started": f"{job.started_at.astimezone():%Y-%m-%d %H:%M}",
            "time": duration(job.seconds),
            "games": f"{games}/{state.games + state.games_left:,}" if state.games_left else games,
            "a second": rate_text(state.games_per_second) if state.games_per_second else "",
            "left": duration(self.seconds_left) if self.seconds_left else "",
            "verdict so far": state.doing,
        }

    def as_json(self) -> dict[str, Any]:
        job, state = self
        return {
            "job": job.id,
            "status": self.status,
            "run": job.labels.get("run"),
            "started_at": job.started_at.isoformat(timespec="seconds"),
            "seconds": round(job.seconds, 1),
            "priority": job.priority,
            "seconds_left": self.seconds_left,
            "verdict": state.doing,
        } | state.model_dump(include={"games", "games_left", "games_per_second", "workers", "bill"})


def list_jobs(jobs: JobList) -> list[Listed]:
    with ThreadPoolExecutor(8) as threads:
        return list(threads.map(lambda job: Listed(job, jobs.state(job)), jobs.all()))


def machine_cells(machines: Iterable[Machine]) -> list[dict[str, str]]:
    return [
        {
            "machine": machine.name,
            "role": machine.role,
            "state": machine.state,
            "type": machine.type or "-",
            "cores": "-" if machine.cores is None else f"{machine.cores:g}",
            "age": "-" if machine.age is None else duration(machine.age),
        }
        for machine in machines
    ]


def remarks_on(state: ClusterState | None) -> list[str]:
    """Its last error, its bill, and when it ends."""
    if not (state and state.bill and state.spending):
        return []
    remarks = [problem] if (problem := problem_of(state)) else []
    caps = [f"{cap} is {most:g}" for cap, most in state.spending if cap.startswith("max_") and most]
    remarks.append("; ".join([f"Billed since its head was launched: {state.bill}", *caps]) + ".")
    if state.ended:
        remarks.append(
            f"{state.ended}, and ended itself at {state.written_at.astimezone():%Y-%m-%d %H:%M}."
        )
    elif state.unsafe_runs:
        runs = ", ".join(state.unsafe_runs)
        remarks.append(f"The head will not end by itself, since no bucket has a copy of {runs}.")
    elif state.ends_at and (left := (state.ends_at - now()).total_seconds()) > 0:
        remarks.append(f"If it stays idle, it ends itself in {duration(left)}.")
    return remarks


def problem_of(state: ClusterState | None) -> str | None:
    if not (state and state.problem):
        return None
    ago = duration(max((now() - state.problem.at).total_seconds(), 0))
    return f"The autoscaler's last error, {ago} ago: {state.problem.text}"
