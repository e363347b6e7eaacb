import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiltyard.ai.plugin import Bot, Breach, GameError, TurnGame, choice, gene
from tiltyard.ai.protocol import play_out
from tiltyard.runner.programs.games.hosted import HostedGame
from tiltyard.runner.programs.settings import Limits


class Dice(TurnGame):
    """Each seat in turn rolls or passes, six times in all, and sees only its own total."""

    name = "dice"
    max_seats = 3
    genes = {"nerve": gene(0.5, 0, 1, "Chance to roll"), "seconds": gene(1, 0, 9, "No clock")}  # noqa: RUF012
    other_bots = (Bot("fixed", genes={"nerve": choice("pass", ("roll", "pass"), "Its move")}),)

    def start(self, seats, options, rng):
        return {"totals": [0] * seats, "turn": 0}

    def to_move(self, position):
        return position["turn"] % len(position["totals"])

    def moves(self, position):
        return ["roll", "pass"] if position["turn"] < 6 else []

    def after(self, position, move, rng):
        position["totals"][self.to_move(position)] += rng.randint(1, 6) * (move == "roll")
        position["turn"] += 1
        return position

    def scores(self, position):
        return position["totals"]

    def view(self, position, seat):
        return position["totals"][seat]

    def choose(self, turn):
        if turn.bot == "fixed":
            return turn.genes["nerve"]
        return "roll" if turn.rng.random() < turn.genes["nerve"] else "pass"


@given(
    st.lists(st.sampled_from(list(Dice().bots)), min_size=2, max_size=3),
    st.lists(st.integers(0, 2**31 - 2), min_size=1, max_size=4),
)
def test_a_game_follows_from_its_seed_and_players_in_any_batch(bots, seeds):
    game, players = Dice(), [(bot, {}) for bot in bots]
    for seed, scores in zip(seeds, game.play(game.batch(players, seeds)).scores, strict=True):
        referee, speakers = game.table(game.batch(players, [seed]), 0)
        play_out(referee, speakers)
        assert referee.outcome() == (tuple(scores), 6, "finished")


def test_each_bot_has_its_own_genes_and_each_seed_its_own_dice():
    game = Dice()
    scores = game.play(game.batch([("default", {"nerve": 1}), ("fixed", {})], range(20))).scores
    assert not scores[:, 1].any()
    assert scores[:, 0].min() >= 3
    assert len(set(scores[:, 0])) > 1


def test_a_prompt_shows_only_the_view_and_an_illegal_answer_loses():
    referee = Dice().referee(0, 3, {})
    referee.answer(0, b" roll\r")
    assert referee.prompt(1) == b'{"seat": 1, "view": 0, "moves": ["roll", "pass"]}\n'
    with pytest.raises(Breach, match="not among"):
        referee.answer(1, b"\xff")
    assert (referee.waiting(), referee.outcome()) == ([], ((1, 0, 1), 1, "forfeit"))


def test_only_a_declared_gene_turns_on_a_clock():
    game = Dice()
    batch = game.batch([("default", {}), ("random", {})], [0])
    unsampled = replace(batch, game_ids=batch.game_ids + 3)
    assert not HostedGame(game, Limits()).play(unsampled).transcripts
    game.clock_gene = "seconds"
    assert HostedGame(game, Limits()).play(unsampled).transcripts


@pytest.mark.parametrize(
    ("method", "wrong", "said"),
    [
        ("choose", lambda *_: "fly", "`choose` gave 'fly'"),
        ("choose", lambda *_: 1 / 0, "ZeroDivisionError"),
        ("moves", lambda *_: [1, 2], "`moves` gave 1"),
        ("moves", lambda *_: ["a\nb"], "a line of text"),
        ("moves", lambda *_: ["roll", "pass"], "not over after 50 turns"),
        ("to_move", lambda *_: 2, "`to_move` gave 2"),
        ("view", lambda *_: {1, 2}, "JSON"),
        ("scores", lambda *_: [1], "2 finite numbers"),
        ("scores", lambda *_: [1, math.nan], "2 finite numbers"),
    ],
)
def test_a_mistake_in_the_rules_is_named_with_its_seed(method, wrong, said):
    game = type("Wrong", (Dice,), {method: wrong, "max_turns": 50})()
    with pytest.raises(GameError, match=f"(?s)dice failed with seed 7.*{said}"):
        game.play(game.batch([("default", {})] * 2, [7]))
