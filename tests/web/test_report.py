"""Reports of real runs agree with their results, and with plain SQL."""

import json
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect
from plotly.graph_objects import Figure

from tiltyard.analytics.reports import digest, tallies
from tiltyard.analytics.reports.digest import Digest
from tiltyard.analytics.store.locations import open_store
from tiltyard.analytics.store.manifest import read_manifest
from tiltyard.analytics.store.sql import connect
from tiltyard.evolution import api
from tiltyard.web.report import Reporter, standalone

GENES = {
    "power": {"default": 1.0, "min": 0.1, "max": 10.0, "scale": "log"},
    "colour": ["red", "<a href='x'>blue</a>"],
}
GAME = """
import math, random

def play(players, seed):
    return [
        round(random.gauss(0.3 * seat - math.log(genes["power"] / 3) ** 2, 1))
        for seat, genes in enumerate(players)
    ]
"""
ALWAYS = {"verdict", "strength", "seats", "endings", "nodes"}


@pytest.fixture(scope="module")
def runs(shared_ray, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    (folder / "duel.py").write_text(GAME)
    game, entrants = f"{folder}/duel.py:play", [{"power": power} for power in (2, 3, 1)]

    def play(command, name, *entrants, **settings):
        out = folder / "runs" / name
        command(game, *entrants, genes=GENES, workers=1, progress=False, out=out, **settings)

    play(api.train, "auto", games=3000, parallel_games=600, field=entrants[:1])
    play(api.train, "genetic", games=6000, parallel_games=600, optimizer="genetic")
    play(api.match, "sprt", *entrants[::2], sprt=(0, 30))
    play(api.match, "table", *entrants, players=4, games=400)
    play(api.league, "league", *entrants, games=600)
    return folder / "runs"


def contents(run):
    return Reporter(open_store(run)).report().contents


def result(run):
    return read_manifest(open_store(run)).run.result


def rows(run, query):
    with connect(run) as database:
        return database.sql(query).fetchall()


def test_a_trainings_verdict_has_its_result_against_the_field(runs, serve, fetch):
    page, field = fetch(f"{serve(runs)}/runs/auto").text, result(runs / "auto")["field"]
    figures = re.search('<div id="field".*?</div>', page, re.DOTALL)[0]
    assert all(f"{field[key]:+.1f}" in figures for key in ("elo", "elo_low", "elo_high"))
    assert "A gain against the field is proven." in page
    assert "Not proven is not dead" in page


def test_seeds_that_a_training_shares_weigh_less_in_a_seats_advantage(runs):
    [(mean,)] = rows(
        runs / "auto",
        "SELECT sum(n * n) / sum(n) FROM (SELECT count(*) / 2 AS n FROM games GROUP BY seed)",
    )
    store = open_store(runs / "auto")
    found = tallies.seats(Digest(store, read_manifest(store), {}))
    assert 1 < found[0]["pairs_per_seed"] <= mean + 1e-9  # a seed may lie in two files


@pytest.mark.parametrize(
    ("name", "verdict", "cards"),
    [
        ("auto", "The gain is proven", {"leaderboard", "genes", "matrix"}),
        ("genetic", "The gain is proven", {"leaderboard", "genes", "family"}),
        ("sprt", "SPRT accepted", {"llr"}),
        ("table", "genome is stronger than the rest of its table", {"matrix"}),
        ("league", "genome#2 is stronger than genome", {"leaderboard", "matrix"}),
    ],
)
def test_a_report_opens_with_its_verdict_and_shows_what_fits(
    runs, serve, fetch, name, verdict, cards
):
    page = fetch(f"{serve(runs)}/runs/{name}").text
    assert set(re.findall(r'<section [^>]*id="(\w+)"', page)) == ALWAYS | cards
    assert re.search("<h2.*?>(.*)</h2>", page)[1].startswith(verdict)
    for figure in re.findall("data-figure='(.*?)'", page):
        assert Figure(json.loads(re.sub(r'"--[\w-]+"', '"red"', figure))).data  # Plotly checks it


@pytest.mark.parametrize("name", ["sprt", "table"])
def test_a_matchs_plot_ends_at_its_result_in_a_band_that_may_be_watched(runs, name):
    score, (band, _, line) = result(runs / name), contents(runs / name).strength.figure["data"]
    last = len(line["y"]) - 1
    assert line["y"][last] == pytest.approx(score["elo"], rel=1e-4)
    assert band["y"][last] < score["elo_low"] < score["elo_high"] < band["y"][last + 1]


def test_a_trainings_plot_has_the_champion_at_its_verdict(runs):
    proof = result(runs / "auto")["proof"]
    band, _, line = contents(runs / "auto").strength.figure["data"]
    at = [text.split()[0] for text in line["text"]].index("champion")
    assert [band["y"][at], line["y"][at], band["y"][-1 - at]] == pytest.approx(
        [proof["elo_low"], proof["elo"], proof["elo_high"]], rel=1e-4
    )


def test_the_llr_trace_ends_where_the_test_stopped(runs):
    trace, score = contents(runs / "sprt").llr.figure["data"][-1], result(runs / "sprt")
    assert (trace["x"][-1], trace["y"][-1]) == pytest.approx((score["games"], score["llr"]), 1e-4)


@pytest.mark.parametrize("name", ["auto", "genetic", "league"])
def test_the_leaderboard_is_that_of_the_view(runs, name):
    shown = [(row["place"], row["label"], row["mu"]) for row in contents(runs / name).leaders]
    view = rows(runs / name, "SELECT place, label, mu FROM leaderboard")
    assert shown[:11] == view[:11]
    assert set(shown) <= set(view)


@pytest.mark.parametrize("name", ["table", "league"])
def test_the_matrix_is_that_of_the_view(runs, name):
    labels, cells, _ = contents(runs / name).matrix
    view = rows(runs / name, "SELECT label, opponent, score FROM head_to_head")
    assert len(view) == 6
    for one, other, score in view:
        assert cells[labels.index(one)][labels.index(other)][0] == pytest.approx(score)


def test_seat_advantage_is_each_seats_share_of_first_places(runs):
    shares = rows(
        runs / "table", "SELECT avg((rank = 1)::INT) FROM seats GROUP BY seat ORDER BY seat"
    )
    bars = contents(runs / "table").seats.figure["data"][0]
    assert bars["y"] == pytest.approx([share for (share,) in shares])


def test_the_family_tree_holds_the_champions_ancestors(runs):
    family = rows(
        runs / "genetic",
        """WITH RECURSIVE family AS (
            SELECT player_id FROM leaderboard WHERE status = 'champion'
            UNION SELECT unnest([father_id, mother_id]) FROM family JOIN players USING (player_id)
        ) SELECT label FROM family JOIN players USING (player_id) ORDER BY player_id DESC""",
    )
    _, ancestors, champion = contents(runs / "genetic").family.figure["data"]
    assert champion["text"] + ancestors["text"] == [label for (label,) in family]


def test_a_genes_path_leads_towards_its_best_value(runs):
    power, colour = contents(runs / "auto").genes
    path = power.figure["data"][1]["y"]
    assert (power.name, power.effect["matters"], colour.effect["matters"]) == ("power", True, False)
    assert abs(path[-1] - 3) < abs(path[0] - 3)


@pytest.mark.slow
def test_following_a_run_reads_each_file_once_and_counts_each_game_once(
    store_match, tmp_path, monkeypatch
):
    reporter, read, real = Reporter(open_store(tmp_path)), [], digest.read_table
    monkeypatch.setattr(
        digest, "read_table", lambda *file: read.append(file[1].name) or real(*file)
    )
    for commit in range(1, 15):  # the small files are merged on the way
        store_match(tmp_path, pairs=5, status="running")
        read.clear()
        followed = reporter.report().contents
        assert [row["games"] for row in followed.endings] == [9 * commit, commit]
        assert len([name for name in read if name.startswith("games/")]) == 1
    assert followed == contents(tmp_path)


def test_the_report_is_one_file_that_draws_offline(runs, page):
    command = [sys.executable, "-m", "tiltyard.cli", "report", runs / "genetic"]
    file = runs / "genetic/report.html"
    assert subprocess.check_output(command, text=True) == f"{file}\n"
    assert file.stat().st_size < 5_000_000
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.context.set_offline(True)
    page.goto(file.as_uri())
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    expect(page.locator("#genes .legendtext")).to_have_text(GENES["colour"])
    assert [url for url in asked if not url.startswith("blob:")] == [file.as_uri()]
    line = page.locator("#strength .js-line").first
    light = line.evaluate("line => line.style.stroke")
    page.emulate_media(color_scheme="dark")
    expect(line).not_to_have_css("stroke", light)


def test_an_array_is_listed_by_element_and_only_some_are_drawn(experiment, shared_ray):
    code = "def play(players, seed): return [p['table'][0][1] + seed % 3 for p in players]"
    path = experiment(code=code, genes="[genes]\ntable = {default = 1.0, shape = [2, 70]}")
    result = api.train(path, games=200, workers=1)
    html = standalone(Reporter(open_store(result.run)).report())
    assert html.count("<code>table[") == 140
    assert html.count('<article id="path-table[') == 128
