import shutil

import pytest

from tiltyard.ai.protocol import Outcome
from tiltyard.analytics.store.locations import open_store
from tiltyard.analytics.store.manifest import read_manifest
from tiltyard.analytics.store.sql import connect
from tiltyard.evolution.people import intake
from tiltyard.evolution.people.records import Entrant, FinishedGame, record, stamp
from tiltyard.evolution.spec.genome_file import GenomeFile
from tiltyard.runner.catalogue import GAMES


class Crash(Exception):
    pass


def crash_at(batch):
    def between(batches):
        if batches == batch:
            raise Crash

    return between


@pytest.fixture
def train(run_here):
    def run(out, games=1500, **more):
        settings = {"optimizer": "genetic", "genetic": {"population": 4}, "parallel_games": 300}
        return run_here(out, "train", "obelisk", games=games, verify_games=20, **settings, **more)

    return run


@pytest.fixture
def stopped(train, tmp_path):
    run = tmp_path / "runs" / "team" / "a"
    with pytest.raises(Crash):
        train(run, between=crash_at(6))
    return run


def beat_champion(run, runs, key, name="Ada"):
    genes, source = GenomeFile.read(run / "champion.json").genes, read_manifest(open_store(run))
    entrants = [Entrant(name), Entrant("it", "default", genes, stamp(source.run))]
    entrants.append(Entrant("rush", "rush", {}))
    played = FinishedGame(key, 1, {}, entrants, [], Outcome((1, 0, 2), 9, "obelisks"), 1, {})
    record(open_store(runs / "people-obelisk"), GAMES["obelisk"], played)


def rows(run, query):
    with connect(run) as database:
        return database.sql(query).fetchall()


@pytest.mark.slow
def test_a_run_takes_games_in_at_a_recorded_round_and_resumes_exactly(
    stopped, train, stored_rows, tmp_path
):
    alone = train(shutil.copytree(stopped, tmp_path / "far" / "from" / "any" / "people"))
    ((last_round,),) = rows(stopped, "SELECT max(round) FROM ratings")
    for key, name in enumerate(("Ada", "ada")):
        beat_champion(stopped, tmp_path / "runs", str(key), name)
    crashing = shutil.copytree(stopped, stopped.with_name("b"))
    train(stopped)
    for batch in (1, 2, 3):  # the first crash comes after the games are rated, before the commit
        with pytest.raises(Crash):
            train(crashing, between=crash_at(batch))
    train(crashing)

    assert stored_rows(crashing) == stored_rows(stopped)
    taken = [(last_round + 1, "people-obelisk", game) for game in (0, 1)]
    for run in (stopped, crashing):
        assert rows(run, "SELECT * EXCLUDE (run_id) FROM intake ORDER BY ALL") == taken
    person = "SELECT label, mu > 25, games FROM leaderboard WHERE status = 'person'"
    assert rows(stopped, person) == [("Ada", True, 2)]
    ratings = f"SELECT player_id, mu FROM ratings WHERE round = {last_round + 1}"
    with_people, without = dict(rows(stopped, ratings)), dict(rows(alone, ratings))
    assert [with_people[id] < mu for id, mu in without.items() if with_people[id] != mu] == [True]


@pytest.mark.slow
def test_a_game_that_ends_while_the_run_goes_on_is_taken_in(train, tmp_path, monkeypatch):
    monkeypatch.setattr(intake, "LOOK_SECONDS", 0)
    run, next_round = tmp_path / "a", []

    def between(batches):
        if batches == 5:
            beat_champion(run, tmp_path, "x")
        if batches == 6:  # the commit that followed the game
            next_round.extend(rows(run, "SELECT max(round) + 1 FROM ratings"))

    assert rows(train(run, between=between), "SELECT round FROM intake") == next_round


def test_a_finished_run_takes_in_games_against_its_champion_when_extended(train, tmp_path):
    run = train(tmp_path / "a", games=600)
    beat_champion(run, tmp_path, "x")
    assert rows(train(run, games=1200), "SELECT count(*) FROM intake") == [(1,)]


@pytest.mark.slow
def test_a_fresh_run_of_the_same_experiment_takes_in_nothing(stopped, train, tmp_path):
    beat_champion(stopped, tmp_path / "runs", "x")
    assert rows(train(stopped.with_name("fresh")), "SELECT * FROM intake") == []


def test_a_damaged_run_of_people_does_not_stop_training(stopped, train, tmp_path):
    beat_champion(stopped, tmp_path / "runs", "x")
    for file in (tmp_path / "runs").glob("people-obelisk/seats/*"):
        file.write_bytes(b"torn")
    assert rows(train(stopped), "SELECT status FROM runs") == [("finished",)]
