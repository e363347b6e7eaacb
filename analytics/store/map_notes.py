"""What was noted of the maps of some games, as arrays."""

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..stats.splits import Note

MOST_NOTES = 100
# A note that differs between the games of more than this share of seeds is about their play.
MOST_VARYING = 0.01
_NOT_OF_MAPS = ("void", "cpu_starved", "warning")


def map_notes(
    database: duckdb.DuckDBPyConnection, game_ids: NDArray[np.int64], seeds: NDArray[np.int64]
) -> dict[str, Note]:
    """`seeds` numbers the games' seeds from 0. The notes that most games have come first."""
    first, last = int(game_ids.min()), int(game_ids.max())
    seed_of = np.full(last - first + 1, -1)
    seed_of[game_ids - first] = seeds
    database.register("compared", pa.table({"game_id": game_ids}))
    rows = database.sql(
        """SELECT game_id, key, value FROM notes SEMI JOIN compared USING (game_id)
           WHERE game_id BETWEEN ? AND ? AND seat IS NULL AND turn IS NULL AND key NOT IN ?""",
        params=[first, last, _NOT_OF_MAPS],
    ).to_arrow_table()
    keys, found = rows["key"].combine_chunks().dictionary_encode(), {}
    codes, own_seeds = keys.indices.to_numpy(), seed_of[rows["game_id"].to_numpy() - first]
    names, counts = keys.dictionary.to_pylist(), np.bincount(codes)
    for code in sorted(range(len(names)), key=lambda at: (-counts[at], names[at]))[:MOST_NOTES]:
        (places, values), of = (
            _ordered(rows["value"].filter(codes == code)),
            own_seeds[codes == code],
        )
        by_seed = np.full(seeds.max() + 1, -1)
        by_seed[of] = places
        if np.count_nonzero(by_seed[of] != places) <= MOST_VARYING * (
            len(of) - np.count_nonzero(by_seed >= 0)
        ):
            found[names[code]] = Note(by_seed, values)
    return found


def _ordered(texts: pa.ChunkedArray) -> tuple[NDArray[np.int64], NDArray]:
    """Each text's place among the different values, and those. They are numbers if all are."""
    coded = texts.combine_chunks().dictionary_encode()
    try:
        values = pc.utf8_trim_whitespace(coded.dictionary).cast("double").to_numpy()  # pyright: ignore
    except pa.ArrowInvalid:
        values = None
    if values is None or not np.isfinite(values).all():
        values = coded.dictionary.to_numpy(zero_copy_only=False)
    values, places = np.unique(values, return_inverse=True)
    return places[coded.indices.to_numpy()], values
