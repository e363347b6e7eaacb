"""`tiltyard check`"""

import shlex
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from . import flags
from .output import show
from .replay import show_block, show_stderr

if TYPE_CHECKING:
    from ..evolution.inspect.check import Checked

# When all is well, a line of values ends at about this width.
BRIEF_WIDTH = 200
MAX_WARNINGS = 3
ADVICE = {
    "crashed": (
        "A program must keep running until it is ended. It runs in a copy of the files that its"
        " command or source names; list any others under an experiment's `files`."
    ),
    "timed out": (
        "End each answer with a newline and flush stdout. Read no more lines than a turn has."
        " --limit turn=SECONDS can allow more time."
    ),
    "illegal move": "Only answers belong on stdout. Write logs to stderr.",
    "bad output": "An answer is one line of UTF-8 text.",
}


def check(
    game: flags.Game,
    player: Annotated[
        str,
        Argument(
            metavar="PLAYER",
            help="An engine, cmd:COMMAND, src:FILE or git:REV. Default: the experiment's own.",
        ),
    ] = "default",
    players: flags.Seats = None,
    options: flags.Options = None,
    limits: flags.Limits = None,
    seed: Annotated[int, Option(metavar="N", min=0, max=2**31 - 2, help="The game's seed.")] = 0,
) -> None:
    """Play one game with a program, and explain any breach of the protocol."""
    from ..analytics.wording import counted
    from ..evolution.inspect.check import check
    from ..evolution.spec.experiment import Experiment

    tables = {"options": flags.parse_options(options), "limits": flags.parse_limits(limits)}
    experiment = Experiment.load(game, players=players, seed=seed, **tables)
    checked = check(experiment, player)
    failed = bool(checked.void or checked.error)
    if not failed:
        answers = f" with {counted(len(checked.answers), 'answer')}" if checked.answers else ""
        show(f"OK: {checked.label} followed the protocol through a whole game{answers}.")
    variables = [f"{name}={shlex.quote(value)}" for name, value in checked.environment.items()]
    _show_words("Command", [shlex.quote(word) for word in checked.arguments], whole=failed)
    if variables:
        _show_words("Environment", variables, whole=failed)
    for fact in checked.facts or ():
        show(fact)
    _show_warnings(checked.warnings)
    if failed:
        show_block("Its last input", checked.last_prompt if checked.error else "")
        if checked.error and checked.answers and checked.answers[-1] is not None:
            show_block("Its last answer", checked.answers[-1] or "(an empty line)")
        show_stderr(
            {seat: text for seat, text in checked.stderr.items() if seat in (-1, checked.seat)}
        )
        show()  # the reason comes last, where a long input cannot scroll it away
        if checked.void:
            show(f"The game was void: {checked.void}")
        elif checked.error:
            _explain(checked, checked.error)
        raise Exit(1)


def _show_words(title: str, words: Sequence[str], whole: bool) -> None:
    line = f"{title}:"
    for count, word in enumerate(words):
        if len(line) > BRIEF_WIDTH and not whole:
            line += f" (and {len(words) - count:,} more)"
            break
        line += f" {word}"
    show(line)


def _show_warnings(warnings: Sequence[str]) -> None:
    """A referee may warn on every turn."""
    from ..analytics.wording import counted

    counts = list(Counter(warnings).items())
    for warning, count in counts[:MAX_WARNINGS]:
        show(f"Warning: {warning}" + (f" ({count:,} times)" if count > 1 else ""))
    if rest := sum(count for _, count in counts[MAX_WARNINGS:]):
        show(f"And {counted(rest, 'more warning')}.")


def _explain(checked: "Checked", error: str) -> None:
    when = f" at its answer {len(checked.answers):,}" if checked.answers else ""
    show(f"{checked.label} lost the game{when}: {error}")
    speaks_lines = checked.facts is None and not checked.is_submission
    if speaks_lines and (advice := ADVICE.get(error.partition(":")[0])):
        show(advice)
