"""The statements that latehits itself sends to DuckDB, for the ledger and the journal."""

import json
import re
import time
from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime

from duckdb import DuckDBPyConnection

from latehits.plan.graph import Place
from latehits.warehouses.base import LedgerChange, Row, Table

_TYPES = {str: "varchar", int: "bigint", bool: "boolean", date: "date", datetime: "timestamp"}
WORK_SCHEMA = "latehits_work"
# Which dates of which table have been written, in order. The readers' copy catches up by it.
JOURNAL = f"{WORK_SCHEMA}.journal"


def quoted(*parts: str) -> str:
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts)


def literal(text: str) -> str:
    """DuckDB binds parameters row by row, and imports pandas to do it."""
    return "'" + text.replace("'", "''") + "'"


def stored(connection: DuckDBPyConnection) -> dict[Place, bool]:
    rows = connection.execute(
        "select schema_name, table_name, false from duckdb_tables()"
        " where database_name = current_database() union all"
        " select schema_name, view_name, true from duckdb_views()"
        " where database_name = current_database() and not internal"
    ).fetchall()
    return {Place(schema, name): is_view for schema, name, is_view in rows}


def note(
    connection: DuckDBPyConnection, written: Sequence[tuple[Place, str]], *, is_published: bool
) -> None:
    """Each is a table, and the condition that its written rows meet."""
    rows = (", ".join(map(literal, (*place, where))) for place, where in written)
    connection.execute(
        f"create schema if not exists {WORK_SCHEMA}; create table if not exists {JOURNAL} (serial"
        " bigint, is_published boolean, schema varchar, name varchar, rows varchar);"
        f" insert into {JOURNAL} (serial, is_published, schema, name, rows)"
        f" select (select greatest(max(serial) + 1, {time.time_ns()}) from {JOURNAL}),"
        f" {is_published}, * from (values ({'), ('.join(rows)}))"
    )


def drop(connection: DuckDBPyConnection, places: Collection[Place]) -> None:
    for place, is_view in stored(connection).items():
        if place in places:
            connection.execute(f"drop {'view' if is_view else 'table'} {quoted(*place)}")


def change_ledger(
    connection: DuckDBPyConnection, changes: Sequence[LedgerChange], places: Mapping[str, Place]
) -> None:
    for change in changes:
        table = change.table
        name = create(connection, table, places[table.name])
        same_key = " and ".join(f'kept."{each}" = given."{each}"' for each in table.key)
        keys = [
            {each: row[each] for each in table.key} for row in [*change.deleted, *change.written]
        ]
        connection.execute(
            f"delete from {name} as kept using ({_select(table, keys)}) as given where {same_key};"
            f" insert into {name} by name {_select(table, change.written)}"
        )
    note(connection, [(places[each.table.name], "true") for each in changes], is_published=False)


def move(connection: DuckDBPyConnection, table: Table, old: Place, new: Place) -> None:
    """A key column that it lacks becomes empty text. Its former primary key would not allow one."""
    connection.begin()
    connection.execute(f"create temp table moved as from {quoted(*old)}; drop table {quoted(*old)}")
    name = create(connection, table, new)
    empty = ", ".join(f'''"{each}" = coalesce("{each}", '')''' for each in table.key)
    connection.execute(f"insert into {name} by name from moved; update {name} set {empty}")
    connection.execute("drop table moved")
    connection.commit()


def view_query(connection: DuckDBPyConnection, place: Place) -> str:
    [(statement,)] = connection.execute(
        "select sql from duckdb_views() where database_name = current_database()"
        f" and schema_name = {literal(place.schema)} and view_name = {literal(place.name)}"
    ).fetchall()
    return re.sub(r"""\A(?:"[^"]*"|[^"])*? AS """, "", statement).rstrip("; \n")


def columns_of(connection: DuckDBPyConnection, place: Place) -> dict[str, str]:
    return {row[0]: row[1] for row in connection.execute(f"describe {quoted(*place)}").fetchall()}


def create(connection: DuckDBPyConnection, table: Table, place: Place) -> str:
    """Its name, once it has all its columns."""
    name, columns = (
        quoted(*place),
        {n: f'"{n}" {_TYPES[kind]}' for n, kind in table.columns.items()},
    )
    connection.execute(
        f"create schema if not exists {quoted(place.schema)};"
        f" create table if not exists {name} ({', '.join(columns.values())})"
    )
    present = columns_of(connection, place)
    for each in (each for each in columns if each not in present):
        connection.execute(f"alter table {name} add column {columns[each]}")
    return name


def _select(table: Table, rows: Sequence[Row]) -> str:
    types = json.dumps([{name: _TYPES[kind] for name, kind in table.columns.items()}])
    values = literal(json.dumps(rows, default=str))
    return f"select unnest(from_json({values}, {literal(types)}), recursive := true)"
