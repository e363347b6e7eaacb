"""Which run an experiment is, and so whether it resumes a folder or needs a new one."""

import contextlib
import hashlib
import itertools
import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ...analytics.errors import RunError
from ...analytics.store.interface import Store
from ...analytics.store.manifest import Manifest, RunInfo, read_manifest
from ...runner.files.observation import PACKAGE
from .originals import OPENED, OUTSIDE, THE_GAME, Originals

RUNS_FOLDER = "runs"
_OUTDATED = ("the file ", "the variable ", f"the {PACKAGE}", "the game's version")


class Comparison(NamedTuple):
    """How an experiment stands to a stored run."""

    differences: list[str]
    # The run's labels, in the order of its player ids, and each one's place in the experiment.
    players: dict[str, int]
    # Files of which the run kept no hash, and which have been saved since it began.
    unhashed: list[str]
    identity: dict[str, Any]  # with which the run goes on


def run_id(name: str | None, identity: dict[str, Any]) -> str:
    name = name or re.sub(r"\W+", "-", identity["game"].partition(".py:")[0]).strip("-")
    digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()
    return f"{name}-{identity['kind']}-{digest[:8]}"


def find_folder(
    runs: Store, given: RunInfo, originals: Originals, say: Callable[[str], None] = lambda _: None
) -> Store:
    """The folder among `runs` of a run that this one goes on with, or else a new one."""
    own = runs.child(given.run_id)
    joinable, outdated = {}, {}
    for name, stored in runs_named(runs, given.run_id.rpartition("-")[0]):
        differences, _, unhashed, _ = compare(stored, given, originals)
        if name == given.run_id and not differences:
            return own
        differences += [f"the file {file} may have changed" for file in unhashed]
        if not differences:  # of several leagues, the largest
            joinable[len(stored.run.identity["players"])] = name
        elif all(text.startswith(_OUTDATED) for text in differences):
            outdated[stored.written_at] = f"{name}, {'; '.join(differences[:3])}"
    if joinable:
        return runs.child(joinable[max(joinable)])
    if outdated:
        say(f"This is a new run. Since {outdated[max(outdated)]}.")
    if not any(text.startswith(f"{given.run_id},") for text in outdated.values()):
        return own
    # That run took a file along in mid-play, and the file has changed since.
    others = (runs.child(f"{given.run_id}-{number}") for number in itertools.count(2))
    return next(other for other in others if not other.files("manifests"))


def compare(stored: Manifest | None, run: RunInfo, originals: Originals) -> Comparison:
    given = run.identity
    old = stored.run.identity if stored else given
    if old["kind"] != given["kind"]:
        return Comparison([f"it was made by `{old['kind']}`"], {}, [], given)
    before, named = {p["label"]: p for p in old.get("players", [])}, given.get("players", [])
    labels = _stored_labels(list(before.values()), named)
    order = {label: labels.index(label) for label in (*before, *labels) if label in labels}
    found, unhashed = [], []
    if list(before) != labels and not run.takes_newcomers:
        found.append(f"its players are {', '.join(before)}")

    def compared(owner: str, old: dict[str, Any], new: dict[str, Any], path: str) -> dict[str, Any]:
        if not stored:
            return new
        both = originals.reconcile(owner, old, new, stored)
        found.extend(_changes(both.stored, both.given, path))
        unhashed.extend(both.unhashed)
        return new | {OPENED: both.remembered | new.get(OPENED, {})} if both.remembered else new

    identity = compared(THE_GAME, old | {"players": []}, given | {"players": []}, "")
    for path in originals.changed_late_files(stored.run) if stored else ():
        found.append(f"the file {path} has changed")
    found += [f"it has the player {label}" for label in before if label not in labels]
    for label, at in order.items():
        player = named[at] | {"label": label}
        if label in before:
            player = compared(named[at]["label"], before[label], player, f"players.{label}")
        identity["players"].append(player)
    return Comparison(found, order, unhashed, identity)


def runs_named(runs: Store, prefix: str) -> Iterator[tuple[str, Manifest]]:
    for name in runs.folders():
        with contextlib.suppress(RunError):
            if name.startswith(prefix) and (manifest := read_manifest(runs.child(name))):
                yield name, manifest


def _stored_labels(stored: list[dict[str, Any]], given: list[dict[str, Any]]) -> list[str]:
    """A genome file's label gains its folder once another of its name plays, and a commit's
    follows how it was named. It is the same player.
    """

    def known_by(player: dict[str, Any]) -> dict[str, Any]:
        if player["label"].startswith("git:"):
            return player | {"label": "git:"}
        return player | {"label": player["label"].rpartition("/")[2].partition("#")[0]}

    labels = [player["label"] for player in given]
    for old in (player for player in stored if player["label"] not in labels):
        taken = {player["label"] for player in stored}
        same = (at for at, new in enumerate(given) if known_by(new) == known_by(old))
        if (at := next((at for at in same if labels[at] not in taken), None)) is not None:
            labels[at] = old["label"]
    return labels


def _changes(old: Any, new: Any, path: str) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from _changes(old.get(key), new.get(key), f"{path}.{key}" if path else key)
    elif old != new:
        if found := re.search(rf"(?:^|\.)(?:files|{OUTSIDE})\.(.*)", path, re.DOTALL):
            fate = "is new" if old is None else "is gone" if new is None else "has changed"
            what = "variable " if found[1].startswith("$") else "file "
            yield f"the {'' if found[1].startswith(PACKAGE) else what}{found[1]} {fate}"
        elif path == "version":
            yield f"the game's version was {old or 1} and is now {new or 1}"
        else:
            was, now = ("the default" if v is None else json.dumps(v)[:60] for v in (old, new))
            yield f"{path} was {was} and is now {now}"
