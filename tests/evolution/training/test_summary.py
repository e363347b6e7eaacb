"""The summary tells the truth, briefly."""

import json
from pathlib import Path

import pytest

from tiltyard.cli.export import export
from tiltyard.evolution.api import connect, train
from tiltyard.evolution.display import as_text

IDEAS = """
import random
TRUTH = {"good": 120, "idle": 0, "bad": -120}
def play(players, seed):
    one, other = (sum(elo * p[idea] for idea, elo in TRUTH.items()) for p in players)
    won = random.random() < 1 / (1 + 10 ** ((other - one) / 400))
    return [int(won), int(not won)]
"""
LUCK = "import random\ndef play(players, seed):\n    return [random.random() for _ in players]"


@pytest.mark.parametrize(("genes", "more"), [(1, {}), (7, {}), (12, {"field": [{"x0": 0.2}]})])
def test_it_has_the_verdict_the_changes_and_the_next_command_in_15_lines(
    experiment, inline, genes, more
):
    code = (
        "import random\ndef play(ps, seed): return [random.gauss(sum(p.values()), 1) for p in ps]"
    )
    table = "".join(f"x{n} = {{default = 0.5, min = 0, max = 1}}\n" for n in range(genes))
    result = inline(
        "train", experiment(code=code, genes=f"[genes]\n{table}"), games=4000, **more
    ).result
    lines = str(result).splitlines()
    assert len(lines) <= 15
    assert (lines[0], lines[-1].split()[:3]) == (
        "The gain is proven.",
        ["Next:", "tiltyard", "export"],
    )
    assert any("higher helps" in line for line in lines)
    assert all(f"x{n} " in as_text(result.details()) for n in range(genes))


def test_an_effect_says_which_way_its_gene_helps(experiment, inline):
    path = experiment(code=IDEAS, genes="[genes]\ngood = false\nidle = false\nbad = false")
    result = inline("train", path, games=3000).result
    effects = {effect.gene: effect for effect in result.effects}
    assert effects["bad"].elo_high < 0 < effects["good"].elo_low
    assert all(e.matters == (not e.elo_low <= 0 <= e.elo_high) for e in result.effects)
    rows = {line.split()[0]: line for line in str(result).splitlines() if line}
    assert [rows[gene].split("]")[1].strip() for gene in effects] == [
        "on helps",
        "not proven",
        "on harms",
    ]


def test_a_champion_that_proved_nothing_says_so_in_its_file_and_on_export(
    experiment, shared_ray, capsys
):
    champion = Path(train(experiment(code=LUCK), games=400, workers=1).champion)
    assert json.loads(champion.read_text())["verified"] is False
    capsys.readouterr()
    export(str(champion))
    assert capsys.readouterr().err.startswith("No gain is proven.")


@pytest.mark.parametrize("optimizer", ["auto", "genetic"])
def test_one_genome_has_one_name_and_the_leaderboard_shows_what_ranks_it(
    experiment, shared_ray, optimizer
):
    result = train(experiment(), games=3000, workers=1, optimizer=optimizer)
    board = "SELECT label, genes, ranked_by FROM leaderboard JOIN players USING (player_id, label)"
    labels, genomes, ranked_by = zip(
        *connect(result.run).sql(f"{board} ORDER BY place").fetchall(), strict=True
    )
    twins = {
        a for a, b in zip(labels, genomes, strict=True) if b == genomes[labels.index("champion")]
    }
    assert {label for label in twins if not label.startswith("g")} == {"champion"}  # bred alike
    assert {*(result.play_off.finalists if result.play_off else ())} <= {*labels}
    assert list(ranked_by) == sorted(ranked_by, reverse=True)


@pytest.mark.slow
def test_no_warning_is_of_a_bound_that_the_game_sets(inline):
    result = inline("train", "ghost", bot="quick", games=4000).result
    assert not [warning for warning in result.warnings if "bound" in warning]
