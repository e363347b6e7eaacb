"""`tiltyard compare`"""

from typing import Annotated

from typer import Argument

from ..evolution.display import as_markdown, as_text
from . import flags


def compare(
    run: Annotated[str, Argument(metavar="RUN", help="A run's or an arena's folder.")],
    player: Annotated[str, Argument(metavar="A", help="A player's label.")],
    other: Annotated[str, Argument(metavar="B", help="Another's.")],
    markdown: flags.Markdown = False,
    json: flags.Json = False,
) -> None:
    """Say which of two stored players is stronger, and on which maps they differ."""
    from ..evolution.inspect.comparison.compare import compare

    form, found = flags.form(json, markdown), compare(run, player, other)
    if form == "json":
        print(found.model_dump_json())
    else:
        print((as_markdown if form == "markdown" else as_text)(found.summary()))
