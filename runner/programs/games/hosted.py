"""A built-in game as it is played: in its kernel, or move by move where a program or a clock is."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ....ai.builtin import BuiltinGame
from ....ai.game import VOID, Batch, Bot, Results
from ....engine.records import JIT_IS_OFF
from ...loop.agent import InProcessAgent, OwnClock, Seat
from ...loop.play import play_game, play_games
from ...loop.table import Table
from ..bot import ProgramBot, as_program
from ..processes.affinity import Affinity
from ..settings import Limits
from .agents import Program, ProgramAgent
from .game import ProgramGame
from .table import ProgramTable

if TYPE_CHECKING:
    from .wiring import Wiring

_SHARED = ("name", "about", "version", "min_seats", "max_seats", "options", "mirrored", "starts")
_SHARED += ("sprt_model", "clock_gene", "protocols")
_WITHOUT_PROGRAMS = ("cpus", "deterministic", "timeout", "warms_up")


class HostedGame(ProgramGame):
    """Seats are asked one after another, so that a game keeps one CPU busy and no more."""

    def __init__(
        self, builtin: BuiltinGame, limits: Limits, has_programs: bool = True, timeout: float = 0
    ) -> None:
        """`timeout` is for rules and bots in plain Python. Programs have their own limits."""
        super().__init__(limits)
        self.builtin, self._has_programs = builtin, has_programs
        for name in _SHARED if has_programs else _SHARED + _WITHOUT_PROGRAMS:
            setattr(self, name, getattr(builtin, name))
        if builtin.may_hang and not has_programs:
            self.timeout = timeout
        self.bots, self.endings = dict(builtin.bots), (*builtin.endings, VOID)
        self._affinity = Affinity()
        self._wiring: Wiring | None = None

    @property
    def revision(self) -> str:
        return self.builtin.revision

    def prepare(self, folder: Path) -> None:
        super().prepare(folder)
        self.builtin.prepare(folder)
        if self._has_programs and not JIT_IS_OFF:
            options = {name: option.default for name, option in self.options.items()}
            if hasattr(referee := self.builtin.referee(0, self.min_seats, options), "play_wired"):
                from .wiring import Wiring  # which needs Numba

                self._wiring = Wiring(referee, self.max_seats)

    def check_node(self, bots: Sequence[Bot]) -> None:
        super().check_node(bots)
        self.builtin.check_node(bots)

    def close(self) -> None:
        super().close()
        self.builtin.close()

    def maps(self, batch: Batch) -> Mapping[str, np.ndarray]:
        return self.builtin.maps(batch)

    def play(self, batch: Batch) -> Results:
        is_program = np.array([bot.kind == ProgramBot.kind for bot in batch.bots])
        is_timed = bool(self.clock_gene) and self.builtin.is_timed(self.builtin.players(batch))
        if not (is_timed or is_program.any()):
            return self.builtin.play(batch)
        results = Results.empty(batch, self.endings)
        hosted = is_program[batch.bot_of[batch.seats]].any(axis=1)
        if is_timed:  # such a game cannot be played again, so all its moves are stored
            tables = (Table(batch, game, True) for game in np.flatnonzero(~hosted).tolist())
            play_games(tables, self._play_without_programs, results)
        elif not hosted.all():
            self._play_in_kernel(batch, np.flatnonzero(~hosted), results)
        self._play_games(batch, np.flatnonzero(hosted).tolist(), results)
        return results

    def play_at(self, table: ProgramTable) -> None:
        batch, seats = table.batch, range(table.seats)
        rules = self.builtin.referee(table.seed, table.seats, batch.options)
        lineup = batch.bot_of[batch.seats[table.game]].tolist()
        bots = {s: as_program(b) for s in seats if (b := batch.bots[lineup[s]]).kind != Bot.kind}
        processes = table.start({seat: table.launch(seat) for seat in bots})
        programs = {
            seat: Program(process, table.limits_of(seat), self.builtin.clock)
            for seat, process in processes.items()
        }

        def seated(seat: int) -> Seat:
            if seat not in bots:
                return self._own_bot(table, seat)
            agent = self.protocols[bots[seat].protocol] if bots[seat].protocol else ProgramAgent
            return Seat(agent(programs[seat], batch.options), programs[seat])

        plain, fast_path = [programs[s] for s, bot in bots.items() if not bot.protocol], None
        if self._wiring and len(plain) == table.seats:
            fast_path = partial(self._wiring.play, rules, plain, table.moves)
        pids = [process.pid for process in processes.values()]
        with self._affinity.game(frozenset(lineup), pids, table.moves):
            play_game(rules, [*map(seated, seats)], table, fast_path)
        for seat, process in processes.items():
            if seat not in table.errors and not bots[seat].protocol and process.is_ahead():
                table.note("warning", "it wrote more lines than it was asked for", seat)

    def _play_without_programs(self, table: Table) -> None:
        rules = self.builtin.referee(table.seed, table.seats, table.batch.options)
        play_game(rules, [self._own_bot(table, seat) for seat in range(table.seats)], table)

    def _own_bot(self, table: Table, seat: int) -> Seat:
        batch = table.batch
        player = batch.seats[table.game, seat]
        one = slice(player, player + 1)
        alone = replace(batch, bot_of=batch.bot_of[one], genomes=batch.genomes[one])
        record = self.builtin.players(alone)
        agent = InProcessAgent(self.builtin.speaker(record, table.seed, seat))
        return Seat(agent, OwnClock()) if self.builtin.is_timed(record) else Seat(agent)

    def _play_in_kernel(self, batch: Batch, games: np.ndarray, results: Results) -> None:
        fixtures: dict[str, Any] = {
            name: getattr(batch, name)[games] for name in ("game_ids", "seeds", "seats")
        }
        played = self.builtin.play(replace(batch, **fixtures))
        for column in ("scores", "ranks", "turns", "endings", "seconds"):
            getattr(results, column)[games] = getattr(played, column)
        if played.fingerprints is not None:
            results.set_fingerprint(games, played.fingerprints)
        results.transcripts += [t._replace(game=int(games[t.game])) for t in played.transcripts]
        results.notes += [note._replace(game=int(games[note.game])) for note in played.notes]
