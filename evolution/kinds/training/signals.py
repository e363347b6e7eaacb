"""What a round's games tell beyond who won: their margins, their lengths and their numeric notes.

Each is ranked within its round, so neither its unit nor a rare huge value matters. Until the round
is whole, its *measures* wait in its plan's memo, by pair and game.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ....analytics.stats.outcomes import Outcomes
from ...optimizers.space import Floats
from .seating import Seating

# A measure of a whole game has this before its name, and a lead of the first side the other.
OF_GAME, OF_SIDE = "game:", "side:"
OWN = {f"{OF_SIDE}margin": "margin", f"{OF_GAME}length": "length"}
MOST_MEASURES = 64


def record(
    measures: dict[str, Floats],
    seating: Seating,
    pairs: int,
    start: int,
    outcomes: Outcomes,
    notes: Mapping[str, Floats],
) -> None:
    """Add a batch to a round of so many pairs. Notes are by pair and game, and perhaps by place."""
    new = {f"{OF_SIDE}margin": seating.leads(outcomes.scores), f"{OF_GAME}length": outcomes.turns}
    for key, values in notes.items():
        is_of_seat = values.ndim == 3
        name = f"{OF_SIDE if is_of_seat else OF_GAME}note {key}"
        new[name] = seating.leads(values) if is_of_seat else values
    for name, values in new.items():
        own = measures.setdefault(name, np.full((pairs, seating.seats), np.nan))
        own[start : start + len(values)] = values
    # By name, so that the order in which batches arrive does not choose among them.
    for name in sorted(measures.keys() - OWN)[MOST_MEASURES:]:
        del measures[name]


def signals_of(
    measures: Mapping[str, Floats], seating: Seating, ranks: NDArray[np.int8]
) -> dict[str, Floats]:
    """By duel, from -1 to 1. A measure of a game says how much that game's result counts."""
    wins, signals = seating.wins(ranks), {}
    for name in sorted(
        measures, key=lambda name: (name not in OWN, not name.startswith(OF_SIDE), name)
    ):
        values = measures[name][: len(ranks)]
        counts = np.isfinite(values) & (ranks[..., 0] > 0)
        if name.startswith(OF_GAME):
            by_game = wins * (1 - 2 * _quantiles(values, counts & (wins != 0))) * counts
        else:
            by_game = np.sign(np.nan_to_num(values)) * _quantiles(
                abs(values), counts & (values != 0)
            )
        signals[OWN.get(name, name)] = seating.by_duel(by_game.mean(axis=1))
    return signals


def _quantiles(values: Floats, counts: NDArray[np.bool_]) -> Floats:
    """Among those that count. The others get 0."""
    quantiles, ordered = np.zeros(values.shape), np.sort(values[counts])
    places = ordered.searchsorted(values[counts]) + ordered.searchsorted(values[counts], "right")
    quantiles[counts] = places / (2 * max(len(ordered), 1))
    return quantiles
