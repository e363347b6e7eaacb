"""What the commands print, and their exit status."""

import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
from scipy import stats

from tiltyard.web.query_process import Limits, answer

MATCH_KEYS = {"games", "wins", "draws", "losses", "score", "score_low", "score_high", "elo"}
MATCH_KEYS |= {"elo_low", "elo_high", "errors", "games_per_second"}


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_games_lists_games_bots_and_genes(command):
    assert "default, champion, quick, random" in command("games")
    assert "enemy_attack_cost" in command("games", "ghost")
    described = strict_json(command("games", "ghost", "--json"))
    assert described["bots"]["default"]["genes"]["enemy_attack_cost"]["default"] == 8


def test_ghost_trains_and_its_champion_plays_a_match(command, shared_ray):
    arguments = ["train", "ghost", "--bot", "quick", "--optimizer", "genetic", "--games", 600]
    trained = strict_json(command(*arguments, "--json"))
    assert trained["games"] == 600
    assert trained["verification"].keys() >= MATCH_KEYS
    assert strict_json(Path(trained["champion"]).read_text())["bot"] == "quick"
    assert "No gain is proven" in command(*arguments)
    arguments = ["match", "ghost", trained["champion"], "random", "--games", 40]
    sweep = strict_json(command(*arguments, "--json"))
    assert sweep.keys() >= MATCH_KEYS
    assert "verdict" not in sweep
    assert (sweep["wins"], sweep["score"]) == (40, 1)
    wilson = stats.binomtest(20, 20).proportion_ci(method="wilsoncc")  # a sample is a pair
    assert sweep["score_low"] == pytest.approx(wilson.low)
    assert "champion against random: " in command(*arguments)


def test_an_sprt_gives_its_verdict(command, shared_ray):
    arguments = ["match", "ghost", "random", "quick", "--sprt", -5, 20]
    result = strict_json(command(*arguments, "--json"))
    assert (result["verdict"], result["llr"] < -2.94) == ("rejected", True)
    assert "SPRT rejected" in command(*arguments)


def test_labels_stay_text_in_a_table_a_spreadsheet_and_json(command, shared_ray):
    label = '@SUM(1) "x",\x1b[2J[bold]'
    table = command("league", "ghost", f"{label}=quick", "random", "--games", 20, "--out", "run")
    query = "sql", "run", "SELECT label, -1 AS n, 'nan'::DOUBLE AS x FROM leaderboard LIMIT 1"
    for text in (table, command(*query)):
        assert '@SUM(1) "x",\\x1b[2J[bold]' in text
    rows = list(csv.reader(io.StringIO(command(*query, "--format", "csv"))))
    assert rows == [["label", "n", "x"], [f"'{label}", "-1", "nan"]]
    assert strict_json(command(*query, "--format", "json")) == [
        {"label": label, "n": -1, "x": None}
    ]
    assert strict_json(command("sql", "run", "FROM intake", "--format", "json")) == []
    (run,) = strict_json(command("sql", "run", "FROM runs", "--format", "json"))
    assert (run["status"], run["format"]) == ("finished", 3)
    assert "seats" in command("sql", "run", "SELECT * FROM seets", status=2)
    assert "Conversion" in command("sql", "run", "SELECT ending::INT FROM games", status=2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train gost", "Did you mean 'ghost'?"),
        ("train ghost --bot random", "no genes to tune"),
        ("train ghost --games 2", "Raise --games"),
        ("train ghost --workers 0", "workers is 0"),
        ("train ghost --option size", "KEY=VALUE"),
        ("train ghost --out ftp://x", "use a folder, s3://"),
        ("match ghost default", "from 2 to 256 players"),
        ("match ghost default quik", "Did you mean 'quick'?"),
        ("match ghost default quick random --games 3", "at least 4 to meet each opponent"),
        ("match ghost default quick --seeds lost.txt", "neither a list of seeds nor a file"),
        ("league ghost default quick --seeds 1,2 --games 6", "make 4 games, not 6"),
        ("match ghost default quick --limit 5", "--limit takes KEY=VALUE"),
        ("match ghost default quick --limit tern=5", "Did you mean 'turn'?"),
        ("match ghost default quick --limit quick.tern=5", "Did you mean 'turn'?"),
        ("match ghost default quick --limit quick.turn=0", "greater than 0"),
        ("match ghost default quick --limit quik.turn=5", "Did you mean 'quick'?"),
        ("match ghost default quick --limit quick.turn=5", "quick is no program"),
        ("match ghost default quick --games 1", "at least 2"),
        ("match ghost default quick --sprt 5 0", "below the second"),
        ("sql nowhere SELECT", "there is no run at nowhere"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_nothing(command, arguments, message):
    error = command(*arguments.split(), status=2)
    assert message in error
    assert error.count("\n") == 1
    assert not list(Path().iterdir())


def test_input_is_checked_before_ray_is_even_imported(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "tiltyard.cli", "match", "ghost", "a", "b"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    modules = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "pydantic" in modules, "ray" in modules) == (2, True, False)


@pytest.mark.slow
def test_damage_inside_a_file_costs_only_its_run(command, run_here, tmp_path):
    for seed, name in enumerate(("bad", "good")):
        run_here(tmp_path / "runs" / name, "match", "ghost", "quick", "random", games=4, seed=seed)
    (path,) = (tmp_path / "runs/bad/games").iterdir()
    data = path.read_bytes()
    footer = 8 + int.from_bytes(data[-8:-4], "little")
    path.write_bytes(data[:4] + bytes(len(data) - 4 - footer) + data[-footer:])
    query, warnings = "SELECT count(DISTINCT game_id + seed) AS n FROM games", []
    assert strict_json(command("sql", "runs", query, "--format", "json")) == [{"n": 4}]
    assert f"{path.name} is damaged" in command("sql", "runs/bad", query, status=2)
    assert answer("runs", query, True, Limits(seconds=120), warnings.append) == b"n\n4\n"
    assert [warning.partition(":")[0] for warning in warnings] == ["the run runs/bad is left out"]


def test_a_foreign_file_and_a_damaged_run_are_named_and_left_out(run_here, tmp_path):
    run = run_here(tmp_path / "run", "match", "ghost", "quick", "random", games=4)
    (run / "games/prices.parquet").write_text("no games")
    (tmp_path / "broken/manifests").mkdir(parents=True)
    (tmp_path / "broken/manifests/000000000001.json").write_text("{")
    query = [sys.executable, "-m", "tiltyard.cli", "sql", tmp_path, "SELECT count(*) FROM games"]
    done = subprocess.run(query, capture_output=True, text=True)
    assert done.stdout.split()[-1] == "4"
    assert "games/prices.parquet is not of this run" in done.stderr
    assert f"Warning: the run {tmp_path}/broken is left out" in done.stderr
