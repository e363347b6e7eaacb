"""A click does only what was meant."""

import pytest
from playwright.sync_api import expect

GAPS = (50, 150, 280, 400)  # milliseconds between the halves of a double click
IDLER, EASY, RANDOM = {"opponent": "donothing"}, {"strength": "easy"}, {"opponent": "random"}


def own_answers(sitter):
    return sum(move["seat"] == 0 for step in sitter.view()["log"] for move in step)


def double_click(sitter, name, gap, **off_centre):
    """Gives what the second click would have hit. It must change nothing, here or on the server."""
    page = sitter.page
    sitter.wait(1000)
    before = page.locator("main").inner_html()
    spot = sitter.click(name, **off_centre)
    sitter.wait(gap)
    once = sitter.view()["answers"], page.locator("main").inner_html()
    assert once[1] != before
    beneath = sitter.beneath(spot)
    page.mouse.click(*spot)
    sitter.wait(1000)
    assert (sitter.view()["answers"], page.locator("main").inner_html()) == once
    return beneath


def test_a_double_click_is_one_click_in_pentago(sitter):
    sitter.open("pentago", "Ada", "Bob").sit().stop_the_clock()
    for gap, hole in zip(GAPS, ("A1", "C1", "A3", "C3"), strict=True):
        assert double_click(sitter, f"Place on {hole}", gap) == "Swap top left"
        assert double_click(sitter, "Swap bottom left", gap) == "Swap bottom left"
        assert double_click(sitter, "Swap bottom right", gap) == "Place on E5"
    assert sitter.view()["answers"] == len(GAPS)


def test_a_double_click_is_one_click_in_obelisk(sitter):
    sitter.open("obelisk", "Ada", RANDOM).sit().stop_the_clock()
    for gap in GAPS:
        assert double_click(sitter, "Wall", gap).startswith("Wall")
    assert own_answers(sitter) == len(GAPS)


def test_a_double_click_takes_the_screen_and_chooses_nothing(sitter):
    # With such names, the button is so wide that it lies over a planet.
    sitter.open("obelisk", *("W" * 39 + letter for letter in "ABC")).sit().stop_the_clock()
    assert double_click(sitter, "I am", max(GAPS), right=240).startswith("Attack planet")
    sitter.open("obelisk", "Ada", "Bob", "Cy").sit()
    for gap in GAPS:
        double_click(sitter, "I am", gap)
        double_click(sitter, "Skip", gap)
        if sitter.button("Hide my choice").count():
            assert double_click(sitter, "Hide my choice", gap).startswith("I am")
    assert sitter.view()["answers"] == len(GAPS)


def test_a_double_click_is_one_click_in_risk(sitter):
    sitter.open("risk", "Ada", IDLER, seed=1).sit().press("Bot plays the set-up").stop_the_clock()
    for gap in GAPS:
        sitter.skip_to("Attack").sit()
        assert double_click(sitter, "End the attack", gap, down=-11) == "End the turn"
        assert sitter.view()["now"]["position"]["phase"] == "Fortify"


def test_a_double_click_is_one_click_in_titan(sitter):
    def may_end(phase):
        def wanted(view):
            position, lines = view["now"]["position"], [one["line"] for one in view["choices"]]
            pieces = position["battle"]["pieces"] if position["battle"] else []
            waiting = [
                p for p in pieces if p["side"] == position["battle"]["half"] and not p["field"]
            ]
            return position["phase"] == phase and "done" in lines and not waiting

        return wanted

    sitter.stop_the_clock()
    for phase, name in (("move", "End moves"), ("maneuver", "End the maneuver")):
        sitter.open("titan", "Ada", EASY)
        hit = []
        for gap in GAPS:
            sitter.skip_to(may_end(phase)).sit()
            hit.append(double_click(sitter, name, gap))
        assert any(hit)


def test_a_double_click_hands_one_move_to_the_bot_and_a_later_click_another(sitter):
    sitter.open("pentago", "Ada", "Bob").sit().stop_the_clock()
    assert double_click(sitter, "Bot plays this move", 400) == "Bot plays this move"
    for _ in range(2):
        sitter.click("Bot plays this move")
        sitter.wait(501)
    assert sitter.view()["answers"] == 3


def test_an_impatient_click_does_not_answer_the_question_that_a_slow_server_brings(sitter):
    sitter.open("obelisk", "Ada", RANDOM).sit().stop_the_clock()
    page, held = sitter.page, []
    page.route(sitter.api, lambda route: held.append(route), times=1)
    with page.expect_request(sitter.api):
        spot = sitter.click("Wall")
    page.clock.run_for(2000)
    held[0].continue_()
    sitter.wait(100)
    page.mouse.click(*spot)
    sitter.wait(1000)
    assert own_answers(sitter) == 1


def test_a_double_tap_and_a_doubled_or_held_key_are_one_press(sitter):
    sitter.open("obelisk", "Ada", RANDOM).sit().stop_the_clock()
    page, (x, y) = sitter.page, sitter.spot("Wall")
    device = page.context.new_cdp_session(page)
    device.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    for slip in (0, 12):
        for kind, points in (("touchStart", [{"x": x + slip, "y": y}]), ("touchEnd", [])):
            device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        sitter.wait(200, until="main[aria-busy=false] .log li")
    sitter.wait(1000)
    assert own_answers(sitter) == 1

    page.keyboard.press("Tab")
    sitter.button("Skip").focus()
    for key in ("Enter", "Enter", "Space"):
        page.keyboard.press(key)
        sitter.wait(200)
    sitter.wait(1000)
    for _ in range(3):
        page.keyboard.down("Enter")
        sitter.wait(1000)
    assert own_answers(sitter) == 3


def test_quick_clicks_on_different_things_all_count(sitter):
    def hurry(*names):
        sitter.wait(1000)
        for name in names:
            sitter.click(name)
            sitter.wait(50)

    sitter.open("pentago", "Ada", "Bob").sit().stop_the_clock()
    for hole in ("A1", "C1"):
        hurry(f"Place on {hole}", "Swap bottom left", "Swap bottom right")
    assert [move["line"] for (move,) in sitter.view()["log"]] == ["0 0 BL BR", "0 2 BL BR"]
    sitter.open("obelisk", "Ada", RANDOM).sit()
    hurry("Wall", "Skip", "Barracks")
    assert [step[0]["line"] for step in sitter.view()["log"]] == ["Wall", "Skip", "Barracks"]
    sitter.open("titan", "Ada", EASY).skip_to("split").sit()
    hurry("Titan", "Ogre", "Centaur", "Gargoyle", "Split")
    hurry("Choose legion 1", "Move to", "Choose legion 2", "Move to", "End moves")
    assert sitter.view()["now"]["position"]["phase"] == "muster"


def test_each_quick_click_places_an_army_even_before_the_server_has_answered(sitter):
    sitter.open("risk", "Ada", IDLER, seed=1).sit().press("Bot plays the set-up")
    page, held, before = sitter.page, [], sitter.view()
    first, second = (row[0] for row in before["choices"][:2])
    spots = [sitter.spot(page.get_by_role("button", name="Reinforce").nth(n)) for n in (0, 0, 1)]
    page.route(sitter.api, lambda route: held.append(route), times=1)
    with page.expect_request(sitter.api):
        for spot in spots:
            page.mouse.click(*spot)
    page.evaluate("0")
    held[0].continue_()
    free = before["now"]["position"]["seats"][0]["free"]
    expect(page.locator(".forces.seat-0")).to_contain_text(f"{free - 3} to place")
    then, now = (view["now"]["position"]["armies"] for view in (before, sitter.view()))
    assert (now[first] - then[first], now[second] - then[second]) == (2, 1)


def test_a_double_click_in_the_lobby_opens_one_table_and_plays_nothing_on_it(sitter):
    page = sitter.page
    page.goto(f"{sitter.server}/play")
    sitter.stop_the_clock()
    for tables, gap in enumerate(GAPS, 1):
        page.goto(f"{sitter.server}/play")
        page.get_by_label("Name in seat 0").fill("Ada")
        spot = sitter.click("Start the game")
        page.mouse.click(*spot)
        page.wait_for_url("**/play/*")
        sitter.wait(gap)
        assert (
            page.evaluate("([x, y]) => document.elementFromPoint(x, y).className", spot) == "cover"
        )
        sitter.wait(1000)
        assert len(page.request.get(f"{sitter.server}/api/play").json()["tables"]) == tables


def test_start_opens_one_table_however_long_the_server_takes(sitter):
    page, held = sitter.page, []
    page.goto(f"{sitter.server}/play")
    page.get_by_label("Name in seat 0").fill("Ada")
    page.route("**/api/play", lambda route: held.append(route))
    for _ in range(2):
        sitter.button("Start the game").click()
    page.get_by_label("Name in seat 0").press("Enter")
    page.evaluate("fetch('/static/icon.svg')")
    assert len(held) == 1
    held[0].continue_()
    sitter.settle()


def test_start_says_what_is_missing(sitter, console_errors):
    page = sitter.page
    page.goto(f"{sitter.server}/play")
    sitter.button("Risk").click()
    name, options = page.get_by_label("Name in seat 0"), page.get_by_text("Options")
    for field, typed, mended, complaint in [
        (name, "", "Ada", "Type a name for the person in seat 0."),
        (name, "  ", "Ada", "Type a name for the person in seat 0."),
        (page.get_by_label("max_actions"), "", "9", "max_actions needs a whole number from 1 to"),
        (page.get_by_label("seed"), "-1", "1e3", "The seed needs a whole number from 0 to"),
    ]:
        if field is not name:
            options.click()
        field.fill(typed)
        if field is not name:
            options.click()
        sitter.button("Start the game").click()
        expect(page.get_by_role("alert")).to_contain_text(complaint)
        expect(field).to_be_focused()
        field.fill(mended)
        if field is not name:
            options.click()
    name.fill("Default")
    sitter.button("Start the game").click()
    expect(page.get_by_role("alert")).to_contain_text("Default would be taken for a bot")
    assert "400" in console_errors.pop()
    name.fill("Ada")
    sitter.press("Start the game")
    expect(page.locator(".headline")).to_have_text("Action 1 of at most 9: claim")


@pytest.mark.parametrize("choice", ["Wall", "Attack planet 1"])
def test_the_pointer_has_left_a_secret_choice_before_the_next_person_can_look(sitter, choice):
    page = sitter.open("obelisk", "Ada", "Bob").sit().press("I am Ada", choice).page
    expect(sitter.button("I am Bob")).to_have_count(0)
    hide = sitter.spot("Hide my choice")
    sitter.press("Hide my choice")
    assert sitter.beneath(hide) == "I am Bob"
    sitter.press("I am Bob", "Skip")  # the last choice of a turn is no secret
    expect(page.get_by_role("dialog")).to_contain_text("I am Ada")


def refuse_then_accept(sitter, name, words):
    answers, asked = sitter.view()["answers"], []
    sitter.page.once(
        "dialog", lambda question: (asked.append(question.message), question.dismiss())
    )
    sitter.press(name)
    assert [words in question for question in asked] == [True]
    assert sitter.view()["answers"] == answers
    sitter.page.once("dialog", lambda question: question.accept())
    sitter.press(name)


def test_accepting_the_death_of_ones_titan_is_asked_about_first(sitter):
    def facing_a_titan(view):
        position = view["now"]["position"]
        if position["phase"] != "parley" or position["mover"] != view["seat"]:
            return False
        (defender,) = (one for one in position["legions"] if one["id"] == engaged(position)[0])
        return "Titan" in defender["pieces"]

    def engaged(position):
        return position["engagement"]["legions"]

    view = sitter.open("titan", "Ada", "Bob").skip_to(facing_a_titan).view()
    offer = next(one["line"] for one in view["choices"] if one["line"].startswith("offer attacker"))
    sitter.play(offer).sit().press("I am")
    expect(sitter.page.locator(".ask")).to_contain_text("Your Titan would die.")
    refuse_then_accept(sitter, "Accept", "Your Titan dies on these terms")
    loser = ("Ada", "Bob")[1 - view["seat"]]
    expect(sitter.page.locator(".log")).to_contain_text(f"{loser} has lost the Titan")


def test_a_swap_that_completes_the_opponents_line_is_asked_about_first(sitter):
    white = ["0 0", "0 1", "0 2", "3 0", "3 1"]  # a row, once BL has gone to the top right
    black = ["5 0", "5 2", "4 1", "2 0"]
    lines = [f"{(white, black)[turn % 2][turn // 2]} TR BR" for turn in range(9)]
    sitter.open("pentago", "Ada", "Bob").play(*lines).sit()
    sitter.press("Place on A2", "Swap bottom left")
    refuse_then_accept(sitter, "Swap top right", "gives your opponent five in a row")
    expect(sitter.page.locator(".result")).to_contain_text("Ada wins")
