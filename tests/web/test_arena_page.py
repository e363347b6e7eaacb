import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tiltyard.analytics.store.locations import open_store
from tiltyard.evolution.kinds.arena import founding, records, standings

# A high gene wins on even seeds, and by less loses on odd ones.
GAME = """
import random

def play(players, seed):
    return [random.gauss(p["power"] * (-1 if seed % 2 else 4), 1) for p in players]
"""
# A bot that prints nothing has failed.
REFEREE = """#!/bin/sh
a=$($1) b=$($2)
echo "{\\"ranks\\": [$((-${#a})), $((-${#b}))], \\"errors\\": [$((${#a} == 0)), $((${#b} == 0))]}"
"""
HOSTILE = "<b>low</b>"


@pytest.fixture
def store(experiment):
    founding.new(store := open_store("runs/standing"), str(experiment(code=GAME)))
    return store


def add(store, **powers):
    for label, power in powers.items():
        Path(f"{label}.json").write_text(f'{{"genes": {{"power": {power}}}}}')
    founding.add(store, [f"{label}={label}.json" for label in powers], Path.cwd())


def test_an_arena_always_says_what_to_do_next(
    store, play_arena, serve, page, refresh, flaws, no_plots
):
    def says(headline, command):
        refresh()
        expect(page.locator("#verdict h2")).to_have_text(headline)
        expect(page.locator("#verdict code")).to_have_text(f"tiltyard arena {command}")
        assert flaws() == []

    page.goto(f"{serve('runs')}/runs/standing")
    expect(page.locator("#heading .badge")).to_have_text("new")
    says("The arena needs two bots", "add")
    add(store, low=1, high=1.5)
    says("No games yet", "run")
    play_arena(store, 20)
    records.set_status(store, ["low"], "removed")
    says("The arena needs two bots", "add")
    add(store, next=2)
    says("No games yet between high and next", "run")
    expect(page.locator("#arena .rating")).to_have_text(["–"] * 4)
    assert "No games yet between high and next. Play some" in repr(standings.show(store))


def test_the_page_ranks_all_games_or_some_and_explains_a_mistake(
    store, play_arena, serve, page, refresh, no_plots
):
    add(store, low=1, high=1.5)
    play_arena(store, 600)
    records.set_status(store, ["low"], "paused")
    page.goto(f"{serve('runs')}/runs/standing")
    bots = page.locator("#arena tbody a")
    expect(page.locator("#verdict h2")).to_have_text("high is stronger than low")
    expect(page.locator("#arena .badge")).to_have_text("paused")
    page.fill("[name=condition]", "seed % 2 = 1")
    page.click("button:text('Rank')")
    expect(page.locator("#verdict h2")).to_have_text("low is stronger than high")
    expect(bots).to_have_text(["low", "high"])
    records.set_status(store, ["low"], "removed")
    refresh()
    expect(bots).to_have_text(["high"])
    page.fill("[name=condition]", f'"{HOSTILE}" > 1')
    page.click("button:text('Rank')")
    expect(page.locator(".notice.error")).to_contain_text(f"no game has a note '{HOSTILE}'")


def test_bots_that_come_and_go_share_one_plot_and_each_figure_has_its_games(
    experiment, play_arena, serve, page, no_plots
):
    founding.new(store := open_store("runs/standing"), str(experiment()))
    add(store, a=0.6, b=0.7)
    play_arena(store, 600)
    add(store, **{f"v{n}": 1.2 + n / 10 for n in range(15)})
    play_arena(store, 600)
    records.set_status(store, [f"v{n}" for n in range(1, 15)], "removed")
    result, url = standings.show(store), serve("runs")
    page.goto(f"{url}/runs/standing")
    figure = json.loads(page.locator("#strength .plot").get_attribute("data-figure"))
    lines = {line["name"]: line for line in figure["data"] if line["showlegend"]}
    assert lines["a"]["x"][0] < 600 < lines["v0"]["x"][0]
    for bot in result.standings:
        assert lines[bot.player]["x"][-1] == 1200
        assert lines[bot.player]["y"][-1] == pytest.approx(bot.elo, abs=1)
    # Fifteen stronger bots have raised the mean by hundreds of Elo, and have not made `a` weaker.
    settled = [y for x, y in zip(lines["a"]["x"], lines["a"]["y"], strict=True) if x > 400]
    assert max(settled) - min(settled) < 50
    # Nor has the newcomer's wide band flattened the lines.
    low, high = figure["layout"]["yaxis"]["range"]
    assert high - low < 2 * (result.standings[0].elo - result.standings[-1].elo)
    counts = [str(count) for row in result.meetings for count in row if count]
    expect(page.locator("#matrix small")).to_have_text(counts)
    assert result.meetings[-1][-2] >= 600

    records.set_status(store, [f"v{n}" for n in range(1, 15)], "playing")
    result = standings.show(store)
    games = {bot.player: bot.games for bot in result.standings}
    fewer = min(games[result.proof.player], games[result.proof.opponent])
    page.reload()
    expect(page.locator("#verdict")).to_contain_text(f"from {fewer} games")
    expect(page.locator("#matrix")).to_contain_text("Only the first 16 of 17 players")
    assert "Only the first 8 of 17 places" in repr(result)
    page.goto(url)
    expect(page.locator("#runs")).to_contain_text(f"{result.standings[0].player} is first of 17")


def test_a_bot_that_only_crashes_gives_no_figures_and_its_reason_fits_a_phone(
    experiment, play_arena, serve, page, flaws, no_plots
):
    file = experiment(genes="")
    Path("referee").write_text(REFEREE)
    Path("referee").chmod(0o755)
    file.write_text('referee = { command = "./referee {P1} {P2} {SEED}", protocol = "json" }')
    founding.new(store := open_store("runs/standing"), str(file))
    founding.add(store, ["sound=cmd:echo 1", "experimental_search=cmd:true"], Path.cwd())
    play_arena(store, 12)
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{serve('runs')}/runs/standing")
    expect(page.locator("#verdict h2")).to_have_text("No verdict on strength")
    expect(page.locator("#arena .rating")).to_have_text(["–", "–"])
    expect(page.locator("#arena .reason")).to_contain_text("it keeps failing")
    assert flaws() == []
    page.fill("[name=condition]", "true")
    page.click("button:text('Rank')")
    expect(page.locator("#arena")).to_contain_text("On 12 of 12 games")
    expect(page.locator("#verdict")).to_contain_text("Errors: 12 crashes")
