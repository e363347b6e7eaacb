import re
import signal
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tiltyard.analytics.store.sql import connect
from tiltyard.web import report

TILTYARD = [sys.executable, "-m", "tiltyard.cli"]
MARKUP = "</script><a href='x'>\"{{7*7}}"
# Plays a hundred games a second or so, for far longer than the test looks on.
SLOW_GAME = """
import random, time

def play(players, seed):
    time.sleep(0.01)
    return [random.random() for _ in players]
"""


def test_the_dashboard_follows_a_live_run(page, serve, experiment):
    file = experiment(code=SLOW_GAME)
    page.goto(serve("runs"))
    expect(page.get_by_role("heading", name="No runs in runs yet")).to_be_visible()
    flags = ["--games", "1000000", "--workers", "1", "--out", "runs/live"]
    with subprocess.Popen([*TILTYARD, "match", file, "default", "default", *flags]) as driver:
        try:
            page.get_by_role("link", name="live").click(timeout=120_000)
            line = page.locator("#strength .js-line").last
            line.wait_for(state="attached", timeout=120_000)
            expect(page.locator("#heading .badge")).to_have_text("running")
            played, drawn = page.locator(".played").inner_text(), line.get_attribute("d")
            page.get_by_text("Settings").click()
            expect(page.locator(".played")).not_to_have_text(played)
            expect(line).not_to_have_attribute("d", drawn)
        finally:
            driver.send_signal(signal.SIGINT)
    [(games,)] = connect("runs/live").sql("SELECT count(*) FROM games").fetchall()
    expect(page.locator("#heading .badge")).to_have_text("stopped")
    expect(page.locator(".played")).to_have_text(f"{games:,}")
    expect(page.locator(".settings")).to_be_visible()


def test_labels_and_errors_stay_text_on_a_phone(page, serve, store_match, tmp_path):
    store_match(tmp_path / "<i>", labels=(MARKUP, "w" * 90), error=f"stderr: {MARKUP}")
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(serve(tmp_path))
    expect(page.locator("#runs .badge.bad")).to_have_text("12 errors")
    page.get_by_role("link", name="<i>").click()
    expect(page.locator("#verdict")).to_contain_text(MARKUP)
    expect(page.locator("#errors code")).to_have_text(f"stderr: {MARKUP}")
    expect(page.locator("#seats .plot svg").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.get_by_role("link", name="Games", exact=True).click()
    page.get_by_label("Player").fill(MARKUP)
    page.get_by_label("Outcome").select_option("lost")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator("tbody tr")).to_have_count(12)
    expect(page.locator("tbody .reason").first).to_have_text(f"{MARKUP}: stderr: {MARKUP}")
    expect(page.get_by_label("Player")).to_have_value(MARKUP)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.slow
@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ("", range(119, 69, -1)),
        ("order=oldest&page=3", range(100, 120)),
        (
            "order=longest&ending=forfeit&phase=match",
            [40, 90, 30, 80, 20, 70, 10, 60, 110, 0, 50, 100],
        ),
        ("player=+OLD&outcome=came+first", range(110, -1, -10)),
        ("outcome=made+an+error&order=oldest", range(0, 120, 10)),
        ("player=old&outcome=made+an+error", []),
        ("player=%27+OR+true+--", []),
    ],
)
def test_games_are_filtered_and_link_to_their_replays(
    serve, fetch, store_match, tmp_path, filters, expected
):
    page = fetch(f"{serve(store_match(tmp_path / 'duel'))}/runs/duel/games?{filters}")
    assert page.status == 200
    assert re.findall(r'href="/runs/duel/games/(\d+)"', page.text) == list(map(str, expected))
    assert ("No game fits" in page.text) == (not expected)


def test_broken_and_empty_runs_say_so_and_hide_no_others(serve, fetch, store_match, tmp_path):
    store_match(tmp_path / "unplayed", pairs=0, status="failed")
    next(store_match(tmp_path / "damaged").glob("manifests/*")).write_text("{")
    next(store_match(tmp_path / "torn").glob("seats/*")).write_text("not Parquet")
    next(store_match(tmp_path / "robbed", status="stopped").glob("games/*")).unlink()
    url = serve(tmp_path)
    for path, status, words in [
        ("/", 200, "is damaged"),
        ("/", 200, "/runs/unplayed"),
        ("/runs/unplayed", 200, "The run failed"),
        ("/runs/unplayed/games", 200, "has stored no games"),
        ("/runs/unplayed/games?page=0", 400, "page: "),
        ("/runs/damaged", 400, "is damaged"),
        ("/runs/torn", 400, "is damaged, or is another file"),
        ("/runs/robbed", 400, "has lost a file"),
        ("/runs/absent", 404, "There is no run called"),
    ]:
        response = fetch(url + path)
        assert (path, response.status, words in response.text) == (path, status, True)


@pytest.mark.slow
def test_serve_prints_its_link_and_stops_on_ctrl_c(fetch, tmp_path):
    command = [*TILTYARD, "serve", tmp_path, "--port", "0", "--token", "t" * 16]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert fetch(server.stdout.readline().strip()).status == 303
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 130


def test_live_pages_keep_the_focus_and_what_was_typed(
    page, serve, store_match, tmp_path, refresh, no_plots
):
    url, focused = serve(tmp_path), page.locator(":focus")

    def play(name="duel", pairs=5):
        store_match(tmp_path / name, pairs=pairs, status="running")
        refresh()

    store_match(tmp_path / "duel", pairs=5, status="running")
    page.goto(url)
    page.get_by_role("link", name="duel").focus()
    play("newer")
    expect(page.locator("#runs a:not(.badge)")).to_have_text(["newer", "duel"])
    play()
    expect(page.locator("#runs a:not(.badge)")).to_have_text(["duel", "newer"])
    assert focused.all_inner_texts() == ["duel"]

    page.keyboard.press("Enter")
    page.get_by_role("link", name="in all").focus()
    play()
    expect(page.locator(".played")).to_have_text("30")
    assert focused.all_inner_texts() == ["3 in all"]

    page.goto(f"{url}/runs/duel/games?ending=won")
    page.get_by_label("Player").fill("ol")
    page.get_by_label("Outcome").select_option("lost")
    page.locator("tbody a").first.focus()
    play()
    expect(page.locator("tbody tr")).to_have_count(36)
    assert focused.get_attribute("href") == "/runs/duel/games/29"
    play(pairs=50)  # which pushes that game off the page
    expect(page.locator("tbody tr")).to_have_count(50)
    page.keyboard.press("Tab")
    assert focused.get_attribute("href") == "/runs/duel/games/139"
    expect(page.get_by_label("Player")).to_have_value("ol")
    expect(page.get_by_label("Outcome")).to_have_value("lost")


def test_the_most_frequent_error_stands_at_the_top(serve, fetch, store_match, tmp_path):
    page = fetch(f"{serve(store_match(tmp_path / 'duel', status='failed'))}/runs/duel").text
    verdict = re.search('id="verdict">(.*?)</section>', page, re.DOTALL)[1]
    assert "The run failed" in verdict
    assert "Most often from new: <code>timed out</code>" in verdict


def test_a_run_that_ends_while_its_report_is_made_is_never_called_stopped(
    page, serve, store_match, tmp_path, monkeypatch, refresh, no_plots
):
    run, gather = store_match(tmp_path / "duel", pairs=5, status="running"), report.gather

    def overtaken(digest):
        contents = gather(digest)
        if digest.run.status == "running":
            store_match(run, pairs=5)
        return contents

    monkeypatch.setattr(report, "gather", overtaken)
    first = page.goto(f"{serve(run)}/runs/duel").text()
    assert re.search('class="badge.*?>(.*?)<', first)[1] == "running"
    refresh()
    expect(page.locator("#heading .badge")).to_have_text("finished")


def test_a_fresh_training_says_what_it_waits_for(page, serve, run_here, tmp_path, no_plots):
    def stop(batches):
        if batches == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_here(tmp_path / "fresh", "train", "obelisk", games=200_000, between=stop)
    page.goto(f"{serve(tmp_path)}/runs/fresh")
    expect(page.locator("#verdict")).to_contain_text("no figures until a checkpoint")
    expect(page.locator("#verdict .figures, #leaderboard")).to_have_count(0)
