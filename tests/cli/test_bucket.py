"""Runs on s3:// and gs://, against moto's server on loopback."""

import contextlib
import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import boto3
import numpy as np
import pytest
from moto.moto_server.werkzeug_app import create_backend_app
from werkzeug.serving import make_server

from tiltyard.analytics.errors import RunError, StorageError
from tiltyard.analytics.reports.digest import Digest, Part
from tiltyard.analytics.store.locations import open_store
from tiltyard.analytics.store.manifest import RunInfo, read_manifest
from tiltyard.analytics.store.readonly import connect_readonly
from tiltyard.analytics.store.schemas import table
from tiltyard.analytics.store.sql import connect
from tiltyard.analytics.store.writer import Writer
from tiltyard.engine.sources import cache_folder
from tiltyard.evolution.api import train
from tiltyard.evolution.kinds.arena import founding, standings

pytestmark = pytest.mark.slow

GAME = """
import os, random, time

def play(players, seed):
    time.sleep(float(os.environ["PAUSE"]))
    return [random.gauss(-abs(p["power"] - 3), 1) for p in players]
"""
SIGNATURE = "AWS4-HMAC-SHA256 Credential=a/20260101/us-east-1/s3/aws4_request, Signature=0"
REFUSING = {"/abroad": "301 Moved Permanently", "/private": "403 Forbidden"}


class Flaky:
    """moto's server. While it is `down`, it carries out requests but answers with an error.

    Google's XML API is that of S3, but for the header of a conditional write.
    """

    def __init__(self):
        self.down, self.refused, self.signature = False, 0, ""
        self.faults, self.sent = [], 0  # the next requests that get a status, and the bytes read
        self._moto, self._lock = create_backend_app("s3"), threading.Lock()

    def __call__(self, environ, start_response):
        self.signature = environ.setdefault("HTTP_AUTHORIZATION", SIGNATURE)
        if environ.get("HTTP_X_GOOG_IF_GENERATION_MATCH") == "0":
            environ["HTTP_IF_NONE_MATCH"] = "*"
        if status := REFUSING.get(environ["PATH_INFO"]):
            start_response(status, [])
            return []
        if self.faults and self.faults[0] == (environ["REQUEST_METHOD"], "slow"):
            self.faults.pop(0)
            time.sleep(0.6)
        elif self.faults and self.faults[0][0] == environ["REQUEST_METHOD"]:
            environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0))
            if not (status := self.faults.pop(0)[1]):
                time.sleep(1)  # longer than the client waits
            start_response(status or "200 OK", [])
            return []
        with self._lock:  # S3's conditional write is atomic, and moto's is not
            if not self.down:
                answer = b"".join(self._moto(environ, start_response))
                self.sent += len(answer)
                return [answer]
            self._moto(environ, lambda *_: None)
            self.refused += 1
        start_response("503 Service Unavailable", [])
        return []


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    flaky, home = Flaky(), tmp_path_factory.mktemp("aws")
    server = make_server("127.0.0.1", 0, flaky, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    (home / "credentials").write_text("[default]\naws_access_key_id=a\naws_secret_access_key=b")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "GOOGLE_"))]:
            patch.delenv(name)
        url = f"http://127.0.0.1:{server.port}"
        account = dict.fromkeys(("client_email", "private_key", "private_key_id"), "")
        account |= {"gcs_base_url": url, "disable_oauth": True}
        patch.setenv("GOOGLE_SERVICE_ACCOUNT_KEY", json.dumps(account))
        patch.setenv("GOOGLE_ALLOW_HTTP", "true")
        patch.setenv("AWS_ENDPOINT_URL", url)
        patch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(home / "credentials"))
        patch.setenv("AWS_CONFIG_FILE", str(home / "config"))
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("TILTYARD_CACHE", str(cache_folder()))
        patch.setenv("XDG_CACHE_HOME", str(home))
        boto3.Session().client("s3").create_bucket(Bucket="tilt")
        yield flaky
    server.shutdown()


def test_missing_credentials_are_named(s3, monkeypatch):
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
    with pytest.raises(RunError, match="no AWS credentials"):
        connect("s3://tilt/runs")


@pytest.mark.parametrize("url", ["s3://tilt/once", "gs://tilt/twice", " S3://tilt//my run #é?/"])
def test_a_file_is_created_only_if_absent(s3, url):
    store = open_store(url)
    assert store.create("a/b", b"first")
    assert not store.create("a/b", b"second")
    assert (store.read("a/b"), store.files("a"), store.folders()) == (b"first", ["b"], ["a"])
    key = store.location.partition("tilt/")[2] + "/a/b"
    assert boto3.Session().client("s3").get_object(Bucket="tilt", Key=key)["ContentLength"] == 5


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("s3://gone/run", "no such bucket"),
        ("gs://gone/run", "no such bucket"),
        ("s3://abroad/run", "AWS_REGION"),
        ("gs://private/run", "access is denied"),
        ("s3://", "BUCKET/PATH"),
        ("ftp://tilt/run", "BUCKET/PATH"),
    ],
)
def test_a_bucket_that_cannot_be_used_is_named_with_the_cause(s3, url, cause):
    with pytest.raises((StorageError, RunError), match=f"{url}.*{cause}"):
        connect(url)


@pytest.mark.parametrize("fault", ["409 Conflict", None])
def test_a_conditional_write_is_repeated_after_conflicts_and_time_outs(s3, monkeypatch, fault):
    monkeypatch.setenv("AWS_TIMEOUT", "300ms")
    store = open_store(f"s3://tilt/again/{bool(fault)}")
    s3.faults = [("PUT", fault)] * 4
    assert store.create("manifest", b"ours")
    assert (s3.faults, store.read("manifest")) == ([], b"ours")


def test_a_large_file_gets_more_time_than_a_small_one(s3, monkeypatch):
    monkeypatch.setenv("AWS_TIMEOUT", "300ms")
    store, large = open_store("s3://tilt/slow"), bytes(2 * 2**20)
    s3.faults = [("PUT", "slow")] * 2
    store.write("large", large)
    assert (len(s3.faults), store.read("large")) == (1, large)
    s3.faults = []


def test_a_run_shows_that_it_lives_while_ray_starts(s3, experiment, monkeypatch, wait_for):
    @contextlib.contextmanager
    def slow_start(*_):
        first = read_manifest(store).number
        wait_for(lambda: read_manifest(store).number > first)
        raise KeyboardInterrupt
        yield

    store = open_store("s3://tilt/starting")
    monkeypatch.setattr("tiltyard.analytics.store.writer.HEARTBEAT_SECONDS", 0)
    monkeypatch.setattr("tiltyard.evolution.run.loop.open_pool", slow_start)
    with pytest.raises(KeyboardInterrupt):
        train(experiment(), out=store.location)
    assert read_manifest(store).run.status == "stopped"


def notes(first, count):
    values = np.random.default_rng(first).random(count).astype(str)
    ids = np.arange(first, first + count)
    return {"notes": table("notes", game_id=ids, seat=1, turn=None, key="k", value=values)}


def info(status):
    return RunInfo(
        run_id="r", kind="match", game="g", seed=0, identity={}, config={}, status=status
    )


def test_a_file_that_cannot_be_deleted_ends_no_run_and_goes_later(s3):
    with Writer(store := open_store("s3://tilt/litter")) as writer:
        for number, status in enumerate(["stopped", "stopped", "finished"]):
            s3.faults = [(method, "403 Forbidden") for method in ["POST"] * (number > 0)]
            writer.add(notes(number, 1))
            writer.commit(info(status), {})
            writer.wait()
        assert (s3.faults, len(store.files("notes")), len(writer.litter)) == ([], 3, 6)
        assert connect(store.location).sql("SELECT count(*) FROM notes").fetchall() == [(3,)]
    with Writer(store) as writer:
        writer.sweep()
    assert (len(store.files("notes")), writer.litter) == (1, set())


def test_a_query_fetches_only_its_columns_and_row_groups(s3):
    with Writer(store := open_store("s3://tilt/large")) as writer:
        for first in range(0, 400_000, 100_000):
            writer.add(notes(first, 100_000))
            writer.commit(info("finished"), {})
        writer.wait()
    whole = sum(file.size for file in writer.manifest.tables["notes"])

    def share(ask):
        s3.sent = 0
        return ask(), s3.sent / whole

    def console(query):
        return lambda: connect_readonly(store.location, 10**9).sql(query).fetchall()

    seats = Part("notes", "SELECT sum(seat) AS seats FROM file")
    digest = Digest(store, writer.manifest, {})
    answer, read = share(lambda: digest.rows("SELECT sum(seats)::INT AS n FROM part", part=seats))
    assert (answer, read < 0.05) == ([{"n": 400_000}], True)
    one_game = console("SELECT count(value) FROM notes WHERE game_id = 7 AND value > ''")
    answer, read = share(one_game)
    assert (answer, 0.2 < read < 0.3) == ([(1,)], True)
    assert share(one_game)[1] < 0.01  # from the copies
    store.delete(writer.manifest.tables["notes"][2].name)
    with pytest.raises(RunError, match="lost a file"):
        connect(store.location)


@pytest.mark.parametrize("keys", [[], ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"]])
def test_the_region_is_the_profiles_unless_a_variable_names_one(s3, tmp_path, monkeypatch, keys):
    for key in keys:
        monkeypatch.setenv(key, "a")
    (tmp_path / "config").write_text("[default]\nregion = eu-west-1")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    open_store("s3://tilt").folders()
    assert "/eu-west-1/" in s3.signature
    monkeypatch.setenv("AWS_REGION", "us-east-2")
    open_store("s3://tilt").folders()
    assert "/us-east-2/" in s3.signature


def test_a_run_survives_a_second_driver_an_outage_and_kill_9(s3, experiment, stored_rows, wait_for):
    experiment("games = 6000\nworkers = 1\nfiles = ['!$PAUSE']", GAME)
    url = "s3://tilt/runs/duel"

    def start(out, pause="0"):
        command = [sys.executable, "-m", "tiltyard.cli", "train", "duel.toml", "--json"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(
            [*command, "--out", out], env=os.environ | {"PAUSE": pause}, **pipes
        )

    store = open_store(url)

    def games():
        manifest = read_manifest(store)
        return sum(file.rows for file in manifest.tables.get("games", [])) if manifest else 0

    with start("local") as local, start(url, pause="0.03") as driver:
        try:
            wait_for(games)
            second = start(url)
            assert "another driver" in second.communicate()[1]
            before = games()
            s3.down = True
            wait_for(lambda: s3.refused >= 6)
            s3.down = False
            wait_for(lambda: games() > before)
        finally:
            s3.down = False
            driver.kill()
        local.communicate()
    assert 0 < connect(url).sql("SELECT count(*) FROM games").fetchall()[0][0] < 6000
    with start(url, pause="0.03") as driver:
        before = games()
        wait_for(lambda: games() > before)
        driver.terminate()
    # The same objects by Google's protocol, which tests that one without another run.
    google = url.replace("s3:", "gs:")
    assert json.loads(start(google).communicate()[0])["champion"] == f"{google}/champion.json"
    assert stored_rows("s3://tilt/runs") == stored_rows("gs://tilt/runs") == stored_rows("local")
    listed = (
        boto3.Session().client("s3").list_objects_v2(Bucket="tilt", Prefix="runs/duel/")["Contents"]
    )
    names = {item["Key"].removeprefix("runs/duel/") for item in listed}
    assert names == read_manifest(open_store(url)).names() | {"champion.json"}


def test_an_arena_in_a_bucket_takes_a_bot_while_it_plays(s3, experiment, wait_for):
    experiment(code=GAME)
    url, tiltyard = "s3://tilt/arena", [sys.executable, "-m", "tiltyard.cli", "arena"]
    store = open_store(url)
    founding.new(store, "duel.toml")
    founding.add(store, ["default", {"power": 2.0}], Path.cwd())
    environment = os.environ | {"PAUSE": "0.01"}
    with subprocess.Popen([*tiltyard, "run", url, "--workers", "1"], env=environment) as driver:
        try:
            wait_for(lambda: standings.show(store).games)
            Path("best.json").write_text('{"genes": {"power": 3.0}}')
            subprocess.run([*tiltyard, "add", url, "best.json"], check=True)
            wait_for(lambda: standings.show(store).standings[0].player == "best")
        finally:
            driver.terminate()
    assert connect(url).sql("SELECT count(*) FROM players").fetchall() == [(3,)]
