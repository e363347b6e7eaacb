import re

import numpy as np
import pytest

from tiltyard.analytics.errors import RunError
from tiltyard.analytics.store.locations import open_store
from tiltyard.evolution.kinds.arena import founding, standings
from tiltyard.runner.catalogue import GAMES


@pytest.fixture
def noted(yard):
    arena = yard(referee=True)
    arena.add("a=cmd:echo 5", "b=cmd:echo 6")
    arena.play(24)
    return arena


def test_a_subset_has_its_own_order(yard):
    arena = yard(keys="mirrored = true")  # so that a condition splits pairs
    arena.add_elo(odd=(0, 200), plain=0, even=(0, -200))
    arena.play(1500)
    assert list(arena.show("seed % 2 = 1")) == ["odd", "plain", "even"]
    assert list(arena.show("seed % 2 = 0")) == ["even", "plain", "odd"]


@pytest.mark.slow
def test_notes_are_numbers_where_they_can_be_and_otherwise_text(noted):
    for condition, same in {
        "width > 9": "seed % 20 > 9",
        "WIDTH BETWEEN 2 AND 11 -- as text, 11 would come before 2": "seed % 20 BETWEEN 2 AND 11",
        "\"map.kind\" == 'k1' and game_id > 2": "seed % 2 AND game_id > 2",
    }.items():
        [(games,)] = noted.sql(f"SELECT count(*) FROM games WHERE {same}")
        assert 0 < games < 24
        assert (
            noted.show(condition)["a"].games
            == standings.show(noted.store, condition).games
            == games
        )
    assert [s.games for s in noted.show("width > 99").values()] == [0, 0]


@pytest.mark.slow
def test_a_condition_that_cannot_be_used_is_explained(noted):
    for condition, words in {
        "height > 1": "no game has a note 'height'. Noted of the games: Width, map.kind.",
        "map.kind = 'k1'": 'needs double quotes: "map.kind"',
        "width >": "syntax error",
        " ": "give a condition",
        "1" * 3000: "up to 2,000 characters",
        "seed IN (SELECT seed FROM games)": "holds no SELECT",
        "true); SELECT (1": "cannot use the condition",
        '"map.kind" > 3': "cannot use the condition",
        "count(*) > 1": "cannot use the condition",
        "(" * 900 + "seed" + "+1)" * 300: "cannot use the condition",
    }.items():
        with pytest.raises(RunError, match=re.escape(words)):
            noted.show(condition)


@pytest.mark.slow
def test_ghost_notes_the_map_that_its_bots_are_told(tmp_path, play_arena):
    store, ghost = open_store(tmp_path / "arena"), GAMES["ghost"]
    founding.new(store, "ghost")
    founding.add(store, ["quick", "random"], tmp_path)
    play_arena(store, 40)
    assert 0 < standings.show(store, "factories > 11").games < 40
    maps = ghost.maps(ghost.batch([("random", {})] * 2, range(20)))
    for seed in range(20):
        lines = [
            line.split() for line in ghost.referee(seed, 2, {}).prompt(0).decode().splitlines()
        ]
        factories = [[*map(int, line[2:5])] for line in lines if "FACTORY" in line]
        [(_, cyborgs, production)] = [factory for factory in factories if factory[0] == 1]
        assert {key: values[seed] for key, values in maps.items()} == {
            "factories": len(factories),
            "production": sum(factory[2] for factory in factories),
            "home_production": production,
            "home_cyborgs": cyborgs,
            "home_distance": next(int(line[2]) for line in lines if line[:2] == ["1", "2"]),
        }


@pytest.mark.slow
def test_titan_and_pentago_note_their_starts():
    titan, pentago = GAMES["titan"], GAMES["pentago"]
    gaps = [
        {*titan.maps(titan.batch([("random", {})] * n, range(40)))["tower_gap"]} for n in (2, 4)
    ]
    assert gaps == [{1, 2, 3}, {1}]
    maps = pentago.maps(pentago.batch([("random", {})] * 2, [5, 1, 5, *range(20)]))
    assert maps["opening"][0] == pentago.referee(5, 2, {}).prompt(0).decode().split()[1]
    stones = np.array([[*board] for board in maps["opening"]]).reshape(-1, 6, 6) != "."
    assert maps["centres"].tolist() == stones[:, 1::3, 1::3].sum(axis=(1, 2)).tolist()
