"""Titan in Chromium."""

from playwright.sync_api import expect

from tiltyard.evolution.inspect.replay import replay
from tiltyard.web.replays import ReplayFrames


def open_table(page, server, *seats):
    data = {"game": "titan", "seats": seats, "seed": 4}
    address = f"{server}/api/play/{page.request.post(f'{server}/api/play', data=data).json()['id']}"
    page.emulate_media(reduced_motion="reduce")
    return address


def sit_down(page, address):
    page.goto(address.replace("/api", ""))
    page.get_by_label("Pace of the bots").select_option("Skip to my turn")


def click(page, *labels):
    for label in labels:
        page.wait_for_selector("main[aria-busy=false]", timeout=120_000)
        page.get_by_role("button", name=label).first.click()
    page.wait_for_selector("main[aria-busy=false]", timeout=120_000)


def test_a_turn_is_played_by_clicks_and_no_other_legion_reaches_the_browser(page, serve, tmp_path):
    address, sent = open_table(page, serve(tmp_path), {"person": "Ada"}, {}), []
    page.on("response", lambda response: response.url == address and sent.append(response))
    sit_down(page, address)
    click(page, "Titan", "Ogre", "Centaur", "Gargoyle", "Split")
    click(page, "Choose legion 1", "Move to", "Choose legion 2", "Move to", "End moves")
    expect(page.locator(".ask")).to_contain_text("Recruit for legion")
    page.locator(".newcomer").first.click()
    page.wait_for_selector("main[aria-busy=false]")
    if page.locator(".newcomer").count():
        click(page, "End the turn")
    click(page, "end the turn")
    expect(page.locator(".headline")).to_have_text("Turn 2: split")
    expect(page.locator(".forces.seat-0 .chit")).to_have_count(9)
    expect(page.locator(".forces.seat-1 .chit")).to_have_count(0)

    views = [response.json() for response in sent]
    frames = [frame for view in views for frame in (*view["frames"], view["now"])]
    legions = [legion for frame in frames for legion in frame["position"]["legions"]]
    assert {(one["seat"], one["pieces"] is None) for one in legions} == {(0, False), (1, True)}
    theirs = [move for view in views for (move,) in view["log"] if move["seat"] == 1]
    assert theirs[0]["line"] == "split"
    assert theirs[0]["text"].startswith("splits 4 pieces off legion 1; rolls")


def test_one_decision_or_a_whole_battle_is_handed_to_the_bot(page, serve, tmp_path):
    address = open_table(page, serve(tmp_path), {"person": "Ada"}, {"opponent": "classic"}, {})
    view = page.request.get(address).json()
    while "this battle" not in view["stretches"]:
        action = {"do": "run_bots" if view["bots_due"] else "hand_over", "answers": view["answers"]}
        view = page.request.post(address, data=action | {"has_log": True}).json()
    sit_down(page, address)
    click(page, "Bot plays this move")
    assert page.request.get(address).json()["answers"] == view["answers"] + 1
    expect(page.get_by_label("Battleland")).to_be_visible()
    page.get_by_role("button", name="Map", exact=True).click()
    expect(page.get_by_label("Masterboard")).to_be_visible()
    click(page, "Bot plays this battle")
    after = page.request.get(address).json()
    assert (after["seat"], after["handed"], after["now"]["position"]["battle"]) == (0, [], None)
    expect(page.get_by_label("Battleland")).to_be_hidden()


def test_a_replay_shows_every_legion_and_its_battles(page, serve, run_here, tmp_path):
    game = replay(run_here(tmp_path / "run", "match", "titan", "classic", "default", games=2), 0)
    shown, frames = ReplayFrames(game), []
    while len(frames) <= len(game.turns):
        frames += shown.frames(len(frames))
    positions = [frame["position"] for frame in frames]
    step = [position["phase"] for position in positions].index("strike_back")
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(f"{serve(tmp_path)}/runs/run/games/0?step={step}")
    pieces = positions[step]["battle"]["pieces"]
    expect(page.locator(".map .kind")).to_have_text([piece["kind"] for piece in pieces])
    wounds = [str(piece["hits"]) for piece in pieces if 0 < piece["hits"] < piece["power"]]
    expect(page.locator(".map .hits")).to_have_text(wounds)
    heights = [legion["height"] for legion in positions[step]["legions"]]
    expect(page.locator(".forces .chit")).to_have_count(sum(heights))
    assert page.evaluate("document.documentElement.scrollWidth") == 375

    page.get_by_role("button", name="Last step").click()
    expect(page.locator(".headline")).to_have_text(f"After turn {game.length}")
    heights = [str(legion["height"]) for legion in positions[-1]["legions"]]
    expect(page.locator(".map .height")).to_have_text(heights)
