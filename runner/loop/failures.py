"""The two ways in which a game goes wrong without stopping the run."""

import signal

MAX_QUOTE = 200


class Failure(Exception):
    """A program crashed, timed out or wrote something unreadable. The message is its error."""


class Void(Exception):
    """The game has no result, and no player is to blame. The message says why."""


def quote(text: str | bytes) -> str:
    """The start of a program's text, safe to show on one line of a terminal."""
    shown = text.decode(errors="backslashreplace") if isinstance(text, bytes) else text
    cut = shown[:MAX_QUOTE] + ("..." if len(shown) > MAX_QUOTE else "")
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in cut)


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    return f"killed by signal {-status} ({signal.strsignal(-status)})"
