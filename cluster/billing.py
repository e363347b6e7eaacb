"""What a cloud bills: whole machines, from their launch to their end, whether they play or not."""

import math
from collections.abc import Mapping
from typing import Annotated, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field

from ..analytics.wording import counted, hours_text

# A machine is taken to need this long from its launch to its first game. A pool asks for more
# machines only as far as each would then play for as long again.
START_SECONDS = 120

Positive = Annotated[float, Field(gt=0, le=1e9)]


class Bill(BaseModel):
    """Machine-hours, and what they cost if every kind of machine has a price."""

    machine_hours: float = 0
    cost: float | None = None
    currency: str = ""

    def since(self, earlier: Self) -> "Bill":
        cost = None if self.cost is None else self.cost - (earlier.cost or 0)
        hours = self.machine_hours - earlier.machine_hours
        return Bill(machine_hours=hours, cost=cost, currency=self.currency)

    def __str__(self) -> str:
        hours = f"{hours_text(3600 * self.machine_hours)} machine-hours"
        return hours if self.cost is None else f"{hours} ({self.cost:,.2f} {self.currency})"


class Caps(BaseModel):
    """The most that a cluster or a job may be billed."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    max_machine_hours: Positive | None = None
    max_cost: Positive | None = None

    def reached_by(self, bill: Bill) -> str | None:
        """The name of the cap, if any."""
        spent = {"max_machine_hours": bill.machine_hours, "max_cost": bill.cost or 0}
        return next((cap for cap in spent if spent[cap] >= (getattr(self, cap) or math.inf)), None)


class Spending(Caps):
    """A cloud file's `metadata.tiltyard`. docs/costs.md describes each key."""

    idle_minutes: Positive | None = 30
    setup_minutes: Positive = 20
    prices: dict[str, Annotated[float, Field(ge=0, le=1e9)]] = {}  # for an hour, by node type
    currency: str = Field(default="USD", max_length=12)

    def bill(self, seconds: Mapping[str, float]) -> Bill:
        """For so many seconds of each node type."""
        cost = None
        if self.prices and seconds.keys() <= self.prices.keys():
            cost = sum(self.prices[kind] * seconds[kind] for kind in seconds) / 3600
        return Bill(machine_hours=sum(seconds.values()) / 3600, cost=cost, currency=self.currency)


class Fleet(NamedTuple):
    """The machines that a cloud file describes, as far as a job's bill depends on them."""

    spending: Spending
    head: str  # its node type
    worker: str
    cores: float  # of a worker machine
    most_machines: int  # without the head
    idle_seconds: float  # after which a worker machine ends

    def estimate(self, core_seconds: float, fewest_cores: float, most_cores: float) -> str:
        wanted = min(max(core_seconds / START_SECONDS, fewest_cores, 1), most_cores)
        machines = self._machines_for(wanted)
        seconds = START_SECONDS + core_seconds / min(machines * self.cores, most_cores)
        return self._described(machines, seconds)

    def bound(self, seconds: float, most_cores: float) -> str:
        return self._described(self._machines_for(most_cores), seconds)

    def _machines_for(self, cores: float) -> int:
        return math.ceil(min(cores / self.cores, self.most_machines))

    def _described(self, machines: int, seconds: float) -> str:
        """Of a job that takes so long, with the idle time that follows it."""
        each, head = seconds + self.idle_seconds, seconds + 60 * (self.spending.idle_minutes or 0)
        bill = self.spending.bill({self.head: head, self.worker: machines * each})
        workers = f"{counted(machines, 'machine')} of {self.cores:g} cores"
        return f"{bill}: {workers} for {each / 60:,.0f} minutes, and the head for {head / 60:,.0f}"
