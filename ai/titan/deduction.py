"""What is in each legion, deduced from events alone.

Every piece enters play in the open, and only splits hide it. So a piece is either sure, or loose
in a set of legions that stem from one split. Two such sets are nested or disjoint, which makes
the reasoning below exact, but for one guess: an Angel that is shown is taken for the first one,
though it may have been won later. That is put right when the other lord turns up.
"""

from ...engine.bits import has, lowest, popcount
from ...engine.jit import Record, routine, shared
from ...engine.titan.legions import owner
from ...engine.titan.pieces import ANGEL, KIND_COUNT, TITAN
from ...engine.titan.stacks import (
    KIND,
    MAX_HEIGHT,
    WIDTH,
    add,
    count,
    height,
    join,
    kinds_in,
    remove,
    without,
)
from ...engine.titan.state import GAINED, LEGIONS_PER_SEAT, MAX_SEATS, MERGED, PARTED, SHOWN

# Each half of the opening split has one lord. These stand for them until either is shown.
OLD_LORD, NEW_LORD = KIND_COUNT, KIND_COUNT + 1
STAND_INS = 1 << OLD_LORD | 1 << NEW_LORD


@routine
def _rule_out(ledger: Record, markers: int) -> bool:
    """These legions are full with the pieces that can be nowhere else. Was that news?"""
    news = False
    for index in range(ledger.loose):
        if ledger.places[index] & markers and ledger.places[index] & ~markers:
            ledger.places[index] &= ~markers
            news = True
    return news


@routine
def _pin(ledger: Record, index: int, marker: int) -> None:
    ledger.sure[marker] = add(ledger.sure[marker], ledger.kinds[index])
    ledger.hidden[marker] -= 1
    ledger.loose -= 1
    ledger.kinds[index] = ledger.kinds[ledger.loose]
    ledger.places[index] = ledger.places[ledger.loose]
    if ledger.hidden[marker] == 0:
        _rule_out(ledger, 1 << marker)


@routine
def _spare_room(ledger: Record, markers: int) -> int:
    room = 0
    for index in range(ledger.loose):
        room -= ledger.places[index] & ~markers == 0
    while markers:
        room += ledger.hidden[lowest(markers)]
        markers &= markers - 1
    return room


@routine
def _conclude(ledger: Record) -> None:
    """Narrow the loose pieces down until nothing more follows."""
    index = checked = 0
    while index < ledger.loose:
        markers = ledger.places[index]
        if markers & (markers - 1) == 0:
            _pin(ledger, index, lowest(markers))
            index = checked = 0
        elif (
            markers != checked and _spare_room(ledger, markers) == 0 and _rule_out(ledger, markers)
        ):
            index = checked = 0
        else:
            index, checked = index + 1, markers


@routine
def _rename(ledger: Record, old: int, new: int) -> None:
    for marker in range(LEGIONS_PER_SEAT):
        if count(ledger.sure[marker], old):
            ledger.sure[marker] = add(remove(ledger.sure[marker], old), new)
    for index in range(ledger.loose):
        if ledger.kinds[index] == old:
            ledger.kinds[index] = new


@routine
def _name_lords(ledger: Record, marker: int, lord: int) -> None:
    """A lord shown where a stand-in could be tells which is which."""
    possible = kinds_in(ledger.sure[marker])
    for index in range(ledger.loose):
        if has(ledger.places[index], marker):
            possible |= 1 << ledger.kinds[index]
    if possible & STAND_INS:
        stand_in = lowest(possible & STAND_INS)
        _rename(ledger, stand_in, lord)
        _rename(ledger, OLD_LORD + NEW_LORD - stand_in, TITAN + ANGEL - lord)


@routine
def _most(ledger: Record, marker: int, kind: int) -> int:
    """How many of a kind a legion may hold."""
    most = count(ledger.sure[marker], kind)
    for index in range(ledger.loose):
        most += ledger.kinds[index] == kind and has(ledger.places[index], marker)
    return most


@routine
def _recast(ledger: Record, markers: int, old: int, new: int) -> None:
    """Take one piece that can only be in these legions, or else may be, for another kind."""
    for marker in range(LEGIONS_PER_SEAT):
        if has(markers, marker) and count(ledger.sure[marker], old):
            ledger.sure[marker] = add(remove(ledger.sure[marker], old), new)
            return
    best = -1
    for index in range(ledger.loose):
        places = ledger.places[index]
        if ledger.kinds[index] == old and places & markers and (best < 0 or not places & ~markers):
            best = index
    if best >= 0:
        ledger.kinds[best] = new


@routine
def _mend_lords(ledger: Record, marker: int, stack: int) -> None:
    """A legion shows a lord that it cannot hold, so the other lord there was misnamed."""
    for lord in (ANGEL, TITAN):
        other = TITAN + ANGEL - lord
        if count(stack, lord) > _most(ledger, marker, lord):
            _recast(ledger, ~(1 << marker), lord, other)
            _recast(ledger, 1 << marker, other, lord)


@routine
def _see(ledger: Record, marker: int, stack: int) -> None:
    lords = kinds_in(without(stack, ledger.sure[marker])) & (1 << ANGEL | 1 << TITAN)
    if lords:
        _name_lords(ledger, marker, lowest(lords))
        _mend_lords(ledger, marker, stack)
    news = without(stack, ledger.sure[marker])
    while news:
        # Pieces of a kind are alike, so the one with the fewest other places will do.
        best, fewest = -1, LEGIONS_PER_SEAT
        for index in range(ledger.loose):
            markers = ledger.places[index]
            if (
                ledger.kinds[index] == news & KIND
                and has(markers, marker)
                and popcount(markers) < fewest
            ):
                best, fewest = index, popcount(markers)
        if best >= 0:
            _pin(ledger, best, marker)
        news >>= WIDTH
        if news == 0:
            _conclude(ledger)


@routine
def _part(ledger: Record, marker: int, child: int, child_height: int) -> None:
    stack = ledger.sure[marker]
    ledger.hidden[marker] += height(stack) - child_height
    ledger.hidden[child], ledger.sure[marker] = child_height, 0
    if height(stack) > MAX_HEIGHT:
        stack = remove(remove(stack, TITAN), ANGEL)
        ledger.sure[marker], ledger.sure[child] = OLD_LORD, NEW_LORD
        ledger.hidden[marker] = ledger.hidden[child] = child_height - 1
    while stack:
        ledger.kinds[ledger.loose], ledger.places[ledger.loose] = stack & KIND, 1 << marker
        ledger.loose += 1
        stack >>= WIDTH
    for index in range(ledger.loose):
        if has(ledger.places[index], marker):
            ledger.places[index] |= 1 << child
    # The smaller part is ranked just before the larger, and so is guessed to be the weaker.
    rank = ledger.rank[marker]
    for other in range(LEGIONS_PER_SEAT):
        ledger.rank[other] += ledger.rank[other] > rank
    ledger.rank[child] = rank
    ledger.rank[marker if ledger.hidden[child] <= ledger.hidden[marker] else child] += 1


@routine
def _merge(ledger: Record, marker: int, into: int) -> None:
    ledger.sure[into] = join(ledger.sure[into], ledger.sure[marker])
    ledger.hidden[into] += ledger.hidden[marker]
    ledger.rank[into] = max(ledger.rank[into], ledger.rank[marker])
    ledger.sure[marker] = ledger.hidden[marker] = 0
    for index in range(ledger.loose):
        if has(ledger.places[index], marker):
            ledger.places[index] = ledger.places[index] & ~(1 << marker) | 1 << into
    _conclude(ledger)


@shared
def observe(mind: Record, what: int, legion: int, subject: int, part_height: int) -> None:
    ledger, marker = mind.ledgers[owner(legion)], legion % LEGIONS_PER_SEAT
    mind.stale |= 1 << owner(legion)
    if what == PARTED:
        _part(ledger, marker, subject % LEGIONS_PER_SEAT, part_height)
    elif what == MERGED:
        _merge(ledger, marker, subject % LEGIONS_PER_SEAT)
    elif what == GAINED:
        ledger.sure[marker] = add(ledger.sure[marker], subject)
    else:
        _see(ledger, marker, subject)
        if what != SHOWN:
            ledger.sure[marker] = remove(ledger.sure[marker], subject)


@routine
def _guess_seat(mind: Record, seat: int) -> None:
    """Fill the legions in the order of their ranks, each with the weakest pieces that fit."""
    mind.ledgers[MAX_SEATS] = mind.ledgers[seat]
    ledger = mind.ledgers[MAX_SEATS]
    _rename(ledger, OLD_LORD, TITAN)
    _rename(ledger, NEW_LORD, ANGEL)
    while ledger.loose:
        marker = lowest(ledger.places[0])
        for other in range(LEGIONS_PER_SEAT):
            if ledger.hidden[other] and ledger.rank[other] < ledger.rank[marker]:
                marker = other
        weakest, weakest_kind = 0, KIND_COUNT
        for index in range(ledger.loose):
            if has(ledger.places[index], marker) and ledger.kinds[index] < weakest_kind:
                weakest, weakest_kind = index, ledger.kinds[index]
        _pin(ledger, weakest, marker)
        _conclude(ledger)
    for marker in range(LEGIONS_PER_SEAT):
        mind.guess[seat * LEGIONS_PER_SEAT + marker] = ledger.sure[marker]


@routine
def update_guess(mind: Record) -> None:
    """Bring `mind.guess` up to date. It is exact for own legions and for one being fought."""
    while mind.stale:
        _guess_seat(mind, lowest(mind.stale))
        mind.stale &= mind.stale - 1
