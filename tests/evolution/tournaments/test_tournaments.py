"""Matches and leagues."""

from collections import Counter, defaultdict

import pytest

from tiltyard.ai.errors import InputError
from tiltyard.analytics.stats.sprt import Sprt
from tiltyard.evolution.kinds.tournaments import league

STRONG, MIDDLING = {"power": 3.0}, {"power": 1.6}


def test_a_pair_is_one_seed_with_the_seats_swapped(experiment, inline):
    run = inline("match", experiment(), STRONG, "default", games=41)
    assert [game["pair_id"] for game in run.games] == [id // 2 for id in range(40)]
    assert [g["seed"] for g in run.games[::2]] == [g["seed"] for g in run.games[1::2]]
    assert [seat["player_id"] for seat in run.seats] == [0, 1, 1, 0] * 20


def test_a_mirrored_game_gets_two_seeds_per_pair(experiment, inline):
    run = inline("match", experiment("mirrored = true"), STRONG, "default", games=40)
    assert len({game["seed"] for game in run.games}) == 40


@pytest.mark.parametrize("players", [2, 3, 5])
def test_the_score_is_the_share_of_opponents_outranked(experiment, inline, players):
    code = """
        import random
        def play(players, seed):
            return [random.randint(0, 2 + (player["power"] > 1)) for player in players]
    """
    run = inline("match", experiment(code=code), STRONG, "default", games=300, players=players)
    ours = {seat["game_id"]: seat["rank"] for seat in run.seats if seat["player_id"] == 0}
    gaps = [seat["rank"] - ours[seat["game_id"]] for seat in run.seats if seat["player_id"] == 1]
    assert run.result.score == pytest.approx(sum((g > 0) + (g == 0) / 2 for g in gaps) / len(gaps))
    assert run.result.losses == sum(rank > 1 for rank in ours.values())
    assert run.result.wins + run.result.draws + run.result.losses == run.result.games == 300


@pytest.mark.parametrize(
    ("first", "verdict"), [({"power": 1.1}, "accepted"), ({"power": 0.95}, "rejected")]
)
def test_the_sprt_stops_at_one_pair_whatever_the_order_of_arrival(
    experiment, inline, first, verdict
):
    settings = {"sprt": (0, 10), "games": 100_000}
    calm = inline("match", experiment(), first, "default", **settings)
    wild = inline("match", experiment(), first, "default", chaos=3, **settings)
    assert (wild.result, wild.games, wild.ratings) == (calm.result, calm.games, calm.ratings)
    assert calm.result.verdict == verdict
    assert len(calm.games) == calm.result.games < 20_000
    points = Counter()
    for seat in calm.seats[:-4]:
        points[seat["game_id"] // 2] += 2 * (seat["player_id"] == 0 and seat["rank"] == 1)
    assert not Sprt(0, 10).stopped([list(points.values()).count(k) for k in range(5)])


def test_games_only_cap_an_sprt_and_a_larger_cap_goes_on(experiment, inline):
    players = experiment(), {"power": 1.1}, "default"
    capped = inline("match", *players, sprt=(0, 10), games=20)
    assert (capped.result.verdict, capped.result.games) == ("undecided", 20)
    resumed = inline("match", *players, sprt=(0, 10), games=50_000, earlier=capped)
    assert resumed.result == inline("match", *players, sprt=(0, 10), games=50_000).result


def test_a_match_that_repeats_one_game_is_warned_of(experiment, inline):
    assert not inline("match", experiment(), STRONG, "default", games=60).result.warnings
    path = experiment(code="def play(players, seed): return [p['power'] for p in players]")
    (warning,) = inline("match", path, STRONG, "default", games=60).result.warnings
    assert "60 games are worth 1 independent sample" in warning


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 4])
def test_a_league_ranks_its_players_whatever_the_order_of_arrival(experiment, inline, players):
    entrants = experiment(), "default", STRONG, MIDDLING
    calm = inline("league", *entrants, games=2400, players=players)
    wild = inline("league", *entrants, games=2400, players=players, chaos=4)
    assert (wild.result, wild.seats, wild.ratings) == (calm.result, calm.seats, calm.ratings)
    best, middle, worst = calm.result.standings
    assert (best.player, middle.player, worst.player) == ("genome", "genome#2", "default")
    assert best.elo_low > middle.elo_high
    assert [standing.games for standing in calm.result.standings] == [1600] * 3
    matrix = calm.result.head_to_head
    assert matrix[0][0] is None
    assert matrix[0][2] == pytest.approx(1 - matrix[2][0])
    assert matrix[0][2] > matrix[0][1] > 0.5


def test_a_large_league_is_rated_less_often_and_ends_with_the_same_ratings(
    experiment, inline, monkeypatch
):
    def ratings(**how):
        entrants = experiment("parallel_games = 16"), "default", STRONG, MIDDLING
        return inline("league", *entrants, games=240, **how).ratings

    each_round = ratings()
    monkeypatch.setattr(league, "MOST_PAIRINGS_RATED_EACH_ROUND", 2)
    fewer = ratings()
    assert 3 < len(fewer) < len(each_round) / 2 and fewer[-3:] == each_round[-3:]
    assert ratings(chaos=4) == fewer


@pytest.mark.parametrize("mirrored", [False, True])
def test_every_pairing_plays_the_same_seeds_and_so_does_a_newcomer(experiment, inline, mirrored):
    entrants, how = (experiment(), "default", STRONG), {"mirrored": mirrored, "chaos": 1}
    earlier = inline("league", *entrants, games=100, **how)
    run = inline("league", *entrants, MIDDLING, games=600, earlier=earlier, **how)
    by_pairing = defaultdict(list)
    for game, one, other in zip(run.games, run.seats[::2], run.seats[1::2], strict=True):
        by_pairing[frozenset((one["player_id"], other["player_id"]))].append(game["seed"])
    first, second, third = by_pairing.values()
    assert first == second == third
    assert len(set(first)) == (200 if mirrored else 100)


def test_a_clean_sweep_of_a_league_is_a_bound(experiment, inline):
    code = "def play(players, seed): return [p['power'] + seed % 7 for p in players]"
    result = inline("league", experiment(code=code), "default", STRONG, MIDDLING, games=120).result
    best, middle, worst = result.standings
    assert (best.elo_high, worst.elo_low) == (4000, -4000)
    assert worst.elo_high < 0 < best.elo_low
    assert -4000 < middle.elo_low < middle.elo_high < 4000
    rows = str(result).splitlines()[2:5]
    assert [("at least +" in row, "at most -" in row) for row in rows] == [(1, 0), (0, 0), (0, 1)]


def test_a_newcomer_plays_only_the_missing_games(experiment, inline):
    first = inline("league", experiment(), "default", STRONG, games=100)
    second = inline("league", experiment(), "default", STRONG, MIDDLING, games=300, earlier=first)
    assert second.seats[:200] == first.seats
    assert Counter(seat["player_id"] for seat in second.seats[200:]) == {0: 100, 1: 100, 2: 200}


def test_a_league_reports_a_cycle(experiment, inline):
    code = "def play(ps, seed): return [(ps[0]['depth'] - ps[1]['depth']) % 3 % 2, 1 / (2 + seed)]"
    run = inline("league", experiment(code=code), *({"depth": d} for d in (1, 2, 3)), games=120)
    assert run.result.warnings[0].startswith("a cycle: genome beats genome#3")


def test_a_league_needs_a_pair_for_each_pairing(experiment, inline):
    with pytest.raises(InputError, match="at least 6 games"):
        inline("league", experiment(), "default", STRONG, MIDDLING, games=4)
