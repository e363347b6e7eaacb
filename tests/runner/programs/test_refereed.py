import shlex
import sys

import pytest

from tiltyard.runner.programs.commands.parsing import parse_command
from tiltyard.runner.programs.games.refereed import RefereedGame
from tiltyard.runner.programs.settings import Limits, RefereeSettings

PROTOCOLS = {"new": "brutaltester", "old": "brutaltester-old", "json": "json"}
every_style = pytest.mark.parametrize("style", PROTOCOLS)


@pytest.fixture
def play(prepared, folder, ghost):
    def play(style, act, players, template="{SEED} {PLAYERS}", limits=None, **switches):
        text = f"{shlex.quote(sys.executable)} -S referee.py {style} {act}"
        text += f" {template}" if style == "json" else ""
        settings = RefereeSettings(command=text, protocol=PROTOCOLS[style], **switches)
        game = RefereedGame(settings, parse_command(text, folder).arguments, limits or Limits())
        prepared(game).check_node([bot for bot, _ in players])
        return game.play(ghost.batch(players, [42]))

    return play


def notes(results):
    return {(note.seat, note.turn, note.key): note.value for note in results.notes}


@every_style
@pytest.mark.parametrize("act", ["fair", "crlf", "flood", "spawn"])
def test_each_seat_plays_with_its_own_genes_and_ties_share_a_rank(play, fake, style, act):
    results = play(style, act, [fake("wait", power=power) for power in (2, 9, 2, 1)])
    assert results.ranks.tolist() == [[2, 1, 2, 4]]
    assert not results.faults
    assert results.ending_names[results.endings[0]] == "finished"


@pytest.mark.parametrize(("style", "seats"), [("new", 8), ("old", 10), ("json", 16)])
def test_a_full_table_is_ranked(play, fake, style, seats):
    results = play(style, "fair", [fake("wait", power=seat + 1) for seat in range(seats)])
    assert results.ranks.tolist() == [list(range(seats, 0, -1))]


@pytest.mark.slow
@every_style
@pytest.mark.parametrize("act", ["crash", "garbage", "binary"])
@pytest.mark.parametrize("seats", [2, 3])
def test_a_failed_bot_ranks_last_with_an_error(play, fake, style, act, seats):
    results = play(style, "fair", [fake(act), fake("wait", power=5), fake("wait")][:seats])
    assert [fault.seat for fault in results.faults] == [0]
    assert results.ranks.tolist() == [[seats, 1, 2][:seats]]
    assert results.ending_names[results.endings[0]] == "forfeit"


@pytest.mark.slow
@every_style
@pytest.mark.parametrize(
    ("act", "reason"),
    [
        ("crash", "exited with status 1; stderr: the referee is confused"),
        ("hang", "the referee hung"),
        ("mute", "the referee"),
        ("babble", "###End 0 0"),
        ("endless", "MiB"),
    ],
)
def test_a_failed_referee_voids_the_game(play, fake, style, act, reason):
    limits = Limits(referee=0.5 if act == "hang" else 60)
    results = play(style, act, [fake("wait", power=1), fake("wait")], limits=limits)
    assert results.ranks.tolist() == [[0, 0]]
    assert results.ending_names[results.endings[0]] == "void"
    assert reason in notes(results)[None, None, "void"]
    assert not results.faults
    assert len(results.transcripts) == 1


def test_a_launcher_passes_genes_on_letter_for_letter(play, fake, folder):
    style = "a b; $(touch hacked) `touch hacked` 'q' \"$HOME\" \\ *"
    results = play("new", "fair", [fake("report", "{style}", style=[style]), fake("wait")])
    assert notes(results)[0, None, "arguments"] == repr([style])
    assert notes(results)[0, None, "style"] == style
    assert not (folder / "hacked").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_a_launcher_caps_memory(play, fake):
    results = play("new", "fair", [fake("hog"), fake("wait")], limits=Limits(memory_mb=100))
    assert "MemoryError" in results.faults[0].error


def test_new_style_keeps_scores_parameters_tags_moves_and_stderr(play, fake):
    results = play("new", "fair", [fake("tags", power=87), fake("crash")])
    assert results.scores.tolist() == [[87, -1]]
    assert notes(results)[None, None, "flag-d"] == "seed=42"
    assert notes(results)[None, None, "map"] == "small"
    assert notes(results)[0, 7, "plan"] == "go left"
    assert results.transcripts[0].moves[:3] == [(0, b"MSG 87"), (1, b"WAIT"), (0, b"MSG 87")]
    assert results.transcripts[0].stderr[1] == "out of ideas\n"


def test_new_style_dialects_are_switches(play, fake):
    players = [fake("tags"), fake("crash")]
    results = play("new", "fair", players, seed="-seed {seed}", log=False, negative_is_error=False)
    assert notes(results) == {(None, None, "flag-seed"): "42"}
    assert not results.faults


def test_scores_do_not_count_if_the_referee_says_that_it_failed(play, fake):
    players = [fake("wait"), fake("crash")]
    assert "NullPointer" in notes(play("new", "fail-cause", players))[None, None, "void"]
    assert play("new", "bad-status", players).ranks.tolist() == [[0, 0]]
    assert play("new", "bad-status", players, check_exit_status=False).ranks.tolist() == [[1, 2]]


def test_old_style_gets_a_seed_only_on_request_and_a_warning_is_no_error(play, fake):
    players = [fake("wait"), fake("wait", power=1)]
    results = play("old", "no-newline", players)
    assert notes(results) == {(0, None, "warning"): "only a warning"}
    assert (results.ranks.tolist(), results.turns.tolist(), results.faults) == ([[2, 1]], [3], [])
    assert notes(play("old", "fair", players, seed="###Seed {seed}"))[None, None, "seed"] == "42"


def test_old_style_times_a_silent_bot_out(play, fake):
    results = play("old", "fair", [fake("wait"), fake("hang")], limits=Limits(turn=0.1))
    assert results.faults == [(0, 1, "timed out: no answer within 0.1 s")]
    assert results.ranks.tolist() == [[1, 2]]


def test_input_larger_than_a_pipe_reaches_a_reader_and_does_not_block_on_the_deaf(play, fake):
    results = play("old", "bulky", [fake("deaf"), fake("wait", power=1)])
    assert (results.ranks.tolist(), results.faults) == ([[2, 1]], [])


@pytest.mark.parametrize(
    "template",
    [
        "{SEED} {P1} {P2} {P3} {P4}",
        "%SEED% %P1% %P2%",
        "42 %ALL_PLAYERS%",
        "42 %DIR%/%P1%.exe %DIR%/%P2%.exe",
        "42 %DIR%/%ALL_PLAYERS%.exe",
        "42 ./%DIR%/%ALL_PLAYERS%/main",
        "42 bots/%P1%.exe ../bots/bot_%P2%.v2.exe",
        r"42 %DIR%\%P1%.exe %DIR%\%P2%.exe",
        "42 'python3 %DIR%/%P1%.py' 'java -jar %DIR%/%P2%.jar'",
    ],
)
def test_json_templates_of_both_tools_work_and_their_data_become_notes(play, fake, template):
    results = play("json", "fair", [fake("wait", power=1), fake("wait", power=4)], template)
    assert results.ranks.tolist() == [[2, 1]]
    assert notes(results) == {
        (None, None, "seed"): "42",
        (None, None, "map"): "small",
        (0, None, "points"): "1",
        (1, None, "points"): "4",
        (1, 2, "depth"): "6",
    }


def test_a_list_of_json_results_is_one_game(play, fake):
    results = play("json", "list", [fake("wait", power=1), fake("wait", power=4)])
    assert (results.ranks.tolist(), results.scores.tolist()) == ([[2, 1]], [[0, 2]])


@every_style
@pytest.mark.parametrize(("value", "advised"), [(17.5, True), (17, False)])
def test_a_bot_that_chokes_on_a_fraction_is_told_of_type_int(play, fake, style, value, advised):
    bot, _ = fake("slow-start", "{depth}ms", depth={"default": 15, "min": 9, "max": 40})
    player = (bot, {"depth": value})
    error = play(style, "fair", [player, fake("wait")]).faults[0].error
    assert ("depth=17.5" in error and 'type = "int"' in error) == advised
