"""The `Warehouse` protocol on a DuckDB file."""

import json
import logging
import shutil
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import duckdb

from latehits.plan.graph import Place
from latehits.plan.records import DayRecord
from latehits.warehouses.base import OPS_SUFFIX, LedgerChange, Publication, Row, Table
from latehits.warehouses.duckdb import writing
from latehits.warehouses.duckdb.file import DatabaseFile
from latehits.warehouses.duckdb.lease import FileLease

log = logging.getLogger("latehits")
_WORK_SCHEMA = "latehits_work"


@dataclass(frozen=True)
class DuckDBWarehouse:
    path: Path
    memory_limit: str = "3GB"
    wait_seconds: float = 10
    keeps_copy: bool = False
    # Whether it reads that copy while the file is locked. A build never may.
    is_reader: bool = False
    separates_ops: bool = False

    most_shards = None
    renames_drafts = True

    @property
    def name(self) -> str:
        return str(self.path)

    @property
    def database(self) -> str:
        return self.path.stem

    @property
    def published_copy(self) -> Path:
        """It has the same file name, since views and people's queries name the database by it."""
        return Path(f"{self.path}.published", self.path.name)

    def exists(self) -> bool:
        return self._file.exists()

    def read(self, table: Table, pipeline: str) -> list[Row]:
        if not self.exists():
            return []
        with self._file.connect(read_only=True) as connection:
            try:
                name = f"{self._ledger_schema(connection)}.{table.name}"
                rows = _rows(connection.execute(f"select * from {name}"))
            except duckdb.CatalogException:
                return []
        return [row for row in rows if row["pipeline"] == pipeline]

    def upsert(self, table: Table, rows: Sequence[Row]) -> None:
        with self._file.connect(read_only=False) as connection:
            self._use_ledger_schema(connection)
            writing.change_ledger(connection, LedgerChange(table, rows))

    def query(self, sql: str, lists: Mapping[str, Sequence[str]] | None = None) -> list[Row]:
        values = {name: json.dumps(items) for name, items in (lists or {}).items()}
        tables = [f"{n} as (select unnest(cast(json(${n}) as varchar[])) as item)" for n in values]
        sql = f"with {', '.join(tables)} {sql}" if tables else sql
        with self._file.connect(read_only=True) as connection:
            return _rows(connection.execute(sql, values or None))

    def quoted(self, place: Place) -> str:
        return writing.quoted(self.database, *place)

    def identifier(self, name: str) -> str:
        return writing.quoted(name)

    def literal(self, text: str) -> str:
        return writing.literal(text)

    def tables(self, schemas: Collection[str]) -> dict[Place, bool]:
        if not self.exists():
            return {}
        with self._file.connect(read_only=True) as connection:
            found = writing.stored(connection)
        return {place: is_view for place, is_view in found.items() if place.schema in schemas}

    def columns(self, place: Place) -> list[str]:
        return [each["column_name"] for each in self.query(f"describe {self.quoted(place)}")]

    def row_hash(self, columns: Sequence[str | None]) -> str:
        return f"hash({', '.join(writing.quoted(each) if each else 'null' for each in columns)})"

    def work_schema(self) -> str:
        with self._file.connect(read_only=False) as connection:
            connection.execute(f"create schema if not exists {_WORK_SCHEMA}")
        return _WORK_SCHEMA

    def publish(self, publication: Publication) -> None:
        with self._file.connect(read_only=False) as connection:
            connection.execute(f"set memory_limit = {writing.literal(self.memory_limit)}")
            connection.execute("set preserve_insertion_order = false")
            self._use_ledger_schema(connection)
            writing.publish(connection, publication)

    def drop(self, places: Collection[Place]) -> None:
        if places:
            with self._file.connect(read_only=False) as connection:
                writing.drop(connection, places)

    def share(self, *, only_first: bool = False) -> None:
        """A reader that has the old copy open keeps it: the new one only takes over its name."""
        copy = self.published_copy
        if not self.keeps_copy:
            copy.unlink(missing_ok=True)
        elif not (only_first and copy.exists()):
            with self._file.connect(read_only=False) as connection:
                connection.execute("checkpoint")
            self.let_go()  # Copying it would drop this process's lock behind DuckDB's back.
            partial = copy.with_name(".partial")
            try:
                copy.parent.mkdir(exist_ok=True)
                shutil.copy(self.path, partial)
                partial.replace(copy)
            except OSError as error:
                partial.unlink(missing_ok=True)
                copy.unlink(missing_ok=True)  # It is out of date.
                log.warning(
                    "Cannot write %s: %s. Make room, or set duckdb.published_copy to false.",
                    copy,
                    error.strerror,
                )

    def kept_open(self) -> AbstractContextManager[None]:
        return self._file.kept_open()

    def let_go(self) -> None:
        self._file.close()

    def for_readers(self) -> "DuckDBWarehouse":
        return replace(self, is_reader=True)

    def lease(self, pipeline: str) -> FileLease:
        return FileLease(self.path)

    def label_jobs(self, labels: Mapping[str, str]) -> None:
        """DuckDB has no jobs to label."""

    def cancel_jobs(self, labels: Mapping[str, str]) -> None:
        """A query ends with its process."""

    def bytes_billed(self, since: datetime) -> None:
        return None

    def billable_sizes(self, places: Collection[Place]) -> dict[Place, int]:
        return {}

    def price_usd(self, scanned_bytes: int) -> None:
        return None

    def dbt_target(self) -> dict[str, str]:
        return {
            "LATEHITS_DBT_TARGET": "duckdb",
            # The manifest holds only the file's name, so it stays valid in any folder.
            "LATEHITS_WAREHOUSE": self.path.name,
        }

    def dbt_credentials(self) -> dict[str, str]:
        return {"LATEHITS_WAREHOUSE": self.name, "LATEHITS_DBT_MEMORY_LIMIT": self.memory_limit}

    def _ledger_schema(self, connection: duckdb.DuckDBPyConnection) -> str:
        """A ledger stays where it began, so that no change of the setting can hide it."""
        choices = ("main", f"main{OPS_SUFFIX}")
        found = connection.execute(
            "select schema_name from duckdb_tables()"
            f" where table_name = '{DayRecord.table}' and schema_name in {choices} order by 1"
        ).fetchone()
        return str(found[0]) if found else choices[self.separates_ops]

    def _use_ledger_schema(self, connection: duckdb.DuckDBPyConnection) -> None:
        schema = self._ledger_schema(connection)
        connection.execute(f"create schema if not exists {schema}; set schema = '{schema}'")

    @cached_property
    def _file(self) -> DatabaseFile:
        fallback = self.published_copy if self.is_reader else None
        return DatabaseFile(self.path, self.wait_seconds, fallback)


def _rows(result: duckdb.DuckDBPyConnection) -> list[Row]:
    names = [column[0] for column in result.description or []]
    return [
        {
            name: value.replace(tzinfo=UTC) if isinstance(value, datetime) else value
            for name, value in zip(names, row, strict=True)
        }
        for row in result.fetchall()
    ]
