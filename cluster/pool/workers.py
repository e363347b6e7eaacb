"""A pool's workers: starting, replacing and releasing them as the work and the cluster change.

Only actors ask for machines. They die with their driver, so a crash keeps no machine alive.
"""

import contextlib
import itertools
import math
import time
import uuid
from dataclasses import dataclass, field
from typing import Any

import ray
from ray.exceptions import RayError, RuntimeEnvSetupError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from ...ai.errors import InputError
from ..billing import START_SECONDS
from ..errors import ClusterError
from ..jobs.running import running_job
from ..task import Task
from .crashes import examine
from .shared_bundle import SharedBundle
from .sharing import Claim, FairShareTable, yielding_to
from .worker import Failure, Worker

IDLE_SECONDS = 10
# Workers asked for beyond the cluster's CPUs make an autoscaler add nodes. A pool asks for this
# many times what fits, within bounds, and so reaches 8,000 in three steps.
GROWTH, FEWEST_UNPLACED, MOST_UNPLACED = 3, 1024, 4096
# Each costs about a millisecond, in which the others are not fed.
STARTS_AT_ONCE = 256
# Enough that a burst of pre-emptions does not pass for a cluster that cannot start a worker.
MAX_FAILED_STARTS = 10
# Workers that vanish without a word as they load the game, in a row, before it gets the blame.
MAX_SILENT_DEATHS = 3
# A node whose builds fail for longer than this is broken, and is not being pre-empted.
REFUSAL_SECONDS = 60


@dataclass(eq=False)
class Member:
    """One worker, as the driver knows it."""

    name: str
    actor: Any
    located: Any  # the call that gives its node
    node: str = ""  # known once it is ready or dead
    batches: list[Any] = field(default_factory=list)  # the answers that it owes, oldest first
    since: float = field(default_factory=time.monotonic)  # its last answer, or its last start
    leaving: bool = False


class Workers:
    """The workers of one pool, both ready and starting."""

    def __init__(self, task: Task, fewest: int, most: int | None, home: str | None) -> None:
        """`home` is given for an embedded Ray, which is ours alone and never grows."""
        self.ready: list[Member] = []
        self.starting: dict[Any, Member] = {}
        self.dead_on_start: dict[Any, str] = {}  # examinations of failed starts, with what Ray said
        self.core_seconds = 0.0
        self.has_machine = bool(home)  # whether the cluster has a node that one would fit on
        self._job = running_job()
        self._id = uuid.uuid4().hex[:12]
        self._names = (f"worker-{number}" for number in itertools.count())
        self._needs, self._task = task.needs, ray.put(task)
        self._bundle = SharedBundle(task.needs.files)  # whose pieces live as long as it does
        self._files = ray.put(self._bundle)
        self._fewest, self._most, self._home = fewest, most or math.inf, home
        self._shares = None if home else FairShareTable(self._id)
        self._failed_starts = self._silent_deaths = 0
        self._refused_at = self._refused_since = -math.inf
        self._counted_at = time.monotonic()
        needs: dict[str, Any] = {"num_cpus": task.needs.cpus, "enable_task_events": False}
        if task.needs.pip:
            needs["runtime_env"] = {"pip": list(task.needs.pip)}
        self._actors: Any = ray.remote(**needs)(Worker)
        self._examine: Any = ray.remote(num_cpus=0, max_retries=0)(examine)

    def resize(self, useful: int, seconds_left: float) -> None:
        """Move towards the number of workers that the work can use. Call about once a second.

        `seconds_left` is how long one worker would take for all the work that is left.
        """
        if self._job:
            self._job.check()
        now = time.monotonic()
        self.core_seconds += (now - self._counted_at) * len(self.ready) * self._needs.cpus
        self._counted_at = now
        wanted = int(min(max(useful, self._fewest), self._most))
        allowed = self._allowed(wanted, seconds_left)
        for place, member in enumerate(self.ready):
            member.leaving = place >= allowed
        for member in [member for member in reversed(self.ready) if not member.batches]:
            if member.leaving or (len(self.ready) > wanted and now - member.since > IDLE_SECONDS):
                self.dismiss(member)
        missing = min(wanted, allowed) - len(self.ready) - len(self.starting)
        for _ in range(min(missing, STARTS_AT_ONCE)):
            self._start()
        for call, member in list(self.starting.items())[::-1][: max(0, -missing)]:
            if len(self.ready) >= allowed or now - member.since > IDLE_SECONDS:
                ray.kill(self.starting.pop(call).actor)

    def on_ready(self, call: Any) -> Member | None:
        """Take in a worker whose `prepare` has ended. Gives it, if it is ready."""
        member = self.starting.pop(call)
        try:
            answer: Any = ray.get(call)
        except RuntimeEnvSetupError as error:
            self._refused(InputError(f"a node could not install `pip`:\n{str(error)[-2000:]}"))
            return None
        except RayError as error:
            ray.kill(member.actor)
            with contextlib.suppress(RayError):  # it died before any of the user's code ran
                member.node = str(ray.get(member.located, timeout=0))
                self.dead_on_start[self.examine(member)] = str(error)
            # Once one worker has started, the task is sound and it is the nodes that come and go.
            self._failed_starts += not self.ready and not self.core_seconds
            if self._failed_starts >= MAX_FAILED_STARTS * (1 + len(self.starting)):
                raise ClusterError(f"workers keep dying as they start: {error}") from error
            return None
        if isinstance(answer, Failure):
            ray.kill(member.actor)
            self._refused(answer.error())
            return None
        member.node, member.since = answer, time.monotonic()
        self.ready.append(member)
        self._silent_deaths = 0
        return member

    def read_crash(self, call: Any) -> None:
        """Blame the user's game if a worker died of loading it."""
        error = self.dead_on_start.pop(call)
        try:
            crash: Any = ray.get(call)
        except RayError:
            return  # the node was lost
        if not crash.loading:
            return
        self._silent_deaths += not crash.trace
        if crash.trace or self._silent_deaths >= MAX_SILENT_DEATHS:
            self._refused(InputError(f"the game failed to load: {crash.explain(error)}"))

    def dismiss(self, member: Member) -> None:
        member.leaving = True
        self.ready.remove(member)
        ray.kill(member.actor)

    def examine(self, member: Member) -> Any:
        """Ask a dead worker's node for its crash log. The call fails if the node is gone."""
        there = NodeAffinitySchedulingStrategy(member.node, soft=False)
        return self._examine.options(scheduling_strategy=there).remote(self._id, member.name)

    def close(self) -> None:
        for member in (*self.ready, *self.starting.values()):
            ray.kill(member.actor)
        if self._shares:
            self._shares.withdraw()

    def _start(self) -> None:
        actor = self._actors.remote()
        member = Member(next(self._names), actor, actor.locate.remote())
        call = actor.prepare.remote(self._task, self._files, self._id, member.name, self._home)
        self.starting[call] = member

    def _allowed(self, wanted: int, seconds_left: float) -> int:
        """Our fair share while another pool lacks its own, and otherwise room to grow."""
        if self._shares is None:
            return wanted
        cpus, total = self._needs.cpus, ray.cluster_resources().get("CPU", 0)
        priority = self._job.options.priority if self._job else 0
        claim = Claim(wanted * cpus, len(self.ready) * cpus, cpus, priority)
        share = yielding_to(claim, self._shares.exchange(claim), total)
        fitting = int(total / cpus)
        unplaced = min(max(GROWTH * fitting, FEWEST_UNPLACED), MOST_UNPLACED)
        self.has_machine = bool(fitting)
        if self._job and self._job.spending:  # a machine is billed while it starts
            worth = max(math.ceil(seconds_left / START_SECONDS), self._fewest, 1)
            unplaced = min(unplaced, max(worth - fitting, 0))
        return max(len(self.ready), fitting + unplaced) if share is None else share

    def _refused(self, error: Exception) -> None:
        """A node could not prepare the task. If others could, it may just be shutting down."""
        now = time.monotonic()
        if now - self._refused_at > REFUSAL_SECONDS:
            self._refused_since = now
        self._refused_at = now
        proven = self._home is None and (self.ready or self.core_seconds)
        if not proven or now - self._refused_since > REFUSAL_SECONDS:
            raise error
