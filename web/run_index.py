"""The runs that a server shows, by the names that stand for them in URLs."""

import contextlib
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Depends, HTTPException, Request

from ..analytics.errors import RunError
from ..analytics.store.interface import Store
from ..analytics.store.locations import folder_above, open_store
from ..analytics.store.manifest import newest_number, read_manifest
from ..analytics.store.reader import find_runs
from ..evolution.people.records import run_name
from ..runner.catalogue import GAMES
from .pages import folder_of
from .report import Report, Reporter

FOLLOWED_RUNS = 16


class RunIndex:
    """A run's name is its path below RUNS, with `~` for each `/`.

    A name is only ever looked up among the runs that were found, and never used as a path.
    """

    def __init__(self, runs: str | Path) -> None:
        self.root = open_store(runs)
        self._found: dict[str, Store] = {}
        self._ids: dict[str, str | None] = {}
        self._brief: dict[str, Reporter] = {}
        self._reporter = lru_cache(FOLLOWED_RUNS)(
            lambda name: Reporter(self.find(name), folder_of(name))
        )

    @property
    def home(self) -> Store:
        """Where people's games are kept: in RUNS, or beside it if it is one run."""
        return self.root if newest_number(self.root) is None else folder_above(self.root)

    def scan(self) -> dict[str, Store]:
        runs = find_runs(self.root)
        if runs == [self.root]:
            beside = (self.home.child(run_name(g.name, g.version)) for g in GAMES.values())
            runs = [*(run for run in beside if newest_number(run) is not None), *runs]
        self._found, self._ids = {self.name(run): run for run in runs}, {}
        self._brief = {n: r for n, r in self._brief.copy().items() if n in self._found}
        return self._found

    def find(self, name: str) -> Store:
        if run := self._found.get(name) or self.scan().get(name):
            return run
        raise HTTPException(
            404, f"There is no run called {folder_of(name)!r} in {self.root.location}."
        )

    def report(self, name: str) -> Report:
        return self._reporter(name).report()

    def brief(self, name: str, run: Store) -> Report:
        """For the list of runs, which shows more runs than are followed in full."""
        return self._brief.setdefault(name, Reporter(run, folder_of(name), brief=True)).report()

    def values(self, name: str) -> dict[str, Any]:
        """For the template of any of a run's pages."""
        report, run = self.report(name), self.find(name)
        others = (
            self._run_id(other) for other in self._found.values() if other.location != run.location
        )
        twin_at = run.location if report.manifest.run.run_id in others else None
        return report.values(twin_at) | {"name": name, "url": run_url(name)}

    def _run_id(self, run: Store) -> str | None:
        """Read once for each scan."""
        if run.location not in self._ids:
            self._ids[run.location] = None
            with contextlib.suppress(RunError):
                manifest = read_manifest(run)
                self._ids[run.location] = manifest and manifest.run.run_id
        return self._ids.get(run.location)

    def name(self, run: Store) -> str:
        path, root = Path(run.location), Path(self.root.location)
        parts = path.relative_to(root).parts if root in path.parents else [path.resolve().name]
        return "~".join(part.replace("%", "%25").replace("~", "%7E") for part in parts)


def run_url(name: str) -> str:
    return f"/runs/{quote(name, safe='')}"


def _index(request: Request) -> RunIndex:
    return request.app.state.index


def _run(request: Request, name: str) -> Store:
    return _index(request).find(name)


# Parameters for routes. `NamedRun` needs `{name}` in the route's path.
Runs = Annotated[RunIndex, Depends(_index)]
NamedRun = Annotated[Store, Depends(_run)]
