"""The statements that latehits itself sends to DuckDB: publishing, and the ledger's rows."""

import json
from collections.abc import Collection, Sequence
from datetime import date, datetime

from duckdb import DuckDBPyConnection

from latehits.plan.graph import Place
from latehits.warehouses.base import (
    LedgerChange,
    Overtaken,
    Publication,
    Row,
    Swap,
    Table,
    on_dates,
)

_TYPES = {str: "varchar", int: "bigint", bool: "boolean", date: "date", datetime: "timestamp"}


def quoted(*parts: str) -> str:
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts)


def literal(text: str) -> str:
    """DuckDB binds parameters row by row, and imports pandas to do it."""
    return "'" + text.replace("'", "''") + "'"


def stored(connection: DuckDBPyConnection) -> dict[Place, bool]:
    rows = connection.execute(
        "select schema_name, table_name, false from duckdb_tables() union all"
        " select schema_name, view_name, true from duckdb_views() where not internal"
    ).fetchall()
    return {Place(schema, name): is_view for schema, name, is_view in rows}


def publish(connection: DuckDBPyConnection, publication: Publication) -> None:
    """One transaction. Closing the connection after an error rolls it back."""
    connection.begin()
    _create(connection, publication.numbered_in)
    if connection.execute(
        f"select 1 from {publication.numbered_in.name}"
        f" where pipeline = {literal(publication.pipeline)} and number >= {publication.number}"
    ).fetchall():
        raise Overtaken
    present = stored(connection)
    for swap in publication.swaps:
        _swap(connection, swap, present)
    _describe(connection, publication.swaps)
    for change in publication.ledger:
        change_ledger(connection, change)
    connection.commit()


def drop(connection: DuckDBPyConnection, places: Collection[Place]) -> None:
    for place, is_view in stored(connection).items():
        if place in places:
            connection.execute(f"drop {'view' if is_view else 'table'} {quoted(*place)}")


def change_ledger(connection: DuckDBPyConnection, change: LedgerChange) -> None:
    table = change.table
    _create(connection, table)
    if change.deleted:
        same_key = " and ".join(f'kept."{name}" = given."{name}"' for name in table.key)
        connection.execute(
            f"delete from {table.name} as kept"
            f" using ({_select(table, change.deleted)}) as given where {same_key}"
        )
    if change.written:
        connection.execute(
            f"insert or replace into {table.name} by name {_select(table, change.written)}"
        )


def _swap(connection: DuckDBPyConnection, swap: Swap, present: dict[Place, bool]) -> None:
    table, is_table = quoted(*swap.table), present.get(swap.table) is False
    connection.execute(f"create schema if not exists {quoted(swap.table.schema)}")
    if swap.view_sql:
        drop(connection, [swap.table])
        connection.execute(f"create view {table} as {swap.view_sql}")
        return
    if swap.keep_in and is_table:
        _keep(connection, swap, swap.keep_in, exists=swap.keep_in in present)
    columns = _columns(connection, swap.draft) if swap.draft else {}
    stored_columns = _columns(connection, swap.table) if is_table else {}
    is_reshaped = swap.draft and not swap.date_column and columns != stored_columns
    if swap.table in present and (is_reshaped or not is_table):
        drop(connection, [swap.table])
        is_table = False

    if not is_table and swap.draft and swap.draft.schema == swap.table.schema:
        connection.execute(f"alter table {quoted(*swap.draft)} rename to {quoted(swap.table.name)}")
    elif not is_table and swap.draft:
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
        names = ", ".join(map(quoted, _columns(connection, place)))
        connection.execute(f"insert into {quoted(*place)} select {names} {rows}")
    else:
        connection.execute(f"create table {quoted(*place)} as {rows}")


def _rows_on(swap: Swap, dates: Collection[date]) -> str:
    return on_dates(swap.date_column, dates) if swap.date_column else "true"


def _columns(connection: DuckDBPyConnection, place: Place) -> dict[str, str]:
    return {row[0]: row[1] for row in connection.execute(f"describe {quoted(*place)}").fetchall()}


def _create(connection: DuckDBPyConnection, table: Table) -> None:
    columns = ", ".join(f'"{name}" {_TYPES[kind]}' for name, kind in table.columns.items())
    connection.execute(
        f"create table if not exists {table.name} ({columns}, primary key ({', '.join(table.key)}))"
    )


def _select(table: Table, rows: Sequence[Row]) -> str:
    types = json.dumps([{name: _TYPES[kind] for name, kind in table.columns.items()}])
    values = literal(json.dumps(rows, default=str))
    return f"select unnest(from_json_strict({values}, {literal(types)}), recursive := true)"
