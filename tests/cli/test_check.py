"""What `check` says about the values, flags and placeholders that reach programs and referees."""

import json
import shlex
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tiltyard.ai.errors import InputError
from tiltyard.cli.main import app

PYTHON = f"{shlex.quote(sys.executable)} -S"
# Plays both bots, and takes `-seed` but not `-d`.
REFEREE = """
while [ $# -gt 0 ]; do
    case $1 in
        -p?) bots="$bots $2" ;;
        -seed | -l) ;;
        *) echo "Unrecognized option: $1" >&2; exit 1 ;;
    esac
    shift 2
done
for bot in $bots; do $bot || echo -1; done
"""
SEEDED = 'referee = { command = "sh referee.sh", seed = "-seed {seed}" }\n'
DEPTH = "[genes]\ndepth = { default = 15, min = 9, max = 40 }\n"


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(keys, bot="echo 1", arguments="", referee=REFEREE, status=0):
        Path("referee.sh").write_text(referee)
        Path("bot.sh").write_text(bot)
        Path("x.toml").write_text(f"command = {json.dumps(f'sh bot.sh {arguments}')}\n{keys}")
        done = CliRunner().invoke(app, ["check", "x.toml"], catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done.output

    return run


def test_it_shows_what_the_program_was_given(check):
    genes = DEPTH + 'greed = 2.0\n"Wall[0][1]" = 90'
    arguments = "-d{depth} {greed} {Wall[0][1]} {Wall_0_1}"
    bot = 'test "$3 $4 $Wall_0_1" = "90 90 90" && echo 1'
    assert check(SEEDED + genes, bot, arguments).splitlines() == [
        "OK: default followed the protocol through a whole game.",
        "Command: sh bot.sh -d15 2.0 90 90",
        "Environment: depth=15 greed=2.0 Wall_0_1=90 TILTYARD_SEED=0 TILTYARD_SEAT=0",
    ]


def test_it_is_short_when_all_is_well_and_complete_when_not(check, capfd):
    keys = SEEDED + 'build = "seq 500"\n[genes]\n' + "".join(f"g{n} = 1\n" for n in range(300))
    brief = check(keys) + "".join(capfd.readouterr())
    assert len(brief.splitlines()) == 3
    assert len(brief) < 400
    assert "g299=1" in check(keys, "exit 1", status=1)


def test_a_failed_build_shows_its_output(check):
    with pytest.raises(InputError, match="status 3:\n42"):
        check(SEEDED + 'build = "expr 6 + 36 >&2; exit 3"')


def test_a_warning_on_every_turn_is_shown_once(check):
    referee = "for n in 1 1 1 1 2 3 4 5; do echo \"###Error 0 odd $n\"; done; echo '###End 0 1'"
    keys = 'referee = { command = "sh referee.sh", protocol = "brutaltester-old" }'
    assert check(keys, referee=referee).splitlines()[3:] == [
        "Warning: odd 1 (4 times)",
        "Warning: odd 2",
        "Warning: odd 3",
        "And 2 more warnings.",
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("parser", "gene", "warns"),
    [
        ("int", "max = 40", True),
        ("int", "max = 15", True),
        ("float", "max = 40", False),
        ("int", 'max = 40, type = "int"', False),
        ("int", "max = 40, tune = false", False),
    ],
)
def test_it_finds_a_float_that_the_program_reads_as_an_int(check, parser, gene, warns):
    genes = DEPTH.replace("max = 40", gene) + "greed = { default = 1, min = 0, max = 2 }"
    said = check(SEEDED + genes, f"{PYTHON} -c \"{parser}('$depth'); print(1)\"")
    assert said.startswith("OK")
    warning = said.partition("Warning")[2]
    assert ('type = "int"' in warning, "depth=" in warning) == (warns, warns)
    assert "greed" not in warning


@pytest.mark.parametrize("referee", [REFEREE, "echo 'usage: referee -p1 BOT -p2 BOT -seed N'"])
def test_a_referee_that_rejects_the_seed_flag_gets_the_setting_named(check, referee):
    said = check('referee = { command = "sh referee.sh" }', referee=referee, status=1)
    assert 'seed = "-seed {seed}"' in said


def test_a_referee_that_rejects_the_log_flag_gets_that_setting_named(check):
    assert "log = false" in check(SEEDED, referee=REFEREE.replace(" | -l", ""), status=1)


def test_a_referee_that_got_as_far_as_its_log_is_not_told_about_flags(check):
    referee = 'shift 7; echo {} > "$1"; exit 1'
    said = check('referee = { command = "sh referee.sh" }', referee=referee, status=1)
    assert "status 1" in said
    assert "-d" not in said


@pytest.mark.parametrize(
    ("words", "protocol", "cause"),
    [
        ("%P1% %P2% %LEAGUE%", "psyleague", "unknown placeholder %LEAGUE%"),
        ("%P1% %P2% logs/%p3%.txt", "psyleague", "unknown placeholder %p3%"),
        ("%P1% %P2% %SRC%.cpp", "psyleague", "%SRC%.*cmd_bot_setup"),
        ("{P0} {P1} {P2}", "cgarena", "unknown placeholder {P0}"),
        ("{PLAYERS} --map={map}", "cgarena", "unknown placeholder {map}"),
        ("{PLAYERS} {DIR}/a", "cgarena", "{DIR}.*cmd_run"),
        ("%DIR%", "brutaltester", "%DIR%"),
    ],
)
def test_an_unknown_placeholder_of_a_referee_is_refused(check, words, protocol, cause):
    with pytest.raises(InputError, match=cause):
        check(f'referee = {{ command = "sh referee.sh {words}", protocol = "{protocol}" }}')


@pytest.mark.parametrize(
    ("keys", "arguments", "cause"),
    [
        (SEEDED, "{DIR}/source.txt", "{DIR}.*cmd_run"),
        (SEEDED, "%DIR%/%NAME%.py", "%DIR%"),
        (SEEDED, "-s%SEED%", "TILTYARD_SEED"),
        (SEEDED, "-d{depht}", "Did you mean 'depth'"),
        (SEEDED + 'build = "echo %SRC%.cpp"\n', "", "`build` holds %SRC%"),
        (SEEDED.replace("{seed}", "{seed} -l {LEAGUE}"), "", "{LEAGUE}"),
    ],
)
def test_an_unknown_placeholder_elsewhere_is_refused(check, keys, arguments, cause):
    with pytest.raises(InputError, match=cause):
        check(keys + DEPTH, arguments=arguments)
