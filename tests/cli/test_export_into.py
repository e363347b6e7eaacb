"""`export --into` writes what was tuned, and nothing else."""

import json
import shutil
from pathlib import Path

import pytest

from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.spec.experiment import Experiment

DUEL = Path(__file__).parents[1] / "formats" / "2"
SOURCE = "A = 5  # tune: 0..30\nB = {}  # tune: 0..30\n"


@pytest.fixture
def export(command):
    def run(status=0, **keys):
        Path("bot.py").write_text(SOURCE.format(25))
        Path("genome.json").write_text(json.dumps({"genes": {"A": 9, "B": 5}} | keys))
        return command("export", "genome.json", "--into", "bot.py", status=status)

    return run


@pytest.mark.parametrize("keys", [{"tune": ["A"]}, {"genes": {"B": {"tune": False}}}])
def test_a_constant_that_was_not_tuned_keeps_its_edit(export, keys):
    Path("bot.py").write_text(SOURCE.format(5))
    setup = set_up("train", Experiment.load("ghost", source="bot.py", **keys))
    scheduler = setup.kind.rehearsal(setup)
    champion = json.loads(scheduler.describe(setup.info())["champion.json"])
    said = export(**champion | {"genes": {"A": 9, "B": 5}})
    assert Path("bot.py").read_text() == SOURCE.format(25).replace("A = 5", "A = 9")
    assert "B was not tuned and stays 25. It played as 5." in said


def test_a_constant_that_was_not_tuned_needs_no_mark_any_more(export):
    assert "A was 5 and is now 9" in export(genes={"A": 9, "gone": 1}, tuned=["A"], verified=True)


def test_all_of_a_file_that_a_person_wrote_is_written(export):
    assert "B was 25 and is now 5" in export()


def test_a_champion_that_does_not_say_what_was_tuned_is_refused(export):
    assert '"tuned"' in export(verified=True, status=2)
    assert Path("bot.py").read_text() == SOURCE.format(25)


def test_a_champion_that_does_not_say_what_was_tuned_is_read_with_its_run(command):
    shutil.copytree(DUEL / "runs" / "verifying", "run")
    champion = json.loads(Path("run/champion.json").read_text())
    manifest = json.loads((newest := max(Path("run/manifests").iterdir())).read_text())
    manifest["run"]["effects"] = [
        {"gene": "A", "elo": 9, "elo_low": 0, "elo_high": 20, "matters": False}
    ]
    newest.write_text(json.dumps(manifest))
    Path("run/champion.json").write_text(json.dumps(champion | {"genes": {"A": 9, "B": 5}}))
    Path("bot.py").write_text(SOURCE.format(25))
    command("export", "run", "--into", "bot.py")
    assert Path("bot.py").read_text() == SOURCE.format(25).replace("A = 5", "A = 9")
