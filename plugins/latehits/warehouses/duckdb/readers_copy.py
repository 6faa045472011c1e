"""The copy that people read while a build has the file. It holds only what is published.

Readers keep it open, so it is never changed in place. A spare copy catches up by the journal and
takes its name, and the two change roles. So a daily run copies only the dates that it wrote.
"""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import duckdb
from duckdb import DuckDBPyConnection

from latehits.facts import Attempt, Erased, Record, WrittenTable
from latehits.plan.graph import Place
from latehits.shards import fingerprint_of
from latehits.warehouses.duckdb.writing import JOURNAL, WORK_SCHEMA, drop, literal, quoted, stored

_MARK = "main.ops_copy"


class Mark(NamedTuple):
    """How far a copy has got in the journal, and a hash of the definitions of all that it holds."""

    serial: int
    catalog: str


@dataclass(frozen=True)
class ReadersCopy:
    warehouse: Path

    @property
    def path(self) -> Path:
        """It has the same file name, since people's queries name the database by it."""
        return Path(f"{self.warehouse}.published", self.warehouse.name)

    @property
    def work_folder(self) -> Path:
        """For what readers of the copy must not see."""
        return Path(f"{self.warehouse}.work")

    @property
    def _spare(self) -> Path:
        return self.work_folder / "spare" / self.warehouse.name

    @property
    def erased_ids(self) -> Path:
        """The list as of the copy, which lacks it, for a preview that starts during a build."""
        return self.work_folder / "erased.parquet"

    def is_behind(self, connection: DuckDBPyConnection) -> bool:
        if _mark_in(connection, ""):  # The file is locked, and this is the copy itself.
            return False
        mark, newest = self._published_mark(), _serial(connection, "is_published")
        return not (mark and _has(connection, mark) and mark.serial >= newest)

    def refresh(self, connection: DuckDBPyConnection, content: BinaryIO, *, anew: bool) -> None:
        """`content` is the warehouse's file. `anew` trusts no byte of an earlier copy."""
        shared = _shared(connection)
        wanted = Mark(_serial(connection, "true"), _catalog(connection, shared))
        published = None if anew else self._published_mark()
        if published == wanted:
            return
        if published and _is_near(connection, published, wanted, shared):
            _catch_up(connection, shared, self._attach_spare(connection, published).serial)
        else:
            published = None
            self._begin_spare(connection, shared, None if _holds_secrets(connection) else content)
        connection.execute(
            f"create or replace table spare.{_MARK} as"
            f" select {wanted.serial} as serial, '{wanted.catalog}' as catalog;"
            " checkpoint spare; detach spare"
        )
        self._set_aside_erased_ids(connection)
        self._change_roles(keeps_old=bool(published))
        # The last line of each table stays, to say that the journal knows of its changes.
        oldest = (published or wanted).serial
        with suppress(duckdb.CatalogException):
            connection.execute(
                f"delete from {JOURNAL} as line where serial < least({oldest}, (select max(serial)"
                f" from {JOURNAL} where (schema, name) = (line.schema, line.name)"
                " and is_published = line.is_published))"
            )

    def discard_spare(self) -> None:
        shutil.rmtree(self._spare.parent, ignore_errors=True)

    def _set_aside_erased_ids(self, connection: DuckDBPyConnection) -> None:
        for place in (each for each in stored(connection) if each.name == Erased.table):
            connection.execute(f"copy {quoted(*place)} to {literal(str(self.erased_ids))}")
            shutil.copymode(self.warehouse, self.erased_ids)
            return
        self.erased_ids.unlink(missing_ok=True)

    def _published_mark(self) -> Mark | None:
        with suppress(duckdb.Error), duckdb.connect() as reader:
            reader.execute(f"attach {literal(str(self.path))} as published (read_only)")
            return _mark_in(reader, "published.")
        return None

    def _attach_spare(self, connection: DuckDBPyConnection, published: Mark) -> Mark:
        """A reader may still have it open from when it was the copy."""
        attach = f"attach {literal(str(self._spare))} as spare"
        with suppress(duckdb.Error):
            if self._spare.exists():
                mark = _mark_in(connection.execute(attach), "spare.")
                if mark and mark.catalog == published.catalog and _has(connection, mark):
                    return mark
        connection.execute("detach database if exists spare")
        self._copy_to_spare()
        connection.execute(attach)
        return published

    def _begin_spare(
        self, connection: DuckDBPyConnection, shared: dict[Place, bool], content: BinaryIO | None
    ) -> None:
        """From the file's bytes if they are given, which is some twenty times quicker."""
        self.discard_spare()
        self._spare.parent.mkdir(parents=True)
        database = quoted(connection.execute("select current_database()").fetchall()[0][0])
        if content:
            connection.execute("checkpoint")
            with self._spare.open("wb") as spare:
                shutil.copyfileobj(content, spare)
        connection.execute(f"attach {literal(str(self._spare))} as spare")
        if not content:
            connection.execute(f"copy from database {database} to spare (schema)")
        drop(connection.execute("use spare"), stored(connection).keys() - shared.keys())
        _make_plain(connection)
        connection.execute(f"drop schema if exists {WORK_SCHEMA} cascade; use {database}")
        for place in (place for place, is_view in shared.items() if not (is_view or content)):
            _replace(connection, place, "true")

    def _copy_to_spare(self) -> None:
        self.discard_spare()
        self._spare.parent.mkdir(parents=True)
        Path(shutil.copy(self.path, self._spare.with_name("partial"))).replace(self._spare)

    def _change_roles(self, *, keeps_old: bool) -> None:
        self.path.parent.mkdir(exist_ok=True)
        self._spare.chmod(self.warehouse.stat().st_mode)
        former = self._spare.with_name("former")
        former.unlink(missing_ok=True)
        with suppress(OSError):  # Not every file system has links.
            if keeps_old:
                os.link(self.path, former)
        Path(f"{self.path}.wal").unlink(missing_ok=True)  # Of a reader who has written to it.
        self._spare.replace(self.path)
        try:
            former.replace(self._spare) if former.exists() else self._copy_to_spare()
        except OSError:  # The next refresh makes one.
            self.discard_spare()


def _make_plain(connection: DuckDBPyConnection) -> None:
    """A user's table with a foreign key or a computed column could not be filled like the rest."""
    tables = connection.execute(
        "select schema_name, table_name from duckdb_tables() where database_name = 'spare'"
        " and regexp_matches(sql, ' REFERENCES | GENERATED ALWAYS ') order by table_oid desc"
    ).fetchall()
    for schema, name in tables:
        table = quoted(schema, name)
        connection.execute(
            f"create table ops_plain as from {table}; drop table {table};"
            f" create table {table} as from ops_plain; drop table ops_plain"
        )


def _shared(connection: DuckDBPyConnection) -> dict[Place, bool]:
    """Of the `ops_` tables, no draft, no test's failing rows, and no erased ids."""
    known = _written_since(connection, -1)
    ledger = {kind.table: kind.is_private for kind in Record.__subclasses__()}
    return {
        place: is_view
        for place, is_view in stored(connection).items()
        if place.schema != WORK_SCHEMA and not ledger.get(place.name)
        if place in known or place.name in ledger or not place.name.startswith("ops_")
    }


def _catalog(connection: DuckDBPyConnection, shared: dict[Place, bool]) -> str:
    rows = connection.execute(
        """select schema_name, name, text from (
            select *, table_name as name, concat(sql, comment) as text from duckdb_tables()
            union all by name
            select *, view_name as name, concat(sql, comment) as text from duckdb_views()
            union all by name
            select *, table_name as name, column_name || comment as text from duckdb_columns()
        ) where database_name = current_database() and text is not null order by all"""
    ).fetchall()
    return fingerprint_of([row for row in rows if Place(*row[:2]) in shared])


def _catch_up(connection: DuckDBPyConnection, shared: dict[Place, bool], serial: int) -> None:
    """What the journal does not follow, such as a table of the user's own, is copied whole."""
    known, written = set(_written_since(connection, -1)), _written_since(connection, serial)
    for place in (each for each in shared if each.name == WrittenTable.table):
        in_place = f"select table_schema, table_name from {quoted(*place)} where is_in_place"
        known.difference_update(connection.execute(in_place).fetchall())
    connection.begin()
    for place in (place for place, is_view in shared.items() if not is_view):
        if place in written or place not in known:
            _replace(connection, place, written[place] if place in known else "true")
        name = quoted(*place)
        counts = f"select (select count(*) from {name}) != (select count(*) from spare.{name})"
        if connection.execute(counts).fetchall()[0][0]:  # Someone has changed it by hand.
            _replace(connection, place, "true")
    connection.commit()


def _replace(connection: DuckDBPyConnection, place: Place, rows: str) -> None:
    name = quoted(*place)
    connection.execute(
        f"delete from spare.{name} where {rows}; insert into spare.{name} from {name} where {rows}"
    )


def _written_since(connection: DuckDBPyConnection, serial: int) -> dict[Place, str]:
    rows = _journal(connection, "schema, name, string_agg(distinct rows, ' or ')", serial)
    return {Place(schema, name): where for schema, name, where in rows}


def _is_near(
    connection: DuckDBPyConnection, copy: Mark, wanted: Mark, shared: dict[Place, bool]
) -> bool:
    """Whether it can catch up, and has less than half of the rows to replace."""
    if copy.catalog != wanted.catalog or not _has(connection, copy):
        return False
    written = _written_since(connection, copy.serial)
    surplus = " + ".join(
        f"(select count(*) from {quoted(*place)})"
        f" - 2 * (select count(*) from {quoted(*place)} where {written.get(place, 'false')})"
        for place, is_view in shared.items()
        if not is_view
    )
    return bool(connection.execute(f"select {surplus or 0} >= 0").fetchall()[0][0])


def _holds_secrets(connection: DuckDBPyConnection) -> bool:
    """Whether the file's bytes may hold what was never published: erased ids, or a failed batch."""
    return any(
        place.name == Erased.table
        or connection.execute(f"from {quoted(*place)} where status != 'succeeded'").fetchall()
        for place in stored(connection)
        if place.name in (Erased.table, Attempt.table)
    )


def _has(connection: DuckDBPyConnection, mark: Mark) -> bool:
    """It does not if the file was rebuilt, or restored from a backup."""
    return _serial(connection, f"serial = {mark.serial}") == mark.serial


def _serial(connection: DuckDBPyConnection, condition: str) -> int:
    rows = _journal(connection, f"max(serial) filter ({condition})", -1)
    return int(rows[0][0] or 0) if rows else 0


def _journal(connection: DuckDBPyConnection, columns: str, after: int) -> list[tuple[Any, ...]]:
    with suppress(duckdb.CatalogException):
        query = f"select {columns} from {JOURNAL} where serial > {after} group by all"
        return connection.execute(query).fetchall()
    return []


def _mark_in(connection: DuckDBPyConnection, database: str) -> Mark | None:
    with suppress(duckdb.CatalogException):
        return Mark(*connection.execute(f"from {database}{_MARK}").fetchall()[0])
    return None
