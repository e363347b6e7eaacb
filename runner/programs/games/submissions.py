"""A named game that loads its players' programs in a way of its own, as a contest's site does."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Self

from ....ai.game import Move
from ....ai.genes import Value
from ....ai.protocol import Referee
from ..settings import Limits
from .game import ProgramGame


class SubmissionGame(ProgramGame):
    """Its own bots play as programs do, so only stored moves can show a game again."""

    required_bots = ("default", "random")

    @abstractmethod
    def under(self, limits: Limits) -> Self:
        """A new one for a run. Raises `InputError` if this machine cannot play it."""

    @abstractmethod
    def referee(self, seed: int, seats: int, options: Mapping[str, Value]) -> Referee: ...

    @abstractmethod
    def viewer(
        self, seed: int, labels: Sequence[str], options: Mapping[str, Value], moves: Sequence[Move]
    ) -> str:
        """A whole page of HTML that shows a game. It is foreign code, and belongs in a sandbox."""
