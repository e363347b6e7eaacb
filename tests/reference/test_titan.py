"""Cases recorded from Slugathon, played through the engine."""

from collections import Counter

import pytest

from tiltyard.engine.records import blank
from tiltyard.engine.titan import legions, maneuver, movement, recruiting, state, strikes
from tiltyard.engine.titan.battlelands import FIELD_LABELS
from tiltyard.engine.titan.masterboard import LABELS, NOWHERE, TERRAINS
from tiltyard.engine.titan.pieces import KIND_NAMES, power_of
from tiltyard.engine.titan.stacks import MAX_HEIGHT, stack_of

SIDES = ("defender", "attacker")


def members(bits):
    return [bit for bit in range(int(bits).bit_length()) if bits >> bit & 1]


def stack(names):
    return stack_of(map(KIND_NAMES.index, names))


def battle_of(case):
    """The battle, and the engine's number for each piece of the case."""
    battle, numbers, placed = blank(state.TABLE).battle, [], Counter()
    battle.terrain = TERRAINS.index(case["terrain"])
    battle.side, battle.turn = case["entry_side"], case["turn"]
    for piece in case["pieces"]:
        side, kind = piece["side"], KIND_NAMES.index(piece["name"])
        numbers.append(SIDES.index(side) * MAX_HEIGHT + placed[side])
        placed[side] += 1
        power, spot = power_of(kind, case["scores"][side]), FIELD_LABELS.index(piece["hex"] or "-")
        battle.pieces[numbers[-1]] = (kind, power, spot, piece["hits"], 0)
    return battle, numbers


def master_moves(case):
    table, numbers = blank(state.TABLE), []
    table.seat_count, table.teleported = state.MAX_SEATS, case["teleported"]
    for legion in case["legions"]:
        seat = table.seats[legion["player"]]
        seat.markers, seat.score = seat.markers + 1, case["score"]
        numbers.append(legion["player"] * state.LEGIONS_PER_SEAT + seat.markers)
        table.legions[numbers[-1]].hex = LABELS.index(str(legion["hex"]))
    legions.survey(table)
    mover, pieces = numbers[case["mover"]], stack(case["legions"][case["mover"]]["creatures"])
    ways = range(movement.ways(table, case["roll"]))
    ends = {movement.follow(table, mover, pieces, case["roll"], way) for way in ways}
    ends = sorted([int(LABELS[spot]), side] for spot, side in ends if spot != NOWHERE)
    return {
        "moves": [end for end in ends if end[1] != movement.ANY_SIDE],
        "teleports": [label for label, side in ends if side == movement.ANY_SIDE],
    }


def recruits(case):
    table, terrain = blank(state.TABLE), TERRAINS.index(case["terrain"])
    table.stock[:] = [case["stock"].get(name, 1) for name in KIND_NAMES]
    pieces = stack(case["creatures"])
    kinds = members(recruiting.recruits(table, pieces, terrain))
    options = [
        [
            KIND_NAMES[kind],
            KIND_NAMES[shown] if shown else None,
            recruiting.number_shown(terrain, kind, shown),
        ]
        for kind in kinds
        for shown in members(recruiting.sponsors(pieces, terrain, kind))
    ]
    return {"recruits": [KIND_NAMES[kind] for kind in kinds], "options": options}


def battle_moves(case):
    battle, numbers = battle_of(case)
    hexes = maneuver.destinations(battle, numbers[case["mover"]])
    return {"hexes": [FIELD_LABELS[spot] for spot in members(hexes)]}


def strike(case):
    battle, numbers = battle_of(case)
    piece, enemy = numbers[case["striker"]], numbers[case["target"]]
    dice, number = strikes.blow(battle, piece, enemy, case["phase"] == "strike")
    if not dice:
        return {"kind": "none", "dice": None, "strike_number": None}
    kind = "melee" if enemy in members(maneuver.contacts(battle, piece)) else "range"
    return {"kind": kind, "dice": dice, "strike_number": number}


def carries(case):
    battle, numbers = battle_of(case)
    piece, enemy = numbers[case["striker"]], numbers[case["target"]]
    blows = {strikes.penalty(battle, piece, enemy, other) for other in numbers} - {strikes.NO_BLOW}
    options = []
    for blow in [strikes.blow(battle, piece, enemy, False), *blows]:
        others = members(strikes.carry_targets(battle, piece, enemy, blow))
        left = sum(int(battle.pieces[other].power - battle.pieces[other].hits) for other in others)
        carry_to = sorted(map(numbers.index, others))
        options.append(
            {"dice": blow[0], "strike_number": blow[1], "carry_to": carry_to, "max_carry": left}
        )
    return {"options": options}


def same(found, expected):
    """Lists are sets."""
    if isinstance(expected, list):
        return len(found) == len(expected) and all(item in found for item in expected)
    return found == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "solve"),
    [
        ("master_moves", master_moves),
        ("recruits", recruits),
        ("battle_moves", battle_moves),
        ("strikes", strike),
        ("carries", carries),
    ],
)
def test_the_engine_agrees_with_slugathon(reference_cases, name, solve):
    for case in reference_cases("titan", name):
        found = solve(case)
        assert all(same(found[key], value) for key, value in case["expect"].items()), (found, case)
