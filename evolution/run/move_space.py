"""Which games of programs have their moves stored. Such a game may not go the same way twice."""

from ...analytics.store.writer import Writer
from .fixtures import Keeps

# Every game is kept until this share of the space is used. The rest is for losses.
SHARE_FOR_ALL = 0.25


class MoveSpace:
    """It counts the committed bytes of `moves` and `stderr`, so the last commit may go over."""

    def __init__(self, writer: Writer, megabytes: float, places: int) -> None:
        """A lineup's first `places` hold the players whose losses matter."""
        self._writer, self.megabytes, self._places = writer, megabytes, places
        self._commit, self._used = -1, 0.0

    def keeps(self) -> Keeps | None:
        if (manifest := self._writer.manifest) and manifest.number != self._commit:
            files = (
                file for table in ("moves", "stderr") for file in manifest.tables.get(table, ())
            )
            self._commit, self._used = manifest.number, sum(file.size for file in files) / 2**20
        if self._used >= self.megabytes:
            return None
        return Keeps(self._used < SHARE_FOR_ALL * self.megabytes, self._places)
