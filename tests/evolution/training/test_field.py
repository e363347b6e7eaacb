import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

from tiltyard.analytics.objective import RANKS
from tiltyard.analytics.stats.intervals import ELO_LIMIT, ELO_PER_LOGIT
from tiltyard.analytics.stats.outcomes import Outcomes
from tiltyard.evolution import api
from tiltyard.evolution.kinds.training.field import TwinPairings
from tiltyard.evolution.run.roster import Players

# Against its own kind a high x wins. Against an outsider, a low one.
INBRED = """
import random
def play(players, seed):
    rng, sign = random.Random(seed), -1 if any(p["outsider"] for p in players) else 1
    return [sign * p["x"] + rng.random() for p in players]
"""
GENES = "[genes]\nx = {default = 0.5, min = 0, max = 1}\noutsider = {default = false, tune = false}"


def lead_of(ours, theirs):
    """From the half points of the champion's and the start's pair on each seed."""
    pairings = TwinPairings(
        Players(*np.zeros((3, 3))), "abc", [(0, 2), (1, 2)], None, RANKS, [(0, 1)]
    )
    pairings.seed_matters()
    for line, points in enumerate(map(np.array, (ours, theirs))):
        outcomes, won = Outcomes.void(len(points), 2), points[:, None] > [0, 2]
        outcomes.ranks[:] = np.stack([2 - won, 1 + won], axis=2)
        pairings.count(np.full(len(points), line), outcomes)
    return pairings.lead()


@pytest.mark.slow
@pytest.mark.parametrize(("ours", "theirs"), [(0, 0), (60, -20), (300, 200), (-150, 100)])
@pytest.mark.parametrize("shared", [0, 0.8])
def test_the_interval_covers_the_true_difference(ours, theirs, shared):
    rng, covered = np.random.default_rng(0), 0
    for _ in range(200):
        luck = rng.random((2, 100, 2))
        luck[1] = np.where(rng.random((100, 2)) < shared, luck[0], luck[1])
        chances = expit(np.array([ours, theirs]) / ELO_PER_LOGIT)[:, None, None]
        lead = lead_of(*2 * (luck < chances).sum(axis=2))
        covered += lead.elo_low <= ours - theirs <= lead.elo_high
        assert lead.elo_low <= lead.elo <= lead.elo_high
    assert covered >= 182  # of a true 95%, fewer has a chance of 0.6%


def test_luck_that_both_share_narrows_the_interval():
    points = np.tile([0, 2, 4, 2], 50)
    together, apart = lead_of(points, points), lead_of(points, np.roll(points, 1))
    assert together.elo == apart.elo == 0
    assert together.elo_high < apart.elo_high / 3


@pytest.mark.parametrize("seeds", [1, 3, 50])
@pytest.mark.parametrize(("ours", "theirs"), [(4, 0), (0, 4), (4, 4), (0, 0), (4, 2)])
def test_sweeps_give_figures_in_order(seeds, ours, theirs):
    lead = lead_of([ours] * seeds, [theirs] * seeds)
    assert -ELO_LIMIT <= lead.elo_low <= lead.elo <= lead.elo_high <= ELO_LIMIT
    assert lead.gain_proven == (lead.elo_low > 0) == (seeds == 50 and ours > theirs)


def test_nothing_is_claimed_against_the_runs_own_checkpoints(experiment, inline):
    result = inline("train", experiment(), games=2000).result
    assert (result.field, result.checks, result.verification.games) == (None, [], 400)
    assert "field" not in str(result)


def test_the_champion_and_the_start_meet_the_field_on_the_same_fresh_seeds(experiment, inline):
    run = inline("train", experiment(), games=8000, field=[{"power": 2.0}, {"depth": 5}])
    field = run.result.field
    assert field.gain_proven
    assert field.score > field.start_score
    assert field.opponents == ["genome", "genome#2"]
    verify = Counter(game["seed"] for game in run.games if game["phase"] == "verify")
    assert 4 * Counter(verify.values())[4] == field.games
    assert field.games + run.result.verification.games == verify.total()


def test_a_named_field_is_never_met_in_training_and_can_disagree_with_the_start(experiment, inline):
    path = experiment(code=INBRED, genes=GENES)
    run = inline("train", path, games=4000, field=[{"outsider": True}])
    phases = {run.games[seat["game_id"]]["phase"] for seat in run.seats if seat["player_id"] == 1}
    assert phases == {"verify"}
    result = run.result
    assert result.gain_proven
    assert (result.field.opponents, result.field.gain_proven) == (["genome"], False)
    assert "Against the field, the champion is weaker than the start." in str(result)


def test_opponents_and_a_field_keep_their_labels_and_roles_apart(experiment, inline):
    settings = {"opponents": [{"power": 2.0}], "field": [{"power": 1.5}]}
    run = inline("train", experiment(), games=2000, **settings)
    assert run.result.field.opponents == ["genome#2"]
    trained = {s["player_id"] for s in run.seats if run.games[s["game_id"]]["phase"] == "train"}
    assert trained & {1, 2} == {1}


@pytest.mark.slow
def test_it_stands_in_the_champions_file_and_the_run_is_another_with_it(experiment, shared_ray):
    path = experiment()
    plain, named = (api.train(path, games=1000, field=field) for field in (None, ["default"]))
    assert plain.run != named.run
    assert json.loads(Path(named.champion).read_text())["field"] == named.field.model_dump()
    assert api.match(path, named.champion, "default", games=10).games == 10
