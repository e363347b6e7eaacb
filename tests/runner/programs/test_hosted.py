import signal
import sys
from dataclasses import replace

import numpy as np
import psutil
import pytest

from tiltyard.runner.programs.bot import ProgramBot
from tiltyard.runner.programs.processes import process

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and a subreaper")


def notes(results, seat):
    return {note.key: note.value for note in results.notes if note.seat == seat}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("act", "error"),
    [
        ("crash", "crashed: exited with status 3; stderr: out of ideas"),
        ("segfault", "crashed: killed by signal 11"),
        ("quit", "crashed: exited with status 0"),
        ("close", "crashed: closed its output"),
        ("spawn-crash", "crashed: exited with status 3"),
        ("hang", "timed out: no answer within 0.05 s"),
        ("spin", "timed out"),
        ("freeze", "timed out"),
        ("stderr-move", "timed out"),
        ("flood-for-ever", "timed out"),
        ("no-newline", "timed out: no answer within 0.05 s; it wrote 'WAIT' without a newline"),
        ("garbage", "illegal move: "),
        ("binary", r"bad output: 'MSG \xff\xfe' is not UTF-8"),
        ("endless", "bad output: a line of over 1 MiB"),
    ],
)
def test_misbehaviour_loses_the_game_and_says_why(host, ghost, fake, act, error):
    batch = replace(ghost.batch([fake("wait"), fake(act)], [7]), game_ids=np.array([3000]))
    results = host().play(batch)
    (fault,) = results.faults
    assert (fault.game, fault.seat) == (0, 1)
    assert fault.error.startswith(error)
    assert fault.error.isprintable()
    assert results.ranks.tolist() == [[1, 2]]
    assert [move.seat for move in results.transcripts[0].moves] == [0, 1, 0, 1]


@pytest.mark.parametrize("act", ["crlf", "deaf", "flood", "spawn"])
def test_bad_manners_cost_nothing(host, ghost, fake, act):
    results = host(turn=1).play(ghost.batch([fake(act), fake("wait")], [7]))
    assert not results.faults
    assert results.turns.tolist() == [200]
    assert ("warning" in notes(results, 0)) == (act == "deaf")
    assert {move.line for move in results.transcripts[0].moves} == {b"WAIT"}


def test_only_the_tail_of_stderr_is_kept(host, ghost, fake):
    results = host(turn=1).play(ghost.batch([fake("flood"), fake("wait")], [7]))
    tail = results.transcripts[0].stderr[0]
    assert tail.endswith("flood \nthe end\n")
    assert len(tail) == 8192


def test_two_players_at_fault_draw(host, ghost, fake):
    results = host().play(ghost.batch([fake("crash"), fake("garbage")], [7]))
    assert [fault.seat for fault in results.faults] == [0, 1]
    assert results.ranks.tolist() == [[1, 1]]


def test_moves_are_kept_for_a_sample_of_the_clean_games(host, ghost, fake):
    batch = ghost.batch([fake("wait"), ("default", {})], range(4))
    results = host().play(replace(batch, game_ids=np.array([999, 1000, 1024, 1025])))
    assert [transcript.game for transcript in results.transcripts] == [0, 2]


def test_fixtures_without_a_program_play_as_in_the_kernel(host, ghost, fake):
    batch = ghost.batch([("default", {}), ("random", {}), fake("wait", power=3)], range(5))
    seats = np.array([[2, 0], [0, 1], [1, 2], [1, 0], [0, 1]], np.int32)
    mixed = host().play(replace(batch, seats=seats))
    plain = ghost.play(replace(batch, seats=seats % 2))
    assert mixed.scores[[1, 3, 4]].tolist() == plain.scores[[1, 3, 4]].tolist()
    assert mixed.ranks[0].tolist() == [2, 1]
    kept = {transcript.game: transcript.moves for transcript in mixed.transcripts}
    assert kept[4] == plain.transcripts[2].moves
    assert kept[0][0].line == b"MSG 3"


def test_genes_arrive_as_single_arguments_and_as_variables(host, ghost, fake, folder):
    style = "a b; $(touch hacked) '{power}'"
    player = fake("report", "{style}", "-p={power}", "{other}", power=2.5, style=[style])
    said = notes(host().play(ghost.batch([fake("wait"), player], [9])), 1)
    assert said["arguments"] == repr([style, "-p=2.5", "{other}"])
    assert (said["power"], said["style"]) == ("2.5", style)
    assert (said["TILTYARD_SEED"], said["TILTYARD_SEAT"]) == ("9", "1")
    assert not (folder / "hacked").exists()


def test_programs_do_not_inherit_blocked_signals(host, ghost, fake):
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        results = host().play(ghost.batch([fake("report"), fake("wait")], [9]))
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
    assert notes(results, 0)["blocked"] == "0"


def test_tagged_stderr_lines_become_notes(host, ghost, fake):
    results = host().play(ghost.batch([fake("tags"), fake("tags")], [9]))
    assert {note[1:] for note in results.notes} == {
        (None, None, "map", "small"),
        *((seat, 7, "plan", "go left") for seat in (0, 1)),
        *((seat, None, "n", "4") for seat in (0, 1)),
    }
    assert len(results.notes) == 5


@linux_only
def test_memory_can_be_capped(host, ghost, fake):
    batch = ghost.batch([fake("hog"), fake("wait")], [7])
    (fault,) = host(memory_mb=100, turn=20).play(batch).faults
    assert "capped at 100 MB; stderr: MemoryError" in fault.error
    assert not host(memory_mb=400, turn=20).play(batch).faults


def test_an_answer_within_the_grace_period_counts(host, ghost, fake):
    batch = ghost.batch([fake("nap", 1), ("default", {})], [7])
    assert not host(turn=0.05, grace=5).play(batch).faults
    assert host(turn=0.05, grace=0).play(batch).faults


@pytest.mark.slow
@linux_only
def test_the_first_clock_waits_a_while_for_a_program_to_begin_reading(host, ghost, fake):
    game = host(first_turn=0.1, start_up=5)
    assert not game.play(ghost.batch([fake("slow-start", 1), fake("wait")], [7])).faults
    assert game.play(ghost.batch([fake("dawdle", 3), fake("wait")], [7])).faults
    game = host(first_turn=0.1, start_up=0.1)
    (fault,) = game.play(ghost.batch([fake("deaf-mute"), ("random", {})], [7])).faults
    assert fault.error.endswith("it has not read its input")


def test_quick_answers_add_up_on_the_clock_for_the_whole_game(host, ghost, fake):
    results = host(game=0.2, turn=1).play(ghost.batch([fake("dawdle", 0.008), fake("wait")], [7]))
    assert results.faults == [(0, 0, "timed out: used up its 0.2 s for the game")]
    assert 10 < results.turns[0] < 200


@pytest.mark.slow
@linux_only
def test_a_starved_program_does_not_lose_on_time(host, ghost, fake, crowded_cpu):
    batch = ghost.batch([fake("think-meekly", 0.015), ("default", {})], [7])
    results = host(turn=0.05, grace=0).play(batch)
    assert results.seconds[0] > 0.2
    assert not results.faults
    assert results.ranks.tolist() == [[2, 1]]


@linux_only
def test_endless_starvation_voids_the_game(host, ghost, fake, crowded_cpu, monkeypatch):
    monkeypatch.setattr(process, "STARVED_FACTOR", 0)
    monkeypatch.setattr(process, "STARVED_SECONDS", 0.5)
    results = host(turn=5).play(ghost.batch([fake("think-meekly", 4), ("default", {})], [7]))
    assert results.ranks.tolist() == [[0, 0]]
    assert not results.faults
    assert "too busy" in notes(results, None)["void"]


def test_a_program_that_cannot_start_voids_the_game(host, ghost, fake):
    results = host().play(
        ghost.batch([fake("wait"), (ProgramBot("x", command=("./gone",)), {})], [7])
    )
    assert results.ending_names[results.endings[0]] == "void"
    assert "could not start ./gone" in notes(results, None)["void"]


@linux_only
def test_a_grandchild_in_its_own_session_ends_with_its_game(host, ghost, fake):
    results = host(turn=1).play(ghost.batch([fake("spawn"), fake("wait")], [7]))
    assert not psutil.pid_exists(int(notes(results, 0)["grandchild"]))
