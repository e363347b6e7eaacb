from collections import Counter

import pytest

from tiltyard.ai.errors import InputError
from tiltyard.evolution.display import as_text
from tiltyard.evolution.optimizers import registry
from tiltyard.evolution.optimizers.spsa import Spsa

pytestmark = pytest.mark.slow

OPTIMIZERS = ["auto", "spsa", "cmaes", "genetic"]
LUCK = "import random\ndef play(players, seed):\n    return [random.random() for _ in players]"


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize(
    "setting", [{}, {"players": 3}, {"opponents": [{"power": 2.0}, "default"]}]
)
def test_batches_arrival_order_and_restarts_change_nothing(experiment, inline, optimizer, setting):
    settings = {"optimizer": optimizer, "games": 2400} | setting
    calm = inline("train", experiment(), **settings)
    wild = inline("train", experiment(), chaos=1, **settings)
    assert wild.result == calm.result
    for table in ("games", "seats", "players", "ratings"):
        assert getattr(wild, table) == getattr(calm, table)
    assert [game["game_id"] for game in calm.games] == list(range(2400))
    assert {seat["player_id"] for seat in calm.seats} <= {p["player_id"] for p in calm.players}


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("players", [2, 4])
def test_every_optimiser_proves_a_gain(experiment, inline, optimizer, players):
    result = inline("train", experiment(), optimizer=optimizer, games=8000, players=players).result
    assert result.gain_proven
    assert result.genes["power"] > 1.1


def test_sixteen_seats_rotate_through_every_seat(experiment, inline):
    run = inline("train", experiment(), games=1600, players=16)
    champion = next(r["player_id"] for r in run.ratings if r["status"] == "champion")
    seats = Counter(seat["seat"] for seat in run.seats if seat["player_id"] == champion)
    assert len(seats) == 16
    assert len(set(seats.values())) == 1


def test_verification_shares_no_seed_with_training(experiment, inline):
    run = inline("train", experiment(), games=1500)  # too few for a play-off, which shares seeds
    train, verify = ({g["seed"] for g in run.games if g["phase"] == p} for p in ("train", "verify"))
    assert (len(train), len(verify)) == (600, 150)
    assert not train & verify
    assert max(train | verify) < 2**31 - 1


def test_another_seed_plays_other_games(experiment, inline):
    first, second = (inline("train", experiment(), games=200, seed=s).games for s in (1, 2))
    assert not {game["seed"] for game in first} & {game["seed"] for game in second}


def test_the_summary_says_which_genes_mattered(experiment, inline):
    effects = inline("train", experiment(), games=10_000).result.effects
    assert {e.gene: e.matters for e in effects} == {"power": True, "depth": True, "colour": False}


def test_a_gene_at_its_bound_is_reported(experiment, inline):
    genes = "[genes]\npower = {default = 0.5, min = 0.1, max = 1.0}\ndepth = 6"
    warnings = inline("train", experiment(genes=genes), games=6000).result.warnings
    assert any("power ended at its upper bound, 1" in warning for warning in warnings)


def test_a_bound_is_no_news_where_the_gene_does_nothing(experiment, inline):
    genes = "[genes]\npower = 1.0\ndepth = 6\nidle = {default = 0.0, min = 0, max = 1}"
    genes += "\nspare = {default = 0, min = 0, max = 1, type = 'int'}"
    result = inline("train", experiment(genes=genes), games=3000).result
    assert not any(w.startswith(("idle", "spare")) for w in result.warnings)
    assert "Not proven is not dead" in as_text(result.details())


@pytest.mark.parametrize("setting", [{}, {"opponents": ["default"]}])
def test_an_effect_is_in_elo_with_or_without_opponents(experiment, inline, setting):
    code = """
    import math, random
    def play(players, seed):
        rng = random.Random(f"{seed} {players}")
        return [p["on"] * 100 / 173.72 - math.log(-math.log(rng.random())) for p in players]
    """
    path = experiment(code=code, genes="[genes]\non = false")
    (effect,) = inline("train", path, games=20_000, optimizer="spsa", **setting).result.effects
    assert 70 < effect.elo_low < 100 < effect.elo_high < 130


def test_where_no_gene_matters_few_runs_claim_a_gain(experiment, inline):
    path = experiment(code=LUCK)
    results = [inline("train", path, games=600, seed=seed).result for seed in range(40)]
    # At 2.5% each, over 4 of 40 have a chance of 0.3%.
    assert sum(result.gain_proven for result in results) <= 4
    # A false gain or, at 5%, a false effect silences this. Over 8 of 40 have a chance of 0.2%.
    assert sum("no gene had" in "".join(result.warnings) for result in results) >= 32


def test_training_against_opponents_plays_only_them(experiment, inline):
    run = inline("train", experiment(), games=6000, opponents=[{"power": 2.0}])
    probes = {player["player_id"] for player in run.players if player["label"] == "probe"}
    games = {seat["game_id"] for seat in run.seats if seat["player_id"] in probes}
    assert {s["player_id"] for s in run.seats if s["game_id"] in games} == probes | {1}
    assert run.result.gain_proven
    checked = {(check.player, check.opponent) for check in run.result.checks}
    assert {("champion", "genome"), ("start", "genome")} <= checked


def test_a_champion_that_only_beats_its_opponent_is_reported(experiment, inline):
    code = """
    def play(players, seed):
        if any(p["rival"] for p in players):
            return [0.5 + (seed % 100 - 50) / 100 if p["rival"] else p["x"] for p in players]
        return [-p["x"] for p in players]
    """
    genes = (
        "[genes]\nx = {default = 0.2, min = 0, max = 1}\nrival = {default = false, tune = false}"
    )
    run = inline(
        "train", experiment(code=code, genes=genes), games=4000, opponents=[{"rival": True}]
    )
    warnings = "\n".join(run.result.warnings)
    assert not run.result.gain_proven
    assert run.verdict.claim == "weaker"
    assert "a cycle: start beats champion, champion beats genome" in warnings


def test_from_starts_at_an_earlier_champion(experiment, inline):
    path = experiment()
    (path.parent / "old.json").write_text('{"genes": {"power": 2.5}}')
    result = inline("train", path, games=200, start="old.json").result
    assert result.start_genes == {"power": 2.5, "depth": 3, "colour": "red"}


def test_only_the_listed_genes_are_tuned(experiment, inline):
    players = inline("train", experiment('tune = ["depth"]'), games=400).players
    assert {player["genes"][0] for player in players} == {1.0}
    assert len({player["genes"][1] for player in players}) > 1


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_a_larger_budget_trains_on_and_verifies_anew(experiment, inline, optimizer):
    first = inline("train", experiment(), games=1000, optimizer=optimizer)
    second = inline("train", experiment(), games=3000, optimizer=optimizer, earlier=first, chaos=2)
    assert second.games[:1000] == first.games
    assert Counter(game["phase"] for game in second.games[1000:]) == {"train": 1400, "verify": 600}
    assert second.result.gain_proven


@pytest.mark.parametrize("games", [4, 5, 6, 10, 23, 40, 100])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_a_tiny_budget_is_kept_to(experiment, inline, optimizer, games):
    run = inline("train", experiment(), games=games, optimizer=optimizer)
    assert len(run.games) == run.result.games == games // 2 * 2
    assert run.result.verification.games >= 2


def test_a_budget_without_room_for_training_is_refused(experiment, inline):
    with pytest.raises(InputError, match="at least 4 games"):
        inline("train", experiment(), games=2)


def test_another_rating_can_be_chosen(experiment, inline):
    run = inline("train", experiment('rating = "weng-lin"'), games=4000)
    assert {rating["system"] for rating in run.ratings} == {"weng-lin"}
    last = {rating["status"]: rating["mu"] for rating in run.ratings}
    assert last["champion"] > last["start"]


class Racer(Spsa):
    """Asks for three duels at a time, waits for each answer, and has had enough after ten."""

    KEYS = {**Spsa.KEYS, "told": "told"}  # noqa: RUF012
    told = 0

    def ask(self, duels, rng):
        return super().ask(3, rng) if self._asked == self.told < 30 else None

    def tell(self, probes, scores):
        self.told += len(scores)
        super().tell(probes, scores)


def test_an_optimiser_may_wait_for_results_and_finish_early(experiment, inline, monkeypatch):
    monkeypatch.setitem(
        registry.OPTIMIZERS, "spsa", registry.OPTIMIZERS["spsa"]._replace(make=Racer)
    )
    calm = inline("train", experiment(), optimizer="spsa", games=2000)
    wild = inline("train", experiment(), optimizer="spsa", games=2000, chaos=1)
    assert (wild.result, wild.seats) == (calm.result, calm.seats)
    training = Counter(game["round"] for game in calm.games if game["phase"] == "train")
    play_off = dict.fromkeys(range(10, 13), 32)  # 6% of 1,600 games, in three heats
    assert training == dict.fromkeys(range(10), 6) | play_off
    assert calm.result.games == len(calm.games) == 60 + 96 + 400
