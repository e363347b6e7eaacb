"""What each action does. An action must come from the menu: nothing is checked here."""

from ..bits import popcount
from ..jit import Record, lean, shared
from ..rng import Rng
from .board import BONUS, TERRITORIES, WORLD, covers
from .cards import (
    FULL_HAND,
    OVERFULL_HAND,
    TERRITORY_BONUS,
    discard,
    draw,
    paint_cards,
    take_card,
    trade_value,
)
from .dice import dice_for, roll
from .state import (
    ATTACK,
    FORTIFY,
    GAME_OVER,
    MAX_SEATS,
    NONE,
    OCCUPY,
    PLACE,
    PRE_ASSIGN,
    PRE_PLACE,
    TURN_IN_CARDS,
    Action,
    held_by,
)

STARTING_ARMIES, FEWER_PER_SEAT = 50, 5
LEAST_REINFORCEMENTS, TERRITORIES_PER_ARMY = 3, 3


@shared
def start(state: Record, seats: int, rng: Rng) -> None:
    state.seats = seats
    state.phase = PRE_ASSIGN
    state.mover = state.actions = state.trades = state.conquered = 0
    state.source = state.target = NONE
    for territory in range(TERRITORIES):
        state.owners[territory] = NONE
        state.armies[territory] = 0
    for seat in range(MAX_SEATS):
        state.free[seat] = STARTING_ARMIES - FEWER_PER_SEAT * seats if seat < seats else 0
        state.hand_sizes[seat] = 0
    paint_cards(state, rng)


@lean
def is_over(state: Record, max_actions: int) -> bool:
    return state.phase == GAME_OVER or state.actions >= max_actions


@lean
def score(state: Record, seat: int) -> float:
    """At the end: 1 for the winner, and equal shares if the actions ran out."""
    if state.phase != GAME_OVER:
        return 1 / state.seats
    return 1.0 if seat == state.mover else 0.0


@shared
def luck_of(state: Record, action: Action, rng: Rng) -> int:
    """What chance adds to an action: the attacker's losses, the card drawn, or nothing."""
    source, target, _ = action
    if state.phase != ATTACK:
        return NONE
    if source == NONE:
        return draw(state, rng) if state.conquered else NONE
    attack, defence = dice_for(state.armies[source], state.armies[target])
    return roll(rng, attack, defence)


@shared
def act(state: Record, action: Action, luck: int) -> None:
    first, second, _ = action
    state.actions += 1
    if state.phase in (PRE_ASSIGN, PRE_PLACE):
        set_up(state, first)
    elif state.phase == TURN_IN_CARDS:
        turn_in_cards(state, action)
    elif state.phase == PLACE:
        place_army(state, first)
        if state.free[state.mover] == 0:
            state.phase = ATTACK
    elif state.phase == OCCUPY:
        occupy(state, action)
    elif state.phase == FORTIFY:
        fortify(state, action)
    elif first == NONE:
        stop_attacking(state, luck)
    else:
        fight(state, first, second, luck)


@lean
def reinforcements(territories: int) -> int:
    armies = max(LEAST_REINFORCEMENTS, popcount(territories) // TERRITORIES_PER_ARMY)
    for continent in range(len(BONUS)):
        if covers(territories, continent):
            armies += BONUS[continent]
    return armies


@lean
def place_army(state: Record, territory: int) -> None:
    state.armies[territory] += 1
    state.free[state.mover] -= 1


@lean
def set_up(state: Record, territory: int) -> None:
    state.owners[territory] = state.mover
    place_army(state, territory)
    state.mover = (state.mover + 1) % state.seats
    if state.free[state.mover] == 0:  # all seats began level, so all have run out
        state.free[state.mover] = reinforcements(held_by(state, state.mover))
        state.phase = PLACE
    elif held_by(state, NONE) == 0:
        state.phase = PRE_PLACE


@lean
def turn_in_cards(state: Record, cards: Action) -> None:
    if cards[0] != NONE:
        state.free[state.mover] += trade_value(state.trades)
        state.trades += 1
        for card in cards:
            discard(state, card)
            if state.owners[card] == state.mover:
                state.armies[card] += TERRITORY_BONUS
    if state.hand_sizes[state.mover] < FULL_HAND:
        state.phase = PLACE


@lean
def fight(state: Record, source: int, target: int, losses: int) -> None:
    attack, defence = dice_for(state.armies[source], state.armies[target])
    state.armies[source] -= losses
    state.armies[target] -= min(attack, defence) - losses
    if state.armies[target] == 0:
        conquer(state, source, target)


@lean
def conquer(state: Record, source: int, target: int) -> None:
    loser = state.owners[target]
    state.owners[target] = state.mover
    state.conquered = 1
    if held_by(state, loser) == 0:
        for place in range(state.hand_sizes[loser]):
            take_card(state, state.hands[loser, place])
        state.hand_sizes[loser] = 0
    if held_by(state, state.mover) == WORLD:
        state.phase = GAME_OVER
    else:
        state.phase = OCCUPY
        state.source, state.target = source, target


@lean
def stop_attacking(state: Record, card: int) -> None:
    if state.conquered:
        take_card(state, card)
    state.conquered = 0
    state.phase = FORTIFY


@lean
def move_armies(state: Record, move: Action) -> None:
    source, target, armies = move
    state.armies[source] -= armies
    state.armies[target] += armies


@lean
def occupy(state: Record, move: Action) -> None:
    move_armies(state, move)
    state.source = state.target = NONE
    state.phase = TURN_IN_CARDS if state.hand_sizes[state.mover] >= OVERFULL_HAND else ATTACK


@lean
def fortify(state: Record, move: Action) -> None:
    if move[0] != NONE:
        move_armies(state, move)
    territories = 0
    while territories == 0:  # eliminated seats are skipped
        state.mover = (state.mover + 1) % state.seats
        territories = held_by(state, state.mover)
    state.free[state.mover] = reinforcements(territories)
    state.phase = TURN_IN_CARDS
