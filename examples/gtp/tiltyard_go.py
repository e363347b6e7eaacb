"""Go with OpenSpiel's rules, a bot in Python, and an agent for any engine that speaks GTP.

pip install ./examples/gtp
tiltyard match go default "gtp:gnugo --mode gtp --level 1 --chinese-rules --capture-all-dead"

OpenSpiel scores by Tromp-Taylor's rules, under which every stone on the board is alive. So an
engine must capture dead stones before it passes.

OpenSpiel is by the OpenSpiel authors at Google DeepMind, under the Apache License 2.0:
https://github.com/google-deepmind/open_spiel
GTP, the Go Text Protocol, is by Gunnar Farnebäck: https://www.lysator.liu.se/~gunnar/gtp/
"""

import json
from dataclasses import dataclass, field

import pyspiel

from tiltyard.ai.plugin import Clock, Failure, ProgramAgent, TurnGame, gene

COLOURS = ("black", "white")  # by seat
COLUMNS = "ABCDEFGHJKLMNOPQRST"
PASS, RESIGN = "PASS", "RESIGN"

GENES = {
    "capture": gene(1.0, -2, 10, "Worth of each stone that a move captures"),
    "contact": gene(0.0, -2, 2, "Worth of each of the opponent's stones next to the move"),
    "connect": gene(0.0, -2, 2, "Worth of each of its own stones next to the move"),
    "edge": gene(0.0, -4, 4, "Worth of playing on the edge"),
}
OPTIONS = {
    "size": gene(9, 5, 19, "Lines of the board"),
    "komi": gene(7.5, -50, 50, "Points that White gets"),
    "opening_moves": gene(2, 0, 8, "Random moves played before the players take over"),
}


class GtpAgent(ProgramAgent):
    """Tells an engine the moves that it has not seen, and asks for its own."""

    def new_game(self, seat):
        self.colour, self.known = COLOURS[seat], 0
        self.ask(f"boardsize {self.options['size']}")
        self.ask("clear_board")
        self.ask(f"komi {self.options['komi']}")

    def move(self, prompt):
        played = json.loads(prompt)["view"]["played"]
        for at in range(self.known, len(played)):
            self.ask(f"play {COLOURS[at % 2]} {played[at]}")
        self.known = len(played) + 1
        return self.ask(f"genmove {self.colour}").upper().encode()

    def ask(self, command):
        """An answer begins with `=`, or with `?` for an error. An empty line ends it."""
        self.program.send(f"{command}\n".encode())
        while not (answer := self.program.read_line().decode().strip()):
            pass
        while self.program.read_line().strip():
            pass
        if not answer.startswith("="):
            raise Failure(f"bad output: it answered `{command}` with {answer[:80]!r}")
        return answer[1:].strip()


@dataclass
class Position:
    state: pyspiel.State
    size: int
    played: list[str] = field(default_factory=list)
    resigned: int | None = None  # a seat


def vertex(action, size):
    """As GTP writes it."""
    row, column = divmod(action, size)
    return PASS if row == size else f"{COLUMNS[column]}{row + 1}"


def action(vertex, size):
    return size**2 if vertex == PASS else (int(vertex[1:]) - 1) * size + COLUMNS.index(vertex[0])


def neighbours(point, size):
    row, column = divmod(point, size)
    around = ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1))
    return [r * size + c for r, c in around if 0 <= r < size and 0 <= c < size]


def captured(point, ours, theirs, size):
    """The stones whose last liberty is this point."""
    dead = set()
    for start in theirs.intersection(neighbours(point, size)):
        group, edge = set(), {start}
        while stones := edge & theirs:
            group |= stones
            edge = (edge | {near for stone in stones for near in neighbours(stone, size)}) - group
        dead |= group if edge - ours == {point} else set()
    return dead


class Go(TurnGame):
    """A move is a vertex such as `E5`, or `PASS` or `RESIGN`."""

    name = "go"
    about = "OpenSpiel's Go, for bots in Python and GTP engines"
    genes = GENES
    options = OPTIONS
    protocols = {"gtp": GtpAgent}  # noqa: RUF012
    clock = Clock(first_turn=30, turn=10)

    def start(self, seats, options, rng):
        size = options["size"]
        rules = pyspiel.load_game("go", {"board_size": size, "komi": options["komi"]})
        position = Position(rules.new_initial_state(), size)
        for _ in range(options["opening_moves"]):
            points = [move for move in self.moves(position) if move not in (PASS, RESIGN)]
            self.after(position, rng.choice(points), rng)
        return position

    def to_move(self, position):
        return position.state.current_player()

    def moves(self, position):
        if position.resigned is not None or position.state.is_terminal():
            return []
        return [*(vertex(legal, position.size) for legal in position.state.legal_actions()), RESIGN]

    def after(self, position, move, rng):
        if move == RESIGN:
            position.resigned = self.to_move(position)
        else:
            position.state.apply_action(action(move, position.size))
            position.played.append(move)
        return position

    def scores(self, position):
        if position.resigned is None:
            return position.state.returns()
        return [-1 if seat == position.resigned else 1 for seat in (0, 1)]

    def view(self, position, seat):
        # OpenSpiel's observation begins with a plane of Black's stones, and one of White's.
        planes, points = position.state.observation_tensor(seat), position.size**2
        stones = [[p for p in range(points) if planes[side * points + p]] for side in (0, 1)]
        return {"size": position.size, "played": position.played, "stones": stones}

    def describe(self, position):
        return str(position.state)

    def choose(self, turn):
        """It passes rather than fill an eye of its own."""
        size, genes = turn.view["size"], turn.genes
        ours, theirs = (set(turn.view["stones"][side]) for side in (turn.seat, 1 - turn.seat))
        worth = {}
        for move in turn.moves:
            if move in (PASS, RESIGN):
                continue
            if not ours.issuperset(around := neighbours(point := action(move, size), size)):
                worth[move] = (
                    genes["capture"] * len(captured(point, ours, theirs, size))
                    + genes["contact"] * len(theirs.intersection(around))
                    + genes["connect"] * len(ours.intersection(around))
                    + genes["edge"] * (len(around) < 4)
                    + turn.rng.random()
                )
        return max(worth, key=worth.get, default=PASS)
