import numpy as np
import pytest

from tiltyard.ai.pentago.game import Pentago
from tiltyard.ai.pentago.kernel import choose
from tiltyard.ai.pentago.mind import new_mind
from tiltyard.engine.pentago import rules


@pytest.fixture(scope="session")
def game():
    return Pentago()


@pytest.fixture(scope="session")
def think(game):
    """A bot's `Choice` in a state."""

    def think(bot, state, **genes):
        player = game.players(game.batch([(bot, genes)], []))[0]
        return choose(new_mind(), state, player, np.zeros(1, np.uint64))

    return think


@pytest.fixture(scope="session")
def children():
    """The state after each legal move, by move."""

    def children(state):
        empty = rules.empty_cells(state)
        moves = [move for move in range(216) if empty >> move // 6 & 1]
        states = np.full(len(moves), state)
        for child, move in zip(states, moves, strict=True):
            rules.play(child, move)
        return dict(zip(moves, states, strict=True))

    return children


@pytest.fixture(scope="session")
def positions(children):
    """Seeded random states with a number of stones, in which the mover cannot win at once."""

    def positions(stones, wanted):
        rng, found = np.array([stones], np.uint64), []
        while len(found) < wanted:
            state = np.zeros(1, rules.STATE)[0]
            rules.start(state, rng, 0)
            while state["result"] == rules.UNFINISHED and state["turn"] < stones:
                rules.play(state, rules.random_move(state, rng))
            if state["result"] == rules.UNFINISHED and all(
                child["result"] != stones % 2 for child in children(state).values()
            ):
                found.append(state)
        return found

    return positions
