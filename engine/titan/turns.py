"""A game from its setup to its end, one action at a time."""

from ..bits import any_of
from ..jit import Record, routine, shared
from ..rng import draw, start_stream
from . import state as s
from .battle import (
    begin_battle,
    carry,
    clean_up,
    concede_battle,
    end_carry,
    end_maneuver,
    end_strikes,
    open_half,
    step,
    strike,
    strikes_remain,
)
from .battlelands import DEFENDER, NOBODY
from .engagement import (
    OPENING,
    accept,
    acquire,
    engage,
    give_up,
    next_engagement,
    recruit,
    reply,
    settle,
    spoils_remain,
    summon,
)
from .legions import acting_side, gain, merge_unparted, show, split, survey
from .masterboard import DIE, HEXES, TOWERS
from .pieces import ANGEL, CENTAUR, GARGOYLE, KIND_COUNT, OGRE, STOCK, TITAN
from .stacks import height, piece_at, stack_of

STARTING_STACK = stack_of((TITAN, ANGEL, *(OGRE, CENTAUR, GARGOYLE) * 2))
RULES_STREAM = 0


@routine
def _next_seat(table: Record, tower: int) -> int:
    """The standing seat with the highest tower under `tower`, or -1."""
    best, best_tower = -1, 0
    for seat in range(table.seat_count):
        if not table.seats[seat].fallen and best_tower < table.seats[seat].tower < tower:
            best, best_tower = seat, table.seats[seat].tower
    return best


@shared
def set_up(game: Record, seed: int, seats: int, max_turns: int) -> None:
    """Start a game in a record of zeros."""
    table = game.table
    start_stream(game.rng, seed, RULES_STREAM)
    game.max_turns, table.seat_count, table.turn = max_turns, seats, 1
    for kind in range(KIND_COUNT):
        table.stock[kind] = STOCK[kind]
    vacant = (1 << len(TOWERS)) - 1
    for seat in range(seats):
        tower, legion = any_of(game.rng, vacant), seat * s.LEGIONS_PER_SEAT + 1
        vacant ^= 1 << tower
        table.seats[seat].markers = s.MARKERS
        table.seats[seat].tower = table.legions[legion].hex = TOWERS[tower]
        for place in range(height(STARTING_STACK)):
            gain(game, legion, piece_at(STARTING_STACK, place))
    survey(table)
    table.mover = table.actor = _next_seat(table, HEXES)
    table.phase = s.SPLITTING


@routine
def _next_turn(game: Record) -> None:
    table = game.table
    for index in range(table.legion_count):
        legion = table.legions[table.roster[index]]
        legion.side = legion.moved = legion.mustered = 0
    table.roll = table.mulligan = table.teleported = table.summoned = 0
    seat = _next_seat(table, table.seats[table.mover].tower)
    if seat < 0:
        if table.turn == game.max_turns:
            table.phase, game.ending = s.OVER, s.TURN_CAP
            return
        table.turn += 1
        seat = _next_seat(table, HEXES)
    table.mover = table.actor = seat
    table.phase = s.SPLITTING


@routine
def _roll(game: Record) -> None:
    table = game.table
    table.mulligan = table.turn == 1 and table.phase == s.SPLITTING
    table.roll, table.phase = 1 + draw(game.rng, DIE), s.MOVING


@routine
def _move(table: Record, legion: int, spot: int, side: int) -> None:
    state = table.legions[legion]
    state.hex, state.side, state.moved = spot, side, 1
    table.mulligan = 0
    survey(table)


@routine
def _end_phase(game: Record) -> None:
    table, phase = game.table, game.table.phase
    if phase == s.SPLITTING:
        _roll(game)
    elif phase == s.MOVING:
        merge_unparted(game)
        table.phase = s.NEXT_ENGAGEMENT
    elif phase == s.FLEEING:
        table.actor, table.phase = table.mover, s.PARLEYING
    elif phase == s.PARLEYING and table.engagement.talks == OPENING:
        reply(table, 0, 0, 0)
    elif phase == s.PARLEYING:
        begin_battle(game)
    elif phase == s.SPOILS:
        table.phase = s.NEXT_ENGAGEMENT
    elif phase == s.MUSTERING:
        table.phase = s.NEXT_TURN
    elif phase == s.MANEUVERING:
        end_maneuver(game)
    elif phase == s.CARRYING:
        end_carry(table)
    elif phase <= s.SUMMONING:
        table.phase = s.MANEUVERING
    else:
        end_strikes(table)


@routine
def _concede(game: Record) -> None:
    """Give up the present engagement. Outside one, this only settles a resignation."""
    table = game.table
    if table.battle.turn:
        concede_battle(table)
    elif s.FLEEING <= table.phase <= s.PARLEYING:
        give_up(game, acting_side(table), False)
    else:
        game.victor, table.phase = NOBODY, s.SETTLE


@routine
def _advance(game: Record) -> None:
    """Take the steps that need no decision."""
    table = game.table
    while True:
        if table.phase == s.OPEN_HALF:
            open_half(game)
        elif s.STRIKING <= table.phase <= s.STRIKING_BACK and not strikes_remain(table):
            end_strikes(table)
        elif table.phase == s.CLEAN_UP:
            clean_up(game)
        elif table.phase == s.SETTLE:
            settle(game)
        elif table.phase == s.NEXT_ENGAGEMENT or (
            table.phase == s.SPOILS and not spoils_remain(table)
        ):
            next_engagement(table)
        elif table.phase == s.NEXT_TURN:
            _next_turn(game)
        else:
            return


@shared
def play(game: Record, action: s.Action) -> None:
    """Carry out a legal action, and go on to the next decision. `game.events` tells what showed."""
    table = game.table
    verb, subject, target, detail, extra = action
    game.event_count = 0
    if verb == s.DONE:
        _end_phase(game)
    elif verb == s.SPLIT:
        split(game, subject, target)
        if table.turn == 1:
            _roll(game)
    elif verb == s.MULLIGAN:
        _roll(game)
    elif verb == s.MOVE:
        _move(table, subject, target, detail)
    elif verb == s.TELEPORT:
        table.teleported = 1
        show(game, subject, extra, s.EVERYONE)
        _move(table, subject, target, detail)
    elif verb == s.ENGAGE:
        engage(game, subject)
    elif verb == s.FLEE:
        give_up(game, DEFENDER, True)
    elif verb == s.OFFER:
        reply(table, 1, subject, target)
    elif verb == s.ACCEPT:
        accept(game)
    elif verb == s.RECRUIT:
        recruit(game, subject, target, detail)
    elif verb == s.SUMMON:
        summon(game, subject, target)
    elif verb == s.ACQUIRE:
        acquire(game, subject)
    elif verb == s.STEP:
        step(game, subject, target)
    elif verb == s.STRIKE:
        strike(game, subject, target, (detail, extra))
    elif verb == s.CARRY:
        carry(table, subject)
    else:
        if verb == s.RESIGN:
            game.doomed |= 1 << table.actor
        _concede(game)
    _advance(game)


@routine
def outlasted(table: Record, seat: int) -> int:
    """A seat's result: how many seats fell before it did."""
    own, total = table.seats[seat].fallen, 0
    for other in range(table.seat_count):
        fallen = table.seats[other].fallen
        total += fallen != 0 and (own == 0 or fallen < own)
    return total
