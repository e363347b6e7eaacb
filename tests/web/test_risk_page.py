"""Risk in Chromium."""

import pytest
from playwright.sync_api import expect

from tiltyard.engine.risk.board import MAP, NAMES
from tiltyard.evolution.inspect.replay import replay
from tiltyard.web.replays import ReplayFrames


def in_phase(phase):
    return lambda view: view["now"]["position"]["phase"] == phase


class Table:
    """Ada's game against a bot that never attacks."""

    def __init__(self, page, server):
        seats = [{"person": "Ada"}, {"opponent": "donothing"}]
        opened = page.request.post(
            f"{server}/api/play", data={"game": "risk", "seats": seats, "seed": 1}
        )
        self.page, self.address = page, f"{server}/api/play/{opened.json()['id']}"
        page.emulate_media(reduced_motion="reduce")

    def skip_to(self, wanted):
        """Let a bot play for Ada until her view is as wanted, and then open the page."""
        view = self.view()
        while view["bots_due"] or not wanted(view):
            action = "run_bots" if view["bots_due"] else "hand_over"
            data = {"do": action, "answers": view["answers"], "has_log": True}
            view = self.page.request.post(self.address, data=data).json()
        self.page.goto(self.address.replace("/api", ""))
        self.page.get_by_label("Pace of the bots").select_option("Skip to my turn")
        return view

    def view(self):
        return self.page.request.get(self.address).json()

    def position(self):
        return self.view()["now"]["position"]

    def press(self, label, then=""):
        self.page.get_by_role("button", name=label).first.click()
        self.asks(then)

    def touch(self, verb, territory, then=""):
        target = self.page.get_by_label(f"{verb} {NAMES[territory]}", exact=True)
        target.locator("circle").click()
        self.asks(then)

    def asks(self, words):
        expect(self.page.locator("main[aria-busy=false] .ask")).to_contain_text(
            words, timeout=60_000
        )


@pytest.fixture
def table(page, serve, tmp_path):
    return Table(page, serve(tmp_path))


def test_the_map_joins_exactly_the_neighbours_and_armies_stand_on_their_land(page, table):
    table.skip_to(in_phase("PrePlace"))
    expect(page.locator(".troops")).to_have_count(len(MAP))
    joined = page.locator("[data-pair]").evaluate_all("all => all.map(one => one.dataset.pair)")
    borders = {f"{a} {b}" for a, (_, near) in enumerate(MAP) for b in near if a < b}
    assert set(joined) == borders
    standing = page.locator(".troops").evaluate_all("""all => all.map((troops) => {
        const { e: x, f: y } = troops.parentNode.transform.baseVal[0].matrix;
        const lands = [...document.querySelectorAll(".land")];
        return lands.findIndex((land) => land.isPointInFill(new DOMPoint(x, y)));
    })""")
    assert standing == list(range(len(MAP)))


def test_a_turn_is_played_by_clicks(page, table):
    home = NAMES.index("Brazil")
    table.skip_to(in_phase("PreAssign"))
    table.touch("Claim", home)
    table.skip_to(in_phase("PrePlace"))
    table.touch("Reinforce", home, "Place 18 armies")
    assert table.position()["armies"][home] == 2
    table.press("Bot plays the set-up", "Place")

    start = table.position()
    table.press("All")
    table.touch("Reinforce", home, "Choose where to attack from")
    assert table.position()["armies"][home] == start["armies"][home] + start["seats"][0]["free"]

    enemies = [near for near in MAP[home][1] if start["owners"][near] == 1]
    prey = min(enemies, key=start["armies"].__getitem__)
    table.touch("Attack from", home, "Choose whom")
    expect(page.locator(".target.destination")).to_have_count(len(enemies))
    table.press("To the end")
    table.touch("Attack", prey, "How many armies")
    page.get_by_role("slider").fill("3")
    table.press("Occupy with 3", "attack")
    table.press("End the attack", "Choose armies to move")
    table.touch("Move from", prey, "Choose where")
    table.touch("Move to", home, "How many armies")
    table.press("Move 2", "Place")  # without a set of cards, there is nothing to ask

    end = table.position()
    assert (end["owners"][prey], end["armies"][prey], len(end["seats"][0]["cards"])) == (0, 1, 1)
    expect(page.locator(".log")).to_contain_text(f"moves 2 armies from {NAMES[prey]} to Brazil")


def test_cards_are_traded_by_clicks(page, table):
    view = table.skip_to(lambda view: in_phase("TurnInCards")(view) and view["choices"][1:])
    before, cards = view["now"]["position"]["seats"][0], view["choices"][0][:3]
    for card in reversed(cards):
        expect(page.get_by_role("button", name="Trade")).to_be_disabled()
        table.press(f"{NAMES[card]},")
    table.press("Trade", f"Place {before['free'] + 4} armies")
    assert set(table.position()["seats"][0]["cards"]) == set(before["cards"]) - set(cards)


def test_a_replay_ends_with_the_winner_everywhere(page, serve, run_here, tmp_path):
    game = replay(run_here(tmp_path / "run", "match", "risk", "default", "random", games=2), 0)
    winner = [player.rank for player in game.seats].index(1)
    (last,) = ReplayFrames(game).frames(len(game.turns))
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(f"{serve(tmp_path)}/runs/run/games/0?step={len(game.turns) - 3}")
    expect(page.locator(".headline")).to_contain_text("Action")
    forward, places = page.get_by_role("button", name="Next step"), set()
    for step in range(len(game.turns) - 2, len(game.turns) + 1):
        places.add(forward.bounding_box()["y"])
        forward.click()
        expect(page.locator(".controls output")).to_contain_text(f"{step} /")
    assert places == {forward.bounding_box()["y"]}  # though the headline has lost a line
    expect(page.locator(f".land.seat-{winner}")).to_have_count(len(MAP))
    expect(page.locator(".troops")).to_have_text(list(map(str, last["position"]["armies"])))
    expect(page.locator(".news")).to_contain_text(f"{game.seats[winner].label} conquers")
    expect(page.locator(".thrust").first).to_be_visible()
    page.get_by_role("button", name="Zoom in").click()
    assert page.locator(".world").bounding_box()["width"] >= 1000
    assert page.evaluate("document.documentElement.scrollWidth") == 375
