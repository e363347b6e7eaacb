import pytest

from tiltyard.ai.errors import InputError
from tiltyard.ai.protocol import Breach
from tiltyard.runner.programs.games.hosted import HostedGame
from tiltyard.runner.programs.settings import Limits

EMPTY = b"." * 36


def mean_score(game, first, second, seeds):
    as_white = game.play(game.batch([first, second], seeds)).scores[:, 0]
    as_black = game.play(game.batch([second, first], seeds)).scores[:, 1]
    return (as_white.mean() + as_black.mean()) / 2


@pytest.mark.slow
def test_classic_beats_random(game):
    assert mean_score(game, ("classic", {}), ("random", {}), range(10)) >= 0.9


@pytest.mark.slow
def test_default_beats_classic(game):
    assert mean_score(game, ("default", {}), ("classic", {}), range(10)) >= 0.9


def test_a_deeper_search_beats_a_shallow_one(game):
    assert mean_score(game, ("default", {}), ("default", {"nodes": 1}), range(40)) > 0.6


def test_every_game_against_a_clock_is_stored_as_it_was_played(game):
    batch = game.batch([("default", {"seconds": 0.001}), ("default", {})], range(4))
    results = HostedGame(game, Limits()).play(batch)
    assert [transcript.game for transcript in results.transcripts] == [0, 1, 2, 3]
    for index, moves, _ in results.transcripts:
        referee, _ = game.table(batch, index)
        for move in moves:
            referee.answer(*move)
        scores, turns, ending = referee.outcome()
        assert (list(scores), turns) == (results.scores[index].tolist(), results.turns[index])
        assert ending == results.ending_names[results.endings[index]]


def test_a_seat_is_told_its_colour_once_and_the_board_each_move(game):
    referee = game.referee(0, 2, {"opening_moves": 0})
    assert referee.prompt(0) == b"w\n" + EMPTY + b"\n"
    referee.answer(0, b"0 0 TL TR")
    assert referee.prompt(1) == b"b\n...w" + EMPTY[4:] + b"\n"
    referee.answer(1, b"0 0 br bl 1\r")
    assert referee.prompt(0) == b"b..w" + EMPTY[4:] + b"\n"
    assert referee.describe().splitlines()[:2] == ["  0 1 2 | 3 4 5", "0 b . . | w . ."]


@pytest.mark.parametrize(
    ("line", "reason"),
    [(b"0 3 TL TR", "taken"), (b"0 0 TL TL", "two different"), (b"0 0 TL TR 0", "such as")],
)
def test_an_illegal_move_forfeits_and_is_told_why(game, line, reason):
    referee = game.referee(0, 2, {"opening_moves": 0})
    referee.answer(0, b"0 0 TL TR")
    with pytest.raises(Breach, match=reason):
        referee.answer(1, line)
    assert not referee.waiting()
    assert referee.outcome() == ((1, 0), 1, "forfeit")


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        ([EMPTY], "first line"),
        ([b"w", b"..."], "36 characters"),
        ([b"b", b"wwwww.bbbb" + EMPTY[10:]], "is over"),
    ],
)
def test_a_bot_refuses_a_prompt_that_no_referee_sends(game, lines, reason):
    _, speakers = game.table(game.batch([("default", {})] * 2, [0]), 0)
    with pytest.raises(InputError, match=reason):
        speakers[0].answer(iter(lines))
