"""The statements that latehits itself sends to DuckDB: publishing, and the ledger's rows."""

import json
import re
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime

from duckdb import BinderException, CatalogException, DuckDBPyConnection

from latehits.plan.graph import Place
from latehits.warehouses.base import (
    Commit,
    LedgerChange,
    Overtaken,
    Row,
    Swap,
    Table,
    on_dates,
)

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


def publish(connection: DuckDBPyConnection, commit: Commit, places: Mapping[str, Place]) -> None:
    """One transaction. `places` are those of the ledger's tables."""
    connection.begin()
    numbered_in = _create(connection, commit.numbered_in, places[commit.numbered_in.name])
    if connection.execute(
        f"select 1 from {numbered_in}"
        f" where pipeline = {literal(commit.pipeline)} and number >= {commit.number}"
    ).fetchall():
        raise Overtaken
    present = stored(connection)
    for swap in commit.swaps:
        _swap(connection, swap, present)
    _describe(connection, commit.swaps)
    change_ledger(connection, commit.ledger, places)
    written = [(each.table, _rows_on(each, each.dates), len(each.dates)) for each in commit.swaps]
    note(connection, [*written, (places[commit.numbered_in.name], "true", 0)], is_published=True)
    connection.commit()


def note(
    connection: DuckDBPyConnection, written: Sequence[tuple[Place, str, int]], *, is_published: bool
) -> None:
    """Each is a table, the condition that its written rows meet, and the number of their dates."""
    rows = (
        ", ".join([*map(literal, (*place, where)), str(dates)]) for place, where, dates in written
    )
    connection.execute(
        f"create schema if not exists {WORK_SCHEMA}; create table if not exists {JOURNAL} (serial"
        " bigint, is_published boolean, schema varchar, name varchar, rows varchar, dates bigint);"
        f" insert into {JOURNAL}"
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
        name = _create(connection, table, places[table.name])
        same_key = " and ".join(f'kept."{each}" = given."{each}"' for each in table.key)
        keys = [
            {each: row[each] for each in table.key} for row in [*change.deleted, *change.written]
        ]
        connection.execute(
            f"delete from {name} as kept using ({_select(table, keys)}) as given where {same_key};"
            f" insert into {name} by name {_select(table, change.written)}"
        )
    note(connection, [(places[each.table.name], "true", 0) for each in changes], is_published=False)


def move(connection: DuckDBPyConnection, table: Table, old: Place, new: Place) -> None:
    """A key column that it lacks becomes empty text. Its former primary key would not allow one."""
    connection.begin()
    connection.execute(f"create temp table moved as from {quoted(*old)}; drop table {quoted(*old)}")
    name = _create(connection, table, new)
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


def _swap(connection: DuckDBPyConnection, swap: Swap, present: dict[Place, bool]) -> None:
    table, is_table = quoted(*swap.table), present.get(swap.table) is False
    connection.execute(f"create schema if not exists {quoted(swap.table.schema)}")
    if swap.view_sql:
        if swap.keep_in and swap.keep_in not in present and present.get(swap.table):
            with suppress(BinderException, CatalogException):  # What it reads may be gone.
                kept = view_query(connection, swap.table)
                connection.execute(f"create view {quoted(*swap.keep_in)} as {kept}")
        drop(connection, [swap.table])
        connection.execute(f"create view {table} as {swap.view_sql}")
        return
    if swap.keep_in and is_table and (swap.keep_dates or swap.keep_in not in present):
        _keep(connection, swap, swap.keep_in, exists=swap.keep_in in present)
        present[swap.keep_in] = False
    columns = columns_of(connection, swap.draft) if swap.draft else {}
    stored_columns = columns_of(connection, swap.table) if is_table else {}
    is_reshaped = swap.draft and not swap.date_column and columns != stored_columns
    if swap.table in present and (is_reshaped or not is_table):
        drop(connection, [swap.table])
        is_table = False

    if not is_table and swap.draft:
        connection.execute(f"create table {table} as from {quoted(*swap.draft)}")
    elif is_table:
        # A column that the model no longer has stays, so nothing that was loaded is lost.
        for name in [name for name in columns if name not in stored_columns]:
            connection.execute(f"alter table {table} add column {quoted(name)} {columns[name]}")
        replaced = _rows_on(swap, swap.dates)
        connection.execute(f"delete from {table} where {replaced}")
        if swap.draft:
            connection.execute(
                f"insert into {table} by name from {quoted(*swap.draft)} where {replaced}"
            )


def _describe(connection: DuckDBPyConnection, swaps: Sequence[Swap]) -> None:
    """Comments are what BI tools show. Only those that differ are written."""
    wanted = {swap.table: swap for swap in swaps}
    for schema, name, kind, column, comment in connection.execute(
        "select schema_name, table_name, 'table', null, comment from duckdb_tables() union all"
        " select schema_name, view_name, 'view', null, comment from duckdb_views()"
        " where not internal union all"
        " select schema_name, table_name, 'column', column_name, comment"
        " from duckdb_columns() where not internal"
    ).fetchall():
        if swap := wanted.get(Place(schema, name)):
            text = swap.columns.get(column) if column else swap.description
            if text and text != comment:
                what = quoted(schema, name, column) if column else quoted(schema, name)
                connection.execute(f"comment on {kind} {what} is {literal(text)}")


def _keep(connection: DuckDBPyConnection, swap: Swap, place: Place, *, exists: bool) -> None:
    rows = f"from {quoted(*swap.table)} where {_rows_on(swap, swap.keep_dates)}"
    if exists:
        names = ", ".join(map(quoted, columns_of(connection, place)))
        connection.execute(f"insert into {quoted(*place)} select {names} {rows}")
    else:
        connection.execute(f"create table {quoted(*place)} as {rows}")


def _rows_on(swap: Swap, dates: Collection[date]) -> str:
    return on_dates(swap.date_column, dates) if swap.date_column else "true"


def columns_of(connection: DuckDBPyConnection, place: Place) -> dict[str, str]:
    return {row[0]: row[1] for row in connection.execute(f"describe {quoted(*place)}").fetchall()}


def _create(connection: DuckDBPyConnection, table: Table, place: Place) -> str:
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
