"""Titan's board: its choices, its secrets, and the clicks that lead to each kind of answer."""

import json
import random
import re
from collections import Counter

import pytest
from playwright.sync_api import expect

from tiltyard.ai.titan import words
from tiltyard.ai.titan.protocol import TitanReferee
from tiltyard.engine.titan import state
from tiltyard.engine.titan.legality import VERBS
from tiltyard.engine.titan.movement import TITAN_TELEPORT_SCORE
from tiltyard.engine.titan.pieces import KIND_NAMES
from tiltyard.runner.catalogue import GAMES
from tiltyard.web.boards.titan import TitanBoard

TITAN = GAMES["titan"]
THREE = ("default", "classic", "random")
QUICK = {"evaluations": 20}
CIRCLE = ("move", "move", "back to its own hex")


def decisions(bots, seed, max_turns):
    """The board before each answer, with the seat, all its prompts so far, and its bot's line."""
    players = [(bot, {} if bot == "random" else QUICK) for bot in bots]
    referee, speakers = TITAN.table(TITAN.batch(players, [seed], {"max_turns": max_turns}), 0)
    board, prompts = TitanBoard(referee), [[] for _ in bots]
    while referee.waiting():
        (seat,) = referee.waiting()
        prompts[seat].append(referee.prompt(seat))
        line = speakers[seat].answer(iter(prompts[seat][-1].splitlines()))
        yield board, seat, prompts[seat], line.decode()
        board.answer(seat, line)


def lines_of(board, seat):
    return [choice["line"] for choice in board.choices(seat)]


def wander(seed, seats, steps, points=0):
    """A game of random choices: the board after each, with the seat and the line."""
    board, dice = TitanBoard(TitanReferee(seed, seats, 200)), random.Random(seed)
    board.referee.table.seats["score"] = points
    for _ in range(steps):
        if not (waiting := board.referee.waiting()):
            return
        lines = lines_of(board, waiting[0])
        # Verbs are equally likely, except those that would spare the game its battles.
        verbs = sorted({line.split()[0] for line in lines})
        weights = [0.05 if verb in ("concede", "accept", "flee", "done") else 1 for verb in verbs]
        (verb,) = dice.choices(verbs, weights)
        line = dice.choice([line for line in lines if line.split()[0] == verb])
        board.answer(waiting[0], line.encode())
        yield board, waiting[0], line


class Survey:
    """Some games: the bots' `answers`, each with the lines offered, and `examples`.

    These are a frame and a line for each verb of each decision, and for moves that attack or
    that lead back to their own hex.
    """

    def __init__(self):
        self.answers, self.examples = [], {}
        for seed in (0, 3):
            for board, seat, _, line in decisions(THREE, seed, 20):
                self.answers.append((line, self.note(board, seat)))
        for board, _, _ in wander(0, 6, 300, points=TITAN_TELEPORT_SCORE):
            self.note(board, *board.referee.waiting())
        self.layout = board.layout()

    def note(self, board, seat):
        position, choices = board.position([seat]), board.choices(seat)
        frame = {"position": position, "choices": choices, "seat": seat, "moves": []}
        enemies = {one["hex"] for one in position["legions"] if one["seat"] != seat}
        homes = {one["id"]: one["hex"] for one in position["legions"]}
        for line in (lines := [choice["line"] for choice in choices]):
            verb, *rest = line.split()
            attacks = verb in ("move", "teleport") and rest[1] in enemies
            case = position["phase"], verb, attacks or rest[:1] == ["nobody"]
            is_circle = verb == "move" and homes[rest[0]] == rest[1]
            self.examples.setdefault(CIRCLE if is_circle else case, (frame, line))
        return lines


@pytest.fixture(scope="module")
def survey():
    return Survey()


@pytest.mark.slow
def test_every_answer_of_a_bot_is_among_the_choices(survey):
    assert [line for line, offered in survey.answers if line not in offered] == []
    verbs = {line.split()[0] for line, _ in survey.answers}
    assert verbs >= set(words.ACTIONS) - {"resign", "concede"}


@pytest.mark.slow
@pytest.mark.parametrize("seats", [2, 6])
def test_the_referee_takes_any_choice_and_each_step_is_plain_json(seats):
    for board, seat, line in wander(seats, seats, 500):
        assert board.tell(seat, line.upper(), range(seats)).line == line
        json.dumps([board.position(range(seats)), board.choices(seat), board.headline()])
    json.dumps(board.layout())


def test_a_seat_sees_its_own_legions_those_it_faces_and_those_in_battle():
    cases = set()
    for board, _, _ in wander(1, 6, 900):
        everything = board.position(range(6))
        engagement = everything["engagement"] or {"legions": [], "seats": []}
        for viewers in ([], [0]):
            party = bool(set(viewers) & set(engagement["seats"]))
            seen = board.position(viewers)
            assert party or not (seen["engagement"] or {}).get("offer")
            for legion, truth in zip(seen["legions"], everything["legions"], strict=True):
                engaged = legion["id"] in engagement["legions"]
                case = (
                    legion["seat"] in viewers,
                    engaged and party,
                    engaged and bool(seen["battle"]),
                )
                assert legion == (truth if any(case) else truth | {"pieces": None})
                assert len(truth["pieces"]) == truth["height"]
                cases.add((engaged, *case))
    assert {(True, False, False, False), (True, False, True, False)} < cases
    assert (True, False, False, True) in cases


def test_nothing_that_others_are_sent_depends_on_what_a_split_holds():
    sights = set()
    for line in lines_of(first := TitanBoard(TitanReferee(5, 2, 200)), 0):
        board, (seat,) = TitanBoard(TitanReferee(5, 2, 200)), first.referee.waiting()
        board.answer(seat, line.encode())
        others = [1 - seat]
        sights.add(json.dumps([board.position(others), board.tell(seat, line, others)]))
        assert board.tell(seat, line, [seat]).line == line
    assert len(lines_of(first, 0)) == 14
    assert len(sights) == 1


def test_only_those_who_may_know_are_told_the_pieces_of_a_split_or_an_offer():
    verbs = set()
    for board, seat, line in wander(1, 6, 900):
        if (verb := line.split()[0]) in ("split", "offer"):
            knowing = board.position([])["engagement"]["seats"] if verb == "offer" else [seat]
            told = " ".join(board.tell(seat, line, set(range(6)) - set(knowing)))
            assert not [kind for kind in KIND_NAMES[1:] if kind in told]
            assert all(board.tell(seat, line, [one]).line == line for one in knowing)
            verbs.add(verb)
    assert verbs == {"split", "offer"}


def test_a_bot_can_take_over_at_any_decision():
    player, phases = TITAN.players(TITAN.batch([("default", QUICK)], [])), Counter()
    for board, seat, prompts, _ in decisions(THREE, 0, 20):
        phases[phase := state.PHASE_NAMES[board.referee.table.phase]] += 1
        if phases[phase] <= 5:
            briefing = iter(board.briefing(prompts).splitlines())
            line = TITAN.speaker(player, 0, seat).answer(briefing)
            assert line.decode() in lines_of(board, seat)
    assert set(phases) == set(state.PHASE_NAMES[: state.OVER])


def test_each_battle_is_one_stretch_for_its_two_parties_alone():
    battles, keys, fighting = 0, set(), False
    for board, _, _ in wander(1, 6, 900):
        position = board.position([])
        battles += bool(position["battle"]) and not fighting
        fighting = bool(position["battle"])
        handed = {seat: board.stretches(seat).get("this battle") for seat in range(6)}
        parties = position["engagement"]["seats"] if fighting else []
        assert {seat for seat, key in handed.items() if key} == set(parties)
        keys |= set(handed.values()) - {None}
    assert len(keys) == battles > 1


def test_every_point_loss_and_elimination_is_told():
    points, out, heights, kinds = [0] * 6, set(), {}, set()
    for board, _, _ in wander(1, 6, 900):
        position = board.position([])
        now = {one["id"]: one["height"] for one in position["legions"]}
        for seat, text in board.sequels():
            if scored := re.match(r"scores (\d+)", text):
                points[seat] += int(scored[1])
            if slain := re.search(r"legion (\d+) (?:slain:|destroyed, with its) (.*)", text):
                legion = f"{seat}.{slain[1]}"
                assert heights[legion] - now.get(legion, 0) >= len(slain[2].split(", "))
            out |= {seat} if "eliminated" in text else set()
            kinds |= set(re.findall("scores|slain|destroyed|eliminated", text))
        assert points == [seat["points"] for seat in position["seats"]]
        assert out == {seat for seat in range(6) if board.is_out(seat)}
        heights = now
    assert len(kinds) == 4


def test_a_newcomer_that_stays_off_the_map_is_not_told_as_slain():
    for board, seat, _, line in decisions(THREE, 0, 20):
        if line.startswith(("recruit", "summon")) and board.position([])["battle"]:
            board.answer(seat, line.encode())
            board.answer(seat, b"done")
            break
    told = f"sends the new {line.split()[2]} back, since it did not enter the battle"
    assert list(board.sequels()) == [(seat, told)]


@pytest.mark.slow
def test_exactly_the_answers_that_cost_the_titan_have_a_warning():
    verbs = set()
    for board, _, _ in wander(1, 6, 900):
        for seat in board.referee.waiting():
            position, lines = board.position([seat]), lines_of(board, seat)
            warned = set(board.warnings(seat))
            assert board.position([seat]) == position
            verbs |= {line.split()[0] for line in warned}
            if position["phase"] in ("flee", "parley"):
                assert warned == {line for line in lines if costs_titan(position, seat, line)}
            elif not position["battle"]:
                assert not warned
    assert verbs == {"concede", "offer", "accept", "done"}


def costs_titan(position, seat, line):
    engagement, (verb, *terms) = position["engagement"], line.split()
    side = engagement["seats"].index(seat)
    (own,) = (one for one in position["legions"] if one["id"] == engagement["legions"][side])
    if verb == "accept":
        terms = [engagement["offer"]["winner"], ",".join(engagement["offer"]["kept"])]
    spared = terms[:1] == [("defender", "attacker")[side]] and "Titan" in terms[1]
    return "Titan" in own["pieces"] and verb != "done" and not spared


MOUNT = """async ([layout, names]) => {
    const { BoardArea, stage } = await import("/static/boards/stage.js");
    const area = new BoardArea();
    document.querySelector("main").replaceChildren(
        stage({ scene: area.board, prompt: area.panel, below: area.below }));
    window.played = [];
    const play = (line) => played.push(line);
    window.show = await area.mount("titan", { layout, names, play });
}"""
BUTTONS = {
    "done": "Roll the die|End moves|Stand|Fight|Go on|End the|Hold fire|Do not carry",
    "mulligan": "Mulligan",
    "flee": "Flee",
    "concede": "Concede",
    "accept": "Accept",
}


class Clicks:
    """Gives an answer as a person would, by what is written on the board."""

    def __init__(self, page, layout, frame):
        self.page, self.layout, self.position = page, layout, frame["position"]
        self.choices = {choice["line"]: choice for choice in frame["choices"]}

    def give(self, line):
        verb, *rest = line.split()
        if verb in BUTTONS:
            self.press(BUTTONS[verb])
            self.press_if_asked("Really")
        else:
            getattr(self, verb)(*rest)

    def press(self, pattern):
        self.page.get_by_role("button", name=re.compile(f"^(?:{pattern})")).first.click()

    def press_if_asked(self, pattern):
        if not self.page.evaluate("played.length"):
            self.press(pattern)

    def pick(self, kinds):
        for kind in kinds.split(","):
            self.page.get_by_role("button", name=kind, exact=True, pressed=False).first.click()

    def choose_legion(self, legion):
        self.press(f"Choose legion {legion.split('.')[1]} ")

    def piece(self, number):
        (piece,) = (one for one in self.position["battle"]["pieces"] if one["id"] == number)
        return f"{piece['kind']} " + (f"in {piece['field']}" if piece["field"] else "off the map")

    def split(self, legion, kinds):
        self.choose_legion(legion)
        self.pick(kinds)
        self.press("Split")

    def move(self, legion, spot, side, way="March"):
        self.choose_legion(legion)
        holders = {one["id"]: one for one in self.position["legions"] if one["hex"] == spot}
        if legion in holders:
            for _ in range(2):  # on the chosen legion, a click only lets go of it
                self.choose_legion(legion)
            assert self.page.evaluate("played") == []
        self.press(rf"(Move|Circle back) to \w+ {spot}$")
        if holders.keys() - {legion} and not self.page.evaluate("played.length"):
            land = self.page.get_by_label("Battleland")
            expect(
                land.locator(f".terrain-{self.layout['hexes'][spot]['terrain']}")
            ).to_be_visible()
            fields = " ".join(self.layout["entries"][int(side)])
            land.get_by_label(f"Enter by {fields}").locator(".halo").first.click()
        self.press_if_asked(f"{way}$")

    def teleport(self, legion, spot, side, lord):
        self.move(legion, spot, side, f"Teleport, showing the {lord}")

    def engage(self, legion):
        self.choose_legion(legion)

    def offer(self, winner, kinds):
        self.press("Offer terms")
        self.press("Both die" if winner == "nobody" else f"The {winner} wins")
        if winner != "nobody":
            self.pick(kinds)
        self.press("Offer")

    def recruit(self, legion, kind, shown):
        if self.position["phase"] == "muster":
            self.choose_legion(legion)
        self.press(f"{kind}: (recruit|show . × {shown})")

    def summon(self, legion, kind):
        self.press(f"{kind}: summon from legion {legion.split('.')[1]}$")

    def acquire(self, kind):
        self.press(f"{kind}: acquire")

    def step(self, piece, field):
        self.press(f"Choose {self.piece(piece)}")
        self.press(f"Move to {field}")

    def strike(self, piece, target, *blow):
        self.press(f"Choose {self.piece(piece)}")
        self.press(f"Strike {self.piece(target)}")
        choice = self.choices[" ".join(["penalty" if blow else "strike", piece, target, *blow])]
        self.press_if_asked(f"{choice['dice']} dice, {choice['number']}")

    penalty = strike

    def carry(self, target):
        self.press(f"Carry to {self.piece(target)}")


def test_each_kind_of_answer_to_each_decision_is_given_by_clicks(page, serve, tmp_path, survey):
    layout, found = survey.layout, survey.examples
    allowed = {
        (phase, name)
        for phase, verbs in zip(state.PHASE_NAMES, VERBS, strict=True)
        for name, (verb, _) in words.ACTIONS.items()
        if verbs >> verb & 1
    }
    # Only pieces in contact strike back, and those must.
    assert {(phase, verb) for phase, verb, _ in found} == allowed - {("strike_back", "done")}
    assert {("move", "teleport", True), CIRCLE} < found.keys()
    page.goto(f"{serve(tmp_path)}/play")
    page.wait_for_selector(".games")
    page.evaluate(MOUNT, [layout, list("ABCDEF")])
    for frame, line in found.values():
        page.evaluate("(frame) => show(frame)", frame)
        Clicks(page, layout, frame).give(line)
        assert page.evaluate("played.splice(0)") == [line]
