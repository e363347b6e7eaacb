"""Figures on the pages mean what they say, and the words agree with them."""

import json
import re
import shutil
import threading

import pytest
from playwright.sync_api import expect

from tiltyard.analytics.store.locations import open_store
from tiltyard.analytics.store.sql import connect
from tiltyard.cli.output import show_result
from tiltyard.evolution import api
from tiltyard.web.report import Reporter, standalone
from tiltyard.web.server import Server

GENES = {"power": {"default": 1.0, "min": 0.001, "max": 10.0, "scale": "log"}}
GENES |= {f"enemy_attack_weight_{n}": {"default": 0.0, "min": -1, "max": 1} for n in range(11)}
GAME = """
import math, random

def play(players, seed):
    return [random.gauss(-math.log(genes["power"] / 3) ** 2, 1) for genes in players]
"""
UNFINISHED = {"status": "stopped", "result": None}
TRACEBACK = 'Traceback:\n  File "<duel.py>", line 4\nZeroDivisionError'
LOOK_WARNING = "this is a repeated look, number 2"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("figures") / "runs"


@pytest.fixture(scope="module")
def results(shared_ray, folder):
    """Plays the runs."""
    (folder.parent / "duel.py").write_text(GAME)
    found = {}

    def play(command, name, *powers, **settings):
        entrants = [{"power": power} for power in powers]
        settings |= {"genes": GENES, "workers": 1, "progress": False, "out": folder / name}
        found[name] = command(f"{folder.parent}/duel.py:play", *entrants, **settings)

    play(api.match, "nested/sweep", 3, 0.01, games=40)
    play(api.match, "match", 3, 1.5, games=400)
    play(api.match, "gauntlet", 1.5, 0.01, 3, games=800)
    play(api.league, "league", 3, 0.01, 0.011, games=600)
    play(api.league, "grown", 3, 2, 1, players=3, games=108)
    play(api.league, "grown", 3, 2, 1, 4, 5, 6, 7, players=3)
    play(api.train, "genetic", games=2000, optimizer="genetic")
    play(api.train, "small", games=2000)
    play(api.train, "extended", games=20)  # too few to prove a champion that would stand
    play(api.train, "extended", games=6000)
    return found


@pytest.fixture(scope="module")
def url(results, folder):
    server = Server(folder)
    thread = threading.Thread(target=server.run)
    thread.start()
    yield server.url
    server.stop()
    thread.join()


@pytest.fixture
def show(page, url, folder, request, no_plots):
    """Opens a run, or a copy whose manifest is changed. `stored` goes into its result."""

    def open_run(name, stored=None, verdict=None, **changes):
        if stored or verdict or changes:
            copy = re.sub(r"\W", "_", f"{request.node.name[-40:]} {len(list(folder.iterdir()))}")
            file = max(shutil.copytree(folder / name, folder / copy).glob("manifests/*"))
            manifest = json.loads(file.read_text())
            result = manifest["run"]["result"]
            result.get("verification", result).update(stored or {})
            manifest["run"]["verdict"] |= verdict or {}
            manifest["run"] |= changes
            file.write_text(json.dumps(manifest))
            name = copy
        page.goto(f"{url}/runs/{name.replace('/', '~')}")
        return name

    return open_run


def listed(page, url, name):
    page.goto(url)
    return page.locator("#runs > li").filter(has=page.get_by_role("link", name=name, exact=True))


def traces(page):
    return json.loads(page.locator("#strength .plot").get_attribute("data-figure"))["data"]


def numbers(text):
    found = re.findall(r"[+−]?\d[\d,]*\.?\d*", text)
    return [float(number.replace("−", "-").replace(",", "")) for number in found]


def test_a_leagues_leaderboard_has_the_intervals_of_its_result(page, show, results):
    show("league")
    last = results["league"].standings[-1]
    rating = numbers(page.locator("#leaderboard tbody td:nth-child(3)").last.inner_text())
    assert rating == pytest.approx([last.elo, last.elo_low, last.elo_high], abs=0.5)
    sweep = page.locator("#leaderboard .rating > *").first
    assert re.fullmatch(r"at least \+\d+", sweep.inner_text())


def test_a_long_label_stays_whole(page, show, flaws):
    show("league", labels={0: "alphabeta_quiescence"})
    expect(page.locator("#leaderboard")).to_contain_text("alphabeta_quiescence")
    assert flaws() == []
    show("extended")
    expect(page.locator("#leaderboard")).to_contain_text("checkpoint-1")
    assert flaws() == []


def test_a_gauntlet_shows_each_opponent_and_a_loss_is_not_green(page, show, url, results):
    result, intervals = results["gauntlet"], []
    loss, line = "In their own games, genome is weaker than genome#3.", result.opponents[1]
    assert (result.gain_proven, loss in repr(result)) == (True, True)
    for changes in ({}, UNFINISHED):
        name = show("gauntlet", **changes)
        expect(page.locator("#verdict.warn")).to_contain_text(loss)
        expect(page.locator("#opponents .good .label")).to_have_text("genome#2")
        elo, low, high, _, *record = numbers(page.locator("#opponents .bad").inner_text())[1:]
        assert elo == pytest.approx(line.elo, abs=0.5)
        assert record == [line.wins, line.draws, line.losses, 0]
        intervals.append((low, high))
        assert loss in listed(page, url, name).inner_text()
    (low, high), (watched_low, watched_high) = intervals
    assert (low, high) == pytest.approx((line.elo_low, line.elo_high), abs=0.5)
    assert watched_low < low < high < watched_high


def test_counts_of_one_are_singular_and_commands_are_code(page, show, flaws):
    show("match", {"wins": 1, "draws": 1, "losses": 1}, {"games": 1, "look": 2})
    expect(page.locator(".record > span")).to_have_text(["1 win", "1 draw", "1 loss"])
    expect(page.locator(".warnings code")).to_have_text("match --sprt")
    assert flaws() == []


def test_a_rating_of_single_games_is_not_called_a_95_percent_interval(page, show):
    show("genetic")
    assert "95%" not in page.locator("#leaderboard").inner_text()


def test_a_sweep_has_a_bound_and_no_elo(page, show, url, results, capsys):
    show("nested/sweep")
    assert page.locator("#verdict .large").first.inner_text() == "at least +240"
    assert traces(page)[-1]["text"][-1] == "at least +32 Elo"  # which holds at all times
    assert "at least +240 Elo" in listed(page, url, "nested/sweep").inner_text()
    sweep = results["nested/sweep"]
    show_result(sweep)
    assert capsys.readouterr().out.count("at least +240 Elo") == 2  # the score, and the verdict


def test_checkpoints_of_few_games_are_not_plotted(page, show, folder):
    show("small")
    games = "SELECT label, games FROM head_to_head WHERE opponent = 'start'"
    games = dict(connect(folder / "small").sql(games).fetchall())
    plotted = {text.split()[0] for trace in traces(page) for text in trace.get("text", [])}
    assert min(games.values()) < 20
    assert plotted == {"start"} | {label for label in games if games[label] >= 20}


def test_a_stopped_training_of_an_old_format_has_no_verdict(page, serve, request):
    page.goto(serve(request.config.rootpath / "tests/formats/1/runs") + "/runs/auto")
    assert "No verdict yet" in page.locator("#verdict").inner_text()
    assert page.locator("#verdict .large").count() == 0


def test_a_genes_words_agree_with_its_interval(page, show):
    effects = [
        {"elo": 20, "elo_low": 0.2, "elo_high": 40, "matters": True, "direction": "higher"},
        {"elo": -19, "elo_low": -40, "elo_high": -3, "matters": True, "direction": "lower"},
        {"elo": 18, "elo_low": -0.2, "elo_high": 40, "matters": False, "direction": None},
    ]
    show(
        "small",
        effects=[e | {"gene": g, "best": None} for e, g in zip(effects, GENES, strict=False)],
    )
    assert [" ".join(text.split()) for text in page.locator(".effect").all_inner_texts()[:3]] == [
        "higher helps +20 (+1 to +40)",
        "lower helps −19 (−40 to −3)",
        "not proven +18 (−1 to +40)",
    ]


def test_a_grown_league_counts_its_planned_and_its_shared_games(page, show, url):
    name = show("grown", **UNFINISHED)
    # Three players met in 36 games each, and so do the 21 pairings of seven.
    assert "756 of 756 games" in page.locator("#heading").inner_text()
    assert page.locator(".matrix small").first.inner_text() == "36"
    assert "756 of 756 games" in listed(page, url, name).inner_text()


def test_a_failed_run_opens_with_its_reason(page, show, url, folder):
    name = show("league", status="failed", result=None, error=TRACEBACK)
    assert page.locator("h2").first.inner_text() == "The run failed"
    assert page.locator("#verdict pre").inner_text() == TRACEBACK
    assert "ZeroDivisionError" in listed(page, url, name).inner_text()
    assert "ZeroDivisionError" in standalone(Reporter(open_store(folder / name)).report())


@pytest.mark.parametrize("name", ["match", "small", "league"])
@pytest.mark.parametrize("reason", ["repeats", "errors"])
def test_without_a_verdict_on_strength_a_page_shows_no_figure_of_it(page, show, url, name, reason):
    withheld = {"claim": "none", "gain_proven": False, "reasons": [reason]}
    name = show(name, verdict=withheld | {"discounts": ["repeats"]})
    assert page.locator("h2").first.inner_text() == "No verdict on strength"
    assert page.locator("#strength, #leaderboard, #seats, main .large, main .good").count() == 0
    assert listed(page, url, name).locator(".toned").inner_text() == "No verdict on strength"


def test_a_sequential_test_explains_a_rejection_beside_a_proven_lead(page, show):
    test = {"elo0": 300, "elo1": 400, "model": "logistic", "llr": -3.0}
    show("match", verdict={"claim": "rejected", "gain_proven": False, "test": test})
    assert "goes by that, and not by the interval" in page.locator("#verdict.bad").inner_text()


@pytest.mark.parametrize("name", ["match", "small"])
def test_a_later_look_shows_the_stored_interval_and_its_warning(page, show, url, name):
    wide = {"elo_low": -7.0, "elo_high": 900.0, "look": 2, "reasons": ["too_close"]}
    name = show(name, verdict=wide | {"claim": "none", "gain_proven": False})
    verdict = page.locator("#verdict.warn").inner_text()
    assert "95% over 2 looks: −7.0 to +900.0" in verdict
    assert LOOK_WARNING in verdict
    assert LOOK_WARNING in listed(page, url, name).inner_text()


def test_a_later_look_at_a_league_shows_the_stored_intervals(page, show, results):
    wide = [row.model_dump() | {"elo_low": -2000.0} for row in results["league"].standings]
    show("league", {"standings": wide, "look": 2})
    leaderboard = page.locator("#leaderboard").inner_text()
    assert (leaderboard.count("at least −2,000"), leaderboard.count("(−2,000 to")) == (1, 2)


def test_a_page_past_the_end_leads_to_the_last(page, url):
    page.goto(f"{url}/runs/match/games?order=oldest&page=20")
    assert page.locator("h2").inner_text() == "These games end on page 8"
    page.get_by_role("link", name="Go to that page").click()
    expect(page.locator("tbody a").last).to_contain_text("399")


def test_only_a_training_has_an_optimiser_among_its_settings(page, show):
    for name in ("match", "league", "small"):
        show(name)
        keys = set(page.locator("#settings dt").all_text_contents())
        assert keys & {"optimizer", "rating"} == (
            {"optimizer", "rating"} if name == "small" else set()
        )


def test_a_run_has_one_name_and_says_what_finds_it_in_sql(page, show, url, folder):
    show("nested/sweep")
    assert (page.title(), page.locator("h1").inner_text()) == (
        "nested/sweep · Tiltyard",
        "nested/sweep",
    )
    assert "<h1>nested/sweep</h1>" in page.request.get(f"{page.url}/report.html").text()
    page.get_by_role("link", name="Games", exact=True).click()
    expect(page).to_have_title("Games of nested/sweep · Tiltyard")
    # "small" and "extended" are one experiment, and so have one id.
    for name, games in {"nested/sweep": 40, "small": 2000, "extended": 6000}.items():
        show(name)
        query = f"SELECT count(*) FROM games WHERE {page.locator('#heading code').text_content()}"
        for scope in (folder, folder / name):
            assert connect(scope).sql(query).fetchall() == [(games,)]


def test_all_the_champions_genes_are_in_a_table_and_in_its_file(page, show, results, folder):
    offline = folder.parent / "report.html"
    offline.write_text(standalone(Reporter(open_store(folder / "small")).report()))
    for visit in (lambda: show("small", **UNFINISHED), lambda: page.goto(offline.as_uri())):
        visit()
        rows = [row.split("\t") for row in page.locator("#genes tbody tr").all_inner_texts()]
        shown = {row[0]: float(row[2]) for row in rows}
        assert shown == pytest.approx(results["small"].genes, rel=1e-3)
        with page.expect_download() as download:
            page.get_by_role("link", name="champion.json").click()
        assert download.value.path().read_bytes() == (folder / "small/champion.json").read_bytes()


def test_each_champion_of_an_extended_training_leads_to_its_own_games(page, show, url):
    show("extended")
    assert page.locator("#leaderboard .champion .label").inner_text() == "champion-2 champion"
    assert (
        page.locator("#leaderboard").get_by_role("link", name="champion", exact=True).count() == 0
    )
    page.get_by_role("link", name="champion-1").click()
    for label in ("champion-1", "champion-2"):
        expect(page.locator("tbody tr").first).to_contain_text(label)
        assert page.locator("tbody tr", has_not_text=label).count() == 0
        # The oldest, which would be the first champion's if both answered to the name.
        page.goto(f"{url}/runs/extended/games?player=champion&order=oldest")


def test_no_column_is_cut_off_on_a_phone(page, url, flaws, no_plots):
    page.set_viewport_size({"width": 390, "height": 800})
    runs = ("league", "grown", "gauntlet", "extended", "extended/games")
    for path in ("", *(f"runs/{run}" for run in runs), "sql"):
        page.goto(f"{url}/{path}")
        if path == "sql":
            page.get_by_role("button", name="Run", exact=True).click()
            page.locator("#answer td").first.wait_for()
        assert (path, flaws()) == (path, [])
        assert page.locator("tbody td:not(.graphic):not(:visible)").count() == 0
