"""Which players of a run were short of CPU while their clocks ran, and what to do about it."""

from collections.abc import Callable

from ...ai.game import STARVED
from ...runner.loop.starvation import starved_seats
from .played import Played
from .state import Stored, keys

# Any machine holds a process back now and then. A result speaks of it above this share of games.
WARNING_SHARE = 0.02
NAMES_SHOWN = 3


class Starvation(Stored):
    """`games` counts those in which any player was starved, and `by_label` each player's own."""

    KEYS = keys("games", "by_label", "workers")

    def __init__(self) -> None:
        self.games, self.workers = 0, 0  # the most workers that it has had while a player starved
        self.by_label: dict[str, int] = {}

    def see(self, played: Played, label_of: Callable[[int], str], workers: int) -> None:
        for game_id, note in played.noted(STARVED):
            players = played.games["player_ids"][game_id - played.first_game]
            self.games, self.workers = self.games + 1, max(self.workers, workers)
            for label in {label_of(int(players[seat])) for seat in starved_seats(note)}:
                self.by_label[label] = self.by_label.get(label, 0) + 1

    def warnings(self, games: int) -> list[str]:
        if self.games <= WARNING_SHARE * games:
            return []
        worst = sorted(self.by_label.items(), key=lambda item: (-item[1], item[0]))[:NAMES_SHOWN]
        who = ", ".join(f"{label} in {count:,}" for label, count in worst)
        cure = "Use fewer --workers, or a machine that does nothing else."
        if self.workers == 1:
            cure = "Stop whatever else keeps the machine busy, or let the bot use fewer threads."
        return [
            f"in {self.games:,} of {games:,} games, a player that goes by the clock was starved of "
            f"CPU, and so played below its strength: {who or 'see `notes`'}. {cure}"
        ]
