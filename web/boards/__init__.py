"""What a game needs to be replayed and played in a browser.

A game called NAME has three files, found by that name. Pentago's are the example to follow.

- `web/boards/NAME.py` defines `BOARD`, a subclass of `Board` below. It turns a referee into JSON.
- `web/static/boards/NAME.js` draws that JSON, and turns clicks into lines of the game's protocol.
- `web/static/boards/NAME.css` styles it, under the class `.game-NAME`. It has the page's colours,
  and `--seat-0` to `--seat-15`, which it may override. The class `seat-N` sets `--seat` to one.

The drawing module exports one function, and builds its elements with `draw.js`:

    export function mount(element, { panel, below, layout, names, play }) {
        return function show(frame) {};
    }

The three elements are empty. `element` takes the board. It is 340 to 900 pixels wide, and the board
fits the screen if it is no higher than `var(--board-height)`. `panel` takes the prompt and its
buttons, and stands beside the board where there is room. `below` takes whatever else there is.
`layout` is `Board.layout()`, and `names` has each seat's player. `play(line)` sends an answer. The
page then shows later frames, or the reason for a refusal and the same frame again.
`show` may be given any frame at any time:

    position  `Board.position(viewers)`
    before    the position one step earlier, or null where the page does not have it
    moves     the answers in between, as `{seat, line, text}` from `Board.tell`. They are several
              where moves are simultaneous, and `line` is null for a seat that gave none. The
              last has `Board.sequels()`, if there are any, as `sequels`
    animate   whether `before` is what was on screen, so that the step may be shown as motion
    seat      the seat of the person who is to answer now, or null
    choices   `Board.choices(seat)`, or null when there is nothing to click, as in every replay
    warnings  `Board.warnings(seat)`, where there are choices. The page asks before it sends those

The page draws the rest: the players, the headline, the log, the result, the hand-over screen, and
the buttons that resign or let a bot answer. The referee judges every answer, so a board need not.
The page drops the second half of a double click, except on an element with `data-repeats`. It also
keeps the keyboard's focus through a redraw, by each control's label.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from ...ai.genes import Value
from ...ai.protocol import Follower

R = TypeVar("R", bound=Follower)


class Told(NamedTuple):
    """An answer as some seats may know it: its protocol line, and words such as `attacks Peru`."""

    line: str
    text: str


class Sequel(NamedTuple):
    """What a step has brought upon a seat, in public words such as `scores 24 points`."""

    seat: int
    text: str


class Board(ABC, Generic[R]):
    """One game in progress, as people see it. All that it returns is plain JSON, not NumPy.

    `viewers` are the seats whose secrets may be shown: all in a replay, one for a person at a
    table, and none between two people. The table itself holds back simultaneous answers.
    """

    # Whether people can play, and so whether `choices` is needed.
    playable: ClassVar[bool] = True
    # Whether seats know different things, so that people at one screen must take turns to look.
    secrets: ClassVar[bool] = False
    # Genes to override, by the name of a strength, weakest first. A bot takes those that it has.
    # The strength "normal" is the bot as it is.
    strengths: ClassVar[Mapping[str, Mapping[str, Value]]] = {"normal": {}}
    # Options for a table, where people want others than the game's defaults.
    options: ClassVar[Mapping[str, Value]] = {}
    # The lines that only a seat's first prompt starts with.
    opening_lines: ClassVar[int] = 0
    # How long a step stays on screen while a replay runs or bots move.
    step_seconds: ClassVar[float] = 0.6

    def __init__(self, referee: R) -> None:
        self.referee = referee

    def layout(self) -> Any:
        """What never changes during this game, such as its map. It is sent once."""
        return None

    @abstractmethod
    def position(self, viewers: Collection[int]) -> Any:
        """The position now. It is asked for only at the steps that are shown."""

    @abstractmethod
    def headline(self) -> str:
        """A few public words on where the game stands, such as `Turn 12: attack`."""

    def answer(self, seat: int, line: bytes) -> None:
        """Every answer passes here, shown or not, so keep it quick. Let a `Breach` through.

        Extend it to note what the referee forgets, such as what a roll cost.
        """
        self.referee.answer(seat, line)

    def forfeit(self, seat: int) -> None:
        """A seat resigns, or gave no answer."""
        self.referee.forfeit(seat)

    def tell(self, seat: int, line: str, viewers: Collection[int]) -> Told:
        """An answer of the step just played, less its secrets. It was legal, and fits one line."""
        return Told(line, line)

    def sequels(self) -> Iterable[Sequel]:
        """What the rules made of the step just played, beyond what `tell` says."""
        return ()

    def is_out(self, seat: int) -> bool:
        """Whether a seat has been put out of a game that others may play on."""
        return False

    def ending(self) -> str:
        """A sentence on why the game is over, where the name of its ending is not enough."""
        return ""

    def conclude(self, ending: str, ranks: Sequence[int | None]) -> None:
        """A replay's last step is played. This is how the game ended, if the moves do not say."""

    def forced(self, seat: int) -> bytes | None:
        """The answer of a waiting seat that has nothing to decide. A person is not asked for it."""
        return None

    def choices(self, seat: int) -> Any:
        """The legal answers of a waiting seat, in whatever form the drawing module likes."""
        raise NotImplementedError

    def warnings(self, seat: int) -> Mapping[str, str]:
        """By line, the choices with which a seat gives its game away, each with a question."""
        return {}

    def stretches(self, seat: int) -> Mapping[str, Hashable]:
        """What a seat may hand to a bot beyond one decision, such as `{"this battle": key}`.

        This is asked after every step, whoever is to answer. The bot plays for the seat until the
        name is gone or has another key.
        """
        return {}

    def briefing(self, prompts: Sequence[bytes]) -> bytes:
        """One prompt that brings a new speaker up to date, from all that its seat has been sent.

        Bots take over in mid-game for a person, and after the server has been restarted.
        """
        opening = prompts[0].splitlines(keepends=True)[: self.opening_lines]
        return prompts[0] if len(prompts) == 1 else b"".join([*opening, prompts[-1]])


def board_for(game: str) -> type[Board[Any]] | None:
    """The board of a game of the catalogue, if it has one."""
    module = f"{__name__}.{game}"
    return getattr(import_module(module), "BOARD", None) if find_spec(module) else None
