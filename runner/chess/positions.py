"""A stored game as training data for an evaluation: lines of `FEN | score | result`."""

import re

from ...ai.plugin import Record
from ...engine.chess.rules import WHITE
from .scoresheet import Scoresheet

_PAWNS = re.compile(rb"\S+ ([-+]?\d+\.\d\d)/")  # a move and its score, unless that is a mate


def write_positions(record: Record) -> str:
    """Each position that an engine has scored, in centipawns. Score and result are White's.

    A game that ended in an error gives none, since its result says nothing of them.
    """
    if any(record.errors):
        return ""
    sheet, lines = Scoresheet(record.options, record.notes), []
    for seat, line in record.moves:
        assert line is not None
        if scored := _PAWNS.match(line):
            score = round(100 * float(scored[1])) * (1 if seat == WHITE else -1)
            lines.append(f"{sheet.position.fen()} | {score} | {record.scores[WHITE]:.1f}\n")
        sheet.answer(seat, line)
    return "".join(lines)
