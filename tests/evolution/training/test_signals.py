"""What an ascent hears of its games, beyond who won."""

import numpy as np
import pytest

from tiltyard.analytics.stats.outcomes import Outcomes
from tiltyard.analytics.store import snapshot
from tiltyard.analytics.store.schemas import table
from tiltyard.evolution.kinds.training.seating import Seating
from tiltyard.evolution.kinds.training.signals import record, signals_of
from tiltyard.evolution.run.played import Origin, Played
from tiltyard.evolution.run.played import record as game_record

# `boast` widens a win's margin, and loses games.
BOASTER = """
import random

def play(players, seed):
    form = [random.gauss(3 * p["skill"] - p["boast"], 1) for p in players]
    return [(f - min(form)) * 1000 ** p["boast"] for f, p in zip(form, players)]
"""
GENES = "".join(
    f"genes.{name} = {{ default = 0.5, min = 0.0, max = 1.0 }}\n" for name in ("skill", "boast")
)


def signals(seating, scores, turns, notes=None):
    scores = np.array(scores, float)[:, None].repeat(seating.seats, axis=1)
    ranks = (1 + (scores[..., None, :] > scores[..., None]).sum(axis=-1)).astype(np.int8)
    turns = np.array(turns)[:, None].repeat(seating.seats, axis=1)
    outcomes = Outcomes.void(*turns.shape)._replace(ranks=ranks, scores=scores, turns=turns)
    record(measures := {}, seating, len(ranks), 0, outcomes, notes or {})
    return {name: values.tolist() for name, values in signals_of(measures, seating, ranks).items()}


def test_margins_and_lengths_count_by_their_rank_in_the_round():
    found = signals(Seating(2, 0), [[1e300, 0], [0, 1], [3, 3]], [10, 90, 200])
    assert found == {"margin": [0.75, -0.25, 0], "length": [0.5, 0.5, 0]}


def test_against_opponents_a_duel_is_the_difference_of_its_two_pairs():
    found = signals(Seating(3, 1), [[9, 1, 2], [0, 1, 2]], [10, 10])
    assert found == {"margin": [0.5], "length": [0]}


def test_a_game_without_a_note_counts_for_nothing_in_it():
    notes = {"gold": np.array([[[5, 1]] * 2, [[np.nan, 1]] * 2]), "size": np.full((2, 2), np.nan)}
    found = signals(Seating(2, 0), [[1, 0], [0, 1]], [1, 1], notes)
    assert (found["side:note gold"], found["game:note size"]) == ([0.5, 0], [0, 0])


def test_notes_that_are_numbers_are_read_by_place_in_the_lineup():
    notes = [
        (6, 0, None, "gold", "3"),
        (7, 0, None, "gold", " -1.5e2"),
        (7, None, None, "size", "12"),
        (6, None, None, "map", "forest"),
        (6, 1, 4, "depth", "9"),
        (6, 1, None, "cpu_starved", "1"),
    ]
    columns = zip(
        ("game_id", "seat", "turn", "key", "value"), zip(*notes, strict=True), strict=True
    )
    details = {"notes": table("notes", **{name: list(values) for name, values in columns})}
    games = np.zeros(2, game_record(2)).tobytes()
    found = Played(Origin(0, "train", "", ()), 3, 2, games, [], details).numeric_notes()
    expected = {"gold of a seat": [[[3, np.nan], [np.nan, -150]]], "size": [[np.nan, 12]]}
    np.testing.assert_equal(found, expected)


@pytest.mark.slow
def test_a_gene_that_games_the_margin_is_tuned_by_its_wins(experiment, inline):
    path = experiment("", BOASTER, GENES)
    calm, wild = (inline("train", path, games=3000, chaos=chaos) for chaos in (None, 1))
    assert calm.result.genes == wild.result.genes
    assert calm.result.genes["skill"] > 0.8 and calm.result.genes["boast"] < 0.5
    ascent = snapshot.unpack(calm.state)["tournament"]["search"]["optimizer"]["stage"][1]
    assert ascent["slopes"]["names"] == ["margin", "length"]


# No small step changes a game, unless it crosses the edge that the start stands on.
PLATEAU = """
import random

def play(players, seed):
    return [random.gauss((p["skill"] > 0.7) - (p["skill"] < 0.49), 1) for p in players]
"""


@pytest.mark.slow
def test_a_small_budget_finds_the_gain_beyond_a_plateau(experiment, inline):
    found = inline("train", experiment("", PLATEAU, GENES), games=600).result
    assert found.genes["skill"] > 0.7
