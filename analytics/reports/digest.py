"""Aggregates of a run that is still growing, without reading any file twice."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any, NamedTuple

import duckdb
import pyarrow as pa

from ..errors import RunError
from ..store.interface import Store
from ..store.manifest import DataFile, Manifest
from ..store.reader import check_sealed, read_table, source_of
from ..store.schemas import SCHEMAS
from ..store.sql import reach, scan

Row = dict[str, Any]
# What each query gave for each file, by the query and the file's name.
Memory = dict[tuple[str, str], pa.Table]


class Part(NamedTuple):
    """A query over `file`: one file of a table. Files hold whole pairs, and never change."""

    table: str
    query: str
    most_files: int | None = None  # read only about this many, spread evenly over the run


class Digest:
    """One commit. Hand its `memory` to the digest of the next, which then reads only new files."""

    def __init__(self, store: Store, manifest: Manifest, memory: Memory) -> None:
        self.store, self.manifest, self.run = store, manifest, manifest.run
        self.memory, self._earlier = Memory(), memory
        sealed = [file for files in manifest.tables.values() for file in files if file.sealed]
        self._sources = {file.name: source_of(store, file) for file in sealed}

    @cached_property
    def _database(self) -> duckdb.DuckDBPyConnection:
        """Opened late, since the list of runs needs no query for a finished run."""
        database = duckdb.connect(config={"autoinstall_known_extensions": False})
        database.execute("SET enable_progress_bar = false")
        reach(database, list(self._sources.values()))
        return database

    def rows(self, query: str, values: Sequence[Any] = (), **parts: Part | pa.Table) -> list[Row]:
        return self.table(query, values, **parts).to_pylist()

    def table(self, query: str, values: Sequence[Any] = (), **parts: Part | pa.Table) -> pa.Table:
        """Run a query in which each part, by its name, is its rows from all files together."""
        database = self._database  # before other threads ask for it
        for name, part in parts.items():
            database.register(name, self._gather(part) if isinstance(part, Part) else part)
        return database.sql(query, params=values).to_arrow_table()

    def _gather(self, part: Part) -> pa.Table:
        files = _spread(self.manifest.tables.get(part.table, []), part.most_files)
        if not files:
            return self._reduce(part, None)

        def recall(file: DataFile) -> pa.Table:
            key = part.query, file.name
            if key not in self._earlier:
                self._earlier[key] = self._reduce(part, file)
            self.memory[key] = self._earlier[key]
            return self.memory[key]

        # A file is one row group, which DuckDB reads on one thread.
        with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
            return pa.concat_tables(pool.map(recall, files)).combine_chunks()

    def _reduce(self, part: Part, file: DataFile | None) -> pa.Table:
        with self._database.cursor() as cursor:
            if not (file and file.sealed):
                empty = SCHEMAS[part.table].empty_table()
                cursor.register("file", read_table(self.store, file) if file else empty)
                return cursor.sql(part.query).to_arrow_table()
            check_sealed(self.store, [file])
            source = scan([self._sources[file.name]])
            try:
                cursor.execute(f"CREATE TEMP VIEW file AS {source}")
                return cursor.sql(part.query).to_arrow_table()
            except duckdb.Error as error:
                raise RunError(
                    f"{self.store.location}/{file.name} is missing or damaged: {error}"
                ) from error


def _spread(files: list[DataFile], most: int | None) -> list[DataFile]:
    """Steps of a power of two pick files that were picked before, as the run grows."""
    if most is None:
        return files
    step = 1 << (sum(file.sealed for file in files) // most).bit_length()
    return [f for at, f in enumerate(files) if at % step == 0 or not f.sealed or f is files[-1]]
