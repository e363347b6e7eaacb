import json
import subprocess

import psutil
import pytest

from tiltyard.cluster.errors import ClusterError
from tiltyard.cluster.machines import keeper as kept


def test_down_ends_a_cluster_whose_keeper_does_not_answer(tmp_path, monkeypatch):
    monkeypatch.setattr(kept, "STOP_SECONDS", 0.2)
    cluster, folder = kept.KeptNode(tmp_path / "node"), tmp_path / "ray"
    for made in (cluster.home, folder):
        made.mkdir()
    deaf = ["sh", "-c", "trap '' TERM; sleep 60 & echo $!; wait", str(folder)]
    with subprocess.Popen(deaf, stdout=subprocess.PIPE) as keeper:
        head = psutil.Process(int(keeper.stdout.readline()))
        record = {"pid": keeper.pid, "folder": str(folder)}
        (cluster.home / "cluster.json").write_text(json.dumps(record))
        cluster.stop()
        assert keeper.wait(10) == -9
    assert not head.is_running() or head.status() == psutil.STATUS_ZOMBIE
    assert not folder.exists()


@pytest.mark.slow
def test_a_start_that_fails_is_made_again_and_then_told_in_rays_last_line(tmp_path, monkeypatch):
    monkeypatch.setattr(kept, "ATTEMPTS", 2)
    folders, node = [], kept.KeptNode(tmp_path)
    with pytest.raises(ClusterError, match=r"in 2 attempts: Error: No such option.*\nIts log is"):
        node.start(lambda folder: folders.append(folder) or {"absent": True}, {}, {})
    assert [folder.exists() for folder in folders] == [False, False] and not node.record()
