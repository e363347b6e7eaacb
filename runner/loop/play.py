"""The loop over a batch's games, and the loop over one game's moves."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from ...ai.game import Results
from ...ai.protocol import Breach, Referee
from .agent import Seat
from .failures import Failure, Void, quote
from .table import Table

T = TypeVar("T", bound=Table)
# Plays on for as long as it can, and gives how much of its prompt the next seat has had.
FastPath = Callable[[], int]


def play_games(tables: Iterable[T], play: Callable[[T], None], results: Results) -> None:
    """`play` writes a game's result on its table, or raises `Void`."""
    for table in tables:
        try:
            play(table)
        except Void as void:
            table.void(str(void))
        table.enter(results)


def play_game(
    rules: Referee, seats: Sequence[Seat], table: Table, fast_path: FastPath | None = None
) -> None:
    """Whoever fails or breaks the rules forfeits. The rules say whether the others play on."""
    try:
        _get_ready(rules, seats, table)
        sent = 0
        while waiting := rules.waiting():
            if fast_path:
                sent, waiting = fast_path(), rules.waiting()[:1]
            for at in waiting:
                agent, timekeeper = seats[at]
                try:
                    line = timekeeper.ask(agent, rules.prompt(at)[sent:])
                except Failure as failure:
                    _forfeit(rules, at, failure, table)
                    continue
                table.moves.append((at, line))
                try:
                    rules.answer(at, line)
                except Breach as breach:
                    table.errors[at] = f"illegal move: {quote(str(breach))}"
    finally:
        for at, (agent, timekeeper) in enumerate(seats):
            if thinking := timekeeper.stop():
                table.thinking[at] = thinking
            agent.close()
    table.scores, table.turns, table.ending = rules.outcome()


def _get_ready(rules: Referee, seats: Sequence[Seat], table: Table) -> None:
    for at, (agent, _) in enumerate(seats):
        try:
            agent.new_game(at)
        except Failure as failure:
            _forfeit(rules, at, failure, table)
            if not rules.waiting():
                return


def _forfeit(rules: Referee, seat: int, failure: Failure, table: Table) -> None:
    table.errors[seat] = failure
    if seat in rules.waiting():
        table.moves.append((seat, None))
    rules.forfeit(seat)
