"""Programs and referees through the real command. Each run starts Ray, so tests share runs."""

import json
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from tiltyard.ai.errors import InputError
from tiltyard.analytics.store.sql import connect
from tiltyard.evolution.inspect.replay import replay
from tiltyard.runner.catalogue import GAMES

ROOT = Path(__file__).parents[2]
TILTYARD = [sys.executable, "-m", "tiltyard.cli"]
PYTHON = f"{shlex.quote(sys.executable)} -S"
NEW_STYLE = f'referee = {{ command = "{PYTHON} referee.py new ACT", protocol = "brutaltester" }}\n'

pytestmark = pytest.mark.slow


def run(folder, *arguments):
    return subprocess.run([*TILTYARD, *arguments], cwd=folder, capture_output=True, text=True)


def rows(folder, query):
    with connect(folder / "run") as database:
        return database.sql(query).fetchall()


@pytest.fixture(scope="module")
def new_folder(tmp_path_factory):
    fakes = ROOT / "tests/runner/programs/fakes"
    return lambda: shutil.copytree(fakes, tmp_path_factory.mktemp("programs") / "my bots")


@pytest.fixture(scope="module")
def league(new_folder):
    folder = new_folder()
    shutil.copy(ROOT / "examples/ghost-python/bot.py", folder / "good bot.py")
    players = ["default", "random", f"good=cmd:{PYTHON} 'good bot.py'"]
    players += [f"bad=cmd:{PYTHON} bot.py crash", "quick"]
    flags = ["--games", "40", "--workers", "1", "--out", "run", "--json"]
    done = run(folder, "league", "ghost", *players, *flags)
    assert done.returncode == 0, done.stderr
    return folder, json.loads(done.stdout)


def game_between(folder, labels, stored):
    return rows(
        folder,
        f"""SELECT game_id FROM seats JOIN players USING (player_id) GROUP BY game_id
        HAVING list_sort(list(label)) = {sorted(labels)}
        AND game_id {"" if stored else "NOT"} IN (SELECT game_id FROM moves) ORDER BY game_id""",
    )[0][0]


def test_a_league_counts_a_programs_crashes_as_its_errors(league):
    folder, result = league
    errors = {standing["player"]: standing["errors"] for standing in result["standings"]}
    assert errors == {"default": 0, "quick": 0, "random": 0, "good": 0, "bad": 16}
    assert rows(folder, "SELECT DISTINCT rank, error FROM seats WHERE error IS NOT NULL") == [
        (2, "crashed: exited with status 3; stderr: out of ideas")
    ]


def test_tagged_stderr_lines_can_be_queried(league):
    found = rows(league[0], "SELECT value::INTEGER FROM notes WHERE key = 'links'")
    assert len(found) == 16
    assert all(21 <= links <= 105 for (links,) in found)  # between 7 to 15 factories


def test_a_failed_game_replays_with_its_error_and_stderr(league):
    folder, _ = league
    shown = run(folder, "replay", "run", str(game_between(folder, ["bad", "good"], True)))
    assert shown.returncode == 0
    for text in ("Turn 2:", "(no answer)", "Factory  0", "  out of ideas", "exited with status 3"):
        assert text in shown.stdout


def test_a_built_in_game_is_played_again_from_its_seed(league):
    folder, _ = league
    game = replay(folder / "run", game_between(folder, ["default", "quick"], False))
    assert len(game.turns) == game.length
    assert game.remarks == ["Played again from its seed, with the stored result."]
    with pytest.raises(InputError, match="40 games have ids up to 39"):
        replay(folder / "run", 40)


def test_a_bot_that_has_changed_is_said_to_have_changed(league, monkeypatch):
    folder, _ = league
    ghost = GAMES["ghost"]
    changed = replace(ghost.bots["default"], strategy=ghost.bots["random"].strategy)
    monkeypatch.setitem(ghost.bots, "default", changed)
    monkeypatch.setattr(type(ghost), "revision", "another")
    stored = replay(folder / "run", game_between(folder, ["default", "random"], True))
    assert len(stored.turns) == stored.length
    assert "default has changed since" in stored.remarks[-1]
    lost = replay(folder / "run", game_between(folder, ["default", "quick"], False))
    assert not lost.turns
    assert "have changed" in lost.remarks[-1]


def test_training_under_a_referee_gives_each_seat_its_genes_and_survives_a_rebuild(new_folder):
    folder = new_folder()
    (folder / "tune.toml").write_text(
        NEW_STYLE.replace("ACT", "fair")
        + f'command = "{PYTHON} bot.py report {{power}}"\nfiles = ["data/*"]\n'
        + 'build = "test -x data/tool"\n'
        + '[genes]\npower = { default = 20, min = 0, max = 100, type = "int" }\n'
    )
    (folder / "data").mkdir()
    (folder / "data/tool").touch(0o755)
    arguments = ["train", "tune.toml", "--games", "60", "--workers", "1", "--out", "run", "--json"]
    with subprocess.Popen(
        [*TILTYARD, *arguments], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as training:
        assert any(line.startswith(b"Run ") for line in iter(training.stderr.readline, b""))
        (folder / "bot.py").write_text("raise SystemExit('half built')")
        output, log = training.communicate()
    assert training.returncode == 0, log
    assert json.loads(output)["errors"] == 0
    seats = rows(
        folder,
        """SELECT game_id, score, genes.value, notes.value
        FROM seats JOIN genes USING (player_id) JOIN notes USING (game_id, seat)
        WHERE key = 'arguments'""",
    )
    assert len(seats) == 120
    assert all(score == gene and told == f"['{gene:g}']" for _, score, gene, told in seats)
    assert len({(game, score) for game, score, *_ in seats}) > 90
    refusal = run(folder, *arguments)
    assert refusal.returncode == 2
    assert "bot.py has changed" in refusal.stderr


def test_a_referee_that_fails_voids_the_whole_pair(new_folder):
    folder = new_folder()
    referee = f'{{ command = "{PYTHON} referee.py old by-seed", protocol = "brutaltester-old" }}'
    (folder / "x.toml").write_text(f"referee = {referee}\nmirrored = true\n[limits]\nreferee = 0.5")
    players = [f"cmd:env power={power} {PYTHON} bot.py wait" for power in (2, 1)]
    flags = ["--games", "20", "--workers", "1", "--out", "run", "--json"]
    done = run(folder, "match", "x.toml", *players, *flags)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    pairs = rows(
        folder,
        """SELECT count(*) FILTER (seed % 10 IN (1, 2, 3)), count(*) FILTER (ending = 'void')
        FROM games GROUP BY pair_id""",
    )
    assert (1, 2) in pairs
    assert all(void == 2 * bool(failed) for failed, void in pairs)
    assert result["voids"] == sum(void for _, void in pairs) == 20 - result["wins"]
    assert (result["losses"], result["errors"]) == (0, 0)


def test_a_run_in_which_most_games_fail_stops_early_and_says_why(new_folder):
    folder = new_folder()
    flags = ["--games", "100000", "--workers", "1", "--out", "run"]
    done = run(folder, "match", "ghost", "cmd:sh -c 'echo hello; sleep 60'", "random", *flags)
    assert done.returncode == 1
    assert "games failed" in done.stderr
    assert "'hello' does not start with" in done.stderr


@pytest.mark.parametrize(
    ("player", "message"),
    [
        ("cmd:./nothing", "cannot find the program"),
        ("cmd:./bot.py", "not executable"),
        (f"cmd:{PYTHON} bot.py {{depth}}", "unknown gene 'depth'"),
    ],
    ids=["missing", "no run bit", "unknown gene"],
)
def test_a_bad_command_fails_before_a_run_begins(new_folder, player, message):
    folder = new_folder()
    done = run(folder, "match", "ghost", "default", player)
    assert done.returncode == 2
    assert message in done.stderr
    assert not (folder / "runs").exists()


@pytest.mark.parametrize(
    ("mine", "seen"),
    [({"OMP_NUM_THREADS": "3"}, "3,,"), ({"MKL_NUM_THREADS": "2"}, "1,1,2")],
)
def test_the_users_thread_settings_reach_a_program(mine, seen, new_folder, monkeypatch):
    names = [f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL")]
    for name in names:
        monkeypatch.delenv(name, raising=False)
    for name, value in mine.items():
        monkeypatch.setenv(name, value)
    folder = new_folder()
    (folder / "env.sh").write_text(f"echo [TDATA] threads = ${',$'.join(names)} >&2")
    flags = ["--games", "2", "--workers", "1", "--out", "run"]
    run(folder, "match", "ghost", "cmd:sh env.sh", "random", *flags)
    assert rows(folder, "SELECT DISTINCT value FROM notes WHERE key = 'threads'") == [(seen,)]
