import random
import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tiltyard.ai.game import Move
from tiltyard.analytics.store.locations import open_store
from tiltyard.analytics.store.schemas import table_of_rows
from tiltyard.analytics.store.writer import Writer
from tiltyard.evolution.inspect.replay import replay
from tiltyard.runner.catalogue import GAMES
from tiltyard.runner.chess.scoresheet import Scoresheet
from tiltyard.web import replays
from tiltyard.web.replays import ReplayFrames

FROM_SEED = 3  # a game whose moves are not stored
SHORT = {"risk": {"max_actions": 400}, "titan": {"max_turns": 8}}
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def runs(run_here, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for game in GAMES:
        options = SHORT.get(game)
        run_here(folder / game, "match", game, "default", "random", games=4, options=options)
    return folder


def at_step(page, step, steps):
    expect(page.locator(".controls output")).to_have_text(f"{step} / {steps}", timeout=30_000)


@pytest.mark.parametrize("game", GAMES)
def test_a_replay_steps_to_its_end(game, runs, page, serve):
    steps = len(replay(runs / game, FROM_SEED).turns)
    page.goto(f"{serve(runs)}/runs/{game}/games/{FROM_SEED}")
    at_step(page, 0, steps)
    expect(page.get_by_text("Played again from its seed")).to_be_visible()
    start = page.locator(".board").inner_html()
    page.get_by_role("button", name="Next step").click()
    at_step(page, 1, steps)
    page.get_by_label("Speed").select_option("64×")
    page.get_by_role("button", name="Play", exact=True).click()
    at_step(page, steps, steps)
    expect(page.locator(".board svg").first).to_be_visible()
    assert page.locator(".board").inner_html() != start


def test_titan_explains_the_hits_of_a_drift_and_of_a_battles_last_strike(runs, page, serve):
    frames = ReplayFrames(replay(runs / "titan", 0)).frames(0)
    step = next(step for step, frame in enumerate(frames) if "the drift" in str(frame["moves"]))
    page.goto(f"{serve(runs)}/runs/titan/games/0?step={step}")
    told = page.locator(".log [aria-current]")
    expect(told).to_contain_text("take a hit from the drift, since it is not native there")
    expect(page.locator(".hazard")).to_contain_text("deals each of them a hit after every maneuver")
    page.goto(page.url.replace(f"0?step={step}", "1?step=999"))
    expect(told).to_contain_text(re.compile(r"strikes \w+ with \w+, \d+ dice at \d\+: slain"))
    expect(page.get_by_label("Battleland")).to_be_hidden()


def test_chess_is_replayed_on_a_board_with_its_scores(
    engines, run_here, tmp_path, page, serve, monkeypatch, flaws
):
    file = engines('book = "book.pgn", order = "sequential", nodes = 1', new="do=crash", base="")
    url = serve(run_here(tmp_path / "runs/chess", "match", file, games=2).parent)
    page.goto(f"{url}/runs/chess/games/0")
    at_step(page, 0, 5)
    expect(page.locator(".piece")).to_have_count(32)
    page.get_by_role("button", name="Next step").click()
    pawn = page.get_by_role("img", name="white pawn e4")
    expect(pawn).to_be_visible()
    king = page.get_by_role("img", name="white king e1")
    assert king.bounding_box()["y"] > pawn.bounding_box()["y"]
    page.get_by_role("button", name="Flip").click()
    assert king.bounding_box()["y"] < pawn.bounding_box()["y"]
    page.get_by_role("button", name="Last step").click()
    for text in ("1. e4 (book)", "(0.00/7 0.", "gives no answer"):
        expect(page.locator(".log")).to_contain_text(text)
    expect(page.locator(".players")).to_contain_text("crashed")
    expect(page.locator(".headline")).to_have_text("After move 2")
    expect(page.locator(".result")).to_have_text("base winsWhite disconnects.")
    page.set_viewport_size({"width": 1366, "height": 650})
    for part in (".controls", ".board"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)

    castled = replay(tmp_path / "runs/chess", 0)
    castled.turns, castled.ending, castled.length = [[Move(0, b"b1a1 book")]], "resignation", 1
    notes = [(None, None, "fen", "rk6/8/8/8/8/8/P7/RK6 w Aa - 0 1")]
    castled.referee = lambda: Scoresheet({"variant": "fischerandom"}, notes)
    monkeypatch.setattr(replays, "replay", lambda *_: castled)
    page.goto(f"{url}/runs/chess/games/1?step=1")
    expect(page.locator(".result")).to_contain_text("Black wins by adjudication.")
    marked = page.locator(".moved").evaluate_all("all => all.map(one => one.x.baseVal.value)")
    assert ["abcdefgh"[int(x) // 60] for x in marked] == ["b", "c", "a", "d"]  # king, then rook
    assert flaws() == []


def test_a_plugin_has_a_report_and_shows_its_positions_as_text(
    install, run_here, tmp_path, page, serve
):
    install.example("plugin")
    install("broken", {"broken.py": "raise SystemExit"}, {"broken": "broken:Game"})
    run = run_here(tmp_path / "runs/nim", "match", "nim", "default", "random", games=4)
    positions, url = list(replay(run, FROM_SEED).positions()), serve(run.parent)
    page.goto(f"{url}/runs/nim")
    expect(page.get_by_text("random").first).to_be_visible()
    for step in (0, 2):
        page.goto(f"{url}/runs/nim/games/{FROM_SEED}?step={step}")
        expect(page.locator(".position")).to_have_text(positions[step])
    assert positions[0] != positions[2]


def test_keys_the_slider_and_links_reach_any_step(runs, page, serve):
    steps = len(replay(runs / "ghost", 0).turns)
    page.clock.install()
    page.goto(f"{serve(runs)}/runs/ghost/games/0?step=5")
    at_step(page, 5, steps)
    fifth = page.locator(".board").inner_html()
    keys = {"ArrowRight": 6, "Shift+ArrowRight": 16, "ArrowLeft": 15, "Home": 0, "End": steps}
    for key, step in keys.items():
        page.keyboard.press(key)
        at_step(page, step, steps)
        assert page.url.endswith(f"?step={step}")
    page.get_by_role("slider").fill("5")
    at_step(page, 5, steps)
    assert page.locator(".board").inner_html() == fifth
    page.get_by_role("button", name="Next step").click()
    at_step(page, 6, steps)
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 600)
    page.keyboard.press("Space")
    at_step(page, 7, steps)
    page.clock.run_for(450)  # less than a step takes
    expect(page).to_have_url(re.compile(r"\?step=7$"))
    expect(page.get_by_role("button", name="Pause")).to_be_visible()


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_a_frame_is_the_same_in_whatever_order_it_is_asked_for(game, runs):
    stored = replay(runs / game, 0)
    shown, steps = ReplayFrames(stored), len(stored.turns)
    whole = []
    while len(whole) <= steps:
        whole += shown.frames(len(whole))
    assert len(whole) == steps + 1
    for start in (*random.Random(0).sample(range(steps), 2), steps, steps, 1, 0, steps + 1):
        assert shown.frames(start) == whole[start : start + 100]


def test_an_illegal_stored_answer_is_shown_as_a_forfeit(runs):
    stored = replay(runs / "pentago", 0)
    stored.turns = [[Move(0, b"\xff 9")]]
    (move,) = ReplayFrames(stored).frames(1)[0]["moves"]
    assert move == {"seat": 0, "line": None, "text": r"forfeits by answering \xff 9"}


def test_a_changed_bot_is_said_to_have_changed(runs, page, serve, monkeypatch):
    ghost = GAMES["ghost"]
    changed = replace(ghost.bots["default"], strategy=ghost.bots["random"].strategy)
    monkeypatch.setitem(ghost.bots, "default", changed)
    monkeypatch.setattr(type(ghost), "revision", "another")
    server = serve(runs)
    page.goto(f"{server}/runs/ghost/games/2")
    expect(page.locator(".empty")).to_contain_text("does not give the stored result")
    expect(page.locator(".board")).to_have_count(0)
    page.goto(f"{server}/runs/ghost/games/1")
    expect(page.locator(".notice.warn")).to_contain_text("would now play otherwise")


def test_a_game_without_a_board_shows_moves_notes_and_stderr_as_text(
    run_here, page, serve, tmp_path
):
    run_here(tmp_path / "duel", "match", "pentago", "random", "default", games=2)
    with Writer(open_store(tmp_path / "duel")) as writer:
        rows = {"notes": (0, 1, 2, MARKUP, MARKUP), "stderr": (0, 1, MARKUP)}
        rows["moves"] = (0, 99, 0, MARKUP.encode())
        writer.add({name: table_of_rows(name, [row]) for name, row in rows.items()})
        writer.commit(writer.manifest.run.model_copy(update={"game": "duel"}), {})
        writer.wait()
    page.goto(f"{serve(tmp_path)}/runs/duel/games/0?step=999")
    for part in (".log", ".notes", ".stderr"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    expect(page.locator(".board, main img")).to_have_count(0)


def test_a_game_that_is_not_there_is_explained(runs, page, serve, console_errors):
    page.goto(f"{serve(runs)}/runs/ghost/games/4")
    expect(page.get_by_role("alert")).to_contain_text("Its 4 games have ids up to 3")
    assert "404" in console_errors.pop()
