"""The pages over runs in a bucket of moto's server, which has no locks."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tiltyard.analytics.store.locations import open_store
from tiltyard.analytics.store.manifest import manifest_name, newest_number
from tiltyard.analytics.store.sql import connect
from tiltyard.evolution.kinds.arena import founding, records

pytestmark = pytest.mark.usefixtures("no_plots")


class Killed(BaseException):
    """It leaves what `kill -9` does: the last commit, and no word of the end."""


def kill(batches):
    if batches == 2:
        raise Killed


def age(store, minutes):
    """As if the last commit had been made so long ago."""
    name = manifest_name(newest_number(store))
    written = datetime.now(UTC) - timedelta(minutes=minutes)
    manifest = json.loads(store.read(name)) | {"written_at": written.isoformat()}
    store.write(name, json.dumps(manifest).encode())


def test_a_killed_run_is_stopped_once_it_has_been_silent(bucket, run_here, serve, page, refresh):
    def status_in_sql():
        with connect(run) as database:
            return database.sql("SELECT status FROM runs").fetchall()[0][0]

    run, match = f"{bucket}/duel", ("match", "obelisk", "rush", "random")
    with pytest.raises(Killed):
        run_here(run, *match, games=80, between=kill)
    page.goto(serve(bucket))
    expect(page.locator("#runs .badge")).to_have_text("running")
    assert status_in_sql() == "running"
    age(open_store(run), 3)
    refresh()
    expect(page.locator("#runs .badge")).to_have_text("stopped")
    assert status_in_sql() == "stopped"
    page.get_by_role("link", name="duel").click()
    expect(page.locator("#heading .badge")).to_have_text("stopped")
    run_here(run, *match, games=80)
    refresh()
    expect(page.locator("#heading .badge")).to_have_text("finished")


def test_a_table_goes_on_at_another_server_and_ends_as_a_replay(bucket, serve, page):
    first, second = serve(bucket), serve(bucket)
    page.on("dialog", lambda question: question.accept())
    table = {"game": "pentago", "seats": [{"person": "Ada"}, {"person": "Bob"}]}
    page.request.post(f"{first}/api/play", data=table)
    page.goto(f"{first}/play")
    page.get_by_role("link", name="Continue").click()
    for name in ("Place on A1", "Swap bottom left", "Swap bottom right"):
        page.get_by_role("button", name=name).click()
    expect(page.get_by_role("status")).to_have_text("Bob, your move")
    page.goto(address := page.url.replace(first, second))
    expect(page.locator(".log")).to_contain_text("Ada plays A1")
    page.get_by_role("button", name="Resign").click()
    expect(page.locator(".result.good")).to_contain_text("Ada wins")
    page.goto(address.replace(second, first))
    page.get_by_role("button", name="Last step").click()
    expect(page.locator(".result")).to_contain_text("Ada wins")
    page.goto(first)
    expect(page.locator("#runs .badge")).to_have_text("open")
    assert open_store(bucket).files(".tables") == []


def test_an_arena_is_followed_as_its_bots_change(bucket, play_arena, serve, page, refresh):
    founding.new(store := open_store(f"{bucket}/arena"), "obelisk", players=2)
    founding.add(store, ["rush", "random"], Path.cwd())
    page.goto(f"{serve(bucket)}/runs/arena")
    expect(page.locator("#heading .badge")).to_have_text("new")
    play_arena(store, 100)
    refresh()
    expect(page.locator("#verdict h2")).to_have_text("rush is stronger than random")
    page.fill("[name=condition]", "game_id < 50")
    page.click("button:text('Rank')")
    expect(page.locator("#arena")).to_contain_text("On 50 of 100 games")
    records.set_status(store, ["rush"], "removed")
    page.get_by_role("link", name="Rank on all games").click()
    expect(page.locator("#arena tbody a")).to_have_text(["random"])
