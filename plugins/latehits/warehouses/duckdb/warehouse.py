"""A DuckDB file as the `Warehouse`."""

import json
import os
import shutil
import tempfile
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Self

import duckdb
from duckdb import DuckDBPyConnection

from latehits.errors import LatehitsError
from latehits.facts import Attempt, DayRow
from latehits.plan.graph import Place
from latehits.shards import fingerprint_of
from latehits.warehouses.base import OPS_SUFFIX, Commit, LedgerChange, Lists, Row, Table, Warehouse
from latehits.warehouses.duckdb import writing
from latehits.warehouses.duckdb.file import DatabaseFile
from latehits.warehouses.duckdb.lease import FileLease
from latehits.warehouses.duckdb.publishing import publish
from latehits.warehouses.duckdb.readers_copy import ReadersCopy

_OPS_SCHEMA = f"main{OPS_SUFFIX}"
_OPS_SCHEMAS = (_OPS_SCHEMA, "main")
_LONGEST_PREVIEW_SECONDS = 24 * 3600
_NO_SUCH_TABLE = (duckdb.CatalogException, duckdb.BinderException, duckdb.ParserException)


@dataclass(frozen=True)
class DuckDBWarehouse(Warehouse):
    path: Path
    memory_limit: str = "3GB"
    wait_seconds: float = 10
    keeps_copy: bool = False
    # Whether it reads that copy while the file is locked. A build never may.
    is_reader: bool = False
    separates_ops: bool = False

    @property
    def name(self) -> str:
        return str(self.path)

    @property
    def database(self) -> str:
        return self.path.stem

    @property
    def work_schema(self) -> str:
        return writing.WORK_SCHEMA

    @property
    def copy(self) -> ReadersCopy:
        return ReadersCopy(self.path)

    def schema_beside(self, table: Place) -> str:
        """Renaming writes no row, but stays within a schema. The readers' copy leaves these out."""
        return table.schema if self.keeps_copy else self.work_schema

    def describe_schema(self, schema: str) -> str:
        return f"the schema {schema} of {self.path}"

    def identifier(self, name: str) -> str:
        return writing.quoted(name)

    def quoted_in_view(self, place: Place) -> str:
        """Without the database, so that it works in a file that is renamed or attached."""
        return writing.quoted(*place)

    def literal(self, text: str) -> str:
        return writing.literal(text)

    def row_hash(self, columns: Sequence[str | None]) -> str:
        return f"hash({', '.join(writing.quoted(each) if each else 'null' for each in columns)})"

    def values_in(self, row: str) -> str:
        return f"(select atom ->> '$' as cell from json_tree(to_json({row})))"

    # Reading

    def exists(self) -> bool:
        return self._file.exists()

    def read(self, table: Table, pipeline: str) -> list[Row]:
        with self.kept_open():
            place = self.place_of(table)
            rows = self.query(f"from {writing.quoted(*place)}") if place else []
        return [row for row in rows if row["pipeline"] == pipeline]

    def place_of(self, table: Table) -> Place | None:
        present = self.tables(_OPS_SCHEMAS)
        schemas = _OPS_SCHEMAS if table.is_private else [self._ledger_schema(present)]
        return next((p for each in schemas if (p := Place(each, table.name)) in present), None)

    def query(self, sql: str, lists: Lists | None = None) -> list[Row]:
        with self._file.connect(read_only=True) as connection:
            return _rows(_execute(connection, sql, lists or {}))

    def tables(self, schemas: Collection[str]) -> dict[Place, bool]:
        if not self.exists():
            return {}
        with self._file.connect(read_only=True) as connection:
            found = writing.stored(connection)
        return {place: is_view for place, is_view in found.items() if place.schema in schemas}

    def columns(self, place: Place) -> list[str]:
        return [each["column_name"] for each in self.query(f"describe {self.quoted(place)}")]

    def view_query(self, place: Place) -> str:
        with self._file.connect(read_only=True) as connection:
            return writing.view_query(connection, place)

    def columns_of(self, name: str) -> list[str]:
        if not self.exists():
            return []
        with self._file.connect(read_only=True) as connection:
            try:
                return connection.table(writing.quoted(*name.rsplit(".", 2))).columns
            except (duckdb.CatalogException, duckdb.BinderException):
                return []

    def version_of(self, table: str) -> str:
        """DuckDB keeps no modified time, but reading is free."""
        if self.exists():
            with self._file.connect(read_only=True) as connection, suppress(*_NO_SUCH_TABLE):
                content = f"select count(*), sum(hash(each_row)) from {table} as each_row"
                return fingerprint_of(connection.execute(content).fetchall())[:8]
        return ""

    def for_readers(self) -> Self:
        return replace(self, is_reader=True)

    # Writing

    def lease(self, pipeline: str) -> FileLease:
        return FileLease(self.path)

    def prepare(self, private: Table) -> None:
        old, new = self.place_of(private), Place(_OPS_SCHEMA, private.name)
        is_outdated = old and (old != new or not private.columns.keys() <= {*self.columns(old)})
        with self._writing() as connection:
            connection.execute(f"create schema if not exists {self.work_schema}")
            if old and is_outdated:
                writing.move(connection, private, old, new)

    def write(self, changes: Sequence[LedgerChange]) -> None:
        places = self._places([each.table for each in changes])
        with self._writing() as connection:
            writing.change_ledger(connection.begin(), changes, places)
            connection.commit()

    def publish(self, commit: Commit) -> None:
        places = self._places([commit.numbered_in, *(each.table for each in commit.ledger)])
        with self._writing() as connection:
            publish(connection, commit, places)

    def delete(self, place: Place, condition: str, lists: Lists) -> None:
        with self._writing() as connection:
            _execute(connection, f"delete from {self.quoted(place)} where {condition}", lists)

    def drop(self, places: Collection[Place]) -> None:
        if places:
            with self._writing() as connection:
                writing.drop(connection, places)

    def scrub(self) -> None:
        """Deleted rows stay readable in a file's free blocks, so all is copied to a new one."""
        folder = self.copy.work_folder
        fresh = folder / "fresh" / self.path.name
        with self._explaining_disk(f"Cannot rewrite {self.path} without the erased rows"):
            for each in (fresh.parent, folder / "previews"):
                shutil.rmtree(each, ignore_errors=True)
            self.copy.discard_spare()
            fresh.parent.mkdir(parents=True)
            try:
                with self._writing() as connection:
                    connection.execute(
                        f"checkpoint; attach {self.literal(str(fresh))} as fresh; copy from"
                        f" database {self.identifier(self.database)} to fresh; detach fresh"
                    )
                self.let_go()
                shutil.copymode(self.path, fresh)
                fresh.replace(self.path)
            finally:
                shutil.rmtree(fresh.parent)
        self._share(anew=True)

    @contextmanager
    def sandbox(self, private: Table, *, keep: bool) -> Iterator["DuckDBWarehouse"]:
        """A copy of the file or, during a build, of the readers' copy."""
        home = None
        with self._explaining_disk(f"Cannot copy {self.path} for the preview"):
            previews = self.copy.work_folder / "previews"  # Where an erasure finds it.
            if self.exists() and os.access(
                next(filter(Path.exists, [previews, *previews.parents])), os.W_OK
            ):
                home = previews
                home.mkdir(parents=True, exist_ok=True)
                for left in home.iterdir():  # By a preview that was kept or killed.
                    if time.time() - left.stat().st_mtime > _LONGEST_PREVIEW_SECONDS:
                        shutil.rmtree(left, ignore_errors=True)
            folder = Path(tempfile.mkdtemp(prefix="latehits-preview-", dir=home))
        own = replace(self, path=folder / self.path.name, keeps_copy=False, is_reader=False)
        try:
            with self._explaining_disk(f"Cannot copy {self.path} for the preview"):
                self._copy_into(own, private)
            own.prepare(private)
            yield own
        finally:
            if not keep:
                shutil.rmtree(folder, ignore_errors=True)

    def share(self, *, only_first: bool = False) -> None:
        if not (only_first and self.copy.path.exists()):
            self._share(anew=False)

    def is_shared(self) -> bool:
        if not (self.keeps_copy and self.exists()):
            return True
        with self._file.connect(read_only=True) as connection:
            return not self.copy.is_behind(connection)

    def kept_open(self) -> AbstractContextManager[None]:
        return self._file.kept_open()

    def let_go(self) -> None:
        self._file.close()

    def dbt_target(self) -> dict[str, str]:
        return {
            "LATEHITS_DBT_TARGET": "duckdb",
            # The manifest holds only the file's name, so it stays valid in any folder.
            "LATEHITS_WAREHOUSE": self.path.name,
        }

    def dbt_credentials(self) -> dict[str, str]:
        return {"LATEHITS_WAREHOUSE": self.name, "LATEHITS_DBT_MEMORY_LIMIT": self.memory_limit}

    def _share(self, *, anew: bool) -> None:
        if not self.keeps_copy:
            self.copy.path.unlink(missing_ok=True)
            self.copy.erased_ids.unlink(missing_ok=True)
            self.copy.discard_spare()
        elif self.exists():
            behind = f"The readers' copy, {self.copy.path}, is behind"
            with self._explaining_disk(behind), self.path.open("rb") as content:
                try:
                    with self._writing() as connection:
                        self.copy.refresh(connection, content, anew=anew)
                except BaseException:
                    self.let_go()
                    self.copy.discard_spare()
                    raise
                self.let_go()  # Closing `content` drops this process's lock on the file.

    def _copy_into(self, own: "DuckDBWarehouse", private: Table) -> None:
        reader = self.for_readers()
        if not reader.exists():
            return
        with reader.kept_open():
            [opened] = reader.query("select path from duckdb_databases() where not internal")
            # The file itself comes last, since closing it drops this process's lock on it.
            for ending in (each for each in (".wal", "") if Path(opened["path"] + each).exists()):
                shutil.copyfile(opened["path"] + ending, f"{own.path}{ending}")
        if opened["path"] == str(self.copy.path) and self.copy.erased_ids.exists():
            with own._writing() as connection:
                connection.execute(
                    f"create schema if not exists {_OPS_SCHEMA}; create table"
                    f" {_OPS_SCHEMA}.{private.name}"
                    f" as from read_parquet({self.literal(str(self.copy.erased_ids))})"
                )

    @contextmanager
    def _explaining_disk(self, what: str) -> Iterator[None]:
        try:
            yield
        except (OSError, LatehitsError) as error:
            cause = str(getattr(error, "strerror", error)).rstrip(".")
            raise LatehitsError(
                f"{what}: {cause}. Make room if the disk is full, and run again."
            ) from None

    @contextmanager
    def _writing(self) -> Iterator[DuckDBPyConnection]:
        with self._file.connect(read_only=False) as connection:
            connection.execute(f"set memory_limit = {writing.literal(self.memory_limit)}")
            yield connection.execute("set preserve_insertion_order = false")

    def _places(self, tables: Sequence[Table]) -> dict[str, Place]:
        schema = self._ledger_schema(self.tables(_OPS_SCHEMAS))
        return {t.name: Place(_OPS_SCHEMA if t.is_private else schema, t.name) for t in tables}

    def _ledger_schema(self, present: Collection[Place]) -> str:
        """A ledger stays where it began, so that no change of the setting can hide it."""
        found = (place.schema for place in present if place.name in (Attempt.table, DayRow.table))
        return min(found, default=_OPS_SCHEMA if self.separates_ops else "main")

    @cached_property
    def _file(self) -> DatabaseFile:
        fallback = self.copy.path if self.is_reader else None
        return DatabaseFile(self.path, self.wait_seconds, fallback)


def _execute(connection: DuckDBPyConnection, sql: str, lists: Lists) -> DuckDBPyConnection:
    values = {name: json.dumps(items) for name, items in lists.items()}
    tables = [f"{n} as (select unnest(cast(json(${n}) as varchar[])) as item)" for n in values]
    return connection.execute(f"with {', '.join(tables)} {sql}" if tables else sql, values or None)


def _rows(result: DuckDBPyConnection) -> list[Row]:
    names = [column[0] for column in result.description or []]
    return [
        {
            name: value.replace(tzinfo=UTC) if isinstance(value, datetime) else value
            for name, value in zip(names, row, strict=True)
        }
        for row in result.fetchall()
    ]
