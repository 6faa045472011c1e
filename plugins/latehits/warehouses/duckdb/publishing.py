"""Publishes drafts in one transaction. Writing a row is most of the cost, so few are moved."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import date

from duckdb import BinderException, CatalogException, DuckDBPyConnection

from latehits.plan.graph import Place
from latehits.warehouses.base import Commit, Overtaken, Swap, on_dates
from latehits.warehouses.duckdb import writing
from latehits.warehouses.duckdb.writing import columns_of, drop, literal, quoted, stored

# By table, and by column or else None.
Comments = dict[tuple[Place, str | None], str | None]


def publish(connection: DuckDBPyConnection, commit: Commit, places: Mapping[str, Place]) -> None:
    """`places` are those of the ledger's tables."""
    connection.begin()
    numbered_in = places[commit.numbered_in.name]
    if connection.execute(
        f"select 1 from {writing.create(connection, commit.numbered_in, numbered_in)}"
        f" where pipeline = {literal(commit.pipeline)} and number >= {commit.number}"
    ).fetchall():
        raise Overtaken
    present, comments = stored(connection), _comments(connection)
    for swap in commit.swaps:
        connection.execute(f"create schema if not exists {quoted(swap.table.schema)}")
        if swap.keep_in and swap.keep_in not in present and present.get(swap.table):
            with suppress(BinderException, CatalogException):  # What it reads may be gone.
                query = writing.view_query(connection, swap.table)
                connection.execute(f"create view {quoted(*swap.keep_in)} as {query}")
        (_swap_view if swap.view_sql else _swap_rows)(connection, swap, present)
    _describe(connection, {each.table: each for each in commit.swaps}, comments)
    writing.change_ledger(connection, commit.ledger, places)
    written = [(each.table, _rows_on(each, each.dates)) for each in commit.swaps]
    writing.note(connection, [*written, (numbered_in, "true")], is_published=True)
    connection.commit()


def _swap_view(connection: DuckDBPyConnection, swap: Swap, present: dict[Place, bool]) -> None:
    if present.get(swap.table) is False:
        _keep(connection, swap, present)
    drop(connection, [swap.table])
    connection.execute(f"create view {quoted(*swap.table)} as {swap.view_sql}")


def _swap_rows(connection: DuckDBPyConnection, swap: Swap, present: dict[Place, bool]) -> None:
    table, replaced = quoted(*swap.table), _rows_on(swap, swap.dates)
    columns = columns_of(connection, swap.draft) if swap.draft else {}
    stored_columns = columns_of(connection, swap.table) if present.get(swap.table) is False else {}
    is_alike = [*columns.items()] == [*stored_columns.items()]
    if swap.draft and swap.is_most and is_alike and _can_rename(connection, swap.draft, swap.table):
        _change_places(connection, swap, swap.draft, present)
        return
    if stored_columns:
        _keep(connection, swap, present)
    is_reshaped = swap.draft and not swap.date_column and columns != stored_columns
    if stored_columns and not is_reshaped:
        # A column that the model no longer has stays, so nothing that was loaded is lost.
        for name in [name for name in columns if name not in stored_columns]:
            connection.execute(f"alter table {table} add column {quoted(name)} {columns[name]}")
        connection.execute(f"delete from {table} where {replaced}")
        if swap.draft:
            rows = f"from {quoted(*swap.draft)} where {replaced}"
            connection.execute(f"insert into {table} by name {rows}")
        return
    if swap.table in present:
        drop(connection, [swap.table])
    if swap.draft and _can_rename(connection, swap.draft, swap.table):
        _rename(connection, swap.draft, swap.table)
    elif swap.draft:
        connection.execute(f"create table {table} as from {quoted(*swap.draft)}")


def _change_places(
    connection: DuckDBPyConnection, swap: Swap, draft: Place, present: dict[Place, bool]
) -> None:
    """The draft becomes the table, and takes over the rows of the other dates."""
    kept = swap.keep_in
    if not (kept and kept not in present and kept.schema == swap.table.schema):
        _keep(connection, swap, present)
        kept = None
    former = kept or Place(draft.schema, f"{draft.name}_former")
    _rename(connection, swap.table, former)
    _rename(connection, draft, swap.table)
    table, others = quoted(*swap.table), f"{_rows_on(swap, swap.dates)} is not true"
    connection.execute(
        f"delete from {table} where {others};"
        f" insert into {table} from {quoted(*former)} where {others}"
    )
    if kept:
        unwanted = f"{_rows_on(swap, swap.keep_dates)} is not true"
        connection.execute(f"delete from {quoted(*kept)} where {unwanted}")
        present[kept] = False
    else:
        connection.execute(f"drop table {quoted(*former)}")


def _can_rename(connection: DuckDBPyConnection, draft: Place, table: Place) -> bool:
    """A user's index or constraint would go with the name, or stand in its way."""
    of_either = (
        f"where database_name = current_database() and schema_name = {literal(table.schema)}"
        f" and table_name in ({literal(draft.name)}, {literal(table.name)})"
    )
    query = " union all ".join(
        f"select 1 from duckdb_{kind}() {of_either}" for kind in ("indexes", "constraints")
    )
    return draft.schema == table.schema and not connection.execute(query).fetchall()


def _rename(connection: DuckDBPyConnection, old: Place, new: Place) -> None:
    connection.execute(f"alter table {quoted(*old)} rename to {quoted(new.name)}")


def _keep(connection: DuckDBPyConnection, swap: Swap, present: dict[Place, bool]) -> None:
    place, rows = (
        swap.keep_in,
        f"from {quoted(*swap.table)} where {_rows_on(swap, swap.keep_dates)}",
    )
    if place and place not in present:
        connection.execute(f"create table {quoted(*place)} as {rows}")
        present[place] = False
    elif place and swap.keep_dates:
        names = ", ".join(map(quoted, columns_of(connection, place)))
        connection.execute(f"insert into {quoted(*place)} select {names} {rows}")


def _rows_on(swap: Swap, dates: Collection[date]) -> str:
    return on_dates(swap.date_column, dates) if swap.date_column else "true"


def _comments(connection: DuckDBPyConnection) -> Comments:
    rows = connection.execute(
        "select schema_name, table_name, null, comment from duckdb_tables() union all"
        " select schema_name, view_name, null, comment from duckdb_views() where not internal"
        " union all select schema_name, table_name, column_name, comment from duckdb_columns()"
        " where not internal"
    ).fetchall()
    return {(Place(schema, name), column): text for schema, name, column, text in rows}


def _describe(
    connection: DuckDBPyConnection, swaps: Mapping[Place, Swap], before: Comments
) -> None:
    """Comments are what BI tools show. Only those that differ are written."""
    for (place, column), comment in _comments(connection).items():
        if swap := swaps.get(place):
            given = swap.columns.get(column) if column else swap.description
            if (text := given or before.get((place, column))) and text != comment:
                kind = "column" if column else "view" if swap.view_sql else "table"
                name = quoted(*place, column) if column else quoted(*place)
                connection.execute(f"comment on {kind} {name} is {literal(text)}")
