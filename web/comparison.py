"""Two players of a run, compared by its stored games."""

from datetime import datetime
from functools import lru_cache

from fastapi import APIRouter, Response

from ..ai.errors import InputError
from ..analytics.errors import RunError
from ..evolution.inspect.comparison.compare import compare
from ..evolution.inspect.comparison.result import Comparison
from .console import turn_to_query
from .contents import Contents
from .pages import page
from .run_index import Runs
from .verdicts import card_of_verdict

REMEMBERED_COMPARISONS = 16

router = APIRouter()


@router.get("/runs/{name}/compare")
def show_comparison(runs: Runs, name: str, a: str = "", b: str = "") -> Response:
    """Without labels, it takes the two of the run's verdict."""
    values = runs.values(name)
    labels = _labels(values["contents"], values["run"].identity.get("players", []))
    verdict = (card := values["contents"].card) and card.verdict
    usual = [verdict.player, verdict.opponent] if verdict else []
    if values["run"].kind != "train":  # elsewhere a verdict may be against a pool
        usual = [label for label in usual if label in labels]
    first, second, *_ = *dict.fromkeys([*usual, *labels]), "", ""
    a, b = a.strip() or first, b.strip() or second
    found = _comparison(runs.find(name).location, values["manifest"].written_at, a, b)
    values |= {"a": a, "b": b, "labels": labels, "card_of": card_of_verdict}
    values |= {"refusal": found} if isinstance(found, str) else {"found": found, "refusal": None}
    style = {"script": "live.js", "style": "dashboard.css", "template": "comparison.html"}
    return page(f"{a} and {b}", **style, **values)


def _labels(contents: Contents, named: list[dict[str, str]]) -> list[str]:
    standings = contents.arena.standings if contents.arena else []
    labels = [
        *(s.player for s in standings),
        *(row["label"] for row in (*contents.leaders, *named)),
    ]
    return list(dict.fromkeys(labels))


@lru_cache(REMEMBERED_COMPARISONS)
def _comparison(location: str, _commit: datetime, a: str, b: str) -> Comparison | str:
    """Or why there is none. An open page costs nothing until the run's next commit."""
    try:
        with turn_to_query():
            return compare(location, a, b)
    except (InputError, RunError) as error:
        return str(error)
