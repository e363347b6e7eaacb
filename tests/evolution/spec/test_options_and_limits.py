"""A referee's options and each player's time, from the experiment to the running process."""

import shutil
import sys
from pathlib import Path

import pytest

from tiltyard.ai.errors import InputError
from tiltyard.cli.flags import parse_limits
from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.spec.experiment import Experiment

PYTHON = f"{sys.executable} -S"
NAPPER = f"cmd:{PYTHON} bot.py nap 0.3"
# It tells what it was given on stderr, and then becomes the usual referee.
TELLING = """
import os, sys
told = {"argument": sys.argv.pop(1), "fog": os.getenv("fog"), "map": open(os.getenv("map")).read()}
print(*(f"[TDATA] {key} = {value}" for key, value in told.items()), sep="\\n", file=sys.stderr)
import referee
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    fakes = Path(__file__).parents[2] / "runner/programs/fakes"
    monkeypatch.chdir(shutil.copytree(fakes, tmp_path / "my bots"))


def referee(words, protocol):
    return {"command": f"{PYTHON} {words}", "protocol": protocol}


def prepared(text, *entrants, kind="match", **settings):
    Path("x.toml").write_text(text)
    return set_up(kind, Experiment.load("x.toml", entrants=entrants, **settings))


@pytest.mark.parametrize(
    ("words", "protocol"),
    [
        ("new fair", "brutaltester"),
        ("old fair", "brutaltester-old"),
        ("json fair {SEED} {PLAYERS}", "json"),
    ],
)
def test_options_reach_a_referee_as_arguments_variables_and_files(inline, words, protocol):
    Path("telling.py").write_text(TELLING)
    Path("small.map").write_text("3 by 3")
    Path("x.toml").write_text("[options]\nleague = 1\nfog = true")
    league, bot = "a b; $(x) {seed} {P1} {fog}", f"cmd:{PYTHON} bot.py wait"
    settings = {"referee": referee(f"telling.py --league={{league}} {words}", protocol)}
    settings["options"] = {"league": league, "map": "small.map"}
    run = inline("match", "x.toml", bot, bot, games=2, **settings)
    told = {note["key"]: note["value"] for note in run.notes}
    assert (told["argument"], told["fog"], told["map"]) == (f"--league={league}", "true", "3 by 3")


def test_an_option_identifies_the_run_and_is_remarked_on_without_a_placeholder():
    settings = {"referee": referee("referee.py new fair -league {league}", "brutaltester")}
    one, other = (
        prepared("", NAPPER, NAPPER, options=options, **settings)
        for options in ({"league": 1}, {"league": 1, "map-size": 2})
    )
    assert one.run_id != other.run_id
    assert (one.remarks, len(other.remarks)) == ([], 1)
    assert other.remarks[0].endswith("no {map-size}, so it gets that option only as $map_size.")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "unknown placeholder {league}.*--option"),
        ({"league": 1, "Seed": 2}, "Use --seeds"),
        ({"league": 1, "PATH": "x"}, "'PATH' cannot be one"),
        ({"league": 1, "P1": "x"}, "'P1' cannot be one"),
        ({"league": "\0"}, "NUL"),
    ],
)
def test_an_option_that_cannot_reach_the_referee_is_refused(options, message):
    settings = {"referee": referee("referee.py new fair -league {league}", "brutaltester")}
    with pytest.raises(InputError, match=message):
        prepared("", NAPPER, NAPPER, options=options, **settings)


@pytest.mark.slow
@pytest.mark.parametrize(
    "game", [{"game": "ghost"}, {"referee": referee("referee.py old fair", "brutaltester-old")}]
)
def test_one_program_loses_on_time_only_under_its_shorter_limit(inline, game):
    Path("x.toml").write_text("limits = { grace = 0 }\n" + 'game = "ghost"' * ("game" in game))
    limits = parse_limits(["turn=0.05", "v1.2.turn=20"])
    entrants = f"v1.2={NAPPER}", f"hasty={NAPPER}"
    run = inline("match", "x.toml", *entrants, games=2, limits=limits, referee=game.get("referee"))
    errors = {(seat["player_id"], seat["error"]) for seat in run.seats}
    assert errors == {(0, None), (1, "timed out: no answer within 0.05 s")}


def test_a_flag_changes_one_limit_and_keeps_the_files_others():
    text = (
        'game = "ghost"\n[limits]\nturn = 1\nplayers.a = { turn = 2, game = 9 }\nplayers.b.turn = 3'
    )
    flags = parse_limits(["a.Turn=4", "first-turn=5"])
    setup = prepared(text, f"a={NAPPER}", f"b={NAPPER}", f"c={NAPPER}", limits=flags)
    assert [p.bot.limits for p in setup.players] == [{"turn": 4, "game": 9}, {"turn": 3}, {}]
    assert setup.identity["limits"] == {"first_turn": 5, "turn": 1}


def test_a_players_limits_identify_that_player_and_no_other():
    def identity(turn):
        text = f'game = "ghost"\n[limits.players.b]\nturn = {turn}'
        return prepared(text, f"a={NAPPER}", f"b={NAPPER}", kind="league").identity

    one, other = identity(1), identity(2)
    assert "limits" not in one
    assert [a == b for a, b in zip(one["players"], other["players"], strict=True)] == [True, False]


def test_limits_that_would_do_nothing_do_not_pass_in_silence():
    players, own = (f"a={NAPPER}", f"b={NAPPER}"), {"players": {"a": {"turn": 1}}}
    timer = referee("referee.py new fair", "brutaltester")
    with pytest.raises(InputError, match="keeps their time itself"):
        prepared("", *players, referee=timer, limits=own)
    for setup, words in [
        (prepared("", *players, referee=timer, limits={"turn": 1}), "keeps the bots' time itself"),
        (prepared('game = "ghost"\nlimits.players.c.turn = 1', *players), "unknown player 'c'"),
        (prepared('game = "ghost"', "default", "quick", limits={"turn": 1}), "none is playing"),
    ]:
        (remark,) = setup.remarks
        assert words in remark
