import contextlib

import numpy as np
import pytest

from tiltyard.ai.errors import InputError
from tiltyard.ai.protocol import Breach, play_out
from tiltyard.ai.titan import words
from tiltyard.ai.titan.game import Titan
from tiltyard.engine.titan.pieces import KIND_COUNT, STOCK
from tiltyard.engine.titan.stacks import unstack
from tiltyard.runner.programs.games.hosted import HostedGame
from tiltyard.runner.programs.settings import Limits


def table(seats, seed):
    titan = Titan()
    return titan.table(titan.batch([("random", {})] * seats, [seed], {"max_turns": 15}), 0)


def test_only_its_owner_is_told_what_a_split_holds():
    referee, _ = table(2, 1)
    (seat,) = referee.waiting()
    referee.answer(seat, f" SPLIT {seat}.1  titan,OGRE,Ogre,Centaur\r".encode())
    assert f"shown {seat}.2 Ogre,Ogre,Centaur,Titan".encode() in referee.prompt(seat)
    told = referee.prompt(1 - seat)
    assert f"parted {seat}.1 {seat}.2 4".encode() in told
    assert b"shown" not in told


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"done", "opening split"),
        (b"flee", "answers to `go split` are: done, split"),
        (b"split 0.1", "takes 2 more words"),
        (b"split 9.1 Ogre,Ogre", "not a legion"),
        (b"split 0.1 Orc", "not a kind of piece"),
        (b"split 0.1 " + b",".join([b"Ogre"] * 20), "more than 7 pieces"),
        (b"step -1 A1", "not the number of a piece"),
    ],
)
def test_a_breach_names_its_cause(line, cause):
    referee, _ = table(2, 1)
    with pytest.raises(Breach, match=cause):
        referee.answer(referee.waiting()[0], line)
    assert referee.outcome().ending == "forfeit"


def garbled(dice, answer):
    """Another verb, or the same with one word changed, in words that the parser knows."""
    name, *fields = answer.decode().split()
    if not fields or dice.random() < 0.3:
        name, fields = dice.choice(list(words.ACTIONS)), []
    codecs = words.ACTIONS[name][1]
    fresh = [dice.choice(getattr(codec, "names", ["-", "3", "Ogre,Ogre"])) for codec in codecs]
    if fields:
        place = dice.integers(len(fields))
        fields[place] = fresh[place]
    return " ".join([name, *(fields or fresh)]).encode()


def test_a_game_survives_wrong_answers_at_any_decision():
    dice = np.random.default_rng(0)
    for seed in range(12):
        referee, speakers = table(6, seed)
        while waiting := referee.waiting():
            answer = speakers[waiting[0]].answer(iter(referee.prompt(waiting[0]).splitlines()))
            with contextlib.suppress(Breach):
                wrong = dice.random() < 0.015
                referee.answer(waiting[0], garbled(dice, answer) if wrong else answer)
        game = referee.game
        held = [kind for stack in game.stacks for kind in unstack(stack)]
        in_play = np.bincount(np.array(held, int), minlength=KIND_COUNT)
        assert (in_play + game.graveyard + game.table.stock).tolist() == STOCK.tolist()


def test_the_others_play_on_without_a_seat_that_forfeits():
    referee, speakers = table(3, 2)
    (seat,) = referee.waiting()
    referee.forfeit(seat)
    assert {move.seat for move in play_out(referee, speakers)} == {0, 1, 2} - {seat}
    scores = referee.outcome().scores
    assert scores[seat] == 0 < sorted(scores)[1]


def test_a_bot_says_which_line_of_a_prompt_it_cannot_read():
    _, speakers = table(2, 1)
    with pytest.raises(InputError, match="hello"):
        speakers[0].answer(iter([b"hello"]))


def test_every_move_of_a_timed_search_is_stored():
    titan = Titan()
    batch = titan.batch([("classic", {"seconds": 0.001}), ("random", {})], range(4))
    results = HostedGame(titan, Limits()).play(batch)
    assert [transcript.game for transcript in results.transcripts] == [0, 1, 2, 3]
    referee, _ = titan.table(batch, 3)
    for move in results.transcripts[3].moves:
        referee.answer(*move)
    assert list(referee.outcome().scores) == results.scores[3].tolist()
