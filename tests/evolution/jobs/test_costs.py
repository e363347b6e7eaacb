import re

import pytest
from typer.testing import CliRunner

from tiltyard.cli.main import app
from tiltyard.cluster.machines.templates import template

GAME = "import time\ndef play(players, seed):\n    time.sleep(0.05)\n    return [0, 1]"


def estimate(*words):
    done = CliRunner().invoke(app, ["submit", "duel.toml", "--estimate", *map(str, words)])
    assert done.exit_code == 0, done.exception
    return done.stdout


@pytest.mark.slow
def test_a_job_is_priced_by_the_time_of_its_games_without_any_cluster(experiment):
    experiment(code=GAME)
    said = estimate("--games", 7_200_000)
    hours, ms = map(
        float, re.search(r"about ([\d.]+) core-hours, at the ([\d.]+) ms", said).groups()
    )
    assert ms >= 50
    assert hours == pytest.approx(2 * ms, rel=0.06)  # it is rounded to two digits


@pytest.mark.slow
@pytest.mark.parametrize(("keys", "code"), [('pip = ["absent"]', GAME), ("", GAME + " / 0")])
def test_a_job_that_cannot_be_timed_here_has_its_bound(experiment, keys, code):
    experiment(keys, code)
    said = estimate("--max-workers", 40, "--max-hours", 0.5)
    assert "cannot be timed" in said
    assert "stops at 20 core-hours" in said


def test_a_clouds_bound_is_in_whole_machines_and_money(experiment, tmp_path):
    experiment('pip = ["absent"]')
    text = template("aws.yaml").replace("CHANGE-ME", "bucket").replace("# prices", "prices")
    (file := tmp_path / "cluster.yaml").write_text(text)
    said = estimate("--max-workers", 4, "--max-hours", 1, "--cluster", file)
    # One worker machine for 63 minutes at 0.35, and the head for 90 at 0.12.
    assert "at most 2.5 machine-hours (0.55 USD): 1 machine of 16 cores for 63 minutes" in said
