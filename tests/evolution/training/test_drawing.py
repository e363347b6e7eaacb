"""Probes that the workers draw: in blocks, and the same wherever and however they are cut."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiltyard.ai.errors import InputError
from tiltyard.analytics.store import snapshot
from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.optimizers import probes
from tiltyard.evolution.optimizers.auto import optimizer
from tiltyard.evolution.optimizers.auto.draws import Wheel
from tiltyard.evolution.optimizers.auto.levels import padded
from tiltyard.evolution.optimizers.auto.survey import Survey
from tiltyard.evolution.run.drawn import Order
from tiltyard.evolution.spec.experiment import Experiment

pytestmark = pytest.mark.slow

# A score gives away the genome that played.
GAME = """
import numpy as np

def play(players, seeds):
    luck = (seeds[:, None] * np.array([7919, 104729]) >> 3) % 3
    return luck * 1024 + 1000 - 300 * (players["x"] - 0.7) ** 2 - players["y"]
"""
GENES = "batch = true\ngenes.x = { default = 0.2, min = 0.0, max = 1.0 }\ngenes.y = %s\n"
FLOAT, INT = (
    "{ default = 1.0, min = 0.0, max = 2.0 }",
    '{ default = 1, min = 0, max = 9, type = "int" }',
)
STAGES = {
    "ascent": ({"FEW_DUELS": 10**6}, INT, {}),
    "climb": ({"MOST_GENES_SCANNED": 0}, FLOAT, {}),
    "climb with an int": ({"MOST_GENES_SCANNED": 0}, INT, {"opponents": [{"x": 0.1}, {"x": 0.3}]}),
    "scan": ({"FEW_GENES": 0}, INT, {}),
    "response": ({}, FLOAT, {}),
}


@pytest.mark.parametrize("stage", STAGES)
def test_the_stored_genomes_are_those_that_played_however_a_run_is_cut(
    experiment, inline, monkeypatch, stage
):
    constants, gene, settings = STAGES[stage]
    monkeypatch.setattr(probes, "MOST_DUELS_PER_BLOCK", 16)
    monkeypatch.setattr(Survey, "cyclic", lambda _: stage == "response")
    for name, value in ({"FEW_DUELS": 0, "SCAN_DUELS_PER_GENE": 50} | constants).items():
        monkeypatch.setattr(optimizer, name, value)
    path, settings = experiment("", GAME, GENES % gene), settings | {"parallel_games": 500}
    calm, wild = (inline("train", path, games=3000, chaos=chaos, **settings) for chaos in (None, 1))
    assert (calm.games, calm.seats, calm.players) == (wild.games, wild.seats, wild.players)
    assert snapshot.unpack(calm.state)["tournament"]["search"]["optimizer"]["stage"][0][0] in stage

    genes = {player["player_id"]: player["genes"] for player in calm.players}
    assert len(genes) == len(calm.players)
    assert genes.keys() == {seat["player_id"] for seat in calm.seats}
    x, y = np.transpose([genes[seat["player_id"]] for seat in calm.seats])
    scores = np.array([seat["score"] for seat in calm.seats])
    assert scores % 1024 == pytest.approx(1000 - 300 * (x - 0.7) ** 2 - y)
    assert calm.result.genes["x"] > 0.3  # which beats the start and both opponents


def drawing(experiment, **settings):
    setup = set_up("train", Experiment.load(experiment("", GAME, GENES % FLOAT), **settings))
    (scheduler := setup.kind.schedule(setup)).begin()
    return setup, scheduler


def test_neither_a_batch_nor_the_state_holds_a_drawn_genome(experiment, monkeypatch):
    monkeypatch.setattr(optimizer, "MOST_GENES_SCANNED", 0)
    _, scheduler = drawing(experiment, games=200_000_000)
    pairs, batch = scheduler.waiting, scheduler.take(8000)
    assert (isinstance(batch, Order), pairs > 4_900_000, len(batch) > 7000) == (True, True, True)
    assert len(pickle.dumps(batch)) < len(batch)
    assert len(snapshot.pack(scheduler.state())) < pairs


def test_an_optimiser_that_lists_its_probes_has_a_lower_limit(experiment):
    with pytest.raises(InputError, match="cmaes takes at most 1,000,000 parallel games"):
        drawing(experiment, optimizer="cmaes", parallel_games=1_000_001)


def test_a_node_that_would_draw_otherwise_is_refused(experiment, monkeypatch, tmp_path):
    setup, scheduler = drawing(experiment)
    task = setup.kind.task(setup, scheduler)
    monkeypatch.setattr(np.random, "PCG64", np.random.PCG64DXSM)
    with pytest.raises(InputError, match="draws other numbers"):
        task.prepare(tmp_path, "there")


@given(st.lists(st.lists(st.floats(0, 1), max_size=50).map(sorted), min_size=1, max_size=4))
def test_a_wheel_gives_what_a_search_would(edges):
    near = [turn for row in edges for edge in row for turn in (edge, edge - 1e-9) if 0 <= turn < 1]
    turns = np.append(np.random.default_rng(0).random(200), near)
    levels = Wheel(padded(edges, np.inf, 1)).levels(np.tile(turns, (len(edges), 1)))
    assert levels.tolist() == [np.searchsorted(row, turns).tolist() for row in edges]
