"""Gauntlets, and intervals where every pairing plays the same seeds."""

from collections import defaultdict

import numpy as np
import pytest

from tiltyard.analytics.stats.intervals import ELO_PER_LOGIT, estimate
from tiltyard.analytics.stats.outcomes import Outcomes
from tiltyard.analytics.stats.sprt import Sprt
from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.kinds.tournaments import pairings
from tiltyard.evolution.spec.experiment import Experiment

NEW, OTHERS = {"power": 1.6}, ("a=default", {"power": 3.0}, {"power": 0.5})


def by_opponent(run):
    """Each opponent's games, as their seed and the first player's half points."""
    found, seeds = defaultdict(list), [game["seed"] for game in run.games]
    for seats in zip(run.seats[::2], run.seats[1::2], strict=True):
        new, other = sorted(seats, key=lambda seat: seat["player_id"])
        points = 1 + np.sign(other["rank"] - new["rank"])
        found[other["player_id"]].append((seeds[new["game_id"]], points))
    return [np.array(found[player]) for player in sorted(found)]


def points_by_seed(run):
    return sum(games[:, 1].reshape(-1, 2).sum(axis=1) for games in by_opponent(run))


def test_each_opponent_has_a_line_and_the_total_counts_seeds(experiment, inline):
    entrants = experiment("players = 2"), NEW, *OTHERS
    run, wild = (inline("match", *entrants, games=605, chaos=chaos) for chaos in (None, 2))
    assert (wild.result, wild.seats, wild.ratings) == (run.result, run.seats, run.ratings)
    total, played = run.result, by_opponent(run)
    assert [line.opponent for line in total.opponents] == ["a", "genome#2", "genome#3"]
    for line, games in zip(total.opponents, played, strict=True):
        assert games[:, 0].tolist() == played[0][:, 0].tolist()
        assert (line.games, line.score) == (200, games[:, 1].mean() / 2)
    assert (total.games, total.wins) == (600, sum(line.wins for line in total.opponents))
    right = estimate(np.bincount(points_by_seed(run), minlength=13))
    assert (right.samples, total.score_low, total.elo_high) == (
        100,
        right.score_low,
        right.elo_high,
    )
    rows = [row.split()[:2] for row in repr(total).splitlines()[2:6]]
    assert rows == [[s.opponent, str(s.wins)] for s in total.opponents] + [
        ["total", str(total.wins)]
    ]


def test_a_line_is_the_match_against_that_opponent(experiment, inline):
    line = inline("match", experiment(), NEW, *OTHERS, gauntlet=True, games=120).result.opponents[0]
    alone = inline("match", experiment(), NEW, OTHERS[0], games=40).result.model_dump()
    assert line.model_dump(exclude_none=True).items() <= alone.items()
    assert "opponents" not in alone


@pytest.mark.parametrize(
    ("game", "entrants", "settings", "seats", "lineups"),
    [
        ("ghost", 3, {}, 2, 2),
        ("ghost", 2, {"gauntlet": True}, 2, 1),
        ("risk", 4, {}, 4, 1),
        ("risk", 3, {"players": 4}, 4, 1),
        ("risk", 4, {"players": 3}, 3, 3),
        ("risk", 4, {"players": 4, "gauntlet": True}, 4, 3),
    ],
)
def test_players_that_fit_one_table_share_it(game, entrants, settings, seats, lineups):
    setup = set_up("match", Experiment.load(game, entrants=["default"] * entrants, **settings))
    assert setup.kind.schedule(setup).tournament.scoreboard.lineups.shape == (lineups, seats)
    assert setup.kind.budget(setup) == 1000 * lineups
    assert any("--gauntlet" in text for text in setup.remarks) == (game == "risk" and not settings)


def test_an_sprt_stops_at_the_first_whole_seed_that_decides(experiment, inline):
    entrants = experiment("players = 2\nsprt = [0, 30]"), NEW, *OTHERS
    run, wild = (inline("match", *entrants, chaos=chaos) for chaos in (None, 5))
    assert (wild.result, wild.games, wild.ratings) == (run.result, run.games, run.ratings)
    assert (run.result.verdict, run.result.games) == ("accepted", len(run.games))
    samples = points_by_seed(run)
    looks = [np.bincount(samples[:n], minlength=13) for n in range(1, len(samples) + 1)]
    assert [*map(Sprt(0, 30).stopped, looks)] == [False] * (len(samples) - 1) + [True]


def test_a_longer_gauntlet_goes_on_with_new_seeds_as_another_look(experiment, inline):
    entrants = experiment("players = 2"), NEW, *OTHERS
    longer = inline("match", *entrants, games=240, earlier=inline("match", *entrants, games=60))
    whole = inline("match", *entrants, games=240)
    assert (longer.seats, longer.result.look) == (whole.seats, 2)
    assert longer.result.opponents[0].score_low < whole.result.opponents[0].score_low


def test_a_clean_sweep_is_a_bound_on_its_line_and_in_the_total(experiment, inline):
    code = "def play(players, seed): return [p['power'] + seed % 7 for p in players]"
    result = inline(
        "match", experiment("players = 2", code), {"power": 9}, *OTHERS, games=120
    ).result
    # Wilson's corrected interval for 20 of 20 begins at 79.95%, which is 240.3 Elo.
    assert repr(result).count("at least +240 Elo") == 5  # and once more in the verdict


def played_out(setup, wins):
    """`wins(lineups, places)` says whether the first player wins, by pair and game. -1 is void."""
    tournament = setup.kind.schedule(setup).tournament
    while plan := tournament.ask(0):
        won = wins(plan.lineups, plan.seed_places)
        ranks = (np.stack([2 - won, 1 + won], axis=2) * (won[..., None] >= 0)).astype(np.int8)
        seeds = np.repeat(plan.seed_places[:, None], 2, axis=1)
        outcomes = Outcomes.void(len(ranks), 2)._replace(ranks=ranks, turns=seeds, seeds=seeds)
        tournament.note(plan, 0, outcomes)
        tournament.tell(0, plan, ranks)
    return tournament.result()


def test_a_void_pair_costs_the_total_no_seed():
    def wins(lineups, places):
        void = (lineups[:, 1] == 1) & (places < 10) | (places == 19)
        return np.where(void, -1, places % 2)[:, None].repeat(2, axis=1)

    experiment = Experiment.load("ghost", entrants=["default"] * 3, games=80)
    result = played_out(set_up("match", experiment), wins)
    assert (result.voids, result.score_low) == (
        24,
        estimate([10, 0, 0, 0, 0, 0, 0, 0, 9]).score_low,
    )


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["match", "league"])
def test_intervals_hold_where_a_map_suits_a_player_against_everyone(monkeypatch, kind):
    """Six equal players on 40 seeds. Each has its own form on each, of 350 Elo."""
    monkeypatch.setattr(pairings, "FIRST_ROUND_PAIRS", 1000)
    rng, trials, seeds, covered, naive = np.random.default_rng(0), 200, 40, [], []
    games = 2 * seeds * (5 if kind == "match" else 15)
    setup = set_up(kind, Experiment.load("ghost", entrants=["default"] * 6, games=games))
    for _ in range(trials):
        form, pairs = rng.normal(0, 350 / ELO_PER_LOGIT, (seeds, 6)), []

        def wins(lineups, places, form=form, pairs=pairs):
            lead = form[places, lineups[:, 0]] - form[places, lineups[:, 1]]
            won = (rng.logistic(size=(len(places), 2)) < lead[:, None]).astype(int)
            pairs += won.sum(axis=1)[lineups[:, 0] == 0].tolist()
            return won

        result = played_out(setup, wins)
        rows = [result] if kind == "match" else result.standings
        covered += [row.elo_low <= 0 <= row.elo_high for row in rows]
        alone = estimate(np.bincount(pairs, minlength=3))
        naive.append(alone.elo_low <= 0 <= alone.elo_high)
    print(f"{kind}: {np.mean(covered):.1%}, and {np.mean(naive):.1%} if pairs were independent")
    least = 0.95 - 2 * (0.95 * 0.05 / len(covered)) ** 0.5
    assert np.mean(naive) < least <= np.mean(covered)
