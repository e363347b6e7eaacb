"""A stored game as PGN, with the tags and comments that tools for fastchess's output expect."""

import contextlib
import re
from collections.abc import Iterable, Iterator

from ...ai.plugin import Breach, Record
from ...engine.chess.fen import START
from ...engine.chess.rules import WHITE
from .scoresheet import Scoresheet

WIDTH = 79
COLOURS = ("White", "Black")
RESULTS = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1"}
# By ending: the Termination tag, and the last comment.
ENDINGS = {
    "checkmate": ("normal", "{winner} mates"),
    "stalemate": ("normal", "Draw by stalemate"),
    "repetition": ("normal", "Draw by 3-fold repetition"),
    "fifty_moves": ("normal", "Draw by fifty moves rule"),
    "insufficient_material": ("normal", "Draw by insufficient mating material"),
    "resignation": ("adjudication", "{winner} wins by adjudication"),
    "adjudicated_draw": ("adjudication", "Draw by adjudication"),
    "max_moves": ("adjudication", "Draw by adjudication"),
    "illegal_move": ("illegal move", "{loser} makes an illegal move"),
    "time_forfeit": ("time forfeit", "{loser} loses on time"),
    "time_draw": ("time forfeit", "Draw by timeout against insufficient mating material"),
    "crash": ("abandoned", "{loser} disconnects"),
    "stall": ("abandoned", "{loser}'s connection stalls"),
    "no_uciok": ("abandoned", "{loser} does not start"),
    "flood": ("abandoned", "{loser} floods its output"),
}


def ending_text(ending: str, white_wins: bool) -> str:
    winner, loser = COLOURS if white_wins else COLOURS[::-1]
    return ENDINGS[ending][1].format(winner=winner, loser=loser)


def write_pgn(record: Record) -> str:
    sheet, result = Scoresheet(record.options, record.notes), RESULTS[record.scores[WHITE]]
    with contextlib.suppress(Breach):
        for seat, line in record.moves:
            if line is not None:
                sheet.answer(seat, line)
    termination, reason = ENDINGS[record.ending][0], ending_text(record.ending, result == "1-0")
    is_set_up = sheet.start != START
    tags = {
        "Event": record.run_id,
        "Site": "?",
        "Date": f"{record.started_at:%Y.%m.%d}",
        "Round": record.pair_id + 1,
        **dict(zip(COLOURS, record.labels, strict=True)),
        "Result": result,
        **({"Variant": "Chess960"} if sheet.position.chess960 else {}),
        **({"SetUp": 1, "FEN": sheet.start} if is_set_up else {}),
        "GameId": record.game_id,
        "PlyCount": len(sheet.written),
        "Termination": termination,
        **_time_controls(record),
    }
    head = "".join(f'[{name} "{_escaped(str(value))}"]\n' for name, value in tags.items())
    words = [*_movetext(sheet, reason), result]
    return f"{head}\n{_wrapped(words)}\n\n"


def _time_controls(record: Record) -> dict[str, str]:
    """As they were played, so scaled to the node's speed."""
    clocks = {seat: value for seat, _, key, value in record.notes if key == "tc"}
    white, black = clocks.get(0, "-"), clocks.get(1, "-")
    if white == black:
        return {"TimeControl": white}
    return {"WhiteTimeControl": white, "BlackTimeControl": black}


def _movetext(sheet: Scoresheet, reason: str) -> Iterator[str]:
    for ply, move in enumerate(sheet.written, 1):
        dots = "." if move.side == WHITE else "..." if ply == 1 else ""
        yield f"{move.number}{dots} {move.san}" if dots else move.san
        yield (
            f"{{{move.comment}, {reason}}}" if ply == len(sheet.written) else f"{{{move.comment}}}"
        )
    if not sheet.written:
        yield f"{{{reason}}}"


def _escaped(text: str) -> str:
    return re.sub(r'["\\]', r"\\\g<0>", "".join(c if c.isprintable() else " " for c in text))


def _wrapped(words: Iterable[str]) -> str:
    """A comment stays on one line."""
    lines: list[str] = []
    for word in words:
        if lines and len(lines[-1]) + len(word) < WIDTH:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return "\n".join(lines)
