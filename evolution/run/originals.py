"""Whether a stored run has played the user's files as they are now.

Two commands need not see the same files opened: a run may have taken one along in its 500th game,
and a trial game may open another each time. So a file that only one of them has is no difference,
as long as it was all along what it is now.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...analytics.store.manifest import Manifest, RunInfo
from ...runner.files import home
from ...runner.files.bundle import Dates
from ...runner.files.home import Home, is_excluded
from ...runner.files.installed import hash_of, quick_hash_of
from ...runner.files.observation import EXISTS
from ...runner.sources.commits import opened

Identity = dict[str, Any]  # a run's, or one of its players'
# Beside `files`, which the user has named: what was copied because a game opened it, and what
# games use without its being copied.
OPENED, OUTSIDE = "opened", "outside"
THE_GAME = ""  # as an owner of files. Any other is a player's label


class Reconciled(NamedTuple):
    """Two identities, each with all its copied files under `files`, and fit to be compared."""

    stored: Identity
    given: Identity
    remembered: dict[str, str]  # the files that only the stored one has, as they are now
    # Files of which the run kept no hash, and which have been saved since it began.
    unhashed: list[str]


@dataclass(frozen=True)
class Originals:
    """`homes` are by owner, and a job has none. `dates` are by owner and name."""

    homes: Mapping[str, Home] = field(default_factory=dict)
    dates: Mapping[tuple[str, str], Dates] = field(default_factory=dict)
    patterns: Sequence[str] | None = None  # the experiment's `files`, unless nothing was observed

    def changed_late_files(self, run: RunInfo) -> list[str]:
        """A cluster's nodes may have files that its driver lacks. Their workers check those."""
        if self.patterns is None:
            return []
        now = {p: quick_hash_of(p) for p in run.late_files if not self._is_excluded(p)}
        here = (path for path, digest in now.items() if digest or not run.config.get("address"))
        return [path for path in here if now[path] != run.late_files[path]]

    def reconcile(self, owner: str, stored: Identity, given: Identity, run: Manifest) -> Reconciled:
        if run.format < 3:
            return self._reconcile_earlier_format(owner, stored, given, run)
        before, now, began = _copied(stored), _copied(given), run.run.started_at.timestamp()
        remembered = self._hashes(owner, stored.get(OPENED, {}).keys() - now.keys())
        for name in now.keys() - before.keys():
            if (dates := self.dates.get((owner, name))) and dates.changed < began:
                before[name] = now[name]
        late = {path: x for path, x in run.run.late_files.items() if path in given.get(OUTSIDE, {})}
        outside = (late | stored.get(OUTSIDE, {})).items()  # less what the user has excluded since
        stored = stored | {OUTSIDE: {n: x for n, x in outside if not self._is_excluded(n)}}
        return Reconciled(_with(stored, before), _with(given, now | remembered), remembered, [])

    def _reconcile_earlier_format(
        self, owner: str, stored: Identity, given: Identity, run: Manifest
    ) -> Reconciled:
        """Formats 1 and 2 copied all the data beside a Python game, and knew of nothing outside.

        Format 1 kept hashes of only some of that data.
        """
        before, now, began = _copied(stored), _copied(given), run.run.started_at.timestamp()
        is_python = owner == THE_GAME and (".py:" in run.run.game or "function" in before)
        is_unhashed = is_python and run.format == 1

        def is_newer(name: str) -> bool:
            return self.dates.get((owner, name), Dates()).saved > began

        if is_python:  # a job cannot look at them, but what no game opens has no effect
            spare = before.keys() - now.keys() - {"function"}
            hashes = {} if is_unhashed else self._hashes(owner, spare)
            before = {n: x for n, x in before.items() if n not in spare or hashes.get(n, x) != x}
        # It has played with the files outside. Those inside that it lacks, it has played without.
        fresh = sorted(now.keys() - before.keys())
        for name in fresh:
            if is_unhashed or (name.startswith(f"{home.OUTSIDE}/") and not is_newer(name)):
                before[name] = now[name]
        outside = {
            name: value
            for name, value in given.get(OUTSIDE, {}).items()
            if not is_newer(name) and (is_python or value != EXISTS or name in before)
        }
        unhashed = [*filter(is_newer, fresh)] if is_unhashed else []
        return Reconciled(
            _with(stored | {OUTSIDE: outside}, before), _with(given, now), {}, unhashed
        )

    def _is_excluded(self, name: str) -> bool:
        return name.startswith(("/", "$")) and is_excluded(name, self.patterns or ())

    def _hashes(self, owner: str, names: set[str]) -> dict[str, str]:
        if not names or owner not in self.homes:
            return {}
        with opened(self.homes[owner]) as own:
            return {name: hash_of(own.find(own.path_of(name)) or "") for name in sorted(names)}


def _copied(identity: Identity) -> dict[str, str]:
    return identity.get("files", {}) | identity.get(OPENED, {})


def _with(identity: Identity, files: dict[str, str]) -> Identity:
    return identity | {"files": files, OPENED: None, OUTSIDE: identity.get(OUTSIDE, {})}
