import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tiltyard.ai.errors import InputError
from tiltyard.analytics.errors import RunError
from tiltyard.analytics.store.locations import open_store
from tiltyard.evolution.kinds.arena import founding
from tiltyard.evolution.kinds.arena.kind import set_up_arena
from tiltyard.evolution.kinds.arena.records import newest_snapshot
from tiltyard.evolution.stored.contents import CONTENTS
from tiltyard.evolution.stored.players import KeptPlayer


def write_bot(strength):
    Path("bot.sh").write_text(f"echo {strength}")
    return "cmd:sh bot.sh"


@pytest.mark.slow
def test_bots_and_the_referee_outlive_their_files(yard, tmp_path, monkeypatch):
    arena = yard(referee=True)
    arena.add(f"old={write_bot(1)}")
    arena.add(f"new={write_bot(9)}")
    project = Path.cwd()
    shutil.move("the arena", tmp_path)
    monkeypatch.chdir(tmp_path)
    shutil.rmtree(project)
    arena.store = open_store("the arena")
    arena.add(f"newer={write_bot(20)}")
    arena.play(30)
    assert [(label, s.errors) for label, s in arena.show().items()] == [
        ("newer", 0),
        ("new", 0),
        ("old", 0),
    ]


@pytest.mark.slow
def test_each_version_of_a_file_gets_a_label_and_the_same_version_none(yard):
    arena = yard(referee=True)
    assert arena.add(write_bot(1)) == arena.add(write_bot(1)) == ["sh bot.sh"]
    assert arena.add(write_bot(2)) == ["sh bot.sh#2"]
    assert arena.add(f"twin={write_bot(2)}") == arena.add(f"twin={write_bot(2)}") == ["twin"]
    assert len(arena.show()) == 3


def test_a_label_that_is_taken_is_refused_until_its_bot_is_removed(yard):
    arena = yard()
    arena.add_elo(a=0, b=0)
    arena.play(10)
    with pytest.raises(InputError, match="another bot called a"):
        arena.add_elo(c=5, a=1)
    assert set(arena.show()) == {"a", "b"}
    arena.set("removed", "a", "b")
    arena.add_elo(a=1, b=0)
    assert {label: s.games for label, s in arena.show().items()} == {"a": 0, "b": 10}
    arena.set("paused", "a")
    assert arena.show()["a"].status == "paused"


def test_an_unknown_label_changes_nothing(yard):
    arena = yard()
    with pytest.raises(InputError, match="no bots yet"):
        arena.set("paused", "alpha")
    arena.add_elo(alpha=0, beta=0)
    with pytest.raises(InputError, match="Did you mean 'beta'"):
        arena.set("removed", "alpha", "betta")
    assert len(arena.show()) == 2


@pytest.mark.slow
def test_a_build_that_fails_is_refused_with_its_words(yard):
    Path("bot.in").write_text("echo 5")
    arena = yard(referee=True, keys='files = ["bot.in"]\nbuild = "sh -n bot.in && cp bot.in bot"')
    arena.add("good=cmd:sh bot", "plain=cmd:echo 1")
    Path("bot.in").write_text("if then")
    with pytest.raises(InputError, match=r"(?si)bad does not build.*syntax error"):
        arena.add("bad=cmd:sh bot")
    arena.play(4)
    assert [(label, s.errors) for label, s in arena.show().items()] == [("good", 0), ("plain", 0)]


def test_adds_at_the_same_moment_all_get_in(yard):
    arena = yard()
    with ThreadPoolExecutor(8) as pool:
        labels = [*pool.map(lambda elo: arena.add({"elo": elo})[0], range(16))]
    assert len(set(labels)) == 16
    assert set(arena.show()) == set(labels)


@pytest.mark.slow
def test_versions_share_the_files_that_they_have_in_common(yard):
    Path("weights").write_bytes(bytes(100_000))
    arena = yard(referee=True, keys='files = ["weights"]')
    for strength in range(5):
        arena.add(write_bot(strength))
    assert sum(path.stat().st_size for path in Path("the arena", CONTENTS).iterdir()) < 110_000


def test_a_program_keeps_its_own_time_limit_and_its_genes(tmp_path):
    store, file = open_store(tmp_path / "arena"), tmp_path / "ghost.toml"
    file.write_text('game = "ghost"\ncommand = "echo {w}"\ngenes.w = { default = [1.0, 2.0] }')
    founding.new(store, str(file))
    founding.add(
        store, ["slow=default", "ghost:quick"], tmp_path, {"players": {"slow": {"turn": 2}}}
    )
    founding.add(store, ["default"], tmp_path)
    game, entries = set_up_arena(store).game, newest_snapshot(store).records.registry.entries
    slow, quick, usual = (KeptPlayer.read(store, e.player).playable(game, store) for e in entries)
    assert (slow.limits, usual.limits, quick.kind) == ({"turn": 2}, {}, "genome")
    assert slow.name != usual.name
    assert [gene.shape for gene in usual.genes.values()] == [(2,), (2,)]


@pytest.mark.slow
def test_damage_is_named(yard):
    arena = yard(referee=True)
    arena.add(write_bot(1), "cmd:echo 2")
    [file] = [p for p in Path("the arena", CONTENTS).iterdir() if p.read_text() == "echo 1"]
    file.write_text("echo 7")
    with pytest.raises(RunError, match=f"{file.name} is damaged"):
        arena.play(2)
    Path("the arena/requests/000000000000.json").write_text("{")
    with pytest.raises(RunError, match=r"0\.json is damaged"):
        arena.show()
