"""Whether a player had to wait for a CPU while its clock ran, and so played below its strength."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

# A player is starved if it waited for this share of the time in which it wanted to run,
STARVED_SHARE = 0.2
# and for this long in all, which is more than a few of the scheduler's time slices.
LEAST_SECONDS = 0.02


@dataclass
class Thinking:
    """One seat's seconds in one game. Sleeping and waiting for input count for neither."""

    ran: float = 0
    waited: float = 0

    @property
    def starved(self) -> bool:
        return self.waited >= max(LEAST_SECONDS, STARVED_SHARE * (self.ran + self.waited))


def starvation(seats: Mapping[int, Thinking]) -> str:
    """The text of a game's `STARVED` note, which is empty if it needs none."""
    return "; ".join(
        f"seat {seat} waited {thinking.waited:.2f} s for a CPU, and ran for {thinking.ran:.2f} s"
        for seat, thinking in sorted(seats.items())
        if thinking.starved
    )


def starved_seats(note: str) -> list[int]:
    """Those that a text of `starvation` names."""
    return [int(seat) for seat in re.findall(r"seat (\d+) waited", note)]
