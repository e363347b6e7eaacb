"""Tables, through a real server but without a browser."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from tiltyard.analytics.store.locations import open_store
from tiltyard.analytics.store.sql import connect
from tiltyard.evolution.inspect.replay import replay
from tiltyard.evolution.people import intake
from tiltyard.web.play.lineup import playable
from tiltyard.web.play.saves import Overtaken, Saves

ADA, BOB, BOT, RANDOM = {"person": "Ada"}, {"person": "Bob"}, {}, {"opponent": "random"}
SHORT = {"risk": {"max_actions": 300}, "titan": {"max_turns": 4}, "obelisk": {"max_turns": 12}}


class Refused(Exception):
    pass


def call(url, body=None):
    data = None if body is None else json.dumps(body).encode()
    try:
        with urlopen(Request(url, data, {"Content-Type": "application/json"})) as response:
            return json.load(response)
    except HTTPError as error:
        raise Refused(f"{error.code} {json.load(error)['error']}") from None


class Visitor:
    """Does what the page does."""

    def __init__(self, server, game, seats, **more):
        table = {"game": game, "seats": seats, "seed": 5} | more
        self.id = call(f"{server}/api/play", table)["id"]
        self.visit(server)

    def visit(self, server):
        self.url = f"{server}/api/play/{self.id}"
        self.view = call(self.url)
        return self.view

    def do(self, action, **more):
        self.view = call(self.url, {"do": action, "answers": self.view["answers"]} | more)
        while self.view["bots_due"]:
            self.view = call(self.url, {"do": "run_bots", "answers": self.view["answers"]})
        return self.view


def rows(run, query):
    with connect(run) as database:
        return database.sql(query).fetchall()


@pytest.fixture(params=["tmp_path", "bucket"])
def anywhere(request):
    return request.getfixturevalue(request.param)


@pytest.mark.slow
@pytest.mark.parametrize("game", playable())
def test_a_game_survives_a_restart_and_is_stored_so_that_it_replays(game, serve, tmp_path):
    seats = [ADA, RANDOM] if game == "pentago" else [ADA, BOT, BOB]
    visitor = Visitor(serve(tmp_path), game, seats, options=SHORT.get(game, {}))
    dice, restarted = random.Random(0), False
    while not (view := visitor.do("look"))["result"]:
        if not restarted and view["answers"] > 3:
            restarted = visitor.visit(serve(tmp_path))
            same = ("answers", "now", "log", "choices")
            assert [visitor.do("look")[key] for key in same] == [view[key] for key in same]
        if visitor.view["seat"] is not None:
            visitor.do("hand_over", stretch=dice.choice([*view["stretches"]] or [None]))
    assert restarted
    stored = replay(tmp_path / f"people-{game}", view["result"]["game_id"])
    assert stored.referee
    assert sum(map(len, stored.turns)) == view["answers"]
    assert [seat.rank for seat in stored.seats] == view["result"]["ranks"]
    board, by_ada = playable()[game](stored.referee()), 0
    for seat, line in (move for turn in stored.turns for move in turn):
        by_ada += seat == 0 and not board.forced(seat)
        board.answer(seat, line)
    assert (0, None, "answers_by_bot", str(by_ada)) in stored.notes
    assert call(f"{serve(tmp_path)}/api/play")["tables"] == []


@pytest.mark.parametrize("game", playable())
def test_an_illegal_move_is_refused_and_the_game_goes_on(game, serve, tmp_path):
    server = serve(tmp_path)
    visitor = Visitor(server, game, [ADA, RANDOM])
    visitor.do("run_bots")
    before = visitor.do("hand_over")
    for line in ("", "9 9 9 9", "Attack:0", "move 0.1 42 1"):
        with pytest.raises(Refused, match="400 That move is refused"):
            visitor.do("play", line=line)
    assert visitor.visit(server)["now"] == before["now"]
    after = visitor.do("hand_over")
    assert after["answers"] > before["answers"]
    assert not after["result"]


def test_a_second_click_plays_nothing(serve, tmp_path):
    visitor = Visitor(serve(tmp_path), "pentago", [ADA, BOB])
    visitor.do("play", line="0 0 BL BR")
    with pytest.raises(Refused, match="409 The game has moved on"):
        visitor.do("play", line="1 1 BL BR", answers=0)


def test_nobody_can_answer_for_a_bot(serve, tmp_path):
    visitor = Visitor(serve(tmp_path), "pentago", [BOT, ADA])
    for action in ("play", "resign", "hand_over"):
        with pytest.raises(Refused, match="409 No answer is due"):
            visitor.do(action, line="0 0 BL BR")


def test_a_simultaneous_move_shows_nowhere_until_all_have_moved(serve, tmp_path):
    server, seen = serve(tmp_path), []
    for action in ("Wall", "Attack:2"):
        visitor = Visitor(server, "obelisk", [ADA, BOT, BOB])
        visitor.do("look")
        between = visitor.do("play", line=action)
        assert (between["hand_over_to"], between["choices"]) == (2, None)
        with pytest.raises(Refused, match="409 No answer is due"):
            visitor.do("play", line="Wall")
        seen.append([between, visitor.visit(server) | {"began": ""}, visitor.do("look")])
        assert visitor.do("play", line="Skip")["log"][0][0]["line"] == action
    assert seen[0] == seen[1]
    assert "seed" not in json.dumps([seen, call(f"{server}/api/play")["tables"]])


def test_resigning_loses_a_rated_game(serve, tmp_path):
    result = Visitor(serve(tmp_path), "pentago", [ADA, BOT]).do("resign")["result"]
    assert (result["ranks"], result["ending"]) == ([2, 1], "forfeit")
    assert result["ratings"][0]["mu"] < 25 < result["ratings"][1]["mu"]


def test_a_game_that_cannot_be_stored_yet_is_stored_later(serve, tmp_path):
    visitor = Visitor(serve(tmp_path), "pentago", [ADA, BOT])
    other_writer = open_store(tmp_path / "people-pentago")
    assert other_writer.lock()
    assert "not stored yet" in visitor.do("resign")["result"]["error"]
    other_writer.unlock()
    assert visitor.visit(serve(tmp_path))["result"]["game_id"] == 0


@pytest.mark.slow
def test_a_served_runs_champion_can_be_played_and_the_run_takes_the_game_in(
    serve, run_here, tmp_path
):
    run = run_here(tmp_path / "my run", "train", "obelisk", games=300, optimizer="genetic")
    server, champion = serve(run), {"opponent": "champion of my run"}
    for opponent in (champion | {"strength": "easy"}, champion):
        result = Visitor(server, "obelisk", [opponent, ADA])
        result.do("run_bots")
        result = result.do("resign")["result"]
    assert call(f"{server}/api{result['run']}/games/1")["seats"][0]["name"] == champion["opponent"]
    noise = "SELECT value FROM genes WHERE gene = 'noise' ORDER BY player_id"
    trained = json.loads((run / "champion.json").read_text())["genes"]["noise"]
    assert rows(tmp_path / "people-obelisk", noise) == [(3.0,), (trained,)]
    run_here(run, "train", "obelisk", games=600, optimizer="genetic")
    assert rows(run, "SELECT human_game_id FROM intake") == [(1,)]


def test_a_bad_table_is_refused_with_its_cause(serve, tmp_path):
    server = serve(tmp_path)
    for change, cause in [
        ({"game": "ghost"}, "people cannot play ghost"),
        ({"game": "pentagon"}, "Did you mean 'pentago'"),
        ({"seats": [ADA]}, "takes 2 players, not 1"),
        ({"seats": [BOT, BOT]}, "needs a person"),
        ({"seats": [ADA, {"person": " ada "}]}, "same name"),
        ({"seats": [{"person": " "}, BOT]}, "a name of 1 to 40"),
        ({"seats": [{"person": "\u200b\u3164"}, BOT]}, "a name of 1 to 40"),
        ({"seats": [ADA, {"person": "A\u200bda"}]}, "same name"),
        ({"seats": [{"person": "Random"}, BOT]}, "taken for a bot"),
        ({"seats": [{"person": "default (hard)"}, BOT]}, "taken for a bot"),
        ({"seats": [{"person": "champion of demo"}, BOT]}, "taken for a bot"),
        ({"seats": [{"person": "Ada + bot"}, BOT]}, "taken for a bot"),
        ({"seats": [{"person": "a" * 41}, BOT]}, "a name of 1 to 40"),
        ({"seats": [{"person": "\x1b[2J"}, BOT]}, "printable"),
        ({"seats": [ADA, {"opponent": "cmd:ls"}]}, "unknown opponent"),
        ({"seats": [ADA, RANDOM | {"strength": "hard"}]}, "unknown strength"),
        ({"options": {"opening_moves": 9}}, "from 0 to 8"),
        ({"seed": -1}, "seed"),
    ]:
        with pytest.raises(Refused, match=f"400 .*{cause}"):
            call(f"{server}/api/play", {"game": "pentago", "seats": [ADA, BOT]} | change)
    assert list(tmp_path.iterdir()) == []


def test_a_table_that_cannot_go_on_says_why_and_can_be_abandoned(serve, tmp_path):
    visitor = Visitor(serve(tmp_path), "pentago", [ADA, BOB])
    visitor.do("play", line="0 0 BL BR")
    (file,) = tmp_path.glob(".tables/*")
    file.write_text(file.read_text().replace("0 0 BL BR", "0 0 BL BL"))
    server = serve(tmp_path)
    with pytest.raises(Refused, match="409 The rules of pentago have changed"):
        visitor.visit(server)
    call(f"{visitor.url}/abandon", {})
    with pytest.raises(Refused, match="404 No such game"):
        visitor.visit(server)


@pytest.mark.slow
def test_two_servers_take_turns_at_one_table_and_lose_no_move(anywhere, serve, fetch):
    servers = serve(anywhere), serve(anywhere)
    visitor = Visitor(servers[0], "pentago", [ADA, BOB])
    lines = [f"{row} {column} BL BR" for column in range(2) for row in range(3)]
    for turn, line in enumerate(lines):
        assert visitor.visit(servers[turn % 2])["answers"] == turn
        visitor.do("play", line=line)
        visitor.url = f"{servers[1 - turn % 2]}/api/play/{visitor.id}"
        with pytest.raises(Refused, match="409 The game has moved on"):
            visitor.do("play", line="2 2 BL BR", answers=turn)
    assert [table["answers"] for table in call(f"{serve(anywhere)}/api/play")["tables"]] == [6]
    assert len(open_store(anywhere).files(".tables")) == 1

    assert visitor.do("resign")["result"]["game_id"] == 0
    with pytest.raises(Refused, match="404 No such game"):
        visitor.visit(servers[1])
    for server in servers:
        assert fetch(f"{server}/play/{visitor.id}").headers["Location"] == (
            "/runs/people-pentago/games/0"
        )
    frames = call(f"{servers[1]}/api/runs/people-pentago/games/0/frames")
    assert [frame["moves"][0]["line"] for frame in frames[1:]] == [*lines, None]
    assert rows(anywhere, "SELECT label, games FROM leaderboard") == [("Bob", 1), ("Ada", 1)]
    assert open_store(anywhere).files(".tables") == []


@pytest.mark.slow
def test_of_two_moves_sent_to_two_servers_at_once_exactly_one_stands(anywhere, serve):
    servers = serve(anywhere), serve(anywhere)
    visitor, played = Visitor(servers[0], "obelisk", [ADA, RANDOM]), []

    def send(server, line):
        action = {"do": "play", "answers": visitor.view["answers"], "line": line}
        try:
            return call(f"{server}/api/play/{visitor.id}", action) and [line]
        except Refused:
            return []

    with ThreadPoolExecutor(2) as pool:
        for _ in range(4):
            first, second = pool.map(send, servers, ("Wall", "Defend"))
            assert len(first + second) == 1
            played += first + second
            assert visitor.visit(servers[0])["bots_due"]
            visitor.do("run_bots")
    log = visitor.visit(servers[1])["log"]
    assert [step[0]["line"] for step in log] == played


def test_a_save_that_is_overtaken_changes_nothing(anywhere, serve):
    id, saves = Visitor(serve(anywhere), "pentago", [ADA, BOB]).id, Saves(open_store(anywhere))
    _, start = saves.read(id, 0)

    def save(number, line):
        saves.replace(id, number, type(start)(setup=start.setup, moves=[(0, line)]))

    for number in range(3):
        save(number, "ours")
        for stale in range(number + 1):
            with pytest.raises(Overtaken):
                save(stale, "ours")
            assert saves.read(id, 0)[0] == saves.newest(id) == number + 1
    saves.remove(id)
    with pytest.raises(Overtaken):
        save(3, "too late")
    assert saves.ids() == []


def test_a_table_in_the_first_layout_goes_on(serve, tmp_path):
    seats = [{"label": "Ada", "bot": None, "genes": None, "source": None}]
    seats += [{"label": "random", "bot": "random", "genes": {}, "source": None}]
    setup = {"game": "pentago", "seed": 5, "options": {"opening_moves": 0}, "seats": seats}
    setup["began"] = "2026-01-01T00:00:00Z"
    saved = {"setup": setup, "moves": [[0, "0 0 BL BR"], [1, "0 1 BL BR"]], "helped": {"0": 1}}
    (tmp_path / ".tables").mkdir()
    (tmp_path / ".tables" / "0123456789abcdef.json").write_text(json.dumps(saved))
    url = f"{serve(tmp_path)}/api/play/0123456789abcdef"
    assert call(url)["now"]["position"]["cells"].startswith("wb.")
    assert call(url, {"do": "resign", "answers": 2})["result"]["ranks"] == [2, 1]


@pytest.mark.slow
@pytest.mark.parametrize("game", ["risk", "titan", "obelisk"])
def test_the_server_finishes_a_game_that_its_people_are_out_of(game, serve, tmp_path, wait_for):
    server = serve(tmp_path)
    visitor = Visitor(server, game, [ADA, RANDOM, RANDOM], options=SHORT[game])
    view = visitor.do("run_bots")
    view = call(visitor.url, {"do": "resign", "answers": view["answers"]})
    assert (view["out"], view["deserted"]) == ([0], True)
    wait_for(lambda: not call(f"{server}/api/play")["tables"])
    assert sum(map(len, replay(tmp_path / f"people-{game}", 0).turns)) > view["answers"]
    assert call(visitor.url, {"do": "run_bots", "answers": view["answers"]})["result"]["run"]


def test_a_restarted_server_finishes_such_a_game_unasked(serve, tmp_path, wait_for):
    Visitor(serve(tmp_path), "obelisk", [ADA, BOT, BOT])
    (file,) = tmp_path.glob(".tables/*")
    left = json.loads(file.read_text()) | {"moves": [[0, None]], "deserted": True}
    file.write_text(json.dumps(left))
    serve(tmp_path)
    wait_for(lambda: not any(tmp_path.glob(".tables/*")))
    assert rows(tmp_path, "SELECT rank FROM seats WHERE seat = 0") == [(3,)]


def test_a_game_counts_as_a_persons_own_unless_the_bot_gave_most_answers(serve, tmp_path):
    server = serve(tmp_path)
    for handed in (1, 2):  # and then one answer of her own
        visitor = Visitor(server, "pentago", [ADA, RANDOM])
        for _ in range(handed):
            visitor.do("hand_over")
        result = visitor.do("resign")["result"]
    assert result["ratings"][0]["assisted"] == "Ada + bot"
    assert rows(tmp_path, "SELECT label, status, games FROM leaderboard ORDER BY label") == [
        ("Ada", "person", 1),
        ("Ada + bot", "assisted", 1),
        ("random", "opponent", 2),
    ]
    frames = call(f"{server}/api/runs/people-pentago/games/1/frames")
    assert frames[-1]["moves"][0]["text"] == "resigns"


@pytest.mark.slow
def test_a_live_genetic_run_takes_in_a_persons_own_game(serve, run_here, tmp_path, monkeypatch):
    monkeypatch.setattr(intake, "LOOK_SECONDS", 0)
    server, run, seen = serve(tmp_path), tmp_path / "live", []

    def play_the_champion(batches):
        if seen or not (run / "champion.json").exists():
            return
        for handed in (2, 0):
            visitor = Visitor(server, "obelisk", [ADA, {"opponent": "champion of live"}])
            for _ in range(handed):
                visitor.do("hand_over")
            visitor.do("resign")
        seen.extend(rows(run, "SELECT status FROM runs"))

    settings = {"optimizer": "genetic", "genetic": {"population": 4}, "parallel_games": 300}
    run_here(run, "train", "obelisk", games=1500, between=play_the_champion, **settings)
    assert seen == [("running",)]
    assert rows(run, "SELECT human_game_id FROM intake") == [(1,)]
    people = "SELECT label, mu < 25, games FROM leaderboard WHERE status = 'person'"
    assert rows(run, people) == [("Ada", True, 1)]
