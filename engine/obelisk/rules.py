"""Who may do what, and one turn of the whole table."""

from ..jit import Record, lean, shared
from .state import (
    ATTACK,
    BARRACKS,
    CAP,
    DEFEND,
    DEFEND_TURNS,
    GOAL,
    MAX_SEATS,
    NONE,
    OBELISK,
    RECRUIT,
    SKIP,
    WALL,
)


@lean
def set_up(state: Record, seats: int, options: Record) -> None:
    state.seats = seats
    state.turn = 0
    state.max_turns = options.max_turns
    state.space_fight = options.space_fight
    for seat in range(MAX_SEATS):
        seated = 1 if seat < seats else 0
        state.walls[seat] = state.soldiers[seat] = seated
        state.barracks[seat] = state.obelisks[seat] = seated
        state.defense[seat] = state.victories[seat] = state.defeats[seat] = 0
        state.neutral[seat] = 0
        state.actions[seat] = NONE


@lean
def is_active(state: Record, seat: int) -> bool:
    obelisks = state.obelisks[seat]
    return (obelisks != 0) & (obelisks != GOAL) & (state.neutral[seat] == 0)


@lean
def is_attackable(state: Record, seat: int) -> bool:
    return is_active(state, seat) | (state.neutral[seat] != 0)


@lean
def is_legal(state: Record, seat: int, action: int) -> bool:
    if not is_active(state, seat):
        return action == NONE
    if action >= ATTACK:
        target = action - ATTACK
        if target >= state.seats or target == seat:
            return False
        return state.soldiers[seat] > 0 and is_attackable(state, target)
    if action == WALL:
        return state.walls[seat] < CAP
    if action == DEFEND:
        return state.walls[seat] > 0
    if action == BARRACKS:
        return state.barracks[seat] < CAP
    if action == OBELISK:
        return state.obelisks[seat] < GOAL
    return action != NONE


@lean
def is_won(state: Record) -> bool:
    won = False
    for seat in range(state.seats):
        won |= state.obelisks[seat] == GOAL
    return won


@lean
def is_over(state: Record) -> bool:
    return state.turn >= state.max_turns or is_won(state)


@shared
def play_turn(state: Record) -> None:
    """Play `state.actions`. Attacks must be legal; building at a cap does nothing."""
    besieged = sacked = 0  # one bit per seat
    for seat in range(state.seats):
        action = state.actions[seat]
        state.defense[seat] = DEFEND_TURNS if action == DEFEND else max(state.defense[seat] - 1, 0)
        besieged |= (1 << action) >> ATTACK if action >= ATTACK else 0
    if besieged:
        if state.space_fight:
            fight_in_space(state)
        for target in range(state.seats):
            if besieged >> target & 1 and besiege(state, target):
                sacked |= 1 << target
    for seat in range(state.seats):
        produce(state, seat, sacked >> seat & 1 == 1)
    state.turn += 1


@lean
def fight_in_space(state: Record) -> None:
    for seat in range(state.seats):
        target = state.actions[seat] - ATTACK
        if target > seat and state.actions[target] == ATTACK + seat:
            fight(state, seat, target)


@lean
def fight(state: Record, one: int, other: int) -> None:
    fallen = min(state.soldiers[one], state.soldiers[other])
    state.soldiers[one] -= fallen
    state.soldiers[other] -= fallen


@lean
def besiege(state: Record, target: int) -> bool:
    """Resolve every attack on `target`, and say whether it was sacked."""
    attacker = last_attacker_standing(state, target)
    if not state.neutral[target]:
        walls = state.walls[target] * (2 if state.defense[target] > 0 else 1)
        state.soldiers[attacker] = max(state.soldiers[attacker] - walls, 0)
    busy = state.actions[target] == RECRUIT or state.actions[target] >= ATTACK
    if not busy:
        fight(state, attacker, target)
    if state.soldiers[attacker] == 0:
        return False
    sack(state, attacker, target)
    return True


@lean
def last_attacker_standing(state: Record, target: int) -> int:
    """Rival attackers fight each other first. After a tie the one returned has no soldiers."""
    attacker, largest, second = target, -1, 0
    for seat in range(state.seats):
        if state.actions[seat] == ATTACK + target:
            army = state.soldiers[seat]
            state.soldiers[seat] = 0
            second = max(second, min(army, largest))
            if army > largest:
                attacker, largest = seat, army
    state.soldiers[attacker] = largest - second
    return attacker


@lean
def sack(state: Record, attacker: int, target: int) -> None:
    state.victories[attacker] += 1
    state.defeats[target] += 1
    if state.neutral[target]:
        state.walls[attacker] += state.walls[target]
        state.barracks[attacker] += state.barracks[target]
        state.obelisks[attacker] += state.obelisks[target]
        state.walls[target] = state.barracks[target] = state.obelisks[target] = 0
    else:
        state.obelisks[attacker] += 1
        state.obelisks[target] -= 1


@lean
def produce(state: Record, seat: int, sacked: bool) -> None:
    # Sums in place of branches: in a playout no processor can predict the action.
    action = state.actions[seat]
    state.soldiers[seat] += (action == RECRUIT) * state.barracks[seat] + (action == SKIP)
    state.walls[seat] += (action == WALL) & (state.walls[seat] < CAP)
    state.barracks[seat] += (action == BARRACKS) & (state.barracks[seat] < CAP)
    state.obelisks[seat] += (action == OBELISK) & (state.obelisks[seat] < GOAL) & (not sacked)


@lean
def copy_state(source: Record, copy: Record) -> None:
    copy.seats, copy.turn = source.seats, source.turn
    copy.max_turns, copy.space_fight = source.max_turns, source.space_fight
    for seat in range(MAX_SEATS):
        copy.walls[seat], copy.soldiers[seat] = source.walls[seat], source.soldiers[seat]
        copy.barracks[seat], copy.obelisks[seat] = source.barracks[seat], source.obelisks[seat]
        copy.victories[seat], copy.defeats[seat] = source.victories[seat], source.defeats[seat]
        copy.defense[seat], copy.neutral[seat] = source.defense[seat], source.neutral[seat]
