"""A race's report, the comparison of two players, and reports under a score."""

import json

import pytest
from playwright.sync_api import expect

GAME = """
import random

def play(players, seed):
    return [100 + 5 * p["x"] + random.gauss(0, 10) for p in players]
"""
BOLD = "<b>bold=quick"
PLOTS_FIT = """() => [...document.querySelectorAll(".plot:not(details:not([open]) *)")]
    .every((plot) => plot.layout?.width === plot.clientWidth)"""


def look(page, flaws):
    """Plots are drawn some time after the window changes. The page must fit before and after."""
    for width in 1366, 390:
        page.set_viewport_size({"width": width, "height": 650})
        assert flaws() == []
        page.wait_for_function(PLOTS_FIT)
        assert flaws() == []


def test_a_race_lists_its_candidates_and_leads_to_their_comparison(
    page, serve, run_here, tmp_path, flaws
):
    players = "base=random", BOLD, "twin=random"
    run_here(tmp_path / "race", "race", "ghost", *players, opponents=["random"], decide_all=True)
    page.goto(f"{serve(tmp_path)}/runs/race")
    expect(page.locator("#verdict.good h2")).to_contain_text("<b>bold is the best candidate")
    expect(page.locator("#candidates .badge")).to_have_text(["winner", "rejected"])
    look(page, flaws)
    page.get_by_role("link", name="stronger").click()
    expect(page.locator("#common")).to_contain_text("<b>bold is stronger than base")
    expect(page.locator("#splits")).to_contain_text("factories")
    look(page, flaws)
    page.get_by_label("and").fill("v7")
    page.get_by_role("button", name="Compare").click()
    expect(page.locator("#choice .error")).to_contain_text("has no player 'v7'")
    page.go_back()
    page.locator("#player-won a").first.click()
    page.wait_for_url("**/games/*")


@pytest.mark.parametrize("kind", ["league", "race", "train"])
def test_under_a_score_no_page_speaks_of_elo(page, serve, shared_ray, tmp_path, flaws, kind):
    from tiltyard.evolution import api

    (game := tmp_path / "game.py").write_text(GAME)
    (better := tmp_path / "better.json").write_text(json.dumps({"genes": {"x": 3}}))
    players = [] if kind == "train" else ["default", str(better), "twin=default"]
    keys = {"players": 1, "genes": {"x": 1.0}, "games": 900, "out": tmp_path / "run", "workers": 1}
    keys["unseen_failures"] = 0  # or a race would end before `compare` could rule them out
    getattr(api, kind)(f"{game}:play", *players, **keys)
    url = serve(tmp_path)
    for tab in "", "/compare":
        page.goto(f"{url}/runs/run{tab}")
        expect(page.locator("#verdict.good")).to_contain_text("Gain in score")
        assert "Elo" not in page.locator("main").inner_text()
        look(page, flaws)
