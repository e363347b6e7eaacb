"""What an engine says of its search, in its `info` lines."""

import re
from collections.abc import Iterator

# For the side that searched: centipawns or moves until mate, whether it is a mate, and the depth.
Score = tuple[int, bool, int]

_SCORE = re.compile(rb"\sscore\s+(cp|mate)\s+([-+]?\d{1,18})")
_DEPTH = re.compile(rb"\sdepth\s+(\d{1,9})")
_OTHER_LINE = re.compile(rb"\smultipv\s+(?!1\b)\d")


def last_lines(said: bytes | bytearray, word: bytes) -> Iterator[bytes | bytearray]:
    """Those with this word, from the last on, without the free text that follows `string`."""
    start = len(said)
    while (at := said.rfind(word, 0, start)) >= 0:
        start = said.rfind(b"\n", 0, at) + 1
        yield said[start : said.index(b"\n", at)].partition(b"string")[0]


def last_count(said: bytes | bytearray, word: bytes) -> int | None:
    """The last number that follows this word, such as `nodes`."""
    pattern = re.compile(rb"\s%b\s+(\d{1,18})" % word)
    counts = (pattern.search(line) for line in last_lines(said, word))
    return next((int(count[1]) for count in counts if count), None)


def last_score(said: bytes | bytearray) -> Score | None:
    """The last exact one of the best line, or else the last bound."""
    bound = None
    for line in last_lines(said, b"score"):
        if (found := _SCORE.search(line)) and not _OTHER_LINE.search(line):
            depth = _DEPTH.search(line)
            score = int(found[2]), found[1] == b"mate", int(depth[1]) if depth else 0
            if b"erbound" not in line:
                return score
            bound = bound or score
    return bound


def comment(score: Score | None, milliseconds: int) -> str:
    """As fastchess and cutechess write it, with a mate in plies."""
    seconds = f"{milliseconds / 1000:.3f}s"
    if score is None:
        return seconds
    value, is_mate, depth = score
    if is_mate:
        return (f"+M{2 * value - 1}" if value > 0 else f"-M{-2 * value}") + f"/{depth} {seconds}"
    return f"{'+' if value > 0 else ''}{value / 100:.2f}/{depth} {seconds}"
