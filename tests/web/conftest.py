"""A real server on loopback, and a real Chromium to look at it."""

import json
import os
import shutil
import threading
from datetime import UTC, datetime
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tiltyard.analytics.store.locations import open_store
from tiltyard.analytics.store.manifest import RunInfo
from tiltyard.analytics.store.schemas import table, table_of_rows
from tiltyard.analytics.store.writer import Writer
from tiltyard.engine.sources import cache_folder
from tiltyard.web.server import Server

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# Chromium heeds only the last list of features, so this begins with Playwright's own.
FEATURES_OFF = [
    *("AimEnabled", "AvoidCorsURLLoaderRestartOnRedirect", "AvoidUnnecessaryBeforeUnloadCheckSync"),
    *("DestroyProfileOnBrowserClose", "HttpsFirstBalancedModeAutoEnable", "HttpsUpgrades"),
    *("LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints"),
    *("PaintHolding", "PreconnectToSearch", "SuppressFullscreenFromUnfocusedView"),
    "ThirdPartyStoragePartitioning",
    # With these, each test starts two more renderers: one for the address bar, and a spare.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess"),
]

# What no page may show. Only a long word may break, or one at its hyphen unless it is a label.
FLAWS = r"""() => {
    const flaws = [...document.querySelectorAll("html, .card, div.scroll")]
        .filter((box) => box.scrollWidth > box.clientWidth + 1)
        .map((box) => `cut off: ${box.closest("[id]")?.id ?? box.className}`);
    const main = document.querySelector("main"), range = new Range();
    const texts = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        const node = texts.currentNode;
        if (node.parentElement.closest("code, pre, svg, .reason")) continue;
        const words = node.parentElement.closest(".label") ? /\S+/g : /\w+/g;
        const text = node.data.replace(/\S{25,}/g, (long) => " ".repeat(long.length));
        for (const { 0: word, index } of text.matchAll(words)) {
            range.setStart(node, index);
            range.setEnd(node, index + word.length);
            const lines = new Set([...range.getClientRects()].map((box) => Math.round(box.top)));
            if (lines.size > 1) flaws.push(`broken: ${word}`);
        }
    }
    const slips = /`|(?<![\w,.\/])1 (game|turn|move|win|draw|losse|error|crashe|bot|action)s\b/g;
    return [...flaws, ...main.innerText.match(slips) ?? []];
}"""


@pytest.fixture
def serve():
    """`serve(runs)` starts a server for this test, and gives its URL without the last slash."""
    started = []

    def start(runs, **settings):
        server = Server(runs, **settings)
        thread = threading.Thread(target=server.run)
        thread.start()
        started.append((server, thread))
        return server.url

    yield start
    for server, thread in started:
        server.stop()
        thread.join()


@pytest.fixture
def bucket(monkeypatch, tmp_path):
    """A place in a bucket of moto's server, on loopback."""
    import boto3
    from moto.moto_server.werkzeug_app import create_backend_app
    from werkzeug.serving import make_server

    moto, lock = create_backend_app("s3"), threading.Lock()

    def in_turn(environ, start_response):  # S3's conditional write is atomic, and moto's is not
        with lock:
            return moto(environ, start_response)

    server = make_server("127.0.0.1", 0, in_turn, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.port}",
        "AWS_ACCESS_KEY_ID": "a",
        "AWS_SECRET_ACCESS_KEY": "b",
        "AWS_CONFIG_FILE": tmp_path / "config",
        "AWS_SHARED_CREDENTIALS_FILE": tmp_path / "credentials",
        "AWS_EC2_METADATA_DISABLED": "true",
        "TILTYARD_CACHE": cache_folder(),
        "XDG_CACHE_HOME": tmp_path,
    }.items():
        monkeypatch.setenv(name, str(value))
    boto3.Session().client("s3").create_bucket(Bucket="tables")
    yield f"s3://tables/{tmp_path.name}"
    server.shutdown()


@pytest.fixture
def fetch():
    """One request, with no redirect followed. Gives the response, with its `text`."""

    def send(url, body=None, **headers):
        _, place, path, query, _ = urlsplit(url)
        connection = HTTPConnection(place)
        if body is None:
            connection.request("GET", f"{path}?{query}", headers=headers)
        else:
            headers["Content-Type"] = "application/json"
            connection.request("POST", path, json.dumps(body), headers)
        response = connection.getresponse()
        response.text = response.read().decode()
        connection.close()
        return response

    return send


@pytest.fixture
def store_match():
    """Writes or extends a match of made-up games. The first player loses each tenth, by `error`."""

    def write(place, pairs=60, labels=("new", "old"), error="timed out", status="finished"):
        run = RunInfo(
            run_id="made-up",
            kind="match",
            game="duel",
            seed=0,
            status=status,
            started_at=datetime.now(UTC),
            identity={"players": [{"label": label} for label in labels]},
            config={"players": 2, "games": 1000, "sprt": None},
        )
        with Writer(open_store(place)) as writer:
            first = writer.manifest.rows("games") if writer.manifest else 0
            if not writer.manifest:
                none = dict.fromkeys(["father_id", "mother_id", "genes", "bot", "kind"])
                players = table("players", player_id=[0, 1], label=labels, generation=0, **none)
                writer.add({"players": players})
            writer.add(_games(range(first, first + 2 * pairs), error))
            writer.commit(run, {})
            writer.wait()
        return place

    return write


def _games(ids, error):
    seats = [(game, seat, (game + seat) % 2, game % 10 == 0) for game in ids for seat in (0, 1)]
    return {
        "games": table(
            "games",
            game_id=ids,
            pair_id=[game // 2 for game in ids],
            round=0,
            phase="match",
            seed=ids,
            turns=[10 + game % 50 for game in ids],
            ending=["won" if game % 10 else "forfeit" for game in ids],
            seconds=0.5,
            node="here",
        ),
        "seats": table_of_rows(
            "seats",
            [
                (game, seat, who, 1 + (who != failed), 0, error if failed and not who else None)
                for game, seat, who, failed in seats
            ],
        ),
    }


@pytest.fixture(scope="module")
def browser():
    # For a module only, since Playwright holds the thread's event loop while it runs.
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    if not (path := next(found, None)):
        pytest.skip("browser tests need `chromium` on PATH, as from `apt install chromium`")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        flags = [*OFFLINE, f"--disable-features={','.join(FEATURES_OFF)}"]
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def console_errors():
    """The page's errors so far. A test that provokes one checks it, and clears the list."""
    return []


@pytest.fixture
def page(browser, serve, console_errors):
    """A fresh tab, which closes before the servers do. Any error in its console fails the test."""

    def note(message):
        if message.type == "error":
            console_errors.append(message.text)

    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        tab = context.new_page()
        tab.on("console", note)
        tab.on("pageerror", lambda error: console_errors.append(str(error)))
        yield tab
        assert console_errors == []


@pytest.fixture
def flaws(page):
    """What is cut off or broken in mid-word on the page, and any backtick or "1 games"."""
    return lambda: page.evaluate(FLAWS)


@pytest.fixture
def refresh(page, wait_for):
    """Makes a live page ask again now. Use it from before the page is opened."""
    asked = []
    page.on("request", lambda request: request.resource_type == "fetch" and asked.append(request))
    page.clock.install()

    def ask_again():
        asked.clear()
        wait_for(lambda: asked or page.clock.fast_forward(10_000))

    return ask_again


@pytest.fixture
def no_plots(page):
    """For a test that looks at no drawn plot. Loading Plotly would take most of its time."""
    stand_in = {"body": "Plotly = { react() {} }", "content_type": "text/javascript"}
    page.route("**/plotly.js", lambda script: script.fulfill(**stand_in))
