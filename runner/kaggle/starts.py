"""What a seed decides, beyond what Kaggle's interpreter makes of it."""

import random
from collections.abc import Mapping

from ...ai.genes import Value
from . import package
from .environments import CONNECTX
from .options import OPENING, TABLES_OF_4


def table_size(seed: int, players: int, options: Mapping[str, Value]) -> int:
    share = float(options.get(TABLES_OF_4, 0)) if players == 2 else 0
    return 4 if share and random.Random(f"table {seed}").random() < share else players


def opening(seed: int, options: Mapping[str, Value]) -> list[int]:
    """The first columns of a game of ConnectX. None of them ends the game."""
    if not (wanted := int(options.get(OPENING, 0))):
        return []
    _, utils, rules = package.modules(CONNECTX.name)
    shape, rng = utils.Struct(**options), random.Random(f"opening {seed}")
    board, played = [0] * (shape.rows * shape.columns), []
    for ply in range(min(wanted, len(board) - 1, shape.episodeSteps - 2)):
        mark, free = 1 + ply % 2, (c for c in range(shape.columns) if not board[c])
        if not (quiet := [c for c in free if not rules.is_win(board, c, mark, shape, False)]):
            break
        played.append(rng.choice(quiet))
        rules.play(board, played[-1], mark, shape)
    return played
