import functools
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiltyard.ai.risk.battle import battle
from tiltyard.engine.risk.board import NAMES
from tiltyard.engine.risk.dice import THROWS, WAYS

AUSTRALIA = dict.fromkeys(["Indonesia", "New Guinea", "Western Australia", "Eastern Australia"], 1)
SOUTH_AMERICA = dict.fromkeys(["Colombia", "Brazil", "Peru", "Chile"], 1)


@functools.cache
def exact_battle(attackers, defenders):
    """The chance of conquest and both sides' mean losses, as fractions."""
    if not attackers or not defenders:
        return np.array([Fraction(not defenders), 0, 0])
    dice = min(attackers, 3), min(defenders, 2)
    total = 0
    for lost in range(min(dice) + 1):
        killed = min(dice) - lost
        rest = exact_battle(attackers - lost, defenders - killed) + np.array([0, lost, killed])
        total += Fraction(int(WAYS[dice][lost]), int(THROWS[dice])) * rest
    return total


@given(st.integers(0, 20), st.integers(1, 20))
def test_battle_odds_are_exact(attackers, defenders):
    expected = exact_battle(attackers, defenders).astype(float).tolist()
    assert battle(float(attackers), defenders) == pytest.approx(expected)


@given(st.floats(0, 1e6), st.integers(1, 10**6))
def test_a_battle_of_any_size_loses_no_more_than_it_has(attackers, defenders):
    shares = np.array(battle(attackers, defenders)) / [1, attackers + 1, defenders]
    assert ((shares > -1e-9) & (shares < 1 + 1e-9)).all()


@pytest.mark.parametrize(
    ("footholds", "worth"),
    [
        (["New Guinea", "Western Australia", "Eastern Australia"], "take_continent"),
        ([], "break_continent"),
    ],
)
def test_it_sees_a_continent_to_take_or_break_two_conquests_away(decide, footholds, worth):
    mine = dict.fromkeys(["Quebec", "Peru", "Zaire", "Sweden", *footholds], 1) | {"India": 7}
    position, plain = (
        ("Attack", mine, {"Laos": 2, "China": 30}),
        {"approach_continent": 0, worth: 2},
    )
    assert decide(("default", plain), *position) == ("India", "Laos")
    assert decide(("default", plain | {worth: 0}), *position) != ("India", "Laos")
    assert decide(("default", plain | {"depth": 1}), *position) != ("India", "Laos")


def test_it_stops_where_classic_would_spend_its_last_spare_armies(decide):
    position = ("Attack", {"Japan": 3}, {}, 2)
    assert decide("classic", *position) != "pass"
    assert decide("default", *position) == "pass"


def test_caution_keeps_a_guard_at_home(decide):
    mine = SOUTH_AMERICA | {"Mexico": 1, "Western Africa": 4, "Japan": 1}
    position = ("Attack", mine, {"Zaire": 2}, 6)
    assert decide(("default", {"caution": 0}), *position) == ("Western Africa", "Zaire")
    assert decide(("default", {"caution": 2}), *position) == "pass"


def test_it_places_where_a_continent_is_within_reach(decide):
    mine = {"Quebec": 1, "Japan": 1, "Sweden": 1, "Colombia": 1, "Peru": 1, "Zaire": 1}
    assert decide("default", "Place", mine, rest=2, free=6) in ("Colombia", "Peru")


def test_it_leaves_its_armies_out_of_a_dead_end(decide):
    mine = SOUTH_AMERICA | {"Brazil": 10, "Chile": 0}
    conquest = {"source": NAMES.index("Brazil"), "target": NAMES.index("Chile")}
    assert decide("default", "Occupy", mine, **conquest) == ("Brazil", "Chile", 3)


def test_idle_armies_march_towards_the_front(decide):
    mine = AUSTRALIA | {"Laos": 1, "Eastern Australia": 8}
    assert decide("default", "Fortify", mine) == ("Eastern Australia", "Western Australia", 7)


def test_it_claims_the_last_territory_of_a_rivals_continent(decide):
    theirs = {"Colombia": 1, "Brazil": 1, "Peru": 1}
    assert decide("default", "PreAssign", {}, theirs, rest=0) == "Chile"


@pytest.mark.parametrize(
    ("genes", "choice"),
    [
        ({"in_africa": 1.5}, "South Africa"),
        ({"in_africa": 1.5, "per_neighbour": 0.2}, "Ethiopia"),
        ({"in_north_america": 1.5, "gateway": -1}, "Northwest Territories"),
        ({"remoteness": 1}, "Eastern Australia"),
    ],
)
def test_a_territorys_worth_comes_from_its_features(decide, genes, choice):
    assert decide(("default", genes), "PreAssign", {}, rest=0) == choice


def test_it_trades_for_a_bonus_on_the_front_and_may_wait_for_a_better_price(decide):
    hands = np.zeros((6, 11), int)
    hands[0, :4] = 5, 6, 7, NAMES.index("Japan")
    cards = {"hands": hands, "hand_sizes": [4, 0, 0, 0, 0, 0], "pictures": 0}
    assert NAMES.index("Japan") in decide("default", "TurnInCards", {"Japan": 1}, **cards)
    assert decide(("default", {"least_trade": 6}), "TurnInCards", {"Japan": 1}, **cards) == "pass"


@pytest.mark.slow
def test_it_scores_three_quarters_against_classic(duel):
    assert duel(("default", {}), ("classic", {}), 1000).mean() >= 0.75
