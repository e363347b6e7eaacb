"""Seeds that the user lists."""

from collections import Counter

import numpy as np
import pytest

from tiltyard.ai.errors import InputError
from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.spec.experiment import Experiment

SEEDS = [12, 7, 8, 9, 2147483646]
STRONG = {"power": 3.0}


def prepared(seeds):
    return set_up("match", Experiment.load("ghost", entrants=["default", "quick"], seeds=seeds))


@pytest.mark.parametrize(
    "text",
    [
        "12,7..9,2147483646",
        "12 7-9 7 2147483646",
        "[12, 7, 8, 9, 2147483646]\n",
        "\ufeff12\r\n7\r\n\r\n8\r\n9 \r\n2147483646\r\n12",
        "# lost maps\nseed=12  # the small one\nSeed: 7\nseed = 8\n9\n2147483646\n",
        'Lost games\n"Seed"\n"12"\n"7"\n"8"\n"9"\n"2147483646"\n',
        'label,seed\r\n"a, b",12\r\ndefault#2,7\r\na,8\r\n,\r\na,9\r\na,2147483646\r\n',
        "map,seed\na,12\na,7\na Total,19\nb,8\nmax,9\nb,2147483646\nGrand Total:,55\n",
        "seed;elo\n12;1\n7;1\n8;1\n9;1\n2147483646;1\nTotal;5\n",
        "bot,seed\ntotal,12\ntotal,7\nmean,8\nmean,9\nmean,2147483646\n",
        'share,seed\n#DIV/0!,12\n#N/A,7\n# a,5\n0.5,8\n"#REF!",9\n,2147483646\n',
        "SEEDS;game\n12;0\n7;1\n8;2\n9;3\n2147483646;4\n",
        "id        seed\n--  ----------\n 0          12\n 1  7\n 2  8\n 3  9\n 4  2147483646\n",
    ],
)
def test_a_file_in_any_usual_form_is_the_same_run_as_its_list(tmp_path, text):
    (path := tmp_path / "lost maps.txt").write_bytes(text.encode())
    assert prepared(path).listed_seeds == SEEDS
    assert prepared(path).run_id == prepared(SEEDS).run_id != prepared(SEEDS[1:]).run_id


@pytest.mark.parametrize("given", ["3, 4,5", "3..5", range(3, 6), np.arange(3, 6), (3, 4, 5, 3)])
def test_a_list_is_text_or_any_sequence(given):
    assert prepared(given).listed_seeds == [3, 4, 5]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([1, -5], "from 0 to 2147483646, which -5 is not"),
        ("2147483647", "which 2147483647 is not"),
        ("9..3", "must begin at its lower end"),
        ("0..2000000000", "over 100,000 seeds"),
        (range(10**12), "over 100,000 seeds"),
        ("1.5", "neither a list of seeds nor a file"),
        ("x" * 5000, "neither a list"),
        ([], "there is no seed"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_wrong_list_is_explained(given, message):
    with pytest.raises(InputError, match=message):
        prepared(given)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed\n", "there is no seed"),
        ("1\n2.1E+09\n", "line 2: '2.1E.09' is not a seed"),
        ("0,12\n1,7\n", "line 1: which number of '0,12' is the seed"),
        ("1\n#DIV/0!\n", "line 2: '#DIV/0!' is not a seed"),
        ("a,seed\n1,2\n,#N/A\n", "line 3: '#N/A' is not a seed"),
        ("a,seed\n1,2\n3,#####\n", "line 3: '#####' is not a seed"),
        ("a,seed\nx,2\nAverage,2\nTotal,2\n", "line 3: the row 'average' looks like a summary"),
        ("game_id\n3\n", "line 1: 'game_id' is not a seed"),
    ],
)
def test_a_wrong_file_is_explained_with_its_line(tmp_path, text, message):
    (path := tmp_path / "seeds").write_text(text)
    with pytest.raises(InputError, match=message):
        prepared(path)


@pytest.mark.parametrize(
    ("kind", "settings", "games_a_seed"),
    [
        ("match", {"players": 3}, 3),
        ("match", {"players": 2}, 4),
        ("league", {}, 6),
        ("league", {"players": 3}, 18),
    ],
)
def test_every_lineup_plays_each_seed_from_every_seat(
    experiment, inline, kind, settings, games_a_seed
):
    path = experiment("mirrored = true\ngames = 4")
    run = inline(kind, path, STRONG, "default", "default", seeds=SEEDS, chaos=1, **settings)
    assert Counter(game["seed"] for game in run.games) == dict.fromkeys(SEEDS, games_a_seed)


def test_the_maps_that_a_player_lost_are_lost_again(experiment, inline):
    def lost(run):
        seats = [seat for seat in run.seats if seat["player_id"] == 0 and seat["rank"] == 2]
        return {(run.games[seat["game_id"]]["seed"], seat["seat"]) for seat in seats}

    players = experiment("mirrored = true"), STRONG, "default"
    first = lost(inline("match", *players, games=60))
    assert set() < first <= lost(inline("match", *players, seeds=[seed for seed, _ in first]))


def test_games_play_the_beginning_of_a_file_beside_the_experiment(experiment, inline, monkeypatch):
    path = experiment('seeds = "maps.txt"')
    path.with_name("maps.txt").write_text("5\n6\n7\n")
    monkeypatch.chdir(path.parent.parent)
    begun = inline("match", path, STRONG, "default", games=4)
    assert [game["seed"] for game in begun.games] == [5, 5, 6, 6]
    ended = inline("match", path, STRONG, "default", earlier=begun)
    assert [game["seed"] for game in ended.games] == [5, 5, 6, 6, 7, 7]
