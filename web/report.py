"""A run's report, kept up to date for the dashboard or written as one file."""

import base64
import gzip
import hashlib
import threading
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from ..analytics.errors import RunError
from ..analytics.reports.digest import Digest, Memory
from ..analytics.store.interface import Store
from ..analytics.store.manifest import Manifest, newest_number, read_manifest
from ..evolution.kinds.arena.records import KIND as ARENA
from ..evolution.stored.registry import REQUESTS
from .contents import Contents, gather, gather_brief
from .genes import gene_table, read_champion
from .pages import STATIC, templates
from .progress import GameCount, badge_of, played

PLOTLY = files("plotly") / "package_data" / "plotly.min.js"
# The settings that say what was played. Those that say where are nobody else's business.
_SETTINGS = ("players", "options", "bot", "command", "engines", "referee", "seed", "parallel_games")
_SETTINGS_BY_KIND = {
    "train": ("games", "optimizer", "tune", "opponents", "field", "rating"),
    "match": ("games", "sprt", "seeds"),
    "league": ("seeds",),  # one that has gained a player plays more than its `games`
    ARENA: ("source",),
}
_OTHER_SETTINGS = ("games", "rating", "policy", "playouts")


class Report(NamedTuple):
    """All that a run's report shows, as of one commit."""

    manifest: Manifest
    status: str
    contents: Contents
    played: GameCount | None = None
    champion: bytes | None = None  # its genome file
    folder: str = ""  # what the page calls the run
    requests: int = 0  # the changes to an arena's bots so far, which need no commit

    def values(self, twin_at: str | None = None) -> dict[str, Any]:
        """For the template. `twin_at` is the run's location, if another folder has its id too."""
        run, config = self.manifest.run, self.manifest.run.config
        keys = [*_SETTINGS, *_SETTINGS_BY_KIND.get(run.kind, _OTHER_SETTINGS)]
        keys += [config["optimizer"]] if "optimizer" in keys else []
        settings = {key: config[key] for key in keys if config.get(key) not in (None, [], {})}
        added = {"genes": gene_table(run, self.champion), "in_sql": _in_sql(run.run_id, twin_at)}
        return self._asdict() | {"run": run, "settings": settings} | added


class Reporter:
    """Follows one run, and reads only the files that are new since it last looked.

    A `brief` report has only what the list of runs shows.
    """

    def __init__(self, store: Store, folder: str = "", brief: bool = False) -> None:
        self._store, self._brief, self._lock = store, brief, threading.Lock()
        self._folder = folder or Path(store.location).resolve().name
        self._memory = Memory()
        self._last: Report | None = None
        self._requests: list[str] = []

    def report(self) -> Report:
        with self._lock:
            while manifest := read_manifest(self._store):
                try:
                    contents = self._contents(manifest)
                except FileNotFoundError as error:  # the driver may have merged it just now
                    if newest_number(self._store) == manifest.number:
                        location = self._store.location
                        raise RunError(f"the run at {location} has lost a file: {error}") from error
                else:
                    self._last = self._report(manifest, contents)
                    return self._last
        raise RunError(f"there is no run at {self._store.location}. Name the folder of one run.")

    def _report(self, manifest: Manifest, contents: Contents) -> Report:
        """The champion's file is written after its commit, so it is read afresh each time."""
        store, requests = self._store, len(self._requests)
        champion = None if self._brief else read_champion(store, manifest.run)
        status = badge_of(store, manifest)
        return Report(
            manifest, status, contents, played(manifest), champion, self._folder, requests
        )

    def _contents(self, manifest: Manifest) -> Contents:
        # An arena's bots change without a commit.
        requests = self._store.files(REQUESTS) if manifest.run.kind == ARENA else []
        if self._last and (self._last.manifest, self._requests) == (manifest, requests):
            return self._last.contents
        digest = Digest(self._store, manifest, self._memory)
        contents = gather_brief(digest) if self._brief else gather(digest)
        self._memory, self._requests = digest.memory, requests
        return contents


def standalone(report: Report) -> str:
    """One HTML file that needs nothing else. Plotly is packed, since it alone is nearly 5 MB."""
    script, *styles, icon = (
        (STATIC / name).read_text("utf-8")
        for name in ("plots.js", "style.css", "dashboard.css", "icon.svg")
    )
    script += (STATIC / "unpack.js").read_text("utf-8")
    return templates.get_template("standalone.html").render(
        report.values(),
        url=None,
        champion_url=f"data:application/json;base64,{_base64(report.champion or b'')}",
        icon=_base64(icon.encode()),
        styles=styles,
        script=script,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
        plotly=_base64(gzip.compress(PLOTLY.read_bytes(), 6, mtime=0)),
    )


def _in_sql(run_id: str, twin_at: str | None) -> str:
    """A query over both twins adds the location to the id, and one over this run alone does not."""
    plain, long = (text.replace("'", "''") for text in (run_id, f"{run_id}@{twin_at}"))
    return f"run_id IN ('{plain}', '{long}')" if twin_at else f"run_id = '{plain}'"


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
