"""`compare`, the notes on maps that it searches, and `--require-gain`."""

import json

import pytest

from tiltyard.analytics.store.conditions import games_where
from tiltyard.analytics.store.locations import open_store
from tiltyard.analytics.store.sql import connect
from tiltyard.evolution.display import TextTable, as_markdown
from tiltyard.evolution.kinds.arena import founding

# Whoever has `fear` loses on small maps. `luck` is noted of each game's play, and not of its map.
PLUGIN = """
import numpy as np
from tiltyard.ai.plugin import Bot, Game, Gene, Note, Results, rank

class Planted(Game):
    name, max_seats = "planted", 4
    bots = {"default": Bot("default", genes={"fear": Gene(default=0.0, min=0, max=9)})}

    def maps(self, batch):
        return {"map size": batch.seeds % 10, "biome": np.array([*"abc"])[batch.seeds // 10 % 3]}

    def play(self, batch):
        results, fear = Results.empty(batch, ("over",)), batch.genomes[batch.seats, 0]
        for game, (id, seed) in enumerate(zip(batch.game_ids, batch.seeds)):
            luck = np.random.default_rng(id).normal(size=batch.seats.shape[1])
            results.scores[game] = luck - fear[game] * (seed % 10 < 2)
            results.notes.append(Note(game, None, None, "luck", str(luck[id % 2])))
        results.ranks = rank(results.scores)
        return results

GAME = Planted()
"""


@pytest.fixture
def planted(install, run_here, tmp_path, command):
    install("planted", {"planted.py": PLUGIN}, {"planted": "planted:GAME"})
    (tmp_path / "timid.json").write_text('{"genes": {"fear": 2}}')

    def compared(kind, *players, **settings):
        run_here(tmp_path / "run", kind, "planted", *players, **settings)
        return json.loads(command("compare", "run", "TIMID", "default", "--json"))

    return compared


def test_their_own_result_is_the_matchs_and_the_weakness_is_found(planted, run_here, command):
    found = planted("match", "timid.json", "default", games=1000)
    match = json.loads(run_here.result.model_dump_json())
    for key in "wins", "losses", "elo", "elo_low", "pentanomial", "proof":
        assert found["head_to_head"][key] == match[key]
    assert found["common"] is None and found["notes"] == ["biome", "map size"]
    [split] = found["splits"]
    assert split["condition"] == '"map size" <= 1' and split["elo_high"] < split["elo_elsewhere"]
    with connect("run") as database:
        assert len(games_where(database, split["condition"])) == split["games"]
    assert '"map size" <= 1' in command("compare", "run", "timid", "default")


@pytest.mark.parametrize("seats", [2, 3])
@pytest.mark.slow
def test_against_the_same_rivals_each_game_has_its_twin(planted, seats):
    players = "rival=default", "timid.json", "default"
    common = planted("league", *players, games=900 * seats, players=seats)["common"]
    assert common["rivals"][0]["opponent"] == "rival" and common["proof"]["claim"] == "weaker"
    assert common["only_other_won"] > common["only_player_won"]
    query = """SELECT seed, seat, rank FROM games JOIN seats USING (game_id)
        JOIN players USING (player_id) WHERE game_id = ? AND label = ?"""
    with connect("run") as database:
        for game in common["other_won"][:5]:
            [won] = database.execute(query, [game["won_game"], "default"]).fetchall()
            [lost] = database.execute(query, [game["lost_game"], "timid"]).fetchall()
            assert (won, lost) == ((game["seed"], won[1], 1), (game["seed"], won[1], seats))


def test_two_that_never_met_are_compared_on_their_rival(planted):
    found = planted("match", "rival=default", "timid.json", "default", games=2000, gauntlet=True)
    assert found["head_to_head"] is None and found["splits"][0]["note"] == "map size"


@pytest.mark.slow
def test_an_arena_and_a_training_can_be_compared_and_note_their_maps(
    run_here, play_arena, command, tmp_path
):
    founding.new(arena := open_store(tmp_path / "arena"), "ghost")
    founding.add(arena, ["quick", "random"], tmp_path)
    play_arena(arena, 40)
    run_here(tmp_path / "run", "train", "ghost", bot="quick", games=400)
    assert "quick is stronger than random" in command("compare", "arena", "quick", "random")
    assert "factories" in json.loads(command("compare", "run", "champion", "0", "--json"))["notes"]
    with connect("run") as database:
        assert database.sql("FROM notes WHERE key = 'factories'").shape[0] == 400
    assert "It has quick, random." in command("compare", "arena", "quick", "v7", status=2)
    assert "two different" in command("compare", "arena", "quick", "Quick", status=2)
    assert "several players" in command("compare", "run", "probe", "start", status=2)


def test_require_gain_sets_the_status_and_still_prints_the_verdict(command, shared_ray, capsys):
    said = command("race", "ghost", "random", "quick", "--require-gain", "--markdown")
    assert "| quick | winner |" in said
    said = command("match", "ghost", "quick", "quick", "--games=20", "--require-gain", status=3)
    assert "quick#2 and quick are the same bot" in said
    command("train", "ghost", "--bot=quick", "--games=8", "--require-gain", status=3)


def test_a_label_stays_text_in_markdown():
    text = as_markdown(["1. *a* @me", TextTable(["<b>|"], [["[x](http://y) #1"]])])
    assert text.splitlines() == [
        r"1\. \*a\* @&#8203;me",
        "",
        r"| \<b\>\| |",
        "| --- |",
        r"| \[x\](http\://y) \#1 |",
    ]
