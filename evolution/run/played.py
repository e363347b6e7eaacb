"""A finished batch as arrays: all that tournaments learn from, and a third the size of its rows."""

import functools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...ai.game import STARVED, Fault
from ...analytics.stats.outcomes import Outcomes
from ...analytics.store.schemas import Tables, table
from .fixtures import rotations
from .maps import NOTE_BYTES, Maps, map_notes

# What a game and a seat take in their tables.
GAME_BYTES, SEAT_BYTES = 90, 40
NUMBER = r"^\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*$"


class Origin(NamedTuple):
    """What all games of a batch have in common."""

    round: int
    phase: str
    node: str
    ending_names: tuple[str, ...]


@functools.cache
def record(seats: int) -> np.dtype[np.void]:
    """Of one game."""
    own = {"seed": np.int64, "seconds": np.float64, "turns": np.int32, "ending": np.int8}
    own["fingerprint"] = np.uint64
    by_seat = {"player_ids": np.int64, "scores": np.float64, "ranks": np.int8}
    return np.dtype([*own.items(), *((*field, (seats,)) for field in by_seat.items())])


@functools.cache
def _cell_of_place(seats: int) -> NDArray[np.intp]:
    """Among a pair's seats, by game and place in the lineup."""
    return np.argsort(rotations(seats)) + seats * np.arange(seats)[:, None]


class Played(NamedTuple):
    """The results of one batch."""

    origin: Origin
    first_pair: int
    seats: int
    records: bytes  # which are pickled far faster than an array of them
    faults: list[Fault]
    details: Tables  # notes, moves and stderr
    seed_matters: bool = False  # whether control games have shown that
    late_files: Mapping[str, str] = {}  # as `LateFiles` gives them
    maps: Maps = Maps()
    is_one_seat: bool = False  # then each game's second seat is the other game's player

    @property
    def games(self) -> NDArray[np.void]:
        return np.frombuffer(self.records, record(self.seats))

    @property
    def first_game(self) -> int:
        return self.first_pair * self.seats

    @property
    def nbytes(self) -> int:
        details = sum(rows.get_total_buffer_size() for rows in self.details.values())
        each = GAME_BYTES + SEAT_BYTES * self.seats + NOTE_BYTES * len(self.maps.columns)
        return len(self.games) * each + details

    def noted(self, key: str) -> list[tuple[int, str]]:
        """Game ids and values."""
        if (notes := self.details.get("notes")) is None:
            return []
        notes = notes.filter(pc.field("key") == key)
        return list(zip(notes["game_id"].to_pylist(), notes["value"].to_pylist(), strict=True))  # pyright: ignore

    def numeric_notes(self) -> dict[str, NDArray[np.float64]]:
        """By pair and game, and for a note on a seat by place. NaN where a game has none."""
        if (notes := self.details.get("notes")) is None:
            return {}
        is_number = pc.match_substring_regex(pc.field("value"), NUMBER)  # pyright: ignore
        notes = notes.filter(is_number & pc.field("turn").is_null() & (pc.field("key") != STARVED))
        of_games = defaultdict(lambda: np.full(len(self.games), np.nan))
        of_seats = defaultdict(lambda: np.full((len(self.games), self.seats), np.nan))
        for note in notes.to_pylist():
            game, value = note["game_id"] - self.first_game, float(note["value"])
            if note["seat"] is None:
                of_games[note["key"]][game] = value
            else:
                of_seats[note["key"]][game, note["seat"]] = value
        found = {f"{key} of a seat": self._by_place(values) for key, values in of_seats.items()}
        return found | {key: values.reshape(-1, self.seats) for key, values in of_games.items()}

    def outcomes(self) -> Outcomes:
        seats, games = self.seats, self.games
        faults = np.zeros((len(games), seats), np.bool_)
        for fault in self.faults:
            faults[fault.game, fault.seat] = True
        ranks, scores = self._by_place(games["ranks"]), self._by_place(games["scores"])
        by_game = (games[column].reshape(-1, seats) for column in ("turns", "seed", "fingerprint"))
        return Outcomes(ranks, scores, self._by_place(faults), *by_game)

    def _by_place(self, by_seat: Any) -> Any:
        return by_seat.reshape(-1, self.seats**2).take(_cell_of_place(self.seats), axis=1)

    def first(self, pairs: int) -> Self:
        games = pairs * self.seats
        counted = pc.field("game_id") < self.first_game + games
        return self._replace(
            records=self.games[:games].tobytes(),
            faults=[fault for fault in self.faults if fault.game < games],
            details={name: rows.filter(counted) for name, rows in self.details.items()},
        )

    @classmethod
    def tables(cls, parts: Sequence[Self]) -> Tables:
        """All at once, since a table costs more than the rows of a small batch."""
        seats = parts[0].seats
        games = np.frombuffer(b"".join(part.records for part in parts), record(seats))
        sizes = np.array([len(part.games) for part in parts])
        starts, part_of = sizes.cumsum() - sizes, np.arange(len(parts)).repeat(sizes)
        ids = np.arange(len(games)) + ([part.first_game for part in parts] - starts)[part_of]
        rounds, phases, nodes, names = zip(*(part.origin for part in parts), strict=True)
        first_name = np.cumsum([0, *map(len, names)])[part_of]
        ranks, errors, details = games["ranks"].ravel().astype(np.int32), None, defaultdict(list)
        if any(part.faults for part in parts):
            errors = np.full(ranks.size, None)
        for start, part in zip(starts, parts, strict=True):
            for game, seat, error in part.faults:
                errors[(start + game) * seats + seat] = error  # pyright: ignore
            for name, rows in part.details.items():
                details[name].append(rows)
        said = pa.concat_tables(details["notes"]) if "notes" in details else None
        for rows in map_notes([part.maps for part in parts], sizes, ids, said):
            details["notes"].append(rows)
        tables = {
            "games": table(
                "games",
                game_id=ids,
                pair_id=ids // seats,
                round=np.array(rounds, np.int32)[part_of],
                phase=pa.array(phases).take(part_of),
                seed=games["seed"].copy(),
                turns=games["turns"].copy(),
                ending=pa.array([n for own in names for n in own]).take(
                    first_name + games["ending"]
                ),
                seconds=games["seconds"].copy(),
                node=pa.array(nodes).take(part_of),
            ),
            "seats": table(
                "seats",
                game_id=ids.repeat(seats),
                seat=np.tile(np.arange(seats, dtype=np.int32), len(games)),
                player_id=games["player_ids"].ravel(),
                rank=pa.array(ranks, mask=ranks == 0),
                score=pa.array(games["scores"].ravel(), mask=ranks == 0),
                error=errors,
            ),
        }
        if parts[0].is_one_seat:
            tables["seats"] = tables["seats"].filter(pc.field("seat") == 0)
        return tables | {name: pa.concat_tables(found) for name, found in details.items()}
