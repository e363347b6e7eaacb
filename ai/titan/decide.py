"""A bot's answer to any decision. It is given the public table and its own mind, never the game."""

from ...engine.jit import Record, shared
from ...engine.titan import state as s
from ...engine.titan.battlelands import DEFENDER
from ...engine.titan.legions import engaged
from .acquire import choose_spoils
from .carry import choose_carry
from .classic_battle import classic_placement
from .deduction import update_guess
from .default_battle import default_placement
from .engage import choose_engagement
from .exchange import prepare_exchange
from .genes import CLASSIC, RANDOM
from .maneuver import adopt, next_step
from .move import choose_move
from .parley import choose_flight, choose_terms
from .planner import prepare
from .random_bot import random_move, random_split, random_strike, random_terms
from .recruit import choose_muster, reinforce
from .split import choose_split, opening_split
from .strike import choose_strike
from .summon import choose_summon


@shared
def decide(table: Record, mind: Record, genes: Record, planner: Record) -> s.Action:
    phase, battle, at_random = table.phase, table.battle, genes.strategy == RANDOM
    if phase == s.MANEUVERING:
        if not mind.planned and not at_random:
            prepare(battle, genes, planner)
            if genes.strategy == CLASSIC:
                placement = classic_placement(planner, mind, genes)
            else:
                prepare_exchange(battle, genes, planner)
                placement = default_placement(battle, planner, mind, genes)
            adopt(battle, planner, mind, placement)
        return next_step(battle, mind, genes)
    if phase == s.CARRYING:
        return choose_carry(battle)
    if phase >= s.STRIKING:
        return random_strike(table, mind) if at_random else choose_strike(table, genes, planner)
    update_guess(mind)
    if phase == s.SPLITTING and table.turn == 1:
        return opening_split(table, mind)
    if phase == s.SPLITTING:
        return random_split(table, mind) if at_random else choose_split(table, mind, genes)
    if phase == s.MOVING:
        return random_move(table, mind) if at_random else choose_move(table, mind, genes)
    if phase == s.ENGAGING:
        return choose_engagement(table, mind, genes)
    if at_random and phase <= s.PARLEYING:
        return random_terms(table, mind)
    if phase == s.FLEEING:
        return choose_flight(table, mind, genes)
    if phase == s.PARLEYING:
        return choose_terms(table, mind, genes)
    if phase == s.SPOILS:
        return choose_spoils(table, mind, genes)
    if phase == s.MUSTERING:
        return choose_muster(table, mind, genes)
    if phase == s.REINFORCING:
        return reinforce(table, mind, engaged(table, DEFENDER))
    return choose_summon(table, mind, genes)
