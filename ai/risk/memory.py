"""`default` keeps the chains that it has searched, until something that they rest on changes.

A roll of the dice or a lot of armies changes a territory or two, so most chains still hold.
"""

from ...engine.bits import popcount
from ...engine.jit import Record, lean
from ...engine.risk.board import ADJACENT, MEMBERS, TERRITORIES
from ...engine.risk.state import held_by
from .mind import KEPT_CHAINS
from .search import View, search_chains


@lean
def take_in(view: View) -> int:
    """Note the position, and forget the chains that it outdates. Gives the bot's territories."""
    state, genes, mind = view
    changed_hands, outdates_all = 0, state.conquered != mind.conquered
    for seat in range(state.seats):
        held = held_by(state, seat)
        changed_hands |= held ^ mind.held[seat]
        # A chain that can eliminate a seat rests on all that the seat holds, cards included.
        fewest = min(popcount(held), popcount(mind.held[seat]))
        outdates_all |= (
            seat != state.mover and fewest <= genes.depth and held | mind.held[seat] != 0
        )
        mind.held[seat] = held
    mind.conquered = state.conquered
    changed = 0
    for territory in range(TERRITORIES):
        hostile = state.armies[territory] if state.owners[territory] != state.mover else 0
        changed |= int(hostile != mind.hostile[territory]) << territory
        mind.hostile[territory] = hostile
    for members in MEMBERS:
        if members & changed_hands:
            changed |= members
    forget(mind, -1 if outdates_all else changed)
    return mind.held[state.mover]


@lean
def forget(mind: Record, changed: int) -> None:
    for territory in range(TERRITORIES):
        if mind.rests_on[territory] & changed:
            mind.rests_on[territory] = mind.chain_counts[territory] = 0


@lean
def best_chain(view: View, mine: int, at: int, armies: int) -> tuple[float, int]:
    """The value of `armies` standing `at` a territory, and their target or NONE."""
    _, genes, mind = view
    for index in range(min(mind.chain_counts[at], KEPT_CHAINS)):
        chain = mind.chains[at, index]
        if chain.armies == armies:
            return chain.value, chain.target
    chain = mind.chains[at, mind.chain_counts[at] % KEPT_CHAINS]
    mind.looked_at = ADJACENT[at] | 1 << at
    chain.value, chain.target = search_chains(view, mine, at, float(armies), genes.depth)
    chain.armies = armies
    mind.chain_counts[at] += 1
    mind.rests_on[at] |= mind.looked_at
    return chain.value, chain.target
