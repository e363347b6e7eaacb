import pytest
from playwright.sync_api import expect

SOURCE = "def act(): return {'farmer': ['</script><script>alert(1)</script>']}"


def test_the_environments_viewer_plays_in_a_sandbox(
    run_here, tmp_path, page, serve, console_errors
):
    options = {"tables_of_4": 1, "episodeSteps": 9}
    run_here(
        tmp_path / "run",
        "match",
        "kaggle:hungry_geese",
        "ann=greedy",
        "bob=random",
        games=2,
        options=options,
    )
    page.goto(f"{serve(tmp_path)}/runs/run/games/0")
    viewer = page.frame_locator("iframe.own-viewer")
    expect(viewer.locator("canvas").first).to_be_visible()
    frame = page.frames[1]
    assert frame.evaluate("origin") == "null"
    assert frame.evaluate("kaggle.environment.info.TeamNames") == ["ann", "bob"] * 2
    page.close()
    # The viewer asks for fonts and an icon, and may load nothing.
    assert any("fonts.googleapis.com" in error for error in console_errors)
    assert all("Content Security Policy" in error for error in console_errors)
    console_errors.clear()


@pytest.mark.slow
def test_what_an_agent_answers_cannot_end_the_script(run_here, tmp_path, serve, fetch):
    (tmp_path / "bot.py").write_text(SOURCE)
    players, options = (f"src:{tmp_path}/bot.py", "pass"), {"episodeSteps": 3}
    run_here(tmp_path / "run", "match", "kaggle:kaggriculture", *players, games=2, options=options)
    response = fetch(f"{serve(tmp_path)}/runs/run/games/0/viewer")
    assert response.headers["Content-Security-Policy"].startswith("sandbox allow-scripts;")
    assert r"\u003cscript>alert(1)" in response.text
    assert "<script>alert(1)" not in response.text
