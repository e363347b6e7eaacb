"""A game in the environment's own viewer, as one page of HTML."""

import json
from collections.abc import Sequence
from typing import Any

from .episode import Episode

_PLACEHOLDER = "the replay"


def viewer_page(episode: Episode, steps: Sequence[Sequence[Any]], names: Sequence[str]) -> str:
    """`steps` are the snapshots of this episode, and `names` are by Kaggle's seats."""
    _, utils, module = episode.template.modules
    replay = episode.template.env.toJSON() | {
        "configuration": episode.configuration,
        "steps": steps,
        "rewards": episode.rewards(),
        "statuses": [seat.status for seat in episode.state],
        "info": episode.info | {"TeamNames": names},
    }
    shown = {"environment": replay, "logs": [], "step": 0, "controls": True}
    renderer = module.html_renderer
    page = renderer(*[episode, "html"][: renderer.__code__.co_argcount])
    # Kaggle would write the replay as it is, and an action or a label may hold `</script>`.
    text = json.dumps(shown | {"playing": False}, separators=(",", ":")).replace("<", r"\u003c")
    return utils.get_player(_PLACEHOLDER, page).replace(json.dumps(_PLACEHOLDER), text, 1)
