"""A verdict claims no more than its games show."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest

from tiltyard.ai.game import STARVED, Note
from tiltyard.analytics.stats.intervals import Z95
from tiltyard.evolution.api import GameError, InputError, connect, league, match, train
from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.run.starvation import Starvation
from tiltyard.evolution.spec.experiment import Experiment
from tiltyard.runner.catalogue import GAMES
from tiltyard.runner.loop.starvation import Thinking, starvation
from tiltyard.runner.python.game import PythonGame

STRONG, MIDDLING = {"power": 3.0}, {"power": 1.6}
FIXED_DICE = """
import random
def play(players, seed):
    dice = random.Random(str(players))
    return [dice.random() for _ in players]
"""


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_training_on_a_game_that_ignores_its_seed_proves_nothing(experiment, inline, seed):
    result = inline("train", experiment(code=FIXED_DICE), games=600, seed=seed).result
    assert not result.gain_proven
    assert result.verification.elo_low < 0 < result.verification.elo_high
    assert result.warnings[0].startswith("the games repeat")


def test_a_league_that_ignores_its_seed_tells_nobody_apart(experiment, inline):
    path = experiment(code=FIXED_DICE)
    result = inline("league", path, "default", STRONG, MIDDLING, games=600).result
    assert max(s.elo_low for s in result.standings) < min(s.elo_high for s in result.standings)
    assert "the games repeat" in result.warnings[-1]


def test_a_sweep_of_games_that_differ_is_a_proof(experiment, inline):
    path = experiment(code="def play(ps, seed): return [p['power'] + seed % 9 for p in ps]")
    assert inline("train", path, games=600).result.gain_proven
    result = inline("league", path, "default", STRONG, games=60).result
    assert result.standings[0].elo_low > 0
    assert not result.warnings


@pytest.mark.slow
@pytest.mark.parametrize("opponents", [[], [MIDDLING]])
def test_a_small_extension_keeps_the_proof_until_there_is_room_for_another(
    experiment, inline, opponents
):
    path, settings = experiment(), {"opponents": opponents}
    run = first = inline("train", path, games=2000, **settings)
    for games in (2020, 2400, 2408):
        run = inline("train", path, games=games, earlier=run, chaos=games, **settings)
        assert run.result.verification == first.result.verification
        assert run.result.genes == first.result.genes
        assert len(run.games) == run.result.games == games
    enough = int(run.result.warnings[-1].partition("--games ")[2].split()[0])
    anew = inline("train", path, games=enough, earlier=run, **settings)
    before, after = (sum(game["phase"] == "verify" for game in r.games) for r in (first, anew))
    assert after >= 2 * before
    assert anew.result.gain_proven


@pytest.mark.slow
def test_extending_a_stopped_training_never_shrinks_its_verification(tmp_path, run_here):
    def stop(batches):
        if batches == 70:  # of 80 before verification
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_here(tmp_path, "train", "obelisk", games=2000, parallel_games=60, between=stop)
    run_here(tmp_path, "train", "obelisk", games=2020, parallel_games=60)
    verified = connect(tmp_path).sql("SELECT count(*) FROM games WHERE phase = 'verify'")
    assert verified.fetchall() == [(400,)]


@pytest.mark.parametrize("kind", ["match", "league"])
def test_an_extension_is_a_repeated_look_with_wider_intervals(experiment, inline, kind):
    players = kind, experiment(), STRONG, "default"
    once = inline(*players, games=600).result
    twice = inline(*players, games=600, earlier=inline(*players, games=400), chaos=1).result
    assert (once.look, once.warnings, twice.look) == (1, [], 2)
    assert "repeated look" in twice.warnings[0]
    assert "--sprt" in twice.warnings[0]
    narrow, wide = (r if kind == "match" else r.standings[0] for r in (once, twice))
    assert wide.elo_low < narrow.elo_low < narrow.elo == wide.elo


def test_a_newcomer_is_no_repeated_look(experiment, inline):
    first = inline("league", experiment(), "default", STRONG, games=100)
    second = inline("league", experiment(), "default", STRONG, MIDDLING, games=300, earlier=first)
    assert second.result.look == 1


def test_looks_at_a_fair_coin_find_a_gain_no_oftener_than_their_shares_add_up_to():
    false_gains = runpy.run_path(Path(__file__).parents[2] / "benchmarks/looks.py")["false_gains"]
    looks = range(100, 1001, 100)
    assert false_gains(looks) < 0.025 + 0.0125 < false_gains(looks, lambda _: Z95)


def test_games_of_two_versions_are_never_pooled(tmp_path, monkeypatch, shared_ray):
    monkeypatch.chdir(tmp_path)
    settings = {"games": 2, "workers": 1}
    first = match("obelisk", "default", "random", **settings)
    monkeypatch.setattr(GAMES["obelisk"], "version", 2)
    with pytest.raises(InputError, match="the game's version was 1 and is now 2"):
        match("obelisk", "default", "random", out=first.run, **settings)
    assert match("obelisk", "default", "random", **settings).run != first.run
    assert connect("runs").sql("SELECT version FROM runs ORDER BY 1").fetchall() == [(1,), (2,)]


def test_a_champion_file_that_a_kill_left_behind_is_mended(experiment, shared_ray):
    champion = Path(train(experiment(), games=200, workers=1).champion)
    right = champion.read_text()
    champion.write_text(json.dumps({"genes": {"power": 1.0}, "verified": False}))
    train(experiment(), games=200)
    assert champion.read_text() == right


def test_a_failed_run_keeps_its_reason_until_it_is_mended(experiment, shared_ray, tmp_path):
    code = f"def play(players, seed): return [seed % 3, int(open('{tmp_path}/n').read())]"
    settings = {"games": 2, "workers": 1, "out": "run"}
    with pytest.raises(GameError) as caught:
        match(experiment(code=code), STRONG, "default", **settings)
    ending = "SELECT status, error FROM runs"
    assert connect("run").sql(ending).fetchall() == [("failed", str(caught.value))]
    (tmp_path / "n").write_text("1")
    match(experiment(code=code), STRONG, "default", **settings)
    assert connect("run").sql(ending).fetchall() == [("finished", None)]


def test_the_result_counts_games_that_were_starved_of_cpu(experiment, inline, monkeypatch):
    play = PythonGame.play

    def starving(game, batch):
        results, starved = play(game, batch), np.flatnonzero(batch.game_ids % 4 == 0)
        note = starvation({0: Thinking(ran=1, waited=1)})
        results.notes = [Note(at, None, None, STARVED, note) for at in starved]
        return results

    monkeypatch.setattr(PythonGame, "play", starving)
    (warning,) = inline("match", experiment(), STRONG, "default", games=40, chaos=1).result.warnings
    assert warning.startswith("in 10 of 40 games, a player that goes by the clock was starved")
    assert "genome in 10" in warning


@pytest.mark.parametrize(("workers", "advised"), [(1, False), (2, True)])
def test_fewer_workers_are_advised_only_where_there_are_several(workers, advised):
    starved = Starvation()
    starved.restore({"games": 21, "by_label": {"new": 21}, "workers": workers})
    assert not starved.warnings(1050)  # a fiftieth of the games
    assert ("--workers" in starved.warnings(1000)[0]) == advised


def test_genome_files_of_one_name_are_labelled_by_their_folders(experiment, shared_ray):
    path, files = experiment(), [f"{run}/champion.json" for run in ("x/a", "y/a", "y/b")]
    for depth, file in enumerate(map(Path, files), 1):
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps({"genes": {"depth": depth}}))
    players = set_up("league", Experiment.load(path, entrants=files)).players
    assert [player.label for player in players] == ["x/a/champion", "y/a/champion", "b/champion"]
    first = league(path, files[0], "default", games=2, workers=1)
    second = league(path, files[2], files[0], "default", workers=1)
    assert (second.run, second.games) == (first.run, 6)
    assert {s.player for s in second.standings} == {"champion", "default", "b/champion"}
