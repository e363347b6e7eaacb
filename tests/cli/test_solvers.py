"""Programs that solve cases: input files, a scorer, an interactive tester, and reused scores."""

import json
from pathlib import Path

import pytest

from tiltyard.analytics.store.sql import connect

# A case is a number, and an answer's score is a hundred times that answer, up to twice the number.
FILES = {
    "same.sh": 'read n; echo "$n"',
    "more.sh": "read n; echo $((n + ${STEP:-9}))",
    "dice.sh": "od -An -N2 -tu2 /dev/urandom",
    "vis.sh": 'read n <"$1"; read a <"$2"; [ "$a" -le $((2*n)) ] || exit 3; echo "Score = ${a}00"',
    "tester.sh": 'read n; a=$(echo "$n" | "$@"); echo "$a"; echo "Points: $((a - n))" >&2',
    "gen.sh": "echo $(($1 % 50 + 20))",
}
SCORER = 'scorer = "sh vis.sh {input} {output}"\n'
PLAYERS = "more=cmd:sh more.sh", "same=cmd:sh same.sh"


@pytest.fixture
def solve(command, shared_ray, tmp_path, monkeypatch):
    monkeypatch.setenv("TILTYARD_CACHE", str(tmp_path / "cache"))
    for name, text in FILES.items():
        Path(name).write_text(f"{text}\n")
    Path("my in").mkdir()
    for seed in range(40):
        Path(f"my in/{seed}.txt").write_text(f"{seed + 8}\n")

    def run(keys, kind, *arguments, out="run"):
        Path("x.toml").write_text(keys)
        return json.loads(
            command(kind, "x.toml", *arguments, "--workers=1", "--out", out, "--json")
        )

    return run


def rows(query, run="run"):
    with connect(run) as database:
        return database.sql(query).fetchall()


def test_each_input_is_scored_once_for_each_solver_and_a_refused_answer_fails(solve, command):
    result = solve(f'[cases]\ninput = "my in/{{seed}}.txt"\n{SCORER}', "match", *PLAYERS)
    assert (result["games"], result["errors"], result["gain_proven"]) == (80, 1, True)
    assert result["gain"] == pytest.approx((39 * 900 - 800) / 40)
    table = rows("SELECT seed, score, best FROM by_seed WHERE label = 'same' ORDER BY seed")
    assert table == [(n, 100 * n + 800, 100 * n + (1700 if n else 800)) for n in range(40)]
    assert rows("SELECT error FROM seats WHERE error IS NOT NULL") == [
        ("failed: `scorer` crashed: exited with status 3",)
    ]
    assert "more is stronger than same" in command("compare", "run", "more", "same")
    command("report", "run")
    assert "more" in command("replay", "run", 0, "--again")


def test_an_interactive_tester_and_a_generator_with_a_pattern(solve):
    keys = """[cases]\ngenerator = "sh gen.sh {seed}"\ninteractive = "sh tester.sh {solver}"
    pattern = 'Points: (\\d+)'"""
    result = solve(keys, "match", *PLAYERS, "--games=8")
    assert (result["mean"], result["opponent_mean"], result["errors"]) == (9, 0, 0)


def test_a_program_alone_gets_its_seed_and_may_run_out_of_time(solve):
    Path("slow.sh").write_text('read n; [ "$n" = 3 ] && sleep 9; echo "score: 1,000"')
    flags = "--seeds=2..4", "--limit=game=0.3"
    result = solve("players = 1", "match", "cmd:sh slow.sh", PLAYERS[1], *flags)
    assert (result["mean"], result["opponent_mean"]) == pytest.approx((2000 / 3, 3))
    assert rows("SELECT count(*) FROM seats WHERE error LIKE 'timed out%'") == [(1,)]


def test_only_a_deterministic_solver_has_its_scores_used_again(solve):
    players = *PLAYERS, "dice=cmd:sh dice.sh"
    solve("players = 1", "league", *players, "--seeds=1..12")
    query = """SELECT DISTINCT label FROM notes JOIN seats USING (game_id)
        JOIN players USING (player_id) WHERE key = 'reused'"""
    assert set(rows(query)) == {("more",), ("same",)}
    assert rows("SELECT count(*) FROM by_seed WHERE label = 'more' AND score = seed + 9") == [(12,)]
    Path("more.sh").write_text("echo 7")
    result = solve("players = 1", "match", *PLAYERS, "--seeds=1..12", out="next")
    assert ("same",) in rows(query, "next") and result["mean"] == 7


def test_a_training_is_verified_on_inputs_that_it_never_saw(solve, command):
    keys = 'command = "sh more.sh"\ngenes.STEP = { default = 1, min = 0, max = 8, type = "int" }\n'
    result = solve(f'{keys}[cases]\ninput = "my in"\n{SCORER}', "train", "--games=160")
    seeds = dict(rows("SELECT phase, list(DISTINCT seed) FROM games GROUP BY phase"))
    assert len(seeds["verify"]) == 8 and not {*seeds["verify"]} & {*seeds["train"]}
    assert result["genes"]["STEP"] > 1 and result["proof"]["samples"] == 8
    assert (result["games"], result["proof"]["games"]) == (160, 16)
    command("check", "x.toml")
    command("report", "run")
