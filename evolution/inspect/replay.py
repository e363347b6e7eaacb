"""One game of a run, turn by turn: from its stored moves, or played again from its seed."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from ...ai.builtin import BuiltinGame
from ...ai.errors import InputError
from ...ai.game import Game, Move, Results
from ...ai.genes import Value
from ...ai.protocol import Breach, Follower, play_out
from ...analytics.store.labels import PlayerRow
from ...analytics.store.locations import open_store
from ...analytics.store.manifest import RunInfo, read_manifest
from ...analytics.store.sql import connect
from ...analytics.wording import counted
from ...runner.catalogue import GAMES, find_plugin
from ...runner.engine_game import EngineGame
from ...runner.programs.games.submissions import SubmissionGame
from ...runner.programs.games.table import KEPT_GAMES
from ...runner.programs.settings import Limits, RefereeSettings
from ..people.records import HUMAN, OPTIONS_NOTE
from .again import are_own, play_again

STORED_MOVES = "These are the stored moves."


class Seat(NamedTuple):
    """Who sat in one seat of a stored game, and how they did."""

    label: str
    kind: str
    bot: str
    genome: list[float]
    rank: int | None
    score: float | None
    error: str | None
    player_id: int = 0

    @property
    def row(self) -> PlayerRow:
        return PlayerRow(self.player_id, self.label, self.kind, self.bot, self.genome)


Turn = list[Move]  # answers that were due together


@dataclass
class Replay:
    """One stored game, with its seats, notes and turns."""

    run: RunInfo
    game_id: int
    seed: int
    length: int  # in turns, as the game counts them
    ending: str
    seats: list[Seat]
    notes: list[tuple[int | None, int | None, str, str]]  # seat, turn, key, value
    stderr: dict[int, str]
    turns: list[Turn] = field(default_factory=list)
    # Sets the game up again, where today's rules lead through the turns to the stored result.
    referee: Callable[[], Follower] | None = None
    # Makes a page of HTML, where the game has a viewer of its own.
    viewer: Callable[[], str] | None = None
    # Where the turns come from, or why there are none, and what has changed since the run.
    remarks: list[str] = field(default_factory=list)
    changed: bool = False
    has_whole_stderr: bool = False

    @property
    def shown_seed(self) -> int | None:
        """None if the user's referee chose its own, so that this one would not repeat the game."""
        referee = self.run.config.get("referee")
        return None if referee and not RefereeSettings(**referee).is_told_seed else self.seed

    def warn(self, remark: str) -> None:
        self.remarks.append(remark)
        self.changed = True

    def positions(self) -> Iterator[str]:
        """The start, and the position after each turn. They are empty without a referee."""
        if self.referee is None:
            yield from [""] * (1 + len(self.turns))
            return
        referee = self.referee()
        yield referee.describe()
        for _ in follow(referee, [move for turn in self.turns for move in turn]):
            yield referee.describe()


def replay(run: str | Path, game_id: int, again: bool | None = False) -> Replay:
    """`again` runs the game's stored programs. If it is None, that is done only where the moves
    are gone, and the user's own command has stored those programs.
    """
    if (manifest := read_manifest(store := open_store(run))) is None:
        raise InputError(f"there is no run at {run}. Name the folder of one run.")
    with connect(run) as database:
        stored, moves = _read(database, manifest.run, game_id)
    rows, (game, revision) = [seat.row for seat in stored.seats], _todays_game(stored)
    can_run = any(row.kind == "program" for row in rows) and not (game and game.engine_keys())
    if again is None:
        is_gone = not (moves or stored.stderr or game_id < KEPT_GAMES)
        again = can_run and is_gone and are_own(store, stored.run, rows)
    if again := again and can_run:
        moves = _take_result(stored, play_again(store, stored.run, rows, game_id, stored.seed))
    if stored.shown_seed is None:
        stored.remarks.append("The referee's settings do not pass it a seed, so none is shown.")
    edited = stored.run.revisions != [revision]
    all_built_in = all(seat.kind == "genome" for seat in stored.seats)
    if game and game.engine_keys():
        _follow_engines(stored, game, moves)
    elif isinstance(game, SubmissionGame) and moves:
        _follow_submissions(stored, game, moves)
    elif isinstance(game, BuiltinGame) and (moves or all_built_in):
        try:
            if moves:
                _follow_stored_moves(stored, game, moves, all_built_in and edited)
            else:
                _play_again(stored, game, edited)
        except Exception as error:
            if "package" not in stored.run.identity:
                raise
            stored.turns = stored.turns or (list(_by_turn(moves)) if moves else [])
            stored.warn(f"The plug-in {game.name} now fails on this game, with {error!r}.")
    elif moves:
        stored.turns = list(_by_turn(moves))
    elif again or (game is None and game_id < KEPT_GAMES and not stored.changed):
        stored.remarks.append("This game reported no moves.")
    else:
        stored.remarks.append(
            "Its moves were not stored. `SELECT DISTINCT game_id FROM moves` lists the games"
            " whose moves were."
        )
        if can_run and (stored.run.kept_game or stored.run.kind == "arena"):
            stored.remarks.append("`tiltyard replay --again` runs the programs that the run holds.")
    if again:
        stored.remarks = [remark for remark in stored.remarks if remark != STORED_MOVES]
    return stored


def _take_result(stored: Replay, results: Results) -> list[Move]:
    """Put a game that was played again in the place of the stored one, and give its moves."""
    before = [seat.score for seat in stored.seats], stored.length, stored.ending
    errors, ranks = {fault.seat: fault.error for fault in results.faults}, results.ranks[0].tolist()
    stored.seats = [
        seat._replace(rank=rank or None, score=score if rank else None, error=errors.get(at))
        for at, (seat, rank, score) in enumerate(
            zip(stored.seats, ranks, results.scores[0].tolist(), strict=True)
        )
    ]
    stored.length, stored.ending = int(results.turns[0]), results.ending_names[results.endings[0]]
    stored.notes, stored.has_whole_stderr = [note[1:] for note in results.notes], True
    stored.stderr = dict(results.transcripts[0].stderr)
    if before == ([seat.score for seat in stored.seats], stored.length, stored.ending):
        stored.remarks.append("Played again by the stored programs, with the stored result.")
    else:
        scores = " and ".join("-" if score is None else f"{score:g}" for score in before[0])
        stored.warn(
            f"Played again, it went otherwise. In the run, it ended {scores} "
            f"after {before[1]:,} turns. A program may go by the clock, or by dice of its own."
        )
    return list(results.transcripts[0].moves)


def follow(referee: Follower, moves: Sequence[Move]) -> Iterator[Turn]:
    """Apply moves for as long as they fit the game."""
    done = 0
    while due := list(referee.waiting()):
        turn = list(moves[done : done + len(due)])
        if [move.seat for move in turn] != due:
            return
        for move in turn:
            apply(referee, move)
        done += len(turn)
        yield turn


def apply(referee: Follower, move: Move) -> None:
    if move.line is None:
        referee.forfeit(move.seat)
        return
    try:
        referee.answer(move.seat, move.line)
    except Breach:  # the seat forfeits, as it did then
        return


def _read(
    database: duckdb.DuckDBPyConnection, run: RunInfo, game_id: int
) -> tuple[Replay, list[Move]]:
    def rows(columns: str, source: str, order: str = "ALL") -> list[Any]:
        query = f"SELECT {columns} FROM {source} WHERE game_id = ? ORDER BY {order}"
        return database.execute(query, [game_id]).fetchall()

    if not (games := 0 <= game_id < 2**63 and rows("seed, turns, ending", "games")):
        count, last = database.sql("SELECT count(*), max(game_id) FROM games").fetchall()[0]
        ids = counted(count, "game has the id", "games have ids up to")
        has = f"Its {ids} {last}." if count else "It has none yet."
        raise InputError(f"the run has no game {game_id}. {has}")
    seats = rows(
        "label, kind, bot, genes, rank, score, error, player_id",
        "seats JOIN players USING (run_id, player_id)",
        "seat",
    )
    seed, length, ending = games[0]
    notes, stderr = rows("seat, turn, key, value", "notes"), dict(rows("seat, text", "stderr"))
    stored = Replay(run, game_id, seed, length, ending, [Seat(*s) for s in seats], notes, stderr)
    return stored, [Move(*move) for move in rows("seat, line", "moves", "step")]


def builtin_game_of(run: RunInfo) -> BuiltinGame | None:
    """A user's referee or function may happen to bear a built-in game's name."""
    own = run.config.get("referee") or "function" in run.identity.get("files", ())
    return None if own else GAMES.get(run.game)


def _todays_game(stored: Replay) -> tuple[Any, str]:
    """The run's game, if it is here and can follow moves, and its revision."""
    if not (package := stored.run.identity.get("package")):
        game = builtin_game_of(stored.run)
        return game, game.revision if game else ""
    try:
        plugin = find_plugin(stored.run.game)
        if isinstance(game := plugin and plugin.load(), SubmissionGame):
            game = game.under(Limits())
        if plugin and isinstance(game, BuiltinGame | EngineGame | SubmissionGame):
            return game, plugin.revision()
    except InputError as error:
        advice = (
            "There are no positions:"
            if package == "tiltyard"
            else f"To show positions, install {package}. As it is,"
        )
        stored.warn(f"{advice} {error}")
    return None, ""


def _follow_engines(stored: Replay, game: EngineGame, moves: list[Move]) -> None:
    set_up = partial(game.follower, stored.run.config["options"], stored.notes)
    try:
        stored.turns, stored.referee = list(follow(set_up(), moves)), set_up
        stored.remarks.append(STORED_MOVES if moves else "No move was made.")
    except InputError as error:
        stored.turns = [[move] for move in moves]
        stored.warn(f"There are no positions, because {error}")


def _follow_submissions(stored: Replay, game: SubmissionGame, moves: list[Move]) -> None:
    if stored.ending == "void":  # the rules themselves may have failed on its last step
        stored.turns = list(_by_turn(moves))
        stored.remarks.append(STORED_MOVES)
    elif _show(stored, game, moves):
        labels = [seat.label for seat in stored.seats]
        stored.viewer = partial(game.viewer, stored.seed, labels, _options(stored, game), moves)
        stored.remarks.append(STORED_MOVES)
    else:
        _show_without_positions(stored, game, moves)


def _show_without_positions(stored: Replay, game: Game, moves: list[Move]) -> None:
    stored.turns = list(_by_turn(moves))
    stored.warn(
        f"The rules of {game.name} have changed: the stored moves no longer give the stored"
        " result, so they are shown without positions."
    )


def _follow_stored_moves(
    stored: Replay, game: BuiltinGame, moves: list[Move], check_bots: bool
) -> None:
    if not _show(stored, game, moves):
        _show_without_positions(stored, game, moves)
        return
    stored.remarks.append(STORED_MOVES)
    if check_bots:
        today = _todays_moves(stored, game)
        first = next((old for old, new in zip(moves, today, strict=False) if old != new), None)
        if first or not today:
            who = stored.seats[first.seat].label if first else "A bot"
            stored.warn(f"{who} has changed since, and would now play otherwise.")


def _play_again(stored: Replay, game: BuiltinGame, edited: bool) -> None:
    moves = _todays_moves(stored, game)
    if not (moves and _show(stored, game, moves)):
        stored.warn(
            f"The rules or a bot of {game.name} have changed, or a bot goes by the clock: played"
            " again, this game does not give the stored result, and its moves were not stored."
        )
        return
    stored.remarks.append("Played again from its seed, with the stored result.")
    if "package" in stored.run.identity:  # nothing checks that its version follows its play
        if edited:
            stored.warn(f"The code of {game.name} has changed since, so moves may differ.")
    elif stored.run.version != game.version:
        stored.warn(f"Tiltyard's {game.name} has changed since, so moves may differ.")


def _show(stored: Replay, game: BuiltinGame | SubmissionGame, moves: list[Move]) -> bool:
    """Fill in the turns if they lead to the stored result, and say whether they do."""
    set_up = partial(game.referee, stored.seed, len(stored.seats), _options(stored, game))
    referee = set_up()
    turns = list(follow(referee, moves))
    result = tuple(seat.score for seat in stored.seats), stored.length, stored.ending
    if stored.ending != "void" and (referee.waiting() or referee.outcome() != result):
        return False
    stored.turns, stored.referee = turns, set_up
    return True


def _todays_moves(stored: Replay, game: BuiltinGame) -> list[Move]:
    """There are none if a bot or one of its genes no longer exists."""
    names = [seat.bot.removeprefix(f"{game.name}:") for seat in stored.seats]
    if not set(names) <= game.bots.keys():
        return []
    players = [(name, _genes(stored.run, s)) for name, s in zip(names, stored.seats, strict=True)]
    try:
        batch = game.batch(players, [stored.seed], _options(stored, game))
    except InputError:
        return []
    return play_out(*game.table(batch, 0))


def _options(stored: Replay, game: Game) -> dict[str, Value]:
    given = stored.run.config["options"]
    if stored.run.kind == HUMAN:  # each table has its own
        given = json.loads(next(value for *_, key, value in stored.notes if key == OPTIONS_NOTE))
    return {name: given.get(name, option.default) for name, option in game.options.items()}


def _genes(run: RunInfo, seat: Seat) -> dict[str, Value]:
    return {
        name: spec["choices"][int(number)] if spec["choices"] else number
        for (name, spec), number in zip(run.bots[seat.bot].items(), seat.genome, strict=True)
    }


def _by_turn(moves: Sequence[Move]) -> Iterator[Turn]:
    """Without the rules, a turn ends when the order of seats starts again."""
    turn: list[Move] = []
    for move in moves:
        if turn and move.seat < turn[-1].seat:
            yield turn
            turn = []
        turn.append(move)
    yield turn
