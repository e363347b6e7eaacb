"""Runs as format 3 stores them. Once released, the files under `3/` must never be made again."""

import shutil
from pathlib import Path

import pytest

from tiltyard.analytics.store.locations import open_store
from tiltyard.analytics.store.writer import Writer
from tiltyard.evolution import api
from tiltyard.evolution.kinds.arena import standings

OPTIMIZERS = ("auto", "spsa", "cmaes", "genetic", "sharing")
RUNS = {name: (api.train, [], {"optimizer": name}) for name in OPTIMIZERS} | {
    "ascent": (api.train, [], {"seed": 2}),
    "verifying": (api.train, [], {"seed": 1}),
    "play-off": (api.train, [], {"games": 4400}),
    "league": (api.league, ["a=default", "b=default", "c=default"], {"games": 120}),
    "sprt": (api.match, ["default", "default"], {"sprt": (0, 30), "games": 5000}),
}


@pytest.fixture(autouse=True)
def copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("3"), tmp_path / "3"))


def stored_keys(run):
    def paths(state):
        for key, value in state.items() if isinstance(state, dict) else ():
            below = () if key == "cma" else paths(value)  # those keys are the package's own
            yield from (key, *(f"{key}.{path}" for path in below))

    with Writer(open_store(run)) as writer:
        return set(paths(writer.state()))


@pytest.mark.parametrize("name", RUNS)
def test_a_stopped_run_resumes_and_goes_on_under_the_same_keys(shared_ray, name):
    (call, entrants, settings), run = RUNS[name], f"runs/{name}"
    query = "FROM games JOIN seats USING (run_id, game_id)"
    before, keys = set(api.connect(run).sql(query).fetchall()), stored_keys(run)
    verification = stored_keys("runs/verifying") - stored_keys("runs/auto")
    result = call("duel.toml", *entrants, out=run, workers=1, **settings)
    after = api.connect(run).sql(query).fetchall()
    assert set() < before < set(after)
    assert len(after) == 2 * result.games
    assert stored_keys(run) - verification == keys - verification, "a new key needs a new format"


def test_an_arena_shows_its_table_and_plays_on_without_its_files(play_arena):
    Path("duel.py").unlink()
    store, keys = open_store("runs/arena"), stored_keys("runs/arena")
    before = {s.player: (s.status, s.games) for s in standings.show(store).standings}
    play_arena(store, 40)
    after = standings.show(store)
    assert (after.games, after.standings[0].player) == (140, "good")
    assert [s.games for s in after.standings if s.player == "idle"] == [before["idle"][1]]
    assert before["idle"][0] == "paused"
    assert stored_keys("runs/arena") == keys, "a new key needs a new format"
