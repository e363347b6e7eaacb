import pickle
import sys

import pytest

from tiltyard.ai.errors import InputError
from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.spec.experiment import Experiment
from tiltyard.evolution.spec.observing import observed


def training(game="nim", **settings):
    return set_up("train", Experiment.load(game, **settings))


@pytest.mark.slow
@pytest.mark.parametrize(("example", "game"), [("plugin", "nim"), ("openspiel", "mancala")])
def test_an_examples_bot_gains_from_training(example, game, install, inline):
    if example == "openspiel":
        pytest.importorskip("pyspiel")
    install.example(example)
    assert inline("train", game, games=800).result.verification.elo_low > 0


def test_a_run_follows_its_plugins_version_but_not_how_it_is_installed(install):
    install.example("plugin", editable=True)
    editable = training().run_id
    del sys.modules["tiltyard_nim"]
    site = install.example("plugin")
    assert training().run_id == editable
    (record,) = site.glob("*.dist-info/METADATA")
    record.write_text(record.read_text().replace("1.0", "1.1"))
    assert training().run_id != editable


@pytest.mark.parametrize("editable", [False, True])
def test_of_a_shared_namespace_only_the_plugins_own_part_is_copied(editable, install):
    rules = (install.example("plugin") / "tiltyard_nim.py").read_text()
    install("acme-tools", {"acme/tools.py": ""}, {})
    files = {"acme/rules.py": rules.replace('"nim"', '"heaps"')}
    install("acme-heaps", files, {"heaps": "acme.rules:Nim"}, editable=editable)
    assert list(training("heaps").identity["files"]) == ["_plugin/acme/rules.py"]


def test_a_head_needs_nothing_of_a_plugin(install):
    install.example("plugin")
    sent = pickle.dumps(observed(training(genes={"greed": 0.1})))
    del sys.modules["tiltyard_nim"]
    assert pickle.loads(sent).info().game == "nim"
    assert "tiltyard_nim" not in sys.modules


def test_genes_edited_since_they_were_imported_are_not_played_as_the_old_ones(install, tmp_path):
    module = install.example("plugin") / "tiltyard_nim.py"
    training()
    module.write_text(module.read_text().replace("gene(0.5, -1, 1", "gene(0.5, -9, 9"))
    stale = training()
    del sys.modules["tiltyard_nim"]  # as on a worker
    stale.files.install(tmp_path / "copy")
    with pytest.raises(InputError, match=r"other `bots`.*start Python again"):
        stale.game.load_from(tmp_path / "copy")
