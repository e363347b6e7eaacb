"""A player can follow the game."""

import re

from playwright.sync_api import expect

IDLER, EASY, RANDOM = {"opponent": "donothing"}, {"strength": "easy"}, {"opponent": "random"}


def test_titan_says_what_a_split_must_separate(sitter):
    ask = sitter.open("titan", "Ada", EASY).sit().page.locator(".ask")
    expect(ask).to_contain_text("must separate the Titan from the Angel")
    sitter.press("Titan", "Ogre", "Centaur", "Gargoyle", "Split")
    expect(ask).to_contain_text("must separate: legion 1 and legion 2 still share a hex")
    sitter.press("Choose legion 1", "Move to")
    expect(sitter.button("End moves")).to_be_visible()
    expect(ask).not_to_contain_text("must")


def test_titans_log_tells_of_a_time_loss(sitter):
    names = "Ada", "Bob", "Cy"
    view = sitter.open("titan", *names).skip_to("parley").play("done", "done").view()
    attacker = names[view["now"]["position"]["mover"]]
    while battle := (view := sitter.skip_to(lambda _: True).view())["now"]["position"]["battle"]:
        # Each piece enters and stays by its own edge, and nobody strikes who need not.
        outside = {piece["id"] for piece in battle["pieces"] if not piece["field"]}
        lines = [choice["line"].split() for choice in view["choices"]]
        entries = [
            line
            for line in lines
            if line[0] == "step"
            and line[1] in outside
            and line[2] in battle["entries"][battle["half"]]
        ]
        sitter.do("play", view, line=" ".join(entries[0]) if entries else "done")
    log = sitter.sit().page.locator(".log")
    expect(log).to_contain_text(f"{attacker} has not won in 7 battle turns: a time loss")


def test_risk_tells_of_new_armies_and_of_the_limits_that_end_a_turn(sitter, wait_for):
    page = sitter.open("risk", "Ada", IDLER, max_actions=200).skip_to("Fortify").sit().page
    expect(page.locator(".ask")).to_contain_text("One move ends your turn.")
    sitter.press("End the turn")
    expect(page.locator(".log")).to_contain_text(re.compile(r"Ada gets \d+ armies.*for \d+ terr"))
    # The log still begins with the first claim, some hundred steps ago, and has each step once.
    steps = page.locator(".log li").all_inner_texts()
    assert "claims" in steps[-1]
    times = [int(found[1]) if (found := re.search(r"×\s(\d+)$", s)) else 1 for s in steps]
    assert (sum(times), max(times) > 1) == (sitter.view()["answers"], True)
    sitter.open("risk", "Ada", IDLER, max_actions=81).sit().press("Bot plays the set-up")
    sitter.press("Bot plays this move")
    expect(page.locator(".log")).to_contain_text("Ada cannot go on: the game has reached its limit")
    expect(page.locator(".result")).to_contain_text("limit of 81 actions")
    expect(page.locator(".players")).to_contain_text("counts for “Ada + bot”, and not as their own")

    held = {}  # the click comes before the board and the frames have loaded, and must still count
    page.route("**/boards/risk.js*", lambda route: held.update(board=route))
    page.route("**/frames?start=0", lambda route: held.update(frames=route))
    page.reload(wait_until="commit")
    sitter.button("Last step").click()
    wait_for(lambda: page.evaluate("0") or len(held) == 2)
    held["board"].fallback()
    expect(page.get_by_role("group", name="World map")).to_be_visible()
    held["frames"].fallback()
    assert "/runs/people-risk/games/0" in page.url
    expect(page.locator(".result")).to_contain_text("limit of 81 actions")
    expect(page.locator(".log")).to_contain_text("cannot go on")


def test_an_eliminated_person_is_told_so_while_the_others_play_on(sitter):
    sitter.open("obelisk", "Bob", "Cy", "Ada").play(*["Recruit", "Skip", "Barracks"] * 2)
    page = sitter.play("Attack:2", "Skip").sit().press("I am Ada", "Obelisk").page
    expect(page.locator(".log")).to_contain_text("Ada is sacked, and so fails to build an obelisk")
    expect(page.locator(".out")).to_have_text("Ada, you are out of the game.")
    expect(page.locator(".log")).to_contain_text("Ada has no obelisk left, and is eliminated")
    expect(page.locator(".players li").last).to_have_text("2Adaout")


def test_a_game_without_people_is_finished_though_its_page_is_closed(sitter, wait_for):
    sitter.open("obelisk", "Ada", {"opponent": "rush"}, RANDOM, RANDOM)
    page, held = sitter.sit().page, []

    def hold_the_bots(route):
        held.append(route) if route.request.post_data_json["do"] == "run_bots" else route.fallback()

    page.route(sitter.api, hold_the_bots)
    page.once("dialog", lambda question: question.accept())
    sitter.button("Resign").click()
    expect(page.locator(".out")).to_contain_text("you are out of the game. The bots play it to its")
    page.goto(f"{sitter.server}/play")
    wait_for(lambda: not page.request.get(f"{sitter.server}/api/play").json()["tables"])
    page.goto(sitter.url)
    expect(page.get_by_role("heading", name="Obelisk, game 0")).to_be_visible()


def test_a_page_follows_a_game_that_another_server_has_finished(
    sitter, serve, tmp_path, console_errors
):
    page = sitter.open("pentago", "Ada", "Bob").sit().page
    sitter.api = sitter.api.replace(sitter.server, serve(tmp_path))
    sitter.do("resign")
    sitter.button("Bot plays this move").click()
    expect(page.get_by_role("heading", name="Pentago, game 0")).to_be_visible()
    assert all("404" in error for error in console_errors)
    console_errors.clear()


def test_seats_have_one_number_and_their_own_names_from_the_lobby_to_the_replay(sitter):
    page, names = sitter.page, ["0Ada", "1default (seat 1)", "2default (seat 2)"]
    page.goto(f"{sitter.server}/play")
    for name in ("Obelisk", "Add a player"):
        sitter.button(name).click()
    expect(page.locator(".seat > .muted")).to_have_text(["Seat 0", "Seat 1", "Seat 2"])
    page.get_by_label("Name in seat 0").fill("Ada")
    sitter.press("Start the game")
    expect(page.locator(".players li")).to_have_text(names)
    expect(page.locator(".planet .name")).to_have_text(["0 · Ada", "1 · default", "2 · default"])
    page.once("dialog", lambda question: question.accept())
    sitter.press("Resign")
    page.get_by_role("link", name="Replay").click()
    expect(page.locator(".replay .players li")).to_contain_text(names)


def test_taking_over_from_the_bot_shows_at_once_and_costs_no_further_answer(sitter, wait_for):
    page = sitter.open("risk", "Ada", IDLER).sit().stop_the_clock().page
    page.get_by_label("Pace of the bots").select_option("Show each move")
    sitter.click("Bot plays the set-up")
    for answers in (1, 2, 3):  # the server keeps in step with the screen
        expect(page.locator(".log li")).to_have_count(answers)
        assert sitter.view()["answers"] == answers
        page.clock.run_for(300)
    expect(page.locator(".log li")).to_have_count(4)
    expect(page.get_by_role("status")).to_have_text("Ada, a bot is playing for you")
    page.clock.run_for(0)
    held = []
    page.route(sitter.api, lambda route: held.append(route), times=1)
    sitter.button("Take over from the bot").click()
    expect(sitter.button("Taking over…")).to_be_visible()
    wait_for(lambda: page.evaluate("0") or held)[0].continue_()
    expect(page.get_by_role("status")).to_have_text("Ada, your move")
    assert sitter.view()["answers"] == 4


def test_a_person_behind_two_who_tie_is_told_their_place_and_why(sitter):
    rush = {"opponent": "rush"}
    page = sitter.open("obelisk", "Ada", rush, rush, max_turns=1).sit().press("Skip").page
    result = page.locator(".result.bad")
    expect(result.locator("h2")).to_have_text("rush (seat 1) and rush (seat 2) share first place")
    for words in (
        "Ada is 3rd.",
        "limit of 1 turn.",
        "Places go by the lowest loss",
        "for planet 2",
    ):
        expect(result).to_contain_text(words)
    expect(page.locator(".players .badge")).to_have_text(["3rd", "joint 1st", "joint 1st"])


def test_a_resignation_is_secret_until_the_others_have_chosen(sitter):
    page = sitter.open("obelisk", "Ada", "Bob", RANDOM).sit().press("I am Ada").page
    page.once("dialog", lambda question: question.accept())
    sitter.press("Resign", "Hide my choice", "I am Bob")
    assert sitter.view()["out"] == []
    expect(page.locator(".out > *, .players .badge, .log li")).to_have_count(0)
    sitter.press("Wall")
    expect(page.locator(".out")).to_have_text("Ada, you are out of the game.")


def test_the_lobby_drops_a_game_that_has_ended_and_never_says_that_it_is_not_stored(
    sitter, console_errors
):
    page, asked = sitter.page, []
    page.on("dialog", lambda question: (asked.append(question.message), question.accept()))
    tables = [sitter.open("pentago", "Ada", "Bob").api for _ in range(3)]
    page.goto(f"{sitter.server}/play")
    buttons = page.get_by_role("button", name="Abandon")
    expect(buttons).to_have_count(3)
    sitter.stop_the_clock().do("resign")
    buttons.first.click()
    expect(page.get_by_role("alert")).to_have_text(re.compile("ended already, and is stored"))
    assert (asked, "409" in console_errors.pop()) == ([], True)
    sitter.wait(1000, until="main")
    buttons.first.click()
    expect(buttons).to_have_count(1)
    assert len(asked) == 1
    sitter.api = tables[0]
    sitter.do("resign")
    page.clock.resume()
    page.clock.fast_forward(2000)
    expect(buttons).to_have_count(0)
