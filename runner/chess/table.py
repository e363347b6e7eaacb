"""What chess adds to the record of a game: comments on its moves, and how an engine failed."""

from collections.abc import Mapping, Sequence

from ..loop.failures import quote
from ..loop.moves import Moves
from ..loop.table import Table
from .agent import UciAgent
from .rules import ChessRules
from .scores import comment
from .uci import EngineFault


class ChessTable(Table):
    """Only the stderr of an engine that has failed is kept."""

    _tails: Mapping[int, str] = {}

    def annotate(self, rules: ChessRules, agents: Sequence[UciAgent]) -> None:
        """Moves are put into words only now, since each search leaves the CPU's caches cold."""
        searches, played = [iter(agent.searches) for agent in agents], self.moves
        self.moves, self.fingerprint = Moves(), rules.fingerprint
        self.moves += rules.book
        for seat, line in played:
            if line is not None and len(self.moves) < rules.plies:
                self.moves.append((seat, line + b" " + comment(*next(searches[seat])).encode()))
            else:
                self.moves.append((seat, line and quote(line).encode()))

    def judge_failure(self, seat: int, rules: ChessRules, stderr: str) -> None:
        """A flag that falls against too little material to mate is a draw."""
        self._tails = {seat: stderr} if stderr else {}
        if isinstance(fault := self.errors[seat], EngineFault):
            self.ending = fault.ending
        if self.ending == "time_forfeit" and not rules.position.opponent_can_mate():
            self.ending, self.scores, self.errors_lose = "time_draw", (0.5, 0.5), False
            self.errors[seat] = str(fault).replace("lost on time", "timed out")

    def stderr_tails(self) -> Mapping[int, str]:
        return self._tails
