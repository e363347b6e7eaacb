import csv
import json

import psutil
import pytest
from playwright.sync_api import expect

from tiltyard.analytics.errors import RunError
from tiltyard.analytics.store.readonly import connect_readonly, read
from tiltyard.web.console import EXAMPLES
from tiltyard.web.query_process import Limits, answer

LABELS = ("=HYPERLINK(1)", "<img src=x onerror=alert(1)>é")
PATIENT = Limits(seconds=120)


@pytest.fixture
def run(store_match, tmp_path):
    return str(store_match(tmp_path / "duel", labels=LABELS))


def test_every_example_runs(run):
    with connect_readonly(run, 10**9) as database:
        found = {title: read(database, query).fetchall() for title, query in EXAMPLES.items()}
    assert found["Errors"] == [("made-up", LABELS[0], "timed out", 12, 0)]
    assert "leaderboard" in dict(found["Views and columns"])


def test_an_endless_result_is_cut_off(run):
    table = json.loads(answer(run, "SELECT *, NULL FROM range(1e15::BIGINT)", False, PATIENT))
    assert (len(table["rows"]), table["rows"][1], table["more"]) == (1000, ["1", None], True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "limits", "message"),
    [
        ("SELECT max(hash(range)) FROM range(1e15::BIGINT)", {"seconds": 1.5}, "1.5 seconds"),
        ("SELECT repeat('x', 2000000000)", {"memory_bytes": 5 * 10**8}, "0.5 GB of memory"),
        ("FROM range(11)", {"csv_rows": 10}, "more than 10 rows"),
        ("SELECT repeat('x', 2000000)", {"answer_bytes": 10**6}, "over 1 MB"),
    ],
)
def test_a_query_past_a_limit_is_ended(run, query, limits, message):
    before = set(psutil.Process().children())
    with pytest.raises(RunError, match=message):
        answer(run, query, True, PATIENT._replace(**limits))
    assert set(psutil.Process().children()) <= before


def test_a_query_that_is_too_long_is_refused(serve, fetch, run):
    response = fetch(serve(run) + "/api/sql", {"query": "SELECT 1" + " " * 20_000})
    assert (response.status, "20000 characters" in response.text) == (400, True)


def test_the_console_names_a_damaged_run_and_answers_for_the_others(page, serve, run, tmp_path):
    (tmp_path / "bäd <b>/manifests").mkdir(parents=True)
    (tmp_path / "bäd <b>/manifests/000000000001.json").write_text("{")
    page.goto(serve(str(tmp_path)) + "/sql?query=SELECT count(*), INTERVAL 2 DAY FROM runs")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator("td")).to_have_text(["1", "2 days"])
    expect(page.locator("#answer .notice")).to_contain_text("bäd <b> is left out")
    with page.expect_download():
        page.get_by_role("button", name="Download CSV").click()
    expect(page.locator("#saved")).to_contain_text("bäd <b> is left out")
    expect(page.locator("td")).to_have_text(["1", "2 days"])


def test_the_console_shows_rows_saves_csv_and_explains_mistakes(page, serve, run, console_errors):
    page.goto(serve(run) + "/sql?run=duel")
    editor = page.get_by_label("Query")
    editor.fill("SELECT label FROM players ORDER BY player_id")
    editor.press("Control+Enter")
    expect(page.locator("td")).to_have_text(list(LABELS))

    page.reload()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    with download.value.path().open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file)) == [["label"], [f"'{LABELS[0]}"], [LABELS[1]]]

    editor.fill("SELECT 'é',\n  label FROM players WHERE AND true")
    editor.press("Control+Enter")
    line, caret = page.locator("[role=alert] pre").inner_text().split("\n")
    assert (line[:7], line[caret.index("^") :]) == ("LINE 2:", "AND true")
    assert "400" in console_errors.pop()

    editor.fill("SELECT lable FROM players")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text('"lable" not found')
    assert "400" in console_errors.pop()
