"""Runs and a genome as release 0.1 stored them. The files under `1/` must never be made again."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tiltyard.ai.genes import decode
from tiltyard.analytics.store.locations import open_store
from tiltyard.evolution import api
from tiltyard.evolution.inspect.replay import replay
from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.spec.experiment import Experiment
from tiltyard.web.report import Reporter, standalone

STOPPED_AT = {"auto": 152, "spsa": 152, "cmaes": 164, "genetic": 164}
COLUMNS = {
    "runs": "kind, game, seed, status, started_at, config, result, revisions, format, location",
    "games": "game_id, pair_id, round, phase, seed, turns, ending, seconds, node",
    "seats": "game_id, seat, player_id, rank, score, error",
    "players": "player_id, label, kind, bot, generation, father_id, mother_id, genes",
    "genes": "player_id, gene, value, choice",
    "gene_specs": "bot, position, gene, type, scale, min, max, choices",
    "ratings": "round, player_id, mu, sigma, games, status, system",
    "leaderboard": "place, player_id, label, generation, mu, sigma, games, status",
    "head_to_head": "player_id, label, opponent_id, opponent, games, wins, draws, losses, score",
    "effects": "gene, elo, elo_low, elo_high, matters",
    "moves": "game_id, step, seat, line",
}


@pytest.fixture(autouse=True)
def copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("1"), tmp_path / "1"))


@pytest.mark.slow
@pytest.mark.parametrize("view", COLUMNS)
def test_every_view_has_its_columns_and_rows(view):
    assert api.connect("runs").sql(f"SELECT run_id, {COLUMNS[view]} FROM {view}").fetchall()


def test_a_match_has_its_result_its_replay_and_its_report():
    wins = "SELECT wins, losses FROM head_to_head WHERE label = 'default'"
    assert api.connect("runs/match").sql(wins).fetchall() == [(4, 0)]
    game = replay("runs/match", 0)
    assert (len(game.turns), len(set(game.positions()))) == (7, 8)
    assert "pentago" in standalone(Reporter(open_store("runs/match")).report())


@pytest.mark.parametrize("optimizer", STOPPED_AT)
def test_a_stopped_training_resumes_and_keeps_its_games(shared_ray, optimizer):
    run, query = f"runs/{optimizer}", "FROM games JOIN seats USING (run_id, game_id)"
    before = set(api.connect(run).sql(query).fetchall())
    assert len(before) == 2 * STOPPED_AT[optimizer]
    assert api.train("duel.toml", optimizer=optimizer, out=run).games == 400
    after = api.connect(run).sql(query).fetchall()
    assert before < set(after)
    assert len(after) == 2 * 400


def test_a_champion_opens_with_all_its_genes():
    (start,) = set_up("train", Experiment.load("ghost", start="champion.json")).players
    stored = json.loads(Path("champion.json").read_text())["genes"]
    assert (start.bot.name, len(stored)) == ("quick", 29)
    assert stored.items() <= decode(start.bot.genes, start.genome).items()


@pytest.mark.parametrize("saved", ["before", "since"])
def test_a_file_of_which_the_run_kept_no_hash_is_judged_by_its_date(shared_ray, capsys, saved):
    [(run_id,)] = api.connect("runs/spsa").sql("SELECT run_id FROM runs").fetchall()
    run = Path("runs/spsa").rename(f"runs/{run_id}")
    Path("book.txt").write_text("e4")
    if saved == "before":
        os.utime("book.txt", (0, 0))
    settings = {"optimizer": "spsa", "workers": 1, "files": ["book.txt"]}
    assert run.samefile(api.train("duel.toml", **settings).run) == (saved == "before")
    assert api.train("duel.toml", out=run, **settings).games == 400
    assert ("kept no hash of book.txt" in capsys.readouterr().err) == (saved == "since")
    Path("book.txt").write_text("d4")
    with pytest.raises(api.InputError, match=r"the file book\.txt has changed"):
        api.train("duel.toml", out=run, **settings)


def test_a_stopped_test_ends_as_if_it_had_never_stopped(shared_ray):
    def outcome(out):
        settings = {"sprt": (0, 30), "games": 5000, "out": out, "workers": 1}
        result = api.match("duel.toml", "default", "default", **settings)
        rows = api.connect(out).sql("SELECT * EXCLUDE (run_id) FROM seats ORDER BY ALL").fetchall()
        return result.model_dump(exclude={"run", "games_per_second", "core_hours"}), rows

    assert outcome("runs/sprt") == outcome("afresh")


def test_a_stopped_league_keeps_its_games_and_counts_each_once(shared_ray):
    query = "FROM games JOIN seats USING (run_id, game_id)"
    before = set(api.connect("runs/league").sql(query).fetchall())
    entrants = ["a=default", "b=default", "c=default"]
    result = api.league("duel.toml", *entrants, games=120, out="runs/league", workers=1)
    after = api.connect("runs/league").sql(query).fetchall()
    assert set() < before < set(after)
    assert (len(after), [s.games for s in result.standings]) == (240, [80] * 3)
    assert result.proof.samples == 60


@pytest.mark.parametrize(
    ("run", "settings", "records", "checksum"),
    [
        ("verifying", {}, [("champion", "start", 76, 4)], 40_012_328),
        (
            "checking",
            {"games": 1200, "verify_games": 900, "opponents": [{"x": 3.0}]},
            [
                ("champion", "start", 343, 27),
                ("champion", "genome", 70, 6),
                ("start", "genome", 38, 38),
                ("champion", "checkpoint-4", 57, 19),
                ("champion", "checkpoint-7", 41, 35),
                ("checkpoint-4", "start", 66, 10),
                ("checkpoint-7", "start", 67, 9),
                ("checkpoint-7", "checkpoint-4", 59, 17),
            ],
            125_502_552,
        ),
    ],
)
def test_a_stopped_verification_ends_as_its_own_release_ended_it(
    shared_ray, run, settings, records, checksum
):
    result = api.train("duel.toml", out=f"runs/{run}", workers=1, seed=1, **settings)
    scores = [result.verification, *result.checks]
    assert [(s.player, s.opponent, s.wins, s.losses) for s in scores] == records
    assert result.play_off is None
    query = "SELECT sum(game_id * player_id * rank) FROM seats"
    assert api.connect(f"runs/{run}").sql(query).fetchall() == [(checksum,)]


def test_an_extension_challenges_its_champion_and_keeps_a_proof(shared_ray):
    result = api.train("duel.toml", out="runs/verifying", workers=1, seed=1, games=6000)
    assert (result.games, result.gain_proven) == (6000, True)
    assert result.challenge.opponent == "champion"
