"""An arena's task. Its bots come with the batches, as the workers may be older than they are."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ....ai.errors import CopyError, GameError, InputError
from ....ai.game import Bot
from ....cluster.pool.shared_ref import SharedRef
from ....runner.programs.bot import programs_among
from ...run.fixtures import Fixtures
from ...run.game_task import GameTask
from ...run.played import Played


class Refusal(NamedTuple):
    """In the place of games: a node could not build or start this bot."""

    bot: str
    reason: str


@dataclass(frozen=True)
class ArenaFixtures(Fixtures):
    """Fixtures that bring their own bots."""

    bots: Mapping[str, SharedRef[Bot]]  # by name, in the order to which `bot_of` refers
    kept: frozenset[int]  # the games whose moves are stored


class ArenaTask(GameTask):
    """A `GameTask` that learns of each bot from the first batch in which it plays."""

    def run(self, fixtures: ArenaFixtures) -> Played | Refusal:  # pyright: ignore[reportIncompatibleMethodOverride]
        names, known = list(fixtures.bots), {bot.name: at for at, bot in enumerate(self.bots)}
        for name in {names[at] for at in fixtures.bot_of} - known.keys():
            bot = fixtures.bots[name].open()
            try:
                self.game.check_node([bot])
            except (InputError, GameError) as error:
                return Refusal(name, str(error))
            known[name], self.bots = len(self.bots), (*self.bots, bot)
        bot_of = np.array([known[names[at]] for at in fixtures.bot_of], np.int32)
        fixtures = replace(fixtures, bot_of=bot_of)
        batch = replace(self.batch(fixtures), kept=fixtures.kept)
        try:
            return self.play(fixtures, batch)
        except CopyError as error:
            for bot in programs_among(self.bots):
                if bot.source and bot.source.key == error.owner and bot.name in names:
                    return Refusal(bot.name, f"{error} Then add the bot again.")
            raise
