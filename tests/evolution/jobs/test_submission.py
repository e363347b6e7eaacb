"""Both ends of a job's way, with the network between them left out."""

import io
import os
import shutil
import zipfile
from datetime import UTC, datetime
from types import SimpleNamespace

import pyarrow as pa
import pytest

from tiltyard.ai.errors import InputError
from tiltyard.analytics.store.locations import open_store
from tiltyard.analytics.store.manifest import RunInfo, read_manifest
from tiltyard.analytics.store.writer import Writer
from tiltyard.cluster.jobs import arrival
from tiltyard.cluster.jobs.options import JobOptions
from tiltyard.evolution.jobs import fetching, ledger, submission
from tiltyard.evolution.kinds.registry import set_up
from tiltyard.evolution.spec.experiment import Experiment
from tiltyard.evolution.spec.observing import observed


@pytest.fixture
def laptop(tmp_path, monkeypatch):
    folder = tmp_path / "laptop"
    folder.mkdir()
    (folder / "bot").write_text("#!/bin/sh\n")
    (folder / "bot").chmod(0o755)
    (folder / "genome.json").write_text('{"genes": {}}')
    monkeypatch.chdir(folder)
    monkeypatch.setenv("TILTYARD_RUNS", str(tmp_path / "kept"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv(arrival.ADDRESS, "the head")
    return folder


def league(**settings):
    entrants = ["default", "genome.json", "cmd:./bot"]
    return observed(set_up("league", Experiment.load("ghost", entrants=entrants, **settings)))


def delivered(setup, laptop):
    """The setup as a head has it, which has none of the laptop's files."""
    job = laptop.with_name("job")
    jobs = SimpleNamespace(
        all=list, submit=lambda *sent: zipfile.ZipFile(io.BytesIO(sent[2])).extractall(job)
    )
    id = submission.Submission(setup, as_json=False).send(jobs, JobOptions())
    os.chdir(job)
    shutil.rmtree(laptop)
    return id, submission.receive(id)


def test_a_run_arrives_with_its_identity_players_and_run_bits(laptop):
    sent = league()
    id, received = delivered(sent, laptop)
    assert (received.identity, received.players) == (sent.identity, sent.players)
    assert received.files == sent.files
    assert received.files.executable == {"bot"}
    assert ledger.run_of(id).location == str(laptop.with_name("kept") / sent.run_id)


def test_a_relative_out_lies_in_the_lasting_folder_and_not_in_the_jobs(laptop):
    _, received = delivered(league(out="./a/b"), laptop)
    assert received.experiment.out == str(laptop.with_name("kept") / "a/b")


def test_an_out_that_climbs_out_of_the_lasting_folder_is_refused(laptop):
    with pytest.raises(InputError, match="cluster's folder of runs"):
        submission.Submission(league(out="../a"), as_json=False)


def test_files_over_the_limit_are_refused_by_the_name_of_the_largest(laptop, monkeypatch):
    monkeypatch.setattr(submission, "MAX_UPLOAD_BYTES", 2**20)
    (laptop / "book.bin").write_bytes(os.urandom(2**20))
    with pytest.raises(InputError, match=r"The largest is book\.bin"):
        submission.Submission(league(files=["book.bin"]), as_json=False)


def test_a_run_that_is_at_work_is_not_submitted_twice(laptop):
    setup = league()
    working = SimpleNamespace(id="earlier", active=True, labels={"run": setup.run_id})
    with pytest.raises(InputError, match="earlier is at work"):
        submission.Submission(setup, as_json=False).send(
            SimpleNamespace(all=lambda: [working]), JobOptions()
        )


def play_on(folder):
    """Adds a commit to the run in a folder."""
    store = open_store(folder)
    with Writer(store) as writer:
        fields = {"run_id": "r", "kind": "match", "game": "g", "seed": 0, "identity": {}}
        new = RunInfo(**fields, config={}, started_at=datetime.now(UTC))
        writer.add({"counts": pa.table({"count": [1]})})
        writer.commit(writer.manifest.run if writer.manifest else new, {}, {"champion.json": b"{}"})
        writer.wait()
    return store


def fetch(source, folder):
    archive = io.BytesIO()
    manifest = fetching._pack(source, archive)
    fetching._unpack(zipfile.ZipFile(archive), manifest, open_store(folder))


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_a_later_fetch_replaces_an_earlier_one_and_leaves_no_stray_file(laptop):
    for _ in range(2):
        fetch(play_on(laptop / "there"), laptop / "here")
        assert contents(laptop / "here") == contents(laptop / "there")


def test_a_fetch_never_overwrites_games_that_were_played_here(laptop):
    fetch(play_on(laptop / "there"), laptop / "here")
    ours = read_manifest(play_on(laptop / "here"))
    play_on(laptop / "there")
    with pytest.raises(InputError, match="has gone on since"):
        fetch(play_on(laptop / "there"), laptop / "here")
    assert read_manifest(open_store(laptop / "here")) == ours


def test_a_fetch_never_overwrites_a_champion_that_belongs_to_no_run(laptop):
    (laptop / "champion.json").write_text("mine")
    with pytest.raises(InputError, match="but no run"):
        fetch(play_on(laptop / "there"), laptop)
    assert (laptop / "champion.json").read_text() == "mine"
