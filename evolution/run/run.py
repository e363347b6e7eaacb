"""A stored run, open for writing. Runs of every kind are begun and resumed here."""

import contextlib
from collections.abc import Iterator, Mapping

from ...ai.errors import CopyError, InputError
from ...analytics.store.interface import Store
from ...analytics.store.manifest import Manifest, RunInfo, Status
from ...analytics.store.writer import Writer
from ...runner.files.home import is_excluded
from ...runner.files.late import MOST_LATE_FILES
from .identity import compare
from .migrations import remarks_on, upgraded
from .originals import Originals
from .state import VERSION, State, Stored, keys


class Run(Stored):
    """`seconds` is the time spent playing, over all starts, without start-up and compilation."""

    KEYS = keys("work", "seconds", "core_seconds", "busy_seconds")

    def __init__(self, writer: Writer, given: RunInfo, originals: Originals) -> None:
        self.writer, self.location, self.info = writer, writer.store.location, given
        self.work: State | None = None  # the state of whatever fills the run, at the last commit
        self.seconds = self.core_seconds = self.busy_seconds = 0.0
        self.version = VERSION  # of the format that `work` is in
        stored, self._patterns = writer.manifest, given.config.get("files", ())
        if stored and _is_mended(stored, given):
            writer.start_over()
            stored = None
        differences, self.players, unhashed, identity = compare(stored, given, originals)
        if differences:
            cure = ""
            if any(text.startswith("the variable") for text in differences):
                cure = ' If a variable has no effect on play, add "!$NAME" to `files`.'
            raise InputError(
                f"{self.location} holds a different run: {'; '.join(differences[:3])}. "
                f"Choose another --out, or leave it out to get a new folder.{cure}"
            )
        self.remarks = remarks_on(unhashed)
        if stored:
            self.info = self._resumed(stored.run, given.model_copy(update={"identity": identity}))
            state = upgraded(writer.state(), given.kind)
            self.version = state["version"]
            self.restore(state)

    def commit(self, status: Status, work: State, files: Mapping[str, bytes] | None = None) -> None:
        """Start a commit of the rows that `writer` has been given. `writer.wait` sees it done."""
        self.info.status, self.work = status, work
        self.info.error = self.info.error if status == "failed" else None
        self.writer.commit(self.info, {"version": VERSION} | self.state(), files)

    def note_late_files(self, hashes: Mapping[str, str]) -> None:
        """Raises `CopyError` for a file that is not what earlier games have used."""
        known = self.info.late_files
        for path, digest in hashes.items():
            if is_excluded(path, self._patterns) or (
                len(known) >= MOST_LATE_FILES and path not in known
            ):
                continue
            if known.setdefault(path, digest) != digest:
                raise CopyError(
                    f"games use {path}, which is not what it was in earlier games. Put it back,"
                    f' or begin anew. If it has no effect on play, add "!{path}" to `files`.'
                )

    def _resumed(self, stored: RunInfo, given: RunInfo) -> RunInfo:
        """The stored settings, with any new budget and any new players."""
        info = stored.model_copy(deep=True)
        info.identity = given.identity
        info.revisions = list(dict.fromkeys(info.revisions + given.revisions))
        info.bots |= given.bots
        if given.config.get("games"):
            info.config["games"] = given.config["games"]
            info.config["minutes"] = given.config.get("minutes")
        return info


def _is_mended(stored: Manifest, given: RunInfo) -> bool:
    """Whether this is another try at a run that failed before its first game, and may replace it.

    Its files and settings may have changed since, but not what it is: its game, seed and players.
    """

    def outline(run: RunInfo) -> tuple[object, ...]:
        labels = [player["label"] for player in run.identity.get("players", [])]
        return run.kind, run.game, run.seed, labels

    is_empty = stored.run.status == "failed" and not {"games", "labels"} & {*stored.tables}
    return is_empty and outline(stored.run) == outline(given)


@contextlib.contextmanager
def open_run(store: Store, given: RunInfo, originals: Originals | None = None) -> Iterator[Run]:
    """Begin the run that `given` describes, or resume the one in `store` if it is the same."""
    with Writer(store) as writer:
        yield Run(writer, given, originals or Originals())
