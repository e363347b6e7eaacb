"""The boards with a keyboard, and on a phone."""

import re

import pytest
from playwright.sync_api import expect

EASY, RANDOM, LONG_NAME = {"strength": "easy"}, {"opponent": "random"}, "W" * 40
PHONE = {"width": 390, "height": 844}
# Controls that stick out of the screen.
CUT_OFF = """() => [...document.querySelectorAll("a, button, input, select, [role=button]")]
    .filter((one) => one.getClientRects().length)
    .filter((one) => { const { left, right } = one.getBoundingClientRect();
                       return left < 0 || right > 390; })
    .map((one) => one.ariaLabel ?? one.textContent)"""
LAPTOP = {"width": 1366, "height": 650}
# What must be seen to take the next step, and lies below the window.
OFF_SCREEN = """() => [...document.querySelectorAll(".scene, .prompt, .actions")]
    .filter((one) => one.getBoundingClientRect().bottom + scrollY > innerHeight)
    .map((one) => one.className)"""


def enter(sitter, name=None):
    """Press Enter on a button, or wherever the focus is. Gives the label that has it afterwards."""
    if name:
        sitter.button(name).focus()
    sitter.page.keyboard.press("Enter")
    sitter.wait(1000)
    return sitter.page.evaluate(
        "document.activeElement.ariaLabel ?? document.activeElement.textContent"
    )


def test_the_focus_goes_on_from_move_to_move_on_every_board(sitter):
    sitter.open("pentago", "Ada", RANDOM).sit().stop_the_clock()
    assert enter(sitter, "Place on C3") == "Swap top left"
    assert enter(sitter, "Swap bottom left") == "Swap bottom left"
    assert enter(sitter, "Swap bottom right").startswith("Place on")
    assert enter(sitter, "Bot plays this move") == "Bot plays this move"

    sitter.open("obelisk", "Ada", RANDOM).sit().wait(1000)
    assert enter(sitter, "Wall").startswith("Wall")

    sitter.open("risk", "Ada", RANDOM).sit().wait(1000)
    assert enter(sitter, "Claim Brazil").startswith("Claim")
    sitter.skip_to("Attack").sit().wait(1000)
    assert enter(sitter, "To the end") == "To the end"
    assert enter(sitter, "End the attack") == "End the turn"

    sitter.open("titan", "Ada", EASY).skip_to("split").sit().wait(1000)
    second_ogre = sitter.page.get_by_role("button", name="Ogre").nth(1)
    second_ogre.focus()
    enter(sitter)
    expect(second_ogre).to_be_focused()
    expect(second_ogre).to_have_attribute("aria-pressed", "true")


def test_the_focus_does_not_give_a_secret_choice_away(sitter):
    sitter.stop_the_clock()
    shown = []
    for choice in ("Wall", "Skip"):
        sitter.open("obelisk", "Ada", "Bob").sit().wait(1000)
        enter(sitter)
        assert enter(sitter, choice) == "I am Bob"
        shown.append(enter(sitter))
    assert shown == ["Attack planet 0, Ada"] * 2


def test_the_focus_stays_in_the_lobby_and_in_a_running_replay(sitter):
    page = sitter.open("titan", "Ada", EASY, max_turns=4).page
    page.goto(f"{sitter.server}/play")
    sitter.button("Risk").click()
    page.keyboard.press("Tab")
    for seats, name in ((3, "Add a player"), (3, "Rotate seats")):
        sitter.button(name).press("Enter")
        page.keyboard.press("Shift")
        expect(page.locator(".lineup .seat")).to_have_count(seats)
        expect(sitter.button(name)).to_be_focused()

    step = sitter.skip_to("maneuver").view()["answers"]
    sitter.skip_to(lambda _: False)
    page.goto(f"{sitter.server}/runs/people-titan/games/0?step={step}")
    switch = page.get_by_role("button", name="Map", exact=True)
    switch.focus()
    page.keyboard.press("ArrowRight")
    expect(page.locator(".controls output")).to_contain_text(f"{step + 1} /")
    expect(switch).to_be_focused()


@pytest.mark.parametrize(
    ("game", "seats", "options"),
    [
        ("pentago", 2, {}),
        ("obelisk", 6, {"max_turns": 3}),
        ("risk", 6, {"max_actions": 130}),
        ("titan", 6, {"max_turns": 1}),
    ],
)
def test_a_table_its_replay_and_the_lobby_fit_a_phone_and_a_laptop(
    sitter, flaws, game, seats, options
):
    def assert_fits():
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        assert page.evaluate(CUT_OFF) == flaws() == []
        page.set_viewport_size(LAPTOP)
        assert page.evaluate(OFF_SCREEN) == []
        page.set_viewport_size(PHONE)

    page = sitter.open(game, LONG_NAME, *[RANDOM] * (seats - 1), **options).page
    page.set_viewport_size(PHONE)
    sitter.sit()
    assert_fits()
    page.goto(f"{sitter.server}/play")
    sitter.button(game).click()
    page.get_by_text("Options").click()
    assert_fits()
    sitter.skip_to(lambda _: False)
    page.goto(sitter.url)
    sitter.button("Last step").click()
    expect(page.locator(".log li").first).to_be_visible()
    assert_fits()


def test_on_a_phone_each_legion_has_a_button_of_a_fingers_size(sitter):
    sitter.page.set_viewport_size(PHONE)
    sitter.open("titan", "Ada", EASY).skip_to("move").sit()
    legion = sitter.page.locator("button.legion", has_text="legion 2")
    assert legion.bounding_box()["height"] >= 32
    legion.click()
    expect(sitter.page.locator(".ask")).to_have_text("Choose where legion 2 goes.")


def test_a_muster_is_on_a_laptops_screen_and_asks_before_it_drops_a_recruit(sitter):
    def has_choice(view):
        recruits = [one["line"].split() for one in view["choices"] if one["line"] != "done"]
        is_muster = view["now"]["position"]["phase"] == "muster"
        return is_muster and len(recruits) > 4 and len({line[1] for line in recruits}) > 1

    page = sitter.page
    page.set_viewport_size(LAPTOP)
    answers = sitter.open("titan", "Ada", EASY).skip_to(has_choice).sit().view()["answers"]
    assert page.evaluate(OFF_SCREEN) == []
    sitter.press("End the turn")
    expect(page.locator(".ask")).to_have_text(re.compile(r"recruit nothing for legion \d and leg"))
    assert sitter.view()["answers"] == answers
    sitter.press("Really end the turn")
    assert sitter.view()["answers"] > answers
