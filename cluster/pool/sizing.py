"""How large a batch should be, and how many workers the work can use, from measured times."""

import math

# A call costs a few milliseconds, so batches of this length lose under 1%.
TARGET_SECONDS = 0.7
# A large pool gets longer ones, so that all together send at most this many a second. Each costs
# the driver 0.3 to 0.9 ms. With half as many, a training would keep fewer cores busy.
MOST_BATCHES_PER_SECOND = 1000
DEEPEST = 2
SHORTEST_SECONDS = 0.02
MAX_UNITS = 8192  # bounds the memory of a batch of games that cost nothing
# A worker is worth starting only for this much work.
WORTH_SECONDS = 2
MEMORY = 0.95


class Timing:
    """The measured time of a unit of work, from which the size of a batch follows."""

    def __init__(self) -> None:
        self._seconds = 0.0
        self._units = 0.0
        self._largest = 0
        self.at_least = 0.0  # how long the first unit has taken so far, until one has ended
        self.longest = 0.0  # of recent batches

    def add(self, units: int, seconds: float) -> None:
        self._seconds = self._seconds * MEMORY + seconds
        self._units = self._units * MEMORY + units
        self._largest = max(self._largest, units)
        self.longest = max(self.longest * 0.999, seconds)

    @property
    def known(self) -> bool:
        return self._units > 0

    @property
    def unit_seconds(self) -> float:
        return max(self._seconds / self._units, 1e-9) if self.known else 0

    @property
    def depth(self) -> int:
        """Batches in flight per worker. A second hides the round trip, if that is worth hiding."""
        return DEEPEST if self.known and self.unit_seconds < TARGET_SECONDS else 1

    def batch_size(self, outstanding: int, workers: int) -> int:
        """`outstanding` counts the units that are planned and unfinished, to be shared by all."""
        if not self.known:
            return 1
        share = max(outstanding / (self.depth * workers), SHORTEST_SECONDS / self.unit_seconds)
        if workers > 1:
            share = min(share, outstanding / workers)
        seconds = max(TARGET_SECONDS, workers / MOST_BATCHES_PER_SECOND)
        # Growing step by step keeps a few lucky short games from making one enormous batch.
        limit = min(seconds / self.unit_seconds, 4 * self._largest, MAX_UNITS)
        return max(1, min(math.ceil(share), int(limit)))

    def seconds_for(self, units: int) -> float:
        return units * (self.unit_seconds if self.known else self.at_least)

    def useful_workers(self, outstanding: int, remaining: int) -> int:
        return min(outstanding, max(1, math.ceil(self.seconds_for(remaining) / WORTH_SECONDS)))
