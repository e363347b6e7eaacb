"""HTML from the templates, in which every value is escaped."""

import re
from contextvars import ContextVar
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.responses import HTMLResponse

from ..analytics.store.cells import text_of
from ..analytics.wording import (
    EFFECTS_CANNOT_TELL,
    counted,
    effect_interval,
    effect_words,
    elo_text,
    errors_text,
    hours_text,
    one_sided,
    voids_text,
)

STATIC = Path(__file__).with_name("static")
_CODE = re.compile(r"(?<!\w)`([^`\n]+)`(?!\w)")
# Those that only the server of this request has, each as its name and its address.
MORE_TABS = ContextVar[tuple[tuple[str, str], ...]]("more_tabs", default=())

templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def _number(value: Any) -> str:
    """Four digits or so, and never an exponent for a large number. A choice stays as it is."""
    if isinstance(value, bool | str):
        return str(value).lower() if isinstance(value, bool) else value
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def _signed(value: float, digits: int = 0) -> str:
    return _minus(f"{value:+z,.{digits}f}")


def _minus(text: str) -> str:
    return text.replace("-", "−")


def _short(count: int) -> str:
    """In five characters at most."""
    if count < 10_000:
        return f"{count:,}"
    return f"{count / 1e3:.0f}k" if count < 999_500 else f"{count / 1e6:.3g}M"


def folder_of(name: str) -> str:
    """What pages call a run, from the name that stands for it in URLs."""
    return unquote(name.replace("~", "/"))


templates.filters |= {"number": _number, "signed": _signed, "percent": "{:.1%}".format}
templates.filters |= {"text": text_of, "folder": folder_of, "minus": _minus}
templates.filters |= {"counted": counted, "short": _short, "split_code": _CODE.split}
templates.globals |= {"errors_text": errors_text, "voids_text": voids_text}
templates.globals |= {"elo_text": elo_text, "one_sided": one_sided, "hours_text": hours_text}
templates.globals |= {"effect_words": effect_words, "effect_interval": effect_interval}
templates.globals |= {"effects_cannot_tell": EFFECTS_CANNOT_TELL}
templates.globals |= {"more_tabs": lambda: list(MORE_TABS.get())}
templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def page(
    title: str,
    *,
    tab: str = "runs",
    script: str | None = None,
    style: str | None = None,
    template: str = "shell.html",
    **values: Any,
) -> HTMLResponse:
    """A page with the navigation. `script` and `style` name files in `static/`.

    Without a template of its own, it has an empty `<main>` for the script to fill.
    """
    values |= {"title": title, "tab": tab, "script": script, "style": style}
    return HTMLResponse(templates.get_template(template).render(values))
