"""What a game notes of its maps, on its way from a worker into the table `notes`."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...analytics.store.schemas import table

NOTE_BYTES = 40  # in its table


class Maps(NamedTuple):
    """Those of one batch, as bytes, which are pickled far faster than arrays."""

    columns: tuple[tuple[str, str], ...] = ()  # each key, with the type of its values
    values: tuple[bytes, ...] = ()

    @classmethod
    def of(cls, by_key: Mapping[str, Any]) -> Self:
        arrays = [np.asarray(values) for values in by_key.values()]
        arrays = [array.astype(str) if array.dtype.hasobject else array for array in arrays]
        types = (array.dtype.str for array in arrays)
        return cls(tuple(zip(by_key, types, strict=True)), tuple(map(np.ndarray.tobytes, arrays)))


def map_notes(
    parts: Sequence[Maps], games: NDArray[Any], ids: NDArray[Any], said: pa.Table | None
) -> Iterator[pa.Table]:
    """Of batches with so many `games` each. What a program has `said` of a game's map stands."""
    if said is not None:
        said = said.filter(pc.field("seat").is_null() & pc.field("turn").is_null())
    start = 0
    for columns, group in itertools.groupby(zip(parts, games, strict=True), lambda x: x[0].columns):
        alike = list(group)
        for at, (key, kind) in enumerate(columns):
            values = [np.frombuffer(maps.values[at], kind)[:count] for maps, count in alike]
            text = pa.array(np.concatenate(values)).cast("string")
            about = {"seat": None, "turn": None, "key": key, "value": text}
            rows = table("notes", game_id=ids[start : start + len(text)], **about)
            if said is not None:
                noted = said.filter(pc.field("key") == key)["game_id"]
                rows = rows.filter(~pc.field("game_id").isin(noted))
            yield rows
        start += sum(count for _, count in alike)
