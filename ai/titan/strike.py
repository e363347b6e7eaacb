"""Who strikes whom, and whether `default` takes a penalty in order to carry."""

from ...engine.bits import has, lowest, popcount
from ...engine.jit import Record, routine
from ...engine.titan.maneuver import contacts, hits_left
from ...engine.titan.masterboard import DIE
from ...engine.titan.pieces import KIND_COUNT, TITAN
from ...engine.titan.state import PIECES, STRIKE, Action
from ...engine.titan.strikes import NO_BLOW, Blow, blow, carry_targets, penalty, targets
from .genes import CLASSIC
from .values import ROUNDING, harm, mean_hits, piece_worth

# For `classic`, any likely kill comes before any number of hits.
_LIKELY_KILL = 1e6


@routine
def _stake(piece: Record, genes: Record) -> float:
    return genes.strike_titan_worth if piece.kind == TITAN else piece_worth(piece)


@routine
def _best_target(battle: Record, genes: Record, planner: Record) -> int:
    """Judge each enemy by the mean hits of all the pieces that can still strike it."""
    best, best_merit = 0, 0.0
    for enemy in range(PIECES):
        target, hits = battle.pieces[enemy], 0.0
        for piece in range(PIECES):
            if has(planner.targets[piece], enemy):
                dice, number = blow(battle, piece, enemy, True)
                hits += mean_hits(dice, number)
        if hits == 0:
            continue
        if genes.strategy != CLASSIC:
            merit = _stake(target, genes) * harm(
                target.power, hits_left(target), hits, genes.wound_weight
            )
        elif hits + ROUNDING >= hits_left(target):
            merit = _LIKELY_KILL + piece_worth(target)
        else:
            merit = hits
        if merit > best_merit:
            best, best_merit = enemy, merit
    return best


@routine
def _damage(piece: Record, genes: Record, hits: int) -> float:
    share = 1.0 if hits >= hits_left(piece) else genes.wound_weight * hits / piece.power
    return share * _stake(piece, genes)


@routine
def _blow_value(battle: Record, genes: Record, piece: int, enemy: int, used: Blow) -> float:
    """The exact mean damage of a blow, with its spare hits going to the best other enemy."""
    dice, hitting = used[0], (DIE + 1 - used[1]) / DIE
    others, value = carry_targets(battle, piece, enemy, used), 0.0
    likelihood = 1.0
    for _ in range(dice):
        likelihood *= hitting
    for hits in range(dice, 0, -1):
        spare, carried = hits - hits_left(battle.pieces[enemy]), 0.0
        for other in range(PIECES):
            if spare > 0 and has(others, other):
                carried = max(carried, _damage(battle.pieces[other], genes, spare))
        value += likelihood * (_damage(battle.pieces[enemy], genes, hits) + carried)
        likelihood *= hits / (dice - hits + 1) * (1.0 - hitting) / hitting
    return value


@routine
def _best_penalty(battle: Record, genes: Record, piece: int, enemy: int) -> Blow:
    best, others = NO_BLOW, contacts(battle, piece)
    while others:
        weaker = penalty(battle, piece, enemy, lowest(others))
        others &= others - 1
        if weaker[0]:
            rival = best if best[0] else blow(battle, piece, enemy, False)
            value = _blow_value(battle, genes, piece, enemy, weaker)
            if value > _blow_value(battle, genes, piece, enemy, rival):
                best = weaker
    return best


@routine
def choose_strike(table: Record, genes: Record, planner: Record) -> Action:
    """Pieces with one target go first, best first. Then the least piece strikes the best target."""
    battle, striker, striker_kind = table.battle, -1, 0
    for piece in range(PIECES):
        planner.targets[piece] = targets(table, piece)
        if popcount(planner.targets[piece]) == 1 and battle.pieces[piece].kind > striker_kind:
            striker, striker_kind = piece, battle.pieces[piece].kind
    if striker >= 0:
        return STRIKE, striker, lowest(planner.targets[striker]), 0, 0
    enemy, striker_kind = _best_target(battle, genes, planner), KIND_COUNT
    for piece in range(PIECES):
        if has(planner.targets[piece], enemy) and battle.pieces[piece].kind < striker_kind:
            striker, striker_kind = piece, battle.pieces[piece].kind
    if genes.strategy == CLASSIC:
        return STRIKE, striker, enemy, 0, 0
    dice, number = _best_penalty(battle, genes, striker, enemy)
    return STRIKE, striker, enemy, dice, number
